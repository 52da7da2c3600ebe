/* Intrinsics of Math, and of Integer and Long. */
#include "intrinsics/table.h"
#include "target/target.h"

#include <math.h>
#include <petri/loader.h>

#define MATH "java/lang/Math"
#define STRICT_MATH "java/lang/StrictMath"
#define INTEGER "java/lang/Integer"
#define LONG "java/lang/Long"

static PetriNode *
make_node (PetriParser *parser, PetriInvocation call, PetriIrOp op)
{
  return petri_node_new (parser->graph, op, call.method->return_type, call.count, call.arguments);
}

/* The variant is the op. */
static gboolean
build_op (PetriParser *parser, PetriInvocation call, const PetriIntrinsic *self)
{
  return petri_target_supports (self->variant)
         && petri_intrinsic_finish (
             parser, call,
             petri_emit (petri_parser_here (parser), make_node (parser, call, self->variant)));
}

static gboolean
build_rounding (PetriParser *parser, PetriInvocation call, const PetriIntrinsic *self)
{
  PetriNode *node = make_node (parser, call, PETRI_IR_ROUND);

  node->index = self->variant;
  return petri_target_supports (node->op)
         && petri_intrinsic_finish (parser, call, petri_emit (petri_parser_here (parser), node));
}

/* The variant is the condition on which the first argument wins. */
static gboolean
build_extreme (PetriParser *parser, PetriInvocation call, const PetriIntrinsic *self)
{
  PetriNode *a = call.arguments[0];
  PetriNode *b = call.arguments[1];

  return petri_intrinsic_finish (
      parser, call,
      petri_emit_select (petri_parser_here (parser), (PetriRelation){ self->variant, a, b }, a, b));
}

static gboolean
build_integer_abs (PetriParser *parser, PetriInvocation call, const PetriIntrinsic *self)
{
  PetriCursor here = petri_parser_here (parser);
  PetriNode *value = call.arguments[0];
  PetriRelation is_negative = { PETRI_IF_LESS, value,
                                petri_constant (parser->graph, value->type, 0) };

  return petri_intrinsic_finish (
      parser, call,
      petri_emit_select (here, is_negative,
                         petri_emit_unary (here, PETRI_IR_NEG, value->type, value), value));
}

static gboolean
build_rotate_right (PetriParser *parser, PetriInvocation call, const PetriIntrinsic *self)
{
  PetriCursor here = petri_parser_here (parser);
  PetriNode *count = petri_emit_unary (here, PETRI_IR_NEG, PETRI_TYPE_INT, call.arguments[1]);

  return petri_intrinsic_finish (
      parser, call, petri_emit_binary (here, PETRI_IR_ROTATE_LEFT, call.arguments[0], count));
}

static gboolean
build_pure_call (PetriParser *parser, PetriInvocation call, const PetriIntrinsic *self)
{
  const PetriRoutine *routine =
      petri_intrinsic_get_routine (parser, self, call.method->return_type, 0);

  return petri_intrinsic_finish (
      parser, call,
      petri_parser_call_routine (parser, PETRI_IR_CALL_PURE, routine, call.count, call.arguments));
}

/* A check in the form that range-check removal knows. */
static gboolean
build_check_index (PetriParser *parser, PetriInvocation call, const PetriIntrinsic *self)
{
  PetriNode *index = call.arguments[0];
  PetriNode *length = call.arguments[1];

  petri_intrinsic_require (
      parser, call,
      (PetriRelation){ PETRI_IF_GREATER_OR_EQUAL, length, petri_constant_int (parser->graph, 0) });
  petri_intrinsic_require (parser, call, (PetriRelation){ PETRI_IF_BELOW, index, length });
  return petri_intrinsic_finish (parser, call,
                                 call.method->return_type == PETRI_TYPE_VOID ? NULL : index);
}

/* The array that @value_of takes small boxes from; null until its class is initialised. */
static PetriRef
find_box_cache (PetriThread *thread, const PetriIntrinsic *value_of)
{
  PetriClass *holder = petri_loader_find_loaded (petri_boot_loader, value_of->function);

  if (holder == NULL || !petri_class_is_initialised (holder))
    return PETRI_NULL;
  return petri_heap_load (thread, *holder->statics,
                          petri_class_find_field (holder, "cache", NULL)->offset);
}

static gboolean
build_box (PetriParser *parser, PetriInvocation call, const PetriIntrinsic *self)
{
  PetriGraph *graph = parser->graph;
  PetriRef cache = find_box_cache (graph->thread, self);

  if (cache == PETRI_NULL || !petri_graph_may (graph, PETRI_OPTIMISE_ESCAPE_ANALYSIS))
    return FALSE;

  const PetriField *field = petri_class_find_field (call.method->owner, "value", NULL);
  PetriNode *box =
      petri_parser_add (parser, PETRI_IR_BOX, PETRI_TYPE_REFERENCE, 2,
                        (PetriNode *[]){ call.arguments[0], petri_constant_object (graph, cache) });
  box->access = petri_access_for_field (field);
  box->stamp = petri_stamp_for_instance (call.method->owner);
  box->state = petri_parser_get_state_before (parser);
  return petri_intrinsic_finish (parser, call, box);
}

const PetriIntrinsic petri_number_intrinsics[] = {
  { INTEGER, "valueOf", "(I)L" INTEGER ";", build_box, 0, INTEGER "$IntegerCache" },
  { LONG, "valueOf", "(J)L" LONG ";", build_box, 0, LONG "$LongCache" },

  { MATH, "sqrt", "(D)D", build_op, PETRI_IR_SQRT },
  { STRICT_MATH, "sqrt", "(D)D", build_op, PETRI_IR_SQRT },
  { MATH, "abs", "(D)D", build_op, PETRI_IR_ABS },
  { MATH, "abs", "(F)F", build_op, PETRI_IR_ABS },
  { MATH, "abs", "(I)I", build_integer_abs },
  { MATH, "abs", "(J)J", build_integer_abs },
  { MATH, "min", "(II)I", build_extreme, PETRI_IF_LESS },
  { MATH, "min", "(JJ)J", build_extreme, PETRI_IF_LESS },
  { MATH, "max", "(II)I", build_extreme, PETRI_IF_GREATER },
  { MATH, "max", "(JJ)J", build_extreme, PETRI_IF_GREATER },
  { MATH, "floor", "(D)D", build_rounding, PETRI_ROUND_DOWN },
  { MATH, "ceil", "(D)D", build_rounding, PETRI_ROUND_UP },
  { MATH, "rint", "(D)D", build_rounding, PETRI_ROUND_TO_EVEN },
  { MATH, "multiplyHigh", "(JJ)J", build_op, PETRI_IR_MUL_HIGH },
  { MATH, "fma", "(DDD)D", build_pure_call, 0, fma },
  { MATH, "fma", "(FFF)F", build_pure_call, 0, fmaf },

  { INTEGER, "bitCount", "(I)I", build_op, PETRI_IR_BIT_COUNT },
  { LONG, "bitCount", "(J)I", build_op, PETRI_IR_BIT_COUNT },
  { INTEGER, "numberOfLeadingZeros", "(I)I", build_op, PETRI_IR_LEADING_ZEROS },
  { LONG, "numberOfLeadingZeros", "(J)I", build_op, PETRI_IR_LEADING_ZEROS },
  { INTEGER, "numberOfTrailingZeros", "(I)I", build_op, PETRI_IR_TRAILING_ZEROS },
  { LONG, "numberOfTrailingZeros", "(J)I", build_op, PETRI_IR_TRAILING_ZEROS },
  { INTEGER, "reverseBytes", "(I)I", build_op, PETRI_IR_REVERSE_BYTES },
  { LONG, "reverseBytes", "(J)J", build_op, PETRI_IR_REVERSE_BYTES },
  { INTEGER, "rotateLeft", "(II)I", build_op, PETRI_IR_ROTATE_LEFT },
  { LONG, "rotateLeft", "(JI)J", build_op, PETRI_IR_ROTATE_LEFT },
  { INTEGER, "rotateRight", "(II)I", build_rotate_right },
  { LONG, "rotateRight", "(JI)J", build_rotate_right },

  { "java/lang/Float", "floatToRawIntBits", "(F)I", build_op, PETRI_IR_REINTERPRET },
  { "java/lang/Float", "intBitsToFloat", "(I)F", build_op, PETRI_IR_REINTERPRET },
  { "java/lang/Double", "doubleToRawLongBits", "(D)J", build_op, PETRI_IR_REINTERPRET },
  { "java/lang/Double", "longBitsToDouble", "(J)D", build_op, PETRI_IR_REINTERPRET },

  { "jdk/internal/util/Preconditions", "checkIndex", "(IILjava/util/function/BiFunction;)I",
    build_check_index },
  { "java/lang/String", "checkIndex", "(II)V", build_check_index },
  { NULL },
};
