/* A config: what the user gave, checked against the declarations. */
#include "private.h"

#include <petri/registry.h>

struct PetriConfig
{
  GPtrArray *entries;
  GHashTable *entries_by_name;
  GHashTable *values; /* by name; those that have been read */
  guint sequence;
};

static void
free_entry (gpointer data)
{
  PetriConfigEntry *entry = data;
  g_free (entry->name);
  g_free (entry->text);
  g_free (entry->origin);
  g_free (entry->folder);
  g_free (entry);
}

PetriConfig *
petri_config_new (void)
{
  PetriConfig *self = g_new0 (PetriConfig, 1);
  self->entries = g_ptr_array_new_with_free_func (free_entry);
  self->entries_by_name = petri_name_table_new (NULL, NULL);
  self->values = petri_name_table_new (g_free, (GDestroyNotify) petri_setting_value_free);
  return self;
}

void
petri_config_free (PetriConfig *self)
{
  g_hash_table_unref (self->values);
  g_hash_table_unref (self->entries_by_name);
  g_ptr_array_unref (self->entries);
  g_free (self);
}

static void
replace (char **field, const char *text)
{
  char *copy = g_strdup (text);
  g_free (*field);
  *field = copy;
}

static void
put_entry (PetriConfig *self, const char *name, const PetriConfigEntry *given)
{
  PetriConfigEntry *entry = g_hash_table_lookup (self->entries_by_name, name);
  if (entry == NULL)
    {
      entry = g_new0 (PetriConfigEntry, 1);
      entry->name = g_strdup (name);
      g_ptr_array_add (self->entries, entry);
      g_hash_table_insert (self->entries_by_name, entry->name, entry);
    }
  gboolean is_empty = g_str_equal (given->text, "\"\"") || g_str_equal (given->text, "''");
  replace (&entry->text, is_empty ? "" : given->text);
  replace (&entry->origin, given->origin);
  replace (&entry->folder, given->folder);
  entry->sequence = given->sequence;
  g_hash_table_remove (self->values, name);
}

PetriConfig *
petri_config_copy (const PetriConfig *self)
{
  PetriConfig *copy = petri_config_new ();
  for (guint i = 0; i < self->entries->len; i++)
    {
      const PetriConfigEntry *entry = self->entries->pdata[i];
      put_entry (copy, entry->name, entry);
    }
  copy->sequence = self->sequence;
  return copy;
}

void
petri_config_set (PetriConfig *self, const char *name, const char *text, const char *origin,
                  const char *folder)
{
  PetriConfigEntry given = { NULL, (char *) text, (char *) origin, (char *) folder,
                             ++self->sequence };
  put_entry (self, name, &given);
}

gboolean
petri_config_assign (PetriConfig *self, const char *name_equals_text, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (name_equals_text, "=", 2);
  if (g_strv_length (parts) != 2 || g_str_has_suffix (g_strstrip (parts[0]), "."))
    return petri_config_fail (error, PETRI_COMMAND_LINE, "expected section.key=value, not '%s'",
                              name_equals_text);
  if (strpbrk (name_equals_text, "\r\n") != NULL)
    return petri_config_fail (error, PETRI_COMMAND_LINE, "%s must fit on one line", parts[0]);
  petri_config_set (self, parts[0], g_strstrip (parts[1]), PETRI_COMMAND_LINE, NULL);
  return TRUE;
}

void
petri_config_remove (PetriConfig *self, const char *name)
{
  PetriConfigEntry *entry = g_hash_table_lookup (self->entries_by_name, name);
  g_hash_table_remove (self->values, name);
  g_hash_table_remove (self->entries_by_name, name);
  g_ptr_array_remove (self->entries, entry);
}

const GPtrArray *
petri_config_get_entries (const PetriConfig *self)
{
  return self->entries;
}

const PetriConfigEntry *
petri_config_find (const PetriConfig *self, const char *name)
{
  const PetriConfigEntry *entry = g_hash_table_lookup (self->entries_by_name, name);
  return entry != NULL && *entry->text != '\0' ? entry : NULL;
}

char **
petri_config_list_sections (const PetriConfig *self, const char *kind)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autoptr (GHashTable) seen = petri_name_table_new (g_free, NULL);
  gsize length = strlen (kind);

  for (guint i = 0; i < self->entries->len; i++)
    {
      const char *name = ((PetriConfigEntry *) self->entries->pdata[i])->name;
      if (g_ascii_strncasecmp (name, kind, length) != 0 || name[length] != '.')
        continue;
      const char *start = name + length + 1;
      const char *end = strrchr (start, '.');
      char *section = end != NULL ? g_strndup (start, end - start) : NULL;
      if (section != NULL && g_hash_table_add (seen, section))
        g_strv_builder_add (names, section);
    }
  return g_strv_builder_end (names);
}

static const char *const *
get_search_path (PetriConfig *self)
{
  return (const char *const *) petri_config_get (self, "vm.plugin-path")->list;
}

static void
open_plugins_in_use (PetriConfig *self)
{
  const GPtrArray *declared = petri_settings_get_declared ();
  for (guint i = 0; i < declared->len; i++)
    {
      const PetriSetting *setting = declared->pdata[i];
      const char *plugin = setting->type == PETRI_SETTING_PLUGIN
                               ? petri_config_get (self, setting->name)->text
                               : NULL;
      if (plugin != NULL)
        petri_registry_open (get_search_path (self), NULL, plugin, NULL);
    }
}

void
petri_config_open_all_plugins (PetriConfig *self)
{
  g_auto (GStrv) names = petri_registry_list (get_search_path (self));
  for (char **name = names; *name != NULL; name++)
    petri_registry_open (get_search_path (self), NULL, *name, NULL);
}

/* Opening a plugin costs start-up time, so the likeliest owners of a name are tried first. */
const PetriSetting *
petri_config_find_setting (PetriConfig *self, const char *name, const char *origin, GError **error)
{
  if (petri_settings_find_declared (name) == NULL)
    {
      g_autofree char *section = g_ascii_strdown (name, (gssize) strcspn (name, "."));
      g_autofree char *file = petri_registry_find_file (get_search_path (self), section);
      if (file != NULL && petri_registry_open_file (file, error) == NULL)
        {
          g_prefix_error (error, "%s: ", origin);
          return NULL;
        }
    }
  if (petri_settings_find_declared (name) == NULL)
    open_plugins_in_use (self);
  if (petri_settings_find_declared (name) == NULL)
    petri_config_open_all_plugins (self);

  const PetriSetting *setting = petri_settings_find_declared (name);
  if (setting == NULL && error != NULL)
    {
      g_autofree char *hint = petri_settings_suggest (name);
      petri_config_fail (error, origin, "unknown setting %.300s%s", name, hint);
    }
  return setting;
}

const PetriSettingValue *
petri_config_get (PetriConfig *self, const char *name)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&petri_settings_lock);
  PetriSettingValue *value = g_hash_table_lookup (self->values, name);
  if (value != NULL)
    return value;

  g_autoptr (GError) error = NULL;
  const PetriSetting *setting = petri_config_find_setting (self, name, "reading a setting", &error);
  if (setting == NULL)
    g_error ("%s", error->message);

  const PetriConfigEntry *entry = petri_config_find (self, name);
  const char *default_text = entry == NULL ? petri_setting_get_default (setting) : NULL;
  PetriConfigEntry default_entry = { (char *) name,
                                     default_text != NULL ? (char *) default_text : "", "default" };
  value = petri_setting_value_parse (setting, entry != NULL ? entry : &default_entry, &error);
  if (value == NULL)
    g_error ("%s", error->message);
  g_hash_table_insert (self->values, g_strdup (name), value);
  return value;
}

static void
spread_shorthand (PetriConfig *self, const PetriSetting *setting, const PetriConfigEntry *entry)
{
  g_auto (GStrv) names = g_strsplit (setting->stands_for, " ", -1);
  for (char **name = names; *name != NULL; name++)
    {
      const PetriConfigEntry *own = g_hash_table_lookup (self->entries_by_name, *name);
      if (own == NULL || own->sequence < entry->sequence)
        put_entry (self, *name, entry);
    }
}

static gboolean
check_entry (PetriConfig *self, const PetriConfigEntry *entry, GError **error)
{
  const PetriSetting *setting = petri_config_find_setting (self, entry->name, entry->origin, error);
  g_autoptr (PetriSettingValue) value =
      setting != NULL ? petri_setting_value_parse (setting, entry, error) : NULL;
  if (value == NULL)
    return FALSE;

  if (setting->type == PETRI_SETTING_PLUGIN && value->text != NULL
      && petri_registry_open (get_search_path (self), setting->choices, value->text, error) == NULL)
    {
      g_prefix_error (error, "%s: ", entry->origin);
      return FALSE;
    }
  if (setting->stands_for != NULL)
    spread_shorthand (self, setting, entry);
  return TRUE;
}

gboolean
petri_config_check (PetriConfig *self, GError **error)
{
  for (guint i = 0; i < self->entries->len; i++)
    {
      const PetriConfigEntry *entry = self->entries->pdata[i];
      if (!g_str_has_suffix (entry->name, ".") && !check_entry (self, entry, error))
        return FALSE;
    }
  return TRUE;
}
