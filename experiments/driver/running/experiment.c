/* Reads an experiment's own sections, and checks all that it will run. */
#include "experiment.h"

#include "dacapo.h"
#include "files.h"
#include "launch.h"
#include "metrics.h"

#define MOST_RUNS_FOR_PRECISION 999

static void
free_axis (gpointer data)
{
  PetriAxis *axis = data;
  g_free (axis->name);
  g_strfreev (axis->texts);
  g_strfreev (axis->labels);
  g_clear_pointer (&axis->section_names, g_hash_table_unref);
  g_free (axis);
}

/* The NAME of the [KIND NAME] that the entry called @name is in, or NULL. */
static char *
name_section (const char *name, const char *kind)
{
  const char *start = petri_name_after (name, kind);
  if (start == NULL)
    return NULL;

  const char *end = g_str_equal (kind, "setup") ? petri_name_get_subject (name) - 1
                                                : petri_name_get_key (name) - 1;
  return end > start ? g_strndup (start, end - start) : NULL;
}

static char *
make_section_key (const char *kind, const char *name)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);
  return g_strconcat (kind, ".", lower, NULL);
}

const GPtrArray *
petri_experiment_get_section (const PetriExperiment *self, const char *kind, const char *name)
{
  g_autofree char *key = make_section_key (kind, name);
  return g_hash_table_lookup (self->sections, key);
}

static void
add_to_section (PetriExperiment *self, const char *kind, PetriConfigEntry *entry)
{
  g_autofree char *name = name_section (entry->name, kind);
  if (name == NULL)
    return;

  g_autofree char *key = make_section_key (kind, name);
  if (!g_hash_table_contains (self->sections, key))
    g_hash_table_insert (self->sections, g_strdup (key), g_ptr_array_new ());
  g_ptr_array_add (g_hash_table_lookup (self->sections, key), entry);
}

/* Adds the names of the workloads or setups as first spelt, by their spelling in small letters. */
static void
add_section_names (GHashTable *names, const PetriConfig *config, const char *kind)
{
  const GPtrArray *entries = petri_config_get_entries (config);

  for (guint i = entries->len; i-- > 0;)
    {
      char *name = name_section (((PetriConfigEntry *) entries->pdata[i])->name, kind);
      if (name != NULL)
        g_hash_table_insert (names, g_ascii_strdown (name, -1), name);
    }
}

static void
index_sections (PetriExperiment *self)
{
  g_autoptr (GPtrArray) entries = petri_config_sort_entries (self->config);

  g_autoptr (GHashTable) workloads =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  add_section_names (workloads, self->config, "workload");
  g_autoptr (GList) names = g_hash_table_get_values (workloads);
  self->workload_names = g_new0 (char *, g_hash_table_size (workloads) + 1);
  char **next = self->workload_names;
  for (GList *link = names; link != NULL; link = link->next)
    *next++ = g_strdup (link->data);

  for (guint i = 0; i < entries->len; i++)
    {
      PetriConfigEntry *entry = entries->pdata[i];
      add_to_section (self, "setup", entry);
      add_to_section (self, "workload", entry);
      if (petri_name_get_subject (entry->name) == entry->name
          && petri_name_after (entry->name, "workload") == NULL
          && petri_name_after (entry->name, "min-heap") == NULL)
        g_ptr_array_add (self->plain, entry);
    }
}

static GHashTable *
list_section_names (const PetriExperiment *self, const char *kind)
{
  GHashTable *names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  add_section_names (names, self->config, kind);
  add_section_names (names, self->bundled, kind);
  for (const char *const *name = petri_dacapo_workloads;
       g_str_equal (kind, "workload") && *name != NULL; name++)
    g_hash_table_insert (names, g_strdup (*name), g_strdup (*name));
  return names;
}

/* The name of a workload or a setup, as its section spells it. */
static char *
label_section (const PetriAxis *axis, const char *text, GError **error)
{
  g_autofree char *lower = g_ascii_strdown (text, -1);
  const char *name = g_hash_table_lookup (axis->section_names, lower);
  if (name != NULL)
    return g_strdup (name);

  g_autofree gpointer *names = g_hash_table_get_keys_as_array (axis->section_names, NULL);
  g_autofree char *hint = petri_text_suggest (text, (const char *const *) names);
  petri_config_fail (error, axis->entry->origin, "there is no [%s %s]%s", axis->name, text, hint);
  return NULL;
}

/* A value has one label however it was typed. */
static char *
label_value (const PetriExperiment *self, const PetriAxis *axis, const char *text, GError **error)
{
  g_autofree char *bare = petri_text_unquote (text);
  if (axis->section_names != NULL)
    return label_section (axis, bare, error);

  const PetriSetting *setting =
      petri_config_find_setting (self->config, axis->name, axis->entry->origin, error);
  if (setting == NULL)
    return NULL;
  if (setting->type == PETRI_SETTING_SIZE && petri_parse_multiple (text) > 0)
    return g_strdup_printf ("%gx", petri_parse_multiple (text));

  PetriConfigEntry entry = { axis->name, (char *) text, axis->entry->origin };
  g_autoptr (PetriSettingValue) value = petri_setting_value_parse (setting, &entry, error);
  if (value == NULL)
    return NULL;
  if (setting->type == PETRI_SETTING_PATH || setting->type == PETRI_SETTING_PATH_LIST
      || setting->type == PETRI_SETTING_WORDS)
    return g_steal_pointer (&bare);
  if (setting->type != PETRI_SETTING_TEXT && petri_is_plain_quantity (bare))
    return g_ascii_strdown (bare, -1);
  return g_strdup (value->text);
}

static char *
name_axis (const char *name)
{
  char *lower = g_ascii_strdown (name, -1);
  const char *first_dot = strchr (name, '.');
  if (first_dot != NULL)
    memcpy (lower + (first_dot - name), first_dot, strrchr (name, '.') - first_dot);
  return lower;
}

/* Quotes around a whole line make it one value, unless there is no such value. */
static void
unquote_list (PetriExperiment *self, const PetriAxis *axis)
{
  g_autofree char *bare = petri_text_unquote (axis->entry->text);
  if (g_str_equal (bare, axis->entry->text) || strchr (bare, ',') == NULL)
    return;

  const PetriSetting *setting = petri_config_find_setting (self->config, axis->name, "", NULL);
  g_autofree char *label = label_value (self, axis, axis->entry->text, NULL);
  if (label == NULL || (setting != NULL && setting->type == PETRI_SETTING_PLUGIN))
    petri_config_set (self->config, axis->entry->name, bare, axis->entry->origin,
                      axis->entry->folder);
}

static gboolean
add_axis (PetriExperiment *self, const PetriConfigEntry *entry, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  PetriAxis *axis = g_new0 (PetriAxis, 1);

  g_ptr_array_add (self->axes, axis);
  axis->name = name_axis (petri_name_get_subject (entry->name));
  axis->entry = entry;
  if (g_str_equal (axis->name, "workload") || g_str_equal (axis->name, "setup"))
    axis->section_names = list_section_names (self, axis->name);
  unquote_list (self, axis);
  axis->texts = petri_axis_split (entry->text);
  guint count = axis->count = g_strv_length (axis->texts);
  axis->labels = g_new0 (char *, count + 1);

  if (count == 0)
    return petri_config_fail (error, entry->origin, "%s has no values", axis->name);
  if ((guint64) self->cell_count * count * self->runs > PETRI_MAX_RUNS)
    return petri_config_fail (error, entry->origin,
                              "an experiment has at most %d runs; split this one", PETRI_MAX_RUNS);
  self->cell_count *= count;

  for (guint i = 0; i < count; i++)
    {
      axis->labels[i] = label_value (self, axis, axis->texts[i], error);
      if (axis->labels[i] == NULL)
        return FALSE;
      if (!g_hash_table_add (seen, axis->labels[i]))
        return petri_config_fail (error, entry->origin, "%s has the value %s twice", axis->name,
                                  axis->labels[i]);
    }
  return TRUE;
}

gboolean
petri_experiment_has_baseline (const PetriExperiment *self, const char *text)
{
  for (guint i = 0; i < self->axes->len; i++)
    {
      const PetriAxis *axis = self->axes->pdata[i];
      for (char **label = axis->labels; *label != NULL; label++)
        if (petri_baseline_matches (text, axis->name, *label))
          return TRUE;
    }
  return FALSE;
}

/* A report knows values only by their labels, so a baseline of "64 MB" becomes "heap.size=64m". */
static void
label_baseline (PetriExperiment *self)
{
  const PetriConfigEntry *entry = petri_config_find (self->config, "experiment.baseline");
  if (entry == NULL || petri_experiment_has_baseline (self, entry->text))
    return;

  g_autofree char *bare = petri_text_unquote (entry->text);
  g_auto (GStrv) parts = g_strsplit (bare, "=", 2);
  for (guint i = 0; parts[0] != NULL && i < self->axes->len; i++)
    {
      const PetriAxis *axis = self->axes->pdata[i];
      gboolean is_named =
          parts[1] != NULL && g_ascii_strcasecmp (g_strstrip (parts[0]), axis->name) == 0;
      const char *value = is_named ? g_strstrip (parts[1]) : bare;
      g_autofree char *label = *value != '\0' ? label_value (self, axis, value, NULL) : NULL;
      if (label == NULL || !g_strv_contains ((const char *const *) axis->labels, label))
        continue;

      g_autofree char *named = g_strconcat (axis->name, "=", label, NULL);
      g_autofree char *quoted = petri_text_quote (named);
      petri_config_set (self->config, entry->name, quoted, entry->origin, entry->folder);
      return;
    }
}

/* The command line outranks the setups, and replaces the values of what is varied. */
static void
apply_command_line (PetriConfig *config)
{
  g_autoptr (PetriConfig) before = petri_config_copy (config);
  const GPtrArray *entries = petri_config_get_entries (before);

  for (guint i = 0; i < entries->len; i++)
    {
      const PetriConfigEntry *entry = entries->pdata[i];
      const char *subject = petri_name_get_subject (entry->name);
      const PetriConfigEntry *given = petri_config_find (before, subject);
      gboolean is_section = g_ascii_strcasecmp (entry->name, "workload") == 0
                            || g_ascii_strcasecmp (entry->name, "setup") == 0;
      if (given == NULL || !g_str_equal (given->origin, PETRI_COMMAND_LINE))
        continue;

      g_autofree char *name = g_strconcat (is_section ? "vary." : "", entry->name, NULL);
      if (is_section || subject != entry->name)
        petri_config_set (config, name, given->text, given->origin, NULL);
      if (petri_name_after (name, "vary") != NULL)
        petri_config_remove (config, subject);
    }
}

static gboolean
is_for_whole_experiment (const char *name)
{
  return g_regex_match_simple ("^experiment\\.(runs|precision|precision-of|budget|min-heap)$", name,
                               G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Sections that no combination uses are checked too. */
static gboolean
check_entry (PetriExperiment *self, const PetriConfigEntry *entry, GError **error)
{
  PetriConfigEntry subject = *entry;
  subject.name = (char *) petri_name_get_subject (entry->name);
  if (g_str_has_suffix (entry->name, ".") || petri_name_after (entry->name, "vary") != NULL)
    return TRUE;

  const PetriSetting *setting =
      petri_config_find_setting (self->config, subject.name, entry->origin, error);
  if (setting == NULL)
    return FALSE;
  if (subject.name != entry->name && is_for_whole_experiment (setting->name))
    return petri_config_fail (error, entry->origin, "%s is the same for all setups", setting->name);
  if (setting->type == PETRI_SETTING_SIZE && petri_parse_multiple (entry->text) > 0
      && !g_str_has_suffix (setting->name, "min-heap"))
    return TRUE;
  g_autoptr (PetriSettingValue) value = petri_setting_value_parse (setting, &subject, error);
  return value != NULL;
}

/* A plugin that only a setup or [vary] brings in must still be found when names are looked up. */
static void
open_varied_plugin_paths (PetriExperiment *self)
{
  const GPtrArray *entries = petri_config_get_entries (self->config);
  for (guint i = 0; i < entries->len; i++)
    {
      const PetriConfigEntry *entry = entries->pdata[i];
      const char *subject = petri_name_get_subject (entry->name);
      if (subject == entry->name || g_ascii_strcasecmp (subject, "vm.plugin-path") != 0)
        continue;

      g_auto (GStrv) paths = petri_axis_split (entry->text);
      for (char **path = paths; *path != NULL; path++)
        {
          g_autoptr (PetriConfig) scratch = petri_config_new ();
          petri_config_set (scratch, subject, *path, entry->origin, entry->folder);
          petri_config_open_all_plugins (scratch);
        }
    }
}

static gboolean
read_precision (PetriExperiment *self, GError **error)
{
  const PetriConfigEntry *entry = petri_config_find (self->config, "experiment.precision");
  const char *column = petri_config_get (self->config, "experiment.precision-of")->text;

  self->run_limit = self->runs;
  if (entry == NULL)
    return TRUE;
  self->precision = petri_parse_percentage (petri_config_get (self->config, entry->name)->text);
  self->run_limit =
      MAX (MIN (PETRI_MAX_RUNS / self->cell_count, MOST_RUNS_FOR_PRECISION), self->runs);
  if (self->precision == 0)
    return petri_config_fail (error, entry->origin, "expected a percentage such as 2%%, not %s",
                              entry->text);
  return petri_config_may_give_column (self->config, column)
         || petri_config_fail (error,
                               petri_config_find (self->config, "experiment.precision-of")->origin,
                               "runs.csv has no column %s", column);
}

static gboolean
read_sections (PetriExperiment *self, GError **error)
{
  const GPtrArray *entries = petri_config_get_entries (self->config);

  apply_command_line (self->config);
  open_varied_plugin_paths (self);
  petri_metrics_declare (self->bundled);
  petri_metrics_declare (self->config);
  for (guint i = 0; i < entries->len; i++)
    if (!check_entry (self, entries->pdata[i], error))
      return FALSE;

  self->runs = petri_config_get (self->config, "experiment.runs")->number;
  for (guint i = 0; i < entries->len; i++)
    {
      const PetriConfigEntry *entry = entries->pdata[i];
      const char *varied = petri_name_after (entry->name, "vary");
      if (varied != NULL && is_for_whole_experiment (varied))
        return petri_config_fail (error, entry->origin, "%s cannot be varied", varied);
      if (varied != NULL && *varied != '\0' && !add_axis (self, entry, error))
        return FALSE;
    }
  label_baseline (self);
  index_sections (self);
  return read_precision (self, error);
}

/* Cells that run the same program share a minimum heap, so that they get the same sizes. */
static char *
name_program (const PetriCell *cell, GHashTable *names, GHashTable *counts)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_strv_builder_add (builder, cell->workload);
  petri_launch_add_program (builder, cell->config);
  g_auto (GStrv) words = g_strv_builder_end (builder);
  g_autofree char *program = g_strjoinv ("\n", words);

  if (!g_hash_table_contains (names, program))
    {
      guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, cell->workload)) + 1;
      g_hash_table_insert (counts, g_strdup (cell->workload), GUINT_TO_POINTER (count));
      g_hash_table_insert (names, g_strdup (program),
                           count == 1 ? g_strdup (cell->workload)
                                      : g_strdup_printf ("%s (%u)", cell->workload, count));
    }
  return g_strdup (g_hash_table_lookup (names, program));
}

/* With a bundled workload's jars named in the lock, they can be packed and moved like any other. */
static void
adopt_libraries (PetriExperiment *self, const PetriCell *cell)
{
  g_autofree char *name = g_strconcat ("workload.", cell->workload, ".libraries", NULL);
  const PetriConfigEntry *bundled = petri_config_find (self->bundled, name);

  if (bundled != NULL && petri_config_find (cell->config, name) != NULL
      && petri_config_find (self->config, name) == NULL)
    petri_config_set (self->config, name, bundled->text, bundled->origin, bundled->folder);
}

static gboolean
check_cells (PetriExperiment *self, GError **error)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GHashTable) counts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  g_ptr_array_set_size (self->min_heap_names, (gint) self->cell_count);
  for (guint i = 0; i < self->cell_count; i++)
    {
      g_autoptr (PetriCell) cell = petri_cell_new (self, i, error);
      if (cell == NULL || !petri_cell_check (cell, self->file, error))
        return FALSE;
      adopt_libraries (self, cell);
      if (cell->needs_min_heap && !petri_experiment_multiplies_own_min_heap (self))
        self->min_heap_names->pdata[i] = name_program (cell, names, counts);
    }
  return TRUE;
}

PetriExperiment *
petri_experiment_new (PetriConfig *config, const char *file, GError **error)
{
  g_autoptr (PetriExperiment) self = g_new (PetriExperiment, 1);
  g_autofree char *workloads = petri_path_in_installation ("lib/petri/workloads.ini");

  *self = (PetriExperiment){
    .file = g_strdup (file),
    .config = config,
    .bundled = petri_config_new (),
    .axes = g_ptr_array_new_with_free_func (free_axis),
    .cell_count = 1,
    .runs = 1,
    .min_heap_names = g_ptr_array_new_with_free_func (g_free),
    .plain = g_ptr_array_new (),
    .sections =
        g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref),
  };
  petri_experiment_declare_settings ();
  if (petri_config_read_file (self->bundled, workloads, error) && read_sections (self, error)
      && check_cells (self, error))
    return g_steal_pointer (&self);
  return NULL;
}

void
petri_experiment_free (PetriExperiment *self)
{
  g_free (self->file);
  petri_config_free (self->config);
  petri_config_free (self->bundled);
  g_ptr_array_unref (self->axes);
  g_ptr_array_unref (self->min_heap_names);
  g_ptr_array_unref (self->plain);
  g_hash_table_unref (self->sections);
  g_strfreev (self->workload_names);
  g_free (self);
}

guint
petri_experiment_get_choice (const PetriExperiment *self, guint cell, guint axis)
{
  for (guint later = self->axes->len - 1; later > axis; later--)
    cell /= ((PetriAxis *) self->axes->pdata[later])->count;
  return cell % ((PetriAxis *) self->axes->pdata[axis])->count;
}

char **
petri_experiment_get_labels (const PetriExperiment *self, guint cell)
{
  char **labels = g_new0 (char *, self->axes->len + 1);
  for (guint i = 0; i < self->axes->len; i++)
    labels[i] = g_strdup (
        ((PetriAxis *) self->axes->pdata[i])->labels[petri_experiment_get_choice (self, cell, i)]);
  return labels;
}

gboolean
petri_experiment_multiplies_own_min_heap (const PetriExperiment *self)
{
  return g_str_equal (petri_config_get (self->config, "experiment.min-heap")->text, "own");
}

/* The first of the cells that differ from @cell in nothing but the size of the heap. */
static guint
find_first_size (const PetriExperiment *self, guint cell)
{
  guint first = 0;

  for (guint i = 0; i < self->axes->len; i++)
    {
      const PetriAxis *axis = self->axes->pdata[i];
      first =
          first * axis->count
          + (petri_name_is_heap_size (axis->name) ? 0
                                                  : petri_experiment_get_choice (self, cell, i));
    }
  return first;
}

char *
petri_experiment_name_min_heap (const PetriExperiment *self, guint cell, PetriMinHeapKind kind)
{
  const char *name = self->min_heap_names->pdata[cell];

  if (kind == PETRI_MIN_HEAP_SHARED)
    return name != NULL ? g_strconcat ("min-heap.", name, ".size", NULL) : NULL;
  if (g_str_equal (petri_config_get (self->config, "experiment.min-heap")->text, "shared"))
    return NULL;
  return g_strdup_printf ("min-heap.combination %u.size", find_first_size (self, cell) + 1);
}
