/* Which methods have leaf functions. */
#include "leaves.h"
#include <dlfcn.h>
#include <petri/loader.h>
#include <petri/registry.h>
#include <petri/symbols.h>
#include <petri/vm.h>

#define CIPHERS "libpetri-ciphers.so"
#define GMP "libpetri-gmp.so"
#define HIGHWAY "libpetri-highway.so"
#define LIBCRYPTO "libpetri-libcrypto.so"
#define NETTLE "libpetri-nettle.so"

typedef struct
{
  const char *name;
  const PetriLeafMethod *methods;
  void (*prepare) (PetriClass *klass); /* may be NULL */

  /* The last bit of their results depends on the C library, so a deterministic run does without. */
  gboolean varies;
  const char *accelerator; /* which has the methods, if they are not here */
  const char *sole_name;   /* of them all, if set: the class's others then need not load it */
} LeafClass;

/* Of two leaves for one method, the first that applies is used. */
static const LeafClass classes[] = {
  { "java/lang/Object", petri_object_leaves },
  { "java/lang/System", petri_system_leaves },
  { "java/lang/System", petri_array_copy_leaves },
  { "java/lang/Thread", petri_thread_leaves },
  { "java/lang/String", petri_string_leaves, petri_string_leaves_prepare },
  { "java/lang/StringLatin1", petri_latin1_leaves },
  { "java/lang/StringLatin1", petri_latin1_searches },
  { "java/lang/StringLatin1", petri_latin1_conversions },
  { "java/lang/StringLatin1", petri_latin1_hashes },
  { "java/lang/StringUTF16", petri_utf16_leaves },
  { "java/lang/StringUTF16", petri_utf16_searches },
  { "java/lang/StringUTF16", petri_utf16_conversions, petri_utf16_conversions_prepare },
  { "java/lang/StringUTF16", petri_utf16_hashes },
  { "java/lang/StringCoding", petri_coding_conversions },
  { "sun/nio/cs/ISO_8859_1$Encoder", petri_coding_conversions },
  { "java/lang/Math", petri_library_math_leaves, .varies = TRUE },
  { "java/lang/Math", petri_math_leaves },
  { "java/lang/StrictMath", petri_strict_math_leaves, petri_strict_math_prepare },
  { "java/lang/Integer", petri_integer_leaves },
  { "java/lang/Long", petri_long_leaves },
  { "java/math/BigInteger", .accelerator = GMP },
  { "java/util/Arrays", petri_arrays_leaves },
  { "java/util/Arrays", petri_array_hashes },
  { "java/util/Base64$Encoder", .accelerator = LIBCRYPTO },
  { "java/util/Base64$Decoder", .accelerator = LIBCRYPTO },
  { "java/util/DualPivotQuicksort", .accelerator = HIGHWAY, .sole_name = "tryMergeRuns" },
  { "java/util/zip/Adler32", petri_adler32_leaves },
  { "java/util/zip/CRC32", petri_crc32_leaves },
  { "java/util/zip/CRC32C", petri_crc32c_leaves },
  { "jdk/internal/util/ArraysSupport", petri_arrays_support_leaves },
  { "jdk/internal/util/ArraysSupport", petri_array_hashes },
  { "jdk/internal/misc/Unsafe", petri_unsafe_leaves },
  { "sun/security/provider/MD5", .accelerator = NETTLE },
  { "sun/security/provider/SHA", .accelerator = NETTLE },
  { "sun/security/provider/SHA2", .accelerator = NETTLE },
  { "sun/security/provider/SHA3", .accelerator = NETTLE },
  { "sun/security/provider/SHA5", .accelerator = NETTLE },
  { "com/sun/crypto/provider/AESCrypt", .accelerator = CIPHERS },
  { "com/sun/crypto/provider/ChaCha20Cipher", .accelerator = CIPHERS },
  { "com/sun/crypto/provider/CipherBlockChaining", .accelerator = CIPHERS },
  { "com/sun/crypto/provider/CounterMode", .accelerator = CIPHERS },
  { "com/sun/crypto/provider/ElectronicCodeBook", .accelerator = CIPHERS },
  { "com/sun/crypto/provider/GHASH", .accelerator = CIPHERS },
  { "com/sun/crypto/provider/Poly1305", .accelerator = CIPHERS },
};

/* What has been found out about each row. */
static struct
{
  const char *symbol;
  const PetriLeafMethod *methods; /* NULL until its class has been met */
} rows[G_N_ELEMENTS (classes)];

static const PetriLeafMethod *
ask_accelerator (const char *file, PetriClass *klass)
{
  g_autofree char *path = g_build_filename (petri_registry_get_installation (), "lib", file, NULL);
  gpointer library = dlopen (path, RTLD_NOW);

  if (library == NULL)
    petri_vm_fail ("cannot load %s", dlerror ());

  typeof (petri_accelerator_find_leaves) *find = dlsym (library, "petri_accelerator_find_leaves");
  return find (klass);
}

static const PetriLeafMethod *
find_methods (const LeafClass *self, PetriClass *klass)
{
  if (self->varies && petri_scheduler_is_deterministic ())
    return NULL;
  if (self->prepare != NULL)
    self->prepare (klass);
  return self->accelerator != NULL ? ask_accelerator (self->accelerator, klass) : self->methods;
}

static const PetriLeafMethod *
get_methods (guint row, PetriClass *klass)
{
  static const PetriLeafMethod none[1];

  if (g_once_init_enter (&rows[row].methods))
    g_once_init_leave (&rows[row].methods, find_methods (&classes[row], klass) ?: none);
  return rows[row].methods;
}

const PetriLeafMethod *
petri_leaf_find (const PetriMethod *method)
{
  static gsize has_symbols;

  if (method->owner->loader != petri_boot_loader || (method->marks & PETRI_MARK_REDEFINED))
    return NULL;
  if (g_once_init_enter (&has_symbols))
    {
      for (guint i = 0; i < G_N_ELEMENTS (classes); i++)
        rows[i].symbol = petri_symbol_intern (classes[i].name);
      g_once_init_leave (&has_symbols, TRUE);
    }

  for (guint i = 0; i < G_N_ELEMENTS (classes); i++)
    if (rows[i].symbol == method->owner->name
        && (classes[i].sole_name == NULL || strcmp (classes[i].sole_name, method->name) == 0))
      for (const PetriLeafMethod *leaf = get_methods (i, method->owner); leaf->name != NULL; leaf++)
        if (strcmp (leaf->name, method->name) == 0
            && strcmp (leaf->descriptor, method->descriptor) == 0)
          return leaf;
  return NULL;
}
