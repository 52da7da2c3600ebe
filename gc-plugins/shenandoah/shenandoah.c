/* Shenandoah (Flood and others, 2016): marks the heap, empties the regions with most garbage and
 * updates the references to them, all while the program runs.
 *
 * Invariant: a thread never holds a reference into the collection set, unless to an object that is
 * pinned there. A pause makes that true of the roots, and the load barrier keeps it true, so every
 * read and write goes to an object's one new copy. And while marking runs, every object that was
 * reachable when it began is marked, or is reachable from one that is waiting to be.
 *
 * Read on in cycle.c for the phases, evacuation.c and barriers.c for moving objects beside the
 * program, and policy.c for the decisions. This file has what happens when those are too slow. */
#include "shenandoah.h"

/* A degenerated collection must leave this share of the heap available, or a full one follows. */
#define LEAST_PROGRESS 32

/* Of the workers, this share works beside the program. */
#define CONCURRENT_SHARE 4

static const PetriSetting settings[] = {
  { .name = "shenandoah.region-size",
    .type = PETRI_SETTING_SIZE,
    .minimum = 64 * PETRI_KB,
    .maximum = 32 * PETRI_MB,
    .help = "The size of a region, rounded up to a power of two; default: by the heap's size" },
  { .name = "shenandoah.garbage-threshold",
    .type = PETRI_SETTING_INTEGER,
    .default_value = "25",
    .maximum = 100,
    .help = "The percentage of garbage at which a region is worth emptying; 0 moves all it can" },
  { .name = "shenandoah.longest-stall",
    .type = PETRI_SETTING_DURATION,
    .default_value = "10ms",
    .help = "How long pacing may hold a thread back at a time; 0ms turns pacing off" },
  { 0 },
};

/* Whether the cycle has freed all that it will. */
static gboolean
is_spent (Phase phase)
{
  return phase == PHASE_FINAL_ROOTS || phase >= PHASE_FINAL_UPDATE;
}

static const char *
name_degenerated_pause (Phase phase)
{
  if (phase == PHASE_IDLE || is_spent (phase))
    return "Degenerated GC (Outside of Cycle)";
  if (phase <= PHASE_REVIVING)
    return "Degenerated GC (Mark)";
  return phase <= PHASE_EVACUATING ? "Degenerated GC (Evacuation)" : "Degenerated GC (Update Refs)";
}

/* The program has used up the heap before a cycle could end, so the cycle goes on without it. */
static gboolean
collect_degenerated (Shenandoah *self, PetriCollection *collection)
{
  collection->pause->name = name_degenerated_pause (self->cycle.phase);
  if (is_spent (self->cycle.phase))
    shenandoah_finish_cycle (self, collection->pause);
  shenandoah_finish_cycle (self, collection->pause);
  if (collection->needed > 0)
    shenandoah_learn (self, TRUE);
  shenandoah_plan_next_cycle (self, FALSE);

  return shenandoah_has_room (self, collection->needed)
         && get_available (self)
                >= self->regions.count * self->regions.region_size / LEAST_PROGRESS;
}

static gboolean
collect_full (Shenandoah *self, PetriCollection *collection)
{
  shenandoah_abandon_cycle (self, collection->pause);
  self->cycle.cause = NULL;
  petri_marker_restrict (&self->marker, self->regions.extent, NULL, 0);
  petri_marker_mark_heap (&self->marker, collection->clear_soft);
  self->nursery.current = petri_regions_compact (&self->regions, &self->compactor);
  self->target.current = NULL;
  self->closed_bytes = 0;
  PETRI_FOREACH_REGION (region, &self->regions)
    if (region != self->nursery.current)
      self->closed_bytes += petri_region_get_used (region);
  collection->pause->copied_bytes += self->compactor.moved_bytes;

  self->cycle.live_bytes = shenandoah_count_used (self);
  shenandoah_plan_next_cycle (self, TRUE);
  if (!shenandoah_has_room (self, collection->needed))
    shenandoah_set_reserve (self, 0);
  return shenandoah_has_room (self, collection->needed);
}

static gboolean
collect (PetriPlan *plan, PetriCollection *collection)
{
  Shenandoah *self = (Shenandoah *) plan;

  petri_background_suspend (&self->background);
  gboolean has_room = !collection->whole_heap && collect_degenerated (self, collection);
  if (!has_room && !collection->whole_heap)
    {
      petri_report_decision (plan->host, "full collection", collection->needed,
                             "finishing the cycle left only %zu bytes available",
                             get_available (self));
      petri_plan_continue_as_full (plan, collection);
    }
  if (!has_room)
    has_room = collect_full (self, collection);
  petri_background_resume (&self->background, TRUE);
  return has_room;
}

static void
start_cycle (PetriCollector *collector, PetriMutator *mutator, const char *cause)
{
  shenandoah_request_cycle ((Shenandoah *) collector, cause);
}

/* Under heap.stress, one request starts a cycle and the next cuts it short, wherever it is. */
static void
serve_request (PetriCollector *collector, PetriMutator *mutator, PetriRequest request,
               const char *cause)
{
  Shenandoah *self = (Shenandoah *) collector;

  if (request == PETRI_REQUEST_EXPLICIT)
    self->cycle.wants_thorough = TRUE;
  if (request == PETRI_REQUEST_STRESS && self->cycle.phase == PHASE_IDLE
      && self->cycle.cause == NULL)
    shenandoah_request_cycle (self, cause);
  else
    self->collect_by_plan (collector, mutator, request, cause);
}

static void
destroy (PetriCollector *collector)
{
  Shenandoah *self = (Shenandoah *) collector;

  petri_background_clear (&self->background);
  petri_plan_clear (&self->plan);
  petri_compactor_clear (&self->compactor);
  petri_marker_clear (&self->marker);
  petri_snapshot_clear (&self->snapshot);
  petri_clearing_clear (&self->clearing);
  petri_stack_clear (&self->changed);
  petri_stack_clear (&self->evacuation.roots);
  petri_gang_free (self->gang);
  petri_gang_free (self->concurrent_gang);
  petri_regions_clear (&self->regions);
  g_mutex_clear (&self->lock);
  g_free (self->evacuation.in_cset);
  g_free (self->cycle.census);
  g_free (self->cycle.tams);
  g_free (self);
}

static guint
count_concurrent_workers (const PetriHost *host)
{
  guint asked = (guint) host->settings->get_number ("heap.concurrent-workers");

  return CLAMP (asked != 0 ? asked : host->worker_count / CONCURRENT_SHARE, 1, host->worker_count);
}

static PetriCollector *
create (const PetriHost *host, GError **error)
{
  g_autofree Shenandoah *self = g_new0 (Shenandoah, 1);
  PetriCollector *collector = &self->plan.collector;

  if (!petri_regions_init (&self->regions, host, "shenandoah", error)
      || !shenandoah_start_allocation (self, host, error))
    return NULL;

  self->gang = petri_gang_new (host, host->worker_count);
  self->concurrent_gang = petri_gang_new (host, count_concurrent_workers (host));
  petri_marker_init (&self->marker, host, self->gang, self->regions.extent);
  petri_compactor_init (&self->compactor, &self->marker, NULL);
  shenandoah_init_barriers (self);
  shenandoah_init_cycle (self);
  shenandoah_init_policy (self);
  shenandoah_init_inspection (self);

  self->plan.collect = collect;
  self->plan.prefers_cycles = TRUE;
  self->collect_by_plan = collector->collect;
  collector->collect = serve_request;
  collector->start_cycle = start_cycle;
  collector->destroy = destroy;
  collector->title = "Shenandoah";
  collector->bean_names[PETRI_PAUSE_FULL] = "Shenandoah Cycles";
  collector->bean_names[PETRI_PAUSE_CYCLE] = "Shenandoah Pauses";
  return (PetriCollector *) g_steal_pointer (&self);
}

PETRI_DEFINE_COLLECTOR ("shenandoah", create, settings,
                        "Marks and moves objects while the program runs, behind a load barrier")
