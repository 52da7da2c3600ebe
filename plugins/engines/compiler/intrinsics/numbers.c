/* Intrinsics of Math, and of Integer and Long. */
#include "intrinsics/table.h"
#include "target/target.h"

#include <math.h>

#define INFINITE_HALF 0x7c00

static PetriNode *
make_node (PetriParser *parser, PetriInvocation call, PetriIrOp op)
{
  return petri_node_new (parser->graph, op, petri_type_widen (call.method->return_type), call.count,
                         call.arguments);
}

/* The variant is the op. */
static gboolean
build_op (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  return petri_target_supports (self->variant)
         && petri_intrinsic_finish (
             parser, call,
             petri_emit (petri_parser_here (parser), make_node (parser, call, self->variant)));
}

static PetriNode *
emit_rounding (PetriCursor here, PetriRounding rounding, PetriNode *value)
{
  PetriNode *node = petri_node_new (here.graph, PETRI_IR_ROUND, PETRI_TYPE_DOUBLE, 1, &value);

  node->index = rounding;
  return petri_emit (here, node);
}

static gboolean
build_rounding (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  return petri_target_supports (PETRI_IR_ROUND)
         && petri_intrinsic_finish (
             parser, call,
             emit_rounding (petri_parser_here (parser), self->variant, call.arguments[0]));
}

/* A half can be added to a float as a double. Added to a double, it could round the sum up. */
static gboolean
build_round (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  if (!petri_target_supports (PETRI_IR_ROUND))
    return FALSE;

  PetriCursor here = petri_parser_here (parser);
  PetriNode *half = petri_constant_floating (here.graph, PETRI_TYPE_DOUBLE, 0.5);
  PetriNode *value = call.arguments[0];
  if (value->type == PETRI_TYPE_FLOAT)
    {
      PetriNode *sum = petri_emit_binary (
          here, PETRI_IR_ADD, petri_emit_convert (here, PETRI_TYPE_DOUBLE, value), half);
      return petri_intrinsic_finish (
          parser, call,
          petri_emit_convert (here, PETRI_TYPE_INT, emit_rounding (here, PETRI_ROUND_DOWN, sum)));
    }

  PetriNode *below = emit_rounding (here, PETRI_ROUND_DOWN, value);
  PetriRelation goes_up = { PETRI_IF_GREATER_OR_EQUAL,
                            petri_emit_binary (here, PETRI_IR_SUB, value, below), half };
  PetriNode *step = petri_emit_select (here, goes_up, petri_constant_long (here.graph, 1),
                                       petri_constant_long (here.graph, 0));
  return petri_intrinsic_finish (
      parser, call,
      petri_emit_binary (here, PETRI_IR_ADD, petri_emit_convert (here, PETRI_TYPE_LONG, below),
                         step));
}

/* The variant is the condition on which the first argument wins. */
static gboolean
build_extreme (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriNode *a = call.arguments[0];
  PetriNode *b = call.arguments[1];

  if (petri_type_is_floating (a->type))
    return build_op (parser, call,
                     &(PetriRecipe){ .variant = self->variant == PETRI_IF_LESS
                                                    ? PETRI_IR_FLOAT_MIN
                                                    : PETRI_IR_FLOAT_MAX });
  return petri_intrinsic_finish (
      parser, call,
      petri_emit_select (petri_parser_here (parser), (PetriRelation){ self->variant, a, b }, a, b));
}

static gboolean
build_abs (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriCursor here = petri_parser_here (parser);
  PetriNode *value = call.arguments[0];

  if (petri_type_is_floating (value->type))
    return build_op (parser, call, self);

  PetriRelation is_negative = { PETRI_IF_LESS, value,
                                petri_constant (parser->graph, value->type, 0) };

  return petri_intrinsic_finish (
      parser, call,
      petri_emit_select (here, is_negative,
                         petri_emit_unary (here, PETRI_IR_NEG, value->type, value), value));
}

static gboolean
build_rotate_right (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriCursor here = petri_parser_here (parser);
  PetriNode *count = petri_emit_unary (here, PETRI_IR_NEG, PETRI_TYPE_INT, call.arguments[1]);

  return petri_intrinsic_finish (
      parser, call, petri_emit_binary (here, PETRI_IR_ROTATE_LEFT, call.arguments[0], count));
}

static gboolean
build_fma (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  if (build_op (parser, call, self))
    return TRUE;

  const PetriRoutine *routine = petri_intrinsic_get_routine (
      parser, call,
      call.method->return_type == PETRI_TYPE_FLOAT ? (gconstpointer) fmaf : (gconstpointer) fma);

  return petri_intrinsic_finish (
      parser, call,
      petri_parser_call_routine (parser, PETRI_IR_CALL_PURE, routine, call.count, call.arguments));
}

/* The product fits if its high half only extends the sign of its low half. */
static gboolean
build_multiply_exact (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriCursor here = petri_parser_here (parser);
  PetriNode *low = petri_emit (here, make_node (parser, call, PETRI_IR_MUL));
  PetriNode *high = petri_emit (here, make_node (parser, call, PETRI_IR_MUL_HIGH));

  petri_intrinsic_require (
      parser, call,
      (PetriRelation){ PETRI_IF_EQUAL, high, petri_emit_immediate (here, PETRI_IR_SHR, low, 63) });
  return petri_intrinsic_finish (parser, call, low);
}

/* The sign of a hash cannot be predicted, so a negative remainder is raised without a branch. */
static gboolean
build_floor_mod (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriNode *divisor = call.arguments[1];
  PetriNode *zero = petri_constant (parser->graph, divisor->type, 0);

  if (!petri_parser_may_speculate (parser, PETRI_REASON_INTRINSIC))
    return FALSE;
  petri_intrinsic_require (parser, call, (PetriRelation){ PETRI_IF_GREATER, divisor, zero });

  PetriCursor here = petri_parser_here (parser);
  PetriNode *rest = petri_emit_binary (here, PETRI_IR_REM, call.arguments[0], divisor);
  PetriNode *sign =
      petri_emit_immediate (here, PETRI_IR_SHR, rest, 8 * petri_type_get_size (rest->type) - 1);
  return petri_intrinsic_finish (
      parser, call,
      petri_emit_binary (here, PETRI_IR_ADD, rest,
                         petri_emit_binary (here, PETRI_IR_AND, sign, divisor)));
}

/* The leaf function takes other powers. */
static gboolean
build_square (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriNode *base = call.arguments[0];
  const PetriNode *exponent = call.arguments[1];

  return petri_node_is_constant (exponent) && petri_constant_get_floating (exponent) == 2
         && petri_intrinsic_finish (
             parser, call,
             petri_emit_binary (petri_parser_here (parser), PETRI_IR_MUL, base, base));
}

/* Processors and the library differ on the bits of a NaN, so those are left to the library. */
static gboolean
build_half_conversion (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  if (!petri_target_supports (self->variant))
    return FALSE;

  PetriCursor here = petri_parser_here (parser);
  PetriNode *result = petri_emit (here, make_node (parser, call, self->variant));
  PetriNode *half = self->variant == PETRI_IR_TO_HALF ? result : call.arguments[0];
  petri_intrinsic_require (
      parser, call,
      (PetriRelation){ PETRI_IF_LESS_OR_EQUAL,
                       petri_emit_immediate (here, PETRI_IR_AND, half, G_MAXINT16),
                       petri_constant_int (parser->graph, INFINITE_HALF) });
  return petri_intrinsic_finish (parser, call, result);
}

/* A check in the form that range-check removal knows. */
static gboolean
build_check_index (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriNode *index = call.arguments[0];
  PetriNode *length = call.arguments[1];

  petri_intrinsic_require (parser, call,
                           (PetriRelation){ PETRI_IF_GREATER_OR_EQUAL, length,
                                            petri_constant (parser->graph, length->type, 0) });
  petri_intrinsic_require (parser, call, (PetriRelation){ PETRI_IF_BELOW, index, length });
  return petri_intrinsic_finish (parser, call,
                                 call.method->return_type == PETRI_TYPE_VOID ? NULL : index);
}

static gboolean
build_box (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriGraph *graph = parser->graph;
  PetriRef cache = petri_vm.library->intrinsics->get_box_cache (graph->thread, call.method->owner);

  if (cache == PETRI_NULL || !petri_graph_may (graph, PETRI_OPTIMISE_ESCAPE_ANALYSIS))
    return FALSE;

  const PetriField *field = petri_vm.library->intrinsics->get_box_field (call.method->owner);
  PetriNode *box =
      petri_parser_add (parser, PETRI_IR_BOX, PETRI_TYPE_REFERENCE, 2,
                        (PetriNode *[]){ call.arguments[0], petri_constant_object (graph, cache) });
  box->access = petri_access_for_field (field);
  box->stamp = petri_stamp_for_instance (call.method->owner);
  box->state = petri_parser_get_state_before (parser);
  return petri_intrinsic_finish (parser, call, box);
}

const PetriRecipe petri_number_recipes[PETRI_INTRINSIC_COUNT] = {
  [PETRI_INTRINSIC_SQRT] = { build_op, PETRI_IR_SQRT },
  [PETRI_INTRINSIC_ABS] = { build_abs, PETRI_IR_ABS },
  [PETRI_INTRINSIC_MIN] = { build_extreme, PETRI_IF_LESS },
  [PETRI_INTRINSIC_MAX] = { build_extreme, PETRI_IF_GREATER },
  [PETRI_INTRINSIC_FLOOR] = { build_rounding, PETRI_ROUND_DOWN },
  [PETRI_INTRINSIC_CEIL] = { build_rounding, PETRI_ROUND_UP },
  [PETRI_INTRINSIC_RINT] = { build_rounding, PETRI_ROUND_TO_EVEN },
  [PETRI_INTRINSIC_ROUND] = { build_round },
  [PETRI_INTRINSIC_MULTIPLY_HIGH] = { build_op, PETRI_IR_MUL_HIGH },
  [PETRI_INTRINSIC_FMA] = { build_fma, PETRI_IR_FMA },
  [PETRI_INTRINSIC_MULTIPLY_EXACT] = { build_multiply_exact },
  [PETRI_INTRINSIC_POW] = { build_square },
  [PETRI_INTRINSIC_COMPRESS] = { build_op, PETRI_IR_COMPRESS },
  [PETRI_INTRINSIC_EXPAND] = { build_op, PETRI_IR_EXPAND },
  [PETRI_INTRINSIC_TO_HALF] = { build_half_conversion, PETRI_IR_TO_HALF },
  [PETRI_INTRINSIC_FROM_HALF] = { build_half_conversion, PETRI_IR_FROM_HALF },
  [PETRI_INTRINSIC_BIT_COUNT] = { build_op, PETRI_IR_BIT_COUNT },
  [PETRI_INTRINSIC_LEADING_ZEROS] = { build_op, PETRI_IR_LEADING_ZEROS },
  [PETRI_INTRINSIC_TRAILING_ZEROS] = { build_op, PETRI_IR_TRAILING_ZEROS },
  [PETRI_INTRINSIC_REVERSE_BYTES] = { build_op, PETRI_IR_REVERSE_BYTES },
  [PETRI_INTRINSIC_ROTATE_LEFT] = { build_op, PETRI_IR_ROTATE_LEFT },
  [PETRI_INTRINSIC_FLOOR_MOD] = { build_floor_mod },
  [PETRI_INTRINSIC_ROTATE_RIGHT] = { build_rotate_right },
  [PETRI_INTRINSIC_RAW_BITS] = { build_op, PETRI_IR_REINTERPRET },
  [PETRI_INTRINSIC_BOX] = { build_box },
  [PETRI_INTRINSIC_CHECK_INDEX] = { build_check_index },
};
