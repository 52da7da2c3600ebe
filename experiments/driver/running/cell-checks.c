/* Refuses a combination before anything runs. */
#include "experiment.h"
#include "launch.h"
#include "metrics.h"
#include "perf-events.h"

static const PetriConfigEntry *
find_key (const PetriCell *cell, const char *key)
{
  g_autofree char *name = g_strconcat ("workload.", cell->workload, ".", key, NULL);
  return petri_config_find (cell->config, name);
}

static gboolean
check_pattern (const PetriCell *cell, const char *key, GError **error)
{
  const char *pattern = petri_cell_get (cell, key)->text;
  g_autoptr (GError) problem = NULL;
  g_autoptr (GRegex) regex =
      pattern != NULL ? g_regex_new (pattern, G_REGEX_RAW, 0, &problem) : NULL;

  return problem == NULL
         || petri_config_fail (error, find_key (cell, key)->origin, "%s", problem->message);
}

static gboolean
check_window (const PetriCell *cell, GError **error)
{
  if (!petri_cell_watches_iterations (cell) || find_key (cell, "iteration") != NULL)
    return check_pattern (cell, "iteration", error) && check_pattern (cell, "begin", error);

  const PetriConfigEntry *cause = find_key (cell, "begin");
  if (petri_config_get (cell->config, "experiment.warm-up")->number > 0)
    cause = petri_config_find (cell->config, "experiment.warm-up");
  if (cause == NULL)
    cause = petri_config_find (cell->config, "experiment.window");
  if (cause == NULL)
    cause = find_key (cell, "window");
  return petri_config_fail (
      error, cause->origin,
      "%s needs workload.%s.iteration, a pattern for the line that ends an iteration",
      petri_name_get_key (cause->name), cell->workload);
}

static gboolean
check_perf_events (const PetriCell *cell, GError **error)
{
  const PetriConfigEntry *entry = petri_config_find (cell->config, "experiment.perf-events");
  return entry == NULL
         || petri_perf_events_check (petri_config_get (cell->config, entry->name)->list,
                                     entry->origin, error);
}

gboolean
petri_cell_check (const PetriCell *self, const char *file, GError **error)
{
  g_autofree char *java = petri_cell_find_java (self);

  if (java != NULL
      && !(g_file_test (java, G_FILE_TEST_IS_REGULAR)
           && g_file_test (java, G_FILE_TEST_IS_EXECUTABLE)))
    return petri_config_fail (error, petri_config_find (self->config, "vm.java")->origin,
                              "there is no java command at %s", java);
  return check_window (self, error) && check_perf_events (self, error)
         && petri_metrics_check (self, error)
         && petri_launch_check_program (self->config, file, error)
         && (java != NULL || petri_launch_check_options (self->config, error));
}
