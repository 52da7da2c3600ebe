/* Expands the boxes that escape analysis has left: each is taken from the cache, or allocated. */
#include "passes/passes.h"

#define CACHED_SHARE 0.5F

static PetriNode *
append (PetriGraph *graph, PetriBlock *block, PetriIrOp op, PetriType type, guint input_count,
        PetriNode *const *inputs)
{
  PetriNode *node = petri_node_new (graph, op, type, input_count, inputs);

  petri_node_insert (node, block, NULL);
  return node;
}

static PetriNode *
load_cached (PetriGraph *graph, PetriBlock *block, const PetriNode *box, PetriNode *index)
{
  PetriNode *cached = append (graph, block, PETRI_IR_LOAD, PETRI_TYPE_REFERENCE, 2,
                              (PetriNode *[]){ box->inputs[1], index });

  cached->access = petri_access_for_element (PETRI_TYPE_REFERENCE);
  cached->stamp = box->stamp;
  return cached;
}

static PetriNode *
allocate (PetriGraph *graph, PetriBlock *block, const PetriNode *box)
{
  PetriNode *object = append (graph, block, PETRI_IR_NEW, PETRI_TYPE_REFERENCE, 0, NULL);

  object->klass = box->stamp.klass;
  object->stamp = box->stamp;
  object->state = box->state;
  append (graph, block, PETRI_IR_STORE, PETRI_TYPE_VOID, 3,
          (PetriNode *[]){ object, petri_constant_int (graph, 0), box->inputs[0] })
      ->access = box->access;
  return object;
}

/* Returns the block that has what followed @box. */
static PetriBlock *
expand (PetriGraph *graph, PetriNode *box)
{
  PetriBlock *head = box->block;
  PetriBlock *rest = petri_block_split (graph, box);
  PetriBlock *small = petri_block_new (graph);
  PetriBlock *large = petri_block_new (graph);

  petri_node_resolve_inputs (box);
  PetriNode *index = petri_emit_immediate ((PetriCursor){ graph, head }, PETRI_IR_SUB,
                                           box->inputs[0], PETRI_LOWEST_CACHED_BOX);
  PetriNode *count =
      petri_constant (graph, index->type, petri_array_get_length (*box->inputs[1]->root));
  append (graph, head, PETRI_IR_BRANCH, PETRI_TYPE_VOID, 2, (PetriNode *[]){ index, count })
      ->condition = PETRI_IF_BELOW;
  petri_block_link (graph, head, small, CACHED_SHARE);
  petri_block_link (graph, head, large, 1 - CACHED_SHARE);

  PetriNode *phi = petri_block_add_phi (graph, rest, PETRI_TYPE_REFERENCE, 2);
  phi->stamp = box->stamp;
  phi->inputs[0] = load_cached (graph, small, box, index);
  phi->inputs[1] = allocate (graph, large, box);
  petri_block_jump (graph, small, rest);
  petri_block_jump (graph, large, rest);
  petri_node_replace (box, phi);
  return rest;
}

gboolean
petri_expand_boxes (PetriGraph *graph)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < graph->block_count; i++)
    for (PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
      if (node->op == PETRI_IR_BOX)
        {
          node = expand (graph, node)->first;
          changed = TRUE;
        }
  return changed;
}
