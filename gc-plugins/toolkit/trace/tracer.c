/* Sharing a trace among the workers of a gang. */
#include <petri/toolkit/tracer.h>

#define CACHE_LINE 64

/* Long enough to be worth waking helpers for. */
#define SHARED_STEP_NANOSECONDS 1000000

#define WORK_PER_HELPING (8 * PETRI_KB)

/* Helpers tell worker 0 of their work in amounts of this much, since each telling is slow. */
#define WORK_PER_REPORT (96 * PETRI_KB)

/* A stack with fewer entries is probably following a list, which cannot be shared. */
#define SURPLUS 4
#define LARGEST_OFFER 4096
#define DEALT_ENTRIES 32

#define YIELDS_BEFORE_LEAVING 200
#define LEAN_SLICES_BEFORE_LEAVING 4

/* A steal queue is handed over whole. Its owner fills it only while it is empty, and one thief
 * claims it by compare-and-swap, so nobody waits for a lock. */
typedef enum
{
  QUEUE_EMPTY,
  QUEUE_OFFERED,
  QUEUE_CLAIMED,
} QueueState;

static gboolean
has_stealable (const PetriWorker *worker)
{
  return g_atomic_int_get (&worker->queue_state) == QUEUE_OFFERED;
}

static gboolean
take_stealable (PetriWorker *owner, PetriWorker *taker)
{
  if (!has_stealable (owner)
      || !g_atomic_int_compare_and_exchange (&owner->queue_state, QUEUE_OFFERED, QUEUE_CLAIMED))
    return FALSE;
  petri_stack_move (&owner->steal_queue, &taker->stack, petri_stack_get_size (&owner->steal_queue));
  g_atomic_int_set (&owner->queue_state, QUEUE_EMPTY);
  return TRUE;
}

static void
make_stealable (PetriWorker *worker, gsize count)
{
  petri_stack_move (&worker->stack, &worker->steal_queue, count);
  if (count > 0)
    g_atomic_int_set (&worker->queue_state, QUEUE_OFFERED);
}

/* For a worker that leaves. */
static void
make_all_stealable (PetriTracer *self, PetriWorker *worker)
{
  while (!take_stealable (worker, worker) && g_atomic_int_get (&worker->queue_state) != QUEUE_EMPTY)
    self->host->yield ();
  make_stealable (worker, petri_stack_get_size (&worker->stack));
}

/* The thief counts as busy before it takes anything, so that work is never unaccounted for. */
static gboolean
steal (PetriTracer *self, PetriWorker *thief)
{
  for (guint i = 1; i < self->worker_count; i++)
    {
      PetriWorker *victim = self->workers[(thief->index + i) % self->worker_count];

      if (!has_stealable (victim))
        continue;
      g_atomic_int_inc (&self->busy_count);
      if (take_stealable (victim, thief))
        return TRUE;
      g_atomic_int_add (&self->busy_count, -1);
    }
  return FALSE;
}

static gboolean
wait_for_work (PetriTracer *self, PetriWorker *worker)
{
  g_atomic_int_add (&self->busy_count, -1);
  for (guint round = 0;
       worker->index == 0
       || (round < YIELDS_BEFORE_LEAVING && !g_atomic_int_get (&self->wants_no_help));
       round++)
    {
      gboolean all_were_idle = g_atomic_int_get (&self->busy_count) == 0;

      if (steal (self, worker))
        return TRUE;
      if (all_were_idle && g_atomic_int_get (&self->busy_count) == 0)
        break;
      self->host->yield ();
    }
  return FALSE;
}

static gboolean
find_work (PetriTracer *self, PetriWorker *worker)
{
  if (take_stealable (worker, worker))
    return TRUE;
  if (worker->index != 0)
    return wait_for_work (self, worker);

  g_atomic_int_set (&self->leader_is_idle, TRUE);
  gboolean found = wait_for_work (self, worker);
  g_atomic_int_set (&self->leader_is_idle, FALSE);
  return found;
}

/* A helper joins and then reads the flag; worker 0 lowers the flag and then counts helpers. So no
 * helper works while worker 0 believes that it is alone. */
static gboolean
decide_on_sharing (PetriTracer *self)
{
  gboolean has_helpers = petri_gang_count_helpers (self->gang) > 0;

  if (has_helpers == self->is_sharing)
    return has_helpers;
  g_atomic_int_set (&self->is_sharing, FALSE);
  g_atomic_int_set (&self->is_sharing, petri_gang_count_helpers (self->gang) > 0);
  return self->is_sharing;
}

static gboolean
wait_for_admission (PetriTracer *self)
{
  while (!g_atomic_int_get (&self->is_sharing))
    {
      if (!petri_gang_is_open (self->gang))
        return FALSE;
      self->host->yield ();
    }
  g_atomic_int_inc (&self->busy_count);
  return TRUE;
}

/* One worker's part in a drain. */
typedef struct
{
  PetriTracer *tracer;
  PetriWorker *worker;
  gboolean source_has_more;
  gsize traced_bytes; /* not yet counted for staffing */
} Participant;

static gboolean
has_surplus (const Participant *self)
{
  return self->source_has_more || petri_stack_get_size (&self->worker->stack) >= SURPLUS;
}

/* Does one helping or slice, or finds more to do. Returns FALSE when there is none. */
static gboolean
take_step (Participant *self)
{
  PetriTracer *tracer = self->tracer;
  PetriWorker *worker = self->worker;
  gsize bytes = WORK_PER_HELPING;

  if (self->source_has_more && petri_stack_get_size (&worker->stack) < PETRI_SLICE_LENGTH / 2)
    self->source_has_more = tracer->source->produce (tracer->source, worker);
  else if (petri_stack_is_empty (&worker->stack))
    return find_work (tracer, worker);
  else
    {
      bytes = (worker->is_shared ? tracer->trace_shared : tracer->trace_alone) (tracer, worker);
      self->traced_bytes += bytes;
    }
  tracer->host->count_work (bytes);
  return TRUE;
}

/* Under an array's elements lie the rest of its parts. A thief that got them all would only take
 * this worker's place, so every other one is swapped out of the @count that are offered. A shallow
 * stack is a path in a tree, which is copied faster if left in order. */
static void
keep_some_oldest (PetriStack *stack, gsize count)
{
  for (gsize i = 1; count >= 2 * DEALT_ENTRIES && i < DEALT_ENTRIES; i += 2)
    {
      guint64 entry = stack->base[i];

      stack->base[i] = stack->top[(gssize) (i / 2) - (gssize) count];
      stack->top[(gssize) (i / 2) - (gssize) count] = entry;
    }
}

static void
offer_work (const Participant *self)
{
  PetriWorker *worker = self->worker;
  gsize size = petri_stack_get_size (&worker->stack);

  if (!has_surplus (self) || g_atomic_int_get (&self->tracer->wants_no_help))
    return;
  if (size >= SURPLUS && worker->is_shared
      && g_atomic_int_get (&worker->queue_state) == QUEUE_EMPTY)
    {
      gsize count = MIN (size / 2, LARGEST_OFFER);

      keep_some_oldest (&worker->stack, count);
      make_stealable (worker, count);
    }
  petri_gang_recruit (self->tracer->gang);
}

/* A helper leaves when it is dismissed, or is left with a list that worker 0 could follow without
 * atomics. */
static void
help (Participant *self)
{
  PetriTracer *tracer = self->tracer;
  guint lean_steps = 0;

  self->worker->is_shared = TRUE;
  while (take_step (self))
    {
      if (self->traced_bytes >= WORK_PER_REPORT)
        {
          __atomic_fetch_add (&tracer->helpers_bytes, self->traced_bytes, __ATOMIC_RELAXED);
          self->traced_bytes = 0;
        }
      lean_steps = has_surplus (self) ? 0 : lean_steps + 1;
      if (g_atomic_int_get (&tracer->wants_no_help)
          || (lean_steps > LEAN_SLICES_BEFORE_LEAVING
              && g_atomic_int_get (&tracer->leader_is_idle)))
        {
          make_all_stealable (tracer, self->worker);
          g_atomic_int_add (&tracer->busy_count, -1);
          break;
        }
      offer_work (self);
    }
  __atomic_fetch_add (&tracer->helpers_bytes, self->traced_bytes, __ATOMIC_RELAXED);
}

/* Only time in which there was a choice, and the choice was in force, says anything. */
static void
review_staffing (Participant *self, gint64 time)
{
  PetriTracer *tracer = self->tracer;
  PetriStaffing *staffing = &tracer->staffing;
  gboolean is_shared = self->worker->is_shared;
  guint64 bytes = self->traced_bytes;

  if (__atomic_load_n (&tracer->helpers_bytes, __ATOMIC_RELAXED) > 0)
    bytes += __atomic_exchange_n (&tracer->helpers_bytes, 0, __ATOMIC_RELAXED);
  self->traced_bytes = 0;
  if (staffing->works_alone ? !is_shared && has_surplus (self) : is_shared)
    petri_staffing_record (staffing, bytes, time);
  if (tracer->wants_no_help != staffing->works_alone)
    g_atomic_int_set (&tracer->wants_no_help, staffing->works_alone);
}

static void
lead (Participant *self)
{
  PetriTracer *tracer = self->tracer;
  gint64 start = tracer->host->now ();

  self->worker->is_shared = FALSE;
  for (gint64 last = start; take_step (self);)
    {
      if (tracer->worker_count == 1)
        continue;

      gint64 now = tracer->host->now ();
      if (tracer->background != NULL
          && (now - start >= SHARED_STEP_NANOSECONDS
              || petri_background_is_awaited (tracer->background)))
        {
          g_atomic_int_set (&tracer->wants_no_help, TRUE);
          return;
        }
      if (now - start >= PETRI_RECRUITING_DELAY)
        {
          if (tracer->has_dynamic_staffing)
            review_staffing (self, now - last);
          self->worker->is_shared = decide_on_sharing (tracer);
          offer_work (self);
        }
      else
        self->traced_bytes = 0;
      last = now;
    }
}

static void
work (gpointer data, guint index)
{
  PetriTracer *tracer = data;
  Participant participant = { tracer, tracer->workers[index], tracer->source != NULL };

  if (index == 0)
    lead (&participant);
  else if (wait_for_admission (tracer))
    help (&participant);
}

static gboolean
has_stealable_work (const PetriTracer *self)
{
  for (guint i = 0; i < self->worker_count; i++)
    if (has_stealable (self->workers[i]))
      return TRUE;
  return FALSE;
}

void
petri_tracer_drain (PetriTracer *self, PetriWorkSource *source)
{
  self->source = source;
  do
    {
      self->busy_count = 1;
      self->is_sharing = FALSE;
      petri_gang_run (self->gang, work, self);
    }
  while (has_stealable_work (self));

  self->workers[0]->is_shared = FALSE;
  for (guint i = 0; i < self->worker_count; i++)
    petri_discovered_move (&self->workers[i]->discovered, &self->liveness.discovered);
}

void
petri_tracer_share_step (PetriTracer *self, PetriGang *gang, const PetriBackground *background)
{
  PetriGang *own_gang = self->gang;

  self->gang = gang;
  self->background = background;
  self->source = NULL;
  self->busy_count = 1;
  self->is_sharing = FALSE;
  petri_gang_run (gang, work, self);

  self->gang = own_gang;
  self->background = NULL;
  self->wants_no_help = self->staffing.works_alone;
  self->workers[0]->is_shared = FALSE;
  petri_tracer_take_back_all (self);
}

static gboolean
gather (gpointer data, guint worker, guint part)
{
  PetriTracer *self = data;

  if (!self->source->produce (self->source, self->workers[worker]))
    return FALSE;
  self->host->count_work (WORK_PER_HELPING);
  return TRUE;
}

void
petri_tracer_offer_all (PetriTracer *self)
{
  for (guint i = 1; i < self->worker_count; i++)
    make_all_stealable (self, self->workers[i]);
}

void
petri_tracer_take_back_all (PetriTracer *self)
{
  PetriWorker *leader = self->workers[0];

  for (guint i = 0; i < self->worker_count; i++)
    {
      PetriWorker *worker = self->workers[i];

      take_stealable (worker, leader);
      if (worker == leader)
        continue;
      petri_stack_move (&worker->stack, &leader->stack, petri_stack_get_size (&worker->stack));
      petri_discovered_move (&worker->discovered, &leader->discovered);
    }
}

void
petri_tracer_gather (PetriTracer *self, PetriWorkSource *source)
{
  self->source = source;
  petri_gang_foreach (self->gang, gather, self);
  petri_tracer_offer_all (self);
}

static void
drain (PetriLiveness *liveness)
{
  petri_tracer_drain ((PetriTracer *) liveness, NULL);
}

void
petri_tracer_init (PetriTracer *self, const PetriHost *host, PetriGang *gang, gsize worker_size)
{
  *self = (PetriTracer){
    .liveness.drain = drain, .host = host, .gang = gang, .worker_count = petri_gang_get_size (gang)
  };
  self->has_dynamic_staffing = host->settings->get_boolean ("heap.dynamic-workers");
  self->workers = g_new (PetriWorker *, self->worker_count);
  for (guint i = 0; i < self->worker_count; i++)
    {
      self->workers[i] = g_aligned_alloc0 (1, worker_size, CACHE_LINE);
      self->workers[i]->index = i;
    }
}

void
petri_tracer_clear (PetriTracer *self)
{
  for (guint i = 0; i < self->worker_count; i++)
    {
      PetriWorker *worker = self->workers[i];

      petri_stack_clear (&worker->stack);
      petri_stack_clear (&worker->steal_queue);
      petri_discovered_clear (&worker->discovered);
      g_aligned_free (worker);
    }
  g_free (self->workers);
  petri_discovered_clear (&self->liveness.discovered);
}
