/* The cycle: a series of steps on the collector's thread, and four short pauses. A degenerated
 * collection runs the same series with the world stopped. */
#include "shenandoah.h"

#define CYCLE_NAME "Concurrent Cycle"

/* Marking goes on while the threads' logs lead to more, up to this many rounds of asking. */
#define MOST_HANDSHAKES 8

/* Threads can log for ever. A round ends after this many steps in which nothing came of it. */
#define MOST_BARREN_STEPS 64
#define LOGS_PER_STEP 8

/* A Final Mark that is not done after this many steps lets the program go on, but not for ever. */
#define STEPS_PER_FINAL_MARK 8
#define MOST_FINAL_MARKS 8

typedef struct
{
  const char *name;
  gboolean (*step) (Shenandoah *self); /* returns whether the present region is done */
  void (*finish) (Shenandoah *self);   /* after the last region */
  void (*pause) (Shenandoah *self, PetriPause *pause);
} PhaseRule;

static void enter_phase (Shenandoah *self, Phase phase);

/* Marking. */

static void
resume_marking (Shenandoah *self)
{
  Cycle *cycle = &self->cycle;

  cycle->handshakes = cycle->barren_steps = 0;
  cycle->was_fruitful = TRUE;
  cycle->precleaning = (PetriPrecleaning){ 0 };
  enter_phase (self, PHASE_MARKING);
}

static void
init_mark (Shenandoah *self, PetriPause *pause)
{
  Cycle *cycle = &self->cycle;

  for (guint i = 0; i < self->regions.count; i++)
    {
      PetriRegion *region = &self->regions.all[i];

      cycle->census[i] = (Census){ .marked = petri_region_get_objects (region) };
      cycle->tams[get_region_key (self, i)] = petri_address_get_ref (region->top);
    }
  cycle->cause = NULL;
  cycle->live_bytes = cycle->final_marks = 0;
  petri_plan_set_in_cycle (&self->plan, TRUE);

  petri_marker_restrict (&self->marker, self->regions.extent, cycle->tams, self->regions.ref_shift);
  petri_marker_begin (&self->marker);
  petri_marker_visit_roots (&self->marker, PETRI_ROOTS_STRONG);
  shenandoah_arm_barriers (self, TRUE, FALSE);
  shenandoah_begin_stage (self, STAGE_MARKING);
  resume_marking (self);
}

static PetriStepResult
mark_some (Shenandoah *self)
{
  Cycle *cycle = &self->cycle;
  guint logs = 0;

  while (logs < LOGS_PER_STEP && petri_snapshot_mark_log (&self->snapshot, &self->marker))
    logs++;
  if (petri_marker_step (&self->marker))
    {
      cycle->was_fruitful = TRUE;
      return PETRI_STEP_MORE;
    }
  if (petri_marker_preclean (&self->marker, &cycle->precleaning))
    return PETRI_STEP_MORE;
  if (logs == LOGS_PER_STEP && ++cycle->barren_steps < MOST_BARREN_STEPS)
    return PETRI_STEP_MORE;

  if (!cycle->was_fruitful || cycle->handshakes++ == MOST_HANDSHAKES)
    enter_phase (self, PHASE_AWAITING_FINAL_MARK);
  cycle->barren_steps = 0;
  cycle->was_fruitful = FALSE;
  return PETRI_STEP_BLOCKED;
}

/* The last logs may lead to much that is unmarked. So may soft references, and only a pause can ask
 * which of those to keep. */
static gboolean
try_to_finish_marking (Shenandoah *self)
{
  petri_snapshot_mark_all_logs (&self->snapshot, &self->marker);
  for (guint i = 0; i < STEPS_PER_FINAL_MARK; i++)
    if (!petri_marker_step (&self->marker) && !petri_marker_keep_soft_referents (&self->marker))
      return TRUE;
  return FALSE;
}

static void
final_mark (Shenandoah *self, PetriPause *pause)
{
  if (!self->policy.is_degenerated && ++self->cycle.final_marks < MOST_FINAL_MARKS
      && !try_to_finish_marking (self))
    {
      petri_report_decision (self->plan.host, "go on marking", 0,
                             "%d steps in the pause did not finish the trace",
                             STEPS_PER_FINAL_MARK);
      resume_marking (self);
      return;
    }
  petri_snapshot_finish_marking (&self->snapshot, &self->marker);
  shenandoah_arm_barriers (self, FALSE, FALSE);
  enter_phase (self, PHASE_SELECTING);
}

/* Selecting. */

static void
reclaim (Shenandoah *self, guint index)
{
  self->cycle.tams[get_region_key (self, index)] = PETRI_NULL;
  self->cycle.census[index].needs_scrubbing = FALSE;
  shenandoah_free_region (self, &self->regions.all[index]);
}

/* Whether nothing has been put in the region since marking began, or will be. */
static gboolean
is_closed (Shenandoah *self, guint index)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const PetriRegion *region = &self->regions.all[index];

  return region->top == self->cycle.census[index].marked.end && region != self->nursery
         && region != self->evacuation.target;
}

/* A region in which nothing lives is free at once. */
static gboolean
take_census (Shenandoah *self)
{
  Cycle *cycle = &self->cycle;
  Census *census = &cycle->census[cycle->region];
  gsize size = petri_range_get_size (census->marked);

  if (size == 0)
    return TRUE;
  census->live_bytes = petri_bitmap_count_bytes (&self->marker.marks, census->marked);
  census->needs_scrubbing = census->live_bytes < size;
  census->is_candidate = is_closed (self, cycle->region);
  cycle->live_bytes += census->live_bytes;
  if (census->is_candidate && census->live_bytes == 0)
    {
      *census = (Census){ .marked = { census->marked.start, census->marked.start } };
      reclaim (self, cycle->region);
    }
  self->plan.host->count_work (size / PETRI_BITMAP_WORD_BITS);
  return TRUE;
}

static void
begin_cleaning (Shenandoah *self)
{
  shenandoah_learn (self, FALSE);
  shenandoah_plan_next_cycle (self, FALSE);
  enter_phase (self, PHASE_CLEANING);
}

static void
finish_selecting (Shenandoah *self)
{
  shenandoah_end_stage (self);
  if (!shenandoah_choose_cset (self))
    {
      begin_cleaning (self);
      return;
    }
  shenandoah_begin_stage (self, STAGE_EVACUATION);
  enter_phase (self, PHASE_AWAITING_INIT_EVACUATION);
}

/* Evacuating and updating. */

static void
init_evacuation (Shenandoah *self, PetriPause *pause)
{
  const Evacuation *evacuation = &self->evacuation;

  petri_report_decision (self->plan.host, "evacuate", evacuation->live_bytes,
                         "%u regions hold %zu bytes of garbage beside %zu live ones",
                         evacuation->region_count, evacuation->garbage_bytes,
                         evacuation->live_bytes);
  for (guint i = 0; i < self->regions.count; i++)
    self->cycle.census[i].watermark = self->regions.all[i].top;
  shenandoah_arm_barriers (self, FALSE, TRUE);
  shenandoah_update_roots (self, PETRI_ROOTS_ALL);
  enter_phase (self, PHASE_EVACUATING);
}

/* Every live object now has its place, so updating needs no pause to begin. */
static void
finish_evacuating (Shenandoah *self)
{
  enter_phase (self, PHASE_UPDATING);
}

static void
finish_updating (Shenandoah *self)
{
  enter_phase (self, PHASE_AWAITING_FINAL_UPDATE);
}

static void
final_update (Shenandoah *self, PetriPause *pause)
{
  Evacuation *evacuation = &self->evacuation;

  /* An observer may have made weak roots for objects that had not yet moved. */
  shenandoah_update_roots (self, PETRI_ROOTS_WEAK);
  shenandoah_arm_barriers (self, FALSE, FALSE);
  for (guint i = 0; i < self->regions.count; i++)
    {
      guint8 *in_cset = &evacuation->in_cset[get_region_key (self, i)];

      if (*in_cset && !self->cycle.census[i].has_pinned)
        reclaim (self, i);
      *in_cset = FALSE;
    }
  pause->copied_bytes += evacuation->live_bytes - evacuation->pinned_bytes;
  if (evacuation->pinned_bytes > 0)
    pause->failure = "To-space exhausted";
  evacuation->pinned_bytes = 0;
  shenandoah_end_stage (self);
  begin_cleaning (self);
}

/* Cleaning. */

/* Dead objects become fillers, so that a walk needs neither marks nor their classes. */
static void
scrub (Shenandoah *self, PetriRange rest)
{
  while (rest.start < rest.end)
    {
      PetriRange gap = petri_bitmap_find_run (&self->marker.marks, rest, FALSE);

      petri_range_fill (gap);
      rest.start = gap.end;
    }
}

static gboolean
clean_region (Shenandoah *self)
{
  const Census *census = &self->cycle.census[self->cycle.region];

  self->cycle.tams[get_region_key (self, self->cycle.region)] = PETRI_NULL;
  if (census->marked.start == census->marked.end)
    return TRUE;
  if (census->has_pinned)
    shenandoah_unpin (self, census->marked);
  if (census->needs_scrubbing)
    scrub (self, census->marked);
  petri_marker_unmark (&self->marker, census->marked);
  self->plan.host->count_work (petri_range_get_size (census->marked) / PETRI_BITMAP_WORD_BITS);
  return TRUE;
}

static void
end_cycle (Shenandoah *self)
{
  enter_phase (self, PHASE_IDLE);
  if (self->cycle.is_reported)
    petri_background_end_cycle (&self->background, CYCLE_NAME);
  self->cycle.is_reported = FALSE;
  petri_plan_set_in_cycle (&self->plan, FALSE);
}

static void
finish_cleaning (Shenandoah *self)
{
  self->plan.host->release_class_ids ();
  end_cycle (self);
}

/* The order of it all. */

static const PhaseRule rules[] = {
  [PHASE_AWAITING_INIT_MARK] = { "Init Mark", .pause = init_mark },
  [PHASE_MARKING] = { "Concurrent Mark" },
  [PHASE_AWAITING_FINAL_MARK] = { "Final Mark", .pause = final_mark },
  [PHASE_SELECTING] = { "Concurrent Select Regions", take_census, finish_selecting },
  [PHASE_AWAITING_INIT_EVACUATION] = { "Init Evacuation", .pause = init_evacuation },
  [PHASE_EVACUATING] = { "Concurrent Evacuation", shenandoah_evacuate_some, finish_evacuating },
  [PHASE_UPDATING] = { "Concurrent Update References", shenandoah_update_some, finish_updating },
  [PHASE_AWAITING_FINAL_UPDATE] = { "Final Update Refs", .pause = final_update },
  [PHASE_CLEANING] = { "Concurrent Cleanup", clean_region, finish_cleaning },
};

static void
enter_phase (Shenandoah *self, Phase phase)
{
  self->cycle.region = 0;
  self->cycle.cursor = self->regions.extent.start;
  self->cycle.phase = phase;
  petri_background_enter_phase (&self->background,
                                rules[phase].pause == NULL ? rules[phase].name : NULL);
}

/* Regions that were committed since the last pause hold nothing that the cycle must look at. */
static void
step_through_regions (Shenandoah *self, const PhaseRule *rule)
{
  Cycle *cycle = &self->cycle;

  if (!rule->step (self))
    return;
  if (++cycle->region < cycle->region_count)
    cycle->cursor = self->regions.all[cycle->region].start;
  else
    rule->finish (self);
}

static void
run_pause (Shenandoah *self, const PhaseRule *rule, PetriPause *pause)
{
  self->cycle.region_count = self->regions.committed;
  rule->pause (self, pause);
}

static PetriStepResult
step (gpointer data)
{
  Shenandoah *self = data;
  Phase phase = self->cycle.phase;

  if (phase == PHASE_IDLE && self->cycle.cause == NULL)
    return PETRI_STEP_IDLE;
  if (phase == PHASE_IDLE)
    {
      petri_background_begin_cycle (&self->background, CYCLE_NAME);
      self->cycle.is_reported = TRUE;
      enter_phase (self, PHASE_AWAITING_INIT_MARK);
    }
  if (rules[self->cycle.phase].pause != NULL)
    return PETRI_STEP_BLOCKED;

  if (phase != PHASE_CLEANING)
    shenandoah_count_step (self);
  if (phase == PHASE_MARKING)
    return mark_some (self);
  step_through_regions (self, &rules[phase]);
  return PETRI_STEP_MORE;
}

static void
unblock (gpointer data)
{
  Shenandoah *self = data;
  const PetriHost *host = self->plan.host;
  Phase phase = self->cycle.phase;
  PetriPause pause = { .kind = PETRI_PAUSE_CYCLE,
                       .name = rules[phase].name,
                       .cause = phase == PHASE_AWAITING_INIT_MARK ? self->cycle.cause : NULL };

  if (phase == PHASE_MARKING)
    host->handshake (petri_snapshot_flush, &self->snapshot);
  if (rules[phase].pause == NULL || !host->stop_world (NULL, &pause))
    return;

  /* Another pause may have ended the cycle meanwhile. */
  if (self->cycle.phase == phase)
    run_pause (self, &rules[phase], &pause);
  host->resume_world ();
}

void
shenandoah_request_cycle (Shenandoah *self, const char *cause)
{
  const char *none = NULL;

  if (atomic_compare_exchange_strong (&self->cycle.cause, &none, g_intern_string (cause)))
    petri_background_resume (&self->background, TRUE);
}

/* With the world stopped. */

typedef struct
{
  PetriRootVisitor visitor;
  PetriLiveness *liveness;
} WeakRootSweeper;

static void
clear_if_dead (PetriRootVisitor *visitor, PetriRef *slot)
{
  PetriLiveness *liveness = ((WeakRootSweeper *) visitor)->liveness;

  if (!liveness->survives (liveness, slot))
    *slot = PETRI_NULL;
}

void
shenandoah_finish_cycle (Shenandoah *self, PetriPause *pause)
{
  Cycle *cycle = &self->cycle;

  /* An observer may follow garbage into this pause by a weak root, when marking is long over. */
  if (cycle->phase > PHASE_AWAITING_FINAL_MARK)
    self->plan.host->visit_roots (
        PETRI_ROOTS_WEAK,
        &(WeakRootSweeper){ { clear_if_dead }, &self->marker.tracer.liveness }.visitor);
  if (cycle->phase == PHASE_IDLE)
    enter_phase (self, PHASE_AWAITING_INIT_MARK);

  /* Final Mark does whatever marking is left, and on all the workers. */
  self->policy.is_degenerated = TRUE;
  while (cycle->phase != PHASE_IDLE)
    if (cycle->phase == PHASE_MARKING)
      enter_phase (self, PHASE_AWAITING_FINAL_MARK);
    else if (rules[cycle->phase].pause != NULL)
      run_pause (self, &rules[cycle->phase], pause);
    else
      step_through_regions (self, &rules[cycle->phase]);
  self->policy.is_degenerated = FALSE;
}

void
shenandoah_abandon_cycle (Shenandoah *self, PetriPause *pause)
{
  Cycle *cycle = &self->cycle;

  if (cycle->phase > PHASE_AWAITING_FINAL_MARK)
    shenandoah_finish_cycle (self, pause);
  for (guint i = 0; cycle->phase >= PHASE_MARKING && i < cycle->region_count; i++)
    petri_marker_unmark (&self->marker, cycle->census[i].marked);
  shenandoah_arm_barriers (self, FALSE, FALSE);
  end_cycle (self);
}

void
shenandoah_init_cycle (Shenandoah *self)
{
  self->cycle.census = g_new0 (Census, self->regions.count);
  self->cycle.tams = petri_regions_new_table (&self->regions, sizeof (PetriRef));
  self->background = (PetriBackground){
    .step = step, .unblock = unblock, .collector = self, .host = self->plan.host
  };
}
