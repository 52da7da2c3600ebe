/* The figures that follow one run of each combination through time. */
#include "figures.h"

#include "pooled-pauses.h"
#include "running/gc-log.h"
#include "running/requests.h"

#include <math.h>

#define MEGABYTE (1024.0 * 1024)
#define MOST_PAUSES_DRAWN 400
#define MOST_PANELS_FOR_A_SWEEP 12
#define SLICES 300

/* Adds one panel, which @point names, for the run of @row. */
typedef void (*AddRun) (PetriPlot *plot, PetriPoint point, const PetriSummary *summary,
                        const PetriRow *row);

static void
add_value (PetriPlot *plot, PetriPoint point, double time_ms, double value)
{
  point.x = time_ms / 1000;
  point.y = (PetriEstimate){ value, NAN, NAN };
  petri_plot_add (plot, &point);
}

static void
add_occupancy (PetriPlot *plot, PetriPoint point, const PetriSummary *summary, const PetriRow *row)
{
  g_autofree char *folder = petri_summary_find_run (summary, row);
  g_autoptr (PetriGcLog) log = folder != NULL ? petri_gc_log_read (folder) : NULL;

  for (guint i = 0; log != NULL && i < log->pauses->len;
       i += log->pauses->len / MOST_PAUSES_DRAWN + 1)
    {
      const PetriLoggedPause *pause = &g_array_index (log->pauses, PetriLoggedPause, i);
      double before[PETRI_MAX_SPACES] = { 0 }, after[PETRI_MAX_SPACES] = { 0 };
      if (!isfinite (petri_sum_spaces (pause->before) + petri_sum_spaces (pause->after)))
        continue;

      /* The plot draws its series in its own order, which an earlier panel may have decided. */
      guint places[PETRI_MAX_SPACES];
      for (guint space = 0; space < log->space_names->len; space++)
        places[space] = petri_plot_name_series (plot, log->space_names->pdata[space]);
      for (guint space = 0; space < log->space_names->len; space++)
        {
          for (guint under = 0; under < log->space_names->len; under++)
            {
              before[space] += places[under] >= places[space] ? pause->before[under] : 0;
              after[space] += places[under] >= places[space] ? pause->after[under] : 0;
            }
          point.series = log->space_names->pdata[space];
          add_value (plot, point, pause->start_ms, before[space] / MEGABYTE);
          add_value (plot, point, pause->start_ms + pause->duration_ms, after[space] / MEGABYTE);
        }
    }
}

/* The largest value in each slice of a stretch of time, so that thinning hides no peak. */
typedef struct
{
  double start_ms;
  double length_ms;
  double times[SLICES];
  double values[SLICES];
} Peaks;

static void
offer_peak (Peaks *self, double time_ms, double value)
{
  double share = (time_ms - self->start_ms) / self->length_ms;
  guint slice = share >= 0 && share <= 1 ? MIN ((guint) (share * SLICES), SLICES - 1) : SLICES;

  if (slice < SLICES && value > self->values[slice])
    {
      self->times[slice] = time_ms - self->start_ms;
      self->values[slice] = value;
    }
}

static void
add_peaks (PetriPlot *plot, PetriPoint point, const char *series, const Peaks *peaks)
{
  point.series = series;
  for (guint slice = 0; slice < SLICES; slice++)
    if (peaks->values[slice] > 0)
      add_value (plot, point, peaks->times[slice], peaks->values[slice]);
}

static void
add_requests (PetriPlot *plot, PetriPoint point, const PetriSummary *summary, const PetriRow *row)
{
  g_autofree char *folder = petri_summary_find_run (summary, row);
  g_autoptr (GArray) requests = folder != NULL ? petri_requests_read (folder) : NULL;
  if (requests == NULL || requests->len < 2)
    return;

  const PetriRequest *all = (const PetriRequest *) requests->data;
  /* The requests may come after the measured window, so no pause is left out. */
  g_autoptr (PetriGcLog) log = petri_gc_log_read (folder);
  const GArray *pauses = log != NULL && log->is_understood ? log->pauses : NULL;
  Peaks slowest = { all->due_ms, all[requests->len - 1].due_ms - all->due_ms }, longest = slowest;

  for (guint i = 0; i < requests->len; i++)
    offer_peak (&slowest, all[i].due_ms, all[i].latency_ms);
  for (guint i = 0; pauses != NULL && i < pauses->len; i++)
    offer_peak (&longest, g_array_index (pauses, PetriLoggedPause, i).start_ms,
                g_array_index (pauses, PetriLoggedPause, i).duration_ms);
  add_peaks (plot, point, "slowest request", &slowest);
  add_peaks (plot, point, "pause", &longest);
}

static void
draw (const PetriLayout *layout, PetriPlot *plot, AddRun add, GPtrArray *plots)
{
  guint i = 0;

  plot->x_label = g_strdup ("Time (s)");
  for (; i < layout->groups->len && !petri_plot_is_full (plot); i++)
    {
      const PetriGroup *group = layout->groups->pdata[i];
      const PetriRow *row = group->rows->pdata[0];
      if (layout->groups->len > MOST_PANELS_FOR_A_SWEEP
          && layout->summary->contenders->len > layout->steps->len
          && !petri_layout_is_at (layout, group->labels, petri_layout_get_middle_step (layout)))
        continue;

      g_autofree char *name = petri_layout_name (layout, group->labels, ~0);
      g_autofree char *scale = petri_layout_name (layout, group->labels, PETRI_ROLE_WORKLOAD);
      g_autofree char *panel =
          g_strjoin (": ", name,
                     row->status != PETRI_STATUS_OK ? petri_status_names[row->status] : NULL, NULL);
      if (row->figures[PETRI_FIGURE_DETERMINISTIC] > 0)
        {
          g_free (plot->x_label);
          plot->x_label = g_strdup ("Time (s), virtual in deterministic runs");
        }
      add (plot, (PetriPoint){ panel, scale }, layout->summary, row);
    }
  plot->is_cut |= i < layout->groups->len;
  petri_plot_keep (plot, plots);
}

void
petri_plot_time_lines (const PetriLayout *layout, GPtrArray *plots)
{
  PetriPlot *requests = petri_plot_new (
      "requests", PETRI_PLOT_EVENTS, "Requests against pauses", "Latency or pause (ms)",
      "The slowest of the requests that were due at each moment, and each pause at its start and "
      "length, in the first run of each combination. A peak with no pause at its top is a queue, a "
      "stall or the system's doing.");

  requests->has_log_y = TRUE;
  draw (layout, requests, add_requests, plots);
  draw (layout,
        petri_plot_new ("occupancy", PETRI_PLOT_STACKED, "Heap occupancy", "Heap in use (MB)",
                        "What each space held before and after each pause, in the first run of "
                        "each combination, warm-up included."),
        add_occupancy, plots);
}
