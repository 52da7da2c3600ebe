/* The phases of a cycle: initial mark, concurrent mark and precleaning, remark, concurrent sweep.
 */
#include "cms.h"

#define RESCAN_STRIDE (256 * PETRI_KB)
#define SURVIVOR_STRIDE (64 * PETRI_KB)

/* How long a remark waits for a young collection to come of itself, in nanoseconds. */
#define REMARK_PATIENCE 500000000

static const char *const phase_names[] = {
  [PETRI_CMS_MARKING] = "Concurrent Mark",
  [PETRI_CMS_PRECLEANING] = "Concurrent Preclean",
  [PETRI_CMS_SWEEPING] = "Concurrent Sweep",
};

void
petri_cms_enter_phase (PetriCms *self, PetriCmsPhase phase)
{
  gboolean ends_cycle = self->phase >= PETRI_CMS_MARKING && phase < PETRI_CMS_MARKING;

  __atomic_store_n (&self->phase, phase, __ATOMIC_RELEASE);
  petri_background_enter_phase (&self->background, phase_names[phase]);
  if (ends_cycle)
    petri_background_end_cycle (&self->background, NULL);
  petri_plan_set_in_cycle (&self->heap.plan, phase >= PETRI_CMS_MARKING);
}

/* Marking. */

/* Young objects are never marked: all of them count as roots. */
static gboolean
scan_some_survivors (PetriCms *self)
{
  PetriRange *rest = &self->unscanned_survivors;
  const PetriHost *host = self->heap.plan.host;

  if (rest->start >= rest->end)
    return FALSE;
  for (char *end = MIN (rest->start + SURVIVOR_STRIDE, rest->end); rest->start < end;)
    {
      PetriObject *object = (PetriObject *) rest->start;

      if (!petri_object_is_filler (object))
        petri_marker_scan (&self->heap.marker, object);
      rest->start += petri_object_get_size (host->shapes, object);
    }
  host->count_work (SURVIVOR_STRIDE);
  return TRUE;
}

/* Marks what the program has stored into objects that were scanned already. The others have no
 * marks over their slots, and are scanned whole if they are reached. */
static gboolean
rescan_some_cards (PetriWorkSource *source, PetriWorker *worker)
{
  PetriCms *self = (PetriCms *) ((char *) source - offsetof (PetriCms, rescan));
  PetriMarker *marker = &self->heap.marker;
  char *start = __atomic_fetch_add (&self->rescan.range.start, RESCAN_STRIDE, __ATOMIC_RELAXED);
  PetriStack slots = { 0 };

  if (start >= self->rescan.range.end)
    return FALSE;
  petri_card_scan_range (&self->rescan,
                         (PetriRange){ start, MIN (start + RESCAN_STRIDE, self->rescan.range.end) },
                         &slots);
  for (const guint64 *entry = slots.base; entry < slots.top; entry++)
    if (petri_bitmap_test (&marker->marks, petri_address_get_ref ((gpointer) *entry)))
      petri_marker_rescan_slot (marker, worker, self->rescan.starts, (PetriRef *) *entry);
  petri_stack_clear (&slots);
  return TRUE;
}

void
petri_cms_note_young_collection (PetriCms *self)
{
  self->young_collections++;
  self->unscanned_survivors = petri_space_get_objects (self->heap.young.from);
  self->rescan.range = petri_space_get_objects (&self->heap.old);
}

void
petri_cms_mark_initially (PetriCms *self)
{
  PetriMarker *marker = &self->heap.marker;

  petri_marker_restrict (marker, petri_space_get_extent (&self->heap.old), NULL, 0);
  petri_marker_begin (marker);
  petri_marker_visit_roots (marker, PETRI_ROOTS_STRONG);
  self->heap.young.scan.record = &self->modified;
  self->young_collections = 0;
  petri_cms_enter_phase (self, PETRI_CMS_MARKING);
}

static gboolean
mark_some (PetriCms *self)
{
  return petri_marker_step (&self->heap.marker) || scan_some_survivors (self);
}

/* Does beside the program as much as it can of what the remark would have to. */
static void
preclean_some (PetriCms *self)
{
  if (mark_some (self)
      || rescan_some_cards (&self->rescan.source, self->heap.marker.tracer.workers[0]))
    return;

  /* A remark is cheapest just after a young collection, and there may be time to wait for one. */
  self->remark_deadline =
      self->heap.plan.host->now () + (petri_cms_has_room_for (self, 2) ? REMARK_PATIENCE : 0);
  petri_cms_enter_phase (self, PETRI_CMS_AWAITING_REMARK);
}

/* A class may have been kept while its mirror was young, and so out of the marker's reach. */
static void
mark_kept_classes (PetriMarker *marker)
{
  for (PetriClassId id = 0; id < marker->class_limit; id++)
    if (marker->kept_classes[id])
      petri_marker_mark (marker, marker->tracer.host->class_objects[id]);
}

static void
stop_marking (PetriCms *self)
{
  self->heap.young.scan.record = NULL;
  petri_marker_restrict (&self->heap.marker, self->heap.marker.heap, NULL, 0);
}

void
petri_cms_remark (PetriCms *self)
{
  PetriMarker *marker = &self->heap.marker;
  const PetriHost *host = self->heap.plan.host;
  gint64 start = host->now ();

  petri_marker_visit_roots (marker, PETRI_ROOTS_STRONG);
  mark_kept_classes (marker);
  while (scan_some_survivors (self))
    continue;
  petri_tracer_drain (&marker->tracer, &self->rescan.source);
  petri_report_phase (host, "Rescan", &start);
  petri_marker_finish (marker, FALSE);
  petri_report_phase (host, "Process references", &start);

  stop_marking (self);
  petri_free_space_start_sweep (&self->free_space);
  petri_cms_enter_phase (self, PETRI_CMS_SWEEPING);
}

/* Sweeping. */

static void
sweep_some (PetriCms *self)
{
  if (petri_free_space_sweep_some (&self->free_space))
    return;
  self->heap.plan.host->release_class_ids ();
  petri_average_add (&self->cycle_length, self->young_collections);
  self->has_swept = TRUE;
  petri_cms_enter_phase (self, PETRI_CMS_IDLE);
}

void
petri_cms_finish_sweep (PetriCms *self)
{
  while (self->phase == PETRI_CMS_SWEEPING)
    sweep_some (self);
}

void
petri_cms_abandon_cycle (PetriCms *self)
{
  PetriRange old = petri_space_get_objects (&self->heap.old);

  if (self->phase == PETRI_CMS_IDLE)
    return;
  petri_marker_unmark (&self->heap.marker, old);
  petri_card_table_set_range (&self->modified, old, PETRI_CARD_CLEAN);
  stop_marking (self);
  petri_cms_enter_phase (self, PETRI_CMS_IDLE);
}

/* The collector's thread. */

static PetriStepResult
step (gpointer data)
{
  PetriCms *self = data;

  switch (__atomic_load_n (&self->phase, __ATOMIC_ACQUIRE))
    {
    case PETRI_CMS_AWAITING_INITIAL_MARK:
      return PETRI_STEP_BLOCKED;
    case PETRI_CMS_MARKING:
      if (!mark_some (self))
        petri_cms_enter_phase (self, PETRI_CMS_PRECLEANING);
      return PETRI_STEP_MORE;
    case PETRI_CMS_PRECLEANING:
      preclean_some (self);
      return PETRI_STEP_MORE;
    case PETRI_CMS_AWAITING_REMARK:
      self->background.wake_time = self->remark_deadline;
      return self->heap.plan.host->now () < self->remark_deadline ? PETRI_STEP_IDLE
                                                                  : PETRI_STEP_BLOCKED;
    case PETRI_CMS_SWEEPING:
      sweep_some (self);
      return PETRI_STEP_MORE;
    default:
      return PETRI_STEP_IDLE;
    }
}

/* Both pauses of a cycle follow a young collection, so that is what this starts. */
static void
unblock (gpointer data)
{
  PetriCms *self = data;
  PetriPlan *plan = &self->heap.plan;
  PetriCollection collection = { .pause = collection.records };
  gboolean is_remark =
      __atomic_load_n (&self->phase, __ATOMIC_ACQUIRE) == PETRI_CMS_AWAITING_REMARK;

  *collection.pause = (PetriPause){ .kind = PETRI_PAUSE_FULL,
                                    .name = "Full",
                                    .cause = is_remark ? "CMS Final Remark" : "CMS Initial Mark" };
  if (!plan->host->stop_world (NULL, collection.pause))
    return;
  plan->collect (plan, &collection);
  plan->host->resume_world ();
}

void
petri_cms_init_cycle (PetriCms *self)
{
  PetriGenerational *heap = &self->heap;
  PetriRange old = petri_space_get_extent (&heap->old);

  petri_card_table_init (&self->modified, old);
  petri_card_scan_init (&self->rescan, heap->plan.host, &self->modified,
                        &heap->young.copier.starts);
  self->rescan.source.produce = rescan_some_cards;
  self->rescan.targets = petri_range_get_refs (old);
  self->background = (PetriBackground){
    .step = step, .unblock = unblock, .collector = self, .host = heap->plan.host
  };
}
