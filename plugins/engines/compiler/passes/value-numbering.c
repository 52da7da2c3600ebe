/* Value numbering: a pure node gives way to an equal one that dominates it. */
#include "passes/simplify.h"

#define MAX_PHIS_COMPARED 12

void
petri_numbering_start (PetriWalk *walk)
{
  /* The graph's nodes cannot fill it, and those that folding adds on the way are not entered. */
  walk->numbered_mask = (1U << g_bit_storage (walk->graph->node_count)) - 1;
  walk->numbered = petri_graph_allocate (walk->graph, PetriNode *, walk->numbered_mask + 1);
}

/* The inputs' order does not count, so that commuted nodes meet. */
static guint
hash_node (const PetriNode *node)
{
  guint64 hash = node->op;

  for (guint i = 0; i < node->input_count; i++)
    {
      guint64 key = node->inputs[i]->id;
      hash += (key + 1) * (key + 0x9e3779b9U) * 0x9e3779b97f4a7c15U;
    }
  return (guint) (hash >> 32) + node->op;
}

/* Of two nodes with one op. */
static gboolean
have_equal_details (const PetriNode *a, const PetriNode *b)
{
  if (a->op == PETRI_IR_CALL_PURE)
    return a->function->address == b->function->address;
  return a->index == b->index && a->condition == b->condition
         && a->holds_if_unordered == b->holds_if_unordered;
}

static gboolean
are_equal (const PetriNode *a, const PetriNode *b)
{
  if (a->op != b->op || a->type != b->type || !have_equal_details (a, b))
    return FALSE;
  if (petri_node_has (a, PETRI_TRAIT_COMMUTES) && a->inputs[0] == b->inputs[1]
      && a->inputs[1] == b->inputs[0])
    return TRUE;
  for (guint i = 0; i < a->input_count; i++)
    if (a->inputs[i] != b->inputs[i])
      return FALSE;
  return TRUE;
}

PetriNode *
petri_numbering_find (PetriWalk *walk, PetriNode *node)
{
  if (!petri_graph_may (walk->graph, PETRI_OPTIMISE_VALUE_NUMBERING))
    return node;

  guint index = hash_node (node) & walk->numbered_mask;
  while (walk->numbered[index] != NULL && !are_equal (walk->numbered[index], node))
    index = (index + 1) & walk->numbered_mask;

  PetriNode **entry = &walk->numbered[index];
  if (*entry == NULL || !petri_walk_has_passed (walk, (*entry)->block))
    *entry = node;
  return *entry;
}

PetriNode *
petri_numbering_find_phi (PetriWalk *walk, PetriNode *phi)
{
  PetriNode *other =
      petri_graph_may (walk->graph, PETRI_OPTIMISE_VALUE_NUMBERING) ? phi->previous : NULL;

  for (guint i = 0; other != NULL && i < MAX_PHIS_COMPARED; i++, other = other->previous)
    if (are_equal (other, phi))
      return other;
  return phi;
}
