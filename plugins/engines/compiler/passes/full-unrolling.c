/* Full unrolling. A loop such as `for (int dx = -1; dx <= 1; dx++)` becomes a copy of its body for
 * each iteration, in which the counter is a constant. The loop around it may then be vectorised. */
#include "passes/loop-copies.h"

#define MAX_ITERATIONS 8
#define MAX_NODES 300 /* in all the copies */
#define MIN_FREQUENCY 1.0F

/* 0 unless the number is known and small. */
static guint
count_iterations (const PetriCountedLoop *counted)
{
  const PetriNode *first = counted->counter->inputs[0];

  if (counted->is_tested_last || counted->test->op != PETRI_IR_BRANCH
      || !petri_node_is_constant (first) || !petri_node_is_constant (counted->limit)
      || !petri_counted_loop_cannot_overflow (counted))
    return 0;

  gint64 step = ABS (counted->stride);
  gint64 distance =
      (counted->limit->bits - first->bits) * (counted->stride / step) + counted->reaches_limit;
  return distance > 0 && distance <= MAX_ITERATIONS * step ? (guint) ((distance + step - 1) / step)
                                                           : 0;
}

/* A call costs more than the loop around it. */
static gboolean
has_call (const PetriGraph *graph, const PetriLoop *loop)
{
  for (guint i = loop->header->id; i < loop->end; i++)
    for (const PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
      if (node->op == PETRI_IR_CALL || node->op == PETRI_IR_CALL_RUNTIME)
        return TRUE;
  return FALSE;
}

/* One copy more than the iterations makes the test that fails. */
static void
unroll (PetriGraph *graph, const PetriLoop *loop, const PetriBlock *tester, guint iterations)
{
  guint way_out = petri_loop_contains (loop, tester->successors[0]);
  PetriLoopCopy copies[MAX_ITERATIONS + 1];

  petri_loop_peel (graph, loop, copies, iterations);

  PetriBlock *last = copies[iterations].blocks[tester->id - loop->header->id];
  petri_block_keep_successor (last, last->successors[way_out]);
}

gboolean
petri_unroll_loop_fully (PetriGraph *graph)
{
  for (guint i = 0; i < graph->loop_count; i++)
    {
      const PetriLoop *loop = graph->loops[i];
      PetriCountedLoop counted;

      if (loop->has_inner_loops || loop->header->frequency < MIN_FREQUENCY
          || !petri_loop_find_counter (loop, &counted))
        continue;

      guint iterations = count_iterations (&counted);
      if (iterations > 0 && petri_loop_find_sole_exit (graph, loop, MAX_NODES / iterations)
          && !has_call (graph, loop))
        {
          unroll (graph, loop, counted.test->block, iterations);
          return TRUE;
        }
    }
  return FALSE;
}
