/* Translates the bytecodes that name something in the constant pool. Descriptors give their slots;
 * all else waits until the instruction first runs. */
#include "translator.h"

#define MAX_ARGUMENTS 256

static const char *
get_descriptor (const PetriTranslator *self, guint index)
{
  return petri_pool_peek_descriptor (petri_method_get_version (self->method), index);
}

static guint
get_index (const PetriTranslator *self)
{
  return petri_read_u16 (self->code->bytes + self->bci + 1);
}

static PetriType
get_value_type (const PetriTranslator *self, guint index)
{
  return petri_descriptor_get_type (get_descriptor (self, index));
}

void
petri_translate_constant (PetriTranslator *self, guint index)
{
  PetriClass *version = petri_method_get_version (self->method);
  PetriType type = PETRI_TYPE_REFERENCE;

  switch (petri_pool_get_tag (version, index))
    {
    case PETRI_CONSTANT_INTEGER:
    case PETRI_CONSTANT_FLOAT:
      petri_stack_push_constant (self, petri_pool_get_number (version, index).i, PETRI_TYPE_INT);
      return;
    case PETRI_CONSTANT_LONG:
    case PETRI_CONSTANT_DOUBLE:
      petri_stack_push_constant (self, petri_pool_get_number (version, index).j, PETRI_TYPE_LONG);
      return;
    case PETRI_CONSTANT_DYNAMIC:
      type = get_value_type (self, index);
      break;
    default:
      break;
    }

  guint result = petri_stack_push_result (self, type);
  if (type == PETRI_TYPE_REFERENCE)
    petri_emit_unresolved (self, PETRI_DO_CONSTANT_ROOT, result, 0);
  else
    {
      petri_emit_unresolved (self, PETRI_DO_CONSTANT_WIDE, result, 0);
      petri_emit (self, PETRI_DO_DATA, 0, 0, 0);
    }
}

/* Resolution picks the exact operation. The one given here has the same use of slots. */
void
petri_translate_field (PetriTranslator *self, guint8 opcode)
{
  PetriType type = get_value_type (self, get_index (self));
  gboolean is_reference = type == PETRI_TYPE_REFERENCE;
  guint slot;

  switch (opcode)
    {
    case PETRI_OP_GETSTATIC:
      petri_emit_unresolved (self, PETRI_DO_GET_STATIC, petri_stack_push_result (self, type), 0);
      break;
    case PETRI_OP_PUTSTATIC:
      petri_emit_unresolved (self,
                             is_reference ? PETRI_DO_PUT_STATIC_REFERENCE : PETRI_DO_PUT_STATIC,
                             petri_stack_pop (self, type), 0);
      break;
    case PETRI_OP_GETFIELD:
      slot = petri_stack_pop (self, PETRI_TYPE_REFERENCE);
      petri_emit_unresolved (self, PETRI_DO_GET_INT, petri_stack_push_result (self, type), slot);
      break;
    default:
      slot = petri_stack_pop (self, type);
      petri_emit_unresolved (self, is_reference ? PETRI_DO_PUT_REFERENCE : PETRI_DO_PUT_INT, slot,
                             petri_stack_pop (self, PETRI_TYPE_REFERENCE));
    }
}

void
petri_translate_call (PetriTranslator *self, guint8 opcode)
{
  const char *descriptor = get_descriptor (self, get_index (self)) + 1;
  PetriType types[MAX_ARGUMENTS];
  guint count = 0;
  guint slots = 0;

  if (petri_opcode_has_receiver (opcode))
    types[count++] = PETRI_TYPE_REFERENCE;
  while (*descriptor != ')')
    types[count++] = petri_descriptor_read_type (&descriptor);
  for (guint i = 0; i < count; i++)
    slots += petri_type_get_slots (types[i]);

  /* The callee's frame covers the arguments' own slots. The last go first, and they move up, so
   * none is overwritten before it is read. */
  guint callee = self->stack_base + self->depth - slots + PETRI_HEADER_SLOTS;
  guint16 copied[PETRI_COPIED_ARGUMENTS] = { 0 };
  while (count-- > 0)
    {
      slots -= petri_type_get_slots (types[count]);
      if (slots < PETRI_COPIED_ARGUMENTS)
        copied[slots] = (guint16) petri_stack_pop (self, types[count]);
      else
        petri_stack_pop_into (self, types[count], callee + slots);
    }

  if (opcode == PETRI_OP_INVOKEVIRTUAL || opcode == PETRI_OP_INVOKEINTERFACE)
    petri_emit_class_count (self, copied[0]);
  descriptor++;
  guint result = petri_stack_push_result (self, petri_descriptor_read_type (&descriptor));
  petri_emit_unresolved (self, PETRI_DO_CALL_STATIC, result, callee);
  PetriCallInstruction *call = (gpointer) (petri_emit (self, PETRI_DO_DATA, 0, 0, 0) - 1);
  memcpy (call->arguments, copied, sizeof copied);
}

static void
translate_type_test (PetriTranslator *self, PetriOperation operation, PetriType result_type)
{
  guint object = petri_stack_pop (self, PETRI_TYPE_REFERENCE);

  petri_emit_class_count (self, object);
  petri_emit_unresolved (self, operation, petri_stack_push_result (self, result_type), object);
}

static void
emit_allocation (PetriTranslator *self, PetriOperation operation, guint lengths)
{
  petri_emit_unresolved (self, operation, petri_stack_push_result (self, PETRI_TYPE_REFERENCE),
                         lengths);
}

void
petri_translate_class_use (PetriTranslator *self, guint8 opcode)
{
  switch (opcode)
    {
    case PETRI_OP_CHECKCAST:
      translate_type_test (self, PETRI_DO_CHECK_CAST, PETRI_TYPE_REFERENCE);
      break;
    case PETRI_OP_INSTANCEOF:
      translate_type_test (self, PETRI_DO_INSTANCE_OF, PETRI_TYPE_INT);
      break;
    case PETRI_OP_NEW:
      emit_allocation (self, PETRI_DO_NEW, 0);
      break;
    case PETRI_OP_MULTIANEWARRAY:
      petri_stack_flush (self);
      self->depth -= self->code->bytes[self->bci + 3];
      emit_allocation (self, PETRI_DO_NEW_MULTI_ARRAY, self->stack_base + self->depth);
      break;
    default:
      emit_allocation (self, PETRI_DO_NEW_ARRAY, petri_stack_pop (self, PETRI_TYPE_INT));
    }
}
