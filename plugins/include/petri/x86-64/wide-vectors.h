/* Whether Petri uses AVX-512's vectors of 64 bytes, and its masks. */
#pragma once

#include <glib.h>
#include <sys/platform/x86.h>

/* Processors from before VBMI2 lower their clock for them. */
static inline gboolean
petri_has_wide_vectors (void)
{
  return CPU_FEATURE_ACTIVE (AVX512VL) && CPU_FEATURE_ACTIVE (AVX512BW)
         && CPU_FEATURE_ACTIVE (AVX512DQ) && CPU_FEATURE_ACTIVE (AVX512_VBMI)
         && CPU_FEATURE_ACTIVE (AVX512_VBMI2) && CPU_FEATURE_ACTIVE (BMI2);
}
