/* Unsafe's accessors. Their names say what they do: a verb, a type, and an ordering. */
#include "intrinsics/table.h"

#include <petri/loader.h>
#include <string.h>

typedef struct
{
  const char *word;
  gint meaning;
} Word;

/* Where one word starts another, the longer comes first. */
static const Word verbs[] = {
  { "getAndAdd", PETRI_IR_FETCH_AND_ADD },
  { "getAndSet", PETRI_IR_EXCHANGE },
  { "get", PETRI_IR_LOAD },
  { "put", PETRI_IR_STORE },
  { "compareAndSet", PETRI_IR_COMPARE_AND_SET },
  { "weakCompareAndSet", PETRI_IR_COMPARE_AND_SET },
  { "compareAndExchange", PETRI_IR_COMPARE_AND_EXCHANGE },
  { NULL },
};

static const Word types[] = {
  { "Reference", PETRI_TYPE_REFERENCE }, { "Int", PETRI_TYPE_INT },
  { "Long", PETRI_TYPE_LONG },           { "Byte", PETRI_TYPE_BYTE },
  { "Boolean", PETRI_TYPE_BOOLEAN },     { "Char", PETRI_TYPE_CHAR },
  { "Short", PETRI_TYPE_SHORT },         { "Float", PETRI_TYPE_FLOAT },
  { "Double", PETRI_TYPE_DOUBLE },       { NULL },
};

static const Word orders[] = {
  { "Volatile", PETRI_ORDER_VOLATILE },
  { "Acquire", PETRI_ORDER_ACQUIRE_RELEASE },
  { "Release", PETRI_ORDER_ACQUIRE_RELEASE },
  { "Opaque", PETRI_ORDER_OPAQUE },
  { "Unaligned", PETRI_ORDER_PLAIN },
  { "Plain", PETRI_ORDER_PLAIN },
  { "", PETRI_ORDER_PLAIN },
  { NULL },
};

/* Takes one of @words off the front of *@name. Returns its meaning, or -1. */
static gint
take_word (const char **name, const Word *words)
{
  for (; words->word != NULL; words++)
    if (g_str_has_prefix (*name, words->word))
      {
        *name += strlen (words->word);
        return words->meaning;
      }
  return -1;
}

static guint
count_values (PetriIrOp op)
{
  if (op == PETRI_IR_COMPARE_AND_SET || op == PETRI_IR_COMPARE_AND_EXCHANGE)
    return 2;
  return op != PETRI_IR_LOAD;
}

/* The Java code builds the other atomic operations from these. */
static gboolean
is_supported (PetriIrOp op, PetriType type)
{
  return op == PETRI_IR_LOAD || op == PETRI_IR_STORE || petri_type_is_integer (type)
         || (type == PETRI_TYPE_REFERENCE && count_values (op) == 2);
}

static PetriNode *
load (PetriParser *parser, PetriNode *const *inputs, PetriMemoryAccess access)
{
  gboolean is_boolean = access.type == PETRI_TYPE_BOOLEAN;

  if (is_boolean)
    access.type = PETRI_TYPE_BYTE;

  PetriNode *value = petri_parser_load (parser, inputs[0], inputs[1], access);
  if (!is_boolean)
    return value;
  return petri_intrinsic_get_truth (
      parser, (PetriRelation){ PETRI_IF_NOT_EQUAL, value, petri_constant_int (parser->graph, 0) });
}

static gboolean
has_read_barrier (PetriAccessKind kind)
{
  return petri_barriers_find (&petri_heap.barriers, petri_access_rules[kind].on_read) != NULL;
}

/* Leaves to the native method what may be the referent of a Reference, whose barrier differs. */
static void
exclude_referent (PetriParser *parser, PetriInvocation call)
{
  PetriNode *object = call.arguments[1];
  PetriClass *reference = petri_loader_find_loaded (petri_boot_loader, "java/lang/ref/Reference");
  PetriNode *offset = petri_constant_long (parser->graph, petri_reference_layout.referent_offset);

  if (!(has_read_barrier (PETRI_ACCESS_WEAK_READ) || has_read_barrier (PETRI_ACCESS_LOAD))
      || petri_stamp_is_subtype (object->stamp, reference) == PETRI_NO)
    return;

  PetriPath other_offset = petri_parser_branch (
      parser, (PetriRelation){ PETRI_IF_EQUAL, call.arguments[2], offset }, 0.1F);
  PetriPath no_object =
      petri_parser_branch (parser, petri_parser_test_non_null (parser, object), 0.99F);
  PetriPath other_class = petri_parser_branch (
      parser, petri_parser_test_subtype (parser, object, reference), PETRI_RARELY);

  petri_parser_emit_call (parser, call, PETRI_DISPATCH_DIRECT);
  parser->path = other_offset;
  petri_parser_rejoin (parser, no_object);
  petri_parser_rejoin (parser, other_class);
}

static PetriNode *
build_access (PetriParser *parser, PetriInvocation call, PetriIrOp op, PetriType type,
              PetriOrder order)
{
  PetriNode *const *inputs = call.arguments + 1;
  PetriMemoryAccess access = { 0, 0, type, PETRI_PLACE_UNSAFE, .order = order };

  if (op == PETRI_IR_LOAD)
    return load (parser, inputs, access);

  PetriNode *node = petri_parser_add (parser, op, petri_type_widen (call.method->return_type),
                                      call.count - 1, inputs);
  node->access = access;
  node->stamp = petri_stamp_for_type (call.method->return_type);
  return node;
}

gboolean
petri_intrinsic_build_unsafe (PetriParser *parser, PetriInvocation call)
{
  const char *name = call.method->name;
  gint op = take_word (&name, verbs);
  gint type = take_word (&name, types);
  gint order = take_word (&name, orders);

  if (op < 0 || type < 0 || *name != '\0' || !is_supported (op, type)
      || !g_str_has_prefix (call.method->descriptor, "(Ljava/lang/Object;J")
      || call.count != 3 + count_values (op))
    return FALSE;
  if (call.method->return_type == PETRI_TYPE_REFERENCE)
    exclude_referent (parser, call);
  return petri_intrinsic_finish (parser, call, build_access (parser, call, op, type, order));
}
