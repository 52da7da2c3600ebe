/* G1: the heap is cut into regions, and each pause empties the young ones and, after a concurrent
 * marking, the old ones with most garbage, as many as the pause goal allows.
 *
 * Invariant: a slot in an old region that refers to a young region lies on a dirty card. One that
 * refers to an old region chosen for a mixed collection lies on a card that is dirty, or that has
 * the bit of that region's group in the remembered table. And while marking runs, every object
 * that was reachable when it began is marked, or is reachable from one that is waiting to be.
 *
 * Only pauses clean cards, so the barrier needs no fence. Read on in evacuation.c for a pause,
 * cycle.c for the concurrent work, and policy.c for the decisions. */
#include "g1.h"

static const PetriSetting settings[] = {
  { .name = "g1.region-size",
    .type = PETRI_SETTING_SIZE,
    .minimum = 64 * PETRI_KB,
    .maximum = 32 * PETRI_MB,
    .help = "The size of a region, rounded up to a power of two; default: by the heap's size" },
  { .name = "g1.initiating-occupancy",
    .type = PETRI_SETTING_INTEGER,
    .maximum = 100,
    .help = "The percentage of the heap in old regions that starts marking; default: adaptive" },
  { .name = "g1.reserve",
    .type = PETRI_SETTING_INTEGER,
    .default_value = "10",
    .maximum = 50,
    .help = "The percentage of the heap kept free for survivors, at least" },
  { .name = "g1.card-summary",
    .type = PETRI_SETTING_BOOLEAN,
    .help = "Note which regions have dirty cards, for shorter pauses; default: if the heap may "
            "reach 8 GB" },
  { 0 },
};

static void
name_young_pause (PetriPause *pause, const char *name, gboolean is_for_humongous)
{
  pause->kind = PETRI_PAUSE_YOUNG;
  pause->name = name;
  if (is_for_humongous)
    pause->cause = "G1 Humongous Allocation";
  else if (g_str_equal (pause->cause, "Allocation Failure"))
    pause->cause = "G1 Evacuation Pause";
}

static void
collect_young (PetriG1 *self, PetriCollection *collection)
{
  PetriCopier *copier = &self->evacuation.copier;
  PetriPause *pause = collection->pause;
  gsize young_bytes = petri_g1_count_bytes (self, petri_region_is_young);
  gsize old_live_bytes = 0;
  PetriCsetMask groups = petri_g1_choose_groups (self, young_bytes, &old_live_bytes);

  name_young_pause (pause, groups != 0 ? "Young (Mixed)" : "Young (Normal)",
                    petri_regions_is_humongous (&self->regions, collection->needed));
  petri_g1_finish_scanning_survivors (self);
  /* A cycle takes young objects to be alive, and with them their classes. */
  if (self->cycle.is_requested && self->cycle.phase == PETRI_CYCLE_IDLE)
    copier->threshold = 0;
  if (!petri_evacuation_run (&self->evacuation, groups, self->policy.survivor_allowance))
    pause->failure = "To-space exhausted";
  pause->copied_bytes = copier->copied_bytes;
  pause->promoted_bytes = copier->promoted_bytes - copier->old_bytes;

  petri_g1_learn (self, pause->start_time, young_bytes, old_live_bytes);
  petri_g1_resize (self, collection->needed, FALSE);
  if (self->cycle.phase == PETRI_CYCLE_REGROUPING)
    petri_g1_regroup (self);
  if (!petri_g1_wants_cycle (self))
    return;
  if (groups == 0)
    pause->name = "Young (Concurrent Start)";
  petri_g1_start_cycle (self);
}

/* A humongous object never moves, so it is never counted as promoted. */
static gsize
count_marked_young_bytes (PetriG1 *self)
{
  gsize bytes = 0;

  PETRI_FOREACH_REGION (region, &self->regions)
    if (petri_region_is_young (region) && !petri_region_is_humongous (region))
      bytes += petri_bitmap_count_bytes (&self->marker.marks, petri_region_get_objects (region));
  return bytes;
}

static void
collect_full (PetriG1 *self, PetriCollection *collection)
{
  if (collection->needed > 0)
    collection->pause->cause = "G1 Compaction Pause";
  petri_g1_abandon_cycle (self);
  self->cycle.is_requested = FALSE;
  petri_mortality_forget_survivors (&self->policy.mortality);
  petri_marker_mark_heap (&self->marker, collection->clear_soft);
  collection->pause->promoted_bytes = count_marked_young_bytes (self);
  self->evacuation.promoted.current = petri_regions_compact (&self->regions, &self->compactor);
  collection->pause->copied_bytes = self->compactor.moved_bytes;
  self->policy.old_live_bytes = petri_g1_count_bytes (self, petri_region_is_old);
  petri_g1_resize (self, collection->needed, TRUE);
}

static gboolean
collect (PetriPlan *plan, PetriCollection *collection)
{
  PetriG1 *self = (PetriG1 *) plan;
  gboolean has_room = FALSE;

  petri_background_suspend (&self->background);
  self->cycle.is_requested |= collection->wants_cycle;
  if (!collection->whole_heap && !self->is_full)
    {
      collect_young (self, collection);
      has_room = petri_g1_reopen_eden (self, collection->needed, FALSE);
      if (!has_room)
        {
          petri_report_decision (plan->host, "full collection", collection->needed,
                                 "evacuation left %u free regions, and no room to allocate",
                                 self->regions.counts[PETRI_REGION_FREE]);
          petri_plan_continue_as_full (plan, collection);
        }
    }
  if (!has_room)
    {
      collect_full (self, collection);
      has_room = petri_g1_reopen_eden (self, collection->needed, TRUE);
    }
  petri_background_resume (&self->background, petri_g1_has_concurrent_work (self));
  return has_room;
}

static void
destroy (PetriCollector *collector)
{
  PetriG1 *self = (PetriG1 *) collector;

  petri_background_clear (&self->background);
  petri_plan_clear (&self->plan);
  petri_evacuation_clear (&self->evacuation);
  petri_compactor_clear (&self->compactor);
  petri_marker_clear (&self->marker);
  petri_snapshot_clear (&self->snapshot);
  petri_gang_free (self->gang);
  petri_regions_clear (&self->regions);
  g_mutex_clear (&self->allocation_lock);
  g_free (self->cycle.tams);
  g_free (self);
}

static const PetriLogTerm log_terms[] = {
  { "Young (Normal)", "(young)" },
  { "Young (Concurrent Start)", "(young) (initial-mark)" },
  { "Young (Mixed)", "(mixed)" },
  { "Remark", "remark", .is_remark = TRUE },
  { "Cleanup", "cleanup" },
  { "G1 Compaction Pause", "Allocation Failure" },
  { "Concurrent Scan Root Regions", "concurrent-root-region-scan" },
  { "Concurrent Scrub Regions", "concurrent-cleanup" },
  { "Concurrent Rebuild Remembered Sets", "" },
  { "Pre Evacuate Collection Set", .unified = "  Pre Evacuate Collection Set:" },
  { "Evacuate Collection Set", .unified = "  Evacuate Collection Set:" },
  { "Post Evacuate Collection Set", .unified = "  Post Evacuate Collection Set:" },
  PETRI_COMPACTOR_TERMS ("Prepare for compaction", "Compact heap"),
  { NULL },
};
static const PetriLogStyle log_style = { PETRI_DIALECT_G1, log_terms,
                                         .old_in_summary = "garbage-first heap" };

static PetriCollector *
create (const PetriHost *host, GError **error)
{
  g_autofree PetriG1 *self = g_new0 (PetriG1, 1);
  PetriCollector *collector = &self->plan.collector;

  if (!petri_regions_init (&self->regions, host, "g1", error)
      || !petri_g1_start_allocation (self, host, error))
    return NULL;

  petri_regions_add_remembered_sets (&self->regions);
  self->gang = petri_gang_new (host, host->worker_count);
  petri_marker_init (&self->marker, host, self->gang, self->regions.extent);
  petri_compactor_init (&self->compactor, &self->marker, &self->regions.starts);
  petri_evacuation_init (&self->evacuation, self);
  petri_g1_init_barriers (self);
  petri_g1_init_cycle (self);
  petri_g1_init_policy (self);
  petri_g1_init_inspection (self);

  self->plan.collect = collect;
  collector->title = "G1";
  collector->log_style = &log_style;
  collector->bean_names[PETRI_PAUSE_YOUNG] = "G1 Young Generation";
  collector->bean_names[PETRI_PAUSE_FULL] = "G1 Old Generation";
  collector->bean_names[PETRI_PAUSE_CYCLE] = "G1 Concurrent GC";
  collector->start_cycle = petri_plan_start_cycle;
  collector->destroy = destroy;
  return (PetriCollector *) g_steal_pointer (&self);
}

PETRI_DEFINE_COLLECTOR ("g1", create, settings,
                        "Regions, concurrent marking, and pauses that take the most garbage first")
