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
  if (option->collector != NULL)
    return g_strdup_printf ("`heap.collector = %s`%s%s%s", option->collector,
                            option->settings != NULL ? ", `" : "", option->settings ?: "",
                            option->settings != NULL ? "`" : "");
  if (option->use == PETRI_OPTION_FLAG && option->type == PETRI_FLAG_PERCENTAGE)
    return g_strdup_printf ("%s; by default %g", option->note,
                            g_ascii_strtod (option->value, NULL));
  if (option->settings == NULL)
    return g_strdup (option->note != NULL ? option->note : "As in HotSpot");
  if (g_str_has_suffix (option->settings, "-"))
    return g_strdup_printf ("If off, adds `%s` to `%.*s`", option->value,
                            (int) strlen (option->settings) - 1, option->settings);

  g_autoptr (GString) text = g_string_new (option->settings);
  g_string_replace (text, "+", "", 0);
  g_string_replace (text, " ", "`, `", 0);
  g_string_replace (text, "=", " = ", 0);
  if (option->value != NULL && *option->value != '*')
    g_string_append_printf (text, " = %s", option->value);
  return g_strdup_printf ("`%s`%s", text->str, option->is_clamped ? ", kept within its range" : "");
}

/* One row for each effect, with all the options that have it, from @option to the next heading. */
static void
print_option_table (const PetriOption *option, PetriOptionUse first, PetriOptionUse last,
                    const char *column)
{
  g_autoptr (PetriTable) table = petri_table_new ();
  g_autoptr (GPtrArray) effects = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) spellings = g_ptr_array_new ();

  for (; option->spelling != NULL
         && (option->use != PETRI_OPTION_HEADING || first >= PETRI_OPTION_IGNORED);
       option++)
    if (option->use >= first && option->use <= last)
      {
        g_autofree char *effect = describe_effect (option);
        guint row = effects->len;

        if (!g_ptr_array_find_with_equal_func (effects, effect, g_str_equal, &row))
          {
            g_ptr_array_add (effects, g_steal_pointer (&effect));
            g_ptr_array_add (spellings, g_string_new (NULL));
          }
        g_string_append_printf (spellings->pdata[row], " `%s`", option->spelling);
      }

  petri_table_add_column (table, "option", FALSE);
  petri_table_add_column (table, column, FALSE);
  for (guint row = 0; row < effects->len; row++)
    {
      g_autoptr (GString) cell = spellings->pdata[row];

      g_string_replace (cell, "?", "±", 0);
      g_string_replace (cell, "*", "…", 0);
      petri_table_add (table, "%s", cell->str + 1);
      petri_table_add (table, "%s", (const char *) effects->pdata[row]);
    }
  petri_table_print_markdown (table);
}

static void
print_declined (const char *title, PetriOptionUse use)
{
  printf ("\n## %s\n\n", title);
  print_option_table (petri_hotspot_options, use, use, "reason");
  for (const PetriOptionGroup *group = petri_hotspot_option_groups; group->names != NULL; group++)
    if (group->use == use)
      printf ("\n<details><summary>%s</summary>\n\n`%s`\n\n</details>\n", group->reason,
              group->names);
}

static void
print_options (void)
{
  puts ("# HotSpot's options\n\n"
        "Petri knows every option of HotSpot 17, and the well-known ones of 8. Each is honoured, "
        "accepted or\nrefused, and an unknown one stops the VM. [Launch scripts](launching.md) "
        "explains the heap's default\nsize, containers and what happens on a failure. This page is "
        "the output of `petri reference options`.\n\n"
        "Most options are other spellings of a [setting](settings.md), and "
        "`-XX:section.key=value` gives any\nsetting. In the folded lists, `Name` stands for "
        "`-XX:±Name`, `Name=` for `-XX:Name=…` and `Name*` for a\nfamily. `+Name`, `-Name` and "
        "`Name=8` say what Petri does, and asking for that is accepted in silence.");
  for (const PetriOption *option = petri_hotspot_options; option->spelling != NULL; option++)
    if (option->use == PETRI_OPTION_HEADING)
      {
        printf ("\n## %s\n\n", option->note);
        print_option_table (option + 1, PETRI_OPTION_SETTING, PETRI_OPTION_LIBRARY, "effect");
      }
  print_declined ("Refused", PETRI_OPTION_REFUSED);
  print_declined ("Accepted, with a note that they have no effect", PETRI_OPTION_NOTED);
  print_declined ("Accepted in silence", PETRI_OPTION_IGNORED);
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
