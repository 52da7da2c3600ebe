/* Sharing a trace among the workers of a gang. */
#include <petri/toolkit/tracer.h>

#define CACHE_LINE 64

/* A trace that ends within this much work is over before a helper could wake. */
#define WORK_BEFORE_RECRUITING (96 * PETRI_KB)
#define WORK_PER_HELPING (8 * PETRI_KB)

/* A stack with fewer entries is probably following a list, which cannot be shared. */
#define SURPLUS 4
#define LARGEST_SHELF 4096

#define YIELDS_BEFORE_LEAVING 200
#define LEAN_SLICES_BEFORE_LEAVING 4

static void
shelve (PetriWorker *worker, gsize count)
{
  g_mutex_lock (&worker->shelf_lock);
  petri_stack_move (&worker->stack, &worker->shelf, count);
  g_atomic_int_set (&worker->has_shelved, TRUE);
  g_mutex_unlock (&worker->shelf_lock);
}

static gboolean
take_from_shelf (PetriWorker *owner, PetriWorker *taker)
{
  if (!g_atomic_int_get (&owner->has_shelved))
    return FALSE;
  g_mutex_lock (&owner->shelf_lock);
  gsize count = petri_stack_get_size (&owner->shelf);
  petri_stack_move (&owner->shelf, &taker->stack, count);
  g_atomic_int_set (&owner->has_shelved, FALSE);
  g_mutex_unlock (&owner->shelf_lock);
  return count > 0;
}

/* The thief counts as busy before it takes anything, so that work is never unaccounted for. */
static gboolean
steal (PetriTracer *self, PetriWorker *thief)
{
  for (guint i = 1; i < self->worker_count; i++)
    {
      PetriWorker *victim = self->workers[(thief->index + i) % self->worker_count];

      if (!g_atomic_int_get (&victim->has_shelved))
        continue;
      g_atomic_int_inc (&self->busy_count);
      if (take_from_shelf (victim, thief))
        return TRUE;
      g_atomic_int_add (&self->busy_count, -1);
    }
  return FALSE;
}

static gboolean
wait_for_work (PetriTracer *self, PetriWorker *worker)
{
  g_atomic_int_add (&self->busy_count, -1);
  for (guint round = 0; worker->index == 0 || round < YIELDS_BEFORE_LEAVING; round++)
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
  if (take_from_shelf (worker, worker))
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

static void
offer_work (PetriTracer *self, PetriWorker *worker, gboolean source_has_more)
{
  gsize size = petri_stack_get_size (&worker->stack);

  if (size >= SURPLUS && worker->is_shared && !g_atomic_int_get (&worker->has_shelved))
    shelve (worker, MIN (size / 2, LARGEST_SHELF));
  if (size >= SURPLUS || source_has_more)
    petri_gang_recruit (self->gang);
}

/* A helper that is left with a list passes it to worker 0, which can follow it without atomics. */
static gboolean
hand_over (PetriTracer *self, PetriWorker *worker, guint *lean_slices)
{
  gsize size = petri_stack_get_size (&worker->stack);

  *lean_slices = size > 0 && size < SURPLUS ? *lean_slices + 1 : 0;
  if (*lean_slices < LEAN_SLICES_BEFORE_LEAVING || !g_atomic_int_get (&self->leader_is_idle))
    return FALSE;
  shelve (worker, size);
  g_atomic_int_add (&self->busy_count, -1);
  return TRUE;
}

static void
work (gpointer data, guint index)
{
  PetriTracer *self = data;
  PetriWorker *worker = self->workers[index];
  gboolean source_has_more = self->source != NULL;
  gsize total = index == 0 ? 0 : WORK_BEFORE_RECRUITING;
  guint lean_slices = 0;

  if (index != 0 && !wait_for_admission (self))
    return;
  for (;;)
    {
      gsize bytes = WORK_PER_HELPING;

      worker->is_shared = index != 0 || decide_on_sharing (self);
      if (source_has_more && petri_stack_get_size (&worker->stack) < PETRI_SLICE_LENGTH / 2)
        source_has_more = self->source->produce (self->source, worker);
      else if (!petri_stack_is_empty (&worker->stack))
        bytes = (worker->is_shared ? self->trace_shared : self->trace_alone) (self, worker);
      else if (!find_work (self, worker))
        return;

      self->host->count_work (bytes);
      total += bytes;
      if (total >= WORK_BEFORE_RECRUITING)
        offer_work (self, worker, source_has_more);
      if (index != 0 && hand_over (self, worker, &lean_slices))
        return;
    }
}

static gboolean
has_shelved_work (const PetriTracer *self)
{
  for (guint i = 0; i < self->worker_count; i++)
    if (self->workers[i]->has_shelved)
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
  while (has_shelved_work (self));

  self->workers[0]->is_shared = FALSE;
  for (guint i = 0; i < self->worker_count; i++)
    petri_discovered_move (&self->workers[i]->discovered, &self->liveness.discovered);
}

static void
gather (gpointer data, guint index)
{
  PetriTracer *self = data;

  for (gsize total = 0; self->source->produce (self->source, self->workers[index]);
       total += WORK_PER_HELPING)
    {
      self->host->count_work (WORK_PER_HELPING);
      if (total >= WORK_BEFORE_RECRUITING)
        petri_gang_recruit (self->gang);
    }
}

void
petri_tracer_gather (PetriTracer *self, PetriWorkSource *source)
{
  self->source = source;
  petri_gang_run (self->gang, gather, self);
  for (guint i = 1; i < self->worker_count; i++)
    if (!petri_stack_is_empty (&self->workers[i]->stack))
      shelve (self->workers[i], petri_stack_get_size (&self->workers[i]->stack));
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
  self->workers = g_new (PetriWorker *, self->worker_count);
  for (guint i = 0; i < self->worker_count; i++)
    {
      self->workers[i] = g_aligned_alloc0 (1, worker_size, CACHE_LINE);
      self->workers[i]->index = i;
      g_mutex_init (&self->workers[i]->shelf_lock);
    }
}

void
petri_tracer_clear (PetriTracer *self)
{
  for (guint i = 0; i < self->worker_count; i++)
    {
      PetriWorker *worker = self->workers[i];

      petri_stack_clear (&worker->stack);
      petri_stack_clear (&worker->shelf);
      petri_discovered_clear (&worker->discovered);
      g_mutex_clear (&worker->shelf_lock);
      g_aligned_free (worker);
    }
  g_free (self->workers);
  petri_discovered_clear (&self->liveness.discovered);
}
