/* Finding what is alive. */
#include "shenandoah.h"

/* Marking goes on while the threads' logs lead to more, up to this many rounds of asking. */
#define MOST_HANDSHAKES 8

/* Threads can log for ever. A round ends after this many steps in which nothing came of it. */
#define MOST_BARREN_STEPS 64
#define LOGS_PER_STEP 8
#define LOGS_PER_HELPER 64

/* A Final Mark that is not done after this many steps lets the program go on. */
#define STEPS_PER_FINAL_MARK 4

static void
note_tams (Shenandoah *self, guint index)
{
  const PetriRegion *region = &self->regions.all[index];
  char *top = __atomic_load_n (&region->top, __ATOMIC_RELAXED);

  self->cycle.census[index] = (Census){ .marked = { region->start, top } };
  self->cycle.tams[get_region_key (self, index)] = petri_address_get_ref (top);
}

gboolean
shenandoah_prepare_region (Shenandoah *self, Cursor *cursor)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  note_tams (self, cursor->region);
  return TRUE;
}

Phase
shenandoah_init_mark (Shenandoah *self, PetriPause *pause)
{
  Cycle *cycle = &self->cycle;

  shenandoah_end_survey (self, note_tams);
  cycle->cause = NULL;
  cycle->is_thorough = atomic_exchange (&cycle->wants_thorough, FALSE);
  petri_plan_set_in_cycle (&self->plan, TRUE);
  shenandoah_arm_barriers (self, BARRIERS_MARK);
  petri_snapshot_defer_roots (&self->snapshot);
  shenandoah_begin_stage (self, STAGE_MARKING);
  return PHASE_MARKING_STACKS;
}

/* Returns whether there may be more. */
static gboolean
mark_logs (Shenandoah *self)
{
  guint helpers = petri_gang_get_size (self->concurrent_gang) - 1;

  for (guint i = 0; i < LOGS_PER_STEP + helpers * LOGS_PER_HELPER; i++)
    if (!petri_snapshot_mark_log (&self->snapshot, &self->marker))
      return FALSE;
  return TRUE;
}

gboolean
shenandoah_mark_stacks (Shenandoah *self)
{
  mark_logs (self);
  return !self->cycle.has_stacks;
}

gboolean
shenandoah_mark_tables (Shenandoah *self)
{
  return !petri_marker_visit_root_chunk (&self->marker, PETRI_ROOTS_GLOBAL, self->cycle.chunk++);
}

Phase
shenandoah_resume_marking (Shenandoah *self)
{
  Cycle *cycle = &self->cycle;

  cycle->handshakes = cycle->barren_steps = 0;
  cycle->was_fruitful = TRUE;
  petri_clearing_reset (&self->clearing);
  return PHASE_MARKING;
}

gboolean
shenandoah_mark_some (Shenandoah *self)
{
  Cycle *cycle = &self->cycle;
  gboolean has_logs = mark_logs (self);

  if (petri_marker_step (&self->marker))
    {
      if (petri_gang_get_size (self->concurrent_gang) > 1)
        petri_tracer_share_step (&self->marker.tracer, self->concurrent_gang, &self->background);
      cycle->was_fruitful = TRUE;
      return FALSE;
    }
  return !petri_clearing_prepare (&self->clearing)
         && (!has_logs || ++cycle->barren_steps >= MOST_BARREN_STEPS);
}

Phase
shenandoah_review_marking (Shenandoah *self)
{
  Cycle *cycle = &self->cycle;
  gboolean asks_again = cycle->was_fruitful && cycle->handshakes++ < MOST_HANDSHAKES;

  cycle->barren_steps = 0;
  cycle->was_fruitful = FALSE;
  return asks_again ? PHASE_FLUSHING : PHASE_FINAL_MARK;
}

/* The last logs may lead to much that is unmarked. */
static gboolean
try_to_finish_marking (Shenandoah *self)
{
  petri_snapshot_mark_all_logs (&self->snapshot, &self->marker);
  for (guint i = 0; i < STEPS_PER_FINAL_MARK; i++)
    if (!petri_marker_step (&self->marker) && !petri_clearing_prepare (&self->clearing))
      return TRUE;
  return FALSE;
}

Phase
shenandoah_final_mark (Shenandoah *self, PetriPause *pause)
{
  if (self->policy.is_degenerated)
    {
      petri_snapshot_finish_marking (&self->snapshot, &self->marker);
      shenandoah_arm_barriers (self, BARRIERS_CLEAR);
      return shenandoah_begin_selecting (self);
    }
  if (!try_to_finish_marking (self))
    {
      petri_report_decision (self->plan.host, "go on marking", 0,
                             "%d steps in the pause did not finish the trace",
                             STEPS_PER_FINAL_MARK);
      return shenandoah_resume_marking (self);
    }
  if (petri_clearing_begin (&self->clearing))
    shenandoah_arm_barriers (self, BARRIERS_CLEAR);
  return PHASE_CLEARING;
}
