/* Loads and stores whose type or field is known only at run time. No safepoint. */
#pragma once

#include "natives.h"
#include <petri/primitives.h>

static inline gboolean
petri_is_referent_slot (PetriRef object, gsize offset)
{
  return offset == petri_reference_layout.referent_offset
         && petri_shapes.shapes[petri_object_get_class_id (petri_ref_get_object (object))].flags
                & PETRI_SHAPE_STRENGTH_MASK;
}

/* As petri_heap_load (), for a slot that may be a Reference's referent. */
static inline PetriRef
petri_load_any_ref (PetriThread *thread, PetriRef object, gsize offset)
{
  return petri_is_referent_slot (object, offset) ? petri_heap_load_referent (thread, object)
                                                 : petri_heap_load (thread, object, offset);
}
