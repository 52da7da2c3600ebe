/* How many of a loop's iterations may be made with vectors: those that are sure to pass every
 * bound, and none if arrays overlap. It is worked out once, ahead of the loop. */
#include "passes/vector-body.h"

typedef struct
{
  const PetriVectorPlan *plan;
  PetriCursor at;
  PetriNode **firsts; /* by node: its value in the first iteration */
  PetriNode *count;   /* so far */
} Limiter;

static PetriNode *
number (const Limiter *self, gint64 value)
{
  return petri_constant_long (self->at.graph, value);
}

static PetriNode *
add (const Limiter *self, PetriNode *value, gint64 addend)
{
  return petri_emit_immediate (self->at, PETRI_IR_ADD, value, addend);
}

static void
require (Limiter *self, PetriCondition condition, PetriNode *a, PetriNode *b)
{
  self->count = petri_emit_select (self->at, (PetriRelation){ condition, a, b }, self->count,
                                   number (self, 0));
}

/* As a long. */
static PetriNode *
find_first (const Limiter *self, PetriNode *value)
{
  return petri_emit_convert (
      self->at, PETRI_TYPE_LONG,
      petri_vector_evaluate (self->plan->loop, self->at, self->firsts, value));
}

/* Counts only the iterations in which the int @value is from @low to @high. */
static void
keep_within (Limiter *self, PetriNode *value, PetriNode *low, PetriNode *high)
{
  gint32 step = petri_plan_get_step (self->plan, value);
  PetriNode *first = find_first (self, value);
  PetriNode *room = step > 0 ? petri_emit_binary (self->at, PETRI_IR_SUB, high, first)
                             : petri_emit_binary (self->at, PETRI_IR_SUB, first, low);
  PetriNode *count =
      petri_emit_immediate (self->at, PETRI_IR_DIV, add (self, room, ABS (step)), ABS (step));

  self->count = petri_emit_select (self->at, (PetriRelation){ PETRI_IF_LESS, count, self->count },
                                   count, self->count);
  require (self, PETRI_IF_LESS_OR_EQUAL, step > 0 ? low : first, step > 0 ? first : high);
}

static void
apply_bound (Limiter *self, PetriRelation test)
{
  PetriNode *limit = find_first (self, test.b);

  if (petri_plan_get_step (self->plan, test.a) == 0)
    require (self, PETRI_IF_GREATER, limit, number (self, test.a->stamp.high));
  else if (test.condition == PETRI_IF_GREATER || test.condition == PETRI_IF_GREATER_OR_EQUAL)
    keep_within (self, test.a, add (self, limit, test.condition == PETRI_IF_GREATER),
                 number (self, G_MAXINT32));
  else
    keep_within (self, test.a, number (self, test.condition == PETRI_IF_BELOW ? 0 : G_MININT32),
                 add (self, limit, -(test.condition != PETRI_IF_LESS_OR_EQUAL)));
}

static void
limit_access (Limiter *self, const PetriNode *access)
{
  gint64 most = G_MAXINT32 >> petri_access_get_element_scale (access);

  /* An offset that has no range check must not wrap round. */
  if (petri_access_is_off_heap (access))
    keep_within (self, petri_access_count_elements (access), number (self, -most),
                 number (self, most));
  else if (petri_plan_is_look_up (self->plan, access))
    require (self, PETRI_IF_GREATER_OR_EQUAL,
             petri_emit_unary (self->at, PETRI_IR_ARRAY_LENGTH, PETRI_TYPE_INT, access->inputs[0]),
             petri_constant_int (self->at.graph, (gint32) petri_look_up_get_length (access)));
}

/* In bytes, from its array's start or else from address zero. */
static PetriNode *
find_first_place (const Limiter *self, const PetriNode *access)
{
  PetriNode *offset = petri_emit_immediate (self->at, PETRI_IR_SHL,
                                            find_first (self, petri_access_count_elements (access)),
                                            petri_access_get_element_scale (access));

  return petri_access_is_off_heap (access)
             ? petri_emit_binary (self->at, PETRI_IR_ADD, access->inputs[0], offset)
             : offset;
}

/* See petri_plan_has_known_overlap (), which has settled the accesses that move together. */
static void
rule_out_overlap (Limiter *self, const PetriNode *a, const PetriNode *b)
{
  gint64 step = petri_plan_get_access_step (self->plan, a);
  PetriNode *if_apart = self->count;

  if (step != petri_plan_get_access_step (self->plan, b))
    self->count = number (self, 0);
  else
    {
      PetriNode *lead =
          petri_emit_binary (self->at, PETRI_IR_SUB, find_first_place (self, step > 0 ? b : a),
                             find_first_place (self, step > 0 ? a : b));
      gint64 reach = ABS (step) * petri_plan_count_step_iterations (self->plan)
                     << petri_access_get_element_scale (a);

      require (self, PETRI_IF_ABOVE_OR_EQUAL, add (self, lead, -1), number (self, reach - 1));
    }
  if (!petri_access_is_off_heap (a))
    self->count =
        petri_emit_select (self->at, (PetriRelation){ PETRI_IF_EQUAL, a->inputs[0], b->inputs[0] },
                           self->count, if_apart);
}

PetriNode *
petri_vector_count_iterations (PetriGraph *graph, const PetriVectorPlan *plan)
{
  Limiter self = { plan, petri_loop_get_entry_cursor (graph, plan->loop),
                   petri_graph_allocate (graph, PetriNode *, plan->fact_count),
                   petri_constant_long (graph, G_MAXINT64) };

  for (PetriNode *phi = plan->loop->header->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    self.firsts[phi->id] = phi->inputs[0];
  for (guint i = 0; i < plan->body_count; i++)
    {
      const PetriNode *node = plan->body[i];

      if (petri_plan_get_role (plan, node) == PETRI_ROLE_BOUND)
        apply_bound (&self, petri_loop_get_test (plan->loop, node));
      else if (petri_node_is_access (node))
        limit_access (&self, node);
      for (guint j = 0; j < i; j++)
        if (petri_accesses_may_conflict (plan->body[j], node)
            && !petri_accesses_move_together (plan->body[j], node))
          rule_out_overlap (&self, plan->body[j], node);
    }
  return add (&self, self.count, -plan->leaves_one);
}
