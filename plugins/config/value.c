/* Reads the text of a setting as a value of its type. */
#include "private.h"

#define SECOND G_GINT64_CONSTANT (1000000000)

typedef struct
{
  const char *spellings; /* the first is the one that Petri writes */
  gint64 factor;
} Unit;

/* Each list runs from the largest unit to the smallest. "-" stands for no unit at all. */
static const Unit integer_units[] = { { "-", 1 }, { NULL } };
static const Unit percent_units[] = { { "- %", 1 }, { NULL } };
static const Unit size_units[] = {
  { "t tb tib", G_GINT64_CONSTANT (1) << 40 },
  { "g gb gib", 1 << 30 },
  { "m mb mib", 1 << 20 },
  { "k kb kib", 1 << 10 },
  { "- b byte bytes", 1 },
  { NULL },
};
static const Unit duration_units[] = {
  { "h hour hours", 3600 * SECOND },
  { "min m mins minute minutes", 60 * SECOND },
  { "s sec secs second seconds", SECOND },
  { "ms millisecond milliseconds", 1000000 },
  { "us µs", 1000 },
  { "ns", 1 },
  { NULL },
};

/* The one of @words, which spaces separate, that is @word in any letter case; or NULL. */
static char *
find_word (const char *words, const char *word)
{
  g_auto (GStrv) list = g_strsplit (words, " ", -1);
  for (char **each = list; *each != NULL; each++)
    if (g_ascii_strcasecmp (*each, word) == 0)
      return g_strdup (*each);
  return NULL;
}

static gboolean
has_word (const char *words, const char *word)
{
  g_autofree char *found = find_word (words, word);
  return found != NULL;
}

static const Unit *
get_units (const PetriSetting *setting)
{
  if (setting->type == PETRI_SETTING_INTEGER)
    return setting->maximum == 100 ? percent_units : integer_units;
  return setting->type == PETRI_SETTING_SIZE ? size_units : duration_units;
}

char *
petri_setting_format_number (const PetriSetting *setting, gint64 number)
{
  const Unit *unit = get_units (setting);
  while (number % unit->factor != 0)
    unit++;
  int length = number == 0 ? 0 : (int) strcspn (unit->spellings, " -");
  return g_strdup_printf ("%" G_GINT64_FORMAT "%.*s", number / unit->factor, length,
                          unit->spellings);
}

static gboolean
read_quantity (const char *text, const Unit *unit, gint64 *number)
{
  const char *digits = text + (*text == '-' || *text == '+');
  const char *end = digits + strspn (digits, "0123456789");
  gint64 whole = 0;
  double fraction = 0;

  g_autofree char *whole_text = g_strndup (digits, end - digits);
  if (!g_ascii_string_to_signed (whole_text, 10, 0, G_MAXINT64, &whole, NULL))
    return FALSE;
  if (*end == '.')
    {
      g_autofree char *decimals = g_strndup (end, 1 + strspn (end + 1, "0123456789"));
      fraction = g_ascii_strtod (decimals, NULL);
      end += strlen (decimals);
    }
  end += strspn (end, " \t");

  *number = 0;
  if (whole == 0 && fraction == 0 && *end == '\0')
    return TRUE;
  while (unit->spellings != NULL && !has_word (unit->spellings, *end != '\0' ? end : "-"))
    unit++;
  /* "1.024" with no unit may be meant as a thousand and twenty-four. */
  if (unit->spellings == NULL || (unit->factor == 1 && strchr (text, '.') != NULL))
    return FALSE;
  if (__builtin_mul_overflow (whole, unit->factor, number)
      || __builtin_add_overflow (*number, (gint64) (fraction * (double) unit->factor + 0.5),
                                 number))
    return FALSE;
  *number = *text == '-' ? -*number : *number;
  return TRUE;
}

/* Each parse function fills in @value, or returns what is wrong with @text. */

static char *
parse_number (const PetriSetting *setting, const char *text, PetriSettingValue *value)
{
  if (!read_quantity (text, get_units (setting), &value->number))
    return g_strdup (setting->type == PETRI_SETTING_SIZE       ? "write a size such as 64m"
                     : setting->type == PETRI_SETTING_DURATION ? "write a time such as 10ms or 300s"
                                                               : "write a whole number");

  gint64 maximum = setting->maximum != 0 ? setting->maximum : G_MAXINT64;
  if (value->number < setting->minimum || value->number > maximum)
    {
      gboolean is_low = value->number < setting->minimum;
      g_autofree char *limit =
          petri_setting_format_number (setting, is_low ? setting->minimum : maximum);
      return g_strdup_printf ("the %s allowed is %s", is_low ? "least" : "most", limit);
    }
  value->text = petri_setting_format_number (setting, value->number);
  return NULL;
}

static char *
parse_boolean (const char *text, PetriSettingValue *value)
{
  value->number = has_word ("true yes on 1", text);
  value->text = g_strdup (value->number ? "true" : "false");
  return value->number || has_word ("false no off 0", text) ? NULL
                                                            : g_strdup ("write true or false");
}

static char *
parse_choice (const PetriSetting *setting, const char *text, char **choice)
{
  *choice = find_word (setting->choices, text);
  if (*choice != NULL)
    return NULL;

  g_auto (GStrv) choices = g_strsplit (setting->choices, " ", -1);
  g_autofree char *all = g_strjoinv (", ", choices);
  const char *nearest = petri_text_find_nearest (text, (const char *const *) choices);
  return nearest != NULL ? g_strdup_printf ("did you mean %s? The choices are %s", nearest, all)
                         : g_strdup_printf ("the choices are %s", all);
}

/* The parts of @text between separators, trimmed and unquoted, without the empty ones. */
static char **
split (const char *text, const char *separators)
{
  g_autoptr (GStrvBuilder) parts = g_strv_builder_new ();
  while (*text != '\0')
    {
      const char *end = petri_text_find_unquoted (text, separators);
      g_autofree char *part = g_strstrip (g_strndup (text, end - text));
      g_autofree char *bare = petri_text_unquote (part);
      if (*bare != '\0')
        g_strv_builder_add (parts, bare);
      text = end + (*end != '\0');
    }
  return g_strv_builder_end (parts);
}

static char *
parse_choice_list (const PetriSetting *setting, const char *text, PetriSettingValue *value)
{
  value->list = split (text, ", \t");
  for (char **item = value->list; *item != NULL; item++)
    {
      char *choice = NULL;
      char *problem = parse_choice (setting, *item, &choice);
      if (problem != NULL)
        return problem;
      g_free (*item);
      *item = choice;
    }
  value->text = g_strjoinv (",", value->list);
  return NULL;
}

static char *
resolve_path (const char *path, const char *folder)
{
  if (g_str_has_prefix (path, "~/"))
    return g_canonicalize_filename (path + 2, g_get_home_dir ());
  return g_canonicalize_filename (path, folder);
}

static gint
compare_paths (gconstpointer one, gconstpointer other)
{
  return strcmp (*(char *const *) one, *(char *const *) other);
}

/* Sorted, so that the order of a class path does not depend on the file system. */
static void
add_jars (GStrvBuilder *paths, const char *wildcard)
{
  g_autofree char *folder = g_path_get_dirname (wildcard);
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  g_autoptr (GPtrArray) jars = g_ptr_array_new_with_free_func (g_free);

  /* A missing folder stays in the list, for its reader to report. */
  if (listing == NULL)
    g_strv_builder_add (paths, wildcard);
  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;)
    if (g_str_has_suffix (name, ".jar") || g_str_has_suffix (name, ".JAR"))
      g_ptr_array_add (jars, g_build_filename (folder, name, NULL));
  g_ptr_array_sort (jars, compare_paths);
  for (guint i = 0; i < jars->len; i++)
    g_strv_builder_add (paths, jars->pdata[i]);
}

static void
parse_path_list (const char *text, const char *folder, PetriSettingValue *value)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  g_auto (GStrv) parts = split (text, ":");

  for (char **part = parts; *part != NULL; part++)
    {
      g_autofree char *path = resolve_path (*part, folder);
      if (g_str_has_suffix (path, "/*"))
        add_jars (paths, path);
      else
        g_strv_builder_add (paths, path);
    }
  value->list = g_strv_builder_end (paths);
  value->text = g_strjoinv (":", value->list);
}

/* A shell would drop a word that starts with #, and all that follow it. */
static char *
escape_comments (const char *text)
{
  GString *escaped = g_string_new (NULL);
  char quote = '\0';

  for (const char *at = text; *at != '\0'; at++)
    {
      if (*at == '\\' && quote != '\'' && at[1] != '\0')
        g_string_append_c (escaped, *at++);
      else if (*at == quote)
        quote = '\0';
      else if (quote == '\0' && (*at == '"' || *at == '\''))
        quote = *at;
      else if (quote == '\0' && *at == '#')
        g_string_append_c (escaped, '\\');
      g_string_append_c (escaped, *at);
    }
  return g_string_free (escaped, FALSE);
}

static char *
parse_words (const char *text, PetriSettingValue *value)
{
  g_autofree char *escaped = escape_comments (text);
  if (!g_shell_parse_argv (escaped, NULL, &value->list, NULL))
    return g_strdup ("a quote is not closed; write \\' or \\\" for the character itself");

  g_autoptr (GString) joined = g_string_new (NULL);
  for (char **word = value->list; *word != NULL; word++)
    {
      g_autofree char *quoted = petri_text_quote (*word);
      g_string_append_printf (joined, "%s%s", word == value->list ? "" : " ", quoted);
    }
  value->text = g_strdup (joined->str);
  return NULL;
}

static char *
parse (const PetriSetting *setting, const PetriConfigEntry *entry, PetriSettingValue *value)
{
  g_autofree char *text = petri_text_unquote (entry->text);

  switch (setting->type)
    {
    case PETRI_SETTING_BOOLEAN:
      return parse_boolean (text, value);
    case PETRI_SETTING_INTEGER:
    case PETRI_SETTING_SIZE:
    case PETRI_SETTING_DURATION:
      return parse_number (setting, text, value);
    case PETRI_SETTING_CHOICE:
      return parse_choice (setting, text, &value->text);
    case PETRI_SETTING_CHOICE_LIST:
      return parse_choice_list (setting, text, value);
    case PETRI_SETTING_WORDS:
      return parse_words (entry->text, value);
    case PETRI_SETTING_PATH_LIST:
      parse_path_list (text, entry->folder, value);
      return NULL;
    case PETRI_SETTING_PATH:
      value->text = resolve_path (text, entry->folder);
      return NULL;
    case PETRI_SETTING_PLUGIN:
      value->text = g_ascii_strdown (text, -1);
      return NULL;
    default:
      value->text = g_steal_pointer (&text);
      return NULL;
    }
}

PetriSettingValue *
petri_setting_value_parse (const PetriSetting *setting, const PetriConfigEntry *entry,
                           GError **error)
{
  g_autoptr (PetriSettingValue) value = g_new0 (PetriSettingValue, 1);
  g_autofree char *problem = *entry->text != '\0' ? parse (setting, entry, value) : NULL;

  if (problem != NULL)
    {
      petri_config_fail (error, entry->origin, "%s cannot be '%.200s': %s", entry->name,
                         entry->text, problem);
      return NULL;
    }
  if (value->list == NULL)
    value->list = g_new0 (char *, 1);
  return g_steal_pointer (&value);
}

void
petri_setting_value_free (PetriSettingValue *self)
{
  g_free (self->text);
  g_strfreev (self->list);
  g_free (self);
}
