/* Scanning a long array a stride at a time, so that workers can share it.
 *
 * The stride at element N stands for as many elements as N's lowest bit says, and the first for the
 * whole array. Whoever scans it leaves the rest of those on its stack, as a half, a quarter and so
 * on. One worker thus goes through in order, and a thief finds large parts at the bottom. */
#pragma once

#include <petri/toolkit/tracer.h>

#define PETRI_MOST_LEAPS 32

/* The distance from the stride at @first to the last part that it leaves. There is another at each
 * half of that, down to a stride. */
static inline gsize
petri_get_longest_leap (gsize first, gsize length)
{
  gsize span = first == 0 ? length : MIN (first & -first, length - first);

  return span > PETRI_ARRAY_STRIDE ? (gsize) 1 << (g_bit_storage (span - 1) - 1) : 0;
}
