/* Turns `i != end` into `i < end`, which makes the loop a counted one. An iterator's hasNext () is
 * often written so. */
#include "passes/loops.h"

#define MIN_ITERATIONS 3.0F
#define REASON PETRI_REASON_LOOP_PREDICATE

/* Every iteration makes the test, so a counter that starts short of the limit cannot pass it. */
static gboolean
order_test (PetriGraph *graph, const PetriLoop *loop, PetriNode *branch)
{
  PetriRelation test = petri_node_get_test (branch);

  if (!petri_loop_is_invariant (loop, test.b))
    test = petri_relation_mirror (test);

  gboolean is_phi = test.a->op == PETRI_IR_PHI && test.a->block == loop->header;
  gint64 stride = is_phi ? petri_phi_get_stride (test.a) : 0;
  if (ABS (stride) != 1 || !petri_loop_is_invariant (loop, test.b))
    return FALSE;

  PetriRelation start = { stride > 0 ? PETRI_IF_LESS_OR_EQUAL : PETRI_IF_GREATER_OR_EQUAL,
                          test.a->inputs[0], test.b };
  PetriAnswer is_short_of_it = petri_relation_decide (start, start.a->stamp, start.b->stamp);
  if (is_short_of_it != PETRI_YES)
    {
      if (is_short_of_it == PETRI_NO || loop->iterations < MIN_ITERATIONS
          || !petri_loop_may_predicate (graph, loop, REASON))
        return FALSE;
      petri_loop_add_predicate (graph, loop, start, REASON);
    }

  PetriCondition before = stride > 0 ? PETRI_IF_LESS : PETRI_IF_GREATER;
  test.condition = test.condition == PETRI_IF_NOT_EQUAL ? before : petri_condition_negate (before);
  petri_node_set_test (branch, test);
  return TRUE;
}

static gboolean
leaves_if_equal (const PetriLoop *loop, const PetriNode *branch)
{
  return branch->op == PETRI_IR_BRANCH && branch->condition <= PETRI_IF_NOT_EQUAL
         && !petri_loop_contains (
             loop, branch->block->successors[branch->condition == PETRI_IF_NOT_EQUAL]);
}

gboolean
petri_order_exit_tests (PetriGraph *graph)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < graph->loop_count; i++)
    {
      const PetriLoop *loop = graph->loops[i];
      PetriCountedLoop counted;

      /* In a loop that is counted already, such a test is a search that may never succeed. */
      if (petri_loop_find_counter (loop, &counted) && counted.test->op == PETRI_IR_BRANCH)
        continue;
      for (const PetriBlock *block = petri_loop_get_latch (loop); petri_loop_contains (loop, block);
           block = block->dominator)
        if (block->loop == loop && leaves_if_equal (loop, block->last))
          changed |= order_test (graph, loop, block->last);
    }
  return changed;
}
