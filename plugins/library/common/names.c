/* Types and methods, as Java programs and error messages spell them. */
#include "names.h"

const char *
petri_append_type_name (GString *text, const char *descriptor)
{
  const char *end = petri_descriptor_skip_type (descriptor);
  gsize dimensions = strspn (descriptor, "[");
  const char *element = descriptor + dimensions;

  if (*element == 'L')
    for (element++; element < end - 1; element++)
      g_string_append_c (text, *element == '/' ? '.' : *element);
  else
    g_string_append (text, petri_class_for_primitive ((PetriType) *element)->name);
  for (; dimensions > 0; dimensions--)
    g_string_append (text, "[]");
  return end;
}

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
      next = petri_append_type_name (text, next);
    }

  GString *whole = g_string_new (NULL);
  petri_append_type_name (whole, next + 1);
  g_string_append_printf (whole, " %s)", text->str);
  g_string_free (text, TRUE);
  return g_string_free (whole, FALSE);
}

char *
petri_method_dup_java_name (const PetriMethod *self)
{
  return petri_dup_method_name (self->owner, self->name, self->descriptor);
}
