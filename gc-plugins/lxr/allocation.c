/* Room for new objects, and what a thread does when there is none.
 *
 * The nursery is only ever as large as the old space could take. When that is too little it stays
 * closed, and threads stall until the collector's thread has found more. */
#include "lxr.h"

/* Any object up to this size is born young, and so is one up to this share of the nursery. */
#define LARGEST_ALWAYS_YOUNG (32 * PETRI_KB)
#define YOUNG_SHARE 8

/* A pause is due when larger ones have taken this share of the heap. It lets the dead ones go. */
#define LARGE_SHARE 16

/* Threads are paced when the uncounted entries would fill this share of the heap, or this many. */
#define BACKLOG_SHARE 16
#define SHORTEST_BACKLOG (256 * 1024)

#define FIRST_NAP 50000
#define LONGEST_NAP 1000000

/* The nursery. */

static PetriRange
take_range (PetriRangeSource *source, gsize minimum, gsize wanted)
{
  Lxr *self = (Lxr *) ((char *) source - offsetof (Lxr, nursery.source));
  Nursery *nursery = &self->nursery;
  gsize used = nursery->used;
  gsize size;

  do
    {
      size = MIN (MAX (minimum, wanted), nursery->limit - used);
      if (size < minimum || self->is_log_full)
        return (PetriRange){ 0 };
    }
  while (!atomic_compare_exchange_weak (&nursery->used, &used, used + size));

  char *start = memset (nursery->extent.start + used, 0, size);
  return (PetriRange){ start, start + size };
}

static gboolean
is_born_old (const Lxr *self, gsize size)
{
  return size > MAX (LARGEST_ALWAYS_YOUNG, self->nursery.limit / YOUNG_SHARE);
}

/* It leaves @spared bytes for a large object, if it can. Returns whether the nursery is open. */
static gboolean
try_to_open (Lxr *self, gsize spared)
{
  Nursery *nursery = &self->nursery;
  gsize wanted = MIN (self->policy.wanted_nursery, nursery->capacity);

  if (self->old.available < wanted)
    lxr_grow (self, wanted);

  gsize available = self->old.available;
  gsize limit = CLAMP (available - MIN (available, spared), SMALLEST_NURSERY, wanted);
  gsize closed = 0;

  if (available >= MIN (self->policy.least_nursery, wanted)
      && atomic_compare_exchange_strong (&nursery->limit, &closed,
                                         petri_align_down (limit, PETRI_LINE_SIZE)))
    nursery->openings++;
  return nursery->limit > 0;
}

static gboolean
is_behind (const Lxr *self)
{
  return self->backlog
         > MAX (lxr_get_heap_size (self) / BACKLOG_SHARE / sizeof (guint64), SHORTEST_BACKLOG);
}

static gboolean
needs_pacing (const Lxr *self)
{
  return self->old.available < self->policy.floor
         && lxr_get_heap_size (self) + PETRI_MB > self->plan.host->maximum_size;
}

void
lxr_reset_nursery (Lxr *self, gsize needed)
{
  Nursery *nursery = &self->nursery;

  nursery->used = nursery->limit = nursery->large_bytes = 0;
  if (!is_behind (self) && !needs_pacing (self))
    try_to_open (self, needed > LARGEST_ALWAYS_YOUNG ? needed + PETRI_BLOCK_SIZE : 0);
  nursery->source.capacity = MAX (nursery->limit, SMALLEST_NURSERY);
}

gboolean
lxr_has_room (const Lxr *self, gsize needed)
{
  return self->nursery.limit > 0
         && (!is_born_old (self, needed) || self->old.available >= needed + self->nursery.limit);
}

/* Large objects. */

/* It is counted up and down in one batch, so it dies there unless something holds it by then. */
static gpointer
take_large (Lxr *self, gsize size)
{
  OldSpace *old = &self->old;
  char *memory = NULL;

  g_mutex_lock (&self->lock);
  char *untouched = get_block_range (old, 0, old->untouched).end;
  if (old->available >= size + self->nursery.limit && (memory = lxr_take_run (self, size)) != NULL)
    {
      petri_stack_push (&self->batch->increments, petri_address_get_ref (memory));
      petri_stack_push (&self->batch->decrements, petri_address_get_ref (memory));
      self->nursery.large_bytes += size;
    }
  g_mutex_unlock (&self->lock);

  if (memory != NULL && memory < untouched)
    memset (memory, 0, MIN (size, (gsize) (untouched - memory)));
  return memory;
}

static gpointer
allocate_large (Lxr *self, PetriMutator *mutator, gsize size)
{
  gpointer memory = take_large (self, size);

  while (memory == NULL && size < self->plan.host->maximum_size && lxr_grow (self, size))
    memory = take_large (self, size);
  if (memory != NULL)
    mutator->given_bytes += size;
  return memory;
}

/* Stalls. */

typedef struct
{
  Lxr *lxr;
  PetriMutator *mutator;
  gsize size;
  guint openings; /* of the nursery, when the stall began */
  gint64 nap;
  gpointer memory; /* for a large object */
} Stall;

static void
take_nap (Stall *self)
{
  const PetriHost *host = self->lxr->plan.host;
  const guint32 *answered = &self->lxr->answered;

  host->wait_at_safepoint (self->mutator, answered, __atomic_load_n (answered, __ATOMIC_SEQ_CST),
                           host->now () + self->nap);
  self->nap = MIN (self->nap + self->nap / 4, LONGEST_NAP);
}

static gboolean
is_over (Stall *self)
{
  if (self->size > 0)
    return (self->memory = allocate_large (self->lxr, self->mutator, self->size)) != NULL;
  return self->lxr->nursery.openings != self->openings || try_to_open (self->lxr, 0);
}

/* Returns FALSE if the collector's thread has done all that it had to, and that was not enough. */
static gboolean
await_memory (Stall *self)
{
  Lxr *lxr = self->lxr;
  guint demand = ++lxr->demands;

  lxr_rouse (lxr);
  for (;; take_nap (self))
    {
      gboolean is_answered =
          (gint32) (__atomic_load_n (&lxr->answered, __ATOMIC_SEQ_CST) - demand) >= 0;

      if (is_over (self))
        return TRUE;
      if (is_answered)
        return FALSE;
    }
}

/* First the counts get their chance, and then a whole trace. */
static gboolean
stall_for_memory (Stall *self)
{
  const PetriHost *host = self->lxr->plan.host;
  gint64 start = host->now ();
  gboolean has_room = await_memory (self);

  if (!has_room)
    {
      lxr_request_cycle (self->lxr, "Allocation Stall");
      has_room = await_memory (self);
    }
  host->report_stall (self->mutator, "Allocation Stall", start);
  if (!has_room)
    self->lxr->is_exhausted = TRUE;
  return has_room;
}

/* Many short waits, while there is memory left, serve a program better than one long one after. */
static void
pace (Stall *self)
{
  Lxr *lxr = self->lxr;
  const PetriHost *host = lxr->plan.host;
  gint64 start = host->now ();

  if (!is_behind (lxr) && !needs_pacing (lxr))
    return;
  do
    take_nap (self);
  while (lxr->nursery.openings == self->openings
         && (is_behind (lxr)
             || (needs_pacing (lxr) && host->now () - start < lxr->policy.pause_goal)));
  host->report_stall (self->mutator, "Pacing", start);
}

/* NULL asks for a pause. */
static gpointer
try_allocate (PetriPlan *plan, PetriMutator *mutator, gsize size)
{
  Lxr *self = (Lxr *) plan;
  Nursery *nursery = &self->nursery;
  PetriAllocator *allocator = plan->collector.allocator;

  while (nursery->limit == 0 && size <= LARGEST_ALWAYS_YOUNG)
    {
      Stall stall = { self, mutator, 0, nursery->openings, FIRST_NAP };

      pace (&stall);
      if (!is_over (&stall) && !stall_for_memory (&stall))
        return NULL;
    }
  if (!is_born_old (self, size))
    return allocator->allocate (allocator, mutator, size);

  Stall stall = { self, mutator, size, .nap = FIRST_NAP };
  if (nursery->large_bytes < lxr_get_heap_size (self) / LARGE_SHARE && !is_over (&stall)
      && nursery->large_bytes == 0)
    stall_for_memory (&stall);
  return stall.memory;
}

gboolean
lxr_start_allocation (Lxr *self, GError **error)
{
  self->nursery.source.take = take_range;
  lxr_reset_nursery (self, 0);
  if (!petri_plan_init (&self->plan, self->plan.host, &self->nursery.source, error))
    return FALSE;
  self->plan.try_allocate = try_allocate;
  self->plan.collector.max_fast_size = LARGEST_ALWAYS_YOUNG;
  return TRUE;
}
