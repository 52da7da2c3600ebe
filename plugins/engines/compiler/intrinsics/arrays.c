/* Intrinsics for arrays, and for the characters of strings. */
#include "intrinsics/table.h"

#include <petri/compound-objects.h>
#include <petri/short-spans.h>

#define MAX_COPIED_IN_LINE 4

/* The callers of these two have checked the index. Chars overlap the array's bytes. */
static const PetriMemoryAccess char_in_bytes = { PETRI_ARRAY_ELEMENTS_OFFSET, 1, PETRI_TYPE_CHAR,
                                                 PETRI_PLACE_UNSAFE };

static gboolean
build_get_char (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  return petri_intrinsic_finish (
      parser, call,
      petri_parser_load (parser, call.arguments[0], call.arguments[1], char_in_bytes));
}

static gboolean
build_put_char (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  petri_parser_store (parser, call.arguments[0], call.arguments[1], char_in_bytes,
                      call.arguments[2]);
  return petri_intrinsic_finish (parser, call, NULL);
}

static gboolean
build_get_length (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriNode *array = call.arguments[0];

  petri_intrinsic_require (parser, call, petri_parser_test_non_null (parser, array));

  PetriNode *klass = petri_parser_load_class (parser, petri_parser_get_class_id (parser, array));
  PetriNode *element_type =
      petri_parser_load_fixed (parser, klass, offsetof (PetriClass, element_type), PETRI_TYPE_BYTE);
  petri_intrinsic_require (
      parser, call,
      (PetriRelation){ PETRI_IF_NOT_EQUAL, element_type, petri_constant_int (parser->graph, 0) });

  /* Not an ARRAY_LENGTH, which could be moved above a test that it does not know to be for it. */
  return petri_intrinsic_finish (
      parser, call,
      petri_parser_load (
          parser, array, NULL,
          (PetriMemoryAccess){ PETRI_ARRAY_LENGTH_OFFSET, 0, PETRI_TYPE_INT, PETRI_PLACE_UNSAFE }));
}

static gboolean
build_new_array (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriNode *mirror = call.arguments[0];
  PetriNode *length = call.arguments[1];
  const PetriClass *component = petri_intrinsic_get_constant_class (parser, mirror);

  petri_intrinsic_require (
      parser, call,
      (PetriRelation){ PETRI_IF_GREATER_OR_EQUAL, length, petri_constant_int (parser->graph, 0) });
  if (component != NULL && component->array_class != NULL)
    return petri_intrinsic_finish (parser, call,
                                   petri_parser_new_array (parser, component->array_class, length));

  petri_intrinsic_require (parser, call, petri_parser_test_non_null (parser, mirror));

  PetriNode *array_class = petri_parser_load (
      parser,
      petri_parser_load_fixed (parser, mirror, petri_base_classes.mirror_class_offset,
                               PETRI_TYPE_LONG),
      NULL,
      (PetriMemoryAccess){ offsetof (PetriClass, array_class), 0, PETRI_TYPE_LONG,
                           PETRI_PLACE_UNSAFE });
  petri_intrinsic_require (
      parser, call,
      (PetriRelation){ PETRI_IF_NOT_EQUAL, array_class, petri_constant_long (parser->graph, 0) });

  PetriNode *array =
      petri_parser_call_routine (parser, PETRI_IR_CALL_RUNTIME,
                                 petri_intrinsic_get_routine (parser, call, petri_heap_new_array),
                                 2, (PetriNode *[]){ array_class, length });
  array->stamp.is_non_null = TRUE;
  return petri_intrinsic_finish (parser, call, array);
}

/* Offsets and the size are in bytes. */
static void
move_bytes (PetriRef from, gint64 from_offset, PetriRef to, gint64 to_offset, gint64 size)
{
  petri_move_bytes ((char *) petri_array_get_elements (to) + to_offset,
                    (char *) petri_array_get_elements (from) + from_offset, (gsize) size);
}

static PetriNode *
widen (PetriParser *parser, PetriNode *value)
{
  return petri_emit_convert (petri_parser_here (parser), PETRI_TYPE_LONG, value);
}

/* @count is not negative. */
static void
require_range (PetriParser *parser, PetriInvocation call, PetriNode *array, PetriNode *start,
               PetriNode *count)
{
  petri_intrinsic_require (parser, call, petri_parser_test_non_null (parser, array));

  PetriNode *room = petri_emit_binary (petri_parser_here (parser), PETRI_IR_SUB,
                                       petri_parser_get_length (parser, array), count);
  petri_intrinsic_require (
      parser, call,
      (PetriRelation){ PETRI_IF_GREATER_OR_EQUAL, start, petri_constant_int (parser->graph, 0) });
  petri_intrinsic_require (parser, call, (PetriRelation){ PETRI_IF_LESS_OR_EQUAL, start, room });
}

/* A few elements are copied one by one, where escape analysis can follow them. */
static void
copy_in_line (PetriParser *parser, PetriNode *const *arguments, PetriMemoryAccess element)
{
  PetriCursor here = petri_parser_here (parser);
  PetriNode *values[MAX_COPIED_IN_LINE];
  gint64 count = arguments[4]->bits;

  for (gint64 i = 0; i < count; i++)
    values[i] = petri_parser_load (
        parser, arguments[0], petri_emit_immediate (here, PETRI_IR_ADD, arguments[1], i), element);
  for (gint64 i = 0; i < count; i++)
    petri_parser_store (parser, arguments[2],
                        petri_emit_immediate (here, PETRI_IR_ADD, arguments[3], i), element,
                        values[i]);
}

/* @arguments are those of System.arraycopy (), and need no check. */
static void
copy_elements (PetriParser *parser, PetriNode *const *arguments, PetriType type)
{
  static const PetriRoutine move_references = { "copy_elements", petri_heap_copy_elements,
                                                PETRI_TYPE_VOID, PETRI_TYPE_REFERENCE };
  PetriMemoryAccess element =
      petri_access_for_element (type == PETRI_TYPE_BOOLEAN ? PETRI_TYPE_BYTE : type);
  PetriNode *inputs[6] = { petri_intrinsic_get_thread (parser) };

  for (guint i = 0; i < 5; i++)
    inputs[i + 1] = type == PETRI_TYPE_REFERENCE || arguments[i]->type != PETRI_TYPE_INT
                        ? arguments[i]
                        : petri_emit_immediate (petri_parser_here (parser), PETRI_IR_SHL,
                                                widen (parser, arguments[i]), element.scale);

  if (petri_node_is_constant (arguments[4]) && arguments[4]->bits <= MAX_COPIED_IN_LINE)
    copy_in_line (parser, arguments, element);
  else if (type == PETRI_TYPE_REFERENCE)
    petri_parser_call_routine (parser, PETRI_IR_CALL_LEAF, &move_references, 6, inputs);
  else
    {
      PetriRoutine *routine = petri_graph_allocate (parser->graph, PetriRoutine, 1);
      *routine = (PetriRoutine){ "move_bytes", move_bytes, PETRI_TYPE_VOID, type };
      petri_parser_call_routine (parser, PETRI_IR_CALL_LEAF, routine, 5, inputs + 1);
    }
}

/* Where the stamps show that every element fits. The leaf function takes the other cases. */
static gboolean
build_copy (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  PetriNode *from = call.arguments[0];
  PetriNode *to = call.arguments[2];
  PetriNode *count = call.arguments[4];
  const PetriClass *klass = to->stamp.klass;

  if (klass == NULL || !petri_class_is_array (klass)
      || !petri_parser_may_speculate (parser, PETRI_REASON_INTRINSIC)
      || !(petri_node_strip (from) == petri_node_strip (to)
           || (to->stamp.is_exact && petri_stamp_is_subtype (from->stamp, klass) == PETRI_YES)))
    return FALSE;

  petri_intrinsic_require (
      parser, call,
      (PetriRelation){ PETRI_IF_GREATER_OR_EQUAL, count, petri_constant_int (parser->graph, 0) });
  require_range (parser, call, from, call.arguments[1], count);
  require_range (parser, call, to, call.arguments[3], count);
  copy_elements (parser, call.arguments, klass->element_type);
  return petri_intrinsic_finish (parser, call, NULL);
}

gboolean
petri_intrinsic_clone_array (PetriParser *parser, PetriInvocation call)
{
  PetriNode *original = call.arguments[0];
  PetriClass *klass = original->stamp.klass;
  PetriNode *zero = petri_constant_int (parser->graph, 0);

  if (!original->stamp.is_exact && !petri_parser_may_speculate (parser, PETRI_REASON_INTRINSIC))
    return FALSE;
  petri_intrinsic_require (parser, call, petri_parser_test_exact (parser, original, klass));

  PetriNode *length = petri_parser_get_length (parser, original);
  PetriNode *copy = petri_parser_new_array (parser, klass, length);
  copy_elements (parser, (PetriNode *[]){ original, zero, copy, zero, length },
                 klass->element_type);
  return petri_intrinsic_finish (parser, call, copy);
}

static gboolean
build_chars_to_bytes (PetriParser *parser, PetriInvocation call, const PetriRecipe *self)
{
  static const PetriRoutine move = { "move_bytes", move_bytes, PETRI_TYPE_VOID, PETRI_TYPE_BYTE };
  PetriNode *count = call.arguments[2];

  if (!petri_parser_may_speculate (parser, PETRI_REASON_INTRINSIC))
    return FALSE;
  petri_intrinsic_require (
      parser, call,
      (PetriRelation){ PETRI_IF_BELOW, count, petri_constant_int (parser->graph, G_MAXINT32 / 4) });
  require_range (parser, call, call.arguments[0], call.arguments[1], count);

  PetriNode *size = petri_emit_immediate (petri_parser_here (parser), PETRI_IR_SHL, count, 1);
  PetriNode *bytes =
      petri_parser_new_array (parser, petri_class_for_primitive_array (PETRI_TYPE_BYTE), size);
  PetriNode *offset = petri_emit_immediate (petri_parser_here (parser), PETRI_IR_SHL,
                                            widen (parser, call.arguments[1]), 1);
  petri_parser_call_routine (parser, PETRI_IR_CALL_LEAF, &move, 5,
                             (PetriNode *[]){ call.arguments[0], offset, bytes,
                                              petri_constant_long (parser->graph, 0),
                                              widen (parser, size) });
  return petri_intrinsic_finish (parser, call, bytes);
}

const PetriRecipe petri_array_recipes[PETRI_INTRINSIC_COUNT] = {
  [PETRI_INTRINSIC_ARRAY_COPY] = { build_copy },
  [PETRI_INTRINSIC_ARRAY_LENGTH] = { build_get_length },
  [PETRI_INTRINSIC_NEW_ARRAY] = { build_new_array },
  [PETRI_INTRINSIC_GET_CHAR] = { build_get_char },
  [PETRI_INTRINSIC_PUT_CHAR] = { build_put_char },
  [PETRI_INTRINSIC_CHARS_TO_BYTES] = { build_chars_to_bytes },
};
