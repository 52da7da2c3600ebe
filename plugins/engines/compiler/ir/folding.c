/* Constant folding and algebra. */
#include "ir/folding.h"

#include <engine/runtime.h>
#include <math.h>

static guint
get_width (const PetriNode *node)
{
  return petri_type_get_size (node->type) * 8;
}

/* The bits of an integer, without those of its sign's extension. */
static guint64
get_unsigned (const PetriNode *constant)
{
  return constant->type == PETRI_TYPE_INT ? (guint32) constant->bits : (guint64) constant->bits;
}

static gboolean
is_shift (PetriIrOp op)
{
  return op == PETRI_IR_SHL || op == PETRI_IR_SHR || op == PETRI_IR_USHR
         || op == PETRI_IR_ROTATE_LEFT;
}

static guint64
compute_integer (PetriIrOp op, const PetriNode *left, gint64 b)
{
  gint64 a = left->bits;
  guint mask = get_width (left) - 1;

  switch (op)
    {
    case PETRI_IR_ADD:
      return (guint64) a + (guint64) b;
    case PETRI_IR_SUB:
      return (guint64) a - (guint64) b;
    case PETRI_IR_MUL:
      return (guint64) a * (guint64) b;
    case PETRI_IR_MUL_HIGH:
      return (guint64) ((__int128) a * b >> 64);
    case PETRI_IR_DIV: /* a division by zero lies behind a check that always fails */
      return b == 0 || b == -1 ? -(guint64) a : (guint64) (a / b);
    case PETRI_IR_REM:
      return b == 0 || b == -1 ? 0 : (guint64) (a % b);
    case PETRI_IR_AND:
      return (guint64) (a & b);
    case PETRI_IR_OR:
      return (guint64) (a | b);
    case PETRI_IR_XOR:
      return (guint64) (a ^ b);
    case PETRI_IR_SHL:
      return (guint64) a << (b & mask);
    case PETRI_IR_SHR:
      return (guint64) (a >> (b & mask));
    case PETRI_IR_USHR:
      return get_unsigned (left) >> (b & mask);
    case PETRI_IR_ROTATE_LEFT:
      return (guint64) a << (b & mask) | get_unsigned (left) >> (-b & mask);
    default:
      return (guint64) (gint64) ((a > b) - (a < b));
    }
}

/* A double holds more than twice a float's digits, so rounding twice gives the float's result. */
static PetriNode *
compute_floating (PetriGraph *graph, PetriNode *node, double a, double b)
{
  switch (node->op)
    {
    case PETRI_IR_ADD:
      return petri_constant_floating (graph, node->type, a + b);
    case PETRI_IR_SUB:
      return petri_constant_floating (graph, node->type, a - b);
    case PETRI_IR_MUL:
      return petri_constant_floating (graph, node->type, a * b);
    case PETRI_IR_DIV:
      return petri_constant_floating (graph, node->type, a / b);
    default:
      return petri_constant_int (graph, isunordered (a, b) ? node->index : (a > b) - (a < b));
    }
}

static PetriNode *
fold_floating (PetriCursor at, PetriNode *node, PetriNode *a, PetriNode *b)
{
  int exponent = 0;

  if (!petri_node_is_constant (b))
    return node;

  double value = petri_constant_get_floating (b);
  if (petri_node_is_constant (a))
    return compute_floating (at.graph, node, petri_constant_get_floating (a), value);

  /* The reciprocal of a modest power of two is exact. */
  if (node->op == PETRI_IR_DIV && frexp (value, &exponent) == 0.5 && ABS (exponent) < 100)
    return petri_emit_binary (at, PETRI_IR_MUL, a,
                              petri_constant_floating (at.graph, node->type, 1 / value));
  return node;
}

/* Input 1 of @node, if it is an @op with a constant there. */
static PetriNode *
match_immediate (PetriNode *node, PetriIrOp op)
{
  if (node->op != op)
    return NULL;
  petri_node_resolve_inputs (node);
  return petri_node_is_constant (node->inputs[1]) ? node->inputs[1] : NULL;
}

static gboolean
is_power_of_two (gint64 value)
{
  return value > 0 && (value & (value - 1)) == 0;
}

static PetriNode *
fold_mask (PetriCursor at, PetriNode *node, PetriNode *a, gint64 mask)
{
  gboolean is_low_bits = ((guint64) mask & ((guint64) mask + 1)) == 0;

  if (mask == 0)
    return node->inputs[1];
  if (mask == -1 || (is_low_bits && a->stamp.low >= 0 && a->stamp.high <= mask))
    return a;
  if (a->op == PETRI_IR_TRUNCATE && (guint64) mask >> (8 * petri_type_get_size (a->index)) == 0)
    return petri_emit_immediate (at, PETRI_IR_AND, petri_node_resolve (a->inputs[0]), mask);

  /* As in a test of alignment: a term that is shifted past the mask adds nothing under it. */
  for (guint i = 0; a->op == PETRI_IR_ADD && i < 2; i++)
    {
      PetriNode *shift = match_immediate (petri_node_resolve (a->inputs[i]), PETRI_IR_SHL);

      if (shift != NULL && (guint64) mask >> (shift->bits & (get_width (node) - 1)) == 0)
        return petri_emit_immediate (at, PETRI_IR_AND, petri_node_resolve (a->inputs[!i]), mask);
    }
  return node;
}

/* An integer operation whose second input is @b. */
static PetriNode *
fold_immediate (PetriCursor at, PetriNode *node, PetriNode *a, gint64 b)
{
  PetriNode *inner = match_immediate (a, node->op);

  if (is_shift (node->op))
    return (b & (get_width (node) - 1)) == 0 ? a : node;
  if (inner != NULL && petri_node_has (node, PETRI_TRAIT_COMMUTES) && node->op != PETRI_IR_MUL_HIGH)
    return petri_emit_immediate (at, node->op, a->inputs[0],
                                 (gint64) compute_integer (node->op, inner, b));

  switch (node->op)
    {
    case PETRI_IR_ADD:
    case PETRI_IR_OR:
    case PETRI_IR_XOR:
      return b == 0 ? a : node;
    case PETRI_IR_SUB:
      return petri_emit_immediate (at, PETRI_IR_ADD, a, (gint64) - (guint64) b);
    case PETRI_IR_MUL:
      return is_power_of_two (b) ? petri_emit_immediate (at, PETRI_IR_SHL, a, __builtin_ctzll (b))
                                 : node;
    case PETRI_IR_DIV:
      return b == 1 ? a : b == -1 ? petri_emit_unary (at, PETRI_IR_NEG, a->type, a) : node;
    case PETRI_IR_AND:
      return fold_mask (at, node, a, b);
    default:
      return node;
    }
}

/* x << n | x >>> (width - n). */
static PetriNode *
fold_rotation (PetriCursor at, PetriNode *node, PetriNode *left, PetriNode *right)
{
  PetriNode *up = match_immediate (left, PETRI_IR_SHL);
  PetriNode *down = match_immediate (right, PETRI_IR_USHR);

  if (up == NULL || down == NULL || left->inputs[0] != right->inputs[0]
      || ((up->bits + down->bits) & (get_width (node) - 1)) != 0)
    return node;
  return petri_emit_binary (at, PETRI_IR_ROTATE_LEFT, left->inputs[0], up);
}

/* x * c + y, where x is a loop's phi and nothing else uses the sum. */
static gboolean
is_hash_step (PetriNode *node)
{
  if (node->op != PETRI_IR_ADD || node->use_count > 1)
    return FALSE;
  petri_node_resolve_inputs (node);

  PetriNode *product = node->inputs[0];
  return match_immediate (product, PETRI_IR_MUL) != NULL && product->inputs[0]->op == PETRI_IR_PHI
         && product->inputs[0]->block != NULL
         && petri_block_is_loop_header (product->inputs[0]->block);
}

/* In an unrolled hash, (x * c + y) * c + z becomes x * (c * c) + (y * c + z), so that one iteration
 * waits for only one product of the last. */
static PetriNode *
fold_hash_step (PetriCursor at, PetriNode *node, PetriNode *step, PetriNode *b)
{
  PetriNode *product = step->inputs[0];
  PetriNode *rest = petri_emit_binary (at, node->op, step->inputs[1], b);

  if (node->op == PETRI_IR_MUL)
    product = petri_emit_binary (at, PETRI_IR_MUL, product, b);
  return petri_emit_binary (at, PETRI_IR_ADD, product, rest);
}

static PetriNode *
fold_binary (PetriCursor at, PetriNode *node)
{
  PetriNode *a = node->inputs[0];
  PetriNode *b = node->inputs[1];

  if (petri_type_is_floating (a->type))
    return fold_floating (at, node, a, b);
  if (petri_node_is_constant (a) && petri_node_is_constant (b))
    return petri_constant (at.graph, node->type, (gint64) compute_integer (node->op, a, b->bits));
  if (node->op == (petri_node_is_constant (b) ? PETRI_IR_MUL : PETRI_IR_ADD) && is_hash_step (a))
    return fold_hash_step (at, node, a, b);
  if (petri_node_is_constant (b))
    return fold_immediate (at, node, a, b->bits);

  if (a == b && (node->op == PETRI_IR_SUB || node->op == PETRI_IR_XOR))
    return petri_constant (at.graph, node->type, 0);
  if (a == b && (node->op == PETRI_IR_AND || node->op == PETRI_IR_OR))
    return a;
  if (node->op == PETRI_IR_OR)
    return a->op == PETRI_IR_SHL ? fold_rotation (at, node, a, b) : fold_rotation (at, node, b, a);
  if (node->op == PETRI_IR_SUB && a->op == PETRI_IR_ADD)
    {
      petri_node_resolve_inputs (a);
      return a->inputs[0] == b ? a->inputs[1] : a->inputs[1] == b ? a->inputs[0] : node;
    }
  return node;
}

static PetriNode *
convert_constant (PetriGraph *graph, PetriType type, const PetriNode *value)
{
  if (petri_type_is_integer (value->type))
    return petri_type_is_integer (type)
               ? petri_constant (graph, type, value->bits)
               : petri_constant_floating (graph, type,
                                          type == PETRI_TYPE_FLOAT ? (float) value->bits
                                                                   : (double) value->bits);

  double number = petri_constant_get_floating (value);
  if (petri_type_is_floating (type))
    return petri_constant_floating (graph, type, number);
  return petri_constant (graph, type,
                         type == PETRI_TYPE_INT ? petri_double_to_int (number)
                                                : petri_double_to_long (number));
}

static PetriNode *
compute_unary (PetriGraph *graph, PetriNode *node, const PetriNode *input)
{
  gint64 bits = input->bits;
  guint64 sign = G_GUINT64_CONSTANT (1) << (get_width (input) - 1);

  switch (node->op)
    {
    case PETRI_IR_NEG:
      return petri_constant (
          graph, node->type,
          (gint64) (petri_type_is_integer (node->type) ? -(guint64) bits : (guint64) bits ^ sign));
    case PETRI_IR_CONVERT:
      return convert_constant (graph, node->type, input);
    case PETRI_IR_REINTERPRET:
      return petri_constant (graph, node->type, bits);
    case PETRI_IR_TRUNCATE:
      return petri_constant_int (graph, node->index == PETRI_TYPE_BYTE   ? (gint8) bits
                                        : node->index == PETRI_TYPE_CHAR ? (guint16) bits
                                                                         : (gint16) bits);
    case PETRI_IR_BIT_COUNT:
      return petri_constant_int (graph, __builtin_popcountll (get_unsigned (input)));
    case PETRI_IR_LEADING_ZEROS:
      return petri_constant_int (
          graph,
          (gint32) (get_width (input) - (bits != 0 ? g_bit_storage (get_unsigned (input)) : 0)));
    case PETRI_IR_TRAILING_ZEROS:
      return petri_constant_int (graph,
                                 bits != 0 ? __builtin_ctzll (bits) : (gint32) get_width (input));
    default:
      return node;
    }
}

static PetriNode *
fold_unary (PetriCursor at, PetriNode *node, PetriNode *input)
{
  if (petri_node_is_constant (input))
    return compute_unary (at.graph, node, input);
  if (node->op == PETRI_IR_TRUNCATE)
    return petri_stamp_is_within (input->stamp, petri_stamp_for_type (node->index)) ? input : node;
  if (input->op != node->op)
    return node;

  PetriNode *source = petri_node_resolve (input->inputs[0]);
  if (node->op == PETRI_IR_CONVERT)
    {
      gboolean is_round_trip = source->type == node->type && petri_type_is_integer (source->type)
                               && petri_type_is_integer (input->type);
      return is_round_trip && petri_stamp_is_within (source->stamp, input->stamp) ? source : node;
    }
  return node->op == PETRI_IR_NEG || node->op == PETRI_IR_REINTERPRET
                 || node->op == PETRI_IR_REVERSE_BYTES
             ? source
             : node;
}

static PetriNode *
fold_select (PetriGraph *graph, PetriNode *node)
{
  PetriRelation test = petri_node_get_test (node);
  PetriAnswer answer = petri_relation_decide (test, test.a->stamp, test.b->stamp);

  if (answer == PETRI_YES || node->inputs[2] == node->inputs[3])
    return node->inputs[2];
  return answer == PETRI_NO ? node->inputs[3] : node;
}

static PetriNode *
fold_length (PetriGraph *graph, PetriNode *node, PetriNode *array)
{
  if (array->op == PETRI_IR_NEW_ARRAY)
    return petri_node_resolve (array->inputs[0]);
  if (array->op == PETRI_IR_OBJECT && petri_class_is_array (array->stamp.klass))
    return petri_constant_int (graph, petri_array_get_length (*array->root));
  return node;
}

static PetriNode *
fold_by_op (PetriCursor at, PetriNode *node)
{
  PetriNode *first = node->input_count > 0 ? node->inputs[0] : NULL;

  switch (node->op)
    {
    case PETRI_IR_ADD ... PETRI_IR_MUL_HIGH:
    case PETRI_IR_AND ... PETRI_IR_ROTATE_LEFT:
    case PETRI_IR_COMPARE:
      return fold_binary (at, node);
    case PETRI_IR_NEG:
    case PETRI_IR_BIT_COUNT ... PETRI_IR_REINTERPRET:
      return fold_unary (at, node, first);
    case PETRI_IR_SELECT:
      return fold_select (at.graph, node);
    case PETRI_IR_CLASS_ID:
      return first->stamp.is_exact ? petri_constant_class_id (at.graph, first->stamp.klass) : node;
    case PETRI_IR_ARRAY_LENGTH:
      return fold_length (at.graph, node, first);
    case PETRI_IR_LOAD:
      return petri_fold_load (at.graph, node) ?: node;
    default:
      return node;
    }
}

PetriNode *
petri_fold (PetriCursor at, PetriNode *node)
{
  if (petri_node_has (node, PETRI_TRAIT_COMMUTES) && petri_node_is_constant (node->inputs[0]))
    {
      PetriNode *constant = node->inputs[0];
      node->inputs[0] = node->inputs[1];
      node->inputs[1] = constant;
    }
  if (node->op == PETRI_IR_SELECT)
    petri_node_set_test (node, petri_relation_simplify (at.graph, petri_node_get_test (node)));

  PetriNode *folded =
      petri_graph_may (at.graph, PETRI_OPTIMISE_FOLDING) ? fold_by_op (at, node) : node;
  if (folded != node)
    return folded;

  petri_node_infer_stamp (node);
  if (petri_type_is_integer (node->type) && node->stamp.low == node->stamp.high
      && petri_node_has (node, PETRI_TRAIT_PURE)
      && petri_graph_may (at.graph, PETRI_OPTIMISE_FOLDING))
    return petri_constant (at.graph, node->type, node->stamp.low);
  return node;
}

PetriNode *
petri_emit (PetriCursor at, PetriNode *node)
{
  PetriNode *folded = petri_fold (at, node);

  if (folded == node)
    petri_node_insert (node, at.block, at.next);
  return folded;
}

PetriNode *
petri_emit_unary (PetriCursor at, PetriIrOp op, PetriType type, PetriNode *input)
{
  return petri_emit (at, petri_node_new (at.graph, op, type, 1, &input));
}

PetriNode *
petri_emit_binary (PetriCursor at, PetriIrOp op, PetriNode *a, PetriNode *b)
{
  return petri_emit (at, petri_node_new (at.graph, op, a->type, 2, (PetriNode *[]){ a, b }));
}

PetriNode *
petri_emit_immediate (PetriCursor at, PetriIrOp op, PetriNode *a, gint64 b)
{
  return petri_emit_binary (at, op, a,
                            petri_constant (at.graph, is_shift (op) ? PETRI_TYPE_INT : a->type, b));
}

PetriNode *
petri_emit_convert (PetriCursor at, PetriType type, PetriNode *value)
{
  return value->type == type ? value : petri_emit_unary (at, PETRI_IR_CONVERT, type, value);
}

PetriNode *
petri_emit_truncate (PetriCursor at, PetriType type, PetriNode *value)
{
  if (type == value->type || petri_stamp_is_within (value->stamp, petri_stamp_for_type (type)))
    return value;
  if (type == PETRI_TYPE_BOOLEAN)
    return petri_emit_immediate (at, PETRI_IR_AND, value, 1);

  PetriNode *node = petri_node_new (at.graph, PETRI_IR_TRUNCATE, PETRI_TYPE_INT, 1, &value);
  node->index = type;
  return petri_emit (at, node);
}

PetriNode *
petri_emit_select (PetriCursor at, PetriRelation test, PetriNode *if_so, PetriNode *if_not)
{
  PetriNode *node = petri_node_new (at.graph, PETRI_IR_SELECT, if_so->type, 4,
                                    (PetriNode *[]){ test.a, test.b, if_so, if_not });

  petri_node_set_test (node, test);
  return petri_emit (at, node);
}
