/* A generational collector with a barrier of its own. Whatever survives the nursery is old.
 *
 * Invariants: an old object that refers to a young one is in the remembered set; and the nursery is
 * no larger than the free part of the old space, so every survivor fits. */
#include "cheney.h"

#include <petri/toolkit/plan.h>

/* In the header of each object in the remembered set. */
#define REMEMBERED (G_GUINT64_CONSTANT (1) << PETRI_HEADER_COLLECTOR_SHIFT)

typedef struct
{
  PetriPlan plan;
  PetriSpace old;
  PetriSpace spare;
  PetriSpace nursery; /* lies above the other two */
  GMutex lock;
  PetriStack remembered;
} TwoGenerations;

/* The barrier's slow path. Several threads may get here for one object; the bit picks one. */
static void
remember (PetriAccess *access)
{
  TwoGenerations *self = (TwoGenerations *) access->mutator->words[0];

  if (__atomic_fetch_or (&access->object->header, REMEMBERED, __ATOMIC_RELAXED) & REMEMBERED)
    return;
  g_mutex_lock (&self->lock);
  petri_stack_push (&self->remembered, (guint64) access->object);
  g_mutex_unlock (&self->lock);
}

static PetriBarrier
state_barrier (const TwoGenerations *self)
{
  guint64 boundary = (guint64) self->nursery.start;

  return (PetriBarrier){
    .filters = { { PETRI_FILTER_BELOW, PETRI_OPERAND_OBJECT, .value = boundary },
                 { PETRI_FILTER_AT_OR_ABOVE, PETRI_OPERAND_VALUE, .value = boundary },
                 { PETRI_FILTER_HEADER_EQUALS, PETRI_OPERAND_OBJECT, .mask = REMEMBERED,
                   .value = 0 } },
    .action = PETRI_ACTION_CALL,
    .function = remember,
  };
}

static void
attach_mutator (PetriCollector *collector, PetriMutator *mutator)
{
  mutator->words[0] = (guintptr) collector;
}

static void
collect_nursery (TwoGenerations *self, PetriPause *pause)
{
  Cheney cheney = cheney_begin (self->plan.host, petri_space_get_objects (&self->nursery),
                                (PetriRange){ 0 }, &self->old);

  for (const guint64 *object = self->remembered.base; object < self->remembered.top; object++)
    cheney_scan (&cheney, (PetriObject *) *object);
  pause->kind = PETRI_PAUSE_YOUNG;
  pause->name = "Young";
  pause->copied_bytes = pause->promoted_bytes = cheney_finish (&cheney, FALSE);
}

static void
collect_everything (TwoGenerations *self, PetriCollection *collection)
{
  PetriSpace full = self->old;
  Cheney cheney = cheney_begin (self->plan.host, petri_space_get_objects (&self->nursery),
                                petri_space_get_objects (&full), &self->spare);

  collection->pause->copied_bytes = cheney_finish (&cheney, collection->clear_soft);
  petri_space_set_top (&full, full.start);
  self->old = self->spare;
  self->spare = full;
}

static gboolean
collect (PetriPlan *plan, PetriCollection *collection)
{
  TwoGenerations *self = (TwoGenerations *) plan;

  for (const guint64 *object = self->remembered.base; object < self->remembered.top; object++)
    ((PetriObject *) *object)->header &= ~REMEMBERED;
  if (collection->whole_heap
      || petri_space_get_free (&self->old) < petri_space_get_capacity (&self->old) / 4)
    collect_everything (self, collection);
  else
    collect_nursery (self, collection->pause);
  petri_stack_clear (&self->remembered);

  petri_space_set_top (&self->nursery, self->nursery.start);
  petri_space_set_capacity (
      &self->nursery, petri_align_down (petri_space_get_free (&self->old), PETRI_SPACE_ALIGNMENT));
  return collection->needed <= petri_space_get_free (&self->nursery);
}

static gboolean
is_young (PetriCollector *collector, PetriRef ref)
{
  return petri_ref_get_address (ref) >= ((TwoGenerations *) collector)->nursery.start;
}

static PetriLocation
locate (PetriCollector *collector, PetriRef ref)
{
  return (PetriLocation){ .space = is_young (collector, ref) ? 0 : 1, .region = -1 };
}

/* The invariant, for heap.verify. */
static const char *
check_slot (PetriCollector *collector, PetriObject *object, PetriRef *slot)
{
  if (is_young (collector, *slot) && !is_young (collector, petri_object_get_direct_ref (object))
      && !(object->header & REMEMBERED))
    return "a young object, but the old one that holds it is not remembered";
  return NULL;
}

static void
get_usage (PetriCollector *collector, PetriHeapUsage *usage)
{
  TwoGenerations *self = (TwoGenerations *) collector;

  usage->space_count = 2;
  usage->spaces[0] = petri_space_get_usage (&self->nursery, "eden", "Nursery", PETRI_SPACE_EDEN);
  usage->spaces[1] = petri_space_get_usage (&self->old, "old", "Old Space", PETRI_SPACE_OLD);
}

static void
walk (PetriCollector *collector, PetriObjectFunc func, gpointer data)
{
  TwoGenerations *self = (TwoGenerations *) collector;

  petri_range_walk (petri_space_get_objects (&self->old), self->plan.host->shapes, func, data);
  petri_range_walk (petri_space_get_objects (&self->nursery), self->plan.host->shapes, func, data);
}

static void
destroy (PetriCollector *collector)
{
  petri_stack_clear (&((TwoGenerations *) collector)->remembered);
  petri_plan_destroy (collector);
}

static PetriCollector *
create (const PetriHost *host, GError **error)
{
  g_autofree TwoGenerations *self = g_new0 (TwoGenerations, 1);
  gsize size = petri_align_down (host->maximum_size / 2, PETRI_SPACE_ALIGNMENT);
  PetriRange heap = petri_range_reserve (host, 3 * size, error);

  if (heap.start == NULL)
    return NULL;
  petri_space_init (&self->old, (PetriRange){ heap.start, heap.start + size }, size);
  petri_space_init (&self->spare, (PetriRange){ heap.start + size, heap.end - size }, size);
  petri_space_init (&self->nursery, (PetriRange){ heap.end - size, heap.end }, size);

  self->plan.collect = collect;
  self->plan.collector = (PetriCollector){ .barriers.after_store = state_barrier (self),
                                           .title = "Two Generations",
                                           .bean_names = { "Nursery", "Everything" },
                                           .attach_mutator = attach_mutator,
                                           .get_usage = get_usage,
                                           .is_young = is_young,
                                           .walk = walk,
                                           .locate = locate,
                                           .check_slot = check_slot,
                                           .destroy = destroy };
  if (!petri_plan_init (&self->plan, host, &self->nursery.source, error))
    return NULL;
  return (PetriCollector *) g_steal_pointer (&self);
}

PETRI_DEFINE_COLLECTOR ("two-generations", create, NULL, "The tutorial's generational collector")
