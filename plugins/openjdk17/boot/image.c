/* Reads the run-time image through the JDK's libjimage. */
#include "boot/image.h"
#include "boot/boot.h"
#include "boot/options.h"
#include <dlfcn.h>
#include <petri/vm.h>

static gpointer image;
static gint64 (*find_resource) (gpointer image, const char *module, const char *version,
                                const char *name, gint64 *size);
static gint64 (*get_resource) (gpointer image, gint64 location, guint8 *buffer, gint64 size);

gboolean
petri_image_open (GError **error)
{
  g_autofree char *path = g_build_filename (petri_options_get_java_home (), "lib/modules", NULL);
  gpointer library = petri_boot_open_library ("jimage");
  gpointer (*open_image) (const char *path, gint32 *code) = dlsym (library, "JIMAGE_Open");
  gint32 code = 0;

  find_resource = dlsym (library, "JIMAGE_FindResource");
  get_resource = dlsym (library, "JIMAGE_GetResource");
  image = open_image (path, &code);
  if (image == NULL)
    g_set_error (error, PETRI_VM_ERROR, 0,
                 "cannot read %s: install openjdk-17-jdk-headless, and build again", path);
  return image != NULL;
}

guint8 *
petri_image_read (const char *module, const char *name, gsize *length)
{
  gint64 size = 0;
  gint64 location = find_resource (image, module, "17", name, &size);
  if (location == 0)
    return NULL;

  guint8 *bytes = g_malloc (size);
  get_resource (image, location, bytes, size);
  *length = size;
  return bytes;
}
