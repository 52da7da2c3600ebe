/* The way from a failed allocation or a request to a collection. */
#include <petri/toolkit/plan.h>

/* Between requests for a cycle that the collector is not yet ready to start. */
#define RETRY_NANOSECONDS 10000000

static PetriPause
describe_full_pause (const char *cause)
{
  return (PetriPause){ .kind = PETRI_PAUSE_FULL, .name = "Full", .cause = cause };
}

void
petri_plan_continue_as_full (PetriPlan *self, PetriCollection *collection)
{
  /* The host still reads the old record as it starts the new one. */
  PetriPause *next = &collection->records[collection->pause == &collection->records[0]];

  *next = describe_full_pause (collection->pause->cause);
  collection->pause = next;
  collection->whole_heap = TRUE;
  self->host->continue_pause (next);
}

static gboolean
stop_world (PetriPlan *self, PetriMutator *mutator, PetriCollection *collection, const char *cause)
{
  collection->pause = &collection->records[0];
  *collection->pause = describe_full_pause (cause);
  return self->host->stop_world (mutator, collection->pause);
}

static gboolean
make_room (PetriPlan *self, PetriCollection *collection)
{
  if (self->collect (self, collection))
    return TRUE;

  petri_report_decision (self->host, "clear soft references", collection->needed,
                         "a collection left no room for %zu bytes", collection->needed);
  petri_plan_continue_as_full (self, collection);
  collection->clear_soft = TRUE;
  return self->collect (self, collection);
}

/* Other threads may use up the room before this one gets to it, hence the loop. */
static gpointer
allocate (PetriCollector *collector, PetriMutator *mutator, gsize size, const char **failure)
{
  PetriPlan *self = (PetriPlan *) collector;

  for (;;)
    {
      gpointer memory = self->try_allocate (self, mutator, size);
      if (G_LIKELY (memory != NULL))
        return memory;

      PetriCollection collection = { .needed = size };
      if (!stop_world (self, mutator, &collection, "Allocation Failure"))
        continue;
      gboolean has_room = make_room (self, &collection);
      self->host->resume_world ();

      if (has_room)
        continue;
      if (collection.refusal != NULL)
        *failure = collection.refusal;
      return NULL;
    }
}

static void
serve_request (PetriPlan *self, PetriMutator *mutator, PetriCollection *collection,
               const char *cause)
{
  while (!stop_world (self, mutator, collection, cause))
    continue;
  self->collect (self, collection);
  self->host->resume_world ();
}

void
petri_plan_set_in_cycle (PetriPlan *self, gboolean is_in_cycle)
{
  if ((self->cycle_edges % 2 == 1) == is_in_cycle)
    return;
  __atomic_add_fetch (&self->cycle_edges, 1, __ATOMIC_SEQ_CST);
  self->host->wake (&self->cycle_edges, G_MAXINT32);
}

/* Returns FALSE if it got a full collection instead. */
static gboolean
ask_for_cycle (PetriPlan *self, PetriMutator *mutator, const char *cause)
{
  PetriCollection collection = { .wants_cycle = TRUE };

  if (self->prefers_cycles)
    {
      self->collector.start_cycle (&self->collector, mutator, cause);
      return TRUE;
    }
  serve_request (self, mutator, &collection, cause);
  return collection.pause->kind != PETRI_PAUSE_FULL;
}

static gboolean
runs_cycle_for_system_gc (const PetriPlan *self)
{
  const PetriSettingsReader *settings = self->host->settings;

  if (self->prefers_cycles && !settings->is_set ("heap.concurrent-system-gc"))
    return TRUE;
  return self->collector.start_cycle != NULL && settings->get_boolean ("heap.concurrent-system-gc");
}

/* Returns after a whole cycle. One that has begun already may keep what died since. */
static void
collect_concurrently (PetriPlan *self, PetriMutator *mutator, const char *cause)
{
  guint32 seen = __atomic_load_n (&self->cycle_edges, __ATOMIC_SEQ_CST);

  for (guint32 goal = seen + 2 + seen % 2; (gint32) (goal - seen) > 0;
       seen = __atomic_load_n (&self->cycle_edges, __ATOMIC_SEQ_CST))
    {
      gint64 deadline = PETRI_FOREVER;

      if (seen % 2 == 0)
        {
          if (!ask_for_cycle (self, mutator, cause))
            return;
          deadline = self->host->now () + RETRY_NANOSECONDS;
        }
      self->host->wait_at_safepoint (mutator, &self->cycle_edges, seen, deadline);
    }
}

static void
collect (PetriCollector *collector, PetriMutator *mutator, PetriRequest request, const char *cause)
{
  PetriPlan *self = (PetriPlan *) collector;
  PetriCollection collection = { .whole_heap = request != PETRI_REQUEST_STRESS,
                                 .clear_soft = request == PETRI_REQUEST_LAST_RESORT };

  if (request == PETRI_REQUEST_EXPLICIT && runs_cycle_for_system_gc (self))
    collect_concurrently (self, mutator, cause);
  else
    serve_request (self, mutator, &collection, cause);
}

void
petri_plan_start_cycle (PetriCollector *collector, PetriMutator *mutator, const char *cause)
{
  serve_request ((PetriPlan *) collector, mutator, &(PetriCollection){ .wants_cycle = TRUE },
                 cause);
}

static gpointer
ask_allocator (PetriPlan *self, PetriMutator *mutator, gsize size)
{
  return self->collector.allocator->allocate (self->collector.allocator, mutator, size);
}

gboolean
petri_plan_init (PetriPlan *self, const PetriHost *host, PetriRangeSource *source, GError **error)
{
  self->host = host;
  self->try_allocate = ask_allocator;
  self->collector.allocate = allocate;
  self->collector.collect = collect;
  self->collector.max_fast_size = G_MAXINT32;
  self->collector.allocator = host->create_allocator (NULL, source, error);
  return self->collector.allocator != NULL;
}

void
petri_plan_clear (PetriPlan *self)
{
  if (self->collector.allocator != NULL)
    self->collector.allocator->destroy (self->collector.allocator);
}

void
petri_plan_destroy (PetriCollector *collector)
{
  petri_plan_clear ((PetriPlan *) collector);
  g_free (collector);
}
