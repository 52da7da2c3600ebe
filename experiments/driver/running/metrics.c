/* Takes numbers from a workload's output. */
#include "metrics.h"

#include "files.h"
#include "gc-log.h"

#include <math.h>

#define OWN_PREFIXES "^(perf_|" PETRI_PHASE_PREFIX "|" PETRI_COUNTER_PREFIX ")"

void
petri_metrics_declare (const PetriConfig *config)
{
  static GData *declared;
  const GPtrArray *entries = petri_config_get_entries (config);

  for (guint i = 0; i < entries->len; i++)
    {
      const char *name = petri_name_get_subject (((PetriConfigEntry *) entries->pdata[i])->name);
      if (petri_name_get_metric (name) == NULL || g_datalist_get_data (&declared, name) != NULL)
        continue;

      PetriSetting *list = g_new0 (PetriSetting, 2);
      list[0] = (PetriSetting){ g_intern_string (name), PETRI_SETTING_TEXT, NULL, "A metric" };
      g_datalist_set_data (&declared, name, list);
      petri_settings_declare (list, NULL);
    }
}

/* These are the fixed columns that only a workload can fill. */
static gboolean
is_workloads_time (int figure)
{
  return figure == PETRI_FIGURE_ITERATION
         || (figure >= PETRI_FIGURE_LATENCY
             && figure < PETRI_FIGURE_METERED + PETRI_LATENCY_LEVELS);
}

static gboolean
is_taken (const char *column)
{
  int figure = petri_figure_from_name (column);
  return figure < PETRI_FIGURE_COUNT
             ? !is_workloads_time (figure)
             : g_regex_match_simple (
                 OWN_PREFIXES "|^(run|runs|status|id|host_cpu|stdout_sha256|workload|setup)$",
                 column, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static gboolean
check_metric (const PetriCell *cell, const PetriConfigEntry *entry, const char *column,
              GError **error)
{
  g_autoptr (GError) problem = NULL;
  g_autoptr (GRegex) regex =
      g_regex_new (petri_config_get (cell->config, entry->name)->text, G_REGEX_RAW, 0, &problem);

  if (regex == NULL)
    return petri_config_fail (error, entry->origin, "%s", problem->message);
  if (g_regex_get_capture_count (regex) == 0)
    return petri_config_fail (error, entry->origin,
                              "the pattern needs a group, such as (\\d+), around the number");
  if (*column == '\0' || is_taken (column))
    return petri_config_fail (error, entry->origin,
                              "a metric cannot be called '%s': runs.csv uses that name", column);
  return TRUE;
}

gboolean
petri_metrics_check (const PetriCell *cell, GError **error)
{
  const GPtrArray *entries = petri_config_get_entries (cell->config);

  for (guint i = 0; i < entries->len; i++)
    {
      const PetriConfigEntry *entry = entries->pdata[i];
      const char *column = petri_name_get_metric (entry->name);
      if (column != NULL && *entry->text != '\0' && !check_metric (cell, entry, column, error))
        return FALSE;
    }
  return TRUE;
}

/* A group named "unit" makes the number a time, which becomes milliseconds. */
static double
read_value (const GMatchInfo *found)
{
  static const char *const units[] = { "ns", "nsec", "us", "usec", "ms", "msec", "s", "sec" };
  g_autofree char *text = g_match_info_fetch (found, 1);
  g_autofree char *unit = g_match_info_fetch_named (found, "unit");
  char *end;
  double value = g_ascii_strtod (text != NULL ? g_strstrip (text) : "", &end);

  if (text == NULL || *text == '\0' || *end != '\0' || !(fabs (value) < 1e19))
    return NAN;
  if (unit == NULL)
    return value;

  int thousands = petri_find_name (units, G_N_ELEMENTS (units), unit) >> 1;
  return thousands >= 0 ? value * pow (1000, thousands) / 1e6 : NAN;
}

/* Returns whether any line matches. */
static gboolean
find_last (const GRegex *regex, GBytes *stream, double *value)
{
  gsize length = 0;
  const char *text = stream != NULL ? g_bytes_get_data (stream, &length) : NULL;

  while (length > 0)
    {
      const char *newline = memrchr (text, '\n', length - 1);
      const char *line = newline != NULL ? newline + 1 : text;
      g_autoptr (GMatchInfo) found = NULL;

      if (g_regex_match_full (regex, line, text + length - line - (text[length - 1] == '\n'), 0, 0,
                              &found, NULL))
        {
          *value = read_value (found);
          return TRUE;
        }
      length = line - text;
    }
  return FALSE;
}

void
petri_metrics_add (PetriRow *row, const PetriCell *cell, GBytes *const streams[2])
{
  const GPtrArray *entries = petri_config_get_entries (cell->config);

  for (guint i = 0; i < entries->len; i++)
    {
      const PetriConfigEntry *entry = entries->pdata[i];
      const char *column = petri_name_get_metric (entry->name);
      if (column == NULL || *entry->text == '\0')
        continue;

      g_autoptr (GRegex) regex =
          g_regex_new (petri_config_get (cell->config, entry->name)->text, G_REGEX_RAW, 0, NULL);
      int figure = petri_figure_from_name (column);
      gboolean is_virtual =
          is_workloads_time (figure) && row->figures[PETRI_FIGURE_DETERMINISTIC] != 0;
      double value = NAN;
      if (!is_virtual && !find_last (regex, streams[0], &value))
        find_last (regex, streams[1], &value);
      petri_row_set (row, figure, value);
    }
}

/* Only a run can tell which phases and counters there are. */
gboolean
petri_config_may_give_column (const PetriConfig *config, const char *name)
{
  const GPtrArray *entries = petri_config_get_entries (config);

  for (guint i = 0; i < entries->len; i++)
    if (g_strcmp0 (petri_name_get_metric (
                       petri_name_get_subject (((PetriConfigEntry *) entries->pdata[i])->name)),
                   name)
        == 0)
      return TRUE;
  return petri_figure_from_name (name) < PETRI_FIGURE_COUNT
         || g_regex_match_simple (OWN_PREFIXES, name, G_REGEX_RAW, 0);
}
