/* Bridges: code that stands in for a method that is never compiled, such as a native one. Calls are
 * linked to it as to any code, which is far quicker than resolving each of them. */
#pragma once

#include "runtime/code.h"

/* Compiled code has called @method, which has none. May give it a bridge. No safepoint. */
void petri_bridge_count_call (PetriThread *thread, PetriMethod *method);
