/* The leaf functions that call Nettle, and the fields of the JDK's objects that they work on. */
#pragma once

#include "intrinsics/leaves.h"

#pragma GCC visibility push(hidden)

/* Each returns NULL if @klass is not one of its own, or lacks the fields that it should have. */
const PetriLeafMethod *petri_aes_find_leaves (PetriClass *klass);
const PetriLeafMethod *petri_ghash_find_leaves (PetriClass *klass);
const PetriLeafMethod *petri_digest_find_leaves (PetriClass *klass);

#pragma GCC visibility pop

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
