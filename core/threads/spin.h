/* Whether spinning is worth a try before sleeping. It is not when the awaited thread needs this
 * very processor, so each spin in vain doubles the number of times that a thread then does without.
 */
#pragma once

#include "x86-64/relax.h"

#include <petri/scheduler.h>

#define PETRI_MOST_SKIPPED_SPINS 1023

typedef struct
{
  guint to_skip;
  guint penalty;
} PetriSpinHistory;

static inline gboolean
petri_spin_is_hopeful (PetriSpinHistory *self)
{
  if (self->to_skip == 0)
    return !petri_scheduler_is_deterministic ();
  self->to_skip--;
  return FALSE;
}

static inline void
petri_spin_record (PetriSpinHistory *self, gboolean has_paid)
{
  self->penalty = has_paid ? 0 : MIN (2 * self->penalty + 1, PETRI_MOST_SKIPPED_SPINS);
  self->to_skip = self->penalty;
}
