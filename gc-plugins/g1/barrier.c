/* The barrier that dirties cards.
 *
 * A pause must find the dirty ones, and a large heap has millions of cards to look through. There
 * the barrier also keeps a summary, a byte for each region, so that a pause skips the regions that
 * nobody has stored into. That takes a call, but only for a card that was clean. */
#include "g1.h"

/* The mutator's word that points at G1. Those before are the cards' and the snapshot's. */
#define COLLECTOR_WORD 5

#define SMALLEST_SUMMARISED_HEAP (8192 * PETRI_MB)

static void
dirty_and_summarise (PetriMutator *mutator, PetriObject *object, PetriRef *slots, gsize count)
{
  PetriG1 *self = (PetriG1 *) mutator->words[COLLECTOR_WORD];
  const PetriRegions *regions = &self->regions;

  if (count == 0)
    return;
  petri_card_table_set_range (
      &regions->cards, (PetriRange){ (char *) slots, (char *) (slots + count) }, PETRI_CARD_DIRTY);
  for (gsize i = petri_regions_get_index (regions, slots);
       i <= petri_regions_get_index (regions, slots + count - 1); i++)
    petri_evacuation_note_dirty (&self->evacuation, i);
}

static void
dirty_clean_card (PetriAccess *access)
{
  dirty_and_summarise (access->mutator, access->object, access->slot, 1);
}

static gboolean
wants_summary (const PetriHost *host)
{
  return host->settings->is_set ("g1.card-summary")
             ? host->settings->get_boolean ("g1.card-summary")
             : host->maximum_size >= SMALLEST_SUMMARISED_HEAP;
}

static void
attach_mutator (PetriCollector *collector, PetriMutator *mutator)
{
  PetriG1 *self = (PetriG1 *) collector;

  petri_card_table_attach (&self->regions.cards, mutator);
  petri_snapshot_attach (&self->snapshot, mutator);
  mutator->words[COLLECTOR_WORD] = (guintptr) self;
}

static void
detach_mutator (PetriCollector *collector, PetriMutator *mutator)
{
  petri_snapshot_detach (&((PetriG1 *) collector)->snapshot, mutator);
}

void
petri_g1_init_barriers (PetriG1 *self)
{
  PetriCollector *collector = &self->plan.collector;
  PetriBarrier *barrier = &collector->barriers.after_store;

  petri_snapshot_init (&self->snapshot, self->plan.host, &collector->barriers);
  collector->attach_mutator = attach_mutator;
  collector->detach_mutator = detach_mutator;

  /* A reference within one region, or a null one, never needs remembering. */
  *barrier = petri_card_table_get_barrier (&self->regions.cards);
  barrier->filters[0] =
      (PetriFilter){ .kind = PETRI_FILTER_CROSSES,
                     .operand = PETRI_OPERAND_SLOT,
                     .other = PETRI_OPERAND_VALUE,
                     .shift = (guint8) (self->regions.ref_shift + PETRI_REF_SHIFT) };
  barrier->filters[1] =
      (PetriFilter){ .kind = PETRI_FILTER_NOT_NULL, .operand = PETRI_OPERAND_VALUE };

  self->evacuation.has_summary = wants_summary (self->plan.host);
  if (!self->evacuation.has_summary)
    return;
  barrier->filters[2] = (PetriFilter){ PETRI_FILTER_TABLE_EQUALS, PETRI_OPERAND_SLOT,
                                       .value = PETRI_CARD_CLEAN, .table = barrier->table };
  barrier->action = PETRI_ACTION_CALL;
  barrier->function = dirty_clean_card;
  barrier->range = dirty_and_summarise;
}
