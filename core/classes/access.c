/* Access control to classes (JVMS 5.4.4): packages and modules. */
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
                          gboolean as_supertype)
{
  klass = petri_class_get_element_class (klass);
  if (petri_class_is_primitive (klass) || (user->flags & PETRI_CLASS_UNCHECKED)
      || petri_class_is_in_package_of (user, klass))
    return TRUE;

  g_autofree char *refusal = NULL;
  if ((klass->access & PETRI_ACC_PUBLIC)
      && (refusal = petri_vm.library->loading->check_module_access (user, klass)) == NULL)
    return TRUE;

  PetriViolationKind kind =
      as_supertype ? PETRI_VIOLATION_SUPERTYPE_ACCESS : PETRI_VIOLATION_CLASS_ACCESS;
  return petri_throw_violation (thread, PETRI_ILLEGAL_ACCESS_ERROR,
                                (PetriViolation){ kind, user, klass, .text = refusal });
}
