/* Resolves one combination of an experiment into the config of a run. In rising precedence its
 * values come from the plain sections, the workload, the setup and [vary]. */
#include "dacapo.h"
#include "experiment.h"
#include "launch.h"

#include <math.h>
#include <petri/registry.h>

#define PLACEHOLDER_MIN_HEAP (64 << 20)

typedef struct
{
  const PetriExperiment *experiment;
  guint index;
  gboolean is_probe;
  PetriMinHeapKind probe_kind;
  gint64 min_heap;
  PetriCell *cell;
} Builder;

static const char *
get_axis_label (const Builder *self, const char *name)
{
  for (guint i = 0; i < self->experiment->axes->len; i++)
    {
      const PetriAxis *axis = self->experiment->axes->pdata[i];
      if (g_str_equal (axis->name, name))
        return axis->labels[petri_experiment_get_choice (self->experiment, self->index, i)];
    }
  return NULL;
}

static char *
choose_workload (const Builder *self, GError **error)
{
  const PetriConfig *config = self->experiment->config;
  const char *varied = get_axis_label (self, "workload");
  if (varied != NULL)
    return g_strdup (varied);

  char **sections = self->experiment->workload_names;
  if (sections[0] == NULL || petri_config_find (config, "program.main") != NULL
      || petri_config_find (config, "program.jar") != NULL)
    return g_strdup ("program");
  if (sections[1] == NULL)
    return g_strdup (sections[0]);
  petri_config_fail (
      error, self->experiment->file,
      "there are several workloads: list those to run as `workload = ...` in [vary]");
  return NULL;
}

/* The key, if @name is one of the cell's own workload. */
static const char *
get_workload_key (const Builder *self, const char *name)
{
  const char *rest = petri_name_after (name, "workload");
  const char *key = rest != NULL ? petri_name_after (rest, self->cell->workload) : NULL;
  return key != NULL && key == petri_name_get_key (name) ? key : NULL;
}

/* A shared minimum is the program's alone. A combination's own keeps all but the heap's size. */
static gboolean
matters_to_probe (const Builder *self, const char *name, const char *text)
{
  static const char *const prefixes[] = { "program.",        "workload.",          "dacapo.",
                                          "loader.",         "experiment.timeout", "vm.plugin-path",
                                          "vm.deterministic" };

  if (g_ascii_strcasecmp (name, "program.options") == 0 && self->cell->first_varied != 0)
    return self->probe_kind == PETRI_MIN_HEAP_OWN;
  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_ascii_strncasecmp (name, prefixes[i], strlen (prefixes[i])) == 0)
      return TRUE;
  return self->probe_kind == PETRI_MIN_HEAP_OWN && petri_name_after (name, "experiment") == NULL
         && !petri_name_is_heap_size (name) && petri_parse_multiple (text) == 0;
}

static char *
multiply (Builder *self, const char *name, const char *text)
{
  double multiple = petri_parse_multiple (text);
  const PetriSetting *setting =
      multiple > 0 ? petri_config_find_setting (self->cell->config, name, "", NULL) : NULL;
  if (setting == NULL || setting->type != PETRI_SETTING_SIZE)
    return g_strdup (text);

  self->cell->needs_min_heap = self->min_heap == 0;
  gint64 min_heap = self->min_heap != 0 ? self->min_heap : PLACEHOLDER_MIN_HEAP;
  return g_strdup_printf ("%.0fk", round (multiple * (double) min_heap / 1024));
}

static void
set (Builder *self, const char *name, const char *text, const PetriConfigEntry *source)
{
  PetriConfig *config = self->cell->config;
  gboolean is_options = g_ascii_strcasecmp (name, "program.options") == 0;
  const PetriConfigEntry *earlier = petri_config_find (config, name);

  if (self->is_probe && !matters_to_probe (self, name, text))
    return;
  if (is_options && (g_str_equal (text, "\"\"") || g_str_equal (text, "''")))
    text = "";
  /* Options add up: a setup's do not displace those that the workload needs. */
  g_autofree char *value = is_options && earlier != NULL
                               ? g_strstrip (g_strconcat (earlier->text, " ", text, NULL))
                               : multiply (self, name, text);
  petri_config_set (config, name, value, source->origin, source->folder);
}

static void
apply (Builder *self, const char *name, const char *text, const PetriConfigEntry *source)
{
  static const char *const program_keys[] = {
    "class-path",        "main", "jar", "arguments", "options", "loader", "context-loader",
    "max-direct-memory", NULL
  };
  const char *key = get_workload_key (self, name);
  g_autofree char *lower_key = key != NULL ? g_ascii_strdown (key, -1) : NULL;

  if (key != NULL && g_strv_contains (program_keys, lower_key))
    {
      g_autofree char *program_name = g_strconcat ("program.", lower_key, NULL);
      const PetriConfigEntry *given = petri_config_find (self->experiment->config, program_name);
      if (given == NULL || !g_str_equal (given->origin, PETRI_COMMAND_LINE)
          || g_str_equal (lower_key, "options"))
        set (self, program_name, text, source);
    }
  else if (key != NULL || petri_name_after (name, "workload") == NULL)
    set (self, name, text, source);
}

static void
apply_workload (Builder *self, const GPtrArray *entries)
{
  for (guint i = 0; entries != NULL && i < entries->len; i++)
    {
      const PetriConfigEntry *entry = entries->pdata[i];
      if (get_workload_key (self, entry->name) != NULL)
        apply (self, entry->name, entry->text, entry);
    }
}

/* A section that names its own program does not inherit from the bundled one of that name. */
static gboolean
has_own_program (const Builder *self)
{
  g_autofree char *main_class = g_strconcat ("workload.", self->cell->workload, ".main", NULL);
  g_autofree char *jar = g_strconcat ("workload.", self->cell->workload, ".jar", NULL);
  return petri_config_find (self->experiment->config, main_class) != NULL
         || petri_config_find (self->experiment->config, jar) != NULL;
}

static void
apply_fixed (Builder *self)
{
  const GPtrArray *entries = self->experiment->plain;

  for (guint i = 0; i < entries->len; i++)
    {
      const PetriConfigEntry *entry = entries->pdata[i];
      set (self, entry->name, entry->text, entry);
    }
  if (!has_own_program (self))
    {
      g_autoptr (PetriConfig) dacapo = petri_dacapo_describe (self->cell->workload);
      self->cell->is_dacapo = petri_config_get_entries (dacapo)->len > 0;
      apply_workload (self, petri_config_get_entries (
                                self->cell->is_dacapo ? dacapo : self->experiment->bundled));
    }
  apply_workload (
      self, petri_experiment_get_section (self->experiment, "workload", self->cell->workload));
}

static void
apply_varied (Builder *self)
{
  const char *setup = get_axis_label (self, "setup");
  const GPtrArray *entries =
      setup != NULL ? petri_experiment_get_section (self->experiment, "setup", setup) : NULL;

  petri_config_set (self->cell->config, "vary.", "", "", NULL);
  const GPtrArray *own = petri_config_get_entries (self->cell->config);
  self->cell->first_varied = ((PetriConfigEntry *) own->pdata[own->len - 1])->sequence;

  for (guint i = 0; entries != NULL && i < entries->len; i++)
    {
      const PetriConfigEntry *entry = entries->pdata[i];
      const char *name = petri_name_get_subject (entry->name);
      if (*name != '\0')
        apply (self, name, entry->text, entry);
    }
  for (guint i = 0; i < self->experiment->axes->len; i++)
    {
      const PetriAxis *axis = self->experiment->axes->pdata[i];
      if (strchr (axis->name, '.') != NULL)
        apply (self, axis->name,
               axis->texts[petri_experiment_get_choice (self->experiment, self->index, i)],
               axis->entry);
    }
}

static void
add_libraries (PetriCell *cell)
{
  const char *libraries = petri_cell_get (cell, "libraries")->text;
  const char *own = petri_config_get (cell->config, "program.class-path")->text;
  const PetriConfigEntry *entry = petri_config_find (cell->config, "program.class-path");
  if (libraries == NULL)
    return;

  g_autofree char *both = g_strjoin (":", own != NULL ? own : "", libraries, NULL);
  g_autofree char *quoted = petri_text_quote (both);
  petri_config_set (cell->config, "program.class-path", quoted,
                    entry != NULL ? entry->origin : "default", NULL);
}

/* The bundled workloads take a size and a number of iterations, and print a checksum. */
static void
complete_bundled (PetriCell *cell)
{
  g_auto (GStrv) arguments = g_strdupv (petri_config_get (cell->config, "program.arguments")->list);
  char **checksums = petri_cell_get (cell, "checksums")->list;
  if (*checksums == NULL || *arguments == NULL)
    return;

  g_autofree char *prefix = g_strconcat (arguments[0], "=", NULL);
  g_autofree char *expect = g_strconcat ("workload.", cell->workload, ".expect", NULL);
  for (; *checksums != NULL; checksums++)
    if (g_str_has_prefix (*checksums, prefix) && petri_config_find (cell->config, expect) == NULL)
      petri_config_set (cell->config, expect, *checksums + strlen (prefix), "default", NULL);

  gint64 warm_up = petri_config_get (cell->config, "experiment.warm-up")->number;
  g_autofree char *size = petri_text_quote (arguments[0]);
  g_autofree char *counted = g_strdup_printf ("%s %" G_GINT64_FORMAT, size, warm_up + 1);
  if (arguments[1] == NULL)
    petri_config_set (cell->config, "program.arguments", counted, "default", NULL);
}

/* No plugin answers to such a name, so it must leave the config before that is checked. */
static void
set_aside_peer_collector (PetriCell *cell)
{
  static const PetriPeerCollector collectors[] = { { "zgc", PETRI_ZGC_OPTION } };
  const char *name = petri_config_get (cell->config, "heap.collector")->text;
  char **search_path = petri_config_get (cell->config, "vm.plugin-path")->list;

  for (gsize i = 0; i < G_N_ELEMENTS (collectors); i++)
    if (g_strcmp0 (name, collectors[i].name) == 0)
      {
        g_autofree char *plugin =
            petri_registry_find_file ((const char *const *) search_path, name);
        cell->peer_collector = plugin == NULL ? &collectors[i] : NULL;
      }
  if (cell->peer_collector != NULL)
    petri_config_remove (cell->config, "heap.collector");
}

static PetriCell *
build (Builder *self, GError **error)
{
  g_autoptr (PetriCell) cell = self->cell = g_new0 (PetriCell, 1);

  cell->config = petri_config_new ();
  cell->workload = choose_workload (self, error);
  if (cell->workload == NULL)
    return NULL;
  apply_fixed (self);
  apply_varied (self);
  set_aside_peer_collector (cell);
  if (!petri_config_check (cell->config, error) || !petri_launch_check_colons (cell->config, error)
      || (cell->is_dacapo && !petri_dacapo_complete (cell, self->experiment->file, error)))
    return NULL;
  add_libraries (cell);
  complete_bundled (cell);
  return g_steal_pointer (&cell);
}

static gint64
get_measured (const PetriExperiment *experiment, guint index, PetriMinHeapKind kind)
{
  g_autofree char *name = petri_experiment_name_min_heap (experiment, index, kind);
  return name != NULL ? petri_config_get (experiment->config, name)->number : 0;
}

PetriCell *
petri_cell_new (const PetriExperiment *experiment, guint index, GError **error)
{
  gint64 own = get_measured (experiment, index, PETRI_MIN_HEAP_OWN);
  gboolean multiplies_own = petri_experiment_multiplies_own_min_heap (experiment);
  Builder builder = { experiment, index,
                      .min_heap = multiplies_own
                                      ? own
                                      : get_measured (experiment, index, PETRI_MIN_HEAP_SHARED) };
  PetriCell *cell = build (&builder, error);

  if (cell != NULL && cell->needs_min_heap && !multiplies_own
      && (builder.min_heap = petri_cell_get (cell, "min-heap")->number) != 0)
    {
      petri_cell_free (cell);
      cell = build (&builder, error);
    }
  if (cell != NULL)
    cell->own_min_heap = own;
  return cell;
}

PetriCell *
petri_cell_new_probe (const PetriExperiment *experiment, guint index, PetriMinHeapKind kind,
                      gint64 bytes, GError **error)
{
  Builder builder = { experiment, index, .is_probe = TRUE, .probe_kind = kind };
  g_autoptr (PetriCell) cell = build (&builder, error);
  g_autofree char *size = g_strdup_printf ("%" G_GINT64_FORMAT, bytes);
  if (cell == NULL)
    return NULL;

  if (kind == PETRI_MIN_HEAP_SHARED)
    petri_config_set (cell->config, "heap.collector", "serial", experiment->file, NULL);
  if (bytes != 0)
    petri_config_set (cell->config, "heap.size", size, experiment->file, NULL);
  return petri_config_check (cell->config, error) ? g_steal_pointer (&cell) : NULL;
}

void
petri_cell_free (PetriCell *self)
{
  petri_config_free (self->config);
  g_free (self->workload);
  g_free (self);
}

const PetriSettingValue *
petri_cell_get (const PetriCell *self, const char *key)
{
  g_autofree char *name = g_strconcat ("workload.", self->workload, ".", key, NULL);
  return petri_config_get (self->config, name);
}

char *
petri_cell_find_java (const PetriCell *self)
{
  static const PetriSetting as_path = { "vm.java", PETRI_SETTING_PATH };
  const char *text = petri_config_get (self->config, "vm.java")->text;

  if (g_ascii_strcasecmp (text, "petri") == 0)
    return NULL;
  if (strchr (text, '/') == NULL)
    {
      char *found = g_find_program_in_path (text);
      return found != NULL ? found : g_strdup (text);
    }
  g_autoptr (PetriSettingValue) path =
      petri_setting_value_parse (&as_path, petri_config_find (self->config, "vm.java"), NULL);
  return g_strdup (path->text);
}

gboolean
petri_cell_closes_with_iteration (const PetriCell *self)
{
  const char *window = petri_config_get (self->config, "experiment.window")->text;
  return g_str_equal (window != NULL ? window : petri_cell_get (self, "window")->text, "iteration");
}

gboolean
petri_cell_watches_iterations (const PetriCell *self)
{
  return petri_config_get (self->config, "experiment.warm-up")->number > 0
         || petri_cell_get (self, "begin")->text != NULL || petri_cell_closes_with_iteration (self);
}
