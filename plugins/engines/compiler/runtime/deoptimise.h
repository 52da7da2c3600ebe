/* Leaving compiled frames other than by returning. Each function gives the slot for its callout to
 * return through. */
#pragma once

#include "runtime/frames.h"

#include <engine/interpreter.h>

/* Carries the pending exception from the frame that @slot returns into to its handler. */
PetriReturnSlot petri_compiled_unwind (PetriThread *thread, PetriCallout *callout,
                                       PetriReturnSlot slot);

/* Lets the interpreter finish the frame that made @callout. @victim, unless NULL, is other code to
 * invalidate on the way. */
PetriReturnSlot petri_deoptimise (PetriThread *thread, PetriCallout *callout,
                                  PetriCompiledCode *victim);
