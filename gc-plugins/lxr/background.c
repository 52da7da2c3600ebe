/* The collector's thread: what it does next, and when it stops the world itself.
 *
 * Pauses may be under a millisecond apart, and waking a thread would add much to each. So while
 * they keep coming, the thread looks for batches by the clock. */
#include "lxr.h"

#define POLL_INTERVAL 1000000

/* With nothing to do for this long, it asks for the pause that it needs, or else dozes. */
#define PATIENCE 20000000

/* Pages are backed this far beyond the blocks in use, besides twice the last promotion. In idle
 * time they are backed twice as far as those reach. */
#define BACKED_AHEAD (4 * PETRI_MB)

/* A page's first touch can take longer than a whole pause. */
static gboolean
back_some (Lxr *self, gsize bytes_ahead)
{
  const OldSpace *old = &self->old;
  gsize first = self->counting.backed;
  gsize end = MIN (first + PETRI_HUGE_PAGE_SIZE / PETRI_BLOCK_SIZE, old->capacity);
  PetriRange range = get_block_range (old, first, end);

  if (first >= end || first >= old->high_water + bytes_ahead / PETRI_BLOCK_SIZE)
    return FALSE;
  self->counting.backed = end;
  petri_range_back (range);
  petri_range_back ((PetriRange){ (char *) petri_metadata_get_byte (&self->log_bits, range.start),
                                  (char *) petri_metadata_get_byte (&self->log_bits, range.end) });
  return TRUE;
}

/* Returns FALSE if there was nothing to do. */
static gboolean
work (Lxr *self, gboolean is_urgent)
{
  Counting *counting = &self->counting;
  Phase phase = self->cycle.phase;

  if (back_some (self, BACKED_AHEAD + 2 * self->policy.promoted_bytes))
    return TRUE;

  /* The snapshot is of the counts as they are after its own batch. */
  if (phase == PHASE_PREPARING)
    return lxr_release_some (self) || lxr_step_cycle (self);
  if (phase == PHASE_IDLE)
    lxr_consider_cycle (self);
  if (lxr_count_batch (self))
    return TRUE;

  if (phase != PHASE_SWEEPING && (counting->is_sweeping || lxr_is_sweep_due (self)))
    lxr_sweep_some (self);
  else if (lxr_step_cycle (self) || (phase == PHASE_IDLE && lxr_release_some (self)))
    return TRUE;
  else if (is_urgent && counting->unswept_bytes > 0)
    lxr_sweep_some (self);
  else
    return !is_urgent && !self->is_log_full
           && back_some (self, self->old.high_water * PETRI_BLOCK_SIZE);
  return TRUE;
}

/* NULL if no pause is needed. */
static const char *
find_pause_cause (const Lxr *self)
{
  if (self->is_log_full)
    return "Full Log";
  return self->cycle.awaits_pause ? "Cycle" : self->cycle.cause;
}

static PetriStepResult
step (gpointer data)
{
  Lxr *self = data;
  const PetriHost *host = self->plan.host;
  guint demands = self->demands;
  gboolean is_urgent = demands != __atomic_load_n (&self->answered, __ATOMIC_RELAXED);

  if (work (self, is_urgent))
    {
      self->last_work_time = 0;
      return PETRI_STEP_MORE;
    }

  gint64 now = host->now ();
  self->last_work_time = self->last_work_time ?: now;
  gboolean is_patient = now - self->last_work_time < PATIENCE;

  /* Whoever brings work after this sees the flag, and what came before is seen below. */
  if (!is_patient)
    self->is_dozing = TRUE;
  self->pause_cause = find_pause_cause (self);
  if (self->backlog > 0 || self->demands != demands)
    return PETRI_STEP_MORE;
  if (self->pause_cause != NULL && (is_urgent || !is_patient || self->is_log_full))
    return PETRI_STEP_BLOCKED;

  if (is_urgent)
    {
      __atomic_store_n (&self->answered, demands, __ATOMIC_SEQ_CST);
      host->wake (&self->answered, G_MAXINT32);
    }
  if (is_patient)
    self->background.wake_time = now + POLL_INTERVAL;
  return PETRI_STEP_IDLE;
}

static void
stop_the_world (gpointer data)
{
  Lxr *self = data;
  PetriCollection collection = { .pause = &collection.records[0] };

  *collection.pause =
      (PetriPause){ .kind = PETRI_PAUSE_YOUNG, .name = "Young", .cause = self->pause_cause };
  if (!self->plan.host->stop_world (NULL, collection.pause))
    return;
  lxr_collect (&self->plan, &collection);
  self->plan.host->resume_world ();
}

void
lxr_rouse (Lxr *self)
{
  if (self->is_dozing && atomic_exchange (&self->is_dozing, FALSE))
    petri_background_resume (&self->background, TRUE);
}

void
lxr_take_over (Lxr *self)
{
  petri_background_suspend (&self->background);
  self->is_dozing = TRUE;
}

void
lxr_init_background (Lxr *self)
{
  self->is_dozing = TRUE;
  self->background = (PetriBackground){
    .step = step, .unblock = stop_the_world, .collector = self, .host = self->plan.host
  };
}
