/* Reads the pauses back from the runs' logs. */
#include "pooled-pauses.h"

#include "running/gc-log.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

const PetriPauseLevel petri_pause_levels[PETRI_PAUSE_LEVELS] = {
  { 50, PETRI_FIGURE_PAUSE_P50 },  { 90, PETRI_FIGURE_PAUSE_P90 },
  { 99, PETRI_FIGURE_PAUSE_P99 },  { 99.9, PETRI_FIGURE_PAUSE_P999 },
  { 100, PETRI_FIGURE_PAUSE_MAX },
};

GArray *
petri_summary_read_pauses (const PetriSummary *self, const PetriRow *row)
{
  g_autofree char *folder = petri_summary_find_run (self, row);
  g_autoptr (PetriGcLog) log = folder != NULL && isfinite (row->figures[PETRI_FIGURE_PAUSE_SUM])
                                   ? petri_gc_log_read (folder)
                                   : NULL;
  if (log == NULL)
    return NULL;

  petri_gc_log_keep_measured (log, row);
  return log->pauses->len == row->figures[PETRI_FIGURE_COLLECTIONS] ? g_array_ref (log->pauses)
                                                                    : NULL;
}

static GArray *
pool (const PetriSummary *self, const PetriGroup *group)
{
  GArray *durations = g_array_new (FALSE, FALSE, sizeof (double));

  for (guint i = 0; i < group->rows->len; i++)
    {
      const PetriRow *row = group->rows->pdata[i];
      if (row->status != PETRI_STATUS_OK)
        continue;
      g_autoptr (GArray) pauses = petri_summary_read_pauses (self, row);
      if (pauses == NULL)
        return g_array_set_size (durations, 0);
      for (guint j = 0; j < pauses->len; j++)
        g_array_append_val (durations, g_array_index (pauses, PetriLoggedPause, j).duration_ms);
    }
  gsl_sort ((double *) durations->data, 1, durations->len);
  return durations;
}

GPtrArray *
petri_summary_pool_pauses (const PetriSummary *self)
{
  GPtrArray *pools = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  for (guint i = 0; i < self->groups->len; i++)
    g_ptr_array_add (pools, pool (self, self->groups->pdata[i]));
  return pools;
}

double
petri_pooled_percentile (const GArray *pauses, double percent)
{
  return pauses->len > 0 ? gsl_stats_quantile_from_sorted_data ((double *) pauses->data, 1,
                                                                pauses->len, percent / 100)
                         : NAN;
}
