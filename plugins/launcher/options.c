/* Turns the VM's options into settings, and settings back into HotSpot's options. */
#include <petri/hotspot-options.h>

#include <unistd.h>

#define CONFIG_OPTION "-XX:Config="
#define PROGRAM_OPTIONS "-XX:program.options="
#define COLLECTOR "heap.collector"

typedef struct
{
  PetriConfig *config;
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
    else if (*wanted != *text)
      return NULL;
  return *text == '\0' ? value : NULL;
}

static char *
fill_in (const char *pattern, const char *value)
{
  if (g_strcmp0 (pattern, "%") == 0)
    return g_strdup_printf ("%.0f", g_ascii_strtod (value, NULL) / 100
                                        * (double) sysconf (_SC_PHYS_PAGES)
                                        * (double) sysconf (_SC_PAGESIZE));
  GString *text = g_string_new (pattern != NULL ? pattern : "*");
  g_string_replace (text, "*", value, 1);
  return g_string_free (text, FALSE);
}

static void
gather (PetriConfig *config, const char *name, const char *word, const char *origin)
{
  const PetriConfigEntry *earlier = petri_config_find (config, name);
  g_autofree char *quoted = g_shell_quote (word);
  g_autofree char *words = g_strjoin (" ", earlier != NULL ? earlier->text : "", quoted, NULL);
  petri_config_set (config, name, g_strchug (words), origin, NULL);
}

static gboolean
set_settings (Translation *self, const PetriOption *option, const char *text, const char *value,
              GError **error)
{
  if (*value == '\0' && g_str_has_suffix (option->spelling, "*") && option->value == NULL)
    return petri_config_fail (error, text, "this option needs a value");

  g_auto (GStrv) targets = g_strsplit (option->settings, " ", -1);
  for (char **target = targets; *target != NULL; target++)
    {
      char *mark = *target + strcspn (*target, "=+");
      gboolean gathers = *mark == '+';
      g_autofree char *filled = fill_in (*mark == '=' ? mark + 1 : option->value, value);
      *mark = '\0';
      if (gathers)
        gather (self->config, *target, filled, text);
      else
        petri_config_set (self->config, *target, filled, text, NULL);
    }
  return TRUE;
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
      const char *name = ((const PetriOption *) self->collectors->pdata[i])->value;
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
    if (combine_collectors (chosen[i - 1]->value, chosen[i]->value) == NULL)
      return petri_config_fail (error, PETRI_COMMAND_LINE,
                                "-XX:+%s and -XX:+%s name different collectors; keep one",
                                chosen[i - 1]->spelling + prefix, chosen[i]->spelling + prefix);
  return TRUE;
}

static gboolean
refuse_unknown (const char *text, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  for (const PetriOption *option = petri_hotspot_options; option->spelling != NULL; option++)
    {
      g_autofree char *shown = g_strndup (option->spelling, strcspn (option->spelling, "*"));
      g_strv_builder_add (builder,
                          g_strdelimit (shown, "?", g_str_has_prefix (text, "-XX:-") ? '-' : '+'));
    }
  g_auto (GStrv) spellings = g_strv_builder_end (builder);
  g_autofree char *name = g_strndup (text, strcspn (text, "="));
  return petri_config_fail (error, text, "unrecognized option; did you mean %s?",
                            petri_text_find_nearest (name, (const char *const *) spellings));
}

/* A setting's name has a dot, which none of HotSpot's has. */
static gboolean
is_setting (const char *text)
{
  return g_str_has_prefix (text, "-XX:") && text[strcspn (text, ".=")] == '.';
}

static gboolean
apply_option (Translation *self, const char *text, GError **error)
{
  if (is_setting (text))
    return petri_config_assign (self->config, text + strlen ("-XX:"), error);

  const PetriOption *option = petri_hotspot_options;
  const char *value = NULL;
  while (option->spelling != NULL && (value = match (option, text)) == NULL)
    option++;
  if (value == NULL)
    return self->ignores_unknown || refuse_unknown (text, error);

  switch (option->use)
    {

    case PETRI_OPTION_COLLECTOR:
      choose_collector (self, option, text, g_str_equal (value, "true"));
      return TRUE;
    case PETRI_OPTION_LIBRARY:
      g_strv_builder_add (self->library_options, text);
      break;
    case PETRI_OPTION_REFUSED:
      return petri_config_fail (error, text, "%s; leave the option out", option->note);
    default:
      break;
    }
  return option->settings == NULL || set_settings (self, option, text, value, error);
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
  if (apply_options (self, (const char *const *) words->list, error))
    return TRUE;
  g_prefix_error (error, "%s: ", origin);
  return FALSE;
}

char **
petri_hotspot_options_apply (const char *const *options, PetriConfig *config, GError **error)
{
  g_autoptr (GStrvBuilder) library_options = g_strv_builder_new ();
  g_autoptr (GPtrArray) collectors = g_ptr_array_new ();
  Translation translation = { config, library_options, FALSE, collectors };

  if (apply_config_files (&translation, options, error)
      && apply_options (&translation, options, error) && check_collectors (&translation, error))
    return g_strv_builder_end (library_options);
  return NULL;
}

static gboolean
sets (const PetriOption *option, const char *name)
{
  if (option->use == PETRI_OPTION_COLLECTOR)
    return g_str_equal (name, COLLECTOR);
  if (option->settings == NULL)
    return FALSE;
  g_auto (GStrv) names = g_strsplit (option->settings, " ", -1);
  return g_strv_contains ((const char *const *) names, name);
}

static char *
spell (const PetriOption *option, const PetriSettingValue *value)
{
  g_autoptr (GString) text = g_string_new (option->spelling);
  const char *pattern = option->value != NULL ? option->value : "*";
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
    if (sets (option, name))
      text = spell (option, value);
  return text;
}
