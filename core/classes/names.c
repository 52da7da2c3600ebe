/* The names of classes, and the errors that quote them. */
#include "classes-private.h"

/* For a name that is not in the class's pool. Frees @name. */
void
petri_class_take_name (PetriClass *self, char *name)
{
  self->name = petri_symbol_acquire (name, strlen (name), FALSE);
  petri_class_get_record (self)->owns_name = TRUE;
  g_free (name);
}

char *
petri_class_dup_java_name (const PetriClass *self)
{
  char *name = g_strdelimit (g_strdup (self->name), "/", '.');
  char *plus = strrchr (name, '+');

  if (plus != NULL && (petri_class_get_element_class (self)->flags & PETRI_CLASS_HIDDEN))
    *plus = '/';
  return name;
}

gboolean
petri_throw_violation (PetriThread *thread, const char *error, PetriViolation violation)
{
  g_autofree char *message = petri_vm.library->loading->describe_violation (&violation);
  return petri_throw (thread, error, "%s", message);
}
