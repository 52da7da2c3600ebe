/* What accelerators share: finding the JDK's classes, and the arrays in their fields. */
#pragma once

#include "intrinsics/leaves.h"

static inline gboolean
is_named (const PetriClass *klass, const char *simple_name)
{
  return strcmp (strrchr (klass->name, '/') + 1, simple_name) == 0;
}

/* The first @size bytes of the array in a field; NULL unless it has that many. */
static inline gpointer
get_bytes (PetriThread *thread, PetriRef holder, const PetriField *field, gint32 size)
{
  return get_span (petri_heap_load (thread, holder, field->offset), 0, size, 1);
}
