/* Concurrent Mark Sweep: ParNew over an old generation whose objects do not move, and which is
 * marked and swept while the program runs.
 *
 * Invariant: while marking runs, a scanned object refers to an unmarked old one only from a card
 * that is dirty, or noted as modified. This is incremental update: the remark pause rescans those
 * cards, the roots and the young generation, and after it every reachable old object is marked.
 *
 * If the old generation fills first, or is too broken up for a promotion, the heap is compacted in
 * a pause. Read on in cycle.c for the phases, and free-space.c for the free lists. */
#include "cms.h"

/* Before a cycle has been timed, it starts at this occupancy at the latest. */
#define FIRST_OCCUPANCY 50

static const PetriSetting settings[] = {
  { .name = "cms.initiating-occupancy",
    .type = PETRI_SETTING_INTEGER,
    .default_value = "92",
    .maximum = 100,
    .help = "The percentage of the old generation in use at which a cycle starts at the latest" },
  { .name = "cms.fixed-occupancy",
    .type = PETRI_SETTING_BOOLEAN,
    .default_value = "false",
    .help = "Start a cycle only at that occupancy, even if it will probably end too late" },
  { .name = "cms.parallel-remark",
    .type = PETRI_SETTING_BOOLEAN,
    .default_value = "true",
    .help = "Remark, and compact after a failure, on several threads" },
  { .name = "cms.old-allocator",
    .type = PETRI_SETTING_PLUGIN,
    .choices = "allocator",
    .help = "Places each old object; default: promotion buffers cut from segregated free lists" },
  { 0 },
};

static gsize
get_old_used (PetriGenerational *heap)
{
  return petri_free_space_get_used (&((PetriCms *) heap)->free_space);
}

gboolean
petri_cms_has_room_for (PetriCms *self, double count)
{
  PetriGenerational *heap = &self->heap;

  return (double) get_old_used (heap) + count * petri_average_get_padded (&heap->promoted)
         <= (double) petri_space_get_capacity (&heap->old);
}

static gboolean
wants_cycle (PetriCms *self)
{
  const PetriHost *host = self->heap.plan.host;
  gsize used = get_old_used (&self->heap);
  gsize percent = used * 100 / self->heap.old_capacity;
  gsize threshold = self->initiating_occupancy;
  gboolean is_adaptive = !self->has_fixed_occupancy;
  double collections = petri_average_get_padded (&self->cycle_length) + 2;

  if (is_adaptive && self->cycle_length.count == 0)
    threshold = MIN (threshold, FIRST_OCCUPANCY);
  if (self->is_cycle_requested)
    petri_report_decision (host, "start a concurrent cycle", used, "the VM has asked for one");
  else if (percent >= threshold)
    petri_report_decision (host, "start a concurrent cycle", used,
                           "the old generation is %zu%% full, and the threshold is %zu%%", percent,
                           threshold);
  else if (is_adaptive && !petri_cms_has_room_for (self, collections))
    petri_report_decision (host, "start a concurrent cycle", used,
                           "the old generation will probably fill within %.0f young collections",
                           collections);
  else
    return FALSE;
  return TRUE;
}

/* Large objects can fill the old generation with no young collection to notice it. */
static gpointer
allocate_old (PetriGenerational *heap, PetriMutator *mutator, gsize size)
{
  PetriCms *self = (PetriCms *) heap;
  gpointer memory = petri_free_space_allocate (&self->free_space, size);

  if (memory == NULL)
    return NULL;
  mutator->given_bytes += size;

  g_mutex_lock (&self->free_space.allocator_lock);
  if (__atomic_load_n (&self->phase, __ATOMIC_ACQUIRE) == PETRI_CMS_IDLE && wants_cycle (self))
    {
      __atomic_store_n (&self->phase, PETRI_CMS_AWAITING_INITIAL_MARK, __ATOMIC_RELEASE);
      petri_background_resume (&self->background, TRUE);
    }
  g_mutex_unlock (&self->free_space.allocator_lock);
  return memory;
}

static void
continue_as (PetriCms *self, PetriCollection *collection, const char *name)
{
  self->pause = (PetriPause){ .kind = PETRI_PAUSE_CYCLE, .name = name };
  collection->pause = &self->pause;
  self->heap.plan.host->continue_pause (&self->pause);
}

/* The old generation grows without a compaction, and shrinks only with one. */
static void
grow_if_crowded (PetriCms *self)
{
  PetriGenerational *heap = &self->heap;
  gsize used = get_old_used (heap);

  if (used > (self->has_swept ? heap->old_capacity / 2 : heap->old_capacity))
    petri_generational_resize (heap, used, 0);
  self->has_swept = FALSE;
}

static void
advance_cycle (PetriCms *self, PetriCollection *collection)
{
  petri_cms_note_young_collection (self);
  if (self->phase == PETRI_CMS_AWAITING_REMARK)
    {
      continue_as (self, collection, "Remark");
      petri_cms_remark (self);
    }
  else if (self->phase == PETRI_CMS_AWAITING_INITIAL_MARK
           || (self->phase == PETRI_CMS_IDLE && wants_cycle (self)))
    {
      petri_background_begin_cycle (&self->background, NULL);
      continue_as (self, collection, "Initial Mark");
      petri_cms_mark_initially (self);
      self->is_cycle_requested = FALSE;
    }
  grow_if_crowded (self);
}

static void
before_collection (PetriGenerational *heap, PetriCollection *collection)
{
  PetriCms *self = (PetriCms *) heap;

  if (collection->pause->kind != PETRI_PAUSE_FULL)
    return;
  if (self->phase != PETRI_CMS_IDLE)
    {
      collection->pause->failure =
          self->is_requested ? "concurrent mode interrupted" : "concurrent mode failure";
      petri_report_decision (heap->plan.host, collection->pause->failure, get_old_used (heap),
                             "the heap must be compacted before the cycle has ended");
    }
  petri_cms_abandon_cycle (self);
  self->is_cycle_requested = FALSE;
  petri_free_space_reset (&self->free_space);
}

static gboolean
collect (PetriPlan *plan, PetriCollection *collection)
{
  PetriCms *self = (PetriCms *) plan;
  PetriGenerational *heap = &self->heap;

  petri_background_suspend (&self->background);
  self->is_requested = collection->whole_heap;
  if (self->free_space.holes.bytes + petri_space_get_free (&heap->old)
      < petri_young_get_used (&heap->young))
    petri_cms_finish_sweep (self);

  /* A cycle takes young objects to be alive, and with them their classes. */
  self->is_cycle_requested |= collection->wants_cycle;
  if (self->is_cycle_requested && self->phase == PETRI_CMS_IDLE)
    heap->young.copier.threshold = 0;

  gboolean has_room = petri_generational_collect (plan, collection);
  if (collection->pause->kind == PETRI_PAUSE_YOUNG)
    advance_cycle (self, collection);
  petri_background_resume (&self->background, self->phase != PETRI_CMS_IDLE);
  return has_room;
}

static PetriBufferSource *
init_old (PetriGenerational *heap, GError **error)
{
  PetriCms *self = (PetriCms *) heap;
  const PetriSettingsReader *reader = heap->plan.host->settings;

  self->initiating_occupancy = (gsize) reader->get_number ("cms.initiating-occupancy");
  self->has_fixed_occupancy = reader->get_boolean ("cms.fixed-occupancy");
  petri_cms_init_cycle (self);
  return petri_free_space_init (&self->free_space, heap, error) ? &self->free_space.buffers : NULL;
}

static void
clear_old (PetriGenerational *heap)
{
  PetriCms *self = (PetriCms *) heap;

  petri_background_clear (&self->background);
  petri_free_space_clear (&self->free_space);
  petri_card_table_clear (&self->modified);
}

static const PetriLogTerm log_terms[] = {
  { "Initial Mark", "CMS Initial Mark" },
  { "Remark", "CMS Final Remark", .is_remark = TRUE },
  PETRI_SERIAL_OLD_TERMS,
  { NULL },
};
static const PetriLogStyle log_style = { PETRI_DIALECT_CMS,
                                         log_terms,
                                         "ParNew",
                                         "CMS",
                                         "par new generation",
                                         "concurrent mark-sweep generation",
                                         .numbers_workers = TRUE };

static PetriCollector *
create (const PetriHost *host, GError **error)
{
  static const PetriOldGeneration old = { init_old, clear_old, allocate_old, get_old_used };
  PetriGenerationalOptions options = {
    .title = "Concurrent Mark Sweep",
    .log_style = &log_style,
    .commits_on_demand = TRUE,
    .young_bean = "ParNew",
    .full_bean = "ConcurrentMarkSweep",
    .pool_names = { "Par Eden Space", "Par Survivor Space", "CMS Old Gen" },
    .has_parallel_young = TRUE,
    .has_parallel_full = host->settings->get_boolean ("cms.parallel-remark"),
    .old_generation = &old,
    .collect = collect,
    .before_collection = before_collection,
    .start_cycle = petri_plan_start_cycle,
  };

  return (PetriCollector *) petri_generational_new (sizeof (PetriCms), host, &options, error);
}

PETRI_DEFINE_COLLECTOR ("cms", create, settings,
                        "ParNew over an old generation that is marked and swept concurrently")
