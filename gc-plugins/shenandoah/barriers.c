/* The load barrier, which keeps old copies from the program. The store barrier is the snapshot's.
 */
#include "shenandoah.h"

static Shenandoah *
get_collector (const PetriMutator *mutator)
{
  return (Shenandoah *) mutator->words[COLLECTOR_WORD];
}

/* Copying is slow for a large object, or if it meets the heap's lock or a page fault. */
static void
report_if_slow (const Shenandoah *self, PetriMutator *mutator, gint64 start)
{
  if (self->plan.host->now () - start > PETRI_STALL_NANOSECONDS)
    self->plan.host->report_stall (mutator, "Evacuation", start);
}

static PetriRef
evacuate_timed (Shenandoah *self, PetriMutator *mutator, PetriRef stale)
{
  gint64 start = self->plan.host->now ();
  PetriRef moved = shenandoah_evacuate (self, stale);

  report_if_slow (self, mutator, start);
  return moved;
}

/* Healing the slot spares later loads this path. If the swap fails, another thread has healed the
 * slot or stored something newer, and a plain store would have undone that. */
static void
forward_and_heal (PetriAccess *access)
{
  Shenandoah *self = get_collector (access->mutator);
  PetriRef stale = access->value;

  access->value = shenandoah_resolve (self, stale);
  if (access->value == stale)
    access->value = evacuate_timed (self, access->mutator, stale);
  __atomic_compare_exchange_n (access->slot, &stale, access->value, FALSE, __ATOMIC_RELEASE,
                               __ATOMIC_RELAXED);
}

static void
heal_range (PetriMutator *mutator, PetriObject *object, PetriRef *slots, gsize count)
{
  Shenandoah *self = get_collector (mutator);

  if (!mutator->words[FORWARDING_WORD])
    return;

  /* Later all objects have moved, and healing a range costs little more than copying it. */
  gboolean may_copy = self->cycle.phase == PHASE_EVACUATING;
  gint64 start = may_copy ? self->plan.host->now () : 0;
  shenandoah_update_slots (self, slots, count);
  if (may_copy)
    report_if_slow (self, mutator, start);
}

static void
read_weakly (PetriAccess *access)
{
  Shenandoah *self = get_collector (access->mutator);

  if (self->mode == BARRIERS_FORWARD)
    {
      if (is_in_cset (self, access->value))
        forward_and_heal (access);
    }
  else if (!petri_clearing_hide (&self->clearing, access) && self->mode == BARRIERS_MARK)
    petri_snapshot_log (access->mutator, access->value);
}

static void
set_words (PetriMutator *mutator, gpointer data)
{
  Shenandoah *self = data;

  mutator->words[COLLECTOR_WORD] = (guintptr) self;
  mutator->words[FORWARDING_WORD] = self->mode == BARRIERS_FORWARD;
  mutator->words[WEAK_READ_WORD] = self->mode != BARRIERS_OFF;
}

void
shenandoah_arm_barriers (Shenandoah *self, BarrierMode mode)
{
  if ((mode == BARRIERS_MARK) != self->snapshot.is_active)
    petri_snapshot_set_active (&self->snapshot, mode == BARRIERS_MARK);
  self->mode = mode;
  self->evacuation.roots.top = self->evacuation.roots.base;
  self->plan.host->foreach_mutator (set_words, self);
}

static void
attach_mutator (PetriCollector *collector, PetriMutator *mutator)
{
  petri_snapshot_attach (&((Shenandoah *) collector)->snapshot, mutator);
  set_words (mutator, collector);
}

static void
detach_mutator (PetriCollector *collector, PetriMutator *mutator)
{
  petri_snapshot_detach (&((Shenandoah *) collector)->snapshot, mutator);
}

void
shenandoah_init_barriers (Shenandoah *self)
{
  PetriCollector *collector = &self->plan.collector;
  PetriSideTable cset = { .base = petri_regions_new_table (&self->regions, sizeof (guint8)),
                          .shift = (guint8) (self->regions.ref_shift + PETRI_REF_SHIFT) };

  self->evacuation.in_cset = cset.base;
  petri_snapshot_init (&self->snapshot, self->plan.host, &collector->barriers);

  /* Null lies in no region, so it needs no filter of its own. */
  collector->barriers.after_load = (PetriBarrier){
    .filters = { { PETRI_FILTER_WORD_SET, .word = FORWARDING_WORD },
                 { PETRI_FILTER_TABLE_EQUALS, PETRI_OPERAND_VALUE, .value = TRUE, .table = cset } },
    .action = PETRI_ACTION_CALL,
    .function = forward_and_heal,
    .range = heal_range,
  };
  collector->barriers.on_weak_read = (PetriBarrier){
    .filters = { { PETRI_FILTER_WORD_SET, .word = WEAK_READ_WORD },
                 { PETRI_FILTER_NOT_NULL, PETRI_OPERAND_VALUE } },
    .action = PETRI_ACTION_CALL,
    .function = read_weakly,
  };
  collector->before_root_store = shenandoah_before_root_store;
  collector->attach_mutator = attach_mutator;
  collector->detach_mutator = detach_mutator;
}
