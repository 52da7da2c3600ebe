/* Access control to fields and methods (JVMS 5.4.4). */
#include "resolution-private.h"

/* A class whose claim to a nest fails is its own host. */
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
  if (g_atomic_pointer_get (&self->nest_host) == NULL)
    {
      PetriClass *host = find_nest_host (thread, self);
      if (host == NULL)
        return NULL;
      g_atomic_pointer_compare_and_exchange (&self->nest_host, NULL, host);
    }
  return self->nest_host;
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

gboolean
petri_check_field_access (PetriThread *thread, PetriClass *user, PetriClass *named_class,
                          PetriField *field)
{
  if (can_access (thread, user, named_class, field->owner, field->access))
    return TRUE;
  return !petri_has_exception (thread)
         && petri_throw_violation (
             thread, PETRI_ILLEGAL_ACCESS_ERROR,
             (PetriViolation){ PETRI_VIOLATION_MEMBER_ACCESS, user, .field = field });
}

gboolean
petri_check_method_access (PetriThread *thread, PetriClass *user, PetriClass *named_class,
                           PetriMethod *method)
{
  /* An array's clone () is public. */
  if ((petri_class_is_array (named_class) && g_str_equal (method->name, "clone"))
      || can_access (thread, user, named_class, method->owner, method->access))
    return TRUE;
  return !petri_has_exception (thread)
         && petri_throw_violation (
             thread, PETRI_ILLEGAL_ACCESS_ERROR,
             (PetriViolation){ PETRI_VIOLATION_MEMBER_ACCESS, user, .method = method });
}
