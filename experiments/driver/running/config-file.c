/* Writes configs. */
#include "config-file.h"

#include "experiment.h"
#include "files.h"
#include "lock.h"

typedef struct
{
  PetriConfig *config;
  PetriPathMapper map;
  gpointer data;
} Rewriter;

gboolean
petri_path_is_of_system (const char *path)
{
  return petri_path_is_within (path, "/usr") || petri_path_is_within (path, "/opt")
         || petri_path_is_within (path, "/etc");
}

char *
petri_path_make_portable (const char *path, gboolean is_vm, gpointer folder)
{
  const char *home = g_get_home_dir ();

  if (petri_path_is_of_system (path) && !petri_path_is_of_system (folder))
    return g_strdup (path);
  if (strlen (home) > 1 && petri_path_is_within (path, home)
      && (is_vm || !petri_path_is_within (folder, home)))
    return g_strconcat ("~/", path + MIN (strlen (home) + 1, strlen (path)), NULL);
  return is_vm ? g_strdup (path) : petri_path_make_relative (path, folder);
}

gboolean
petri_setting_is_output (const PetriSetting *setting)
{
  const PetriPlugin *owner = petri_setting_get_owner (setting);
  return setting->type == PETRI_SETTING_PATH && owner != NULL
         && owner->kind == PETRI_PLUGIN_OBSERVER;
}

static char *
map_paths (const Rewriter *self, char **paths, gboolean is_vm)
{
  g_autoptr (GString) joined = g_string_new (NULL);
  for (char **path = paths; *path != NULL; path++)
    {
      g_autofree char *mapped = self->map (*path, is_vm, self->data);
      g_string_append_printf (joined, "%s%s", path == paths ? "" : ":", mapped);
    }
  return petri_text_quote (joined->str);
}

static char *
rewrite_value (const Rewriter *self, const PetriConfigEntry *entry)
{
  static const PetriSetting as_path = { "vm.java", PETRI_SETTING_PATH };
  const PetriSetting *setting =
      *entry->text != '\0' && !petri_lock_is_note (entry->name)
          ? petri_config_find_setting (self->config, entry->name, entry->origin, NULL)
          : NULL;
  if (setting != NULL && g_str_equal (setting->name, "vm.java")
      && strchr (entry->text, '/') != NULL)
    setting = &as_path;

  g_autoptr (PetriSettingValue) value =
      setting != NULL ? petri_setting_value_parse (setting, entry, NULL) : NULL;
  if (value == NULL) /* a multiple, or a note in a lock */
    return g_strdup (entry->text);
  if (petri_setting_is_output (setting))
    return petri_text_quote (strrchr (value->text, '/') + 1);
  if (setting->type == PETRI_SETTING_PATH)
    return map_paths (self, (char *[]){ value->text, NULL }, setting == &as_path);
  if (setting->type == PETRI_SETTING_PATH_LIST)
    return map_paths (self, value->list, FALSE);
  return setting->type == PETRI_SETTING_WORDS ? g_strdup (value->text)
                                              : petri_text_quote (value->text);
}

static char *
rewrite_axis (const Rewriter *self, const PetriConfigEntry *entry)
{
  char **texts = petri_axis_split (entry->text);
  for (char **text = texts; *text != NULL && strchr (entry->name, '.') != NULL; text++)
    {
      PetriConfigEntry one = { entry->name, *text, entry->origin, entry->folder };
      char *rewritten =
          petri_is_plain_quantity (*text) ? g_strdup (*text) : rewrite_value (self, &one);
      g_free (*text);
      *text = rewritten;
    }
  char *joined = g_strjoinv (", ", texts);
  g_strfreev (texts);
  return joined;
}

static void
rewrite_entry (const Rewriter *self, const PetriConfigEntry *entry, PetriConfig *copy,
               const char *folder)
{
  PetriConfigEntry subject = *entry;
  subject.name = (char *) petri_name_get_subject (entry->name);
  g_autofree char *text = petri_name_after (entry->name, "vary") != NULL
                              ? rewrite_axis (self, &subject)
                              : rewrite_value (self, &subject);
  petri_config_set (copy, entry->name, text, entry->origin, folder);
}

PetriConfig *
petri_config_rewrite (PetriConfig *config, PetriPathMapper map, gpointer data, const char *folder)
{
  Rewriter rewriter = { config, map, data };
  PetriConfig *copy = petri_config_copy (config);
  g_autoptr (GPtrArray) entries = petri_config_sort_entries (config);

  for (guint i = 0; i < entries->len; i++)
    rewrite_entry (&rewriter, entries->pdata[i], copy, folder);
  return copy;
}

/* The key of an entry: all that follows its section's heading. */
static const char *
find_key (const char *name)
{
  const char *subject = petri_name_get_subject (name);
  const char *resolved = petri_name_after (name, "default");
  return subject != name ? subject : resolved != NULL ? resolved : petri_name_get_key (name);
}

static char *
format_heading (const char *name)
{
  g_autofree char *section = g_strndup (name, find_key (name) - name - 1);
  g_auto (GStrv) parts = g_strsplit (section, ".", 2);
  g_autofree char *kind = g_ascii_strdown (*section != '\0' ? parts[0] : "", -1);
  g_autofree char *quoted = g_strv_length (parts) == 2 ? petri_text_quote (parts[1]) : NULL;
  return quoted != NULL ? g_strdup_printf ("\n[%s %s]\n", kind, quoted)
                        : g_strdup_printf ("\n[%s]\n", kind);
}

static GString *
find_section (GHashTable *by_heading, GPtrArray *sections, const char *name)
{
  g_autofree char *heading = format_heading (name);
  g_autofree char *key = g_ascii_strdown (heading, -1);
  GString *section = g_hash_table_lookup (by_heading, key);
  if (section == NULL)
    {
      section = g_string_new (heading);
      g_ptr_array_add (sections, section);
      g_hash_table_insert (by_heading, g_steal_pointer (&key), section);
    }
  return section;
}

static void
append_entry (GString *section, const PetriConfigEntry *entry)
{
  if (*find_key (entry->name) != '\0')
    g_string_append_printf (section, "%s = %s\n", find_key (entry->name), entry->text);
}

/* The order within a section matters: later settings win, and [vary] orders the columns. */
void
petri_config_format (const PetriConfig *config, GString *text)
{
  g_autoptr (GHashTable) by_heading = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) sections = g_ptr_array_new ();
  g_autoptr (GPtrArray) by_sequence = petri_config_sort_entries (config);
  const GPtrArray *by_mention = petri_config_get_entries (config);

  for (guint i = 0; i < by_mention->len; i++)
    {
      const PetriConfigEntry *entry = by_mention->pdata[i];
      GString *section = find_section (by_heading, sections, entry->name);
      if (petri_name_after (entry->name, "vary") != NULL)
        append_entry (section, entry);
    }
  for (guint i = 0; i < by_sequence->len; i++)
    {
      const PetriConfigEntry *entry = by_sequence->pdata[i];
      if (petri_name_after (entry->name, "vary") == NULL)
        append_entry (find_section (by_heading, sections, entry->name), entry);
    }
  for (guint i = 0; i < sections->len; i++)
    {
      g_autofree char *section = g_string_free (sections->pdata[i], FALSE);
      g_string_append (text, section);
    }
}

void
petri_config_put (PetriConfig *config, const char *name, const char *value)
{
  g_autofree char *text =
      strpbrk (value, "\"'\\;#") != NULL ? petri_text_quote (value) : g_strdup (value);
  petri_config_set (config, name, g_strstrip (text), "petri", NULL);
}
