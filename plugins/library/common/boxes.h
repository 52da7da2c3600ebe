/* Primitive values as Integer, Long and the like. */
#pragma once

#include <petri/thread.h>

/* A new box. A reference is returned as it is, and void as null. */
PetriRef petri_box (PetriThread *thread, PetriType type, PetriValue value);

/* Returns the type in @object, and fills @value; PETRI_TYPE_REFERENCE if it is null or no box. No
 * safepoint. */
PetriType petri_unbox (PetriThread *thread, PetriRef object, PetriValue *value);
