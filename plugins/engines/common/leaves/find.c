/* Which methods have leaf functions. */
#include "classes.h"
#include <petri/loader.h>

static const struct
{
  const char *name;
  const PetriLeafMethod *methods;
} classes[] = {
  { "java/lang/Object", petri_object_leaves },
  { "java/lang/System", petri_system_leaves },
  { "java/lang/Thread", petri_thread_leaves },
  { "java/lang/String", petri_string_leaves },
  { "java/lang/StringLatin1", petri_latin1_leaves },
  { "java/lang/StringUTF16", petri_utf16_leaves },
  { "java/lang/StringCoding", petri_string_coding_leaves },
  { "java/lang/Math", petri_math_leaves },
  { "java/lang/Math", petri_library_math_leaves },
  { "java/lang/Integer", petri_integer_leaves },
  { "java/lang/Long", petri_long_leaves },
  { "java/math/BigInteger", petri_big_integer_leaves },
  { "java/util/Arrays", petri_arrays_leaves },
  { "jdk/internal/util/ArraysSupport", petri_arrays_support_leaves },
};

static const PetriLeafMethod *
find_in (const PetriLeafMethod *methods, const PetriMethod *method)
{
  /* The last bit of these varies with the processor and the C library. */
  if (methods == petri_library_math_leaves && petri_scheduler_is_deterministic ())
    return NULL;
  if (methods == petri_string_leaves)
    petri_string_leaves_prepare (method->owner);

  for (const PetriLeafMethod *leaf = methods; leaf->name != NULL; leaf++)
    if (strcmp (leaf->name, method->name) == 0
        && strcmp (leaf->descriptor, method->descriptor) == 0)
      return leaf;
  return NULL;
}

const PetriLeafMethod *
petri_leaf_find (const PetriMethod *method)
{
  const PetriLeafMethod *leaf = NULL;

  if (method->owner->loader != petri_boot_loader)
    return NULL;
  for (guint i = 0; i < G_N_ELEMENTS (classes) && leaf == NULL; i++)
    if (strcmp (classes[i].name, method->owner->name) == 0)
      leaf = find_in (classes[i].methods, method);
  return leaf;
}
