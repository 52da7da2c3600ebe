/* Peeling. A loop such as `for (…) total = total.plus (…)` starts with an object from elsewhere,
 * and goes on with new ones. With its first iteration made before it, the loop sees only new ones,
 * which escape analysis can remove. */
#include "passes/loop-copies.h"

#define MAX_NODES 200
#define MIN_ITERATIONS 3.0F
#define MIN_FREQUENCY 3.0F

static gboolean
is_new (const PetriNode *node)
{
  return node->op == PETRI_IR_NEW || node->op == PETRI_IR_BOX;
}

/* Whether a loop only reads and writes the object, apart from passing it to the next iteration. */
static gboolean
stays_within (const PetriGraph *graph, const PetriLoop *loop, const PetriNode *object)
{
  for (guint i = loop->header->id; i < loop->end; i++)
    for (const PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
      for (guint j = 0; j < node->input_count; j++)
        if (node->inputs[j] == object
            && (node->op == PETRI_IR_CALL || (node->op == PETRI_IR_STORE && j == 2)
                || (node->op == PETRI_IR_PHI && node->block != loop->header)))
          return FALSE;
  return TRUE;
}

/* As a loop's first value and its next one are, once it has been peeled. */
static gboolean
are_from_one_place (const PetriNode *first, const PetriNode *next)
{
  return is_new (first) && first->state->method == next->state->method
         && first->state->bci == next->state->bci;
}

static gboolean
would_gain (const PetriGraph *graph, const PetriLoop *loop)
{
  for (const PetriNode *phi = loop->header->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    if (is_new (phi->inputs[1]) && !petri_loop_is_invariant (loop, phi->inputs[1])
        && !are_from_one_place (phi->inputs[0], phi->inputs[1]) && stays_within (graph, loop, phi)
        && stays_within (graph, loop, phi->inputs[1]))
      return TRUE;
  return FALSE;
}

gboolean
petri_peel_loop (PetriGraph *graph)
{
  for (guint i = 0; i < graph->loop_count; i++)
    {
      const PetriLoop *loop = graph->loops[i];

      if (loop->iterations >= MIN_ITERATIONS && loop->header->frequency >= MIN_FREQUENCY
          && petri_loop_find_sole_exit (graph, loop, MAX_NODES) && would_gain (graph, loop))
        {
          PetriLoopCopy copies[2];

          petri_loop_peel (graph, loop, copies, 1);
          return TRUE;
        }
    }
  return FALSE;
}
