/* Finds and opens plugins. */
#include "private.h"

#include <dlfcn.h>
#include <petri/vm.h>

#define SUFFIX ".so"

static GData *open_plugins; /* by path */

const char *
petri_plugin_kind_get_name (PetriPluginKind kind)
{
  static const char *const names[] = { "collector", "allocator", "loader",  "observer", "engine",
                                       "library",   "verifier",  "service", "scheduler" };
  return kind < G_N_ELEMENTS (names) ? names[kind] : NULL;
}

static char **
list_folders (const char *const *search_path)
{
  g_autoptr (GStrvBuilder) folders = g_strv_builder_new ();
  g_autofree char *bundled =
      g_build_filename (petri_registry_get_installation (), "lib/petri/plugins", NULL);

  if (search_path != NULL)
    g_strv_builder_addv (folders, (const char **) search_path);
  g_strv_builder_add (folders, bundled);
  return g_strv_builder_end (folders);
}

char *
petri_registry_find_file (const char *const *search_path, const char *name)
{
  g_auto (GStrv) folders = list_folders (search_path);

  /* A name is not a path: nothing outside these folders is ever opened. */
  for (char **folder = folders; *folder != NULL && strchr (name, '/') == NULL; folder++)
    {
      g_autofree char *path = g_strconcat (*folder, "/", name, SUFFIX, NULL);
      if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer (&path);
    }
  return NULL;
}

static gint
compare_names (gconstpointer one, gconstpointer other, gpointer unused)
{
  return strcmp (one, other);
}

static gboolean
add_name (gpointer name, gpointer unused, gpointer names)
{
  g_strv_builder_add (names, name);
  return FALSE;
}

char **
petri_registry_list (const char *const *search_path)
{
  g_auto (GStrv) folders = list_folders (search_path);
  g_autoptr (GTree) sorted = g_tree_new_full (compare_names, NULL, g_free, NULL);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (char **folder = folders; *folder != NULL; folder++)
    {
      g_autoptr (GDir) listing = g_dir_open (*folder, 0, NULL);
      for (const char *file; listing != NULL && (file = g_dir_read_name (listing)) != NULL;)
        if (g_str_has_suffix (file, SUFFIX))
          g_tree_insert (sorted, g_strndup (file, strlen (file) - strlen (SUFFIX)), NULL);
    }
  g_tree_foreach (sorted, add_name, names);
  return g_strv_builder_end (names);
}

static gboolean
check_description (const PetriPlugin *plugin, const char *path, GError **error)
{
  if (plugin == NULL)
    return petri_config_fail (error, path,
                              "not a Petri plugin: it must export petri_plugin_describe");
  if (plugin->interface_version != PETRI_INTERFACE_VERSION)
    return petri_config_fail (error, path,
                              "built for plugin interface version %u, but this Petri has version "
                              "%d; rebuild it against this Petri's headers",
                              plugin->interface_version, PETRI_INTERFACE_VERSION);
  if (plugin->name == NULL || plugin->summary == NULL
      || petri_plugin_kind_get_name (plugin->kind) == NULL)
    return petri_config_fail (error, path, "its PetriPlugin needs a kind, a name and a summary");
  return TRUE;
}

const PetriPlugin *
petri_registry_open_file (const char *path, GError **error)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&petri_settings_lock);
  const PetriPlugin *plugin = g_datalist_get_data (&open_plugins, path);
  if (plugin != NULL)
    return plugin;

  void *library = dlopen (path, RTLD_LAZY | RTLD_LOCAL);
  if (library == NULL)
    {
      petri_config_fail (error, "cannot open a plugin", "%s; rebuild it", dlerror ());
      return NULL;
    }
  const PetriPlugin *(*describe) (void) = dlsym (library, "petri_plugin_describe");
  plugin = describe != NULL ? describe () : NULL;
  if (!check_description (plugin, path, error))
    return NULL;

  petri_settings_declare (plugin->settings, plugin);
  g_datalist_set_data (&open_plugins, path, (gpointer) plugin);
  return plugin;
}

static gboolean
is_of_kind (const PetriPlugin *plugin, const char *kind)
{
  return kind == NULL || g_str_equal (kind, petri_plugin_kind_get_name (plugin->kind));
}

static void
report_missing (const char *const *search_path, const char *kind, const char *name, GError **error)
{
  g_auto (GStrv) names = petri_registry_list (search_path);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (char **each = names; *each != NULL; each++)
    {
      g_autofree char *path = petri_registry_find_file (search_path, *each);
      const PetriPlugin *plugin = path != NULL ? petri_registry_open_file (path, NULL) : NULL;
      if (plugin != NULL && is_of_kind (plugin, kind))
        g_strv_builder_add (builder, *each);
    }
  g_auto (GStrv) candidates = g_strv_builder_end (builder);
  g_autofree char *hint = petri_text_suggest (name, (const char *const *) candidates);
  g_set_error (error, PETRI_CONFIG_ERROR, 0,
               "there is no %s named %.200s%s `petri plugins` lists them, and vm.plugin-path adds "
               "folders of your own",
               kind != NULL ? kind : "plugin", name, *hint != '\0' ? hint : ".");
}

const PetriPlugin *
petri_registry_open (const char *const *search_path, const char *kind, const char *name,
                     GError **error)
{
  g_autofree char *path = petri_registry_find_file (search_path, name);
  const PetriPlugin *plugin = path != NULL ? petri_registry_open_file (path, error) : NULL;
  if (plugin != NULL && is_of_kind (plugin, kind))
    return plugin;

  if ((path == NULL || plugin != NULL) && error != NULL)
    report_missing (search_path, kind, name, error);
  return NULL;
}

const PetriPlugin *
petri_config_load_plugin (PetriPluginKind kind, const char *name, GError **error)
{
  const char *const *search_path = petri_settings.get_list ("vm.plugin-path");
  const PetriPlugin *plugin =
      petri_registry_open (search_path, petri_plugin_kind_get_name (kind), name, error);

  /* The JDK's native libraries look for the VM's functions in the global scope. Other versions'
   * plugins may be open too, and must stay out of it. */
  if (plugin != NULL && kind == PETRI_PLUGIN_LIBRARY)
    {
      g_autofree char *path = petri_registry_find_file (search_path, name);
      dlopen (path, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    }
  return plugin;
}

const PetriPlugin *const *
petri_config_list_observers (void)
{
  static GPtrArray *wanted;
  const GPtrArray *entries = petri_config_get_entries (petri_config_get_active ());

  g_clear_pointer (&wanted, g_ptr_array_unref);
  wanted = g_ptr_array_new ();
  /* It comes first, so that no other observer walks a broken heap. */
  if (petri_settings.get_boolean ("heap.verify"))
    {
      g_autoptr (GError) error = NULL;
      const PetriPlugin *checker =
          petri_config_load_plugin (PETRI_PLUGIN_OBSERVER, "heap-verify", &error);

      if (checker == NULL)
        petri_vm_fail ("%s", error->message);
      g_ptr_array_add (wanted, (gpointer) checker);
    }
  for (guint i = 0; i < entries->len; i++)
    {
      const PetriConfigEntry *entry = entries->pdata[i];
      const PetriPlugin *owner =
          *entry->text != '\0'
              ? petri_setting_get_owner (petri_settings_find_declared (entry->name))
              : NULL;
      if (owner != NULL && owner->kind == PETRI_PLUGIN_OBSERVER
          && !g_ptr_array_find (wanted, owner, NULL))
        g_ptr_array_add (wanted, (gpointer) owner);
    }
  g_ptr_array_add (wanted, NULL);
  return (const PetriPlugin *const *) wanted->pdata;
}
