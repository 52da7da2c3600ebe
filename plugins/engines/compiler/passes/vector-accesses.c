/* The loads and stores of a loop that may get vectors. */
#include "passes/vector-accesses.h"
#include "target/target.h"

#define SMALLEST_TABLE 4

PetriNode *
petri_access_count_elements (const PetriNode *access)
{
  PetriNode *index = access->inputs[1];
  guint scale = petri_access_get_element_scale (access);

  if (!petri_access_is_off_heap (access))
    return index;
  if (index->op != PETRI_IR_CONVERT || index->inputs[0]->type != PETRI_TYPE_INT)
    return NULL;
  index = index->inputs[0];
  if (access->access.scale == scale)
    return index;
  return access->access.scale == 0 && index->op == PETRI_IR_SHL
                 && petri_node_is (index->inputs[1], scale)
             ? index->inputs[0]
             : NULL;
}

gboolean
petri_accesses_may_conflict (const PetriNode *first, const PetriNode *second)
{
  return petri_node_is_access (first) && petri_node_is_access (second)
         && (first->op == PETRI_IR_STORE || second->op == PETRI_IR_STORE)
         && ((petri_access_get_effects (&first->access)
              & petri_access_get_effects (&second->access))
             || (petri_access_is_off_heap (first) && petri_access_is_off_heap (second)));
}

gboolean
petri_node_is_element_access (const PetriNode *self)
{
  return petri_node_is_access (self) && self->access.order == PETRI_ORDER_PLAIN
         && self->access.type != PETRI_TYPE_REFERENCE
         && (self->access.flags == PETRI_PLACE_ELEMENT
             || (petri_access_is_off_heap (self) && self->access.type != PETRI_TYPE_BOOLEAN
                 && petri_access_count_elements (self) != NULL));
}

guint
petri_look_up_get_length (const PetriNode *load)
{
  const PetriClass *table = load->inputs[0]->stamp.klass;
  PetriStamp index = load->inputs[1]->stamp;

  /* The library also reads chars from arrays of bytes. */
  if (table == NULL || table->element_type != load->access.type || load->access.scale > 2)
    return 0;
  if (index.low < 0 || index.high >= PETRI_MAX_VECTOR_TABLE >> load->access.scale)
    return 0;
  return MAX (1U << g_bit_storage (index.high), SMALLEST_TABLE);
}

guint
petri_plan_get_most_lanes (const PetriVectorPlan *self, const PetriNode *access)
{
  gint32 spread = petri_plan_get_spread (self, access);
  guint scale = petri_access_get_element_scale (access);

  if (!petri_loop_is_invariant (self->loop, access->inputs[0]))
    return 0;
  if (spread == 1)
    return G_MAXUINT;
  if (petri_access_is_off_heap (access))
    return 0;

  /* A fixed element is read ahead of all tests. */
  if (petri_plan_get_role (self, access) == PETRI_ROLE_UNIFORM)
    return access->op == PETRI_IR_LOAD && !self->has_exits ? G_MAXUINT : 0;
  if (!petri_target_picks_lanes ())
    return 0;
  if (spread != 0)
    return PETRI_MAX_VECTOR_SIZE >> (scale + g_bit_storage (2 * ABS (spread) - 1) - 1);
  return access->op == PETRI_IR_LOAD && petri_look_up_get_length (access) != 0 ? G_MAXUINT : 0;
}

gboolean
petri_accesses_move_together (const PetriNode *first, const PetriNode *second)
{
  return first->inputs[0] == second->inputs[0]
         && petri_access_get_index (first).root == petri_access_get_index (second).root;
}

static gboolean
is_known_to_overlap (const PetriVectorPlan *self, const PetriNode *first, const PetriNode *second)
{
  gint32 step = petri_plan_get_access_step (self, first);

  if (petri_access_get_element_scale (first) != petri_access_get_element_scale (second))
    return TRUE;
  if (first->inputs[0] != second->inputs[0])
    return FALSE;
  if (step != petri_plan_get_access_step (self, second))
    return TRUE;

  gint64 lead = petri_access_get_index (second).addend - petri_access_get_index (first).addend;
  if (!petri_accesses_move_together (first, second))
    return FALSE;

  /* Such a load would be right, but must wait until the store has reached the cache. */
  if (second->op == PETRI_IR_LOAD && petri_plan_get_spread (self, second) != 1)
    return TRUE;

  gint32 pitch = step / (gint32) self->copies;
  return lead % pitch == 0 && lead / pitch > 0 && lead / pitch < self->lanes;
}

gboolean
petri_plan_has_known_overlap (const PetriVectorPlan *self)
{
  for (guint i = 0; i < self->body_count; i++)
    for (guint j = i + 1; j < self->body_count; j++)
      if (petri_accesses_may_conflict (self->body[i], self->body[j])
          && is_known_to_overlap (self, self->body[i], self->body[j]))
        return TRUE;
  return FALSE;
}
