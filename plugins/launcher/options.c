/* Turns the VM's options into settings, flags, notes and options for the class library. */
#include "options.h"

#define CONFIG_OPTION "-XX:Config="
#define PROGRAM_OPTIONS "-XX:program.options="
#define COLLECTOR "heap.collector"

typedef struct
{
  PetriConfig *config;
  PetriOptions *result;
  GStrvBuilder *library_options;
  gboolean ignores_unknown;
  GPtrArray *collectors; /* the PetriOptions in force that choose one */
} Translation;

/* Returns the value that @text gives @option, or NULL if it is another option. */
static const char *
match (const PetriOption *option, const char *text)
{
  const char *value = "";
  for (const char *wanted = option->spelling; *wanted != '\0'; wanted++, text++)
    if (*wanted == '*')
      return *value != '\0' ? value : text;
    else if (*wanted == '?' && (*text == '+' || *text == '-'))
      value = *text == '+' ? "true" : "false";
    else if (*wanted != *text || *wanted == '?')
      return NULL;
  return *text == '\0' ? value : NULL;
}

/* CMS takes ParNew as its young collector, so naming both names CMS. */
static const char *
combine_collectors (const char *one, const char *other)
{
  if (g_str_equal (one, other) || (g_str_equal (one, "cms") && g_str_equal (other, "parnew")))
    return one;
  return g_str_equal (one, "parnew") && g_str_equal (other, "cms") ? other : NULL;
}

static void
choose_collector (Translation *self, const PetriOption *option, const char *text, gboolean is_on)
{
  gboolean was_on = g_ptr_array_remove (self->collectors, (gpointer) option);
  if (is_on)
    g_ptr_array_add (self->collectors, (gpointer) option);
  else if (!was_on)
    return;

  const char *chosen = "";
  for (guint i = 0; i < self->collectors->len; i++)
    {
      const char *name = ((const PetriOption *) self->collectors->pdata[i])->collector;
      const char *both = combine_collectors (chosen, name);
      chosen = both != NULL ? both : name;
    }
  petri_config_set (self->config, COLLECTOR, chosen, text, NULL);
}

static gboolean
check_collectors (const Translation *self, GError **error)
{
  const PetriOption *const *chosen = (const PetriOption *const *) self->collectors->pdata;
  const gsize prefix = strlen ("-XX:?");

  for (guint i = 1; i < self->collectors->len; i++)
    if (combine_collectors (chosen[i - 1]->collector, chosen[i]->collector) == NULL)
      return petri_config_fail (error, PETRI_COMMAND_LINE,
                                "-XX:+%s and -XX:+%s name different collectors; keep one",
                                chosen[i - 1]->spelling + prefix, chosen[i]->spelling + prefix);
  return TRUE;
}

/* A setting's name has a dot, which none of HotSpot's has. */
static gboolean
is_setting (const char *text)
{
  return g_str_has_prefix (text, "-XX:") && text[strcspn (text, ".=")] == '.';
}

/* For an option that is not honoured. */
static gboolean
decline (Translation *self, const char *text, PetriOptionUse use, const char *reason,
         GError **error)
{
  if (use == PETRI_OPTION_REFUSED)
    return petri_config_fail (error, text, "%s; leave the option out", reason);
  if (use == PETRI_OPTION_NOTED)
    g_ptr_array_add (self->result->notes, g_strdup_printf ("%s has no effect. %s", text, reason));
  return TRUE;
}

static gboolean
apply_grouped_option (Translation *self, const char *text, GError **error)
{
  const PetriGroupedOption *option = petri_options_find_grouped (text);

  if (option == NULL)
    return self->ignores_unknown || petri_options_refuse_unknown (text, error);

  /* Whoever would have unknown options skipped wants the VM to start without this one too. */
  PetriOptionUse use = option->group->use;
  if (use == PETRI_OPTION_REFUSED && self->ignores_unknown)
    use = PETRI_OPTION_NOTED;
  return petri_grouped_option_is_met (option, text)
         || decline (self, text, use, option->group->reason, error);
}

static gboolean
keep_flag (Translation *self, const PetriOption *option, const char *text, const char *value,
           GError **error)
{
  g_autofree char *name = petri_option_dup_name (option->spelling);
  const char *earlier = g_hash_table_lookup (self->result->flags, name);
  char *kept = option->type == PETRI_FLAG_LINES && earlier != NULL
                   ? g_strjoin ("\n", earlier, value, NULL)
                   : petri_option_read_flag (option, text, value, error);

  if (kept != NULL)
    g_hash_table_insert (self->result->flags, g_steal_pointer (&name), kept);
  return kept != NULL;
}

static void
pass_to_library (Translation *self, const PetriOption *option, const char *text)
{
  g_autoptr (GString) passed = g_string_new (option->value != NULL ? option->value : text);
  g_autofree char *name = petri_option_dup_name (option->spelling);

  if (option->value != NULL)
    g_string_replace (passed, "*", g_hash_table_lookup (self->result->flags, name), 1);
  g_strv_builder_add (self->library_options, passed->str);
}

/* Two switches may stand for one setting, as VerifyBeforeGC and VerifyAfterGC do. */
static gboolean
is_held_on (const Translation *self, const PetriOption *option)
{
  for (const PetriOption *other = petri_hotspot_options; other->spelling != NULL; other++)
    if (other != option && g_strcmp0 (other->settings, option->settings) == 0)
      {
        g_autofree char *name = petri_option_dup_name (other->spelling);

        if (g_strcmp0 (g_hash_table_lookup (self->result->flags, name), "true") == 0)
          return TRUE;
      }
  return FALSE;
}

static gboolean
apply_option (Translation *self, const char *text, GError **error)
{
  if (is_setting (text))
    return petri_config_assign (self->config, text + strlen (PETRI_OPTION_PREFIX), error);

  const PetriOption *option = petri_hotspot_options;
  const char *value = NULL;
  while (option->spelling != NULL
         && (option->use == PETRI_OPTION_HEADING || (value = match (option, text)) == NULL))
    option++;
  if (value == NULL)
    return apply_grouped_option (self, text, error);
  if (option->use >= PETRI_OPTION_IGNORED)
    return decline (self, text, option->use, option->note, error);

  if (g_str_has_prefix (text, PETRI_OPTION_PREFIX) && !keep_flag (self, option, text, value, error))
    return FALSE;
  if (option->collector != NULL)
    choose_collector (self, option, text, g_str_equal (value, "true"));
  if (option->use == PETRI_OPTION_LIBRARY)
    pass_to_library (self, option, text);
  return option->settings == NULL || (g_str_equal (value, "false") && is_held_on (self, option))
         || petri_option_set_settings (option, text, value, self->config, self->result->notes,
                                       error);
}

static gboolean
apply_options (Translation *self, const char *const *options, GError **error)
{
  self->ignores_unknown |= g_strv_contains (options, "-XX:+IgnoreUnrecognizedVMOptions");
  for (; *options != NULL; options++)
    if (!apply_option (self, *options, error))
      return FALSE;
  return TRUE;
}

/* A config's program.options rank above its settings and below the command line. */
static gboolean
apply_config_files (Translation *self, const char *const *options, GError **error)
{
  for (const char *const *option = options; *option != NULL; option++)
    if (g_str_has_prefix (*option, CONFIG_OPTION)
        && !petri_config_read_file (self->config, *option + strlen (CONFIG_OPTION), error))
      return FALSE;
  for (const char *const *option = options; *option != NULL; option++)
    if (g_str_has_prefix (*option, PROGRAM_OPTIONS) && !apply_option (self, *option, error))
      return FALSE;

  const PetriConfigEntry *entry = petri_config_find (self->config, "program.options");
  if (entry == NULL)
    return TRUE;
  g_autofree char *origin = g_strdup (entry->origin);
  g_autoptr (PetriSettingValue) words = petri_setting_value_parse (
      petri_config_find_setting (self->config, entry->name, origin, NULL), entry, error);
  if (words == NULL)
    return FALSE;
  g_auto (GStrv) expanded = petri_options_expand_files ((const char *const *) words->list, error);
  if (expanded != NULL && apply_options (self, (const char *const *) expanded, error))
    return TRUE;
  g_prefix_error (error, "%s: ", origin);
  return FALSE;
}

PetriOptions *
petri_hotspot_options_read (const char *const *options, PetriConfig *config, GError **error)
{
  g_autoptr (GStrvBuilder) library_options = g_strv_builder_new ();
  g_autoptr (GPtrArray) collectors = g_ptr_array_new ();
  g_autoptr (PetriOptions) result = g_new0 (PetriOptions, 1);
  Translation translation = { config, result, library_options, FALSE, collectors };

  result->flags = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  result->notes = g_ptr_array_new_with_free_func (g_free);
  result->arguments = petri_options_expand_files (options, error);

  const char *const *arguments = (const char *const *) result->arguments;
  if (arguments == NULL || !apply_config_files (&translation, arguments, error)
      || !apply_options (&translation, arguments, error) || !check_collectors (&translation, error))
    return NULL;
  result->library_options = g_strv_builder_end (library_options);
  return g_steal_pointer (&result);
}

void
petri_hotspot_options_free (PetriOptions *self)
{
  g_strfreev (self->arguments);
  g_strfreev (self->library_options);
  g_hash_table_unref (self->flags);
  g_ptr_array_unref (self->notes);
  g_free (self);
}

char **
petri_hotspot_options_apply (const char *const *options, PetriConfig *config, GError **error)
{
  g_autoptr (PetriOptions) result = petri_hotspot_options_read (options, config, error);

  return result != NULL ? g_steal_pointer (&result->library_options) : NULL;
}
