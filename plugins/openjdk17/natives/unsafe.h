/* jdk.internal.misc.Unsafe. */
#pragma once

#include <petri/heap.h>

#define PETRI_UNSAFE "jdk/internal/misc/Unsafe"

/* Tells Unsafe about the machine, before it is initialised. */
gboolean petri_unsafe_prepare (PetriThread *thread);

/* From an object and an offset, which with a null object is an address. It is good until the next
 * safepoint. */
static inline gpointer
petri_unsafe_get_address (const PetriValue *arguments)
{
  return arguments[0].ref != PETRI_NULL ? petri_ref_get_field (arguments[0].ref, arguments[1].j)
                                        : GSIZE_TO_POINTER (arguments[1].j);
}
