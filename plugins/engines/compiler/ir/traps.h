/* The record of failed speculations, which keeps the compiler from repeating them. Any thread may
 * use it, and nothing here reaches a safepoint. */
#pragma once

#include "ir/node.h"

/* Call this at each deoptimisation by a guard, a DEOPTIMISE node or an exception. Returns TRUE if
 * the code should now be thrown away, and compiled again once the profile has caught up. */
gboolean petri_trap_record (PetriTrap trap);

/* Whether this speculation has failed too often to be made again. */
gboolean petri_trap_is_spent (PetriTrap trap);

/* How many nodes @method came to when it was last compiled by itself; 0 if it never was. */
guint petri_method_get_compiled_size (PetriMethod *method);
void petri_method_set_compiled_size (PetriMethod *method, guint nodes);

void petri_traps_forget_class (PetriClass *klass);
