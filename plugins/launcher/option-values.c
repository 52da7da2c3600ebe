/* Turns the value of an option into those of settings, and back. */
#include "options.h"

/* Reads a number as HotSpot does, where any may have a unit or be hexadecimal. */
static gboolean
read_number (const char *text, gint64 *number)
{
  static const PetriSetting any = { "", PETRI_SETTING_SIZE, .minimum = G_MININT64 };
  g_autoptr (PetriSettingValue) value =
      petri_setting_value_parse (&any, &(PetriConfigEntry){ "", (char *) text, "" }, NULL);

  if (g_ascii_strncasecmp (text, "0x", 2) == 0)
    return g_ascii_string_to_signed (text + 2, 16, 0, G_MAXINT64, number, NULL);
  *number = value != NULL ? value->number : 0;
  return value != NULL && *text != '\0';
}

static char *
fill_in (const char *pattern, const char *value)
{
  GString *text = g_string_new (pattern != NULL ? pattern : "*");

  g_string_replace (text, "*", value, 1);
  return g_string_free (text, FALSE);
}

/* The text for the setting @name. What is no number is left for the config's check to report. */
static char *
convert (const PetriOption *option, const char *name, const char *value, PetriConfig *config,
         GPtrArray *notes)
{
  gint64 number;

  if (g_strcmp0 (value, option->automatic) == 0)
    return g_strdup ("");
  if (!read_number (value, &number))
    return fill_in (option->value, value);

  const PetriSetting *setting = petri_config_find_setting (config, name, option->spelling, NULL);
  if (setting == NULL
      || (setting->type != PETRI_SETTING_SIZE && setting->type != PETRI_SETTING_INTEGER))
    return fill_in (option->value, value);

  gint64 asked = number;
  if (option->is_clamped)
    number = CLAMP (number, setting->minimum, setting->maximum);
  g_autofree char *digits = option->value == NULL ? petri_setting_format_number (setting, number)
                                                  : g_strdup_printf ("%" G_GINT64_FORMAT, number);
  if (number != asked)
    g_ptr_array_add (notes, g_strdup_printf ("%s cannot be %s, so it is %s", name, value, digits));
  return fill_in (option->value, digits);
}

static void
set_membership (PetriConfig *config, const char *name, const char *word, gboolean is_member,
                const char *origin)
{
  const PetriConfigEntry *earlier = petri_config_find (config, name);
  g_autoptr (GString) words = g_string_new (earlier != NULL ? earlier->text : "");
  g_autofree char *quoted = g_shell_quote (word);

  g_string_replace (words, quoted, "", 0);
  if (is_member)
    g_string_append_printf (words, " %s", quoted);
  if (is_member || earlier != NULL)
    petri_config_set (config, name, g_strstrip (words->str), origin, NULL);
}

gboolean
petri_option_set_settings (const PetriOption *option, const char *text, const char *value,
                           PetriConfig *config, GPtrArray *notes, GError **error)
{
  if (*value == '\0' && g_str_has_suffix (option->spelling, "*")
      && g_strcmp0 (option->automatic, "") != 0)
    return petri_config_fail (error, text, "this option needs a value");

  gboolean is_on = !g_str_has_prefix (text, "-XX:-");
  g_auto (GStrv) targets = g_strsplit (option->settings, " ", -1);
  for (char **target = targets; *target != NULL; target++)
    {
      g_auto (GStrv) parts = g_strsplit (*target, "=", 2);
      char *last = parts[0] + strlen (parts[0]) - 1;
      g_autofree char *filled = NULL;

      if (*last == '+' || *last == '-')
        {
          gboolean is_member = is_on == (*last == '+');

          *last = '\0';
          filled = fill_in (option->value, value);
          set_membership (config, parts[0], filled, is_member, text);
        }
      else
        {
          filled = g_strdup (parts[1]) ?: convert (option, parts[0], value, config, notes);
          petri_config_set (config, parts[0], filled, text, NULL);
        }
    }
  return TRUE;
}

char *
petri_option_read_flag (const PetriOption *option, const char *text, const char *value,
                        GError **error)
{
  gint64 number, least = option->type == PETRI_FLAG_DIVISOR;
  char *end;
  double share = g_ascii_strtod (value, &end);

  switch (option->type)
    {
    case PETRI_FLAG_SIZE:
    case PETRI_FLAG_DIVISOR:
      if (read_number (value, &number) && number >= least)
        return g_strdup_printf ("%" G_GINT64_FORMAT, number);
      petri_config_fail (error, text, "write %s", least ? "a whole number from 1" : "a size");
      return NULL;
    case PETRI_FLAG_PERCENTAGE:
      if (end != value && *end == '\0' && share >= 0 && share <= 100)
        return g_ascii_formatd (g_malloc (G_ASCII_DTOSTR_BUF_SIZE), G_ASCII_DTOSTR_BUF_SIZE, "%f",
                                share);
      petri_config_fail (error, text, "write a number from 0 to 100");
      return NULL;
    default:
      return g_strdup (value);
    }
}

static gboolean
sets (const PetriOption *option, const char *name)
{
  g_auto (GStrv) names = g_strsplit (option->settings != NULL ? option->settings : "", " ", -1);

  return g_strv_contains ((const char *const *) names, name);
}

static char *
spell (const PetriOption *option, const char *pattern, const PetriSettingValue *value)
{
  g_autoptr (GString) text = g_string_new (option->spelling);
  gboolean is_on = TRUE;

  if (g_str_equal (pattern, "*ms"))
    g_string_printf (text, "%.*s%" G_GINT64_FORMAT, (int) text->len - 1, option->spelling,
                     MAX (value->number / 1000000, 1));
  else if (g_str_equal (pattern, "*"))
    is_on = value->number != 0;
  else if (!g_str_equal (pattern, value->text))
    return NULL;
  g_string_replace (text, "?", is_on ? "+" : "-", 1);
  g_string_replace (text, "*", value->text, 1);
  return g_strdup (text->str);
}

char *
petri_hotspot_options_spell (const char *name, const PetriSettingValue *value)
{
  char *text = NULL;

  for (const PetriOption *option = petri_hotspot_options; option->spelling != NULL && text == NULL;
       option++)
    if (option->collector != NULL && g_str_equal (name, "heap.collector"))
      text = spell (option, option->collector, value);
    else if (sets (option, name))
      text = spell (option, option->value != NULL ? option->value : "*", value);
  return text;
}
