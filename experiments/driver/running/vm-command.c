/* Turns a combination into the command that runs it. */
#include "vm-command.h"

#include "config-file.h"
#include "files.h"
#include "hotspot-log.h"
#include "launch.h"
#include "perf-events.h"
#include "process.h"

#include <petri/hotspot-options.h>

static char *
find_property (const char *listing, const char *name)
{
  g_autofree char *prefix = g_strdup_printf (" %s = ", name);
  const char *line = strstr (listing, prefix);
  const char *value = line != NULL ? line + strlen (prefix) : "";
  return g_strndup (value, strcspn (value, "\n"));
}

const PetriOtherVm *
petri_other_vm_get (const char *java, GError **error)
{
  static GData *known;
  PetriOtherVm *vm = g_datalist_get_data (&known, java);
  if (vm != NULL)
    return vm;

  g_autofree char *listing = petri_process_ask (
      (const char *[]){ java, "-XshowSettings:properties", "-version", NULL }, NULL, error);
  if (listing == NULL)
    return NULL;
  g_autofree char *name = find_property (listing, "java.vm.name");
  g_autofree char *version = find_property (listing, "java.runtime.version");

  vm = g_new (PetriOtherVm, 1);
  vm->is_petri = g_str_equal (name, "Petri");
  g_autofree char *answer =
      vm->is_petri ? petri_process_ask (
          (const char *[]){ java, "-XX:gc-log.mark=x", "-version", NULL }, NULL, NULL)
                   : NULL;
  vm->writes_marks = answer != NULL;
  vm->is_before_9 = g_str_has_prefix (version, "1.");
  vm->description = g_strjoin (" ", name, version, NULL);
  vm->home = find_property (listing, "java.home");
  g_datalist_set_data (&known, java, vm);
  return vm;
}

static gboolean
is_for_vm (const char *name)
{
  static const char *const others[] = { "experiment", "slurm", "workload", "vary", "dacapo" };
  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    if (petri_name_after (name, others[i]) != NULL)
      return FALSE;
  return g_ascii_strcasecmp (name, "vm.java") != 0;
}

/* `petri run` can repeat the run from this file. */
static gboolean
write_config (const PetriCell *cell, const char *folder, GError **error)
{
  g_autoptr (PetriConfig) portable =
      petri_config_rewrite (cell->config, petri_path_make_portable, (gpointer) folder, folder);
  g_autoptr (GPtrArray) entries = petri_config_sort_entries (portable);
  g_autoptr (PetriConfig) own = petri_config_new ();
  g_autoptr (GString) text = g_string_new ("; The settings of one run.\n");

  for (guint i = 0; i < entries->len; i++)
    {
      const PetriConfigEntry *entry = entries->pdata[i];
      if (is_for_vm (entry->name))
        petri_config_set (own, entry->name, entry->text, entry->origin, NULL);
    }
  if (cell->peer_collector != NULL)
    petri_config_put (own, "heap.collector", cell->peer_collector->name);
  petri_config_put (own, "gc-log.file", PETRI_GC_LOG_FILE);
  petri_config_format (own, text);
  return petri_file_write (folder, "config.ini", text->str, error);
}

static const PetriSetting *
find_vm_setting (const PetriCell *cell, const PetriConfigEntry *entry)
{
  return is_for_vm (entry->name) && *entry->text != '\0'
             ? petri_config_find_setting (cell->config, entry->name, entry->origin, NULL)
             : NULL;
}

static void
add_petri_options (GStrvBuilder *command, const PetriCell *cell, const char *folder)
{
  g_autoptr (GPtrArray) entries = petri_config_sort_entries (cell->config);

  petri_launch_add (command, "-XX:Config=%s/config.ini", folder);
  petri_launch_add_options (command, cell->config);
  g_strv_builder_add (command, "-XX:program.options=");

  /* What is varied must outrank an -Xmx among the program's options. */
  for (guint i = 0; petri_config_find (cell->config, "program.options") != NULL && i < entries->len;
       i++)
    {
      const PetriConfigEntry *entry = entries->pdata[i];
      const PetriSetting *setting = find_vm_setting (cell, entry);
      if (entry->sequence > cell->first_varied && setting != NULL
          && setting->type != PETRI_SETTING_PATH && setting->type != PETRI_SETTING_PATH_LIST
          && petri_name_after (entry->name, "program") == NULL)
        petri_launch_add (command, "-XX:%s=%s", entry->name, entry->text);
    }
}

/* Has the log say exactly what lies within the measured window, and within pauses. */
static void
add_measuring_options (GStrvBuilder *command, const PetriCell *cell)
{
  const char *iteration = petri_cell_get (cell, "iteration")->text;
  const char *begin = petri_cell_get (cell, "begin")->text;
  char **events = petri_config_get (cell->config, "experiment.perf-events")->list;
  g_autoptr (GString) pairs = g_string_new (NULL);

  if (petri_cell_watches_iterations (cell))
    {
      /* Each alternative of (?| ) numbers its groups from 1. */
      g_autofree char *either = begin != NULL
                                    ? g_strdup_printf ("(?|(?:%s)|(?:%s))", iteration, begin)
                                    : g_strdup (iteration);
      g_autofree char *quoted = petri_text_quote (either);
      petri_launch_add (command, "-XX:gc-log.mark=%s", quoted);
    }
  for (guint i = 0; events[i] != NULL; i++)
    g_string_append_printf (pairs, " %s=%u", events[i], PETRI_FIRST_PERF_DESCRIPTOR + i);
  if (pairs->len > 0)
    petri_launch_add (command, "-XX:gc-log.perf-events=%s", pairs->str + 1);
}

static gboolean
is_in_use (const PetriCell *cell, const PetriPlugin *plugin, const char *name)
{
  if (plugin->kind == PETRI_PLUGIN_ALLOCATOR)
    return g_str_equal (plugin->name, petri_config_get (cell->config, "heap.allocator")->text);
  if (plugin->kind == PETRI_PLUGIN_COLLECTOR)
    return petri_name_after (name, plugin->name) == NULL
           || g_str_equal (plugin->name, petri_config_get (cell->config, "heap.collector")->text);
  return plugin->kind != PETRI_PLUGIN_OBSERVER;
}

/* Whether the setting changes how the program runs. */
static gboolean
matters_to_hotspot (const PetriCell *cell, const PetriSetting *setting, const char *name)
{
  static const char *const irrelevant[] = { "vm.seed",
                                            "vm.plugin-path",
                                            "heap.collector",
                                            "program.class-path",
                                            "program.main",
                                            "program.jar",
                                            "program.arguments",
                                            "program.options",
                                            NULL };
  const PetriPlugin *owner = petri_setting_get_owner (setting);
  return !g_strv_contains (irrelevant, setting->name) && setting->stands_for == NULL
         && (owner == NULL || is_in_use (cell, owner, name));
}

static gboolean
is_default (const PetriSetting *setting, const PetriSettingValue *value)
{
  const char *text = petri_setting_get_default (setting);
  PetriConfigEntry entry = { "", (char *) (text != NULL ? text : ""), "" };
  g_autoptr (PetriSettingValue) usual = petri_setting_value_parse (setting, &entry, NULL);
  return strchr (setting->name, '*') == NULL && g_strcmp0 (usual->text, value->text) == 0;
}

/* Returns why it cannot, or NULL. */
static char *
add_translation (GStrvBuilder *command, const PetriCell *cell, const PetriSetting *setting,
                 const char *name)
{
  const PetriSettingValue *value = petri_config_get (cell->config, name);
  g_autofree char *option = petri_hotspot_options_spell (setting->name, value);

  if (option != NULL)
    g_strv_builder_add (command, option);
  else if (!is_default (setting, value))
    return g_strdup_printf ("HotSpot has no option for %s = %s", name, value->text);
  return NULL;
}

static char *
add_translations (GStrvBuilder *command, const PetriCell *cell, gboolean wants_varied)
{
  g_autoptr (GPtrArray) entries = petri_config_sort_entries (cell->config);
  char *problem = NULL;

  for (guint i = 0; i < entries->len && problem == NULL; i++)
    {
      const PetriConfigEntry *entry = entries->pdata[i];
      const PetriSetting *setting = find_vm_setting (cell, entry);
      if (setting != NULL && (entry->sequence > cell->first_varied) == wants_varied
          && matters_to_hotspot (cell, setting, entry->name))
        problem = add_translation (command, cell, setting, entry->name);
    }
  return problem;
}

static char *
add_hotspot_options (GStrvBuilder *command, const PetriCell *cell, const PetriOtherVm *vm,
                     const char *folder)
{
  const char *options = petri_config_get (cell->config, "program.options")->text;
  gboolean chooses_collector =
      options != NULL && petri_config_find (cell->config, "heap.collector") == NULL
      && g_regex_match_simple ("-XX:\\+Use\\w+GC\\b", options, G_REGEX_RAW, 0);
  g_autofree char *log = petri_cell_get (cell, "folder")->text != NULL
                             ? g_build_filename (folder, PETRI_SPARE_GC_LOG_FILE, NULL)
                             : g_strdup (PETRI_SPARE_GC_LOG_FILE);
  const char *peer_option = cell->peer_collector != NULL ? cell->peer_collector->option : NULL;
  char *problem = NULL;

  g_strv_builder_add (command, "-XX:+UnlockExperimentalVMOptions");
  if (peer_option != NULL)
    g_strv_builder_add (command, peer_option);
  else if (!chooses_collector)
    problem = add_translation (command, cell,
                               petri_config_find_setting (cell->config, "heap.collector", "", NULL),
                               "heap.collector");
  if (problem == NULL)
    problem = add_translations (command, cell, FALSE);
  petri_launch_add_options (command, cell->config);
  if (problem == NULL)
    problem = add_translations (command, cell, TRUE);
  petri_hotspot_log_add_options (
      command, log, vm->is_before_9,
      g_strcmp0 (peer_option, PETRI_ZGC_OPTION) == 0
          || (options != NULL && strstr (options, PETRI_ZGC_OPTION) != NULL));
  return problem;
}

char **
petri_vm_command_prepare (const PetriCell *cell, const char *folder, char **unsupported,
                          GError **error)
{
  static const PetriOtherVm this_vm = { .is_petri = TRUE, .writes_marks = TRUE };
  g_autoptr (GStrvBuilder) command = g_strv_builder_new ();
  g_autofree char *java = petri_cell_find_java (cell);
  const PetriOtherVm *vm = java != NULL ? petri_other_vm_get (java, error) : &this_vm;

  if (java == NULL)
    java = petri_launch_find_java (cell->config, error);
  if (java == NULL || vm == NULL || !write_config (cell, folder, error))
    return NULL;

  g_strv_builder_add (command, java);
  if (!vm->is_petri)
    *unsupported = add_hotspot_options (command, cell, vm, folder);
  else if (cell->peer_collector != NULL)
    *unsupported =
        g_strdup_printf ("Petri has no collector named %s\n", cell->peer_collector->name);
  else
    add_petri_options (command, cell, folder);
  if (*unsupported != NULL)
    return NULL;
  if (vm->writes_marks)
    add_measuring_options (command, cell);
  petri_launch_add_program (command, cell->config);

  g_auto (GStrv) words = g_strv_builder_end (command);
  g_autofree char *file = g_build_filename (folder, PETRI_CLASS_PATH_FILE, NULL);
  g_autofree char *class_path = petri_launch_move_class_path (words, file);
  return class_path == NULL || petri_file_write (file, NULL, class_path, error)
             ? g_steal_pointer (&words)
             : NULL;
}
