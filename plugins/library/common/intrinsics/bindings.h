/* Which methods mean which intrinsics. */
#pragma once

#include <petri/intrinsics.h>

PetriIntrinsicBinding petri_bind_intrinsic (const PetriMethod *method);

/* For any method of jdk.internal.misc.Unsafe. */
PetriIntrinsicBinding petri_bind_unsafe_accessor (const PetriMethod *method);
