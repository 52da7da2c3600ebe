/* Removing the polls of loops that cannot keep a pause waiting. */
#include "passes/loops.h"

#define MAX_UNPOLLED_ITERATIONS 1024

static gboolean
is_short (const PetriLoop *loop)
{
  PetriCountedLoop counted;

  if (loop->has_inner_loops || !petri_loop_find_counter (loop, &counted)
      || !petri_counted_loop_cannot_overflow (&counted))
    return FALSE;

  PetriStamp first = counted.counter->inputs[0]->stamp;
  PetriStamp limit = counted.limit->stamp;
  gint64 distance = counted.stride > 0 ? limit.high - first.low : first.high - limit.low;
  return distance / ABS (counted.stride) <= MAX_UNPOLLED_ITERATIONS;
}

gboolean
petri_remove_polls (PetriGraph *graph)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < graph->loop_count; i++)
    {
      PetriNode *poll = petri_loop_get_latch (graph->loops[i])->last->previous;

      if (poll != NULL && poll->op == PETRI_IR_POLL && is_short (graph->loops[i]))
        {
          petri_node_remove (poll);
          changed = TRUE;
        }
    }
  return changed;
}
