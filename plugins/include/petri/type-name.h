/* A class's name as in source code, for the class library and for observers. */
#pragma once

#include <petri/class.h>

/* As Class.getTypeName () gives it: "int[]". Free with g_free (). */
static inline char *
petri_class_dup_type_name (const PetriClass *self)
{
  g_autofree char *element_name = petri_class_dup_java_name (petri_class_get_element_class (self));
  GString *name = g_string_new (element_name);

  for (; petri_class_is_array (self); self = self->component)
    g_string_append (name, "[]");
  return g_string_free (name, FALSE);
}
