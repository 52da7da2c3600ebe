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
#define SLOTS_PER_WORD 64 /* of their bits */

/* Nanoseconds of a pause, at a guess, for a logged slot, and for one beside the one before. */
#define SLOT_TIME 16
#define NEXT_SLOT_TIME 2
#define LEAST_LOG_TIME (4096 * SLOT_TIME)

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

  petri_stack_reserve (&batch->slots, LOG_LENGTH);
  petri_stack_reserve (&batch->decrements, LOG_LENGTH);

  guint64 *slots = batch->slots.top, *decrements = batch->decrements.top;
  const PetriRef *next = NULL;
  gsize time = 0;

  for (const PetriLoggedSlot *entry = get_log (mutator); entry < end; entry++)
    {
      time += entry->slot == next ? NEXT_SLOT_TIME : SLOT_TIME;
      next = entry->slot + 1;
      *slots++ = (guint64) entry->slot;
      *decrements = entry->old_value;
      decrements += entry->old_value != PETRI_NULL;
    }
  batch->slots.top = slots;
  batch->decrements.top = decrements;
  batch->log_time += time;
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
  gboolean is_full =
      (double) self->batch->log_time > MAX (lxr_get_copying_time (self), LEAST_LOG_TIME);
  g_mutex_unlock (&self->lock);

  if (is_full && !self->is_log_full)
    {
      self->is_log_full = TRUE;
      lxr_rouse (self);
    }
  lxr_report_delay (self, mutator, "Log Flush", start);
}

static PetriLoggedSlot *
reserve_log (PetriMutator *mutator, gsize count)
{
  if (mutator->words[LIMIT_WORD] - mutator->words[CURSOR_WORD] < count * sizeof (PetriLoggedSlot))
    flush_log (mutator);
  return (PetriLoggedSlot *) mutator->words[CURSOR_WORD];
}

static void
log_slot (PetriAccess *access)
{
  reserve_log (access->mutator, 1);
  petri_barrier_log_slot (&get_collector (access->mutator)->plan.collector.barriers.before_store,
                          access->mutator, access->slot);
}

/* The same for those of the slots from @base on that @wanted has a bit for, with one atomic
 * operation. Here too the old values are read first. */
static void
log_word (PetriMutator *mutator, PetriRef *base, guint64 wanted)
{
  guint64 *word = (guint64 *) petri_metadata_get_byte (&get_collector (mutator)->log_bits, base);
  PetriRef values[SLOTS_PER_WORD];

  wanted &= ~__atomic_load_n (word, __ATOMIC_ACQUIRE);
  if (wanted == 0)
    return;

  PetriLoggedSlot *entry = reserve_log (mutator, SLOTS_PER_WORD);
  for (guint64 bits = wanted; bits != 0; bits &= bits - 1)
    values[__builtin_ctzll (bits)] =
        __atomic_load_n (base + __builtin_ctzll (bits), __ATOMIC_RELAXED);
  wanted &= ~__atomic_fetch_or (word, wanted, __ATOMIC_ACQ_REL);
  for (guint64 bits = wanted; bits != 0; bits &= bits - 1)
    *entry++ = (PetriLoggedSlot){ base + __builtin_ctzll (bits), values[__builtin_ctzll (bits)] };
  mutator->words[CURSOR_WORD] = (guintptr) entry;
}

static void
log_slots (PetriMutator *mutator, PetriObject *object, PetriRef *slots, gsize count)
{
  if (is_in_nursery (get_collector (mutator), petri_object_get_direct_ref (object)))
    return;
  for (gsize length; count > 0; slots += length, count -= length)
    {
      gsize first = ((gsize) slots >> SLOT_SHIFT) % SLOTS_PER_WORD;

      length = MIN (count, SLOTS_PER_WORD - first);
      log_word (mutator, slots - first, G_MAXUINT64 >> (SLOTS_PER_WORD - length) << first);
    }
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
