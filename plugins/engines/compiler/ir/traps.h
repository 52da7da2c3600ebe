/* The record of failed speculations, which keeps the compiler from repeating them. Any thread may
 * use it, and nothing here reaches a safepoint. */
#pragma once

#include "ir/graph.h"

/* Call this at each deoptimisation by a guard, a DEOPTIMISE node or an exception. Returns TRUE if
 * the code should now be thrown away, and compiled again once the profile has caught up. */
gboolean petri_trap_record (PetriTrap trap);

/* Whether this speculation has failed too often to be made again. */
gboolean petri_trap_is_spent (PetriTrap trap);

/* A method that keeps being compiled again gives up whole kinds of speculation. Returns those, with
 * a bit for each PetriReason. */
guint32 petri_method_get_spent_reasons (PetriMethod *method);

/* How many nodes @method came to when it was last compiled by itself; 0 if it never was. */
guint petri_method_get_compiled_size (PetriMethod *method);

/* Code that assumes a call site's target dies when it changes, so a method may do so only in a few
 * of its compilations. */
gboolean petri_method_may_assume_targets (PetriMethod *method);

static inline gboolean
petri_graph_may_speculate (const PetriGraph *self, PetriTrap trap)
{
  return (self->spent_reasons >> trap.reason & 1) == 0 && !petri_trap_is_spent (trap);
}

void petri_method_note_compilation (const PetriGraph *graph);

void petri_traps_forget_method (PetriMethod *method);
