/* The boot loader's search: a class of one of its modules comes from --patch-module or the image,
 * and any other from -Xbootclasspath/a. */
#include "boot/class-path.h"
#include "boot/home.h"
#include "boot/image.h"
#include "common.h"
#include "deterministic/deterministic.h"
#include "options/options.h"
#include "parts.h"
#include <dlfcn.h>

/* A folder or a jar. */
typedef struct Place
{
  struct Place *next;
  const char *module; /* that it patches; NULL on the appended path */
  const char *path;
  gpointer jar; /* libzip's; NULL for a folder */
} Place;

static Place *places; /* agents add to it while others read */

static GMutex packages_lock;
static GHashTable *package_sources; /* by the name of each package that has a class */

static struct
{
  gpointer (*open) (const char *path, char **message);
  gpointer (*find_entry) (gpointer jar, const char *name, gint32 *size, gint32 *name_length);
  guint8 (*read_entry) (gpointer jar, gpointer entry, guint8 *bytes, char *name);
} zip;

static gpointer
open_jar (const char *path)
{
  gpointer library = petri_home_open_library ("zip");
  char *message = NULL;

  zip.open = dlsym (library, "ZIP_Open");
  zip.find_entry = dlsym (library, "ZIP_FindEntry");
  zip.read_entry = dlsym (library, "ZIP_ReadEntry");
  return zip.open (path, &message);
}

static Place
open_place (const char *module, const char *path)
{
  g_autofree char *real = petri_names_dup_real (path);

  return (Place){ NULL, module, g_intern_string (path),
                  g_file_test (real, G_FILE_TEST_IS_REGULAR) ? open_jar (path) : NULL };
}

static void
add_place (Place place)
{
  Place *added = g_memdup2 (&place, sizeof place);

  for (Place **link = &places; !g_atomic_pointer_compare_and_exchange (link, NULL, added);)
    link = &(*link)->next;
}

static void
add_places (const char *module, const char *paths)
{
  g_auto (GStrv) list = g_strsplit (paths, ":", -1);

  for (char **path = list; *path != NULL; path++)
    if (**path != '\0')
      add_place (open_place (module, *path));
}

gboolean
petri_class_path_is_jar (const char *path)
{
  return open_place (NULL, path).jar != NULL;
}

void
petri_class_path_append (const char *path)
{
  add_place (open_place (NULL, path));
}

/* Each is MODULE=PATHS. The library refuses any other form later. */
static void
add_patches (void)
{
  for (guint i = 0;; i++)
    {
      g_autofree char *property = g_strdup_printf ("jdk.module.patch.%u", i);
      const char *patch = petri_options_get_property (property);
      if (patch == NULL)
        return;

      g_auto (GStrv) parts = g_strsplit (patch, "=", 2);
      if (g_strv_length (parts) == 2)
        add_places (g_intern_string (parts[0]), parts[1]);
    }
}

gboolean
petri_class_path_open (GError **error)
{
  const char *appended = petri_options_get_property ("jdk.boot.class.path.append");

  package_sources = g_hash_table_new (g_str_hash, g_str_equal);
  add_patches ();
  if (appended != NULL)
    add_places (NULL, appended);
  return petri_image_open (error);
}

static guint8 *
read_from_jar (gpointer jar, const char *name, gsize *length)
{
  gint32 size = 0;
  gint32 name_length = 0;
  gpointer entry = zip.find_entry (jar, name, &size, &name_length);
  if (entry == NULL || size < 0)
    return NULL;

  g_autofree char *entry_name = g_malloc (name_length + 1);
  g_autofree guint8 *bytes = g_malloc ((gsize) size + 1);
  *length = size;
  return zip.read_entry (jar, entry, bytes, entry_name) ? g_steal_pointer (&bytes) : NULL;
}

static guint8 *
read_from_folder (const char *folder, const char *name, gsize *length)
{
  g_autofree char *real_folder = petri_names_dup_real (folder);
  g_autofree char *path = g_build_filename (real_folder, name, NULL);
  char *bytes = NULL;

  g_file_get_contents (path, &bytes, length, NULL);
  return (guint8 *) bytes;
}

static gboolean
read_from_places (const char *module, const char *name, PetriDefinition *definition)
{
  for (const Place *place = g_atomic_pointer_get (&places);
       place != NULL && definition->bytes == NULL; place = g_atomic_pointer_get (&place->next))
    {
      if (g_strcmp0 (place->module, module) != 0)
        continue;
      definition->source = place->path;
      definition->bytes = place->jar != NULL
                              ? read_from_jar (place->jar, name, &definition->length)
                              : read_from_folder (place->path, name, &definition->length);
    }
  return definition->bytes != NULL;
}

/* "jrt:/java.base", which lasts. */
static const char *
get_module_location (const char *module)
{
  g_autofree char *location = g_strconcat ("jrt:/", module, NULL);

  return g_intern_string (location);
}

static gboolean
read_from_module (const char *module, const char *name, PetriDefinition *definition)
{
  if (read_from_places (module, name, definition))
    return TRUE;
  definition->source = get_module_location (module);
  definition->bytes_are_permanent = TRUE;
  definition->bytes = petri_image_find (module, name, &definition->length);
  return definition->bytes != NULL;
}

static void
note_package (const char *package, const char *source)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&packages_lock);

  if (*package != '\0' && !g_hash_table_contains (package_sources, package))
    g_hash_table_insert (package_sources, g_strdup (package), (gpointer) source);
}

gboolean
petri_class_path_read (PetriThread *thread, PetriDefinition *definition)
{
  const char *last_slash = strrchr (definition->name, '/');
  g_autofree char *package =
      g_strndup (definition->name, last_slash != NULL ? last_slash - definition->name : 0);
  g_autofree char *file = g_strconcat (definition->name, ".class", NULL);
  const char *module = petri_modules_find_boot_module (package);

  if (module == NULL && !petri_modules_have_booted)
    module = "java.base";
  definition->bytes = NULL;
  if (!(module != NULL ? read_from_module (module, file, definition)
                       : read_from_places (NULL, file, definition)))
    return FALSE;
  note_package (package, module != NULL ? get_module_location (module) : definition->source);
  return TRUE;
}

PETRI_NATIVE (get_package_location)
{
  g_autofree char *package = petri_string_dup_text (thread, arguments[0].ref);

  g_mutex_lock (&packages_lock);
  const char *source = package != NULL ? g_hash_table_lookup (package_sources, package) : NULL;
  g_mutex_unlock (&packages_lock);
  return PETRI_REF (petri_string_new (thread, source));
}

PETRI_NATIVE (get_package_names)
{
  g_mutex_lock (&packages_lock);
  g_autofree gpointer *names = g_hash_table_get_keys_as_array (package_sources, NULL);
  g_mutex_unlock (&packages_lock);
  return PETRI_REF (petri_string_array_new (thread, (const char *const *) names));
}

PETRI_NATIVES (boot_loader, "jdk/internal/loader/BootLoader",
               { "getSystemPackageLocation", get_package_location },
               { "getSystemPackageNames", get_package_names });
