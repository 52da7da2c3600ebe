/* Linking a use of a field or method: lookup, access, loader constraints, and the checks of the
 * instruction (JVMS 5.4.3 and 6.5). */
#include "classes-private.h"

static gboolean
throw_final_update (PetriThread *thread, PetriMethod *user, PetriField *field)
{
  gboolean is_static = field->access & PETRI_ACC_STATIC;
  const char *kind = is_static ? "static" : "non-static";
  g_autofree char *owner_name = petri_class_dup_java_name (field->owner);
  g_autofree char *user_name = petri_class_dup_java_name (user->owner);

  if (user->owner != field->owner)
    return petri_throw (thread, PETRI_ILLEGAL_ACCESS_ERROR,
                        "Update to %s final field %s.%s attempted from a different class (%s) than "
                        "the field's declaring class",
                        kind, owner_name, field->name, user_name);
  return petri_throw (thread, PETRI_ILLEGAL_ACCESS_ERROR,
                      "Update to %s final field %s.%s attempted from a different method (%s) than "
                      "the initializer method %s ",
                      kind, owner_name, field->name, user->name, is_static ? "<clinit>" : "<init>");
}

gboolean
petri_check_field_use (PetriThread *thread, PetriMethod *user, PetriField *field, guint8 opcode)
{
  gboolean wants_static = opcode == PETRI_OP_GETSTATIC || opcode == PETRI_OP_PUTSTATIC;
  gboolean writes = opcode == PETRI_OP_PUTFIELD || opcode == PETRI_OP_PUTSTATIC;

  if (wants_static != ((field->access & PETRI_ACC_STATIC) != 0))
    {
      g_autofree char *owner_name = petri_class_dup_java_name (field->owner);
      return thread != NULL
             && petri_throw (thread, PETRI_CLASS_CHANGE_ERROR, "Expected %s field %s.%s",
                             wants_static ? "static" : "non-static", owner_name, field->name);
    }
  if (user == NULL || !writes || !(field->access & PETRI_ACC_FINAL))
    return TRUE;

  const char *initialiser = wants_static ? petri_symbols.initialiser : petri_symbols.constructor;
  if (user->owner == field->owner
      && (user->name == initialiser
          || user->owner->major_version < PETRI_FIRST_VERSION_WITH_STRICT_FINALS))
    return TRUE;
  return thread != NULL && throw_final_update (thread, user, field);
}

/* Whether an instruction may write a final field is left to the caller. */
PetriField *
petri_link_field (PetriThread *thread, PetriClass *user, PetriClass *named_class, const char *name,
                  const char *descriptor, guint8 opcode)
{
  PetriField *field = petri_class_find_field (named_class, name, descriptor);

  if (field == NULL || (field->marks & PETRI_MARK_INJECTED))
    {
      petri_throw (thread, "java/lang/NoSuchFieldError", "%s", name);
      return NULL;
    }
  if (user != NULL
      && (!petri_check_field_access (thread, user, named_class, field)
          || !petri_constrain_field_use (thread, user, field)))
    return NULL;
  return petri_check_field_use (thread, NULL, field, opcode) ? field : NULL;
}

static gboolean
throw_about_method (PetriThread *thread, const char *error, const char *format,
                    const PetriMethod *method)
{
  g_autofree char *name = petri_method_dup_java_name (method);
  return petri_throw (thread, error, format, name);
}

static gboolean
check_named_class (PetriThread *thread, PetriClass *klass, guint8 opcode)
{
  if (opcode == PETRI_OP_INVOKEVIRTUAL && petri_class_is_interface (klass))
    return petri_throw_about (thread, PETRI_CLASS_CHANGE_ERROR,
                              "Found interface %s, but class was expected", klass, NULL);
  if (opcode == PETRI_OP_INVOKEINTERFACE && !petri_class_is_interface (klass))
    return petri_throw_about (thread, PETRI_CLASS_CHANGE_ERROR,
                              "Found class %s, but interface was expected", klass, NULL);
  return TRUE;
}

static gboolean
check_staticness (PetriThread *thread, const PetriMethod *method, guint8 opcode)
{
  if ((opcode == PETRI_OP_INVOKESTATIC) == ((method->access & PETRI_ACC_STATIC) != 0))
    return TRUE;
  return throw_about_method (thread, PETRI_CLASS_CHANGE_ERROR,
                             opcode == PETRI_OP_INVOKESTATIC ? "Expected static method '%s'"
                             : opcode == PETRI_OP_INVOKEVIRTUAL
                                 ? "Expecting non-static method '%s'"
                                 : "Expected instance not static method '%s'",
                             method);
}

static gboolean
is_direct_supertype (const PetriClass *klass, const PetriClass *interface)
{
  for (guint i = 0; i < klass->interface_count; i++)
    if (klass->interfaces[i] == interface)
      return TRUE;
  return klass == interface;
}

static PetriMethod *
look_up_instance_method (const PetriClass *start, const char *name, const char *descriptor)
{
  PetriMethod *rival;

  for (const PetriClass *klass = start; klass != NULL; klass = klass->super)
    {
      PetriMethod *method = petri_class_get_declared_method (klass, name, descriptor);
      if (method != NULL && !(method->access & PETRI_ACC_STATIC))
        return method;
    }
  return petri_class_look_up_in_interfaces (start, name, descriptor, &rival);
}

/* invokespecial selects once and for all: from the user's superclass, if it names a superclass. */
static gboolean
select_special (PetriThread *thread, PetriClass *user, PetriCall *call)
{
  PetriClass *start = call->named_class;
  PetriMethod *method = call->method;

  if (method->name == petri_symbols.constructor)
    return TRUE;
  if (user != NULL && !(user->flags & PETRI_CLASS_UNCHECKED) && petri_class_is_interface (start)
      && !is_direct_supertype (user, start))
    {
      g_autofree char *name = petri_method_dup_java_name (method);
      g_autofree char *user_name = petri_class_dup_java_name (user);
      return petri_throw (
          thread, PETRI_CLASS_CHANGE_ERROR,
          "Interface method reference: '%s', is in an indirect superinterface of %s", name,
          user_name);
    }
  if (user != NULL && user != start && !petri_class_is_interface (start)
      && petri_class_is_subtype (user, start))
    {
      start = user->super;
      method = look_up_instance_method (start, method->name, method->descriptor);
      if (!petri_constrain_call (thread, user, call->named_class, method))
        return FALSE;
    }

  PetriMethod *rival = NULL;
  if (method->owner != start && petri_class_is_interface (method->owner))
    petri_class_look_up_in_interfaces (start, method->name, method->descriptor, &rival);
  if (rival != NULL)
    return petri_throw_conflict (thread, method, rival);
  if (method->access & PETRI_ACC_ABSTRACT)
    return throw_about_method (thread, PETRI_ABSTRACT_METHOD_ERROR, "'%s'", method);
  call->method = method;

  /* The verifier lets any object pass as an interface, so the call must check its receiver. */
  if (user != NULL && petri_class_is_interface (user))
    call->named_class = user;
  return TRUE;
}

static PetriCallKind
get_virtual_kind (const PetriCall *call)
{
  const PetriMethod *method = call->method;

  if (method->table_index == PETRI_NO_TABLE_INDEX)
    return PETRI_CALL_DIRECT;
  if (petri_class_is_interface (method->owner))
    return PETRI_CALL_INTERFACE;
  if (method->access & PETRI_ACC_ABSTRACT)
    return PETRI_CALL_VIRTUAL;
  return (method->access | method->owner->access) & PETRI_ACC_FINAL ? PETRI_CALL_DIRECT
                                                                    : PETRI_CALL_VIRTUAL;
}

static PetriMethod *
find_method (PetriThread *thread, PetriClass *klass, const char *name, const char *descriptor)
{
  PetriMethod *method = petri_class_find_method (klass, name, descriptor);

  /* Constructors are not inherited. */
  if (method != NULL && (method->name != petri_symbols.constructor || method->owner == klass))
    return method;

  g_autofree char *wanted = petri_dup_method_name (klass, name, descriptor);
  petri_throw (thread, "java/lang/NoSuchMethodError", "'%s'", wanted);
  return NULL;
}

gboolean
petri_link_call (PetriThread *thread, PetriClass *user, PetriClass *named_class, const char *name,
                 const char *descriptor, guint8 opcode, PetriCall *call)
{
  if (!check_named_class (thread, named_class, opcode))
    return FALSE;

  PetriMethod *polymorphic = petri_find_polymorphic_method (named_class, name);
  PetriMethod *method =
      polymorphic != NULL ? polymorphic : find_method (thread, named_class, name, descriptor);
  if (method == NULL
      || (user != NULL && !petri_check_method_access (thread, user, named_class, method))
      || !check_staticness (thread, method, opcode))
    return FALSE;

  *call = (PetriCall){ PETRI_CALL_DIRECT, method, named_class };
  if (polymorphic != NULL)
    return petri_link_polymorphic_call (thread, user, polymorphic, descriptor, call);
  if (user != NULL && !petri_constrain_call (thread, user, named_class, method))
    return FALSE;

  /* Linking gives the method its place in the tables. */
  if (!petri_class_link (thread, method->owner))
    return FALSE;
  if (opcode == PETRI_OP_INVOKESPECIAL)
    return select_special (thread, user, call);
  call->kind = opcode == PETRI_OP_INVOKESTATIC ? PETRI_CALL_STATIC : get_virtual_kind (call);
  return TRUE;
}
