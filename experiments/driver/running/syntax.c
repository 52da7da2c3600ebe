/* The names and values that only experiments have. */
#include "syntax.h"

#define METRIC_KEY ".metric."

const char *
petri_name_after (const char *name, const char *section)
{
  gsize length = strlen (section);
  return g_ascii_strncasecmp (name, section, length) == 0 && name[length] == '.' ? name + length + 1
                                                                                 : NULL;
}

/* A setup's name may hold dots, so the setting is found from the end: it is the last two parts, or
 * starts at a loader or a workload. */
const char *
petri_name_get_subject (const char *name)
{
  const char *rest = petri_name_after (name, "vary");
  if (rest != NULL)
    return rest;
  rest = petri_name_after (name, "setup");
  if (rest == NULL)
    return name;

  const char *subject = rest + strlen (rest);
  guint dots = 0;
  for (const char *at = subject; at > rest && !g_str_has_suffix (name, "."); at--)
    if (at[-1] == '.'
        && (++dots <= 2 || petri_name_after (at, "loader") != NULL
            || petri_name_after (at, "workload") != NULL))
      subject = at;
  return subject;
}

const char *
petri_name_get_metric (const char *name)
{
  const char *rest = petri_name_after (name, "workload");
  const char *column = rest != NULL ? strrchr (name, '.') + 1 : NULL;

  return rest != NULL && (gsize) (column - rest) > strlen (METRIC_KEY)
                 && g_ascii_strncasecmp (column - strlen (METRIC_KEY), METRIC_KEY,
                                         strlen (METRIC_KEY))
                        == 0
             ? column
             : NULL;
}

const char *
petri_name_get_key (const char *name)
{
  const char *column = petri_name_get_metric (name);
  return column != NULL ? column - strlen (METRIC_KEY) + 1 : strrchr (name, '.') + 1;
}

double
petri_parse_multiple (const char *text)
{
  g_autofree char *bare = petri_text_unquote (text);
  char *end;
  double multiple = g_ascii_strtod (bare, &end);
  end += strspn (end, " ");
  gboolean is_multiple = g_ascii_strcasecmp (end, "x") == 0 || g_str_equal (end, "×");
  return is_multiple && multiple > 0 && multiple < 1e6 ? multiple : 0;
}

double
petri_parse_percentage (const char *text)
{
  char *end;
  double percent = g_ascii_strtod (text, &end);
  return g_str_equal (end + strspn (end, " "), "%") && percent > 0 && percent <= 100 ? percent / 100
                                                                                     : 0;
}

gboolean
petri_is_plain_quantity (const char *text)
{
  return g_ascii_isdigit (*text)
         && g_regex_match_simple ("^[0-9.]+([kmg]|m?s)$", text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static gboolean
add_range (GStrvBuilder *values, const char *text)
{
  g_auto (GStrv) ends = g_strsplit (text, "..", 2);
  gint64 first, last;

  if (g_strv_length (ends) != 2
      || !g_ascii_string_to_signed (ends[0], 10, 0, G_MAXINT, &first, NULL)
      || !g_ascii_string_to_signed (ends[1], 10, first, first + PETRI_MAX_RUNS, &last, NULL))
    return FALSE;
  for (; first <= last; first++)
    {
      g_autofree char *number = g_strdup_printf ("%" G_GINT64_FORMAT, first);
      g_strv_builder_add (values, number);
    }
  return TRUE;
}

char **
petri_axis_split (const char *text)
{
  g_autoptr (GStrvBuilder) values = g_strv_builder_new ();
  gboolean has_range = FALSE; /* one to a line bounds the work */

  while (*text != '\0')
    {
      const char *end = petri_text_find_unquoted (text, ",");
      g_autofree char *value = g_strstrip (g_strndup (text, end - text));
      if (!has_range && add_range (values, value))
        has_range = TRUE;
      else if (*value != '\0')
        g_strv_builder_add (values, value);
      text = end + (*end != '\0');
    }
  return g_strv_builder_end (values);
}

static gint
compare_sequences (gconstpointer one, gconstpointer other)
{
  return (gint) (*(PetriConfigEntry *const *) one)->sequence
         - (gint) (*(PetriConfigEntry *const *) other)->sequence;
}

GPtrArray *
petri_config_sort_entries (const PetriConfig *config)
{
  GPtrArray *entries = g_ptr_array_new ();
  g_ptr_array_extend (entries, (GPtrArray *) petri_config_get_entries (config), NULL, NULL);
  g_ptr_array_sort (entries, compare_sequences);
  return entries;
}

gboolean
petri_baseline_matches (const char *text, const char *axis, const char *label)
{
  g_autofree char *bare = petri_text_unquote (text);
  g_auto (GStrv) parts = g_strsplit (bare, "=", 2);
  return g_ascii_strcasecmp (bare, label) == 0
         || (g_strv_length (parts) == 2 && g_ascii_strcasecmp (g_strstrip (parts[0]), axis) == 0
             && g_ascii_strcasecmp (g_strstrip (parts[1]), label) == 0);
}

gboolean
petri_name_is_heap_size (const char *name)
{
  return g_regex_match_simple ("^heap\\.(max-|initial-)?size$", name,
                               G_REGEX_CASELESS | G_REGEX_RAW, 0);
}
