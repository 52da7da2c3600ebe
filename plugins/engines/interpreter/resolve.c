/* Resolves the instructions that name a constant, a field or a class. */
#include "resolve.h"
#include "debugging/probes.h"
#include <petri/compound-objects.h>
#include <petri/linking.h>

/* Each step returns the operation to run, or this after throwing. */
#define FAILED PETRI_DO_DATA

static PetriOperation
resolve_constant (Resolution *self, PetriOperation operation)
{
  guint index = self->bytes[0] == PETRI_OP_LDC ? self->bytes[1] : petri_read_u16 (self->bytes + 1);
  const PetriRef *root =
      petri_resolve_constant (self->thread, petri_method_get_version (self->method), index);

  if (root == NULL)
    return FAILED;
  if (operation == PETRI_DO_CONSTANT_ROOT)
    {
      self->instruction->immediate = encode_root (root);
      return operation;
    }

  const PetriField *boxed =
      petri_vm.library->intrinsics->get_box_field (petri_ref_get_class (*root));
  self->instruction[1].constant =
      petri_load_primitive (petri_ref_get_field (*root, boxed->offset), boxed->type).j;
  return operation;
}

static PetriOperation
choose_setter (const PetriField *field)
{
  static const PetriOperation by_size[] = { [1] = PETRI_DO_PUT_BYTE,
                                            [2] = PETRI_DO_PUT_SHORT,
                                            [4] = PETRI_DO_PUT_INT,
                                            [8] = PETRI_DO_PUT_LONG };

  if (field->access & PETRI_ACC_VOLATILE)
    return PETRI_DO_PUT_VOLATILE;
  if (field->type == PETRI_TYPE_REFERENCE)
    return PETRI_DO_PUT_REFERENCE;
  if (field->type == PETRI_TYPE_BOOLEAN)
    return PETRI_DO_PUT_BOOLEAN;
  return by_size[petri_type_get_size (field->type)];
}

/* @operation is what an instance field of the same type would use. */
static PetriOperation
choose_static_access (Resolution *self, const PetriField *field, PetriOperation operation)
{
  static const PetriOperation quick_forms[PETRI_OPERATION_COUNT] = {
    [PETRI_DO_GET_BYTE] = PETRI_DO_GET_STATIC_BYTE,
    [PETRI_DO_GET_INT] = PETRI_DO_GET_STATIC_INT,
    [PETRI_DO_GET_LONG] = PETRI_DO_GET_STATIC_LONG,
    [PETRI_DO_GET_REFERENCE] = PETRI_DO_GET_STATIC_REFERENCE,
    [PETRI_DO_PUT_INT] = PETRI_DO_PUT_STATIC_INT,
    [PETRI_DO_PUT_LONG] = PETRI_DO_PUT_STATIC_LONG,
  };

  if (quick_forms[operation] != PETRI_DO_DATA && field->offset <= G_MAXUINT16)
    {
      self->instruction->b = (guint16) field->offset;
      self->instruction->immediate = encode_root (field->owner->statics);
      return quick_forms[operation];
    }
  self->instruction->b = (guint16) (field - field->owner->fields);
  self->instruction->immediate = (gint32) field->owner->id;
  return self->bytes[0] == PETRI_OP_GETSTATIC ? PETRI_DO_GET_STATIC : PETRI_DO_PUT_STATIC;
}

static PetriOperation
resolve_field (Resolution *self)
{
  guint8 opcode = self->bytes[0];
  const PetriField *field =
      petri_resolve_field (self->thread, self->method, petri_read_u16 (self->bytes + 1), opcode);

  if (field == NULL)
    return FAILED;

  gboolean reads = opcode == PETRI_OP_GETFIELD || opcode == PETRI_OP_GETSTATIC;
  PetriOperation operation = reads ? choose_getter (field) : choose_setter (field);
  if (field->access & PETRI_ACC_STATIC)
    return initialise (self, field->owner) ? choose_static_access (self, field, operation) : FAILED;

  guint type =
      operation == PETRI_DO_GET_VOLATILE || operation == PETRI_DO_PUT_VOLATILE ? field->type : 0;
  self->instruction->immediate = (gint32) (field->offset | type << PETRI_VOLATILE_TYPE_SHIFT);
  return operation;
}

static PetriOperation
resolve_new (Resolution *self, PetriClass *klass)
{
  if (klass->access & (PETRI_ACC_INTERFACE | PETRI_ACC_ABSTRACT))
    {
      g_autofree char *name = petri_class_dup_java_name (klass);

      petri_throw (self->thread, "java/lang/InstantiationError", "%s", name);
      return FAILED;
    }
  if (klass == petri_base_classes.class)
    {
      petri_throw (self->thread, "java/lang/IllegalAccessError", "java.lang.Class");
      return FAILED;
    }
  if (!initialise (self, klass))
    return FAILED;
  if (klass->instance_size > MIN (petri_heap.max_inline_size, G_MAXUINT16))
    return PETRI_DO_NEW_BY_CALL;
  self->instruction->b = (guint16) klass->instance_size;
  return PETRI_DO_NEW;
}

static PetriClass *
resolve_named_class (Resolution *self)
{
  static const char element_types[] = "....ZCFDBSIJ"; /* by newarray's operand */

  if (self->bytes[0] == PETRI_OP_NEWARRAY)
    return petri_class_for_primitive_array (element_types[self->bytes[1]]);

  PetriClass *klass = petri_resolve_class (self->thread, petri_method_get_version (self->method),
                                           petri_read_u16 (self->bytes + 1));
  if (klass != NULL && self->bytes[0] == PETRI_OP_ANEWARRAY)
    return petri_class_get_array_class (self->thread, klass);
  return klass;
}

static PetriOperation
resolve_class_use (Resolution *self, PetriOperation operation, const PetriValue *fp)
{
  /* A test of null must not load the class. */
  if ((operation == PETRI_DO_CHECK_CAST || operation == PETRI_DO_INSTANCE_OF)
      && fp[self->instruction->b].ref == PETRI_NULL)
    {
      self->is_final = FALSE;
      return operation;
    }

  PetriClass *klass = resolve_named_class (self);
  if (klass == NULL)
    return FAILED;
  self->instruction->immediate = (gint32) klass->id;
  return operation == PETRI_DO_NEW ? resolve_new (self, klass) : operation;
}

gconstpointer
petri_instruction_resolve (PetriThread *thread, PetriPosition position)
{
  Resolution self = start_resolution (thread, position);
  PetriOperation operation = petri_position_get_site (position).operation;

  if (self.bytes[0] <= PETRI_OP_LDC2_W)
    operation = resolve_constant (&self, operation);
  else if (self.bytes[0] <= PETRI_OP_PUTFIELD)
    {
      guint hidden = petri_thread_hide_steps (thread);

      operation = resolve_field (&self);
      petri_thread_show_steps (thread, hidden);
    }
  else
    operation = resolve_class_use (&self, operation, position.fp);

  if (operation == FAILED)
    return NULL;
  if (self.is_final)
    petri_instruction_quicken (position.pc, operation);
  return petri_handlers[operation];
}

PetriRef
petri_instruction_new_multi_array (PetriThread *thread, PetriPosition position)
{
  guint dimensions = start_resolution (thread, position).bytes[3];
  gint32 lengths[G_MAXUINT8];

  for (guint i = 0; i < dimensions; i++)
    lengths[i] = position.fp[position.pc->b + i].i;
  return petri_heap_new_multi_array (thread, petri_classes[position.pc->immediate], lengths,
                                     dimensions);
}
