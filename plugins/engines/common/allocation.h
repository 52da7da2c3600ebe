/* Allocation by the allocator's fast path, with no safepoint. Each function returns null when that
 * path cannot serve. */
#pragma once

#include <petri/heap.h>

/* @size is at most petri_heap.max_inline_size. */
static inline __attribute__ ((always_inline)) PetriRef
petri_try_allocate (PetriThread *thread, PetriClassId id, gsize size)
{
  PetriObject *object = petri_fast_path_allocate (&petri_heap.fast_path, &thread->mutator, size);

  if (G_UNLIKELY (object == NULL))
    return PETRI_NULL;
  object->header = petri_header_for_class (id) | petri_heap.new_header_bits;
  return petri_object_get_direct_ref (object);
}

static inline __attribute__ ((always_inline)) PetriRef
petri_try_allocate_array (PetriThread *thread, PetriClassId id, gint32 length)
{
  gsize size = petri_shape_get_size (petri_shapes.shapes[id], length);
  PetriRef array = length >= 0 && size <= petri_heap.max_inline_size
                       ? petri_try_allocate (thread, id, size)
                       : PETRI_NULL;

  if (G_LIKELY (array != PETRI_NULL))
    *(gint32 *) petri_object_get_field (petri_direct_ref_get_object (array),
                                        PETRI_ARRAY_LENGTH_OFFSET) = length;
  return array;
}
