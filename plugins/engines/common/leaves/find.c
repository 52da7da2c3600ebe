/* Which methods have leaf functions. */
#include "classes.h"
#include <engine/frames.h>
#include <petri/loader.h>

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

G_STATIC_ASSERT (G_N_ELEMENTS (classes) < 32);

/* A class's word for the interpreter has this bit once it has been looked up, and a bit for each
 * row of the table that applies. */
#define LOOKED_UP (1U << G_N_ELEMENTS (classes))

static gboolean
applies (const LeafClass *self, PetriClass *klass)
{
  return strcmp (self->name, klass->name) == 0
         && !(self->varies && petri_scheduler_is_deterministic ())
         && (self->prepare == NULL || self->prepare (klass));
}

static guint
get_rows (PetriClass *klass)
{
  gsize *word = (gsize *) &klass->engine_words[PETRI_CLASS_WORD_INTERPRETER];

  if (g_once_init_enter (word))
    {
      gsize rows = LOOKED_UP;

      for (guint i = 0; i < G_N_ELEMENTS (classes); i++)
        rows |= applies (&classes[i], klass) ? 1U << i : 0;
      g_once_init_leave (word, rows);
    }
  return (guint) *word & ~LOOKED_UP;
}

const PetriLeafMethod *
petri_leaf_find (const PetriMethod *method)
{
  if (method->owner->loader != petri_boot_loader)
    return NULL;

  for (guint rows = get_rows (method->owner); rows != 0; rows &= rows - 1)
    for (const PetriLeafMethod *leaf = classes[__builtin_ctz (rows)].methods; leaf->name != NULL;
         leaf++)
      if (strcmp (leaf->name, method->name) == 0
          && strcmp (leaf->descriptor, method->descriptor) == 0)
        return leaf;
  return NULL;
}
