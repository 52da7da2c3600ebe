/* The vector form of each node of a loop. */
#include "passes/vector-body.h"
#include "target/target.h"

/* The accesses to one array whose indices have one root. No object moves during the vector loops,
 * so they share a raw pointer. */
typedef struct PetriStream
{
  const PetriNode *array;
  PetriLinearIndex first;
  guint scale;
  PetriNode *pointer; /* to that first index's element, where the loops start */
} Stream;

static PetriNode *
add (PetriCursor at, PetriIrOp op, PetriType type, guint input_count, PetriNode *const *inputs)
{
  PetriNode *node = petri_node_new (at.graph, op, type, input_count, inputs);

  petri_node_insert (node, at.block, at.next);
  return node;
}

void
petri_vector_branch (PetriCursor at, PetriRelation test, float probability, PetriBlock **successors)
{
  PetriNode *node = petri_node_new (at.graph, PETRI_IR_BRANCH, PETRI_TYPE_VOID, 2, NULL);

  petri_node_set_test (node, test);
  petri_node_insert (node, at.block, NULL);
  for (guint i = 0; i < 2; i++)
    petri_block_link (at.graph, at.block, successors[i] = petri_block_new (at.graph),
                      i == 0 ? probability : 1 - probability);
}

PetriNode *
petri_vector_add (const PetriVectorWriter *self, PetriCursor at, PetriIrOp op, PetriType lane,
                  guint input_count, PetriNode *const *inputs)
{
  PetriNode *node =
      add (at, op, op == PETRI_IR_STORE ? PETRI_TYPE_VOID : PETRI_TYPE_VECTOR, input_count, inputs);

  node->lane = lane;
  node->lanes = (guint8) self->plan->lanes;
  return node;
}

PetriNode *
petri_vector_broadcast (const PetriVectorWriter *self, PetriType lane, PetriNode *scalar)
{
  for (PetriNode *node = self->before.block->first; node != self->before.next; node = node->next)
    if (node->op == PETRI_IR_BROADCAST && node->lane == lane && node->inputs[0] == scalar)
      return node;
  return petri_vector_add (self, self->before, PETRI_IR_BROADCAST, lane, 1, &scalar);
}

PetriNode *
petri_vector_evaluate (const PetriLoop *loop, PetriCursor at, PetriNode **scalars, PetriNode *node)
{
  if (petri_loop_is_invariant (loop, node))
    return node;
  if (scalars[node->id] == NULL)
    {
      PetriNode *copy = petri_node_copy (at.graph, node);

      for (guint i = 0; i < node->input_count; i++)
        copy->inputs[i] = petri_vector_evaluate (loop, at, scalars, node->inputs[i]);
      scalars[node->id] = petri_emit (at, copy);
    }
  return scalars[node->id];
}

PetriNode *
petri_vector_locate (const PetriLoop *loop, PetriCursor at, PetriNode **scalars,
                     const PetriNode *access)
{
  PetriNode *index =
      petri_vector_evaluate (loop, at, scalars, petri_access_count_elements (access));
  PetriNode *offset =
      petri_emit_immediate (at, PETRI_IR_SHL, petri_emit_convert (at, PETRI_TYPE_LONG, index),
                            petri_access_get_element_scale (access));
  PetriNode *base = petri_access_is_off_heap (access)
                        ? access->inputs[0]
                        : add (at, PETRI_IR_ADDRESS, PETRI_TYPE_LONG, 1, access->inputs);

  return petri_emit_binary (at, PETRI_IR_ADD, base, offset);
}

static PetriNode *
evaluate (const PetriVectorWriter *self, PetriNode *node)
{
  return petri_vector_evaluate (self->plan->loop, self->before, self->scalars, node);
}

static PetriNode *
get_vector (const PetriVectorWriter *self, PetriNode *node)
{
  if (petri_plan_get_role (self->plan, node) != PETRI_ROLE_UNIFORM)
    return self->vectors[node->id];
  return petri_vector_broadcast (self, petri_plan_get_lane (self->plan, node->type),
                                 evaluate (self, node));
}

static const Stream *
find_stream (PetriVectorWriter *self, const PetriNode *access)
{
  PetriLinearIndex index = petri_access_get_index (access);
  PetriCursor at = self->before;

  for (guint i = 0; i < self->stream_count; i++)
    if (self->streams[i].array == access->inputs[0] && self->streams[i].first.root == index.root
        && self->streams[i].scale == petri_access_get_element_scale (access))
      return &self->streams[i];

  Stream stream = { access->inputs[0], index, petri_access_get_element_scale (access),
                    petri_vector_locate (self->plan->loop, at, self->scalars, access) };
  petri_arena_append (&at.graph->arena, self->streams, self->stream_count, stream);
  return &self->streams[self->stream_count - 1];
}

static PetriNode *
write_access (PetriVectorWriter *self, const PetriNode *node, PetriNode *moved, guint further)
{
  const Stream *stream = find_stream (self, node);
  gint64 step = petri_plan_get_access_step (self->plan, node);
  gint64 distance = petri_access_get_index (node).addend - stream->first.addend
                    + step * (further + (self->plan->direction > 0 ? 0 : self->plan->lanes - 1));
  PetriNode *inputs[] = { stream->pointer,
                          petri_emit_immediate (self->here, PETRI_IR_MUL, moved,
                                                step * self->plan->direction),
                          node->op == PETRI_IR_STORE ? get_vector (self, node->inputs[2]) : NULL };
  PetriNode *access =
      petri_vector_add (self, self->here, node->op,
                        petri_plan_get_lane (self->plan, petri_type_widen (node->access.type)),
                        node->input_count, inputs);

  access->spread = (gint8) petri_plan_get_spread (self->plan, node);
  access->access = node->access;
  access->access.scale = (guint8) stream->scale;
  access->access.offset += (gint32) (distance * (1 << stream->scale));
  return access;
}

static PetriNode *
combine (const PetriVectorWriter *self, PetriIrOp op, PetriType lane, PetriNode *a, PetriNode *b)
{
  return petri_vector_add (self, self->here, op, lane, 2, (PetriNode *[]){ a, b });
}

static PetriNode *
splat (const PetriVectorWriter *self, PetriType lane, gint64 bits)
{
  return petri_vector_broadcast (self, lane,
                                 petri_constant (self->here.graph, petri_type_widen (lane), bits));
}

static PetriNode *
shift (const PetriVectorWriter *self, PetriIrOp op, PetriType lane, PetriNode *value, gint64 count)
{
  gint64 mask = lane == PETRI_TYPE_LONG ? 63 : 31;

  return combine (self, op, lane, value,
                  petri_constant_int (self->here.graph, (gint32) (count & mask)));
}

static PetriNode *
write_shift (const PetriVectorWriter *self, const PetriNode *node, PetriType lane, PetriNode *value)
{
  PetriNode *count = node->inputs[1];

  if (node->op == PETRI_IR_ROTATE_LEFT)
    return combine (self, PETRI_IR_OR, lane, shift (self, PETRI_IR_SHL, lane, value, count->bits),
                    shift (self, PETRI_IR_USHR, lane, value, -count->bits));
  if (node->op == PETRI_IR_SHR && lane == PETRI_TYPE_LONG)
    return combine (
        self, PETRI_IR_SUB, lane,
        shift (self, PETRI_IR_USHR, lane,
               combine (self, PETRI_IR_XOR, lane, value, splat (self, lane, G_MININT64)),
               count->bits),
        splat (self, lane, (gint64) ((guint64) G_MININT64 >> (count->bits & 63))));
  if (petri_node_is_constant (count))
    return shift (self, node->op, lane, value, count->bits);
  return combine (
      self, node->op, lane, value,
      combine (self, PETRI_IR_AND, lane, get_vector (self, count), splat (self, lane, 31)));
}

static PetriNode *
write_truncation (const PetriVectorWriter *self, PetriType type, PetriType lane, PetriNode *value)
{
  gint64 dropped = 8 * ((gint64) petri_type_get_size (lane) - petri_type_get_size (type));

  if (dropped <= 0)
    return value;
  if (type == PETRI_TYPE_CHAR)
    return combine (self, PETRI_IR_AND, lane, value, splat (self, lane, G_MAXUINT16));
  return shift (self, PETRI_IR_SHR, lane, shift (self, PETRI_IR_SHL, lane, value, dropped),
                dropped);
}

static gboolean
fits_int (const PetriNode *node)
{
  return petri_stamp_is_within (node->stamp, petri_stamp_for_type (PETRI_TYPE_INT));
}

/* Where only the low halves are multiplied, it is with their signs, so a high half is one more if
 * its low one is negative. */
static PetriNode *
write_long_product (const PetriVectorWriter *self, const PetriNode *node, PetriNode *const *factors)
{
  const PetriType lane = PETRI_TYPE_LONG;
  PetriNode *product = combine (self, PETRI_IR_MUL, lane, factors[0], factors[1]);

  for (guint i = 0; i < 2 && !petri_target_multiplies_whole_longs (); i++)
    if (!fits_int (node->inputs[i]))
      {
        PetriNode *raised =
            combine (self, PETRI_IR_ADD, lane, factors[i], splat (self, lane, 1U << 31));
        PetriNode *cross = combine (self, PETRI_IR_MUL, lane,
                                    shift (self, PETRI_IR_USHR, lane, raised, 32), factors[!i]);

        product = combine (self, PETRI_IR_ADD, lane, product,
                           shift (self, PETRI_IR_SHL, lane, cross, 32));
      }
  return product;
}

static PetriNode *
convert (const PetriVectorWriter *self, PetriType from, PetriType to, PetriNode *value)
{
  PetriNode *node = petri_vector_add (self, self->here, PETRI_IR_CONVERT, to, 1, &value);

  node->index = from;
  return node;
}

/* The divisor is positive. A shift rounds down, so a negative dividend is raised first. */
static PetriNode *
write_quotient (const PetriVectorWriter *self, const PetriNode *node, PetriNode *a, PetriNode *b)
{
  const PetriType lane = PETRI_TYPE_INT;
  const PetriType real = PETRI_TYPE_DOUBLE;

  if (petri_node_divides_as_doubles (node))
    return convert (self, real, lane,
                    combine (self, PETRI_IR_DIV, real, convert (self, lane, real, a),
                             convert (self, lane, real, b)));

  gint count = __builtin_ctzll (node->inputs[1]->bits);
  PetriNode *bias =
      shift (self, PETRI_IR_USHR, lane, shift (self, PETRI_IR_SHR, lane, a, 31), -count);
  return shift (self, PETRI_IR_SHR, lane, combine (self, PETRI_IR_ADD, lane, a, bias), count);
}

static PetriNode *
choose (const PetriVectorWriter *self, PetriType lane, PetriCondition condition,
        PetriNode *const *inputs)
{
  PetriNode *node = petri_vector_add (self, self->here, PETRI_IR_SELECT, lane, 4, inputs);

  node->index = lane;
  node->condition = condition;
  node->holds_if_unordered = condition == PETRI_IF_NOT_EQUAL;
  return node;
}

/* Java gives the first NaN, and puts -0 below 0. */
static PetriNode *
write_extreme (const PetriVectorWriter *self, PetriIrOp op, PetriType lane, PetriNode *a,
               PetriNode *b)
{
  PetriNode *if_equal =
      combine (self, op == PETRI_IR_FLOAT_MIN ? PETRI_IR_OR : PETRI_IR_AND, lane, a, b);
  PetriNode *winner = choose (self, lane, PETRI_IF_EQUAL,
                              (PetriNode *[]){ a, b, if_equal, combine (self, op, lane, a, b) });

  return choose (self, lane, PETRI_IF_NOT_EQUAL, (PetriNode *[]){ a, a, a, winner });
}

static PetriNode *
write_operation (const PetriVectorWriter *self, const PetriNode *node)
{
  PetriType lane = petri_plan_get_lane (self->plan, node->type);
  gint64 sign = lane == PETRI_TYPE_DOUBLE ? G_MININT64 : G_MININT32;
  PetriNode *inputs[4] = { NULL };
  guint first = 0;
  guint count = petri_node_get_vector_inputs (node, &first);

  for (guint i = 0; i < count; i++)
    inputs[i] = get_vector (self, node->inputs[i]);
  switch (node->op)
    {
    case PETRI_IR_NEG:
      return petri_type_is_floating (lane)
                 ? combine (self, PETRI_IR_XOR, lane, inputs[0], splat (self, lane, sign))
                 : combine (self, PETRI_IR_SUB, lane, splat (self, lane, 0), inputs[0]);
    case PETRI_IR_ABS:
      return combine (self, PETRI_IR_AND, lane, inputs[0], splat (self, lane, ~sign));
    case PETRI_IR_SHL ... PETRI_IR_ROTATE_LEFT:
      return write_shift (self, node, lane, inputs[0]);
    case PETRI_IR_TRUNCATE:
      return write_truncation (self, node->index, lane, inputs[0]);
    case PETRI_IR_REINTERPRET:
      return inputs[0];
    case PETRI_IR_FLOAT_MIN:
    case PETRI_IR_FLOAT_MAX:
      return write_extreme (self, node->op, lane, inputs[0], inputs[1]);
    case PETRI_IR_REM:
      return combine (self, PETRI_IR_SUB, lane, inputs[0],
                      combine (self, PETRI_IR_MUL, lane,
                               write_quotient (self, node, inputs[0], inputs[1]), inputs[1]));
    default:
      break;
    }
  if (node->op == PETRI_IR_DIV && lane == PETRI_TYPE_INT)
    return write_quotient (self, node, inputs[0], inputs[1]);
  if (node->op == PETRI_IR_BIT_COUNT && node->inputs[0]->type == PETRI_TYPE_LONG)
    return convert (self, PETRI_TYPE_LONG, lane,
                    petri_vector_add (self, self->here, node->op, PETRI_TYPE_LONG, 1, inputs));
  if (node->op == PETRI_IR_MUL && lane == PETRI_TYPE_LONG)
    return write_long_product (self, node, inputs);

  /* Its inputs may have been reinterpreted, so their own lanes do not say what they are. */
  PetriNode *result =
      petri_vector_add (self, self->here, petri_node_get_vector_op (node), lane, count, inputs);
  result->index = node->op == PETRI_IR_ROUND ? node->index : node->inputs[0]->type;
  result->condition = node->condition;
  result->holds_if_unordered = node->holds_if_unordered;
  return result;
}

/* As many elements as a vector holds, from @first on, read ahead of the loops. */
static PetriNode *
get_table_part (const PetriVectorWriter *self, const PetriNode *load, guint first)
{
  PetriNode *inputs[] = { load->inputs[0], petri_constant_int (self->here.graph, (gint32) first) };
  guint length = MIN (petri_look_up_get_length (load), PETRI_MAX_VECTOR_SIZE >> load->access.scale);

  for (PetriNode *node = self->before.block->first; node != self->before.next; node = node->next)
    if (node->op == PETRI_IR_LOAD && node->lanes == length
        && node->access.scale == load->access.scale && node->inputs[0] == inputs[0]
        && node->inputs[1] == inputs[1])
      return node;

  PetriNode *part =
      petri_vector_add (self, self->before, PETRI_IR_LOAD, load->access.type, 2, inputs);
  part->lanes = (guint8) length;
  part->spread = 1;
  part->access = load->access;
  return part;
}

static PetriNode *
write_look_up (const PetriVectorWriter *self, const PetriNode *load)
{
  PetriNode *indices = get_vector (self, load->inputs[1]);
  PetriNode *found = NULL;

  for (guint first = 0; first < petri_look_up_get_length (load); first += found->inputs[1]->lanes)
    {
      found =
          petri_vector_add (self, self->here, PETRI_IR_LOOK_UP, load->access.type, 2 + (first > 0),
                            (PetriNode *[]){ indices, get_table_part (self, load, first), found });
      found->index = (gint32) first;
    }
  return write_truncation (self, load->access.type, PETRI_TYPE_INT, found);
}

static void
write_exit (PetriVectorWriter *self, const PetriNode *node)
{
  PetriGraph *graph = self->here.graph;
  PetriRelation leaves = petri_relation_negate (petri_loop_get_test (self->plan->loop, node));
  PetriNode *matches =
      petri_vector_add (self, self->here, PETRI_IR_MATCHES, leaves.a->type, 2, NULL);
  PetriBlock *next[2];

  petri_node_set_test (matches, leaves);
  matches->inputs[0] = get_vector (self, leaves.a);
  matches->inputs[1] = get_vector (self, leaves.b);
  matches->type = PETRI_TYPE_INT;
  matches->stamp = petri_stamp_for_type (PETRI_TYPE_INT);
  matches = petri_emit_immediate (self->here, PETRI_IR_AND, matches, (1 << self->plan->lanes) - 1);
  petri_vector_branch (self->here,
                       (PetriRelation){ PETRI_IF_EQUAL, matches, petri_constant_int (graph, 0) },
                       0.97F, next);
  self->here.block = next[0];
  petri_arena_append (&graph->arena, self->exits, self->exit_count, next[1]);
}

void
petri_vector_write_step (PetriVectorWriter *self, PetriNode *moved, guint further)
{
  for (guint i = 0; i < self->plan->body_count; i++)
    {
      const PetriNode *node = self->plan->body[i];
      PetriVectorFacts facts = self->plan->facts[node->id];

      if (facts.role == PETRI_ROLE_EXIT)
        write_exit (self, node);
      else if (facts.is_needed && facts.role != PETRI_ROLE_UNIFORM)
        self->vectors[node->id] =
            petri_plan_is_look_up (self->plan, node) ? write_look_up (self, node)
            : petri_node_is_access (node)            ? write_access (self, node, moved, further)
                                                     : write_operation (self, node);
    }
}
