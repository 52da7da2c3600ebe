/* Merges the range checks of a[i], a[i + 1], a[i + 2] and so on into two, of the lowest index and
 * the highest. They are made at the first, and if one fails the interpreter finds which to throw.
 */
#include "ir/traps.h"
#include "passes/effects.h"
#include "passes/passes.h"

#define MAX_DISTANCE 200 /* in nodes, from the first check */

typedef struct
{
  PetriNode *root;
  PetriNode *length;
  gint64 lowest;
  gint64 highest;
  guint count;
  const PetriNode *last;
} Group;

/* FALSE unless @node is a range check that can be moved. */
static gboolean
read_check (const PetriNode *node, PetriLinearIndex *index, PetriNode **length)
{
  if (node->op != PETRI_IR_GUARD || node->trap.reason != PETRI_REASON_RANGE_CHECK
      || node->assumes_failure
      || (node->condition != PETRI_IF_BELOW && node->condition != PETRI_IF_ABOVE))
    return FALSE;
  *index = petri_index_split (node->inputs[node->condition == PETRI_IF_ABOVE]);
  *length = node->inputs[node->condition == PETRI_IF_BELOW];
  return (*length)->stamp.low >= 0;
}

static gboolean
is_member (const Group *self, const PetriNode *node, gint64 *addend)
{
  PetriLinearIndex index = { NULL };
  PetriNode *length = NULL;
  gboolean is_check = read_check (node, &index, &length);

  *addend = index.addend;
  return is_check && index.root == self->root && length == self->length;
}

/* What follows a call, or a branch that has become a guard, may be reached only when the indices
 * are good. */
static Group
gather (const PetriNode *first, PetriLinearIndex index, PetriNode *length)
{
  Group self = { index.root, length, index.addend, index.addend };
  gint64 addend;

  for (guint i = 0; first != NULL && i < MAX_DISTANCE; first = first->next, i++)
    if (is_member (&self, first, &addend))
      {
        self.lowest = MIN (self.lowest, addend);
        self.highest = MAX (self.highest, addend);
        self.count++;
        self.last = first;
      }
    else if (petri_node_has (first, PETRI_TRAIT_SAFEPOINT)
             || (first->op == PETRI_IR_GUARD && first->trap.reason == PETRI_REASON_UNREACHED))
      break;
  return self;
}

/* Returns the index that it checks. */
static PetriNode *
add_check (PetriCursor at, const Group *group, gint64 addend, PetriTrap trap)
{
  PetriNode *guard = petri_node_copy (at.graph, at.next);
  PetriNode *index = group->root != NULL
                         ? petri_emit_immediate (at, PETRI_IR_ADD, group->root, addend)
                         : petri_constant_int (at.graph, (gint32) addend);

  petri_node_set_test (
      guard,
      petri_relation_simplify (at.graph, (PetriRelation){ PETRI_IF_BELOW, index, group->length }));
  guard->trap = trap;
  petri_node_insert (guard, at.block, at.next);
  return index;
}

/* The lowest index is now known not to be negative, so the others can be offsets from it. */
static void
rebase (const Group *group, PetriNode *node, PetriNode *lowest)
{
  if (!petri_node_is_access (node) || node->access.flags != PETRI_PLACE_ELEMENT)
    return;

  PetriLinearIndex index = petri_index_split (node->inputs[1]);
  if (index.root == group->root && index.addend >= group->lowest && index.addend <= group->highest)
    {
      node->inputs[1] = lowest;
      node->access.offset += (gint32) ((index.addend - group->lowest) << node->access.scale);
    }
}

/* Afterwards @first is gone, and its .previous is the check of the highest index. */
static gboolean
merge_from (PetriGraph *graph, PetriNode *first)
{
  PetriTrap trap = { first->trap.method, first->trap.bci, PETRI_REASON_MERGED_CHECK };
  PetriCursor at = { graph, first->block, first };
  PetriLinearIndex index;
  PetriNode *length;

  if (!read_check (first, &index, &length))
    return FALSE;

  Group group = gather (first, index, length);
  gboolean needs_lowest = group.root != NULL || group.lowest < 0;
  if (group.count <= 1U + needs_lowest || !petri_graph_may_speculate (graph, trap))
    return FALSE;

  PetriNode *lowest = needs_lowest ? add_check (at, &group, group.lowest, trap) : NULL;
  gboolean is_past_last = FALSE;
  add_check (at, &group, group.highest, trap);
  for (PetriNode *node = first; node != NULL && !(is_past_last && node->op == PETRI_IR_GUARD);
       node = node->next)
    {
      if (is_member (&group, node, &index.addend))
        petri_node_remove (node);
      else if (group.root != NULL)
        rebase (&group, node, lowest);
      is_past_last |= node == group.last;
    }
  return TRUE;
}

gboolean
petri_merge_checks (PetriGraph *graph)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < graph->block_count; i++)
    for (PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
      if (node->op == PETRI_IR_GUARD && merge_from (graph, node))
        {
          changed = TRUE;
          node = node->previous;
        }
  return changed;
}
