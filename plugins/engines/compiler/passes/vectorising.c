/* Loop vectorisation. At the top of each iteration, the loop may now run ahead:
 *
 *   for (; i < n; i++)
 *     {
 *       if (enough iterations are left that may have vectors)
 *         do a strip of them with vectors, four steps at a time and then one; and test i again
 *       the body, with its poll
 *     }
 *
 * So the old body finishes off, and lets pauses happen between strips. A strip has no safepoint,
 * and leaves a store to a field to the old body. So too all that follows a step which meets an
 * exit.
 */
#include "passes/vector-body.h"

#define STRIP_LENGTH 16384
#define STEPS_AT_A_TIME 4
#define MAX_UNROLLED_NODES 25
#define MIN_ALIGNED_STEPS 12U

typedef struct
{
  PetriVectorWriter writer;
  PetriGraph *graph;
  const PetriVectorPlan *plan;
  PetriNode **phis; /* the loop's own */
  guint phi_count;
  PetriNode *left; /* iterations that may have vectors, where this strip starts */
  PetriNode *done; /* iterations of this strip */
} Vectoriser;

static PetriVectorFacts
get_facts (const Vectoriser *self, const PetriNode *phi)
{
  return self->plan->facts[phi->id];
}

static PetriType
get_lane (const Vectoriser *self, const PetriNode *phi)
{
  return petri_plan_get_lane (self->plan, phi->type);
}

/* An idempotent total starts with its value in every lane. A sum starts at zero, and has its value
 * added afterwards. */
static gboolean
starts_at_zero (PetriIrOp reduction)
{
  return reduction == PETRI_IR_ADD || reduction == PETRI_IR_XOR;
}

static PetriNode *
start_vector (const Vectoriser *self, const PetriNode *phi)
{
  const PetriVectorWriter *writer = &self->writer;
  PetriVectorFacts facts = get_facts (self, phi);
  PetriType lane = get_lane (self, phi);

  if (facts.role == PETRI_ROLE_ORDERED_SUM)
    return writer->scalars[phi->id];
  if (facts.role == PETRI_ROLE_REDUCTION && starts_at_zero (facts.reduction))
    return petri_vector_broadcast (writer, lane, petri_constant (self->graph, phi->type, 0));
  if (facts.role == PETRI_ROLE_REDUCTION)
    return petri_vector_broadcast (writer, lane, writer->scalars[phi->id]);

  gint direction = self->plan->direction;
  PetriNode *first = petri_emit_immediate (
      writer->before, PETRI_IR_ADD, writer->scalars[phi->id],
      direction > 0 ? 0 : petri_phi_get_stride (phi) * (self->plan->lanes - 1));
  PetriNode *inputs[] = { petri_vector_broadcast (writer, lane, first),
                          petri_vector_add (writer, writer->before, PETRI_IR_IOTA, lane, 0, NULL) };
  inputs[1]->index = (gint32) (petri_phi_get_stride (phi) * direction);
  return petri_vector_add (writer, writer->before, PETRI_IR_ADD, lane, 2, inputs);
}

static PetriNode *
take_lane (const PetriVectorWriter *writer, PetriType type, PetriNode *vector, guint index)
{
  PetriNode *node = petri_vector_add (writer, writer->here, PETRI_IR_LANE, type, 1, &vector);

  node->type = type;
  node->stamp = petri_stamp_for_type (type);
  node->index = (gint32) index;
  return node;
}

static PetriNode *
add_in_order (const Vectoriser *self, const PetriNode *phi)
{
  const PetriVectorWriter *writer = &self->writer;
  const PetriNode *step = phi->inputs[1];
  PetriNode *total = writer->vectors[phi->id];

  for (guint i = 0; i < self->plan->lanes; i++)
    {
      PetriNode *term = take_lane (writer, phi->type, writer->vectors[petri_sum_get_term (phi)->id],
                                   self->plan->direction > 0 ? i : self->plan->lanes - 1 - i);

      total = step->inputs[0] == phi ? petri_emit_binary (writer->here, step->op, total, term)
                                     : petri_emit_binary (writer->here, step->op, term, total);
    }
  return total;
}

static PetriNode *
advance_vector (const Vectoriser *self, const PetriNode *phi)
{
  const PetriVectorWriter *writer = &self->writer;

  if (get_facts (self, phi).role == PETRI_ROLE_ORDERED_SUM)
    return add_in_order (self, phi);
  if (get_facts (self, phi).role == PETRI_ROLE_REDUCTION)
    return writer->vectors[phi->inputs[1]->id];

  PetriNode *step =
      petri_constant_int (self->graph, (gint32) (petri_phi_get_stride (phi) * self->plan->lanes));
  PetriNode *inputs[] = { writer->vectors[phi->id],
                          petri_vector_broadcast (writer, get_lane (self, phi), step) };
  return petri_vector_add (writer, writer->here, PETRI_IR_ADD, get_lane (self, phi), 2, inputs);
}

/* The phi's value after the strip. */
static PetriNode *
finish (const Vectoriser *self, const PetriNode *phi)
{
  const PetriVectorWriter *writer = &self->writer;
  PetriCursor at = writer->here;
  PetriVectorFacts facts = get_facts (self, phi);
  PetriNode *start = writer->scalars[phi->id];
  PetriNode *total = writer->vectors[phi->id];

  if (facts.role == PETRI_ROLE_ORDERED_SUM)
    return total;
  if (facts.role == PETRI_ROLE_INDUCTION)
    return petri_emit_binary (
        at, PETRI_IR_ADD, start,
        petri_emit_immediate (at, PETRI_IR_MUL, petri_emit_convert (at, PETRI_TYPE_INT, self->done),
                              petri_phi_get_stride (phi)));
  for (guint8 lanes = (guint8) self->plan->lanes / 2; lanes > 0; lanes /= 2)
    {
      PetriNode *upper = petri_vector_add (writer, at, PETRI_IR_UPPER_HALF, phi->type, 1, &total);

      total = petri_vector_add (writer, at, facts.reduction, phi->type, 2,
                                (PetriNode *[]){ total, upper });
      upper->lanes = total->lanes = lanes;
    }
  total = take_lane (writer, phi->type, total, 0);
  return starts_at_zero (facts.reduction) ? petri_emit_binary (at, facts.reduction, start, total)
                                          : total;
}

static PetriNode *
add_phi (const Vectoriser *self, PetriBlock *header, PetriNode *first)
{
  PetriNode *phi = petri_block_add_phi (self->graph, header, first->type, 2);

  phi->inputs[0] = first;
  phi->inputs[1] = phi; /* until the other value has been made */
  phi->lane = first->lane;
  phi->lanes = first->lanes;
  return phi;
}

/* A loop that makes @steps steps at a time while they fit in @length iterations. */
static void
write_loop (Vectoriser *self, PetriNode *length, guint steps, float probability)
{
  PetriVectorWriter *writer = &self->writer;
  PetriNode **carried = petri_graph_allocate (self->graph, PetriNode *, self->phi_count);
  gint64 stride = (gint64) steps * petri_plan_count_step_iterations (self->plan);
  PetriNode *last = petri_emit_immediate (writer->before, PETRI_IR_SUB, length, stride);
  PetriBlock *header = petri_block_new (self->graph);
  PetriBlock *next[2];

  petri_block_jump (self->graph, writer->here.block, header);
  self->done = add_phi (self, header, self->done);
  for (guint i = 0; i < self->phi_count; i++)
    if (get_facts (self, self->phis[i]).is_needed)
      carried[i] = writer->vectors[self->phis[i]->id] =
          add_phi (self, header, writer->vectors[self->phis[i]->id]);
  petri_vector_branch ((PetriCursor){ self->graph, header },
                       (PetriRelation){ PETRI_IF_LESS_OR_EQUAL, self->done, last }, probability,
                       next);

  writer->here.block = next[0];
  PetriNode *moved = self->plan->direction > 0 ? self->done
                                               : petri_emit_unary (writer->here, PETRI_IR_NEG,
                                                                   PETRI_TYPE_LONG, self->done);
  for (guint step = 0; step < steps; step++)
    {
      petri_vector_write_step (writer, moved, step * petri_plan_count_step_iterations (self->plan));
      for (guint i = 0; i < self->phi_count; i++)
        if (carried[i] != NULL)
          carried[i]->inputs[1] = writer->vectors[self->phis[i]->id] =
              advance_vector (self, self->phis[i]);
    }
  self->done->inputs[1] = petri_emit_immediate (writer->here, PETRI_IR_ADD, self->done, stride);
  petri_block_jump (self->graph, writer->here.block, header);

  writer->here.block = next[1];
  for (guint i = 0; i < self->phi_count; i++)
    if (carried[i] != NULL)
      writer->vectors[self->phis[i]->id] = carried[i];
}

/* The loop is about to end after an exit, so no iteration is left for vectors. */
static void
join_exits (Vectoriser *self)
{
  PetriVectorWriter *writer = &self->writer;
  PetriBlock *join = petri_block_new (self->graph);
  PetriNode *left =
      petri_block_add_phi (self->graph, join, PETRI_TYPE_LONG, writer->exit_count + 1);

  petri_block_jump (self->graph, writer->here.block, join);
  left->inputs[0] = self->left;
  for (guint i = 0; i < writer->exit_count; i++)
    {
      petri_block_jump (self->graph, writer->exits[i], join);
      left->inputs[i + 1] = petri_constant_long (self->graph, 0);
    }
  self->left = left;
  writer->here.block = join;
}

static void
write_strip (Vectoriser *self, PetriBlock *block)
{
  const PetriVectorPlan *plan = self->plan;
  PetriVectorWriter *writer = &self->writer;

  writer->here = (PetriCursor){ self->graph, petri_block_new (self->graph) };
  petri_block_jump (self->graph, block, writer->here.block);

  PetriCursor at = writer->before = (PetriCursor){ self->graph, block, block->last };
  PetriNode *most = petri_constant_long (self->graph, STRIP_LENGTH);
  PetriNode *length =
      petri_emit_select (at, (PetriRelation){ PETRI_IF_LESS, self->left, most }, self->left, most);

  self->done = petri_constant_long (self->graph, 0);
  for (guint i = 0; i < self->phi_count; i++)
    if (get_facts (self, self->phis[i]).is_needed)
      writer->vectors[self->phis[i]->id] = start_vector (self, self->phis[i]);
  if (plan->body_count <= MAX_UNROLLED_NODES && !plan->has_exits
      && plan->loop->iterations
             >= (float) (2 * STEPS_AT_A_TIME * petri_plan_count_step_iterations (plan)))
    write_loop (self, length, STEPS_AT_A_TIME, 0.95F);
  write_loop (self, length, 1, 0.8F);
  if (plan->has_exits)
    join_exits (self);
}

/* A store that straddles two cache lines is slow. So in a long loop the scalar iterations go on
 * until the first store's vectors are aligned: till then, this says that none are left. */
static PetriNode *
wait_for_alignment (const Vectoriser *self, PetriCursor at)
{
  const PetriVectorPlan *plan = self->plan;
  const PetriNode *store = NULL;

  for (guint i = plan->body_count; i-- > 0;)
    if (plan->body[i]->op == PETRI_IR_STORE && petri_plan_get_spread (plan, plan->body[i]) == 1)
      store = plan->body[i];

  /* Waiting takes longer the more lanes there are, and each step gains the same. */
  if (store == NULL
      || plan->loop->iterations < (float) (MAX (MIN_ALIGNED_STEPS, plan->lanes) * plan->lanes))
    return self->left;

  gint64 size = petri_type_get_size (store->access.type);
  PetriNode **scalars = petri_arena_copy (&self->graph->arena, self->writer.scalars,
                                          plan->fact_count * sizeof (PetriNode *));
  PetriNode *address =
      petri_emit_immediate (at, PETRI_IR_ADD, petri_vector_locate (plan->loop, at, scalars, store),
                            store->access.offset + (plan->direction > 0 ? 0 : size));
  PetriRelation is_aligned = { PETRI_IF_EQUAL,
                               petri_emit_immediate (at, PETRI_IR_AND, address,
                                                     (plan->lanes - plan->copies) * size),
                               petri_constant_long (self->graph, 0) };
  return petri_emit_select (at, is_aligned, self->left, petri_constant_long (self->graph, 0));
}

/* The loop's phis move down to where the strip rejoins it, so that their users need no change. New
 * ones take their place at the top. */
static void
vectorise (PetriGraph *graph, const PetriVectorPlan *plan)
{
  Vectoriser self = { { plan,
                        .vectors = petri_graph_allocate (graph, PetriNode *, plan->fact_count),
                        .scalars = petri_graph_allocate (graph, PetriNode *, plan->fact_count) },
                      graph,
                      plan };
  PetriBlock *header = plan->loop->header;
  PetriCursor top = { graph, header };
  PetriBlock *next[2];

  for (PetriNode *phi = header->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    petri_arena_append (&graph->arena, self.phis, self.phi_count, phi);

  /* After a strip, a field is out of date until the old body has stored to it. */
  for (guint i = 0; i < plan->body_count; i++)
    plan->body[i]->assumes_failure |= plan->leaves_one && plan->body[i]->op == PETRI_IR_GUARD;

  PetriNode *count = petri_vector_count_iterations (graph, plan);
  PetriBlock *rest = petri_block_split (graph, self.phis[self.phi_count - 1]);
  rest->id = header->id; /* or its nodes would look invariant */
  for (guint i = 0; i < self.phi_count; i++)
    {
      PetriNode *phi = self.phis[i];

      petri_node_insert (self.writer.scalars[phi->id] = petri_node_copy (graph, phi), header, NULL);
      petri_node_remove (phi);
      petri_node_insert (phi, rest, rest->first);
    }

  PetriNode *left = self.left = add_phi (&self, header, count);
  petri_vector_branch (
      top,
      (PetriRelation){ PETRI_IF_GREATER_OR_EQUAL, wait_for_alignment (&self, top),
                       petri_constant_long (graph, petri_plan_count_step_iterations (plan)) },
      0.3F, next);
  write_strip (&self, next[0]);

  PetriNode *still_left = add_phi (&self, rest, left);
  still_left->inputs[1] = petri_emit_binary (self.writer.here, PETRI_IR_SUB, self.left, self.done);
  left->inputs[1] =
      petri_emit_immediate ((PetriCursor){ graph, rest, rest->last }, PETRI_IR_ADD, still_left, -1);
  for (guint i = 0; i < self.phi_count; i++)
    {
      PetriNode *phi = self.phis[i];

      phi->inputs[1] = finish (&self, phi);
      phi->inputs[0] = self.writer.scalars[phi->id];
    }
  petri_node_insert (petri_node_new (graph, PETRI_IR_END_VECTORS, PETRI_TYPE_VOID, 0, NULL),
                     self.writer.here.block, NULL);
  petri_block_jump (graph, next[1], rest);
  petri_block_jump (graph, self.writer.here.block, rest);

  /* Only a few scalar iterations are left. */
  for (guint i = 0; rest->successor_count == 2 && i < 2; i++)
    rest->probabilities[i] = petri_loop_contains (plan->loop, rest->successors[i]) ? 0.75F : 0.25F;
}

gboolean
petri_vectorise_loops (PetriGraph *graph)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < graph->loop_count; i++)
    {
      const PetriVectorPlan *plan = petri_plan_vectors (graph, graph->loops[i]);

      if (plan != NULL)
        vectorise (graph, plan);
      changed |= plan != NULL;
    }
  return changed;
}
