/* The loop passes know only ints. This one gives them a long counter that stays small, and a long
 * index such as a memory segment's. */
#include "passes/loops.h"

#define MIN_ITERATIONS 8.0F

/* A counter goes at most a stride past this, and its next value one more. */
#define LARGEST_LIMIT (G_MAXINT32 - 2 * PETRI_MAX_STRIDE)

#define REASON PETRI_REASON_LONG_LOOP

static gboolean
may_be_small (const PetriNode *value)
{
  return value->stamp.low <= LARGEST_LIMIT && value->stamp.high >= -LARGEST_LIMIT;
}

/* Returns @value as an int. */
static PetriNode *
require_small (PetriGraph *graph, const PetriLoop *loop, PetriNode *value)
{
  PetriCursor entry = petri_loop_get_entry_cursor (graph, loop);

  petri_loop_add_predicate (
      graph, loop,
      (PetriRelation){ PETRI_IF_BELOW_OR_EQUAL,
                       petri_emit_immediate (entry, PETRI_IR_ADD, value, LARGEST_LIMIT),
                       petri_constant_long (graph, 2 * (gint64) LARGEST_LIMIT) },
      REASON);
  return petri_emit_convert (entry, PETRI_TYPE_INT, value);
}

/* Every iteration makes the test at @node. */
static gboolean
narrow_counter (PetriGraph *graph, const PetriLoop *loop, PetriNode *node)
{
  PetriRelation test = petri_loop_get_test (loop, node);
  gint64 stride =
      test.a->type == PETRI_TYPE_LONG ? petri_loop_match_stride (loop, test.a, test) : 0;

  if (stride == 0 || !may_be_small (test.a->inputs[0]) || !may_be_small (test.b))
    return FALSE;

  PetriNode *old = test.a, *old_step = old->inputs[1];
  PetriNode *phi = petri_block_add_phi (graph, loop->header, PETRI_TYPE_INT, 2);
  PetriCursor top = { graph, loop->header, phi }, at_step = { graph, old_step->block, old_step };

  phi->inputs[0] = phi->inputs[1] = require_small (graph, loop, old->inputs[0]);
  phi->inputs[1] = petri_emit_immediate (at_step, PETRI_IR_ADD, phi, stride);
  node->inputs[node->inputs[0] == old] = require_small (graph, loop, test.b);
  node->inputs[node->inputs[0] != old] = phi;
  petri_node_replace (old_step, petri_emit_convert (at_step, PETRI_TYPE_LONG, phi->inputs[1]));
  while (top.next->op == PETRI_IR_PHI)
    top.next = top.next->next;
  petri_node_replace (old, petri_emit_convert (top, PETRI_TYPE_LONG, phi));
  return TRUE;
}

/* Where the index is a loop's int times a power of two, this tests the int. It fails for the
 * largest int even if that is good, as an intrinsic's guard may. */
static gboolean
narrow_index_check (PetriGraph *graph, const PetriLoop *loop, PetriNode *guard)
{
  PetriNode *index = guard->inputs[0];
  gboolean is_scaled = index->op == PETRI_IR_SHL && petri_node_is_constant (index->inputs[1])
                       && (guint64) index->inputs[1]->bits < 32;
  gint64 shift = is_scaled ? index->inputs[1]->bits : 0;
  const PetriNode *count = is_scaled ? petri_node_resolve (index->inputs[0]) : index;

  if (count->type != PETRI_TYPE_LONG || count->op != PETRI_IR_CONVERT
      || count->inputs[0]->type != PETRI_TYPE_INT || count->inputs[0]->op != PETRI_IR_PHI
      || !petri_loop_is_invariant (loop, guard->inputs[1]))
    return FALSE;

  PetriCursor entry = petri_loop_get_entry_cursor (graph, loop);
  PetriNode *rounded_up =
      petri_emit_immediate (entry, PETRI_IR_ADD, guard->inputs[1], ((gint64) 1 << shift) - 1);
  PetriNode *limit = petri_emit_immediate (entry, PETRI_IR_USHR, rounded_up, shift);
  PetriNode *largest = petri_constant_long (graph, G_MAXINT32);

  limit =
      petri_emit_select (entry, (PetriRelation){ PETRI_IF_BELOW, limit, largest }, limit, largest);
  guard->inputs[0] = count->inputs[0];
  guard->inputs[1] = petri_emit_convert (entry, PETRI_TYPE_INT, limit);
  return TRUE;
}

static gboolean
visit_loop (PetriGraph *graph, const PetriLoop *loop)
{
  gboolean may_narrow = !loop->has_inner_loops && loop->iterations >= MIN_ITERATIONS
                        && petri_loop_may_predicate (graph, loop, REASON);
  gboolean changed = FALSE;
  guint32 spine = petri_loop_mark_spine (graph, loop);

  for (guint i = loop->header->id; i < loop->end; i++)
    for (PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
      {
        if (node->block->mark != spine || node->block->loop != loop
            || !petri_loop_may_leave_at (loop, node))
          continue;
        petri_node_resolve_inputs (node);
        if (may_narrow && narrow_counter (graph, loop, node))
          {
            may_narrow = FALSE;
            changed = TRUE;
          }
        else if (node->op == PETRI_IR_GUARD && node->condition == PETRI_IF_BELOW
                 && node->trap.reason == PETRI_REASON_INTRINSIC)
          changed |= narrow_index_check (graph, loop, node);
      }
  return changed;
}

gboolean
petri_narrow_long_counters (PetriGraph *graph)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < graph->loop_count; i++)
    changed |= visit_loop (graph, graph->loops[i]);
  return changed;
}
