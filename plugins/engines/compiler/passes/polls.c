/* Removing the polls of loops that cannot keep a pause waiting: those that are sure to be short,
 * and small ones that have been, and are checked to be so again. */
#include "passes/vector-plan.h"

#define MAX_UNPOLLED_ITERATIONS 1024
#define MAX_CHECKED_ITERATIONS 4096
#define MAX_CHECKED_NODES 64

/* Expected of a loop that is to be checked. */
#define MIN_ITERATIONS 6.0F
#define MAX_ITERATIONS 600.0F

static gboolean
is_short (const PetriCountedLoop *counted)
{
  PetriStamp first = counted->counter->inputs[0]->stamp;
  PetriStamp limit = counted->limit->stamp;
  gint64 distance = counted->stride > 0 ? limit.high - first.low : first.high - limit.low;

  return !counted->is_tested_last && distance / ABS (counted->stride) <= MAX_UNPOLLED_ITERATIONS;
}

/* With another safepoint in it, a loop gains little. A vector loop polls seldom as it is. */
static gboolean
is_worth_checking (PetriGraph *graph, const PetriLoop *loop)
{
  guint count = 0;

  if (loop->iterations < MIN_ITERATIONS || loop->iterations > MAX_ITERATIONS
      || !petri_loop_may_predicate (graph, loop, PETRI_REASON_LONG_LOOP))
    return FALSE;
  for (guint i = loop->header->id; i < loop->end; i++)
    for (const PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
      if (++count > MAX_CHECKED_NODES || node->op == PETRI_IR_CALL_LEAF
          || node->op == PETRI_IR_CALL_PURE || node->op == PETRI_IR_SPIN_WAIT
          || (petri_node_has (node, PETRI_TRAIT_SAFEPOINT) && node->op != PETRI_IR_POLL))
        return FALSE;
  return petri_plan_vectors (graph, loop) == NULL;
}

static void
require_short (PetriGraph *graph, const PetriLoop *loop, const PetriCountedLoop *counted)
{
  PetriCursor entry = petri_loop_get_entry_cursor (graph, loop);
  PetriNode *distance = petri_counted_loop_emit_distance (entry, counted);
  PetriNode *most = petri_constant_long (graph, MAX_CHECKED_ITERATIONS * ABS (counted->stride));

  petri_counted_loop_require_entry (graph, loop, counted, PETRI_REASON_LONG_LOOP);
  petri_loop_add_predicate (graph, loop, (PetriRelation){ PETRI_IF_LESS_OR_EQUAL, distance, most },
                            PETRI_REASON_LONG_LOOP);
}

gboolean
petri_remove_polls (PetriGraph *graph)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < graph->loop_count; i++)
    {
      const PetriLoop *loop = graph->loops[i];
      PetriNode *poll = petri_loop_find_poll (loop);
      PetriCountedLoop counted;

      if (poll == NULL || loop->has_inner_loops || !petri_loop_find_counter (loop, &counted)
          || !petri_counted_loop_cannot_overflow (&counted)
          || !(is_short (&counted) || is_worth_checking (graph, loop)))
        continue;
      if (!is_short (&counted))
        require_short (graph, loop, &counted);
      petri_node_remove (poll);
      changed = TRUE;
    }
  return changed;
}
