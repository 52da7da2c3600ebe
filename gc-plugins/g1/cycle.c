/* The concurrent cycle. It marks the old objects that were reachable at its start, frees the
 * regions that have none, and prepares the remembered sets of those with few for mixed collections.
 */
#include "g1.h"

/* How much of a region one step covers. */
#define STRIDE (64 * PETRI_KB)

/* Rounds of collecting the threads' logs, so that little is left for the Remark pause. */
#define HANDSHAKES 2

#define CYCLE_NAME "Concurrent Mark Cycle"

static const char *const phase_names[] = {
  [PETRI_CYCLE_SCANNING_SURVIVORS] = "Concurrent Scan Root Regions",
  [PETRI_CYCLE_MARKING] = "Concurrent Mark",
  [PETRI_CYCLE_SCRUBBING] = "Concurrent Scrub Regions",
  [PETRI_CYCLE_REBUILDING] = "Concurrent Rebuild Remembered Sets",
  [PETRI_CYCLE_MIXED] = NULL,
};

static void
enter_phase (PetriG1 *self, PetriCyclePhase phase)
{
  self->cycle.phase = phase;
  self->cycle.region = self->regions.all;
  self->cycle.cursor = self->regions.extent.start;
  self->cycle.last_start = PETRI_NULL;
  petri_background_enter_phase (&self->background, phase_names[phase]);
  petri_plan_set_in_cycle (&self->plan,
                           phase != PETRI_CYCLE_IDLE && phase <= PETRI_CYCLE_AWAITING_CLEANUP);
}

static PetriRef *
get_tams (const PetriG1 *self, const PetriRegion *region)
{
  return &self->cycle.tams[petri_regions_get_index (&self->regions, region->start)];
}

/* The objects of @region that were there when the cycle began. */
static PetriRange
get_snapshot (const PetriG1 *self, const PetriRegion *region)
{
  PetriRef tams = *get_tams (self, region);

  return (PetriRange){ region->start, tams != 0 ? petri_ref_get_address (tams) : region->start };
}

/* The next stretch of the regions that @is_wanted accepts; empty after the last. */
static PetriRange
next_stride (PetriG1 *self, gboolean (*is_wanted) (const PetriRegion *region))
{
  PetriCycle *cycle = &self->cycle;

  for (; cycle->region < self->regions.all + self->regions.committed; cycle->region++)
    {
      char *start = MAX (cycle->cursor, cycle->region->start);

      if (is_wanted (cycle->region) && start < cycle->region->top)
        {
          cycle->cursor = MIN (start + STRIDE, cycle->region->top);
          return (PetriRange){ start, cycle->cursor };
        }
    }
  return (PetriRange){ 0 };
}

/* Marking. */

void
petri_g1_start_cycle (PetriG1 *self)
{
  PETRI_FOREACH_REGION (region, &self->regions)
    if (petri_region_is_old (region))
      *get_tams (self, region) = petri_address_get_ref (region->top);

  petri_marker_restrict (&self->marker, self->regions.extent, self->cycle.tams,
                         self->regions.ref_shift);
  petri_marker_begin (&self->marker);
  petri_marker_visit_roots (&self->marker, PETRI_ROOTS_STRONG);
  petri_snapshot_set_active (&self->snapshot, TRUE);
  self->cycle.handshakes = 0;
  petri_background_begin_cycle (&self->background, CYCLE_NAME);
  self->cycle.is_requested = FALSE;
  enter_phase (self, PETRI_CYCLE_SCANNING_SURVIVORS);
}

static gboolean
is_survivor (const PetriRegion *region)
{
  return region->role == PETRI_REGION_SURVIVOR;
}

/* Survivors are not marked, since they move. They count as roots, and so must all be scanned before
 * the next pause moves them. */
static void
scan_some_survivors (PetriG1 *self)
{
  PetriRange range = next_stride (self, is_survivor);

  if (range.start == NULL)
    enter_phase (self, PETRI_CYCLE_MARKING);
  petri_bitmap_walk (&self->regions.starts, range, petri_marker_scan_each, &self->marker);
  self->plan.host->count_work (petri_range_get_size (range));
}

void
petri_g1_finish_scanning_survivors (PetriG1 *self)
{
  while (self->cycle.phase == PETRI_CYCLE_SCANNING_SURVIVORS)
    scan_some_survivors (self);
}

static PetriStepResult
mark_some (PetriG1 *self)
{
  if (petri_marker_step (&self->marker) || petri_snapshot_mark_log (&self->snapshot, &self->marker))
    return PETRI_STEP_MORE;
  if (self->cycle.handshakes++ == HANDSHAKES)
    enter_phase (self, PETRI_CYCLE_AWAITING_REMARK);
  return PETRI_STEP_BLOCKED;
}

static void
remark (PetriG1 *self)
{
  petri_snapshot_finish_marking (&self->snapshot, &self->marker);
  enter_phase (self, PETRI_CYCLE_SCRUBBING);
}

/* After marking. */

static void
forget_marks (PetriG1 *self, PetriRegion *region)
{
  petri_marker_unmark (&self->marker, get_snapshot (self, region));
  *get_tams (self, region) = 0;
}

/* A dead object loses its start bit, so that no card scan follows its slots into a freed region. */
static void
scrub_one_region (PetriG1 *self)
{
  PetriRegion *region = self->cycle.region++;
  PetriRange snapshot = get_snapshot (self, region);
  gsize size = petri_range_get_size (snapshot);

  if (size > 0)
    {
      region->dead_bytes = size - petri_bitmap_count_bytes (&self->marker.marks, snapshot);
      petri_bitmap_intersect (&self->regions.starts, &self->marker.marks, snapshot);
      forget_marks (self, region);
      self->plan.host->count_work (size / PETRI_BITMAP_WORD_BITS);
    }
  if (self->cycle.region == self->regions.all + self->regions.committed)
    enter_phase (self, PETRI_CYCLE_AWAITING_CLEANUP);
}

void
petri_g1_regroup (PetriG1 *self)
{
  enter_phase (self, petri_g1_choose_candidates (self) ? PETRI_CYCLE_REBUILDING : PETRI_CYCLE_IDLE);
}

static void
clean_up (PetriG1 *self)
{
  self->policy.old_live_bytes = 0;
  PETRI_FOREACH_REGION (region, &self->regions)
    if (petri_region_is_old (region))
      {
        self->policy.old_live_bytes += petri_region_get_live (region);
        if (petri_region_get_live (region) == 0 && region != self->evacuation.promoted.current)
          petri_regions_free (&self->regions, region);
      }
  self->plan.host->release_class_ids ();
  petri_background_end_cycle (&self->background, CYCLE_NAME);
  petri_g1_regroup (self);
  petri_g1_plan_eden (self);
}

/* Cards come in order. One on which no object starts is garbage, or part of the last that did. */
static gboolean
may_hold_references (PetriG1 *self, const char *card)
{
  const PetriShapeTable *shapes = self->plan.host->shapes;
  PetriRef first = petri_address_get_ref (card);
  guint64 starts = *petri_bitmap_get_word (&self->regions.starts, first);

  if (starts != 0)
    self->cycle.last_start = first + g_bit_storage (starts) - 1;
  if (starts != 0 || self->cycle.last_start == PETRI_NULL)
    return starts != 0;

  const PetriObject *object = petri_direct_ref_get_object (self->cycle.last_start);
  PetriShape shape = shapes->shapes[petri_object_get_class_id (object)];
  return (shape.reference_map != 0 || shape.flags != 0)
         && (const char *) object + petri_object_get_size (shapes, object) > card;
}

/* Takes every word for a reference: a wrong guess only makes a mixed collection scan one more card.
 */
static PetriCsetMask
find_groups (const PetriRegions *regions, const PetriRef *words)
{
  PetriCsetMask groups = 0;

  for (gsize i = 0; i < PETRI_CARD_SIZE / sizeof (PetriRef); i++)
    {
      PetriRef word = __atomic_load_n (&words[i], __ATOMIC_RELAXED);

      groups |=
          __atomic_load_n (&regions->cset_masks[word >> regions->ref_shift], __ATOMIC_RELAXED);
    }
  return groups & ~PETRI_CSET_YOUNG;
}

/* A store after this dirties its card, as ever. */
static void
rebuild_some (PetriG1 *self)
{
  const PetriRegions *regions = &self->regions;
  PetriRange range = next_stride (self, petri_region_is_old);

  if (range.start == NULL)
    enter_phase (self, PETRI_CYCLE_MIXED);
  for (char *card = (char *) petri_align_down ((gsize) range.start, PETRI_CARD_SIZE);
       card < range.end; card += PETRI_CARD_SIZE)
    *petri_regions_get_remembered (regions, card) =
        may_hold_references (self, card) ? find_groups (regions, (PetriRef *) card) : 0;
  self->plan.host->count_work (STRIDE / 4);
}

/* The collector's thread. */

static PetriStepResult
step (gpointer data)
{
  PetriG1 *self = data;

  switch ((PetriCyclePhase) self->cycle.phase)
    {
    case PETRI_CYCLE_SCANNING_SURVIVORS:
      scan_some_survivors (self);
      return PETRI_STEP_MORE;
    case PETRI_CYCLE_MARKING:
      return mark_some (self);
    case PETRI_CYCLE_SCRUBBING:
      scrub_one_region (self);
      return PETRI_STEP_MORE;
    case PETRI_CYCLE_REBUILDING:
      rebuild_some (self);
      return PETRI_STEP_MORE;
    case PETRI_CYCLE_AWAITING_REMARK:
    case PETRI_CYCLE_AWAITING_CLEANUP:
      return PETRI_STEP_BLOCKED;
    default:
      return PETRI_STEP_IDLE;
    }
}

static void
unblock (gpointer data)
{
  PetriG1 *self = data;
  const PetriHost *host = self->plan.host;
  PetriCyclePhase phase = self->cycle.phase;
  gboolean is_remark = phase == PETRI_CYCLE_AWAITING_REMARK;
  PetriPause pause = { .kind = PETRI_PAUSE_CYCLE, .name = is_remark ? "Remark" : "Cleanup" };

  if (phase == PETRI_CYCLE_MARKING)
    host->handshake (petri_snapshot_flush, &self->snapshot);
  if ((!is_remark && phase != PETRI_CYCLE_AWAITING_CLEANUP) || !host->stop_world (NULL, &pause))
    return;

  /* A compaction may have ended the cycle meanwhile. */
  if (self->cycle.phase == phase)
    (is_remark ? remark : clean_up) (self);
  host->resume_world ();
}

gboolean
petri_g1_has_concurrent_work (const PetriG1 *self)
{
  return self->cycle.phase != PETRI_CYCLE_IDLE && self->cycle.phase != PETRI_CYCLE_MIXED;
}

void
petri_g1_abandon_cycle (PetriG1 *self)
{
  if (self->cycle.phase != PETRI_CYCLE_IDLE && self->cycle.phase < PETRI_CYCLE_REBUILDING)
    petri_background_end_cycle (&self->background, CYCLE_NAME);
  PETRI_FOREACH_REGION (region, &self->regions)
    if (*get_tams (self, region) != 0)
      forget_marks (self, region);
  petri_marker_restrict (&self->marker, self->regions.extent, NULL, 0);
  petri_snapshot_set_active (&self->snapshot, FALSE);
  self->policy.group_count = self->policy.next_group = 0;
  enter_phase (self, PETRI_CYCLE_IDLE);
}

void
petri_g1_init_cycle (PetriG1 *self)
{
  self->cycle.tams = petri_regions_new_table (&self->regions, sizeof (PetriRef));
  self->background = (PetriBackground){
    .step = step, .unblock = unblock, .collector = self, .host = self->plan.host
  };
}
