/* Whether redefinition leaves a method as it was. Such a method does not become obsolete, and keeps
 * its frames and its compiled code. */
#include "redefinition.h"

/* A dynamic constant may be its own argument. Past this depth, two count as different. */
#define MAX_DEPTH 8

typedef struct
{
  PetriClass *first;
  PetriClass *second;
  guint depth;
} Pools;

static gboolean are_equal (Pools pools, guint first, guint second);

static gboolean
have_equal_bootstraps (Pools pools, guint first_number, guint second_number)
{
  PetriBootstrapMethod first = petri_pool_get_bootstrap_method (pools.first, first_number);
  PetriBootstrapMethod second = petri_pool_get_bootstrap_method (pools.second, second_number);

  if (++pools.depth > MAX_DEPTH || first.argument_count != second.argument_count)
    return FALSE;
  for (gsize i = 0; i < first.argument_count; i++)
    if (!are_equal (pools, petri_read_u16 (first.arguments + 2 * i),
                    petri_read_u16 (second.arguments + 2 * i)))
      return FALSE;
  return are_equal (pools, first.method_handle_index, second.method_handle_index);
}

static gboolean
are_equal_members (Pools pools, guint first, guint second, gboolean is_dynamic)
{
  PetriMemberReference a = petri_pool_get_member (pools.first, first);
  PetriMemberReference b = petri_pool_get_member (pools.second, second);

  return a.name == b.name && a.descriptor == b.descriptor && a.reference_kind == b.reference_kind
         && a.referent_tag == b.referent_tag
         && (is_dynamic ? have_equal_bootstraps : are_equal) (pools, a.class_index, b.class_index);
}

static gboolean
are_equal_texts (PetriBytes first, PetriBytes second)
{
  return first.length == second.length && memcmp (first.data, second.data, first.length) == 0;
}

static gboolean
are_equal (Pools pools, guint first, guint second)
{
  PetriConstantTag tag = petri_pool_get_tag (pools.first, first);

  if (tag != petri_pool_get_tag (pools.second, second))
    return FALSE;
  switch (tag)
    {
    case PETRI_CONSTANT_UNUSABLE:
    case PETRI_CONSTANT_NAME_AND_TYPE:
      return first == 0 && second == 0;
    case PETRI_CONSTANT_UTF8:
      return are_equal_texts (petri_pool_get_utf8 (pools.first, first),
                              petri_pool_get_utf8 (pools.second, second));
    case PETRI_CONSTANT_INTEGER ... PETRI_CONSTANT_DOUBLE:
      return petri_pool_get_number (pools.first, first).j
             == petri_pool_get_number (pools.second, second).j;
    case PETRI_CONSTANT_CLASS:
    case PETRI_CONSTANT_STRING:
    case PETRI_CONSTANT_METHOD_TYPE:
      return are_equal (pools, petri_pool_get_operand (pools.first, first),
                        petri_pool_get_operand (pools.second, second));
    default:
      return are_equal_members (pools, first, second, tag >= PETRI_CONSTANT_DYNAMIC);
    }
}

gboolean
petri_constants_are_equal (PetriClass *first_pool, guint first, PetriClass *second_pool,
                           guint second)
{
  return are_equal ((Pools){ first_pool, second_pool }, first, second);
}

/* The bytes of the constant's index that follows the opcode; 0 if none does. */
static guint
get_index_size (guint8 opcode)
{
  switch (opcode)
    {
    case PETRI_OP_LDC:
      return 1;
    case PETRI_OP_LDC_W:
    case PETRI_OP_LDC2_W:
    case PETRI_OP_GETSTATIC ... PETRI_OP_NEW:
    case PETRI_OP_ANEWARRAY:
    case PETRI_OP_CHECKCAST:
    case PETRI_OP_INSTANCEOF:
    case PETRI_OP_MULTIANEWARRAY:
      return 2;
    default:
      return 0;
    }
}

static gboolean
are_equal_instructions (Pools pools, const guint8 *first, const guint8 *second, guint length)
{
  guint size = get_index_size (*first);

  if (*first != *second || memcmp (first + 1 + size, second + 1 + size, length - 1 - size) != 0)
    return FALSE;
  if (size == 2)
    return are_equal (pools, petri_read_u16 (first + 1), petri_read_u16 (second + 1));
  return size == 0 || are_equal (pools, first[1], second[1]);
}

static gboolean
are_equal_handlers (Pools pools, PetriExceptionHandler first, PetriExceptionHandler second)
{
  return first.start == second.start && first.end == second.end && first.handler == second.handler
         && are_equal (pools, first.class_index, second.class_index);
}

gboolean
petri_methods_are_equivalent (PetriMethod *first, PetriMethod *second)
{
  const PetriCode *a = petri_method_get_code (first), *b = petri_method_get_code (second);
  Pools pools = { petri_method_get_version (first), petri_method_get_version (second) };

  if (a == NULL || b == NULL)
    return a == b;
  if (a->length != b->length || a->max_locals != b->max_locals || a->max_stack != b->max_stack
      || a->handler_count != b->handler_count)
    return FALSE;
  for (guint i = 0; i < a->handler_count; i++)
    if (!are_equal_handlers (pools, a->handlers[i], b->handlers[i]))
      return FALSE;
  for (guint bci = 0, length; bci < a->length; bci += length)
    {
      length = petri_bytecode_get_length (a->bytes, bci);
      if (!are_equal_instructions (pools, a->bytes + bci, b->bytes + bci, length))
        return FALSE;
    }
  return TRUE;
}
