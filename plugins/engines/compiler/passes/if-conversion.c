/* If-conversion: a branch that goes both ways, and only chooses between cheap values, becomes
 * selects, which cannot be mispredicted. */
#include "passes/passes.h"

#define MIN_PROBABILITY 0.1F
#define MAX_ARM_NODES 2
#define MAX_PHIS 2

static gboolean
is_cheap_arm (const PetriBlock *arm)
{
  guint count = 0;

  for (const PetriNode *node = arm->first; node != arm->last; node = node->next)
    if (++count > MAX_ARM_NODES || !petri_node_is_harmless (node) || node->op == PETRI_IR_CALL_PURE
        || node->op == PETRI_IR_DIV || node->op == PETRI_IR_REM)
      return FALSE;
  return arm->last->op == PETRI_IR_JUMP;
}

static gboolean
has_few_choices (const PetriBlock *merge, guint first, guint second)
{
  guint count = 0;

  for (const PetriNode *phi = merge->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    if (phi->inputs[first] != phi->inputs[second]
        && (++count > MAX_PHIS || petri_type_is_floating (phi->type)))
      return FALSE;
  return TRUE;
}

static void
empty_arm (const PetriBlock *arm, PetriCursor to)
{
  while (arm->first != arm->last)
    {
      PetriNode *node = arm->first;
      petri_node_remove (node);
      petri_node_insert (node, to.block, to.next);
    }
}

static gboolean
convert (PetriGraph *graph, PetriBlock *block)
{
  PetriNode *branch = block->last;

  if (branch->op != PETRI_IR_BRANCH || petri_condition_is_subtype_test (branch->condition))
    return FALSE;

  PetriBlock *if_so = block->successors[0];
  PetriBlock *if_not = block->successors[1];
  if (MIN (block->probabilities[0], block->probabilities[1]) < MIN_PROBABILITY
      || !is_cheap_arm (if_so) || !is_cheap_arm (if_not)
      || if_so->successors[0] != if_not->successors[0])
    return FALSE;

  PetriBlock *merge = if_so->successors[0];
  guint first = petri_block_get_predecessor_index (merge, if_so);
  guint second = petri_block_get_predecessor_index (merge, if_not);
  if (!has_few_choices (merge, first, second))
    return FALSE;

  PetriCursor here = { graph, block, branch };
  empty_arm (if_so, here);
  empty_arm (if_not, here);
  for (PetriNode *phi = merge->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    if (phi->inputs[first] != phi->inputs[second])
      phi->inputs[first] = petri_emit_select (here, petri_node_get_test (branch),
                                              phi->inputs[first], phi->inputs[second]);
  petri_block_keep_successor (block, if_so);
  return TRUE;
}

gboolean
petri_convert_branches (PetriGraph *graph)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < graph->block_count; i++)
    changed |= convert (graph, graph->blocks[i]);
  return changed;
}
