/* Soft, weak, final and phantom references, and weak roots: settled after the strong trace. */
#pragma once

#include <petri/toolkit/gang.h>
#include <petri/toolkit/memory.h>
#include <petri/toolkit/stack.h>

/* The Reference objects that a trace has met, by strength, each where it will survive. */
typedef struct
{
  PetriStack lists[PETRI_STRENGTH_PHANTOM + 1];
} PetriDiscovered;

/* What reference processing asks of a trace. */
typedef struct PetriLiveness PetriLiveness;
struct PetriLiveness
{
  /* Whether the object in @slot has been reached. If it has moved, this updates the slot. */
  gboolean (*survives) (PetriLiveness *self, PetriRef *slot);

  /* Treats @slot as strong. The work may wait for drain (). */
  void (*keep) (PetriLiveness *self, PetriRef *slot);

  /* Finishes the trace, adding the references it meets to .discovered. */
  void (*drain) (PetriLiveness *self);

  PetriDiscovered discovered;
  const PetriRef *handle_table; /* NULL when references are direct */
  PetriGang *gang;              /* NULL unless several workers may call survives () at once */
};

static inline PetriRef *
petri_reference_get_referent (const PetriHost *host, PetriObject *reference)
{
  return petri_object_get_slot (reference, host->reference_layout->referent_offset);
}

/* Whether @reference holds its referent strongly, as it does while a finalizer is due. */
static inline gboolean
petri_reference_is_strong (const PetriHost *host, PetriObject *reference, PetriStrength strength)
{
  return strength == PETRI_STRENGTH_FINAL
         && *petri_object_get_slot (reference, host->reference_layout->next_offset) != PETRI_NULL;
}

/* Moves all of @self to @other. */
void petri_discovered_move (PetriDiscovered *self, PetriDiscovered *other);
void petri_discovered_clear (PetriDiscovered *self);

/* In a pause: keeps the referents of the soft references that were used lately, among those of
 * @list from number @first on, and takes them off it. Returns the list's new length. */
gsize petri_keep_recent_soft_referents (const PetriHost *host, PetriLiveness *liveness,
                                        PetriStack *list, gsize first);

/* With the world stopped and the trace drained: keeps, clears or revives each discovered referent,
 * hands the host what must be enqueued, and clears the dead among @weak_roots. */
void petri_process_references (const PetriHost *host, PetriLiveness *liveness, gboolean clear_soft,
                               PetriRoots weak_roots);
