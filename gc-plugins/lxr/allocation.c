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

/* A thread that a lock or the kernel holds up for longer than this has stalled. */
#define LONGEST_DELAY 100000

void
lxr_report_delay (const Lxr *self, PetriMutator *mutator, const char *cause, gint64 start)
{
  if (self->plan.host->now () - start > LONGEST_DELAY)
    self->plan.host->report_stall (mutator, cause, start);
}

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

  gboolean may_fault = used + size > nursery->touched;
  gint64 time = may_fault ? self->plan.host->now () : 0;
  char *start = memset (nursery->extent.start + used, 0, size);

  if (may_fault)
    lxr_report_delay (self, NULL, "Allocation Stall", time);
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

  gsize usable = lxr_get_usable_bytes (&self->old);
  gsize limit = CLAMP (usable - MIN (usable, spared), SMALLEST_NURSERY, wanted);
  gsize closed = 0;

  if (self->old.available >= MIN (self->policy.least_nursery, wanted)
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
  return lxr_get_usable_bytes (&self->old) < self->policy.floor
         && lxr_get_heap_size (self) + PETRI_MB > self->plan.host->maximum_size;
}

void
lxr_reset_nursery (Lxr *self, gsize needed)
{
  Nursery *nursery = &self->nursery;

  nursery->touched = MIN (MAX (nursery->touched, nursery->used), nursery->capacity);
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

typedef struct
{
  gsize size;
  char *memory;     /* NULL until there is room */
  gsize dirty_size; /* of the part that must still be zeroed */
} LargeObject;

/* It is counted up and down in one batch, so it dies there unless something holds it by then. */
static gboolean
try_to_place (Lxr *self, LargeObject *object)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  char *untouched = get_block_range (&self->old, 0, self->old.untouched).end;

  if (self->old.available < object->size + self->nursery.limit
      || (object->memory = lxr_take_run (self, object->size)) == NULL)
    return FALSE;
  petri_stack_push (&self->batch->increments, petri_address_get_ref (object->memory));
  petri_stack_push (&self->batch->decrements, petri_address_get_ref (object->memory));
  self->nursery.large_bytes += object->size;
  object->dirty_size = MIN (object->size, (gsize) MAX (untouched - object->memory, 0));
  return TRUE;
}

static gboolean
place (Lxr *self, LargeObject *object)
{
  while (!try_to_place (self, object))
    if (object->size >= self->plan.host->maximum_size || !lxr_grow (self, object->size))
      return FALSE;
  return TRUE;
}

/* Stalls. */

typedef struct
{
  Lxr *lxr;
  PetriMutator *mutator;
  LargeObject *large; /* or NULL, for room in the nursery */
  guint openings;     /* of the nursery, when the stall began */
  gint64 nap;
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

/* It may have to make the heap larger. */
static gboolean
is_over (Stall *self)
{
  if (self->large != NULL)
    return place (self->lxr, self->large);
  return self->lxr->nursery.openings != self->openings || try_to_open (self->lxr, 0);
}

/* The first try, before any stall has begun. */
static gboolean
is_over_at_once (Stall *self)
{
  gint64 start = self->lxr->plan.host->now ();
  gboolean result = is_over (self);

  lxr_report_delay (self->lxr, self->mutator, "Allocation Stall", start);
  return result;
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

/* NULL from these two asks for a pause. Other large objects may have died since the last one, and
 * then that comes before any stall. */
static gpointer
allocate_large (Lxr *self, PetriMutator *mutator, gsize size)
{
  LargeObject object = { size };
  Stall stall = { self, mutator, &object, .nap = FIRST_NAP };

  if (self->nursery.large_bytes >= lxr_get_heap_size (self) / LARGE_SHARE)
    return NULL;
  if (!is_over_at_once (&stall) && (self->nursery.large_bytes > 0 || !stall_for_memory (&stall)))
    return NULL;
  mutator->given_bytes += size;
  return memset (object.memory, 0, object.dirty_size);
}

static gpointer
try_allocate (PetriPlan *plan, PetriMutator *mutator, gsize size)
{
  Lxr *self = (Lxr *) plan;
  Nursery *nursery = &self->nursery;
  PetriAllocator *allocator = plan->collector.allocator;

  while (nursery->limit == 0 && size <= LARGEST_ALWAYS_YOUNG)
    {
      Stall stall = { self, mutator, NULL, nursery->openings, FIRST_NAP };

      pace (&stall);
      if (!is_over_at_once (&stall) && !stall_for_memory (&stall))
        return NULL;
    }
  return is_born_old (self, size) ? allocate_large (self, mutator, size)
                                  : allocator->allocate (allocator, mutator, size);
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
