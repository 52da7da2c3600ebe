/* jdk.internal.misc.Unsafe. */
#pragma once

#include "faults.h"
#include <petri/exceptions.h>
#include <petri/heap.h>

#define PETRI_UNSAFE "jdk/internal/misc/Unsafe"

/* Tells Unsafe about the machine, before it is initialised. */
gboolean petri_unsafe_prepare (PetriThread *thread);

/* Calls @access, and throws InternalError, as HotSpot does, if it faults in a mapped file. */
static inline PetriValue
petri_unsafe_access (PetriMemoryFunc access, PetriThread *thread, const PetriValue *arguments)
{
  PetriValue result = { 0 };

  if (!petri_faults_try (access, arguments, &result))
    petri_throw_mapping_fault (thread);
  return result;
}

/* Opens a native's body, which has only the arguments. It runs under petri_unsafe_access () if it
 * @may_fault, as it cannot within the heap. */
#define PETRI_UNSAFE_ACCESS_IF(name, may_fault)                                   \
  static PetriValue name##_directly (const PetriValue *arguments);                \
  PETRI_NATIVE (name)                                                             \
  {                                                                               \
    return (may_fault) ? petri_unsafe_access (name##_directly, thread, arguments) \
                       : name##_directly (arguments);                             \
  }                                                                               \
  static PetriValue name##_directly (const PetriValue *arguments)

/* For a native with one address, whose base object is its first parameter. */
#define PETRI_UNSAFE_ACCESS(name) PETRI_UNSAFE_ACCESS_IF (name, arguments[1].ref == PETRI_NULL)

/* From an object and an offset, which with a null object is an address. It is good until the next
 * safepoint. */
static inline gpointer
petri_unsafe_get_address (const PetriValue *arguments)
{
  return arguments[0].ref != PETRI_NULL ? petri_ref_get_field (arguments[0].ref, arguments[1].j)
                                        : GSIZE_TO_POINTER (arguments[1].j);
}
