/* Recognises a loop that has been unrolled by hand:
 *
 *   for (i = 0; i < n; i += 2) { y[i] += a * x[i]; y[i + 1] += a * x[i + 1]; }
 *
 * Only the first copy of its statement is given vectors, whose lanes then do the others' work. The
 * stores must rise, so that each copy's loads precede all later copies' stores. */
#include "passes/vector-accesses.h"

#define MAX_COPIES 16
#define MAX_COMPARISONS 1000 /* a node with several users is compared for each */

typedef struct
{
  const PetriVectorPlan *plan;
  guint copies;
  guint comparisons;
} Matcher;

/* Whether @copy does what @node does, @distance elements further on. */
static gboolean
is_copy (Matcher *self, const PetriNode *node, const PetriNode *copy, gint64 distance)
{
  guint first = 0;

  if (petri_plan_get_role (self->plan, node) == PETRI_ROLE_UNIFORM)
    return copy == node;
  if (node->op != copy->op || node->type != copy->type || node->op == PETRI_IR_PHI
      || self->comparisons++ > MAX_COMPARISONS)
    return FALSE;
  if (petri_node_is_access (node))
    {
      if (petri_plan_get_access_step (self->plan, node) != (gint32) self->copies
          || petri_access_is_off_heap (node) || node->access.type != copy->access.type
          || !petri_accesses_move_together (node, copy)
          || petri_access_get_index (copy).addend
                 != petri_access_get_index (node).addend + distance)
        return FALSE;
      first = 2;
    }
  else if (node->index != copy->index || node->condition != copy->condition
           || node->holds_if_unordered != copy->holds_if_unordered)
    return FALSE;
  for (guint i = first; i < node->input_count; i++)
    if (!is_copy (self, node->inputs[i], copy->inputs[i], distance))
      return FALSE;
  return TRUE;
}

const PetriNode *
petri_plan_find_copied_store (PetriVectorPlan *self)
{
  const PetriNode *stores[MAX_COPIES];
  Matcher matcher = { self };

  for (guint i = 0; i < self->body_count; i++)
    if (self->body[i]->op == PETRI_IR_STORE)
      {
        if (matcher.copies == MAX_COPIES)
          return NULL;
        stores[matcher.copies++] = self->body[i];
      }
  if (matcher.copies < 2 || __builtin_popcount (matcher.copies) != 1)
    return NULL;
  for (guint i = 1; i < matcher.copies; i++)
    if (!is_copy (&matcher, stores[0], stores[i], i))
      return NULL;
  self->copies = matcher.copies;
  return stores[0];
}
