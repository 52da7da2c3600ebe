/* A Class reads its kind from fields of its own. */
#include "common.h"
#include "parts.h"

void
petri_jdk_complete_mirror (PetriClass *klass)
{
  static PetriKnownField modifiers = { "java/lang/Class", "modifiers" },
                         is_primitive = { "java/lang/Class", "primitive" };
  PetriRef mirror = petri_class_get_mirror (klass);

  PETRI_FIELD (guint16, mirror, &modifiers) = (guint16) petri_reflect_modifiers (klass);
  PETRI_FIELD (guint8, mirror, &is_primitive) = (guint8) petri_class_is_primitive (klass);
}
