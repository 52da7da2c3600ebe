#include "overrides.h"

static PetriSettingsReader original;
static GData *configs; /* by section */

/* All that have been in force. Commands that take no part in pauses may still be reading one, and
 * the text of a setting must last. */
static GSList *kept;

PetriConfig *
petri_overrides_new (const char *section, const char *file, const char *const *assignments,
                     GError **error)
{
  g_autoptr (PetriConfig) config = petri_config_new ();
  g_autofree char *prefix = g_strconcat (section, ".", NULL);
  g_autofree char *file_name = g_strconcat (prefix, "file", NULL);
  g_autofree char *file_text = petri_text_quote (file);

  for (; *assignments != NULL; assignments++)
    {
      g_autofree char *full =
          g_strconcat (g_str_has_prefix (*assignments, prefix) ? "" : prefix, *assignments, NULL);

      if (!petri_config_assign (config, full, error))
        return NULL;
    }
  petri_config_set (config, file_name, file_text, PETRI_COMMAND_LINE, NULL);
  return petri_config_check (config, error) ? g_steal_pointer (&config) : NULL;
}

/* The config that mentions @name, or NULL. An empty value there brings the default back. */
static PetriConfig *
find (const char *name)
{
  g_autofree char *section = g_strndup (name, strcspn (name, "."));
  PetriConfig *config = g_datalist_get_data (&configs, section);
  const GPtrArray *entries = config != NULL ? petri_config_get_entries (config) : NULL;

  for (guint i = 0; entries != NULL && i < entries->len; i++)
    if (g_str_equal (((const PetriConfigEntry *) entries->pdata[i])->name, name))
      return config;
  return NULL;
}

static gboolean
is_set (const char *name)
{
  PetriConfig *config = find (name);

  return config != NULL ? petri_config_find (config, name) != NULL : original.is_set (name);
}

static gint64
get_number (const char *name)
{
  PetriConfig *config = find (name);

  return config != NULL ? petri_config_get (config, name)->number : original.get_number (name);
}

static gboolean
get_boolean (const char *name)
{
  return get_number (name) != 0;
}

static const char *
get_text (const char *name)
{
  PetriConfig *config = find (name);

  return config != NULL ? petri_config_get (config, name)->text : original.get_text (name);
}

static const char *const *
get_list (const char *name)
{
  PetriConfig *config = find (name);

  return config != NULL ? (const char *const *) petri_config_get (config, name)->list
                        : original.get_list (name);
}

static const char *
get_origin (const char *name)
{
  return find (name) != NULL ? PETRI_COMMAND_LINE : original.get_origin (name);
}

void
petri_overrides_apply (const char *section, PetriConfig *overrides)
{
  if (original.is_set == NULL)
    {
      original = petri_settings;
      petri_settings = (PetriSettingsReader){
        is_set, get_boolean, get_number, get_text, get_list, original.get_section_names, get_origin,
      };
    }
  if (overrides != NULL)
    kept = g_slist_prepend (kept, overrides);
  g_datalist_set_data (&configs, section, overrides);
}
