/* Which methods have leaf functions. */
#include "leaves.h"
#include <petri/loader.h>
#include <petri/symbols.h>

typedef struct
{
  const char *name;
  const PetriLeafMethod *methods;
  gboolean (*prepare) (PetriClass *klass); /* may be NULL */

  /* Whether they run, or the last bit of their results, depends on the processor or the C library,
   * so a deterministic run does without them. */
  gboolean varies;
} LeafClass;

/* Of two leaves for one method, the first that applies is used. */
static const LeafClass classes[] = {
  { "java/lang/Object", petri_object_leaves },
  { "java/lang/System", petri_system_leaves },
  { "java/lang/Thread", petri_thread_leaves },
  { "java/lang/String", petri_string_leaves, petri_string_leaves_prepare },
  { "java/lang/StringLatin1", petri_latin1_leaves },
  { "java/lang/StringUTF16", petri_utf16_leaves },
  { "java/lang/StringCoding", petri_string_coding_leaves },
  { "java/lang/Math", petri_library_math_leaves, .varies = TRUE },
  { "java/lang/Math", petri_math_leaves },
  { "java/lang/Integer", petri_integer_leaves },
  { "java/lang/Long", petri_long_leaves },
  { "java/math/BigInteger", petri_big_integer_leaves },
  { "java/util/Arrays", petri_arrays_leaves },
  { "java/util/zip/CRC32", petri_crc32_leaves },
  { "java/util/zip/CRC32C", petri_crc32c_leaves },
  { "jdk/internal/util/ArraysSupport", petri_arrays_support_leaves },
  { "sun/security/provider/SHA", petri_sha1_leaves, petri_sha1_leaves_prepare, TRUE },
  { "sun/security/provider/SHA2", petri_sha256_leaves, petri_sha256_leaves_prepare, TRUE },
};

/* What has been found out about each row. */
static struct
{
  const char *symbol;
  gsize verdict; /* 0 until its class has been met */
} rows[G_N_ELEMENTS (classes)];

enum
{
  APPLIES = 1,
  DOES_NOT_APPLY,
};

static gboolean
applies (guint row, PetriClass *klass)
{
  const LeafClass *self = &classes[row];

  if (g_once_init_enter (&rows[row].verdict))
    g_once_init_leave (&rows[row].verdict,
                       !(self->varies && petri_scheduler_is_deterministic ())
                               && (self->prepare == NULL || self->prepare (klass))
                           ? APPLIES
                           : DOES_NOT_APPLY);
  return rows[row].verdict == APPLIES;
}

const PetriLeafMethod *
petri_leaf_find (const PetriMethod *method)
{
  static gsize has_symbols;

  if (method->owner->loader != petri_boot_loader)
    return NULL;
  if (g_once_init_enter (&has_symbols))
    {
      for (guint i = 0; i < G_N_ELEMENTS (classes); i++)
        rows[i].symbol = petri_symbol_intern (classes[i].name);
      g_once_init_leave (&has_symbols, TRUE);
    }

  for (guint i = 0; i < G_N_ELEMENTS (classes); i++)
    if (rows[i].symbol == method->owner->name && applies (i, method->owner))
      for (const PetriLeafMethod *leaf = classes[i].methods; leaf->name != NULL; leaf++)
        if (strcmp (leaf->name, method->name) == 0
            && strcmp (leaf->descriptor, method->descriptor) == 0)
          return leaf;
  return NULL;
}
