/* Moving the constant of an index like i + 1 into the address's offset. It comes last, since the
 * other passes take all elements of an array to have one offset. */
#include "passes/effects.h"
#include "passes/passes.h"

#define MAX_ADDEND 4096

static gboolean
fold_offset (PetriNode *node)
{
  PetriNode *index = petri_node_resolve (node->inputs[1]);

  if (index->op != PETRI_IR_ADD || index->type != PETRI_TYPE_INT)
    return FALSE;

  /* The sum is in range, so if its other term is not negative, nothing has wrapped round. */
  petri_node_resolve_inputs (index);
  const PetriNode *addend = index->inputs[1];
  if (!petri_node_is_constant (addend) || ABS (addend->bits) > MAX_ADDEND
      || index->inputs[0]->stamp.low < 0)
    return FALSE;
  node->inputs[1] = index->inputs[0];
  node->access.offset += (gint32) (addend->bits * (1 << node->access.scale));
  return TRUE;
}

gboolean
petri_fold_offsets (PetriGraph *graph)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < graph->block_count; i++)
    for (PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
      if (petri_node_is_access (node) && (node->access.flags & PETRI_PLACE_ELEMENT))
        changed |= fold_offset (node);
  return changed;
}
