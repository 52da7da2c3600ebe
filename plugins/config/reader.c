/* The settings of this process's VM, as plugins read them. */
#include "private.h"

static PetriConfig *active;
static GData *section_names; /* by kind */

void
petri_config_activate (PetriConfig *self)
{
  g_clear_pointer (&active, petri_config_free);
  g_datalist_clear (&section_names);
  active = self;
}

PetriConfig *
petri_config_get_active (void)
{
  if (active == NULL)
    active = petri_config_new ();
  return active;
}

static gboolean
is_set (const char *name)
{
  return petri_config_find (petri_config_get_active (), name) != NULL;
}

static gint64
get_number (const char *name)
{
  return petri_config_get (petri_config_get_active (), name)->number;
}

static gboolean
get_boolean (const char *name)
{
  return get_number (name) != 0;
}

static const char *
get_text (const char *name)
{
  return petri_config_get (petri_config_get_active (), name)->text;
}

static const char *const *
get_list (const char *name)
{
  return (const char *const *) petri_config_get (petri_config_get_active (), name)->list;
}

static const char *const *
get_section_names (const char *kind)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&petri_settings_lock);
  char **names = g_datalist_get_data (&section_names, kind);
  if (names == NULL)
    {
      names = petri_config_list_sections (petri_config_get_active (), kind);
      g_datalist_set_data_full (&section_names, kind, names, (GDestroyNotify) g_strfreev);
    }
  return (const char *const *) names;
}

static const char *
get_origin (const char *name)
{
  const PetriConfigEntry *entry = petri_config_find (petri_config_get_active (), name);
  return entry != NULL ? entry->origin : "default";
}

/* Whoever links this library has settings and plugins, even before any config is read. */
static __attribute__ ((constructor)) void
serve_core (void)
{
  petri_settings = (PetriSettingsReader){
    is_set, get_boolean, get_number, get_text, get_list, get_section_names, get_origin,
  };
  petri_plugin_source =
      (PetriPluginSource){ petri_config_load_plugin, petri_config_list_observers };
}
