/* Access control (JVMS 5.4.4): packages, modules and nests. */
#include "classes-private.h"

static gsize
get_package_length (const PetriClass *klass)
{
  const char *slash = strrchr (klass->name, '/');
  return slash != NULL ? (gsize) (slash - klass->name) : 0;
}

gboolean
petri_class_is_in_package_of (const PetriClass *self, const PetriClass *other)
{
  self = petri_class_get_element_class (self);
  other = petri_class_get_element_class (other);
  if (self->loader != other->loader)
    return FALSE;

  gsize length = get_package_length (self);
  return length == get_package_length (other) && memcmp (self->name, other->name, length) == 0;
}

gboolean
petri_check_class_access (PetriThread *thread, PetriClass *user, PetriClass *klass,
                          const char *role)
{
  const PetriLoadingHooks *hooks = petri_vm.library->loading;

  klass = petri_class_get_element_class (klass);
  if (petri_class_is_primitive (klass) || (user->flags & PETRI_CLASS_UNCHECKED)
      || petri_class_is_in_package_of (user, klass))
    return TRUE;

  if (klass->access & PETRI_ACC_PUBLIC)
    {
      g_autofree char *fault = hooks->check_module_access (user, klass);
      if (fault != NULL && role != NULL)
        return petri_throw (thread, PETRI_ILLEGAL_ACCESS_ERROR, "%s check failed: %s",
                            petri_class_is_interface (klass) ? role : "superclass access", fault);
      return fault == NULL || petri_throw (thread, PETRI_ILLEGAL_ACCESS_ERROR, "%s", fault);
    }

  g_autofree char *user_name = petri_class_dup_java_name (user);
  g_autofree char *name = petri_class_dup_java_name (klass);
  g_autofree char *origins =
      role != NULL ? hooks->describe_origin (user, klass) : hooks->describe_origin (klass, user);
  if (role != NULL)
    return petri_throw (thread, PETRI_ILLEGAL_ACCESS_ERROR, "class %s cannot access its %s %s (%s)",
                        user_name, role, name, origins);
  return petri_throw (thread, PETRI_ILLEGAL_ACCESS_ERROR,
                      "failed to access class %s from class %s (%s)", name, user_name, origins);
}

/* A class whose claim to a nest fails is its own host. NULL only if the VM runs out of something.
 */
static PetriClass *
find_nest_host (PetriThread *thread, PetriClass *klass)
{
  PetriBytes attribute = petri_class_get_attribute (klass, "NestHost");
  if (attribute.length != 2)
    return klass;

  PetriClass *host = petri_resolve_class (thread, klass, petri_read_u16 (attribute.data));
  if (host == NULL)
    {
      if (petri_exception_is (thread, "java/lang/VirtualMachineError"))
        return NULL;
      petri_take_exception (thread);
      return klass;
    }
  return petri_class_is_in_package_of (klass, host)
                 && petri_attribute_lists_class (
                     host, petri_class_get_attribute (host, "NestMembers"), klass)
             ? host
             : klass;
}

PetriClass *
petri_class_get_nest_host (PetriThread *thread, PetriClass *self)
{
  PetriClassRecord *record = petri_class_get_record (self);

  if (g_atomic_pointer_get (&record->nest_host) == NULL)
    {
      PetriClass *host = find_nest_host (thread, self);
      if (host == NULL)
        return NULL;
      g_atomic_pointer_compare_and_exchange (&record->nest_host, NULL, host);
    }
  return record->nest_host;
}

/* May leave an exception pending when the answer is no. */
static gboolean
can_access (PetriThread *thread, PetriClass *user, PetriClass *named_class, PetriClass *owner,
            guint16 access)
{
  if ((access & PETRI_ACC_PUBLIC) || user == owner || (user->flags & PETRI_CLASS_UNCHECKED))
    return TRUE;
  if (access & PETRI_ACC_PRIVATE)
    {
      PetriClass *host = petri_class_get_nest_host (thread, user);
      return host != NULL && host == petri_class_get_nest_host (thread, owner);
    }
  if (petri_class_is_in_package_of (user, owner))
    return TRUE;
  return (access & PETRI_ACC_PROTECTED) && petri_class_is_subtype (user, owner)
         && ((access & PETRI_ACC_STATIC) || petri_class_is_subtype (user, named_class)
             || petri_class_is_subtype (named_class, user));
}

static gboolean
throw_inaccessible (PetriThread *thread, PetriClass *user, PetriClass *owner, guint16 access,
                    const char *member)
{
  if (petri_has_exception (thread))
    return FALSE;

  g_autofree char *user_name = petri_class_dup_java_name (user);
  g_autofree char *origins = petri_vm.library->loading->describe_origin (user, owner);
  return petri_throw (thread, PETRI_ILLEGAL_ACCESS_ERROR, "class %s tried to access %s%s%s%s (%s)",
                      user_name, access & PETRI_ACC_ABSTRACT ? "abstract " : "",
                      access & PETRI_ACC_PROTECTED ? "protected " : "",
                      access & PETRI_ACC_PRIVATE ? "private " : "", member, origins);
}

gboolean
petri_check_field_access (PetriThread *thread, PetriClass *user, PetriClass *named_class,
                          PetriField *field)
{
  if (can_access (thread, user, named_class, field->owner, field->access))
    return TRUE;

  g_autofree char *owner_name = petri_class_dup_java_name (field->owner);
  g_autofree char *member = g_strdup_printf ("field %s.%s", owner_name, field->name);
  return throw_inaccessible (thread, user, field->owner, field->access, member);
}

gboolean
petri_check_method_access (PetriThread *thread, PetriClass *user, PetriClass *named_class,
                           PetriMethod *method)
{
  /* An array's clone () is public. */
  if ((petri_class_is_array (named_class) && g_str_equal (method->name, "clone"))
      || can_access (thread, user, named_class, method->owner, method->access))
    return TRUE;

  g_autofree char *name = petri_method_dup_java_name (method);
  g_autofree char *member = g_strdup_printf ("method '%s'", name);
  return throw_inaccessible (thread, user, method->owner, method->access, member);
}
