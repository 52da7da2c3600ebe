/* The library's answers to the engines. */
#pragma once

#include <petri/intrinsics.h>

extern const PetriIntrinsics petri_library_intrinsics;

/* As petri_heap_copy_elements (), between arrays that differ. Returns FALSE on coming to an element
 * that @to cannot hold. */
gboolean petri_copy_fitting_elements (PetriThread *thread, PetriRef from, gint32 from_index,
                                      PetriRef to, gint32 to_index, gint32 count);
