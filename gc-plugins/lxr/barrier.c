/* The field-logging barrier. The first store into an old slot after a pause logs the slot and what
 * it held; later ones find its bit set. So however often a slot changes, it costs one decrement,
 * for that first value, and one increment, for the value at the next pause: the rest coalesce.
 *
 * The first values are also what a trace needs to keep its snapshot. Only for weak reads does it
 * use the toolkit's barrier. */
#include "lxr.h"

/* The mutator's words. Those from 1 to 4 are the snapshot's. */
#define COLLECTOR_WORD 0
#define CURSOR_WORD 5
#define LIMIT_WORD 6

#define LOG_LENGTH 256
#define SLOT_SHIFT 2

static Lxr *
get_collector (const PetriMutator *mutator)
{
  return (Lxr *) mutator->words[COLLECTOR_WORD];
}

static PetriLoggedSlot *
get_log (const PetriMutator *mutator)
{
  return (PetriLoggedSlot *) mutator->words[LIMIT_WORD] - LOG_LENGTH;
}

static void
move_log (PetriMutator *mutator, gpointer data)
{
  Batch *batch = data;
  const PetriLoggedSlot *end = (PetriLoggedSlot *) mutator->words[CURSOR_WORD];

  for (const PetriLoggedSlot *entry = get_log (mutator); entry < end; entry++)
    {
      petri_stack_push (&batch->slots, (guint64) entry->slot);
      if (entry->old_value != PETRI_NULL)
        petri_stack_push (&batch->decrements, entry->old_value);
    }
  mutator->words[CURSOR_WORD] = (guintptr) get_log (mutator);
}

/* A barrier cannot pause. It can only have the next allocation do so, or the collector's thread. */
static void
flush_log (PetriMutator *mutator)
{
  Lxr *self = get_collector (mutator);
  gint64 start = self->plan.host->now ();

  g_mutex_lock (&self->lock);
  move_log (mutator, self->batch);
  gboolean is_full = petri_stack_get_size (&self->batch->slots) > self->policy.longest_log;
  g_mutex_unlock (&self->lock);

  if (is_full && !self->is_log_full)
    {
      self->is_log_full = TRUE;
      lxr_rouse (self);
    }
  lxr_report_delay (self, mutator, "Log Flush", start);
}

static void
log_slots (PetriMutator *mutator, PetriObject *object, PetriRef *slots, gsize count)
{
  Lxr *self = get_collector (mutator);
  const PetriBarrier *barrier = &self->plan.collector.barriers.before_store;

  if (is_in_nursery (self, petri_object_get_direct_ref (object)))
    return;
  for (PetriRef *slot = slots; slot < slots + count; slot++)
    if (!petri_side_table_get_bit (&barrier->table, mutator, (guintptr) slot))
      {
        if (mutator->words[CURSOR_WORD] == mutator->words[LIMIT_WORD])
          flush_log (mutator);
        petri_barrier_log_slot (barrier, mutator, slot);
      }
}

static void
log_slot (PetriAccess *access)
{
  log_slots (access->mutator, access->object, access->slot, 1);
}

void
lxr_gather_logs (Lxr *self)
{
  const PetriStack *slots = &self->batch->slots;

  self->plan.host->foreach_mutator (move_log, self->batch);
  for (const guint64 *slot = slots->base; slot < slots->top; slot++)
    *petri_metadata_get_byte (&self->log_bits, (gpointer) *slot) = 0;
  self->is_log_full = FALSE;
}

static void
attach_mutator (PetriCollector *collector, PetriMutator *mutator)
{
  PetriLoggedSlot *log = g_new (PetriLoggedSlot, LOG_LENGTH);

  mutator->words[COLLECTOR_WORD] = (guintptr) collector;
  mutator->words[CURSOR_WORD] = (guintptr) log;
  mutator->words[LIMIT_WORD] = (guintptr) (log + LOG_LENGTH);
  petri_snapshot_attach (&((Lxr *) collector)->snapshot, mutator);
}

static void
detach_mutator (PetriCollector *collector, PetriMutator *mutator)
{
  flush_log (mutator);
  g_free (get_log (mutator));
  petri_snapshot_detach (&((Lxr *) collector)->snapshot, mutator);
}

void
lxr_init_barriers (Lxr *self)
{
  PetriCollector *collector = &self->plan.collector;
  PetriRange old = { self->extent.start, self->nursery.extent.start };

  petri_metadata_init (&self->log_bits, old, SLOT_SHIFT, 1);
  petri_table_expect_random_use (self->log_bits.bytes, self->log_bits.size, self->plan.host);
  petri_snapshot_init (&self->snapshot, self->plan.host, &collector->barriers);

  PetriSideTable bits = { .base = self->log_bits.bytes, .shift = SLOT_SHIFT };
  collector->barriers.before_store = (PetriBarrier){
    .filters = { { PETRI_FILTER_BELOW, PETRI_OPERAND_OBJECT, .value = (guintptr) old.end },
                 { PETRI_FILTER_BIT_EQUALS, PETRI_OPERAND_SLOT, .value = 0, .table = bits } },
    .action = PETRI_ACTION_LOG_SLOT,
    .table = bits,
    .word = CURSOR_WORD,
    .function = log_slot,
    .range = log_slots,
    .skip_on_fresh_object = TRUE,
  };
  collector->attach_mutator = attach_mutator;
  collector->detach_mutator = detach_mutator;
}
