/* The simplest and hottest natives of java.lang.Class: kinds of class, and subtyping. */
#include "reflection.h"

PETRI_NATIVE (is_instance)
{
  return PETRI_BOOLEAN (arguments[1].ref != PETRI_NULL
                        && petri_class_is_subtype (petri_ref_get_class (arguments[1].ref),
                                                   petri_class_from_mirror (arguments[0].ref)));
}

PETRI_NATIVE (is_assignable_from)
{
  return PETRI_BOOLEAN (petri_require_object (thread, arguments[1].ref)
                        && petri_class_is_subtype (petri_class_from_mirror (arguments[1].ref),
                                                   petri_class_from_mirror (arguments[0].ref)));
}

PETRI_NATIVE (is_interface)
{
  return PETRI_BOOLEAN (petri_class_is_interface (petri_class_from_mirror (arguments[0].ref)));
}

PETRI_NATIVE (is_array)
{
  return PETRI_BOOLEAN (petri_class_is_array (petri_class_from_mirror (arguments[0].ref)));
}

PETRI_NATIVE (is_primitive)
{
  return PETRI_BOOLEAN (petri_class_is_primitive (petri_class_from_mirror (arguments[0].ref)));
}

PETRI_NATIVE (get_superclass)
{
  const PetriClass *klass = petri_class_from_mirror (arguments[0].ref);

  return PETRI_REF (petri_mirror_or_null (petri_class_is_interface (klass) ? NULL : klass->super));
}

PETRI_NATIVE (get_primitive_class)
{
  g_autofree char *name = petri_string_dup_text (thread, arguments[0].ref);

  for (const char *type = "ZBCSIJFDV"; *type != '\0'; type++)
    {
      const PetriClass *klass = petri_class_for_primitive ((PetriType) *type);

      if (g_strcmp0 (klass->name, name) == 0)
        return PETRI_REF (petri_class_get_mirror (klass));
    }
  return PETRI_THROW ("java/lang/ClassNotFoundException", "%s", name);
}

PETRI_NATIVES (class, "java/lang/Class", { "isInstance", is_instance },
               { "isAssignableFrom", is_assignable_from }, { "isInterface", is_interface },
               { "isArray", is_array }, { "isPrimitive", is_primitive },
               { "getSuperclass", get_superclass }, { "getPrimitiveClass", get_primitive_class });
