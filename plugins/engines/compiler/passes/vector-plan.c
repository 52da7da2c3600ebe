/* Finds the loops that the vectoriser can take: counted ones without branches or checks, whose
 * iterations depend on each other only through totals. */
#include "passes/vector-plan.h"
#include "passes/effects.h"
#include "target/target.h"

#define MAX_NODES 100
#define MAX_ADDEND (1 << 20)
#define MIN_ITERATIONS 8.0F
#define SMALLEST_VECTOR 16
#define MIN_WIDEST_STEPS 8.0F

static PetriVectorFacts *
get_facts (const PetriVectorPlan *self, const PetriNode *node)
{
  return &self->facts[node->id];
}

PetriIrOp
petri_node_get_vector_op (const PetriNode *node)
{
  if (node->op != PETRI_IR_SELECT || node->condition < PETRI_IF_LESS
      || node->condition > PETRI_IF_LESS_OR_EQUAL
      || !petri_target_supports_lanes (PETRI_IR_MIN, node->type, node->type))
    return node->op;

  PetriNode *const *inputs = node->inputs;
  gboolean is_less = node->condition == PETRI_IF_LESS || node->condition == PETRI_IF_LESS_OR_EQUAL;
  if (inputs[0] == inputs[2] && inputs[1] == inputs[3])
    return is_less ? PETRI_IR_MIN : PETRI_IR_MAX;
  if (inputs[0] == inputs[3] && inputs[1] == inputs[2])
    return is_less ? PETRI_IR_MAX : PETRI_IR_MIN;
  return node->op;
}

static gboolean
is_shift (const PetriNode *node)
{
  return node->op >= PETRI_IR_SHL && node->op <= PETRI_IR_ROTATE_LEFT;
}

guint
petri_node_get_vector_inputs (const PetriNode *node, guint *first)
{
  *first = petri_node_is_access (node) ? 2 : 0;
  if (is_shift (node) && petri_node_is_constant (node->inputs[1]))
    return 1;
  return petri_node_get_vector_op (node) != node->op ? 2 : node->input_count;
}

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

PetriLinearIndex
petri_access_get_index (const PetriNode *access)
{
  PetriNode *index = petri_access_count_elements (access);

  if (index->op == PETRI_IR_ADD && petri_node_is_constant (index->inputs[1])
      && ABS (index->inputs[1]->bits) <= MAX_ADDEND)
    return (PetriLinearIndex){ index->inputs[0], index->inputs[1]->bits };
  return (PetriLinearIndex){ index, 0 };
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

/* Of all the values that such a store is given, only the last can be seen. */
static gboolean
is_store_to_fixed_field (const PetriVectorPlan *self, const PetriNode *node)
{
  return node->op == PETRI_IR_STORE && node->access.field != NULL
         && petri_access_is_plain (&node->access) && node->access.type != PETRI_TYPE_REFERENCE
         && petri_loop_is_invariant (self->loop, node->inputs[0]);
}

static gboolean
is_element_access (const PetriNode *node)
{
  return petri_node_is_access (node) && node->access.order == PETRI_ORDER_PLAIN
         && node->access.type != PETRI_TYPE_REFERENCE
         && (node->access.flags == PETRI_PLACE_ELEMENT
             || (petri_access_is_off_heap (node) && node->access.type != PETRI_TYPE_BOOLEAN
                 && petri_access_count_elements (node) != NULL));
}

/* The scalar loop stays, and keeps the object alive. */
static gboolean
keeps_fixed_object (const PetriVectorPlan *self, const PetriNode *node)
{
  return node->op == PETRI_IR_KEEP_ALIVE && petri_loop_is_invariant (self->loop, node->inputs[0]);
}

static gboolean
list_body (PetriGraph *graph, PetriVectorPlan *self)
{
  const PetriNode *test = self->counted.test;
  const PetriBlock *latch = petri_loop_get_latch (self->loop);
  const PetriBlock *body = self->counted.is_tested_last ? test->block : latch;

  if (test->block != self->loop->header
      || (test->previous->op != PETRI_IR_PHI && !self->counted.is_tested_last)
      || self->loop->end - test->block->id != (test->op == PETRI_IR_BRANCH ? 2 : 1))
    return FALSE;

  self->leaves_one = self->counted.is_tested_last;
  for (PetriNode *node = body->first; node != body->last; node = node->next)
    if (is_store_to_fixed_field (self, node))
      self->leaves_one = TRUE;
    else if (node->op != PETRI_IR_POLL && node->op != PETRI_IR_PHI && node != test
             && !keeps_fixed_object (self, node))
      {
        if (!(is_element_access (node) || petri_node_is_harmless (node))
            || self->body_count == MAX_NODES)
          return FALSE;
        petri_arena_append (&graph->arena, self->body, self->body_count, node);
      }
  return TRUE;
}

static gboolean
is_induction (const PetriNode *phi)
{
  gint64 stride = petri_phi_get_stride (phi);

  return stride != 0 && ABS (stride) <= MAX_ADDEND;
}

static void
assign_roles (const PetriVectorPlan *self)
{
  for (PetriNode *phi = self->loop->header->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    get_facts (self, phi)->role = is_induction (phi) ? PETRI_ROLE_INDUCTION : PETRI_ROLE_REDUCTION;
  for (guint i = 0; i < self->body_count; i++)
    {
      const PetriNode *node = self->body[i];
      guint count = petri_node_get_vector_op (node) != node->op ? 2 : node->input_count;

      for (guint j = 0; j < count; j++)
        {
          get_facts (self, node->inputs[j])->uses++;
          if (petri_plan_get_role (self, node->inputs[j]) != PETRI_ROLE_UNIFORM)
            get_facts (self, node)->role = PETRI_ROLE_VARYING;
        }
    }
}

/* Follows the total from @node back to @phi. Nothing else may use it on the way. */
static gboolean
trace_reduction (const PetriVectorPlan *self, const PetriNode *phi, const PetriNode *node)
{
  if (get_facts (self, node)->uses != (node != phi->inputs[1]))
    return FALSE;
  if (node == phi)
    return TRUE;
  if (petri_plan_get_role (self, node) != PETRI_ROLE_VARYING)
    return FALSE;

  PetriIrOp op = node->op == PETRI_IR_SUB ? PETRI_IR_ADD : petri_node_get_vector_op (node);
  for (guint i = 0; op == get_facts (self, phi)->reduction && i < 2 - (node->op == PETRI_IR_SUB);
       i++)
    if (trace_reduction (self, phi, node->inputs[i]))
      {
        get_facts (self, node)->role = PETRI_ROLE_REDUCTION;
        return TRUE;
      }
  return FALSE;
}

static gboolean
match_reduction (const PetriVectorPlan *self, const PetriNode *phi)
{
  const PetriNode *last = phi->inputs[1];
  PetriIrOp op = last->op == PETRI_IR_SUB ? PETRI_IR_ADD : petri_node_get_vector_op (last);

  get_facts (self, phi)->reduction = op;
  get_facts (self, last)->is_needed = TRUE;
  return petri_type_is_integer (phi->type)
         && (op == PETRI_IR_ADD || (op >= PETRI_IR_AND && op <= PETRI_IR_XOR) || op == PETRI_IR_MIN
             || op == PETRI_IR_MAX)
         && trace_reduction (self, phi, last);
}

static gboolean
match_ordered_sum (const PetriVectorPlan *self, const PetriNode *phi)
{
  const PetriNode *sum = phi->inputs[1];

  if (!petri_type_is_floating (phi->type) || (sum->op != PETRI_IR_ADD && sum->op != PETRI_IR_SUB)
      || (sum->inputs[0] != phi && sum->inputs[1] != phi) || get_facts (self, phi)->uses != 1
      || get_facts (self, sum)->uses != 0
      || petri_plan_get_role (self, petri_sum_get_term (phi)) != PETRI_ROLE_VARYING)
    return FALSE;
  get_facts (self, phi)->role = PETRI_ROLE_ORDERED_SUM;
  get_facts (self, phi)->is_needed = get_facts (self, petri_sum_get_term (phi))->is_needed = TRUE;
  return TRUE;
}

static gboolean
follows_counter (const PetriVectorPlan *self, const PetriNode *index)
{
  if (petri_plan_get_role (self, index) == PETRI_ROLE_INDUCTION)
    return petri_phi_get_stride (index) == self->counted.stride;
  if (petri_plan_get_role (self, index) != PETRI_ROLE_VARYING
      || (index->op != PETRI_IR_ADD && index->op != PETRI_IR_SUB))
    return FALSE;

  /* Its other term must be known before the loop, where overlaps are looked for. */
  guint varying =
      index->op == PETRI_IR_ADD && petri_loop_is_invariant (self->loop, index->inputs[0]);
  return petri_loop_is_invariant (self->loop, index->inputs[!varying])
         && follows_counter (self, index->inputs[varying]);
}

/* Goes backwards, so each node's users come first. Returns FALSE at an access that cannot be wide.
 */
static gboolean
mark_needed (const PetriVectorPlan *self)
{
  for (guint i = self->body_count; i-- > 0;)
    {
      const PetriNode *node = self->body[i];
      PetriVectorFacts *facts = get_facts (self, node);
      guint first = 0;

      facts->is_needed |= node->op == PETRI_IR_STORE;
      if (petri_node_is_access (node)
          && !(petri_loop_is_invariant (self->loop, node->inputs[0])
               && (follows_counter (self, petri_access_count_elements (node))
                   || (node->op == PETRI_IR_LOAD && !petri_access_is_off_heap (node)
                       && facts->role == PETRI_ROLE_UNIFORM))))
        return FALSE;
      if (facts->is_needed && facts->role != PETRI_ROLE_UNIFORM)
        for (guint end = petri_node_get_vector_inputs (node, &first); first < end; first++)
          get_facts (self, node->inputs[first])->is_needed = TRUE;
    }
  return TRUE;
}

static gboolean
is_wide (const PetriVectorPlan *self, const PetriNode *node)
{
  return get_facts (self, node)->is_needed && get_facts (self, node)->role != PETRI_ROLE_UNIFORM;
}

/* The bytes of each int that @node needs to be right: all four, unless its result's low bits follow
 * from its inputs' low bits alone. */
static guint
count_needed_bytes (const PetriVectorPlan *self, const PetriNode *node)
{
  if (petri_node_is_access (node))
    return MIN (petri_type_get_size (node->access.type), 4);
  if (node->type != PETRI_TYPE_INT || get_facts (self, node)->role == PETRI_ROLE_REDUCTION)
    return 4;
  switch (node->op)
    {
    case PETRI_IR_ADD:
    case PETRI_IR_SUB:
    case PETRI_IR_NEG:
    case PETRI_IR_AND ... PETRI_IR_XOR:
    case PETRI_IR_TRUNCATE:
      return 1;
    case PETRI_IR_MUL:
      return 2;
    case PETRI_IR_SHL:
      return petri_node_is_constant (node->inputs[1]) ? 2 : 4;
    default:
      return 4;
    }
}

static gboolean
is_supported (const PetriVectorPlan *self, const PetriNode *node)
{
  PetriIrOp op = petri_node_get_vector_op (node);
  PetriType lane = petri_plan_get_lane (self, node->type);
  PetriType from = node->input_count > 0 ? node->inputs[0]->type : lane;

  switch (op)
    {
    case PETRI_IR_LOAD:
    case PETRI_IR_STORE:
    case PETRI_IR_NEG: /* the vectoriser makes these from others */
    case PETRI_IR_ABS:
    case PETRI_IR_TRUNCATE:
    case PETRI_IR_REINTERPRET:
      return TRUE;
    case PETRI_IR_ROTATE_LEFT:
      return petri_node_is_constant (node->inputs[1]);
    case PETRI_IR_SELECT:
      if (from == PETRI_TYPE_REFERENCE || node->condition > PETRI_IF_LESS_OR_EQUAL
          || petri_type_get_size (from) != petri_type_get_size (lane))
        return FALSE;
      break;
    case PETRI_IR_DIV:
    case PETRI_IR_REM:
      if (lane == PETRI_TYPE_INT)
        return TRUE;
      break;
    case PETRI_IR_SHR:
      if (lane == PETRI_TYPE_LONG)
        return petri_node_is_constant (node->inputs[1]);
      G_GNUC_FALLTHROUGH;
    default:
      if (is_shift (node) && lane != PETRI_TYPE_INT && !petri_node_is_constant (node->inputs[1]))
        return FALSE;
    }
  return petri_target_supports_lanes (op, lane, from);
}

static gboolean
has_ordered_sum (const PetriVectorPlan *self)
{
  for (PetriNode *phi = self->loop->header->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    if (get_facts (self, phi)->role == PETRI_ROLE_ORDERED_SUM)
      return TRUE;
  return FALSE;
}

/* For vectors of at most @size bytes. */
static gboolean
choose_lanes (PetriVectorPlan *self, guint size)
{
  guint int_size = 1;
  guint widest = 0;

  for (guint i = 0; i < self->body_count; i++)
    if (is_wide (self, self->body[i]))
      int_size = MAX (int_size, count_needed_bytes (self, self->body[i]));
  self->int_lane = int_size == 1   ? PETRI_TYPE_BYTE
                   : int_size == 2 ? PETRI_TYPE_SHORT
                                   : PETRI_TYPE_INT;

  for (guint i = 0; i < self->body_count; i++)
    {
      const PetriNode *node = self->body[i];

      if (!is_wide (self, node))
        continue;
      if (!is_supported (self, node))
        return FALSE;
      if (!petri_target_supports_widest_lanes (petri_node_get_vector_op (node), node->type,
                                               node->inputs[0]->type))
        size = MIN (size, PETRI_COMMON_VECTOR_SIZE);
      widest = MAX (widest, petri_node_divides_as_doubles (node) ? sizeof (double) : int_size);
      widest = MAX (widest, petri_type_get_size (petri_node_is_access (node)
                                                     ? node->access.type
                                                     : petri_plan_get_lane (self, node->type)));
    }
  if (widest == 0)
    return FALSE;

  /* A short loop would leave most of its work to the scalar iterations that finish it off. An
   * ordered sum takes its lanes one by one, which only the common sizes allow. */
  if (has_ordered_sum (self)
      || self->loop->iterations * (float) widest < MIN_WIDEST_STEPS * (float) size)
    size = MIN (size, PETRI_COMMON_VECTOR_SIZE);
  while (size > SMALLEST_VECTOR && self->loop->iterations * (float) widest < 2.0F * (float) size)
    size /= 2;
  self->lanes = size / widest;
  return self->loop->iterations >= (float) self->lanes;
}

/* Each addition to an ordered sum waits for the last, so only slower work gains from vectors. */
static gboolean
is_bound_by_sums (const PetriVectorPlan *self)
{
  for (guint i = 0; i < self->body_count; i++)
    if (is_wide (self, self->body[i])
        && (self->body[i]->op == PETRI_IR_DIV || self->body[i]->op == PETRI_IR_SQRT))
      return FALSE;
  return has_ordered_sum (self);
}

/* A vector step makes an earlier access for all its iterations before a later one for any. That is
 * wrong if the later one runs a little ahead, as in a[i + 1] = a[i]. Where that cannot be told yet,
 * the vectoriser tests for it. */
static gboolean
has_known_overlap (const PetriVectorPlan *self)
{
  for (guint i = 0; i < self->body_count; i++)
    for (guint j = i + 1; j < self->body_count; j++)
      {
        const PetriNode *first = self->body[i], *second = self->body[j];

        if (!petri_accesses_may_conflict (first, second))
          continue;
        if (petri_access_get_element_scale (first) != petri_access_get_element_scale (second))
          return TRUE;
        if (first->inputs[0] != second->inputs[0])
          continue;

        PetriLinearIndex a = petri_access_get_index (first), b = petri_access_get_index (second);
        gint64 lead = (b.addend - a.addend) * self->counted.stride;

        if (petri_plan_get_role (self, first) == PETRI_ROLE_UNIFORM
            || petri_plan_get_role (self, second) == PETRI_ROLE_UNIFORM
            || (a.root == b.root && lead > 0 && lead < self->lanes))
          return TRUE;
      }
  return FALSE;
}

PetriVectorPlan *
petri_plan_vectors (PetriGraph *graph, const PetriLoop *loop)
{
  PetriVectorPlan plan = { loop };

  if (!petri_graph_may (graph, PETRI_OPTIMISE_VECTORISING) || petri_target_get_vector_size () == 0
      || loop->end - loop->header->id > 2 || loop->iterations < MIN_ITERATIONS
      || !petri_loop_find_counter (loop, &plan.counted) || ABS (plan.counted.stride) != 1
      || !list_body (graph, &plan))
    return NULL;

  plan.fact_count = graph->node_count;
  plan.facts = petri_graph_allocate (graph, PetriVectorFacts, plan.fact_count);
  assign_roles (&plan);
  for (PetriNode *phi = loop->header->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    if (!is_induction (phi) && !match_ordered_sum (&plan, phi) && !match_reduction (&plan, phi))
      return NULL;
  if (!mark_needed (&plan) || is_bound_by_sums (&plan))
    return NULL;
  for (guint size = petri_target_get_vector_size (); size >= SMALLEST_VECTOR; size /= 2)
    if (choose_lanes (&plan, size) && !has_known_overlap (&plan))
      return petri_arena_copy (&graph->arena, &plan, sizeof plan);
  return NULL;
}
