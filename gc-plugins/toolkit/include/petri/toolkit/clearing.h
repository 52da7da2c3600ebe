/* Settles references, weak roots and classes while the program runs, for a concurrent marker whose
 * references are direct. The pause that ends marking then costs nothing for each of them.
 *
 * From that pause on, a weak read must give null for what is unmarked, whether its slot has been
 * cleared yet or not. Finalizers make two rounds of it. The first clears only soft and weak
 * references; the finalizable objects are then marked, and a second pause ends marking again. */
#pragma once

#include <petri/toolkit/marker.h>

typedef struct
{
  PetriMarker *marker;
  _Atomic PetriStrength weakest; /* that is being cleared; PETRI_STRENGTH_STRONG while none is */
  PetriPrecleaning precleaning;
  guint chunk;         /* of the roots that are being gone through */
  PetriStack suspects; /* the slots of classes that seemed dead before the pause */
  PetriStack finalizable;
} PetriClearing;

void petri_clearing_init (PetriClearing *self, PetriMarker *marker);
void petri_clearing_clear (PetriClearing *self);

/* Each time that marking begins, or goes on after a pause. */
void petri_clearing_reset (PetriClearing *self);

/* A step for when the marker has nothing to do. Returns FALSE if it too has nothing, and has given
 * the marker nothing: only then may the pause end marking. */
gboolean petri_clearing_prepare (PetriClearing *self);

/* In that pause. Returns whether this is the last round; if so, the dead classes are unloaded, and
 * the snapshot may be turned off. Either way, do not mark until the round has ended. */
gboolean petri_clearing_begin (PetriClearing *self);

/* Returns whether any is left. After the last step, shake hands before any mark changes. */
gboolean petri_clearing_step (PetriClearing *self);

/* After a first round: a step of marking the finalizable objects and handing over their references.
 * Returns whether any is left. */
gboolean petri_clearing_revive (PetriClearing *self);

/* For on_weak_read: makes the value null if it is dead, and returns whether it was. */
gboolean petri_clearing_hide (PetriClearing *self, PetriAccess *access);

/* For resolve (). */
static inline gboolean
petri_clearing_is_dead (const PetriClearing *self, PetriRef ref)
{
  return self->weakest == PETRI_STRENGTH_PHANTOM && !petri_marker_is_reached (self->marker, ref);
}
