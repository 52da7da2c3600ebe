/* Lists the files on which an experiment's results depend. */
#include "dacapo.h"
#include "files.h"
#include "lock.h"

#include <petri/registry.h>

typedef struct
{
  GPtrArray *inputs;
  GHashTable *seen;
  gboolean is_in_dacapo;
  char *bundled; /* Petri's own files, which the hash of its sources covers */
  char *carried; /* but not the jars of others that an archive of Petri brings along */
} Listing;

static void
free_input (gpointer data)
{
  PetriInput *input = data;
  g_free (input->origin);
  g_free (input->path);
  g_free (input);
}

static void add_input (Listing *self, const char *path, const char *origin, gboolean is_plugin);

static void
add_manifest_class_path (Listing *self, const char *jar, const char *origin)
{
  g_autofree char *class_path = petri_jar_get_attribute (jar, "Class-Path");
  g_autofree char *folder = g_path_get_dirname (jar);
  g_auto (GStrv) addresses = g_strsplit (class_path != NULL ? class_path : "", " ", -1);

  for (char **address = addresses; *address != NULL; address++)
    {
      g_autofree char *name = g_uri_unescape_string (*address, NULL);
      g_autofree char *path = name != NULL ? g_canonicalize_filename (name, folder) : NULL;
      /* An absolute address could not follow the jar into an archive. */
      if (path != NULL && !g_path_is_absolute (name) && g_file_test (path, G_FILE_TEST_IS_REGULAR))
        add_input (self, path, origin, FALSE);
    }
}

static void
add_input (Listing *self, const char *path, const char *origin, gboolean is_plugin)
{
  if ((petri_path_is_within (path, self->bundled) && !petri_path_is_within (path, self->carried))
      || !g_hash_table_add (self->seen, g_strdup (path)))
    return;
  PetriInput input = { g_strdup (origin), g_strdup (path), is_plugin, self->is_in_dacapo };
  g_ptr_array_add (self->inputs, g_memdup2 (&input, sizeof input));
  if (!is_plugin)
    add_manifest_class_path (self, path, origin);
}

static void
add_plugin (Listing *self, const PetriCell *cell, const char *name, const char *origin)
{
  char **search_path = petri_config_get (cell->config, "vm.plugin-path")->list;
  g_autofree char *file = *search_path != NULL && name != NULL
                              ? petri_registry_find_file ((const char *const *) search_path, name)
                              : NULL;
  if (file != NULL)
    add_input (self, file, origin, TRUE);
}

static void
add_entry (Listing *self, const PetriCell *cell, const PetriConfigEntry *entry)
{
  const PetriSetting *setting =
      petri_config_find_setting (cell->config, entry->name, entry->origin, NULL);
  const PetriSettingValue *value = petri_config_get (cell->config, entry->name);
  const PetriPlugin *owner = petri_setting_get_owner (setting);

  if (owner != NULL)
    add_plugin (self, cell, owner->name, entry->origin);
  if (setting->type == PETRI_SETTING_PLUGIN)
    add_plugin (self, cell, value->text, entry->origin);
  else if (g_str_equal (setting->name, "program.jar"))
    {
      self->is_in_dacapo = cell->is_dacapo && petri_dacapo_has_data (value->text);
      add_input (self, value->text, entry->origin, FALSE);
      self->is_in_dacapo = FALSE;
    }
  else if (setting->type == PETRI_SETTING_PATH_LIST
           && !g_str_equal (setting->name, "vm.plugin-path"))
    for (char **path = value->list; *path != NULL; path++)
      add_input (self, *path, entry->origin, FALSE);
}

static void
add_cell (Listing *self, const PetriCell *cell)
{
  const GPtrArray *entries = petri_config_get_entries (cell->config);
  for (guint i = 0; i < entries->len; i++)
    if (*((PetriConfigEntry *) entries->pdata[i])->text != '\0')
      add_entry (self, cell, entries->pdata[i]);

  /* An outside plugin may stand in for a default one. */
  add_plugin (self, cell, petri_config_get (cell->config, "heap.collector")->text, "default");
  add_plugin (self, cell, petri_config_get (cell->config, "heap.allocator")->text, "default");
}

GPtrArray *
petri_experiment_list_inputs (const PetriExperiment *experiment, GError **error)
{
  g_autoptr (GPtrArray) inputs = g_ptr_array_new_with_free_func (free_input);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *bundled = petri_path_in_installation ("lib/petri");
  g_autofree char *carried = petri_path_in_installation ("lib/petri/java");
  Listing listing = { inputs, seen, .bundled = bundled, .carried = carried };

  for (guint i = 0; i < experiment->cell_count; i++)
    {
      g_autoptr (PetriCell) cell = petri_cell_new (experiment, i, error);
      if (cell == NULL)
        return NULL;
      add_cell (&listing, cell);
    }
  for (guint i = 0; i < inputs->len; i++)
    {
      const PetriInput *input = inputs->pdata[i];
      if (!g_file_test (input->path, G_FILE_TEST_EXISTS))
        {
          petri_config_fail (error, input->origin, "%s does not exist", input->path);
          return NULL;
        }
    }
  return g_steal_pointer (&inputs);
}
