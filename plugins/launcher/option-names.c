/* Finds an option by its name, among the groups or as a near miss. */
#include "options.h"

static const char *
skip_prefix (const char *text)
{
  return g_str_has_prefix (text, PETRI_OPTION_PREFIX) ? text + strlen (PETRI_OPTION_PREFIX) : text;
}

static gboolean
has_sign (const char *word)
{
  return *word == '+' || *word == '-' || *word == '?';
}

/* "true" or "false" for a sign, or what follows the =, or NULL. */
static const char *
get_value (const char *word)
{
  const char *equals = strchr (word, '=');

  if (equals != NULL)
    return equals + 1;
  return !has_sign (word) ? NULL : *word == '+' ? "true" : "false";
}

char *
petri_option_dup_name (const char *text)
{
  const char *word = skip_prefix (text);
  const char *name = word + has_sign (word);

  return g_strndup (name, strcspn (name, "=*"));
}

static gpointer
split_groups (gpointer unused)
{
  GArray *options = g_array_new (TRUE, TRUE, sizeof (PetriGroupedOption));

  for (const PetriOptionGroup *group = petri_hotspot_option_groups; group->names != NULL; group++)
    {
      g_auto (GStrv) words = g_strsplit (group->names, " ", -1);

      for (char **word = words; *word != NULL; word++)
        {
          PetriGroupedOption option = {
            .group = group,
            .name = petri_option_dup_name (*word),
            .is_boolean = strchr (*word, '=') == NULL,
            .is_family = g_str_has_suffix (*word, "*"),
            .value = g_str_has_suffix (*word, "=") ? NULL : g_strdup (get_value (*word)),
          };
          g_array_append_val (options, option);
        }
    }
  return g_array_free (options, FALSE);
}

const PetriGroupedOption *
petri_options_get_grouped (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, split_groups, NULL);
}

const PetriGroupedOption *
petri_options_find_grouped (const char *text)
{
  const char *word = skip_prefix (text);
  g_autofree char *name = petri_option_dup_name (text);

  /* An option has either a sign or a value. */
  if (word == text || has_sign (word) == (strchr (word, '=') != NULL) || *word == '?')
    return NULL;
  for (const PetriGroupedOption *option = petri_options_get_grouped (); option->name != NULL;
       option++)
    if (option->is_family
            ? g_str_has_prefix (name, option->name)
            : g_str_equal (name, option->name) && option->is_boolean == has_sign (word))
      return option;
  return NULL;
}

gboolean
petri_grouped_option_is_met (const PetriGroupedOption *self, const char *text)
{
  return g_strcmp0 (self->value, get_value (skip_prefix (text))) == 0;
}

/* Names alone are compared, since every option would be near on the strength of its "-XX:+". */
gboolean
petri_options_refuse_unknown (const char *text, GError **error)
{
  g_autoptr (GHashTable) spellings = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  char sign = g_str_has_prefix (text, "-XX:-") ? '-' : '+';

  for (const PetriOption *option = petri_hotspot_options; option->spelling != NULL; option++)
    if (option->use != PETRI_OPTION_HEADING)
      {
        char *name = petri_option_dup_name (option->spelling);
        char *shown = g_strndup (option->spelling, strcspn (option->spelling, "*"));

        g_ptr_array_add (names, name);
        g_hash_table_insert (spellings, name, g_strdelimit (shown, "?", sign));
      }
  for (const PetriGroupedOption *option = petri_options_get_grouped (); option->name != NULL;
       option++)
    if (!option->is_family)
      {
        g_ptr_array_add (names, g_strdup (option->name));
        g_hash_table_insert (spellings, option->name,
                             option->is_boolean ? g_strdup_printf ("-XX:%c%s", sign, option->name)
                                                : g_strdup_printf ("-XX:%s=", option->name));
      }

  g_autofree char *name = petri_option_dup_name (text);
  const char *nearest = petri_text_find_nearest (name, (const char *const *) names->pdata);
  if (nearest == NULL)
    return petri_config_fail (error, text, "unrecognized option");
  return petri_config_fail (error, text, "unrecognized option; did you mean %s?",
                            (const char *) g_hash_table_lookup (spellings, nearest));
}
