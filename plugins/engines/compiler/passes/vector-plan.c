/* Finds the loops that the vectoriser can take: those with one path, whose iterations depend on
 * each other only through totals. */
#include "passes/vector-accesses.h"
#include "target/target.h"

#define MAX_NODES 100
#define MAX_STEP (1 << 20)
#define MIN_ITERATIONS 8.0F
#define SMALLEST_VECTOR 16
#define MIN_WIDEST_STEPS 8.0F

/* Accesses that pick their lanes, and exits, cost too much for fewer lanes or steps than these. */
#define MIN_PICKED_LANES 8
#define MIN_STEPS_TO_EXIT 4.0F
#define MIN_STORING_STEPS_TO_EXIT 8.0F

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

/* Of all the values that such a store is given, only the last can be seen. */
static gboolean
is_store_to_fixed_field (const PetriVectorPlan *self, const PetriNode *node)
{
  return node->op == PETRI_IR_STORE && node->access.field != NULL
         && petri_access_is_plain (&node->access) && node->access.type != PETRI_TYPE_REFERENCE
         && petri_loop_is_invariant (self->loop, node->inputs[0]);
}

/* The scalar loop stays, and keeps the object alive. */
static gboolean
keeps_fixed_object (const PetriVectorPlan *self, const PetriNode *node)
{
  return node->op == PETRI_IR_KEEP_ALIVE && petri_loop_is_invariant (self->loop, node->inputs[0]);
}

static gboolean
is_test (const PetriNode *node)
{
  return node->op == PETRI_IR_GUARD || node->op == PETRI_IR_BRANCH;
}

/* Each branch must lead out of the loop, so that its blocks form one path. */
static gboolean
list_body (PetriGraph *graph, PetriVectorPlan *self)
{
  for (guint i = self->loop->header->id; i < self->loop->end; i++)
    for (PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
      if (is_store_to_fixed_field (self, node))
        self->leaves_one = TRUE;
      else if (node->op != PETRI_IR_POLL && node->op != PETRI_IR_PHI && node->op != PETRI_IR_JUMP
               && !keeps_fixed_object (self, node))
        {
          if (!(petri_node_is_element_access (node) || petri_node_is_harmless (node)
                || petri_loop_may_leave_at (self->loop, node))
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

  return stride != 0 && ABS (stride) <= MAX_STEP;
}

/* What is combined with a stepping int must be known before the loop, where limits are found. */
static gint64
find_step (const PetriVectorPlan *self, const PetriNode *node)
{
  if (node->type != PETRI_TYPE_INT || node->input_count != 2)
    return 0;

  const PetriNode *right = node->inputs[1];
  gint64 a = petri_plan_get_step (self, node->inputs[0]), b = petri_plan_get_step (self, right);
  if ((a == 0 && !petri_loop_is_invariant (self->loop, node->inputs[0]))
      || (b == 0 && !petri_loop_is_invariant (self->loop, right)))
    return 0;
  switch (node->op)
    {
    case PETRI_IR_ADD:
      return a + b;
    case PETRI_IR_SUB:
      return a - b;
    case PETRI_IR_MUL:
      return petri_node_is_constant (right) ? a * right->bits : 0;
    case PETRI_IR_SHL:
      return petri_node_is_constant (right) ? a * ((gint64) 1 << (right->bits & 31)) : 0;
    default:
      return 0;
    }
}

static void
assign_roles (PetriVectorPlan *self)
{
  for (PetriNode *phi = self->loop->header->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    *get_facts (self, phi) = is_induction (phi)
                                 ? (PetriVectorFacts){ PETRI_ROLE_INDUCTION,
                                                       .step = (gint32) petri_phi_get_stride (phi) }
                                 : (PetriVectorFacts){ PETRI_ROLE_REDUCTION };
  for (guint i = 0; i < self->body_count; i++)
    {
      const PetriNode *node = self->body[i];
      guint count = petri_node_get_vector_op (node) != node->op ? 2 : node->input_count;
      gint64 step = find_step (self, node);

      get_facts (self, node)->step = ABS (step) <= MAX_STEP ? (gint32) step : 0;
      if (petri_node_is_access (node) && self->direction == 0)
        self->direction = CLAMP (petri_plan_get_access_step (self, node), -1, 1);
      for (guint j = 0; j < count; j++)
        {
          get_facts (self, node->inputs[j])->uses++;
          if (petri_plan_get_role (self, node->inputs[j]) != PETRI_ROLE_UNIFORM)
            get_facts (self, node)->role = PETRI_ROLE_VARYING;
        }
    }
  self->direction = self->direction ?: 1;
}

static gboolean
is_table_index (const PetriVectorPlan *self, const PetriNode *index)
{
  for (guint i = 0; i < self->body_count; i++)
    if (petri_plan_is_look_up (self, self->body[i]) && self->body[i]->inputs[1] == index)
      return TRUE;
  return FALSE;
}

static gboolean
is_bound (const PetriVectorPlan *self, const PetriNode *node)
{
  PetriRelation test = petri_loop_get_test (self->loop, node);

  if (!petri_loop_is_invariant (self->loop, test.b))
    return FALSE;
  if (petri_plan_get_step (self, test.a) != 0)
    return test.condition >= PETRI_IF_LESS && test.condition <= PETRI_IF_BELOW;
  return node->op == PETRI_IR_GUARD && test.condition == PETRI_IF_BELOW
         && is_table_index (self, test.a);
}

/* A step that meets an exit is left to the scalar loop, so it must not have stored anything. It has
 * read past that point, which is safe in an array, whose bounds are known. */
static gboolean
classify_tests (PetriVectorPlan *self)
{
  gboolean has_stored = self->leaves_one;
  gboolean is_off_heap = FALSE;
  gboolean is_bounded = FALSE;

  for (guint i = 0; i < self->body_count; i++)
    {
      const PetriNode *node = self->body[i];
      PetriVectorFacts *facts = get_facts (self, node);

      has_stored |= node->op == PETRI_IR_STORE;
      is_off_heap |= petri_node_is_access (node) && petri_access_is_off_heap (node);
      if (!is_test (node))
        continue;
      if (facts->role == PETRI_ROLE_UNIFORM || (has_stored && !is_bound (self, node)))
        return FALSE;
      facts->role = is_bound (self, node) ? PETRI_ROLE_BOUND : PETRI_ROLE_EXIT;
      facts->is_needed = facts->role == PETRI_ROLE_EXIT;
      self->has_exits |= facts->is_needed;
      is_bounded |= !facts->is_needed;
    }
  return is_bounded && !(self->has_exits && is_off_heap);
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

/* Goes backwards, so each node's users come first. @sole_store is NULL if all are needed. */
static void
mark_needed (const PetriVectorPlan *self, const PetriNode *sole_store)
{
  for (guint i = self->body_count; i-- > 0;)
    {
      const PetriNode *node = self->body[i];
      PetriVectorFacts *facts = get_facts (self, node);
      guint first = 0;

      facts->is_needed |= node == sole_store || (sole_store == NULL && node->op == PETRI_IR_STORE);
      if (!facts->is_needed || facts->role == PETRI_ROLE_UNIFORM)
        continue;
      for (guint end = petri_node_get_vector_inputs (node, &first); first < end; first++)
        get_facts (self, node->inputs[first])->is_needed = TRUE;
      if (petri_plan_is_look_up (self, node))
        get_facts (self, node->inputs[1])->is_needed = TRUE;
    }
}

/* The first copy's accesses are all that vectors make, so only they can get in each other's way. */
static void
drop_copies (PetriVectorPlan *self)
{
  guint kept = 0;

  for (guint i = 0; i < self->body_count; i++)
    if (!petri_node_is_access (self->body[i]) || get_facts (self, self->body[i])->is_needed
        || get_facts (self, self->body[i])->role == PETRI_ROLE_UNIFORM)
      self->body[kept++] = self->body[i];
  self->body_count = kept;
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
  if (petri_node_is_access (node) && !petri_plan_is_look_up (self, node))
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
    case PETRI_IR_GUARD:
    case PETRI_IR_BRANCH:
      return petri_target_picks_lanes ();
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

static PetriType
get_worked_type (const PetriVectorPlan *self, const PetriNode *node)
{
  if (petri_node_is_access (node))
    return node->access.type;
  return petri_plan_get_lane (self, is_test (node) ? node->inputs[0]->type : node->type);
}

/* Lowers the number of lanes to what accesses and exits allow. Returns whether enough are left. */
static gboolean
limit_lanes (PetriVectorPlan *self)
{
  gboolean picks = self->has_exits;
  float steps = MIN_STEPS_TO_EXIT;

  for (guint i = 0; i < self->body_count; i++)
    if (petri_node_is_access (self->body[i]))
      {
        self->lanes = MIN (self->lanes, petri_plan_get_most_lanes (self, self->body[i]));
        picks |= is_wide (self, self->body[i]) && petri_plan_get_spread (self, self->body[i]) != 1;
        if (self->body[i]->op == PETRI_IR_STORE)
          steps = MIN_STORING_STEPS_TO_EXIT;
      }
  while (self->has_exits && self->loop->iterations < steps * (float) self->lanes)
    self->lanes /= 2;
  return self->lanes >= (picks ? MIN_PICKED_LANES : self->copies);
}

/* For vectors of at most @size bytes. */
static gboolean
choose_lanes (PetriVectorPlan *self, guint size)
{
  float elements = self->loop->iterations * (float) self->copies;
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
      widest = MAX (widest, petri_type_get_size (get_worked_type (self, node)));
    }
  if (widest == 0)
    return FALSE;

  /* A short loop would leave most of its work to the scalar iterations that finish it off. An
   * ordered sum takes its lanes one by one, which only the common sizes allow. */
  if (has_ordered_sum (self) || elements * (float) widest < MIN_WIDEST_STEPS * (float) size)
    size = MIN (size, PETRI_COMMON_VECTOR_SIZE);
  while (size > SMALLEST_VECTOR && elements * (float) widest < 2.0F * (float) size)
    size /= 2;
  self->lanes = size / widest;
  return limit_lanes (self) && elements >= (float) self->lanes;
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

PetriVectorPlan *
petri_plan_vectors (PetriGraph *graph, const PetriLoop *loop)
{
  PetriVectorPlan plan = { loop, .copies = 1 };

  if (!petri_graph_may (graph, PETRI_OPTIMISE_VECTORISING) || petri_target_get_vector_size () == 0
      || loop->has_inner_loops || loop->iterations < MIN_ITERATIONS || !list_body (graph, &plan))
    return NULL;

  plan.fact_count = graph->node_count;
  plan.facts = petri_graph_allocate (graph, PetriVectorFacts, plan.fact_count);
  assign_roles (&plan);
  if (!classify_tests (&plan))
    return NULL;

  gboolean only_stores = !plan.has_exits;
  for (PetriNode *phi = loop->header->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    {
      only_stores &= is_induction (phi);
      if (!is_induction (phi) && !match_ordered_sum (&plan, phi) && !match_reduction (&plan, phi))
        return NULL;
    }
  mark_needed (&plan,
               only_stores && plan.direction > 0 ? petri_plan_find_copied_store (&plan) : NULL);
  if (plan.copies > 1)
    drop_copies (&plan);
  if (is_bound_by_sums (&plan))
    return NULL;
  for (guint size = petri_target_get_vector_size (); size >= SMALLEST_VECTOR; size /= 2)
    if (choose_lanes (&plan, size) && !petri_plan_has_known_overlap (&plan))
      return petri_arena_copy (&graph->arena, &plan, sizeof plan);
  return NULL;
}
