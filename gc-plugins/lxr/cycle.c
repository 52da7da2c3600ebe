/* The backup trace, which frees what counts cannot: cycles, and objects whose counts are stuck. It
 * also clears weak references and unloads classes.
 *
 * It marks the snapshot of one pause. A batch's decrements are the references that the program has
 * overwritten, so marking those keeps the snapshot. Meanwhile no object is released, and so the
 * marker never meets memory that has been reused. */
#include "lxr.h"

#define CYCLE_NAME "Concurrent Cycle"
#define BLOCKS_PER_STEP 8

/* A Final Mark that is not done after this many steps lets the program go on, but not for ever. */
#define STEPS_PER_FINAL_MARK 4
#define MOST_FINAL_MARKS 16

#define COUNT_WORDS_PER_MARK_WORD (PETRI_BITMAP_WORD_BITS / COUNTS_PER_WORD)

/* Starting. */

void
lxr_request_cycle (Lxr *self, const char *cause)
{
  const char *none = NULL;

  atomic_compare_exchange_strong (&self->cycle.cause, &none, g_intern_string (cause));
}

typedef struct
{
  PetriRootVisitor visitor;
  Cycle *cycle;
} RootLister;

static void
list_root (PetriRootVisitor *visitor, PetriRef *slot)
{
  petri_stack_push (&((RootLister *) visitor)->cycle->roots, *slot);
}

static void
list_class (PetriRootVisitor *visitor, PetriClassId id)
{
  petri_stack_push (&((RootLister *) visitor)->cycle->classes, id);
}

void
lxr_try_to_start_cycle (Lxr *self, PetriPause *pause)
{
  const PetriHost *host = self->plan.host;

  if (self->cycle.cause == NULL || __atomic_load_n (&self->plan.cycle_edges, __ATOMIC_SEQ_CST) % 2)
    return;
  pause->name = "Young (Concurrent Start)";
  host->visit_roots (PETRI_ROOTS_STRONG,
                     &(RootLister){ { list_root, list_class }, &self->cycle }.visitor);
  petri_snapshot_set_active (&self->snapshot, TRUE);
  petri_background_begin_cycle (&self->background, CYCLE_NAME);
  petri_plan_set_in_cycle (&self->plan, TRUE);
  self->cycle.cause = NULL;
  self->batch->starts_trace = TRUE;
}

/* From the lowest bit of each count to one bit for each, and back. */

static guint64
squeeze (guint64 bits)
{
  bits = (bits | bits >> 3) & 0x0303030303030303;
  bits = (bits | bits >> 6) & 0x000f000f000f000f;
  bits = (bits | bits >> 12) & 0x000000ff000000ff;
  return (bits | bits >> 24) & 0xffff;
}

static guint64
spread (guint64 bits)
{
  bits = (bits | bits << 24) & 0x000000ff000000ff;
  bits = (bits | bits << 12) & 0x000f000f000f000f;
  bits = (bits | bits << 6) & 0x0303030303030303;
  return (bits | bits << 3) & LOWEST_COUNT_BITS;
}

/* Wherever no object of the snapshot starts counts as reached. So later objects are born marked,
 * and neither they nor the pauses that copy them need know of the trace. */
static void
prepare_block (Lxr *self, gsize index)
{
  PetriRange range = get_block_range (&self->old, index, index + 1);
  PetriRefRange refs = petri_range_get_refs (range);

  petri_bitmap_unset_range (&self->marker.marks, range);
  self->old.blocks[index].is_refilled = FALSE;
  for (PetriRef ref = refs.first; ref - refs.first < refs.count; ref += PETRI_BITMAP_WORD_BITS)
    {
      const guint64 *counts = get_count_word (&self->old, ref);
      guint64 starts = 0;

      for (guint i = 0; i < COUNT_WORDS_PER_MARK_WORD; i++)
        starts |= squeeze (find_counted (counts[i])) << i * COUNTS_PER_WORD;
      *petri_bitmap_get_word (&self->marker.reached, ref) = ~starts;
    }
}

static void
begin_marking (Lxr *self)
{
  Cycle *cycle = &self->cycle;

  petri_marker_restrict (&self->marker, get_block_range (&self->old, 0, cycle->block_count), NULL,
                         0);
  petri_marker_begin (&self->marker);
  while (!petri_stack_is_empty (&cycle->roots))
    petri_marker_mark (&self->marker, (PetriRef) petri_stack_pop (&cycle->roots));
  while (!petri_stack_is_empty (&cycle->classes))
    petri_marker_keep_class (&self->marker, (PetriClassId) petri_stack_pop (&cycle->classes));
  cycle->precleaning = (PetriPrecleaning){ 0 };
  cycle->final_marks = 0;
  lxr_enter_phase (self, PHASE_MARKING);
}

/* Marking. */

/* Returns FALSE if there was nothing to trace. Nobody else sets marks. */
static gboolean
trace_some (Lxr *self)
{
  PetriTracer *tracer = &self->marker.tracer;

  if (petri_stack_is_empty (&tracer->workers[0]->stack))
    return FALSE;

  gsize bytes = tracer->trace_alone (tracer, tracer->workers[0]);
  lxr_count_marking (self, bytes);
  self->plan.host->count_work (bytes);
  return TRUE;
}

static gboolean
mark_some (Lxr *self)
{
  gboolean had_log = petri_snapshot_mark_log (&self->snapshot, &self->marker);

  if (trace_some (self) || petri_marker_preclean (&self->marker, &self->cycle.precleaning))
    return TRUE;
  self->cycle.awaits_pause = TRUE;
  return had_log;
}

/* The last batch may lead to much that is unmarked. So may soft references, and only a pause can
 * ask which of those to keep. */
static gboolean
try_to_finish_marking (Lxr *self)
{
  petri_snapshot_mark_all_logs (&self->snapshot, &self->marker);
  for (guint i = 0; i < STEPS_PER_FINAL_MARK; i++)
    if (!trace_some (self) && !petri_marker_keep_soft_referents (&self->marker))
      return TRUE;
  return FALSE;
}

static void
final_mark (Lxr *self, PetriPause *pause)
{
  if (++self->cycle.final_marks < MOST_FINAL_MARKS && !try_to_finish_marking (self))
    {
      petri_report_decision (self->plan.host, "go on marking", 0,
                             "%d steps in the pause did not finish the trace",
                             STEPS_PER_FINAL_MARK);
      self->cycle.precleaning = (PetriPrecleaning){ 0 };
      return;
    }
  petri_snapshot_finish_marking (&self->snapshot, &self->marker);
  pause->kind = PETRI_PAUSE_CYCLE;
  pause->name = "Young (Final Mark)";
  self->cycle.live_bytes = 0;
  lxr_enter_phase (self, PHASE_SWEEPING);
}

/* Sweeping. */

/* Now, and not when the later blocks are swept: by then a new object may have the same address. */
static void
forget_dead_extent (Lxr *self, Block *block, PetriRefRange refs)
{
  PetriRef leaving = block[1].entering;

  if (!petri_ref_range_contains (refs, leaving)
      || petri_bitmap_test (&self->marker.reached, leaving))
    return;
  while ((++block)->entering == leaving)
    {
      block->entering = PETRI_NULL;
      block->is_dirty = TRUE;
    }
}

/* The unmarked lose their counts. What they referred to keeps too high a count, which is safe. */
static void
sweep_block (Lxr *self, gsize index)
{
  Block *block = &self->old.blocks[index];
  PetriRange range = get_block_range (&self->old, index, index + 1);
  PetriRefRange refs = petri_range_get_refs (range);

  for (PetriRef ref = refs.first; ref - refs.first < refs.count; ref += PETRI_BITMAP_WORD_BITS)
    {
      guint64 *counts = get_count_word (&self->old, ref);
      guint64 dead = ~*petri_bitmap_get_word (&self->marker.reached, ref);

      block->is_dirty |= dead != 0;
      for (; dead != 0; dead >>= COUNTS_PER_WORD)
        *counts++ &= ~(spread (dead & 0xffff) * STUCK);
    }
  forget_dead_extent (self, block, refs);
  block->live_bytes = (guint32) petri_bitmap_count_bytes (&self->marker.marks, range);
  self->cycle.live_bytes += block->live_bytes;
  if (block->is_dirty)
    lxr_sweep_block (self, index);
}

static void
end_cycle (Lxr *self)
{
  lxr_enter_phase (self, PHASE_IDLE);
  self->policy.highest_level = 0;
  self->policy.floor = 0;
  self->policy.last_taken = self->old.taken;
  petri_background_end_cycle (&self->background, CYCLE_NAME);
  petri_plan_set_in_cycle (&self->plan, FALSE);
}

static void
finish_sweeping (Lxr *self)
{
  self->plan.host->release_class_ids ();
  lxr_learn_from_trace (self);
  if (lxr_choose_groups (self))
    lxr_enter_phase (self, PHASE_REMEMBERING);
  else
    end_cycle (self);
}

static void
finish_remembering (Lxr *self)
{
  lxr_enter_phase (self, PHASE_EVACUATING);
}

/* The order of it all. */

static const struct
{
  const char *name;
  void (*visit_block) (Lxr *self, gsize index);
  void (*finish) (Lxr *self); /* after the last block */
} phases[] = {
  [PHASE_PREPARING] = { "Concurrent Prepare Marks", prepare_block, begin_marking },
  [PHASE_MARKING] = { "Concurrent Mark" },
  [PHASE_SWEEPING] = { "Concurrent Sweep", sweep_block, finish_sweeping },
  [PHASE_REMEMBERING] = { "Concurrent Build Remembered Sets", lxr_remember_block,
                          finish_remembering },
  [PHASE_EVACUATING] = { NULL },
};

void
lxr_enter_phase (Lxr *self, Phase phase)
{
  Cycle *cycle = &self->cycle;

  cycle->phase = phase;
  cycle->block = 0;
  if (phase == PHASE_PREPARING || phase == PHASE_REMEMBERING)
    cycle->block_count = self->old.high_water;
  if (phase == PHASE_PREPARING)
    lxr_begin_pacing (self);
  petri_background_enter_phase (&self->background, phases[phase].name);
}

gboolean
lxr_step_cycle (Lxr *self)
{
  Cycle *cycle = &self->cycle;
  gsize end = MIN (cycle->block + BLOCKS_PER_STEP, cycle->block_count);

  if (cycle->phase == PHASE_MARKING)
    return mark_some (self);
  if (cycle->phase == PHASE_EVACUATING)
    cycle->awaits_pause = TRUE;
  if (phases[cycle->phase].visit_block == NULL)
    return FALSE;

  for (; cycle->block < end; cycle->block++)
    phases[cycle->phase].visit_block (self, cycle->block);
  if (end == cycle->block_count)
    phases[cycle->phase].finish (self);
  self->plan.host->count_work (BLOCKS_PER_STEP * PETRI_KB);
  return TRUE;
}

void
lxr_advance_cycle (Lxr *self, PetriPause *pause)
{
  gint64 time = self->plan.host->now ();

  lxr_take_over (self);
  while (lxr_count_batch (self))
    continue;
  self->cycle.awaits_pause = FALSE;
  petri_report_phase (self->plan.host, "Count references", &time);

  if (self->cycle.phase == PHASE_MARKING)
    {
      final_mark (self, pause);
      petri_report_phase (self->plan.host, "Finish marking", &time);
      return;
    }
  pause->name = "Young (Mixed)";
  if (!lxr_evacuate_group (self, pause))
    end_cycle (self);
  petri_report_phase (self->plan.host, "Evacuate blocks", &time);
}

void
lxr_abandon_cycle (Lxr *self)
{
  petri_snapshot_set_active (&self->snapshot, FALSE);
  petri_marker_unmark (&self->marker, get_block_range (&self->old, 0, self->old.high_water));
  petri_marker_restrict (&self->marker, self->extent, NULL, 0);
  reset_stack (&self->cycle.roots);
  reset_stack (&self->cycle.classes);
  lxr_drop_groups (self);
  self->cycle.cause = NULL;
  self->cycle.awaits_pause = FALSE;
  if (self->plan.cycle_edges % 2 == 1)
    end_cycle (self);
}
