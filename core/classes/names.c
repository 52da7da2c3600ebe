/* The names of classes and methods, as Java programs and error messages spell them. */
#include "classes-private.h"

const char *
petri_type_get_name (PetriType type)
{
  static const char *const names[] = {
    [PETRI_TYPE_BOOLEAN] = "boolean", [PETRI_TYPE_BYTE] = "byte",     [PETRI_TYPE_CHAR] = "char",
    [PETRI_TYPE_SHORT] = "short",     [PETRI_TYPE_INT] = "int",       [PETRI_TYPE_LONG] = "long",
    [PETRI_TYPE_FLOAT] = "float",     [PETRI_TYPE_DOUBLE] = "double", [PETRI_TYPE_VOID] = "void",
  };
  return names[type];
}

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

char *
petri_class_dup_type_name (const PetriClass *self)
{
  g_autofree char *element_name = petri_class_dup_java_name (petri_class_get_element_class (self));
  GString *name = g_string_new (element_name);

  for (; petri_class_is_array (self); self = self->component)
    g_string_append (name, "[]");
  return g_string_free (name, FALSE);
}

const char *
petri_class_get_kind (const PetriClass *self)
{
  if (petri_class_is_interface (self))
    return "interface";
  return self->access & PETRI_ACC_ABSTRACT ? "abstract class" : "class";
}

/* Returns where the type ends in @descriptor. */
static const char *
append_type (GString *text, const char *descriptor)
{
  const char *end = petri_descriptor_skip_type (descriptor);
  gsize dimensions = strspn (descriptor, "[");
  const char *element = descriptor + dimensions;

  if (*element == 'L')
    for (element++; element < end - 1; element++)
      g_string_append_c (text, *element == '/' ? '.' : *element);
  else
    g_string_append (text, petri_type_get_name ((PetriType) *element));
  for (; dimensions > 0; dimensions--)
    g_string_append (text, "[]");
  return end;
}

/* @owner may be NULL. */
char *
petri_dup_method_name (const PetriClass *owner, const char *name, const char *descriptor)
{
  GString *text = g_string_new (NULL);
  const char *next = descriptor + 1;

  if (owner != NULL)
    {
      g_autofree char *owner_name = petri_class_dup_java_name (owner);
      g_string_append_printf (text, "%s.", owner_name);
    }
  g_string_append_printf (text, "%s(", name);
  while (*next != ')')
    {
      g_string_append (text, next > descriptor + 1 ? ", " : "");
      next = append_type (text, next);
    }

  GString *whole = g_string_new (NULL);
  append_type (whole, next + 1);
  g_string_append_printf (whole, " %s)", text->str);
  g_string_free (text, TRUE);
  return g_string_free (whole, FALSE);
}

char *
petri_method_dup_java_name (const PetriMethod *self)
{
  return petri_dup_method_name (self->owner, self->name, self->descriptor);
}

gboolean
petri_throw_about (PetriThread *thread, const char *error, const char *format,
                   const PetriClass *first, const PetriClass *second)
{
  g_autofree char *first_name = petri_class_dup_java_name (first);
  g_autofree char *second_name = second != NULL ? petri_class_dup_java_name (second) : NULL;

  return petri_throw (thread, error, format, first_name, second_name);
}
