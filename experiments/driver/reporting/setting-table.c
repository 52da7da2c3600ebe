/* Settings as rows of a table. */
#include "setting-table.h"

#include <string.h>

/* A longer list of choices follows the meaning, so that it does not widen every row. */
#define LONGEST_INLINE_CHOICES 32

static gboolean
has_many_choices (const PetriSetting *setting)
{
  return setting->choices != NULL && strlen (setting->choices) > LONGEST_INLINE_CHOICES;
}

PetriTable *
petri_setting_table_new (void)
{
  static const char *const titles[] = { "setting", "type", "default", "meaning" };
  PetriTable *table = petri_table_new ();
  for (gsize i = 0; i < G_N_ELEMENTS (titles); i++)
    petri_table_add_column (table, titles[i], FALSE);
  return table;
}

static char *
describe_type (const PetriSetting *setting)
{
  static const char *const names[] = {
    [PETRI_SETTING_BOOLEAN] = "true or false",
    [PETRI_SETTING_INTEGER] = "number",
    [PETRI_SETTING_SIZE] = "size",
    [PETRI_SETTING_DURATION] = "time",
    [PETRI_SETTING_TEXT] = "text",
    [PETRI_SETTING_CHOICE] = "one of",
    [PETRI_SETTING_CHOICE_LIST] = "any of",
    [PETRI_SETTING_PATH] = "path",
    [PETRI_SETTING_PATH_LIST] = "paths",
    [PETRI_SETTING_PLUGIN] = "plugin",
    [PETRI_SETTING_WORDS] = "words",
  };
  const char *name = setting->type < G_N_ELEMENTS (names) ? names[setting->type] : "text";

  if (has_many_choices (setting))
    return g_strdup_printf ("%s these", name);
  if (setting->choices != NULL)
    return g_strdup_printf ("%s: %s", name, setting->choices);
  if (setting->maximum == 0 || setting->maximum == G_MAXINT64 || setting->maximum == G_MAXINT32)
    return g_strdup (name);
  g_autofree char *least = petri_setting_format_number (setting, setting->minimum);
  g_autofree char *most = petri_setting_format_number (setting, setting->maximum);
  return g_strdup_printf ("%s, %s to %s", name, least, most);
}

void
petri_setting_table_add (PetriTable *table, const PetriSetting *setting, gboolean is_markdown)
{
  g_autoptr (GString) name = g_string_new (setting->name);
  g_autofree char *type = describe_type (setting);
  const char *help = setting->help != NULL ? setting->help : "";
  const char *usual = petri_setting_get_default (setting);

  g_string_replace (name, "*", "NAME", 1);
  petri_table_add (table, is_markdown ? "`%s`" : "%s", name->str);
  petri_table_add (table, "%s", type);
  petri_table_add (table, is_markdown && usual != NULL ? "`%s`" : "%s", usual != NULL ? usual : "");
  if (has_many_choices (setting))
    petri_table_add (table, "%s: %s", help, setting->choices);
  else
    petri_table_add (table, "%s", help);
}
