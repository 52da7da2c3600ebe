/* petri plugins: lists the plugins by kind, or the settings of one. */
#include "command.h"
#include "reporting/setting-table.h"

#include <petri/registry.h>
#include <stdio.h>

static void
list_plugins (const char *const *search_path, gboolean wants_json)
{
  g_auto (GStrv) names = petri_registry_list (search_path);
  g_autoptr (PetriTable) table = petri_table_new ();

  petri_table_add_column (table, "kind", FALSE);
  petri_table_add_column (table, "name", FALSE);
  petri_table_add_column (table, "summary", FALSE);
  for (PetriPluginKind kind = 0; petri_plugin_kind_get_name (kind) != NULL; kind++)
    for (char **name = names; *name != NULL; name++)
      {
        GError *error = NULL;
        const PetriPlugin *plugin =
            petri_registry_open (search_path, NULL, *name, kind == 0 ? &error : NULL);
        petri_command_finish (error);
        if (plugin == NULL || plugin->kind != kind)
          continue;
        petri_table_add (table, "%s", petri_plugin_kind_get_name (kind));
        petri_table_add (table, "%s", *name);
        petri_table_add (table, "%s", plugin->summary);
      }
  petri_table_print (table, wants_json);
}

static void
describe_plugin (const char *const *search_path, const char *name, gboolean wants_json,
                 GError **error)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);
  const PetriPlugin *plugin = petri_registry_open (search_path, NULL, lower, error);
  g_autoptr (PetriTable) table = petri_setting_table_new ();
  if (plugin == NULL)
    return;

  for (const PetriSetting *setting = plugin->settings; setting != NULL && setting->name != NULL;
       setting++)
    petri_setting_table_add (table, setting, FALSE);
  if (!wants_json)
    printf ("%s (%s): %s\n\n", plugin->name, petri_plugin_kind_get_name (plugin->kind),
            plugin->summary);
  if (wants_json || (plugin->settings != NULL && plugin->settings->name != NULL))
    petri_table_print (table, wants_json);
  else
    puts ("It has no settings of its own.");
  if (!wants_json && plugin->kind == PETRI_PLUGIN_COLLECTOR)
    puts ("\nCollectors share the heap.* settings, which `petri reference settings` lists.");
}

int
petri_command_plugins (int argc, char **argv)
{
  GError *error = NULL;
  gboolean wants_json = FALSE;
  const GOptionEntry entries[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &wants_json, "Print the table as JSON" },
    { NULL },
  };
  g_autoptr (PetriConfig) config = petri_config_new ();

  petri_command_parse (&argc, &argv, entries, 0, 2);
  const char *name = argc > 1 && strchr (argv[1], '=') == NULL ? argv[1] : NULL;
  if (!petri_command_assign (config, argv + 1 + (name != NULL), &error)
      || !petri_config_check (config, &error))
    return petri_command_finish (error);

  const char *const *search_path =
      (const char *const *) petri_config_get (config, "vm.plugin-path")->list;
  if (name != NULL)
    describe_plugin (search_path, name, wants_json, &error);
  else
    list_plugins (search_path, wants_json);
  return petri_command_finish (error);
}
