/* Unswitching. A loop that makes the same choice in every iteration becomes two loops, one for each
 * outcome, and the choice is made before them. */
#include "passes/loop-copies.h"

#define MAX_NODES 160
#define MIN_ITERATIONS 8.0F
#define MIN_FREQUENCY 8.0F

/* The block that ends with such a branch, and that most iterations pass; or NULL. */
static const PetriBlock *
find_choice (const PetriGraph *graph, const PetriLoop *loop)
{
  for (guint i = loop->header->id; i < loop->end; i++)
    {
      const PetriBlock *block = graph->blocks[i];
      const PetriNode *last = block->last;

      if (last->op == PETRI_IR_BRANCH && block->frequency >= loop->header->frequency / 2
          && petri_loop_is_invariant (loop, last->inputs[0])
          && petri_loop_is_invariant (loop, last->inputs[1])
          && petri_loop_contains (loop, block->successors[0])
          && petri_loop_contains (loop, block->successors[1]))
        return block;
    }
  return NULL;
}

static void
unswitch (PetriGraph *graph, const PetriLoop *loop, const PetriBlock *choice)
{
  PetriBlock *entry = petri_loop_get_entry (loop);
  PetriNode **values = petri_block_list_phi_inputs (graph, loop->header, 0);
  PetriNode *branch = petri_node_copy (graph, choice->last);
  PetriLoopCopy copies[2];

  petri_loop_make_copies (graph, loop, copies, 2);
  petri_node_insert (branch, entry, NULL);
  for (guint i = 0; i < 2; i++)
    {
      PetriBlock *way_in = petri_block_new (graph);
      PetriBlock *decided = copies[i].blocks[choice->id - loop->header->id];

      petri_block_link (graph, entry, way_in, choice->probabilities[i]);
      way_in->loop_entry_state = entry->loop_entry_state;
      petri_loop_copy_enter (graph, &copies[i], way_in, values);
      petri_block_keep_successor (decided, decided->successors[i]);
    }
  entry->loop_entry_state = NULL;
}

/* It takes one loop at a time, since copying leaves the graph out of order. */
gboolean
petri_unswitch_loop (PetriGraph *graph)
{
  for (guint i = 0; i < graph->loop_count; i++)
    {
      const PetriLoop *loop = graph->loops[i];
      const PetriBlock *choice = loop->iterations >= MIN_ITERATIONS
                                         && loop->header->frequency >= MIN_FREQUENCY
                                         && petri_loop_find_sole_exit (graph, loop, MAX_NODES)
                                     ? find_choice (graph, loop)
                                     : NULL;
      if (choice != NULL)
        {
          unswitch (graph, loop, choice);
          return TRUE;
        }
    }
  return FALSE;
}
