/* Allocation by the allocator's fast path, with no safepoint. Each function returns null when that
 * path cannot serve. */
#pragma once

#include <petri/heap.h>

/* @size is at most petri_heap.max_inline_size. @length is 0 unless it is an array's. */
static inline __attribute__ ((always_inline)) PetriRef
petri_try_allocate (PetriThread *thread, PetriClassId id, gsize size, gint32 length)
{
  PetriObject *object = petri_fast_path_allocate (&petri_heap.fast_path, &thread->mutator, size);

  if (G_UNLIKELY (object == NULL))
    return PETRI_NULL;
  petri_object_initialise (object, petri_header_for_class (id) | petri_heap.new_header_bits,
                           length);
  return petri_object_get_direct_ref (object);
}

static inline __attribute__ ((always_inline)) PetriRef
petri_try_allocate_array (PetriThread *thread, PetriClassId id, gint32 length)
{
  gsize size = petri_shape_get_size (petri_shapes.shapes[id], length);

  return length >= 0 && size <= petri_heap.max_inline_size
             ? petri_try_allocate (thread, id, size, length)
             : PETRI_NULL;
}
