/* The table of every setting that has been declared, by core or by an open plugin. */
#include "private.h"

#include <petri/class-lifetime.h>
#include <petri/registry.h>
#include <petri/vm.h>

GRecMutex petri_settings_lock;

static GPtrArray *declared;
static GHashTable *by_name;
static GHashTable *owners;

static guint
hash_name (gconstpointer name)
{
  guint hash = 0;
  for (const char *at = name; *at != '\0'; at++)
    hash = hash * 31 + g_ascii_tolower (*at);
  return hash;
}

static gboolean
names_equal (gconstpointer one, gconstpointer other)
{
  return g_ascii_strcasecmp (one, other) == 0;
}

GHashTable *
petri_name_table_new (GDestroyNotify free_key, GDestroyNotify free_value)
{
  return g_hash_table_new_full (hash_name, names_equal, free_key, free_value);
}

static void
add_declarations (const PetriSetting *settings, const PetriPlugin *owner)
{
  for (const PetriSetting *setting = settings; setting != NULL && setting->name != NULL; setting++)
    if (!g_hash_table_contains (by_name, setting->name))
      {
        g_ptr_array_add (declared, (gpointer) setting);
        g_hash_table_insert (by_name, (gpointer) setting->name, (gpointer) setting);
        g_hash_table_insert (owners, (gpointer) setting, (gpointer) owner);
      }
}

static void
declare_core_settings (void)
{
  if (declared != NULL)
    return;
  declared = g_ptr_array_new ();
  by_name = petri_name_table_new (NULL, NULL);
  owners = g_hash_table_new (NULL, NULL);
  add_declarations (petri_vm_settings, NULL);
  add_declarations (petri_class_settings, NULL);
  add_declarations (petri_common_settings, NULL);
}

void
petri_settings_declare (const PetriSetting *settings, const PetriPlugin *owner)
{
  declare_core_settings ();
  add_declarations (settings, owner);
}

const GPtrArray *
petri_settings_get_declared (void)
{
  declare_core_settings ();
  return declared;
}

const PetriPlugin *
petri_setting_get_owner (const PetriSetting *setting)
{
  return g_hash_table_lookup (owners, setting);
}

const PetriSetting *
petri_settings_find_declared (const char *name)
{
  const char *first_dot = strchr (name, '.');
  const char *last_dot = strrchr (name, '.');

  declare_core_settings ();
  const PetriSetting *setting = g_hash_table_lookup (by_name, name);
  if (setting != NULL || first_dot == last_dot)
    return setting;
  g_autofree char *pattern = g_strdup_printf ("%.*s.*%s", (int) (first_dot - name), name, last_dot);
  return g_hash_table_lookup (by_name, pattern);
}

char *
petri_settings_suggest (const char *name)
{
  const char *first_dot = strchr (name, '.');
  const char *last_dot = strrchr (name, '.');
  g_autofree char *section = last_dot != first_dot
                                 ? g_strndup (first_dot + 1, last_dot - first_dot - 1)
                                 : g_strdup ("NAME");
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (guint i = 0; i < declared->len; i++)
    {
      g_autoptr (GString) candidate = g_string_new (((PetriSetting *) declared->pdata[i])->name);
      g_string_replace (candidate, "*", section, 1);
      g_strv_builder_add (builder, candidate->str);
    }
  g_auto (GStrv) candidates = g_strv_builder_end (builder);
  return petri_text_suggest (name, (const char *const *) candidates);
}

/* The installation says which ones are used by default. */
const char *
petri_setting_get_default (const PetriSetting *setting)
{
  static PetriConfig *defaults;

  if (setting->type != PETRI_SETTING_PLUGIN || setting->default_value != NULL)
    return setting->default_value;
  if (defaults == NULL)
    {
      g_autofree char *path =
          g_build_filename (petri_registry_get_installation (), "lib/petri/defaults.ini", NULL);
      g_autoptr (GError) error = NULL;
      defaults = petri_config_new ();
      if (!petri_config_read_file (defaults, path, &error))
        g_printerr ("Petri's installation is damaged: %s\n", error->message);
    }
  const PetriConfigEntry *entry = petri_config_find (defaults, setting->name);
  return entry != NULL ? entry->text : NULL;
}
