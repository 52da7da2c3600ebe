/* Makes, reads and compares locks. A lock is the experiment's config plus the sections below. */
#include "lock.h"

#include "config-file.h"
#include "files.h"
#include "launch.h"
#include "metrics.h"
#include "vm-command.h"

#include <petri/registry.h>
#include <petri/vm.h>

#define HEADER "; Written by `petri experiment`. `petri reproduce` runs it again.\n"

static const PetriSetting path_settings[] = {
  { "input.*.path", PETRI_SETTING_PATH, NULL, "In lock.ini: a file that the program reads" },
  { "plugin.*.path", PETRI_SETTING_PATH, NULL, "In lock.ini: a plugin from outside Petri" },
  { NULL },
};

/* The lock's own sections, and entries that belong elsewhere than their section does. */
static const struct
{
  const char *prefix;
  PetriLockPart part;
} parts[] = {
  { "input.", PETRI_LOCK_PROGRAM },
  { "petri.binaries", PETRI_LOCK_MACHINE },
  { "hardware.processor", PETRI_LOCK_MACHINE },
  { "petri.", PETRI_LOCK_VM },
  { "plugin.", PETRI_LOCK_VM },
  { "jdk.", PETRI_LOCK_VM },
  { "other-vm.", PETRI_LOCK_VM },
  { "hardware.", 0 },
  { "default.", 0 },
  { "lock.", 0 },
};

static PetriLockPart
get_part (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (g_ascii_strncasecmp (name, parts[i].prefix, strlen (parts[i].prefix)) == 0)
      return parts[i].part;
  return PETRI_LOCK_CONFIG;
}

static void
put_taken (PetriConfig *lock, const char *section, const char *key, char *value)
{
  g_autofree char *name = g_strconcat (section, ".", key, NULL);
  petri_config_put (lock, name, value);
  g_free (value);
}

static gboolean
put_hash (PetriConfig *lock, const char *section, const char *key, const char *path,
          gboolean with_private, GError **error)
{
  char *hash = petri_file_hash (path, with_private, error);
  if (hash != NULL)
    put_taken (lock, section, key, hash);
  return hash != NULL;
}

static gboolean
add_vm (PetriConfig *lock, GError **error)
{
  g_autofree char *sources = petri_path_in_installation ("lib/petri/sources.sha256");
  g_autofree char *core = petri_path_in_installation ("lib/libpetri.so");
  g_autofree char *plugins = petri_path_in_installation ("lib/petri/plugins");

  put_taken (lock, "petri", "version", g_strdup (PETRI_VERSION));
  put_taken (lock, "petri", "sources-sha256", petri_file_find (sources, "^(\\w+)"));
  return put_hash (lock, "petri", "binaries-core-sha256", core, FALSE, error)
         && put_hash (lock, "petri", "binaries-plugins-sha256", plugins, FALSE, error);
}

/* The default JDK is [jdk], and one that vm.jdk chooses is [jdk VERSION]. */
static gboolean
add_jdk (PetriConfig *lock, const char *version, GError **error)
{
  g_autofree char *section = g_strjoin (".", "jdk", version, NULL);
  g_autofree char *name = g_strconcat (section, ".version", NULL);
  if (petri_config_find (lock, name) != NULL)
    return TRUE;

  g_autofree char *home = petri_launch_find_jdk (version, error);
  if (home == NULL)
    return FALSE;

  g_autofree char *release = g_build_filename (home, "release", NULL);
  g_autofree char *image = g_build_filename (home, "lib/modules", NULL);
  put_taken (lock, section, "version", petri_file_find (release, "^JAVA_VERSION=\"(.*)\""));
  return put_hash (lock, section, "class-library-sha256", image, FALSE, error);
}

static gboolean
add_inputs (PetriConfig *lock, const PetriExperiment *experiment, gboolean with_private,
            GError **error)
{
  g_autoptr (GPtrArray) inputs = petri_experiment_list_inputs (experiment, error);
  guint counts[2] = { 0 };

  for (guint i = 0; inputs != NULL && i < inputs->len; i++)
    {
      const PetriInput *input = inputs->pdata[i];
      g_autofree char *section = g_strdup_printf ("%s.%u", input->is_plugin ? "plugin" : "input",
                                                  ++counts[input->is_plugin]);
      put_taken (lock, section, "path", g_strdup (input->path));
      if (!put_hash (lock, section, "sha256", input->path, with_private, error))
        return FALSE;
    }
  return inputs != NULL;
}

gboolean
petri_lock_forget_private_files (PetriConfig *lock, const PetriExperiment *experiment,
                                 GError **error)
{
  return petri_lock_get_format (lock) != 1 || add_inputs (lock, experiment, FALSE, error);
}

static gboolean
add_other_vm (PetriConfig *lock, const char *java, guint number, GError **error)
{
  static const char *const libraries[] = { "lib/server/libjvm.so", "lib/amd64/server/libjvm.so" };
  g_autofree char *section = g_strdup_printf ("other-vm.%u", number);
  const PetriOtherVm *vm = petri_other_vm_get (java, error);
  if (vm == NULL)
    return FALSE;

  put_taken (lock, section, "version", g_strdup (vm->description));
  g_autofree char *library = g_build_filename (vm->home, libraries[vm->is_before_9], NULL);
  return put_hash (lock, section, "sha256",
                   g_file_test (library, G_FILE_TEST_EXISTS) ? library : java, FALSE, error);
}

static void
note_plugins (GHashTable *used, const PetriCell *cell)
{
  static const char *const choices[] = { "heap.collector", "heap.allocator", "vm.engine",
                                         "vm.library" };
  char **search_path = petri_config_get (cell->config, "vm.plugin-path")->list;

  for (gsize i = 0; i < G_N_ELEMENTS (choices); i++)
    {
      /* Only the library has no default, and every JDK's has the same settings. */
      const char *name = petri_config_get (cell->config, choices[i])->text ?: "openjdk17";
      const PetriPlugin *plugin =
          petri_registry_open ((const char *const *) search_path, NULL, name, NULL);
      for (const PetriSetting *setting = plugin != NULL ? plugin->settings : NULL;
           setting != NULL && setting->name != NULL; setting++)
        g_hash_table_add (used, (gpointer) setting->name);
    }
}

static void
add_defaults (PetriConfig *lock, GHashTable *of_used_plugins)
{
  const GPtrArray *declared = petri_settings_get_declared ();
  for (guint i = 0; i < declared->len; i++)
    {
      const PetriSetting *setting = declared->pdata[i];
      const char *text = petri_setting_get_default (setting);
      if (text != NULL && petri_config_find (lock, setting->name) == NULL
          && strchr (setting->name, '*') == NULL
          && (petri_setting_get_owner (setting) == NULL
              || g_hash_table_contains (of_used_plugins, setting->name)))
        put_taken (lock, "default", setting->name, g_strdup (text));
    }
}

static gboolean
add_cells (PetriConfig *lock, const PetriExperiment *experiment, GError **error)
{
  g_autoptr (GHashTable) vms = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) used = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < experiment->cell_count; i++)
    {
      g_autoptr (PetriCell) cell = petri_cell_new (experiment, i, NULL);
      if (!add_jdk (lock, petri_config_get (cell->config, "vm.jdk")->text, error))
        return FALSE;

      char *java = petri_cell_find_java (cell);
      if (java != NULL && g_hash_table_add (vms, java)
          && !add_other_vm (lock, java, g_hash_table_size (vms), error))
        return FALSE;
      note_plugins (used, cell);
    }
  add_defaults (lock, used);
  return TRUE;
}

static char *
keep_path (const char *path, gboolean is_vm, gpointer unused)
{
  return g_strdup (path);
}

gboolean
petri_lock_is_note (const char *name)
{
  return get_part (name) != PETRI_LOCK_CONFIG
         && !(g_str_has_suffix (name, ".path")
              && (petri_name_after (name, "input") != NULL
                  || petri_name_after (name, "plugin") != NULL));
}

guint
petri_lock_get_format (const PetriConfig *lock)
{
  const PetriConfigEntry *entry = petri_config_find (lock, "lock.format");
  guint64 format;

  return entry != NULL
                 && g_ascii_string_to_unsigned (entry->text, 10, 1, PETRI_LOCK_FORMAT, &format,
                                                NULL)
             ? format
             : 0;
}

PetriConfig *
petri_lock_new (const PetriExperiment *experiment, const char *folder, guint format, GError **error)
{
  g_autoptr (PetriConfig) lock = petri_config_rewrite (experiment->config, keep_path, NULL, folder);

  petri_settings_declare (path_settings, NULL);
  put_taken (lock, "lock", "format", g_strdup_printf ("%u", format));
  if (add_inputs (lock, experiment, format == 1, error) && add_vm (lock, error)
      && add_cells (lock, experiment, error))
    return g_steal_pointer (&lock);
  return NULL;
}

typedef struct
{
  const char *const *maps;
  const char *folder;
} Mapping;

/* OLD may be written as the lock has it, or as a path from the working folder. */
static char *
map_path (const char *path, gboolean is_vm, gpointer data)
{
  const Mapping *mapping = data;
  for (const char *const *map = mapping->maps; map != NULL && *map != NULL; map++)
    for (guint reading = 0; reading < 2; reading++)
      {
        g_auto (GStrv) ends = g_strsplit (*map, "=", 2);
        g_autofree char *old =
            g_canonicalize_filename (ends[0], reading == 0 ? mapping->folder : NULL);
        g_autofree char *now = g_canonicalize_filename (ends[1], NULL);
        if (petri_path_is_within (path, old))
          return g_build_filename (now, path + strlen (old), NULL);
      }
  return g_strdup (path);
}

PetriConfig *
petri_lock_read (const char *folder, const char *const *maps, GError **error)
{
  g_autofree char *path = g_build_filename (folder, PETRI_LOCK_FILE, NULL);
  g_autoptr (PetriConfig) lock = petri_config_new ();
  Mapping mapping = { maps, folder };

  petri_experiment_declare_settings ();
  petri_settings_declare (path_settings, NULL);
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    petri_config_fail (error, folder, "not a results folder: it has no %s", PETRI_LOCK_FILE);
  else if (petri_config_read_file (lock, path, error))
    {
      const PetriConfigEntry *format = petri_config_find (lock, "lock.format");
      petri_metrics_declare (lock);
      if (petri_lock_get_format (lock) != 0)
        return petri_config_rewrite (lock, map_path, &mapping, folder);
      petri_config_fail (error, format != NULL ? format->origin : path,
                         "this Petri reads locks of format 1 to %d only", PETRI_LOCK_FORMAT);
    }
  return NULL;
}

char *
petri_lock_format (PetriConfig *lock, const char *folder)
{
  g_autoptr (PetriConfig) portable =
      petri_config_rewrite (lock, petri_path_make_portable, (gpointer) folder, folder);
  GString *text = g_string_new (HEADER);
  petri_config_format (portable, text);
  return g_string_free (text, FALSE);
}

gboolean
petri_lock_write (PetriConfig *lock, const char *folder, GError **error)
{
  g_autofree char *text = petri_lock_format (lock, folder);
  return petri_file_write (folder, PETRI_LOCK_FILE, text, error);
}

PetriExperiment *
petri_lock_get_experiment (const PetriConfig *lock, const char *folder, GError **error)
{
  g_autofree char *path = g_build_filename (folder, PETRI_LOCK_FILE, NULL);
  g_autoptr (GPtrArray) by_sequence = petri_config_sort_entries (lock);
  const GPtrArray *orders[] = { petri_config_get_entries (lock), by_sequence };
  PetriConfig *config = petri_config_new ();

  /* Setting each entry twice keeps both the order of first mention and that of precedence. */
  for (gsize order = 0; order < G_N_ELEMENTS (orders); order++)
    for (guint i = 0; i < by_sequence->len; i++)
      {
        const PetriConfigEntry *entry = orders[order]->pdata[i];
        if (get_part (entry->name) == PETRI_LOCK_CONFIG)
          petri_config_set (config, entry->name, entry->text, entry->origin, entry->folder);
      }
  return petri_experiment_new (config, path, error);
}

static const char *
get_text (const PetriConfig *lock, const char *name)
{
  const PetriConfigEntry *entry = petri_config_find (lock, name);
  return entry != NULL ? entry->text : "not set";
}

static char *
describe_difference (const PetriConfig *old, const PetriConfig *now, const char *name)
{
  g_autofree char *path_name =
      g_strdup_printf ("%.*s.path", (int) (strrchr (name, '.') - name), name);
  if (g_str_has_suffix (name, ".sha256") && petri_config_find (old, path_name) != NULL)
    return g_strdup_printf (
        "%s has changed",
        get_text (petri_config_find (now, path_name) != NULL ? now : old, path_name));
  return g_strdup_printf ("%s was %.64s and is now %.64s", name, get_text (old, name),
                          get_text (now, name));
}

static char *
list_varied (const PetriConfig *lock)
{
  const GPtrArray *entries = petri_config_get_entries (lock);
  GString *names = g_string_new (NULL);
  for (guint i = 0; i < entries->len; i++)
    {
      const char *name = petri_name_after (((PetriConfigEntry *) entries->pdata[i])->name, "vary");
      g_string_append (names, name != NULL ? name : "");
    }
  return g_string_free (names, FALSE);
}

/* These decide where the runs are done and when to stop, and nothing about any one of them. */
static gboolean
is_effort (const char *name)
{
  return petri_name_after (name, "slurm") != NULL
         || g_ascii_strcasecmp (name, "experiment.budget") == 0;
}

GPtrArray *
petri_lock_compare (const PetriConfig *old, const PetriConfig *now, PetriLockPart wanted)
{
  GPtrArray *differences = g_ptr_array_new_with_free_func (g_free);
  const PetriConfig *locks[] = { old, now };

  for (gsize side = 0; side < G_N_ELEMENTS (locks); side++)
    {
      const GPtrArray *entries = petri_config_get_entries (locks[side]);
      for (guint i = 0; i < entries->len; i++)
        {
          const char *name = ((PetriConfigEntry *) entries->pdata[i])->name;
          gboolean is_first_sight = (side == 0) == (petri_config_find (old, name) != NULL);
          gboolean is_place =
              get_part (name) != PETRI_LOCK_CONFIG && g_str_has_suffix (name, ".path");
          gboolean is_unknown = petri_name_after (name, "hardware") != NULL
                                && petri_config_find (locks[1 - side], name) == NULL;
          if ((get_part (name) & wanted) != 0 && is_first_sight && !is_place && !is_unknown
              && !is_effort (name) && !g_str_equal (get_text (old, name), get_text (now, name)))
            g_ptr_array_add (differences, describe_difference (old, now, name));
        }
    }

  g_autofree char *old_order = list_varied (old);
  g_autofree char *new_order = list_varied (now);
  if (differences->len == 0 && (wanted & PETRI_LOCK_CONFIG) != 0
      && g_ascii_strcasecmp (old_order, new_order) != 0)
    g_ptr_array_add (differences, g_strdup ("the lines of [vary] are in another order"));
  return differences;
}

gboolean
petri_lock_verify (const PetriConfig *lock, const PetriExperiment *experiment, const char *folder,
                   PetriLockPart must_match, GPtrArray **vm_differences, GError **error)
{
  g_autoptr (PetriConfig) now =
      petri_lock_new (experiment, folder, petri_lock_get_format (lock), error);
  if (now == NULL)
    return FALSE;

  g_autoptr (GPtrArray) differences = petri_lock_compare (lock, now, must_match);
  if (differences->len > 0)
    return petri_config_fail (error, folder, "these results were made with something else: %s",
                              (char *) differences->pdata[0]);
  if (vm_differences != NULL)
    *vm_differences = petri_lock_compare (lock, now, PETRI_LOCK_VM);
  return TRUE;
}
