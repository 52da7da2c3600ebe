/* The type rules of the instructions that use fields and methods (JVMS 4.10.1.8 and 4.10.1.9). */
#include "checker-private.h"

typedef struct
{
  PetriConstantTag tag;
  PetriMemberReference member;
  PetriVType class_type;
  const PetriSignature *signature;
} Reference;

static Reference
read_reference (PetriChecker *self, guint index)
{
  Reference reference = { petri_pool_get_tag (self->klass, index),
                          petri_pool_get_member (self->klass, index) };

  if (reference.tag != PETRI_CONSTANT_INVOKE_DYNAMIC)
    reference.class_type = petri_checker_get_pool_type (self, reference.member.class_index);
  reference.signature = petri_checker_get_signature (self, reference.member.descriptor);
  return reference;
}

static gboolean
is_type_of (const PetriChecker *self, PetriVType type, const PetriClass *klass)
{
  return klass != NULL && g_str_equal (petri_checker_get_name (self, type), klass->name);
}

/* Whether it is a protected member that this class inherits from another package. */
static gboolean
is_foreign_protected (PetriChecker *self, const Reference *reference)
{
  const PetriMemberReference *member = &reference->member;
  PetriClass *super = self->klass->super;

  while (super != NULL && !is_type_of (self, reference->class_type, super))
    super = super->super;
  if (super == NULL)
    return FALSE;

  if (reference->tag == PETRI_CONSTANT_FIELD)
    {
      const PetriField *field = petri_class_find_field (super, member->name, member->descriptor);
      return field != NULL && (field->access & PETRI_ACC_PROTECTED)
             && !petri_class_is_in_package_of (self->klass, field->owner);
    }

  const PetriMethod *method = petri_class_find_method (super, member->name, member->descriptor);
  return method != NULL && (method->access & PETRI_ACC_PROTECTED)
         && !petri_class_is_in_package_of (self->klass, method->owner);
}

/* A class may use such a member only on objects of its own kind. */
static void
check_protected (PetriChecker *self, const Reference *reference, PetriVType object)
{
  if (object == self->this_type || self->has_failed || !is_foreign_protected (self, reference))
    return;
  if (petri_checker_get_name (self, object)[0] == '[' && reference->class_type == self->object_type
      && g_str_equal (reference->member.name, "clone"))
    return;
  if (object == self->object_type || !petri_checker_is_assignable (self, object, self->this_type))
    petri_checker_fail_type (self, "Bad access to protected data", "stack", self->depth, object,
                             self->this_type);
}

/* A constructor may set its class's own fields before it calls another constructor. */
static gboolean
is_early_assignment (PetriChecker *self, const Reference *reference)
{
  if (self->depth == 0 || self->stack[self->depth - 1] != PETRI_V_UNINITIALISED_THIS
      || reference->class_type != self->this_type)
    return FALSE;

  const PetriField *field =
      petri_class_find_field (self->klass, reference->member.name, reference->member.descriptor);
  return field != NULL && field->owner == self->klass;
}

void
petri_checker_access_field (PetriChecker *self, const guint8 *instruction)
{
  guint opcode = instruction[0];
  guint index = petri_read_u16 (instruction + 1);

  if (petri_pool_get_tag (self->klass, index) != PETRI_CONSTANT_FIELD)
    {
      petri_checker_fail (self, "Illegal type at constant pool entry");
      return;
    }

  Reference field = read_reference (self, index);
  if (petri_checker_get_name (self, field.class_type)[0] == '[')
    petri_checker_fail (self, "Expecting reference to class");
  if (opcode == PETRI_OP_PUTSTATIC || opcode == PETRI_OP_PUTFIELD)
    petri_checker_pop (self, field.signature->result);
  if (opcode == PETRI_OP_PUTFIELD && is_early_assignment (self, &field))
    self->depth--;
  else if (opcode == PETRI_OP_GETFIELD || opcode == PETRI_OP_PUTFIELD)
    check_protected (self, &field, petri_checker_pop (self, field.class_type));
  if (opcode == PETRI_OP_GETSTATIC || opcode == PETRI_OP_GETFIELD)
    petri_checker_push (self, field.signature->result);
}

static void
construct (PetriChecker *self, const Reference *constructor)
{
  PetriVType object = petri_checker_pop (self, PETRI_V_REFERENCE);
  PetriVType type = self->this_type;

  if (object == PETRI_V_UNINITIALISED_THIS)
    {
      if (constructor->class_type != type
          && !is_type_of (self, constructor->class_type, self->klass->super))
        petri_checker_fail (self, "Bad <init> method call");
    }
  else if (petri_vtype_get_kind (object) == PETRI_V_UNINITIALISED)
    {
      const guint8 *creation = self->code->bytes + petri_vtype_get_number (object);
      type = petri_checker_get_pool_type (self, petri_read_u16 (creation + 1));
      if (constructor->class_type != type)
        petri_checker_fail_type (self, "Call to wrong <init> method", NULL, 0, type,
                                 constructor->class_type);
      check_protected (self, constructor, type);
    }
  else
    {
      petri_checker_fail (self, "Bad operand type when invoking <init>");
      return;
    }

  /* The constructor may throw with its object half made: a handler must suit both states. */
  petri_checker_replace (self, object, type);
  petri_checker_check_handlers (self);
  if (object == PETRI_V_UNINITIALISED_THIS)
    self->is_this_uninitialised = FALSE;
}

static void
check_special_target (PetriChecker *self, const Reference *method)
{
  const PetriClass *klass = self->klass;

  if (method->class_type == self->this_type || is_type_of (self, method->class_type, klass->super))
    return;
  for (guint i = 0; i < klass->interface_count; i++)
    if (is_type_of (self, method->class_type, klass->interfaces[i]))
      return;

  if (!petri_checker_is_assignable (self, self->this_type, method->class_type))
    petri_checker_fail (
        self, "Bad invokespecial instruction: current class isn't assignable to reference class.");
  else if (method->tag == PETRI_CONSTANT_INTERFACE_METHOD)
    petri_checker_fail (self, "Bad invokespecial instruction: interface method reference is in an "
                              "indirect superinterface.");
}

static gboolean
suits_opcode (const PetriChecker *self, guint opcode, PetriConstantTag tag)
{
  switch (opcode)
    {
    case PETRI_OP_INVOKEDYNAMIC:
      return tag == PETRI_CONSTANT_INVOKE_DYNAMIC;
    case PETRI_OP_INVOKEINTERFACE:
      return tag == PETRI_CONSTANT_INTERFACE_METHOD;
    case PETRI_OP_INVOKEVIRTUAL:
      return tag == PETRI_CONSTANT_METHOD;
    default:
      return tag == PETRI_CONSTANT_METHOD
             || (tag == PETRI_CONSTANT_INTERFACE_METHOD
                 && self->klass->major_version >= PETRI_JAVA_8);
    }
}

static void
check_call_operands (PetriChecker *self, const guint8 *instruction, const Reference *method)
{
  guint opcode = instruction[0];

  if (opcode == PETRI_OP_INVOKEINTERFACE || opcode == PETRI_OP_INVOKEDYNAMIC)
    {
      guint count = opcode == PETRI_OP_INVOKEINTERFACE ? method->signature->argument_slots + 1 : 0;
      if (instruction[3] != count || instruction[4] != 0)
        petri_checker_fail (self, "Inconsistent args count operand");
    }
  if (method->member.name[0] == '<' && opcode != PETRI_OP_INVOKESPECIAL)
    petri_checker_fail (self, "Illegal call to internal method");
}

void
petri_checker_invoke (PetriChecker *self, const guint8 *instruction)
{
  guint opcode = instruction[0];
  guint index = petri_read_u16 (instruction + 1);

  if (!suits_opcode (self, opcode, petri_pool_get_tag (self->klass, index)))
    {
      petri_checker_fail (self, "Illegal type at constant pool entry");
      return;
    }

  Reference method = read_reference (self, index);
  check_call_operands (self, instruction, &method);
  for (guint i = method.signature->argument_count; i > 0; i--)
    petri_checker_pop (self, method.signature->arguments[i - 1]);

  if (opcode == PETRI_OP_INVOKESPECIAL && method.member.name[0] == '<')
    construct (self, &method);
  else if (opcode == PETRI_OP_INVOKESPECIAL)
    {
      check_special_target (self, &method);
      petri_checker_pop (self, self->this_type);
    }
  else if (opcode == PETRI_OP_INVOKEVIRTUAL)
    check_protected (self, &method, petri_checker_pop (self, method.class_type));
  else if (opcode == PETRI_OP_INVOKEINTERFACE)
    petri_checker_pop (self, method.class_type);
  petri_checker_push (self, method.signature->result);
}
