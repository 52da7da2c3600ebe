/* LXR (Zhao, Blackburn and McKinley, 2022): counts references on Immix's blocks and lines, copies
 * only in short pauses, and leaves cycles to an occasional concurrent trace.
 *
 * Young objects have no counts. A pause copies the survivors out of a small nursery, and lists in a
 * batch the increments and decrements that have come about since the pause before. The collector's
 * thread applies the batches in order, and frees what they leave at zero. It alone touches the
 * counts, so they need no atomic operations, and an ordinary pause never waits for it.
 *
 * Invariant: once a batch is applied, no old object's count is below the number of slots and
 * threads' roots that held it at that batch's pause, unless the count is stuck. What the root
 * tables and weak slots hold is pinned: its count is made to stick. A line is reused only if no
 * object with a count lies on it.
 *
 * Read on in barrier.c, young.c, counting.c and sweep.c for the life of an object, cycle.c and
 * evacuation.c for what counts cannot do, and policy.c for the decisions. */
#include "lxr.h"

static const PetriSetting settings[] = {
  { .name = "lxr.defragment",
    .type = PETRI_SETTING_CHOICE,
    .default_value = "when-needed",
    .choices = "when-needed always",
    .help = "When a trace is followed by the evacuation of sparse blocks" },
  { 0 },
};

static void
collect_in_part (Lxr *self, PetriCollection *collection)
{
  PetriPause *pause = collection->pause;

  pause->kind = PETRI_PAUSE_YOUNG;
  pause->name = "Young";
  if (collection->wants_cycle)
    lxr_request_cycle (self, pause->cause);

  lxr_collect_young (self, pause);
  lxr_try_to_start_cycle (self, pause);
  lxr_publish_batch (self);
  if (self->cycle.awaits_pause)
    lxr_advance_cycle (self, pause);
}

gboolean
lxr_collect (PetriPlan *plan, PetriCollection *collection)
{
  Lxr *self = (Lxr *) plan;

  if (self->is_exhausted)
    petri_report_decision (plan->host, "full collection", collection->needed,
                           "counting and a trace left only %zu bytes available",
                           (gsize) self->old.available);
  else if (!collection->whole_heap)
    {
      collect_in_part (self, collection);
      if (lxr_get_heap_size (self) <= plan->host->maximum_size)
        {
          lxr_reset_nursery (self, collection->needed);
          lxr_rouse (self);
          return TRUE;
        }
      collection->pause->failure = "promotion failed";
      petri_plan_continue_as_full (plan, collection);
    }
  lxr_collect_full (self, collection);
  return lxr_has_room (self, collection->needed);
}

static void
destroy (PetriCollector *collector)
{
  Lxr *self = (Lxr *) collector;

  petri_background_clear (&self->background);
  petri_plan_clear (&self->plan);
  petri_compactor_clear (&self->compactor);
  petri_marker_clear (&self->marker);
  petri_snapshot_clear (&self->snapshot);
  petri_gang_free (self->gang);
  petri_metadata_clear (&self->log_bits);
  petri_discovered_clear (&self->discovered);
  lxr_drop_groups (self);
  lxr_clear_batches (self);
  lxr_clear_old_space (&self->old);
  petri_stack_clear (&self->unvisited);
  petri_stack_clear (&self->roots);
  petri_stack_clear (&self->pinned);
  petri_stack_clear (&self->cycle.roots);
  petri_stack_clear (&self->cycle.classes);
  g_mutex_clear (&self->lock);
  g_free (self);
}

/* The old space has addresses to spare, so that a pause always finds room for its survivors. */
static gboolean
reserve_heap (Lxr *self, const PetriHost *host, GError **error)
{
  gsize young = lxr_get_largest_nursery (self);
  gsize old = petri_align_up (host->maximum_size + young + PETRI_MB, PETRI_HUGE_PAGE_SIZE);

  self->extent = petri_range_reserve_uncommitted (host, old + young, error);
  if (self->extent.start == NULL)
    return FALSE;
  self->nursery.extent = (PetriRange){ self->extent.start + old, self->extent.end };
  lxr_init_old_space (&self->old, (PetriRange){ self->extent.start, self->extent.start + old });
  petri_table_expect_random_use (self->old.counts.bytes, self->old.counts.size, host);
  return TRUE;
}

static PetriCollector *
create (const PetriHost *host, GError **error)
{
  g_autofree Lxr *self = g_new0 (Lxr, 1);
  PetriCollector *collector = &self->plan.collector;

  self->plan.host = host;
  lxr_init_policy (self, host);
  if (!reserve_heap (self, host, error))
    return NULL;

  g_mutex_init (&self->lock);
  self->batch = g_new0 (Batch, 1);
  self->counting.released_bytes = host->declare_counter ("released_bytes", PETRI_COUNTER_SUM);
  self->counting.logged_slots = host->declare_counter ("logged_slots", PETRI_COUNTER_SUM);
  self->gang = petri_gang_new (host, host->worker_count);
  petri_marker_init (&self->marker, host, self->gang, self->extent);
  petri_compactor_init (&self->compactor, &self->marker, NULL);
  lxr_init_barriers (self);
  lxr_init_background (self);
  lxr_init_inspection (self);
  lxr_resize (self, host->initial_size, 0);
  if (!lxr_start_allocation (self, error))
    {
      destroy ((PetriCollector *) g_steal_pointer (&self));
      return NULL;
    }

  self->plan.collect = lxr_collect;
  collector->start_cycle = petri_plan_start_cycle;
  collector->destroy = destroy;
  collector->title = "LXR";
  collector->bean_names[PETRI_PAUSE_YOUNG] = "LXR Young";
  collector->bean_names[PETRI_PAUSE_FULL] = "LXR Full";
  collector->bean_names[PETRI_PAUSE_CYCLE] = "LXR Final Mark";
  return (PetriCollector *) g_steal_pointer (&self);
}

PETRI_DEFINE_COLLECTOR ("lxr", create, settings,
                        "Counts references beside the program, and copies in very short pauses")
