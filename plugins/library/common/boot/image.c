/* Finds files in the run-time image, which is mapped, so that classes use their bytes in place. The
 * JDK's libjimage would copy each, and load the C++ library to do it.
 *
 * After the header come a perfect hash table in two arrays, each file's attributes, the strings
 * that those name, and the files. */
#include "boot/image.h"
#include "boot/home.h"
#include "common.h"
#include "deterministic/deterministic.h"
#include "objects.h"

#define IMAGE_MAGIC 0xcafedadaU
#define IMAGE_VERSION 0x10000
#define HASH_MULTIPLIER 0x01000193U

typedef struct
{
  guint32 magic;
  guint32 version;
  guint32 flags;
  guint32 file_count;
  guint32 table_length;
  guint32 attributes_size;
  guint32 strings_size;
} Header;

typedef enum
{
  ATTRIBUTE_END,
  ATTRIBUTE_MODULE, /* the four parts of the path, as offsets of strings */
  ATTRIBUTE_FOLDER,
  ATTRIBUTE_BASE,
  ATTRIBUTE_EXTENSION,
  ATTRIBUTE_OFFSET,
  ATTRIBUTE_COMPRESSED_SIZE,
  ATTRIBUTE_SIZE,
  ATTRIBUTE_LIMIT = 32,
} Attribute;

static struct
{
  GMappedFile *file;
  guint32 table_length;
  const gint32 *redirects;
  const guint32 *attribute_offsets;
  const guint8 *attributes;
  const char *strings;
  const guint8 *data;
} image;

static gboolean
read_header (void)
{
  const Header *header = (const Header *) g_mapped_file_get_contents (image.file);

  if (g_mapped_file_get_length (image.file) < sizeof *header || header->magic != IMAGE_MAGIC
      || header->version != IMAGE_VERSION)
    return FALSE;
  image.table_length = header->table_length;
  image.redirects = (const gint32 *) (header + 1);
  image.attribute_offsets = (const guint32 *) (image.redirects + header->table_length);
  image.attributes = (const guint8 *) (image.attribute_offsets + header->table_length);
  image.strings = (const char *) image.attributes + header->attributes_size;
  image.data = (const guint8 *) image.strings + header->strings_size;
  return TRUE;
}

gboolean
petri_image_open (GError **error)
{
  g_autofree char *name = petri_home_dup_library_path ("modules");
  g_autofree char *path = petri_names_dup_real (name);

  image.file = g_mapped_file_new (path, FALSE, NULL);
  if (image.file != NULL && read_header ())
    return TRUE;
  g_set_error (error, PETRI_VM_ERROR, 0,
               "cannot read %s: install openjdk-%s-jdk-headless, and build again", path,
               petri_jdk.name);
  return FALSE;
}

static guint32
hash_path (const char *path, guint32 seed)
{
  for (const guint8 *byte = (const guint8 *) path; *byte != 0; byte++)
    seed = (seed * HASH_MULTIPLIER) ^ *byte;
  return (seed & G_MAXINT32) % image.table_length;
}

/* A redirect is an index, stored negated, or else the seed for a second hash. Any path leads to
 * some file, which is the only one that it can be. */
static void
read_candidate (const char *path, guint64 *values)
{
  gint32 redirect = image.redirects[hash_path (path, HASH_MULTIPLIER)];
  guint32 index = redirect < 0 ? (guint32) (-1 - redirect) : hash_path (path, redirect);

  /* Each attribute is a byte with its kind and length, and then its value, highest byte first. */
  for (const guint8 *next = image.attributes + image.attribute_offsets[index];
       *next >> 3 != ATTRIBUTE_END;)
    {
      guint8 first = *next++;

      for (guint i = 0; i <= (first & 7U); i++)
        values[first >> 3] = values[first >> 3] << 8 | *next++;
    }
}

const guint8 *
petri_image_find (const char *module, const char *name, gsize *length)
{
  g_autofree char *path = g_strconcat ("/", module, "/", name, NULL);
  guint64 values[ATTRIBUTE_LIMIT] = {};

  read_candidate (path, values);
  const char *folder = image.strings + values[ATTRIBUTE_FOLDER];
  g_autofree char *found =
      g_strconcat ("/", image.strings + values[ATTRIBUTE_MODULE], "/", folder,
                   *folder != '\0' ? "/" : "", image.strings + values[ATTRIBUTE_BASE], ".",
                   image.strings + values[ATTRIBUTE_EXTENSION], NULL);
  if (!g_str_equal (found, path))
    return NULL;
  if (values[ATTRIBUTE_COMPRESSED_SIZE] != 0)
    petri_vm_fail ("the JDK's lib/modules is compressed: use a JDK made without jlink --compress");
  *length = values[ATTRIBUTE_SIZE];
  return image.data + values[ATTRIBUTE_OFFSET];
}

/* The library's own reader shares the mapping. For any other image it makes one itself. */
PETRI_NATIVE (get_mapping)
{
  g_autofree char *path = petri_string_dup_text (thread, arguments[0].ref);
  g_autofree char *own = petri_home_dup_library_path ("modules");

  if (g_strcmp0 (path, own) != 0)
    return PETRI_VOID;
  return PETRI_REF (petri_jdk_new_direct_buffer (thread, g_mapped_file_get_contents (image.file),
                                                 (gint64) g_mapped_file_get_length (image.file)));
}

PETRI_NATIVES (image, "jdk/internal/jimage/NativeImageBuffer", { "getNativeMap", get_mapping });
