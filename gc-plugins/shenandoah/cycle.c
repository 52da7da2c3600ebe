/* The cycle: a series of steps on the collector's thread, and four short pauses. A degenerated
 * collection runs the same series with the world stopped. */
#include "shenandoah.h"

#define CYCLE_NAME "Concurrent Cycle"

#define REGIONS_PER_WORKER 4 /* in one shared step */

/* A phase is a pause, or else it is steps, with a wait for the threads before each if need be. */
typedef struct
{
  const char *name;
  gboolean (*step) (Shenandoah *self);
  gboolean (*region_step) (Shenandoah *self, Cursor *cursor); /* in place of that */
  gboolean is_shared;                                         /* several workers may take regions */
  void (*wait) (Shenandoah *self);
  Phase (*finish) (Shenandoah *self); /* NULL leads to the next in order */
  Phase (*pause) (Shenandoah *self, PetriPause *pause);
} PhaseRule;

static void
advance_stacks (Shenandoah *self)
{
  self->cycle.has_stacks = self->plan.host->advance_stacks ();
}

/* Afterwards no thread is in the middle of a barrier that began before, nor has an older log. */
static void
shake_hands (Shenandoah *self)
{
  self->plan.host->handshake (petri_snapshot_flush, &self->snapshot);
}

static void
deflate_monitors (Shenandoah *self)
{
  self->plan.host->deflate_monitors ();
}

static gboolean
has_no_stacks (Shenandoah *self)
{
  return !self->cycle.has_stacks;
}

static Phase
go_on_marking (Shenandoah *self)
{
  return PHASE_MARKING;
}

static gboolean
clear_some (Shenandoah *self)
{
  return !petri_clearing_step (&self->clearing);
}

static Phase
finish_clearing (Shenandoah *self)
{
  return self->mode == BARRIERS_MARK ? PHASE_REVIVING : shenandoah_begin_selecting (self);
}

static gboolean
revive_some (Shenandoah *self)
{
  return !petri_clearing_revive (&self->clearing);
}

static Phase
begin_cycle (Shenandoah *self)
{
  petri_marker_restrict (&self->marker, self->regions.extent, self->cycle.tams,
                         self->regions.ref_shift);
  petri_marker_begin (&self->marker);
  shenandoah_begin_survey (self);
  return PHASE_PREPARING;
}

static Phase
finish_cleaning (Shenandoah *self)
{
  self->plan.host->release_class_ids ();
  return PHASE_IDLE;
}

#define PREPARE "Concurrent Prepare"
#define MARK_ROOTS "Concurrent Mark Roots"
#define MARK "Concurrent Mark"
#define REFERENCES "Concurrent References"
#define SELECT "Concurrent Select Regions"
#define UPDATE_ROOTS "Concurrent Update Roots"
#define UPDATE "Concurrent Update References"

static const PhaseRule rules[] = {
  [PHASE_DEFLATING] = { PREPARE, .wait = deflate_monitors, .finish = begin_cycle },
  [PHASE_PREPARING] = { PREPARE, .region_step = shenandoah_prepare_region },
  [PHASE_INIT_MARK] = { "Init Mark", .pause = shenandoah_init_mark },
  [PHASE_MARKING_STACKS] = { MARK_ROOTS, shenandoah_mark_stacks, .wait = advance_stacks },
  [PHASE_MARKING_TABLES] = { MARK_ROOTS, shenandoah_mark_tables,
                             .finish = shenandoah_resume_marking },
  [PHASE_MARKING] = { MARK, shenandoah_mark_some, .finish = shenandoah_review_marking },
  [PHASE_FLUSHING] = { MARK, .wait = shake_hands, .finish = go_on_marking },
  [PHASE_FINAL_MARK] = { "Final Mark", .pause = shenandoah_final_mark },
  [PHASE_CLEARING] = { REFERENCES, clear_some },
  [PHASE_CLEARED] = { REFERENCES, .wait = shake_hands, .finish = finish_clearing },
  [PHASE_REVIVING] = { REFERENCES, revive_some, .finish = shenandoah_resume_marking },
  [PHASE_SELECTING] = { SELECT, .region_step = shenandoah_take_census,
                        .finish = shenandoah_finish_selecting },
  [PHASE_FINAL_ROOTS] = { "Final Roots", .pause = shenandoah_final_roots },
  [PHASE_LISTING_ROOTS] = { SELECT, shenandoah_list_roots },
  [PHASE_INIT_EVACUATION] = { "Init Evacuation", .pause = shenandoah_init_evacuation },
  [PHASE_EVACUATING] = { "Concurrent Evacuation", .region_step = shenandoah_evacuate_some,
                         .is_shared = TRUE },
  [PHASE_UPDATING_STACKS] = { UPDATE_ROOTS, has_no_stacks, .wait = advance_stacks },
  [PHASE_UPDATING_TABLES] = { UPDATE_ROOTS, shenandoah_update_tables },
  [PHASE_UPDATING] = { UPDATE, .region_step = shenandoah_update_some, .is_shared = TRUE },
  [PHASE_UPDATED] = { UPDATE, .wait = shake_hands },
  [PHASE_RECLAIMING] = { UPDATE, .region_step = shenandoah_reclaim_region,
                         .finish = shenandoah_finish_reclaiming },
  [PHASE_FINAL_UPDATE] = { "Final Update Refs", .pause = shenandoah_final_update },
  [PHASE_CLEANING] = { "Concurrent Cleanup", .region_step = shenandoah_clean_region,
                       .finish = finish_cleaning },
};

static void
enter_phase (Shenandoah *self, Phase phase)
{
  Cycle *cycle = &self->cycle;
  const char *name = rules[phase].pause == NULL ? rules[phase].name : NULL;

  if (g_strcmp0 (name, rules[cycle->phase].name) != 0)
    petri_background_enter_phase (&self->background, name);
  cycle->cursor = (Cursor){ .next = self->regions.extent.start };
  cycle->chunk = 0;
  cycle->phase = phase;
  if (phase != PHASE_IDLE)
    return;
  if (cycle->is_reported)
    petri_background_end_cycle (&self->background, CYCLE_NAME);
  cycle->is_reported = FALSE;
  petri_plan_set_in_cycle (&self->plan, FALSE);
}

typedef struct
{
  Shenandoah *collector;
  guint region_count;
} SharedStep;

/* The first goes on from the cycle's own cursor. */
static gboolean
finish_region (gpointer data, guint worker, guint part)
{
  const SharedStep *shared = data;
  Shenandoah *self = shared->collector;
  Cursor cursor = self->cycle.cursor;

  if (part >= shared->region_count)
    return FALSE;
  if (part > 0)
    cursor = (Cursor){ cursor.region + part, self->regions.all[cursor.region + part].start };
  while (!rules[self->cycle.phase].region_step (self, &cursor))
    continue;
  return TRUE;
}

/* Returns whether all are done. Those committed since the last survey need no look. */
static gboolean
step_through_regions (Shenandoah *self, const PhaseRule *rule)
{
  Cursor *cursor = &self->cycle.cursor;
  PetriGang *gang = self->policy.is_degenerated ? self->gang : self->concurrent_gang;
  guint rest = self->cycle.region_count - cursor->region;
  guint done = 1;

  if (rule->is_shared && petri_gang_get_size (gang) > 1)
    {
      done = MIN (petri_gang_get_size (gang) * REGIONS_PER_WORKER, rest);
      petri_gang_foreach (gang, finish_region, &(SharedStep){ self, done });
      cursor->buffer = (PetriRange){ 0 };
      cursor->element_count = 0;
    }
  else if (!rule->region_step (self, cursor))
    return FALSE;
  if (done == rest)
    return TRUE;
  cursor->region += done;
  cursor->next = self->regions.all[cursor->region].start;
  return FALSE;
}

static void
take_step (Shenandoah *self)
{
  const PhaseRule *rule = &rules[self->cycle.phase];

  if (rule->region_step != NULL ? step_through_regions (self, rule)
                                : rule->step == NULL || rule->step (self))
    enter_phase (self, rule->finish != NULL ? rule->finish (self) : self->cycle.phase + 1);
}

static PetriStepResult
step (gpointer data)
{
  Shenandoah *self = data;
  Cycle *cycle = &self->cycle;
  gboolean has_waited = cycle->has_waited;

  cycle->has_waited = FALSE;
  if (!has_waited && shenandoah_back_ahead (self))
    return PETRI_STEP_MORE;
  if (cycle->phase == PHASE_IDLE && cycle->cause == NULL && shenandoah_watch (self))
    cycle->cause = "Allocation Rate";
  if (cycle->phase == PHASE_IDLE && cycle->cause == NULL)
    return PETRI_STEP_IDLE;
  if (cycle->phase == PHASE_IDLE)
    {
      petri_background_begin_cycle (&self->background, CYCLE_NAME);
      cycle->is_reported = TRUE;
      enter_phase (self, PHASE_DEFLATING);
      return PETRI_STEP_MORE;
    }
  if (rules[cycle->phase].pause != NULL || (rules[cycle->phase].wait != NULL && !has_waited))
    return PETRI_STEP_BLOCKED;

  if (cycle->phase == PHASE_MARKING || cycle->phase == PHASE_EVACUATING
      || cycle->phase == PHASE_UPDATING)
    shenandoah_count_step (self);
  take_step (self);
  return PETRI_STEP_MORE;
}

/* Another pause may end the cycle at any moment here, but none begins one that goes on after it. */
static void
unblock (gpointer data)
{
  Shenandoah *self = data;
  const PetriHost *host = self->plan.host;
  Phase phase = self->cycle.phase;
  PetriPause pause = { .kind = PETRI_PAUSE_CYCLE,
                       .name = rules[phase].name,
                       .cause = phase == PHASE_INIT_MARK ? self->cycle.cause : NULL };

  if (rules[phase].wait != NULL)
    rules[phase].wait (self);
  self->cycle.has_waited = rules[phase].wait != NULL;
  if (rules[phase].pause == NULL || !host->stop_world (NULL, &pause))
    return;
  if (self->cycle.phase == phase)
    enter_phase (self, rules[phase].pause (self, &pause));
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

void
shenandoah_finish_cycle (Shenandoah *self, PetriPause *pause)
{
  Cycle *cycle = &self->cycle;

  if (cycle->phase == PHASE_IDLE)
    enter_phase (self, PHASE_DEFLATING);

  /* This pause has deflated monitors, which puts the others in new chunks. */
  if (cycle->phase == PHASE_MARKING_TABLES)
    cycle->chunk = 0;

  /* Final Mark does whatever marking is left, and on all the workers. */
  self->policy.is_degenerated = TRUE;
  while (cycle->phase != PHASE_IDLE)
    if (cycle->phase == PHASE_MARKING || cycle->phase == PHASE_FLUSHING)
      enter_phase (self, PHASE_FINAL_MARK);
    else if (rules[cycle->phase].pause != NULL)
      enter_phase (self, rules[cycle->phase].pause (self, pause));
    else if (rules[cycle->phase].wait != advance_stacks)
      take_step (self);
    else if (!self->plan.host->advance_stacks ())
      enter_phase (self, cycle->phase + 1);
  self->policy.is_degenerated = FALSE;
}

void
shenandoah_abandon_cycle (Shenandoah *self, PetriPause *pause)
{
  Cycle *cycle = &self->cycle;

  if (cycle->phase > PHASE_FINAL_MARK)
    shenandoah_finish_cycle (self, pause);
  for (guint i = 0; cycle->phase > PHASE_INIT_MARK && i < cycle->region_count; i++)
    petri_marker_unmark (&self->marker, cycle->census[i].marked);
  shenandoah_arm_barriers (self, BARRIERS_OFF);
  enter_phase (self, PHASE_IDLE);
}

void
shenandoah_init_cycle (Shenandoah *self)
{
  self->cycle.census = g_new0 (Census, self->regions.count);
  self->cycle.tams = petri_regions_new_table (&self->regions, sizeof (PetriRef));
  petri_clearing_init (&self->clearing, &self->marker);
  self->background = (PetriBackground){
    .step = step, .unblock = unblock, .collector = self, .host = self->plan.host
  };
}
