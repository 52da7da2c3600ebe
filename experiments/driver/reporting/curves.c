/* The figures that show a curve for each combination. */
#include "figures.h"

#include "pooled-pauses.h"
#include "quantity.h"

#include <math.h>

#define MOST_PANELS_FOR_A_SWEEP 12

/* Adds the points of one combination; @point says in which panel and series. */
typedef void (*AddCurve) (PetriPlot *plot, PetriPoint point, const PetriGroup *group,
                          gconstpointer data);

/* Percentiles are spaced by their nines: 90 is at 1, 99 at 2, and so on. */
static double
count_nines (double percent)
{
  return -log10 (1 - percent / 100);
}

/* The curve of n pauses ends with the longest, at the percentile that leaves one in n. */
static void
add_pauses (PetriPlot *plot, PetriPoint point, const PetriGroup *group, gconstpointer pools)
{
  /* Every other one has a tick. */
  static const double percents[] = { 50, 75, 90, 97, 99, 99.7, 99.9, 99.97, 99.99, 100 };
  const GArray *pauses = ((const GPtrArray *) pools)->pdata[group->index];
  double end = fmax (log10 (pauses->len), count_nines (50));

  for (gsize i = 0; pauses->len > 0 && i < G_N_ELEMENTS (percents); i++)
    {
      g_autofree char *tick = g_strdup_printf ("%g", percents[i]);
      point.x = fmin (count_nines (percents[i]), end);
      point.tick = i % 2 == 0 ? tick : NULL;
      point.y = (PetriEstimate){ petri_pooled_percentile (pauses, percents[i]), NAN, NAN };
      if (point.y.value > 0 && (point.x < end || percents[i] == 100))
        petri_plot_add (plot, &point);
    }
}

static void
add_latencies (PetriPlot *plot, PetriPoint point, const PetriGroup *group, gconstpointer first)
{
  for (int level = 0; level < PETRI_LATENCY_LEVELS - 1; level++)
    {
      g_autoptr (GArray) values =
          petri_group_collect (group, petri_measure_figure, GPOINTER_TO_INT (first) + level);
      g_autofree char *tick = g_strdup_printf ("%g", petri_latency_percents[level]);
      PetriProduct mean = { 0 }; /* whose interval stays above 0, as the axis does */
      if (values->len == 0)
        continue;

      petri_product_multiply (&mean, (double *) values->data, values->len, 1);
      point.x = count_nines (petri_latency_percents[level]);
      point.tick = tick;
      point.y = petri_product_estimate (&mean, 1);
      petri_plot_add (plot, &point);
    }
}

static void
add_utilisation (PetriPlot *plot, PetriPoint point, const PetriGroup *group, gconstpointer unused)
{
  for (int i = 0; i < PETRI_MMU_WINDOWS; i++)
    {
      double mean = petri_group_estimate (group, petri_measure_figure, PETRI_FIGURE_MMU + i).value;
      point.x = petri_mmu_windows_ms[i];
      point.y = (PetriEstimate){ 100 * mean, NAN, NAN };
      if (isfinite (mean))
        petri_plot_add (plot, &point);
    }
}

/* A workload has curves if it has @figure. The steps of a sweep get a panel each, or only the
 * middle one does if that would be too many. With nothing else to compare, they are the series. */
static void
draw (const PetriLayout *layout, PetriPlot *plot, int figure, AddCurve add, gconstpointer data,
      GPtrArray *plots)
{
  g_autoptr (PetriQuantity) sign = petri_quantity_new (layout->summary, figure, PETRI_OVER_NOTHING);
  guint steps = MAX (layout->steps->len, 1), workloads = sign->workload_count;
  gboolean has_series = layout->summary->contenders->len > steps;
  gboolean takes_all =
      !has_series || workloads * layout->split_count * steps <= MOST_PANELS_FOR_A_SWEEP;
  PetriRole series_roles = has_series ? PETRI_ROLE_SERIES : PETRI_ROLE_SWEEP;

  plot->panels_in_step = layout->split_count * (has_series && takes_all ? steps : 1);
  petri_layout_name_series (layout, plot, series_roles);
  for (guint i = 0; i < layout->groups->len; i++)
    {
      const PetriGroup *group = layout->groups->pdata[i];
      if (!sign->has_workload[group->workload]
          || (!takes_all
              && !petri_layout_is_at (layout, group->labels,
                                      petri_layout_get_middle_step (layout))))
        continue;

      g_autofree char *panel = petri_layout_name (layout, group->labels, ~series_roles);
      g_autofree char *scale = petri_layout_name (layout, group->labels, PETRI_ROLE_WORKLOAD);
      g_autofree char *series = petri_layout_name (layout, group->labels, series_roles);
      add (plot, (PetriPoint){ panel, scale, series }, group, data);
      petri_layout_note_failures (layout, plot, group);
    }
  petri_plot_keep (plot, plots);
}

static PetriPlot *
start_percentiles (const char *name, const char *title, const char *y_label, const char *caption)
{
  PetriPlot *plot = petri_plot_new (name, PETRI_PLOT_LINES, title, y_label, caption);
  plot->x_label = g_strdup ("Percentile");
  plot->has_log_y = TRUE;
  return plot;
}

void
petri_plot_curves (const PetriLayout *layout, const GPtrArray *pauses, GPtrArray *plots)
{
  draw (layout,
        start_percentiles ("pauses", "Pause percentiles", "Pause (ms)",
                           "The length that this share of the pauses stays within, with all runs "
                           "pooled. A curve ends with the longest pause, so one that ends further "
                           "right has more of them."),
        PETRI_FIGURE_PAUSE_SUM, add_pauses, pauses, plots);
  draw (layout,
        start_percentiles ("latency", "Request latency", "Request latency (ms)",
                           "The time within which this share of the requests was answered, as a "
                           "mean over the runs."),
        PETRI_FIGURE_LATENCY, add_latencies, GINT_TO_POINTER (PETRI_FIGURE_LATENCY), plots);
  draw (
      layout,
      start_percentiles ("metered-latency", "Metered latency", "Metered latency (ms)",
                         "DaCapo's latency with full smoothing, as if the requests had arrived at "
                         "an even rate."),
      PETRI_FIGURE_METERED, add_latencies, GINT_TO_POINTER (PETRI_FIGURE_METERED), plots);

  PetriPlot *plot = petri_plot_new (
      "utilisation", PETRI_PLOT_LINES, "Minimum mutator utilisation", "Minimum utilisation (%)",
      "The least share of any window of this length in which the program was not paused, as a mean "
      "over the runs.");
  plot->x_label = g_strdup ("Window (ms)");
  plot->has_log_x = TRUE;
  draw (layout, plot, PETRI_FIGURE_PAUSE_SUM, add_utilisation, NULL, plots);
}
