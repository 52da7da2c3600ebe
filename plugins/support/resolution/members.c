/* Linking a use of a field or method: lookup, access, loader constraints, and the checks of the
 * instruction (JVMS 5.4.3 and 6.5). */
#include "resolution-private.h"
#include <petri/versions.h>

static gboolean
is_constructor (const PetriMethod *method)
{
  return g_str_equal (method->name, "<init>");
}

static gboolean
constrain_field_use (PetriThread *thread, PetriClass *user, PetriField *field)
{
  g_autofree char *type = petri_loaders_constrain (user, field->owner, field->descriptor);

  return type == NULL
         || petri_throw_violation (thread, PETRI_LINKAGE_ERROR,
                                   (PetriViolation){ PETRI_VIOLATION_FIELD_CONSTRAINT, user,
                                                     .field = field, .text = type });
}

static gboolean
constrain_call (PetriThread *thread, PetriClass *user, PetriClass *named_class, PetriMethod *method)
{
  g_autofree char *type = petri_loaders_constrain (user, method->owner, method->descriptor);

  return type == NULL
         || petri_throw_violation (thread, PETRI_LINKAGE_ERROR,
                                   (PetriViolation){ PETRI_VIOLATION_CALL_CONSTRAINT, user,
                                                     named_class, .method = method, .text = type });
}

gboolean
petri_check_field_use (PetriThread *thread, PetriMethod *user, PetriField *field, guint8 opcode)
{
  gboolean wants_static = opcode == PETRI_OP_GETSTATIC || opcode == PETRI_OP_PUTSTATIC;
  gboolean writes = opcode == PETRI_OP_PUTFIELD || opcode == PETRI_OP_PUTSTATIC;

  if (wants_static != ((field->access & PETRI_ACC_STATIC) != 0))
    return thread != NULL
           && petri_throw_violation (
               thread, PETRI_CLASS_CHANGE_ERROR,
               (PetriViolation){ PETRI_VIOLATION_STATICNESS, field->owner, .field = field });
  if (user == NULL || !writes || !(field->access & PETRI_ACC_FINAL))
    return TRUE;

  const char *initialiser = wants_static ? "<clinit>" : "<init>";
  if (user->owner == field->owner
      && (g_str_equal (user->name, initialiser)
          || petri_method_get_version (user)->major_version
                 < PETRI_FIRST_VERSION_WITH_STRICT_FINALS))
    return TRUE;
  return thread != NULL
         && petri_throw_violation (thread, PETRI_ILLEGAL_ACCESS_ERROR,
                                   (PetriViolation){ PETRI_VIOLATION_FINAL_FIELD, user->owner,
                                                     .field = field, .method = user });
}

/* Whether an instruction may write a final field is left to the caller. */
PetriField *
petri_link_field (PetriThread *thread, PetriClass *user, PetriClass *named_class, const char *name,
                  const char *descriptor, guint8 opcode)
{
  PetriField *field = petri_class_find_field (named_class, name, descriptor);

  user = petri_version_get_class (user);
  if (field == NULL || (field->marks & PETRI_MARK_INJECTED))
    {
      petri_throw_violation (thread, "java/lang/NoSuchFieldError",
                             (PetriViolation){ PETRI_VIOLATION_NO_MEMBER, named_class, .text = name,
                                               .descriptor = descriptor });
      return NULL;
    }
  if (user != NULL
      && (!petri_check_field_access (thread, user, named_class, field)
          || !constrain_field_use (thread, user, field)))
    return NULL;
  return petri_check_field_use (thread, NULL, field, opcode) ? field : NULL;
}

static gboolean
check_named_class (PetriThread *thread, PetriClass *klass, guint8 opcode)
{
  return opcode
             != (petri_class_is_interface (klass) ? PETRI_OP_INVOKEVIRTUAL
                                                  : PETRI_OP_INVOKEINTERFACE)
         || petri_throw_violation (thread, PETRI_CLASS_CHANGE_ERROR,
                                   (PetriViolation){ PETRI_VIOLATION_KIND_OF_CLASS, klass });
}

static gboolean
check_staticness (PetriThread *thread, PetriMethod *method, guint8 opcode)
{
  return (opcode == PETRI_OP_INVOKESTATIC) == ((method->access & PETRI_ACC_STATIC) != 0)
         || petri_throw_violation (thread, PETRI_CLASS_CHANGE_ERROR,
                                   (PetriViolation){ PETRI_VIOLATION_STATICNESS, method->owner,
                                                     .method = method, .opcode = opcode });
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

  if (is_constructor (method))
    return TRUE;
  if (user != NULL && !(user->flags & PETRI_CLASS_UNCHECKED) && petri_class_is_interface (start)
      && !is_direct_supertype (user, start))
    return petri_throw_violation (
        thread, PETRI_CLASS_CHANGE_ERROR,
        (PetriViolation){ PETRI_VIOLATION_INDIRECT_INTERFACE, user, .method = method });
  if (user != NULL && user != start && !petri_class_is_interface (start)
      && petri_class_is_subtype (user, start))
    {
      start = user->super;
      method = look_up_instance_method (start, method->name, method->descriptor);
      if (!constrain_call (thread, user, call->named_class, method))
        return FALSE;
    }

  PetriMethod *rival = NULL;
  if (method->owner != start && petri_class_is_interface (method->owner))
    petri_class_look_up_in_interfaces (start, method->name, method->descriptor, &rival);
  if (rival != NULL)
    return petri_throw_violation (thread, PETRI_CLASS_CHANGE_ERROR,
                                  (PetriViolation){ PETRI_VIOLATION_CONFLICTING_METHODS, start,
                                                    .method = method, .other_method = rival });
  if (method->access & PETRI_ACC_ABSTRACT)
    return petri_throw_violation (
        thread, PETRI_ABSTRACT_METHOD_ERROR,
        (PetriViolation){ PETRI_VIOLATION_UNCALLABLE_METHOD, start, .method = method });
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
  if (method != NULL && (!is_constructor (method) || method->owner == klass))
    return method;

  petri_throw_violation (
      thread, "java/lang/NoSuchMethodError",
      (PetriViolation){ PETRI_VIOLATION_NO_MEMBER, klass, .text = name, .descriptor = descriptor });
  return NULL;
}

PetriMethod *
petri_find_polymorphic_method (PetriClass *klass, const char *name)
{
  const guint16 flags = PETRI_ACC_NATIVE | PETRI_ACC_VARARGS;

  if (klass->loader != petri_boot_loader
      || !(g_str_equal (klass->name, "java/lang/invoke/MethodHandle")
           || g_str_equal (klass->name, "java/lang/invoke/VarHandle")))
    return NULL;

  PetriMethod *method = petri_class_find_method (klass, name, NULL);
  return method != NULL && (method->access & flags) == flags ? method : NULL;
}

gboolean
petri_link_call (PetriThread *thread, PetriClass *user, PetriClass *named_class, const char *name,
                 const char *descriptor, guint8 opcode, PetriCall *call)
{
  user = petri_version_get_class (user);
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
    return petri_vm.library->linking->link_polymorphic (thread, user, descriptor, call);
  if (user != NULL && !constrain_call (thread, user, named_class, method))
    return FALSE;

  /* Linking gives the method its place in the tables. */
  if (!petri_class_link (thread, method->owner))
    return FALSE;
  if (opcode == PETRI_OP_INVOKESPECIAL)
    return select_special (thread, user, call);
  call->kind = opcode == PETRI_OP_INVOKESTATIC ? PETRI_CALL_STATIC : get_virtual_kind (call);
  return TRUE;
}
