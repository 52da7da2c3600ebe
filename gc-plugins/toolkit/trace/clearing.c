/* Clearing beside the program. Both the collector and a thread that reads may clear a slot, and the
 * one whose compare-and-swap does it hands the reference over. */
#include "mark-loop.h"

#include <petri/toolkit/clearing.h>
#include <petri/toolkit/roots.h>

#define BATCH_SIZE 512
#define PREFETCH_DISTANCE 16

static const PetriHost *
get_host (const PetriClearing *self)
{
  return self->marker->tracer.host;
}

static PetriStack *
get_discovered (const PetriClearing *self, PetriStrength strength)
{
  return &self->marker->tracer.workers[0]->discovered.lists[strength];
}

static PetriRef *
get_referent (const PetriClearing *self, guint64 reference)
{
  return petri_reference_get_referent (get_host (self),
                                       petri_direct_ref_get_object ((PetriRef) reference));
}

static gboolean
holds_dead (const PetriClearing *self, const PetriRef *slot)
{
  return !petri_marker_is_reached (self->marker, __atomic_load_n (slot, __ATOMIC_RELAXED));
}

/* Returns whether this call cleared it. */
static gboolean
clear_if_dead (const PetriClearing *self, PetriRef *slot)
{
  PetriRef ref = __atomic_load_n (slot, __ATOMIC_RELAXED);

  return !petri_marker_is_reached (self->marker, ref)
         && __atomic_compare_exchange_n (slot, &ref, PETRI_NULL, FALSE, __ATOMIC_RELAXED,
                                         __ATOMIC_RELAXED);
}

static void
clear_root (gpointer self, guint worker, PetriRef *slot)
{
  clear_if_dead (self, slot);
}

static gboolean
visit_next_chunk (PetriClearing *self, PetriRoots roots, PetriRootTask task)
{
  if (!petri_roots_visit_chunk (get_host (self), roots, self->chunk, task))
    return FALSE;
  self->chunk++;
  return TRUE;
}

/* Before the pause. */

void
petri_clearing_reset (PetriClearing *self)
{
  self->weakest = PETRI_STRENGTH_STRONG;
  self->precleaning = (PetriPrecleaning){ 0 };
  self->chunk = 0;
  self->suspects.top = self->suspects.base;
}

/* What is put in a slot later came from a thread, so it is marked or will be. */
static void
suspect_if_dead (gpointer data, guint worker, PetriRef *slot)
{
  PetriClearing *self = data;

  if (holds_dead (self, slot))
    petri_stack_push (&self->suspects, (guint64) slot);
}

gboolean
petri_clearing_prepare (PetriClearing *self)
{
  return petri_marker_preclean (self->marker, &self->precleaning)
         || visit_next_chunk (self, PETRI_ROOTS_CLASSES,
                              (PetriRootTask){ suspect_if_dead, .data = self });
}

/* The pause. Threads read the roots of classes with no barrier, so those are cleared here. */

gboolean
petri_clearing_begin (PetriClearing *self)
{
  const guint64 *suspect = self->suspects.base;

  self->chunk = 0;
  if (!petri_stack_is_empty (get_discovered (self, PETRI_STRENGTH_FINAL)))
    {
      self->weakest = PETRI_STRENGTH_WEAK;
      return FALSE;
    }

  while (suspect < self->suspects.top && !holds_dead (self, (PetriRef *) *suspect))
    suspect++;
  if (suspect < self->suspects.top)
    petri_roots_visit (get_host (self), self->marker->tracer.gang, PETRI_ROOTS_CLASSES,
                       (PetriRootTask){ clear_root, .data = self });
  self->weakest = PETRI_STRENGTH_PHANTOM;
  return TRUE;
}

/* After the pause. */

/* Final references keep their referents. All are judged before any is revived, so objects that hold
 * one another are finalized together. */
static void
judge_some (PetriClearing *self, PetriStrength strength)
{
  PetriStack *list = get_discovered (self, strength);
  PetriRef cleared[BATCH_SIZE];
  gsize count = 0;

  for (guint i = 0; i < BATCH_SIZE && !petri_stack_is_empty (list); i++)
    {
      guint64 reference = petri_stack_pop (list);

      if (petri_stack_get_size (list) >= PREFETCH_DISTANCE)
        __builtin_prefetch (get_referent (self, list->top[-PREFETCH_DISTANCE]), 1);
      if (strength != PETRI_STRENGTH_FINAL && clear_if_dead (self, get_referent (self, reference)))
        cleared[count++] = (PetriRef) reference;
      if (strength == PETRI_STRENGTH_FINAL && holds_dead (self, get_referent (self, reference)))
        petri_stack_push (&self->finalizable, reference);
    }
  if (count > 0)
    get_host (self)->enqueue_references (cleared, count);
  get_host (self)->count_work (BATCH_SIZE * PETRI_TYPICAL_OBJECT_SIZE);
}

gboolean
petri_clearing_step (PetriClearing *self)
{
  gboolean is_last_round = self->weakest == PETRI_STRENGTH_PHANTOM;

  for (PetriStrength strength = PETRI_STRENGTH_SOFT;
       strength <= (is_last_round ? PETRI_STRENGTH_PHANTOM : PETRI_STRENGTH_FINAL); strength++)
    if (!petri_stack_is_empty (get_discovered (self, strength)))
      {
        judge_some (self, strength);
        return TRUE;
      }
  if (is_last_round
      && visit_next_chunk (self, PETRI_ROOTS_WEAK, (PetriRootTask){ clear_root, .data = self }))
    return TRUE;
  self->weakest = PETRI_STRENGTH_STRONG;
  return FALSE;
}

gboolean
petri_clearing_revive (PetriClearing *self)
{
  const PetriHost *host = get_host (self);
  PetriRef revived[BATCH_SIZE];
  gsize count = 0;

  for (; count < BATCH_SIZE && !petri_stack_is_empty (&self->finalizable); count++)
    {
      PetriRef reference = revived[count] = (PetriRef) petri_stack_pop (&self->finalizable);

      __atomic_store_n (petri_object_get_slot (petri_direct_ref_get_object (reference),
                                               host->reference_layout->next_offset),
                        reference, __ATOMIC_RELAXED);
      petri_marker_mark (self->marker,
                         __atomic_load_n (get_referent (self, reference), __ATOMIC_RELAXED));
    }
  if (count > 0)
    host->enqueue_references (revived, count);
  host->count_work (count * PETRI_TYPICAL_OBJECT_SIZE);
  return !petri_stack_is_empty (&self->finalizable);
}

/* The barrier. */

/* In a first round a weak root still keeps its object, and that may lead a thread to references
 * that have not been discovered, or make it create some. */
static gboolean
is_being_cleared (const PetriClearing *self, PetriObject *reference)
{
  PetriStrength weakest = self->weakest;

  if (weakest != PETRI_STRENGTH_WEAK || reference == NULL)
    return weakest == PETRI_STRENGTH_PHANTOM;

  PetriShape shape = get_host (self)->shapes->shapes[petri_object_get_class_id (reference)];
  PetriRef ref = petri_object_get_direct_ref (reference);
  return (shape.flags & PETRI_SHAPE_STRENGTH_MASK) <= PETRI_STRENGTH_WEAK
         && petri_marker_find_bit (self->marker, ref) != PETRI_NULL
         && petri_marker_is_reached (self->marker, ref);
}

gboolean
petri_clearing_hide (PetriClearing *self, PetriAccess *access)
{
  if (!is_being_cleared (self, access->object))
    {
      /* The round may have ended since the slot was loaded. */
      if (__atomic_load_n (access->slot, __ATOMIC_RELAXED) != PETRI_NULL)
        return FALSE;
    }
  else if (petri_marker_is_reached (self->marker, access->value))
    return FALSE;
  else if (clear_if_dead (self, access->slot) && access->object != NULL)
    get_host (self)->enqueue_references (
        &(PetriRef){ petri_object_get_direct_ref (access->object) }, 1);
  access->value = PETRI_NULL;
  return TRUE;
}

void
petri_clearing_init (PetriClearing *self, PetriMarker *marker)
{
  *self = (PetriClearing){ .marker = marker };
}

void
petri_clearing_clear (PetriClearing *self)
{
  petri_stack_clear (&self->suspects);
  petri_stack_clear (&self->finalizable);
}
