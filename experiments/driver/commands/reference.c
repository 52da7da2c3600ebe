/* petri reference: the manual's pages of settings and of HotSpot's options, from their tables. */
#include "command.h"
#include "reporting/setting-table.h"
#include "running/experiment.h"

#include <petri/hotspot-options.h>
#include <stdio.h>

static void
print_section (const GPtrArray *declared, const char *section)
{
  g_autoptr (PetriTable) table = petri_setting_table_new ();
  for (guint i = 0; i < declared->len; i++)
    if (petri_name_after (((PetriSetting *) declared->pdata[i])->name, section) != NULL)
      petri_setting_table_add (table, declared->pdata[i], TRUE);
  printf ("\n## %s\n\n", section);
  petri_table_print_markdown (table);
}

static void
print_settings (void)
{
  g_autoptr (PetriConfig) config = petri_config_new ();
  g_autoptr (GHashTable) sections = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  petri_experiment_declare_settings ();
  petri_config_open_all_plugins (config);
  puts ("# Settings\n\nThis page is the output of `petri reference settings`. "
        "[Configs](configs.md) says how to give them.");

  const GPtrArray *declared = petri_settings_get_declared ();
  for (guint i = 0; i < declared->len; i++)
    {
      const char *name = ((PetriSetting *) declared->pdata[i])->name;
      char *section = g_strndup (name, strcspn (name, "."));
      if (g_hash_table_add (sections, section))
        print_section (declared, section);
    }
}

static char *
describe_effect (const PetriOption *option)
{
  if (option->use == PETRI_OPTION_COLLECTOR)
    return g_strdup_printf ("`heap.collector = %s`", option->value);
  if (option->settings == NULL)
    return g_strdup (option->note != NULL ? option->note : "As in HotSpot");

  g_autoptr (GString) text = g_string_new (option->settings);
  g_string_replace (text, "+", "", 0);
  g_string_replace (text, " ", "`, `", 0);
  g_string_replace (text, "=", " = ", 0);
  if (option->value != NULL && strpbrk (option->value, "*%") == NULL)
    g_string_append_printf (text, " = %s", option->value);
  return g_strdup_printf ("`%s`%s%s", text->str, option->note != NULL ? ". " : "",
                          option->note != NULL ? option->note : "");
}

static void
print_option_group (const char *title, const char *column, PetriOptionUse first,
                    PetriOptionUse last)
{
  g_autoptr (PetriTable) table = petri_table_new ();

  petri_table_add_column (table, "option", FALSE);
  petri_table_add_column (table, column, FALSE);
  for (const PetriOption *option = petri_hotspot_options; option->spelling != NULL; option++)
    if (option->use >= first && option->use <= last)
      {
        g_autoptr (GString) spelling = g_string_new (option->spelling);
        g_autofree char *effect = describe_effect (option);
        g_string_replace (spelling, "?", "±", 1);
        g_string_replace (spelling, "*", "…", 1);
        petri_table_add (table, "`%s`", spelling->str);
        petri_table_add (table, "%s", effect);
      }
  printf ("\n## %s\n\n", title);
  petri_table_print_markdown (table);
}

static void
print_options (void)
{
  puts ("# HotSpot's options\n\nThis page is the output of `petri reference options`. `java` reads "
        "them from `JAVA_TOOL_OPTIONS`, its\n"
        "command line and `_JAVA_OPTIONS`, in that order, and the later one wins. An option that "
        "is not\n"
        "listed here stops the VM. `-XX:section.key=value` gives any of the "
        "[settings](settings.md).");
  print_option_group ("Honoured", "effect", PETRI_OPTION_SETTING, PETRI_OPTION_LIBRARY);
  print_option_group ("Accepted, with no meaning here", "reason", PETRI_OPTION_MEANINGLESS,
                      PETRI_OPTION_MEANINGLESS);
  print_option_group ("Refused", "reason", PETRI_OPTION_REFUSED, PETRI_OPTION_REFUSED);
}

int
petri_command_reference (int argc, char **argv)
{
  GError *error = NULL;

  petri_command_parse (&argc, &argv, NULL, 1, 1);
  if (g_str_equal (argv[1], "settings"))
    print_settings ();
  else if (g_str_equal (argv[1], "options"))
    print_options ();
  else
    petri_config_fail (&error, PETRI_COMMAND_LINE, "the pages are settings and options");
  return petri_command_finish (error);
}
