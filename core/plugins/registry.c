/* The way to plugins, and the tables that they publish. */
#include <petri/registry.h>

#include <dlfcn.h>
#include <stdlib.h>

typedef struct
{
  guint32 version;
  gconstpointer table;
} Published;

PetriSettingsReader petri_settings;
PetriPluginSource petri_plugin_source;

static GData *published; /* by name */

const char *
petri_registry_get_installation (void)
{
  static char *installation;

  if (g_once_init_enter (&installation))
    {
      Dl_info library;
      g_autofree char *path =
          dladdr (&installation, &library) ? realpath (library.dli_fname, NULL) : NULL;

      if (path == NULL)
        g_error ("cannot find the folder that Petri was loaded from");
      g_once_init_leave (&installation, g_canonicalize_filename ("../..", path));
    }
  return installation;
}

const PetriPlugin *
petri_registry_load (PetriPluginKind kind, const char *name, GError **error)
{
  return petri_plugin_source.load (kind, name, error);
}

void
petri_registry_publish (const char *name, guint32 version, gconstpointer table)
{
  Published offer = { version, table };
  g_datalist_set_data_full (&published, name, g_memdup2 (&offer, sizeof offer), g_free);
}

gconstpointer
petri_registry_find_published (const char *name, guint32 version)
{
  const Published *offer = g_datalist_get_data (&published, name);
  return offer != NULL && offer->version >= version ? offer->table : NULL;
}
