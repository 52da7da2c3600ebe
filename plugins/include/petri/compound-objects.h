/* What takes many allocations or accesses: nested arrays, clones and copies of ranges. They throw
 * as the functions of <petri/heap.h> do. Link with the helper "resolution". */
#pragma once

#include <petri/heap.h>

PetriRef petri_heap_new_multi_array (PetriThread *thread, PetriClass *array_class,
                                     const gint32 *lengths, guint dimensions);

/* A clone has no constructor to register its finalizer, so this does. */
PetriRef petri_heap_clone (PetriThread *thread, PetriRef original);

/* Copies elements between reference arrays, which may be one, with no checks. */
void petri_heap_copy_elements (PetriThread *thread, PetriRef from, gint32 from_index, PetriRef to,
                               gint32 to_index, gint32 count);

/* Likewise from @values, which lie outside the heap. */
void petri_heap_store_elements (PetriThread *thread, PetriRef to, gint32 to_index,
                                const PetriRef *values, gint32 count);
