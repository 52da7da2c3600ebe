/* Getting memory back: from the regions in which nothing lives, and from the collection set. */
#include "shenandoah.h"

static void
reclaim (Shenandoah *self, guint index)
{
  self->cycle.tams[get_region_key (self, index)] = PETRI_NULL;
  self->cycle.census[index].needs_scrubbing = FALSE;
  shenandoah_free_region (self, index);
}

static void
note_watermark (Shenandoah *self, guint index)
{
  self->cycle.census[index].watermark =
      __atomic_load_n (&self->regions.all[index].top, __ATOMIC_RELAXED);
}

/* Selecting. */

Phase
shenandoah_begin_selecting (Shenandoah *self)
{
  self->cycle.live_bytes = 0;
  shenandoah_begin_survey (self);
  return PHASE_SELECTING;
}

/* Whether nothing has been put in the region since marking began, or will be. */
static gboolean
survey_region (Shenandoah *self, guint index)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const PetriRegion *region = &self->regions.all[index];
  const Census *census = &self->cycle.census[index];

  note_watermark (self, index);
  return census->watermark == census->marked.end && region != self->nursery.current
         && region != self->target.current;
}

/* A region in which nothing lives is free at once. */
gboolean
shenandoah_take_census (Shenandoah *self, Cursor *cursor)
{
  Cycle *cycle = &self->cycle;
  Census *census = &cycle->census[cursor->region];
  gsize size = petri_range_get_size (census->marked);
  gboolean is_closed = survey_region (self, cursor->region);

  if (size == 0)
    return TRUE;
  census->live_bytes = petri_bitmap_count_bytes (&self->marker.marks, census->marked);
  census->needs_scrubbing = census->live_bytes < size;
  census->is_candidate = is_closed;
  cycle->live_bytes += census->live_bytes;
  if (census->is_candidate && census->live_bytes == 0)
    {
      *census = (Census){ 0 };
      reclaim (self, cursor->region);
    }
  self->plan.host->count_work (size / PETRI_BITMAP_WORD_BITS);
  return TRUE;
}

static void
look_ahead (Shenandoah *self)
{
  shenandoah_learn (self, FALSE);
  shenandoah_plan_next_cycle (self, self->cycle.is_thorough);
}

Phase
shenandoah_finish_selecting (Shenandoah *self)
{
  const Evacuation *evacuation = &self->evacuation;

  shenandoah_end_stage (self);
  if (!shenandoah_choose_cset (self))
    {
      look_ahead (self);
      return PHASE_FINAL_ROOTS;
    }
  petri_report_decision (self->plan.host, "evacuate", evacuation->live_bytes,
                         "%u regions hold %zu bytes of garbage beside %zu live ones",
                         evacuation->region_count, evacuation->garbage_bytes,
                         evacuation->live_bytes);
  shenandoah_begin_stage (self, STAGE_EVACUATION);
  return PHASE_LISTING_ROOTS;
}

Phase
shenandoah_final_roots (Shenandoah *self, PetriPause *pause)
{
  shenandoah_arm_barriers (self, BARRIERS_OFF);
  return PHASE_CLEANING;
}

/* The collection set. */

Phase
shenandoah_init_evacuation (Shenandoah *self, PetriPause *pause)
{
  shenandoah_end_survey (self, note_watermark);
  shenandoah_update_bare_roots (self);
  shenandoah_arm_barriers (self, BARRIERS_FORWARD);
  return PHASE_EVACUATING;
}

gboolean
shenandoah_reclaim_region (Shenandoah *self, Cursor *cursor)
{
  guint index = cursor->region;

  if (__atomic_exchange_n (&self->evacuation.in_cset[get_region_key (self, index)], FALSE,
                           __ATOMIC_RELAXED)
      && !self->cycle.census[index].has_pinned)
    reclaim (self, index);
  return TRUE;
}

Phase
shenandoah_finish_reclaiming (Shenandoah *self)
{
  shenandoah_end_stage (self);
  look_ahead (self);
  return PHASE_FINAL_UPDATE;
}

Phase
shenandoah_final_update (Shenandoah *self, PetriPause *pause)
{
  Evacuation *evacuation = &self->evacuation;

  pause->copied_bytes += evacuation->live_bytes - evacuation->pinned_bytes;
  if (evacuation->pinned_bytes > 0)
    pause->failure = "To-space exhausted";
  evacuation->pinned_bytes = 0;
  return shenandoah_final_roots (self, pause);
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

gboolean
shenandoah_clean_region (Shenandoah *self, Cursor *cursor)
{
  const Census *census = &self->cycle.census[cursor->region];

  self->cycle.tams[get_region_key (self, cursor->region)] = PETRI_NULL;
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
