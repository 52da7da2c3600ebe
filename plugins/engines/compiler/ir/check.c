/* The graph checker: it holds a tidied graph to the promises of graph.h and ops.def. */
#include "ir/edit.h"

typedef struct
{
  PetriGraph *graph;
  const char *after_pass;
  gboolean *is_defined; /* by node: the walk has passed it */
  const PetriNode *node;
} Checker;

static void
require (const Checker *self, gboolean condition, const char *complaint)
{
  if (condition)
    return;

  g_autoptr (GString) text = g_string_new (NULL);
  petri_graph_write_text (self->graph, stderr);
  petri_node_describe (self->node, text);
  g_error ("after %s, %s: %s", self->after_pass, complaint, text->str);
}

static void
check_available (const Checker *self, const PetriNode *value, const PetriBlock *block)
{
  require (self, value->replacement == NULL, "a replaced node is used");
  require (self, value->op != PETRI_IR_NARROWED && value->type != PETRI_TYPE_VOID,
           "what is used is no value");
  if (petri_node_has (value, PETRI_TRAIT_FLOATING))
    return;
  require (self, value->block != NULL, "a removed node is used");
  require (self, petri_block_dominates (value->block, block), "a use is not dominated");
  require (self, self->node->op == PETRI_IR_PHI || self->is_defined[value->id],
           "a use comes before its definition");
}

static void
check_state_value (const Checker *self, const PetriNode *value)
{
  const PetriState *state = self->node->state;
  gboolean is_described = value->op != PETRI_IR_VIRTUAL;

  check_available (self, value, self->node->block);
  for (guint i = 0; i < state->object_count; i++)
    is_described |= state->objects[i].identity == value;
  require (self, is_described, "a state lacks a virtual object");
}

static void
check_state (const Checker *self, const PetriState *top)
{
  for (const PetriState *state = top; state != NULL; state = state->caller)
    for (guint i = 0; i < petri_state_get_size (state); i++)
      if (state->values[i] != NULL)
        check_state_value (self, state->values[i]);
  for (guint i = 0; i < top->object_count; i++)
    for (guint j = 0; j < top->objects[i].field_count; j++)
      check_state_value (self, top->objects[i].values[j]);
}

static void
check_node (const Checker *self, const PetriNode *node, const PetriBlock *block)
{
  gboolean is_phi = node->op == PETRI_IR_PHI;
  gboolean has_test =
      node->op == PETRI_IR_BRANCH || node->op == PETRI_IR_GUARD || node->op == PETRI_IR_SELECT;
  gboolean needs_state = petri_node_has (node, PETRI_TRAIT_SAFEPOINT) || node->op == PETRI_IR_GUARD
                         || node->op == PETRI_IR_DEOPTIMISE;

  require (self, node->block == block, "a node names another block");
  require (self, petri_node_has (node, PETRI_TRAIT_ENDS_BLOCK) == (node == block->last),
           "a block ends in the wrong place");
  require (self,
           needs_state == (node->state != NULL) || node->op == PETRI_IR_BRANCH
               || node->op == PETRI_IR_SWITCH,
           "a state is missing or needless");
  require (self, !is_phi || node->input_count == block->predecessor_count,
           "a phi does not match its block");
  require (self, !is_phi || node->previous == NULL || node->previous->op == PETRI_IR_PHI,
           "a phi does not lead its block");
  require (self, !has_test || node->inputs[0]->type == node->inputs[1]->type, "a test mixes types");
  require (self,
           node->op != PETRI_IR_TRY
               || (node->previous != NULL && petri_node_has (node->previous, PETRI_TRAIT_THROWS)),
           "a try follows nothing that throws");

  for (guint i = 0; i < node->input_count; i++)
    {
      check_available (self, node->inputs[i], is_phi ? block->predecessors[i] : block);
      require (self, node->inputs[i]->op != PETRI_IR_VIRTUAL, "a virtual object is used");
      require (self, !is_phi || node->inputs[i]->type == node->type, "a phi mixes types");
    }
  if (node->state != NULL)
    check_state (self, node->state);
}

static void
check_edges (const Checker *self, const PetriBlock *block)
{
  for (guint i = 0; i < block->successor_count; i++)
    {
      const PetriBlock *successor = block->successors[i];
      guint index = petri_block_get_predecessor_index (successor, block);

      require (self, block->successor_count == 1 || successor->predecessor_count == 1,
               "an edge is critical");
      require (self,
               successor->id > block->id
                   || (petri_block_is_loop_header (successor) && index == 1
                       && petri_loop_contains (successor->loop, block)),
               "a backward edge closes no loop");
    }
}

void
petri_graph_check (PetriGraph *self, const char *after_pass)
{
  Checker checker = { self, after_pass, petri_graph_allocate (self, gboolean, self->node_count) };

  for (guint i = 0; i < self->block_count; i++)
    {
      for (const PetriNode *node = self->blocks[i]->first; node != NULL; node = node->next)
        {
          checker.node = node;
          check_node (&checker, node, self->blocks[i]);
          checker.is_defined[node->id] = TRUE;
        }
      check_edges (&checker, self->blocks[i]);
    }
}
