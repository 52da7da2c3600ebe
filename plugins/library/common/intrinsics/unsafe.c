/* Unsafe's accessors. Their names say what they do: a verb, a type, and an ordering. */
#include "bindings.h"

#include <string.h>

typedef struct
{
  const char *word;
  gint meaning;
} Word;

/* Where one word starts another, the longer comes first. */
static const Word verbs[] = {
  { "getAndAdd", PETRI_INTRINSIC_FETCH_AND_ADD },
  { "getAndSet", PETRI_INTRINSIC_EXCHANGE },
  { "get", PETRI_INTRINSIC_LOAD },
  { "put", PETRI_INTRINSIC_STORE },
  { "compareAndSet", PETRI_INTRINSIC_COMPARE_AND_SET },
  { "weakCompareAndSet", PETRI_INTRINSIC_COMPARE_AND_SET },
  { "compareAndExchange", PETRI_INTRINSIC_COMPARE_AND_EXCHANGE },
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
count_values (PetriIntrinsic op)
{
  if (op == PETRI_INTRINSIC_COMPARE_AND_SET || op == PETRI_INTRINSIC_COMPARE_AND_EXCHANGE)
    return 2;
  return op != PETRI_INTRINSIC_LOAD;
}

/* The Java code builds the other atomic operations from these. */
static gboolean
is_supported (PetriIntrinsic op, PetriType type)
{
  return op == PETRI_INTRINSIC_LOAD || op == PETRI_INTRINSIC_STORE || type == PETRI_TYPE_INT
         || type == PETRI_TYPE_LONG || (type == PETRI_TYPE_REFERENCE && count_values (op) == 2);
}

PetriIntrinsicBinding
petri_bind_unsafe_accessor (const PetriMethod *method)
{
  const char *name = method->name;
  gint op = take_word (&name, verbs);
  gint type = take_word (&name, types);
  gint order = take_word (&name, orders);

  if (op < 0 || type < 0 || *name != '\0' || !is_supported (op, type)
      || !g_str_has_prefix (method->descriptor, "(Ljava/lang/Object;J")
      || strlen ((const char *) method->parameter_types) != 2 + count_values (op))
    return (PetriIntrinsicBinding){ PETRI_INTRINSIC_NONE };
  return (PetriIntrinsicBinding){ op, type, order };
}
