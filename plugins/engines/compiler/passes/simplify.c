/* One walk over the graph that folds nodes, merges equal ones, and settles tests. */
#include "passes/simplify.h"
#include "passes/passes.h"

/* The node stays where it is, but nothing after it in its block. */
static void
turn_into_deoptimisation (PetriNode *guard)
{
  guard->op = PETRI_IR_DEOPTIMISE;
  guard->input_count = 0;
  guard->next = NULL;
  guard->block->last = guard;
  guard->block->loop_entry_state = NULL;
  petri_block_unlink (guard->block, NULL);
}

/* A way that does nothing but deoptimise is better as a guard, which can leave a loop. It arises
 * where a callee's branch has gone both ways, but never for this caller. */
static void
turn_into_guard (PetriWalk *self, PetriNode *branch)
{
  for (guint i = 0; i < 2; i++)
    {
      const PetriNode *exit = self->block->successors[i]->first;

      if (exit->op != PETRI_IR_DEOPTIMISE || exit->block->predecessor_count != 1)
        continue;

      PetriRelation test = petri_node_get_test (branch);
      PetriNode *guard = petri_node_new (self->graph, PETRI_IR_GUARD, PETRI_TYPE_VOID, 2, NULL);

      petri_node_set_test (guard, i == 0 ? petri_relation_negate (test) : test);
      guard->state = exit->state;
      guard->trap = exit->trap;
      guard->assumes_failure = TRUE;
      petri_node_insert (guard, self->block, branch);
      petri_conditions_learn (self, petri_node_get_test (guard));
      petri_block_keep_successor (self->block, self->block->successors[!i]);
      return;
    }
}

static void
visit_test (PetriWalk *self, PetriNode *node)
{
  PetriRelation test = petri_relation_simplify (self->graph, petri_node_get_test (node));
  PetriAnswer answer = petri_conditions_decide (self, test);

  petri_node_set_test (node, test);
  if (node->op == PETRI_IR_BRANCH)
    {
      if (answer != PETRI_MAYBE)
        petri_block_keep_successor (self->block, self->block->successors[answer == PETRI_NO]);
      else if (petri_graph_may (self->graph, PETRI_OPTIMISE_SPECULATION))
        turn_into_guard (self, node);
    }
  else if (answer == PETRI_YES)
    petri_node_remove (node);
  else if (answer == PETRI_NO)
    turn_into_deoptimisation (node);
  else
    petri_conditions_learn (self, test);
}

static void
visit_switch (PetriNode *node)
{
  guint successor = 0;

  if (!petri_node_is_constant (node->inputs[0]))
    return;
  for (guint i = 0; i < node->cases.count; i++)
    if (node->cases.items[i].key == node->inputs[0]->bits)
      successor = node->cases.items[i].successor;
  petri_block_keep_successor (node->block, node->block->successors[successor]);
}

static PetriNode *
find_simpler (PetriWalk *self, PetriNode *node)
{
  if (node->op == PETRI_IR_PHI)
    {
      petri_node_infer_stamp (node);
      return petri_phi_get_sole_input (node) ?: petri_numbering_find_phi (self, node);
    }

  PetriNode *simpler = petri_fold ((PetriCursor){ self->graph, self->block, node }, node);
  if (simpler != node)
    return simpler;
  if (!petri_node_has (node, PETRI_TRAIT_PURE))
    return petri_loads_visit (self, node);
  simpler = petri_conditions_simplify (self, node);
  return simpler != node ? simpler : petri_numbering_find (self, node);
}

static void
visit_node (PetriWalk *self, PetriNode *node)
{
  petri_node_resolve_inputs (node);
  if (node->op == PETRI_IR_GUARD || node->op == PETRI_IR_BRANCH)
    visit_test (self, node);
  else if (node->op == PETRI_IR_SWITCH)
    visit_switch (node);
  else
    {
      PetriNode *simpler = find_simpler (self, node);
      if (simpler != node)
        petri_node_replace (node, simpler);
    }
}

static gboolean
is_reachable (const PetriBlock *block)
{
  for (guint i = 0; i < block->predecessor_count; i++)
    if (block->predecessors[i]->id < block->id)
      return TRUE;
  return block->id == 0;
}

static void
learn_from_edge (PetriWalk *self, const PetriBlock *from)
{
  if (from->last->op != PETRI_IR_BRANCH)
    return;

  PetriRelation test = petri_node_get_test (from->last);
  petri_conditions_learn (self,
                          from->successors[0] == self->block ? test : petri_relation_negate (test));
}

static void
visit_block (PetriWalk *self, PetriBlock *block)
{
  self->block = self->dominators[block->dominator_depth] = block;
  if (!is_reachable (block))
    {
      petri_block_unlink (block, NULL);
      return;
    }

  if (block->predecessor_count == 1)
    learn_from_edge (self, block->predecessors[0]);
  petri_loads_enter_block (self);
  for (PetriNode *node = block->first; node != NULL; node = node->next)
    visit_node (self, node);
  petri_loads_leave_block (self);
}

/* A preorder of the dominator tree with siblings in the graph's order, so that a block still comes
 * after all of its predecessors but a latch. */
static PetriBlock **
list_in_tree_order (PetriGraph *graph)
{
  PetriBlock **order = petri_graph_allocate (graph, PetriBlock *, graph->block_count);
  guint32 *descendants = petri_graph_allocate (graph, guint32, graph->block_count);
  guint32 *next_places = petri_graph_allocate (graph, guint32, graph->block_count);

  for (guint i = graph->block_count; i-- > 1;)
    descendants[graph->blocks[i]->dominator->id] += descendants[i] + 1;
  for (guint i = 0; i < graph->block_count; i++)
    {
      PetriBlock *block = graph->blocks[i];
      guint32 place = i == 0 ? 0 : next_places[block->dominator->id];

      if (i != 0)
        next_places[block->dominator->id] += descendants[i] + 1;
      order[place] = block;
      next_places[i] = place + 1;
    }
  return order;
}

void
petri_simplify (PetriGraph *graph)
{
  PetriBlock **order = list_in_tree_order (graph);
  PetriWalk walk = { graph,
                     .dominators = petri_graph_allocate (graph, PetriBlock *, graph->block_count) };

  petri_numbering_start (&walk);
  petri_loads_start (&walk);
  for (guint i = 0; i < graph->block_count; i++)
    {
      petri_graph_poll (graph);
      visit_block (&walk, order[i]);
    }
}
