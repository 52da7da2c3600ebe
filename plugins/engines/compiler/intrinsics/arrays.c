/* Intrinsics for arrays, and for the characters of strings. */
#include "intrinsics/table.h"

#define ARRAY "java/lang/reflect/Array"
#define UTF16 "java/lang/StringUTF16"

/* The callers of these two have checked the index. Chars overlap the array's bytes. */
static const PetriMemoryAccess char_in_bytes = { PETRI_ARRAY_ELEMENTS_OFFSET, 1, PETRI_TYPE_CHAR,
                                                 PETRI_ACCESS_UNSAFE };

static gboolean
build_get_char (PetriParser *parser, PetriInvocation call, const PetriIntrinsic *self)
{
  return petri_intrinsic_finish (
      parser, call,
      petri_parser_load (parser, call.arguments[0], call.arguments[1], char_in_bytes));
}

static gboolean
build_put_char (PetriParser *parser, PetriInvocation call, const PetriIntrinsic *self)
{
  petri_parser_store (parser, call.arguments[0], call.arguments[1], char_in_bytes,
                      call.arguments[2]);
  return petri_intrinsic_finish (parser, call, NULL);
}

static gboolean
build_get_length (PetriParser *parser, PetriInvocation call, const PetriIntrinsic *self)
{
  PetriNode *array = call.arguments[0];

  petri_intrinsic_require (parser, call, petri_parser_test_non_null (parser, array));

  PetriNode *klass = petri_parser_load_class (parser, petri_parser_get_class_id (parser, array));
  PetriNode *element_type =
      petri_parser_load_fixed (parser, klass, offsetof (PetriClass, element_type), PETRI_TYPE_BYTE);
  petri_intrinsic_require (
      parser, call,
      (PetriTest){ PETRI_IF_NOT_EQUAL, element_type, petri_constant_int (parser->graph, 0) });

  /* Not an ARRAY_LENGTH, which could be moved above a test that it does not know to be for it. */
  return petri_intrinsic_finish (
      parser, call,
      petri_parser_load (parser, array, NULL,
                         (PetriMemoryAccess){ PETRI_ARRAY_LENGTH_OFFSET, 0, PETRI_TYPE_INT,
                                              PETRI_ACCESS_UNSAFE }));
}

static gboolean
build_new_array (PetriParser *parser, PetriInvocation call, const PetriIntrinsic *self)
{
  PetriNode *mirror = call.arguments[0];
  PetriNode *length = call.arguments[1];
  const PetriClass *component = petri_intrinsic_get_constant_class (parser, mirror);

  petri_intrinsic_require (
      parser, call,
      (PetriTest){ PETRI_IF_GREATER_OR_EQUAL, length, petri_constant_int (parser->graph, 0) });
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
                           PETRI_ACCESS_UNSAFE });
  petri_intrinsic_require (
      parser, call,
      (PetriTest){ PETRI_IF_NOT_EQUAL, array_class, petri_constant_long (parser->graph, 0) });

  PetriNode *array = petri_parser_call_routine (
      parser, PETRI_IR_CALL_RUNTIME, petri_intrinsic_get_routine (self, PETRI_TYPE_REFERENCE, 0), 2,
      (PetriNode *[]){ array_class, length });
  array->stamp.is_non_null = TRUE;
  return petri_intrinsic_finish (parser, call, array);
}

const PetriIntrinsic petri_array_intrinsics[] = {
  { UTF16, "getChar", "([BI)C", build_get_char },
  { UTF16, "putChar", "([BII)V", build_put_char },
  { ARRAY, "getLength", "(Ljava/lang/Object;)I", build_get_length },
  { ARRAY, "newArray", "(Ljava/lang/Class;I)Ljava/lang/Object;", build_new_array, 0,
    petri_heap_new_array },
  { NULL },
};
