/* Decides what each figure shows. A workload gets a panel; the heap size, or else the last numeric
 * axis, runs along x; and the other axes name the series. */
#include "figures.h"

#include "running/gc-log.h"

#include <math.h>

#define MEGABYTE (1024.0 * 1024)
#define MOST_PAUSES_DRAWN 400

typedef struct
{
  const PetriSummary *summary;
  GPtrArray *plots;
  int panel_axis;
  int x_axis;
  gboolean x_is_heap;
  GArray *varies; /* for each axis, whether it has several values */
} Layout;

/* Reads "1.5x", "64m" or "10ms" as a number that is in proportion to others of its kind. */
static double
read_quantity (const char *label)
{
  static const PetriSetting types[] = { { "", PETRI_SETTING_SIZE },
                                        { "", PETRI_SETTING_DURATION } };
  PetriConfigEntry entry = { "", (char *) label, "" };
  char *end;
  double number = g_ascii_strtod (label, &end);

  if (end == label || !(fabs (number) < 1e15))
    return NAN;
  if (*end == '\0' || g_str_equal (end, "x"))
    return number;
  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    {
      g_autoptr (PetriSettingValue) value = petri_setting_value_parse (&types[i], &entry, NULL);
      if (value != NULL)
        return (double) value->number;
    }
  return NAN;
}

static gboolean
is_numeric_axis (const Layout *self, int axis)
{
  if (axis < 0 || axis == self->panel_axis || !g_array_index (self->varies, gboolean, axis))
    return FALSE;
  for (guint i = 0; i < self->summary->groups->len; i++)
    if (isnan (read_quantity (((PetriGroup *) self->summary->groups->pdata[i])->labels[axis])))
      return FALSE;
  return TRUE;
}

static void
choose_axes (Layout *self)
{
  const PetriSummary *summary = self->summary;
  for (guint axis = 0; axis < summary->axis_count; axis++)
    g_array_append_vals (self->varies,
                         &(gboolean){ petri_summary_count_values (summary, axis) > 1 }, 1);

  self->panel_axis = petri_summary_find_axis (summary, "workload");
  self->x_axis = MAX (petri_summary_find_axis (summary, "heap.size"),
                      petri_summary_find_axis (summary, "heap.max-size"));
  self->x_is_heap = is_numeric_axis (self, self->x_axis);
  if (!self->x_is_heap)
    self->x_axis = (int) summary->axis_count - 1;
  while (self->x_axis >= 0 && !is_numeric_axis (self, self->x_axis))
    self->x_axis--;
}

/* Names a group by the axes that vary, apart from @first and @second. */
static char *
name_group (const Layout *self, const PetriGroup *group, int first, int second)
{
  GString *name = g_string_new (NULL);
  for (int axis = 0; axis < (int) self->summary->axis_count; axis++)
    if (axis != first && axis != second && g_array_index (self->varies, gboolean, axis))
      {
        const char *label = group->labels[axis];
        const char *key = strrchr (self->summary->results->varied_names[axis], '.');
        gboolean is_bare = key != NULL
                           && (strspn (label, "0123456789") == strlen (label)
                               || g_str_equal (label, "true") || g_str_equal (label, "false"));
        g_string_append_printf (name, "%s%s%s%s", name->len > 0 ? ", " : "", is_bare ? key + 1 : "",
                                is_bare ? " " : "", label);
      }
  return g_string_free (name, FALSE);
}

static const char *
name_panel (const Layout *self, const PetriGroup *group)
{
  return self->panel_axis >= 0 ? group->labels[self->panel_axis] : "";
}

static void
keep (Layout *self, PetriPlot *plot, gboolean is_wanted_when_empty)
{
  if (petri_plot_has_values (plot) || (is_wanted_when_empty && plot->points->len > 0))
    g_ptr_array_add (self->plots, plot);
  else
    petri_plot_free (plot);
}

static PetriEstimate
scale (PetriEstimate estimate, double factor)
{
  return (PetriEstimate){ estimate.value * factor, estimate.low * factor, estimate.high * factor };
}

static void
add_group (const Layout *self, PetriPlot *plot, const PetriGroup *group, PetriEstimate y)
{
  g_autofree char *series = name_group (self, group, self->panel_axis, self->x_axis);
  g_autofree char *failures = petri_group_describe_failures (group);
  PetriPoint point = { name_panel (self, group), series, .y = y, .failure = failures };

  plot->style = self->x_axis >= 0 ? PETRI_PLOT_LINES : PETRI_PLOT_BARS;
  if (self->x_axis >= 0)
    {
      /* Bytes put multiples and plain sizes on one scale. */
      double heap = ((PetriRow *) group->rows->pdata[0])->figures[PETRI_FIGURE_HEAP];
      point.tick = group->labels[self->x_axis];
      point.x = self->x_is_heap && isfinite (heap) ? heap : read_quantity (point.tick);
      if (plot->x_label == NULL)
        plot->x_label = g_strdup (self->summary->results->varied_names[self->x_axis]);
    }
  petri_plot_add (plot, &point);
}

static void
plot_measure (Layout *self, PetriPlot *plot, PetriMeasure measure, int argument, double factor)
{
  for (guint i = 0; i < self->summary->groups->len; i++)
    {
      const PetriGroup *group = self->summary->groups->pdata[i];
      add_group (self, plot, group,
                 scale (petri_group_estimate (group, measure, argument), factor));
    }
  keep (self, plot, self->plots->len == 0);
}

static double
measure_program_time (const PetriRow *row, int unused)
{
  return row->figures[PETRI_FIGURE_WALL] - row->figures[PETRI_FIGURE_PAUSE_SUM];
}

static double
measure_throughput (const PetriRow *row, int unused)
{
  return measure_program_time (row, 0) / row->figures[PETRI_FIGURE_WALL];
}

static void
plot_overhead (Layout *self)
{
  PetriPlot *plot =
      petri_plot_new ("overhead", "Lower-bound overhead", "time over the distilled time",
                      "The least time outside pauses that any combination reached is an upper "
                      "bound on what the workload would take if memory management were free. Total "
                      "time over that is a lower bound on each collector's cost (Cai and others, "
                      "\"Distilling the Real Cost of Production Garbage Collectors\").");
  g_autoptr (GHashTable) distilled = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  const GPtrArray *groups = self->summary->groups;

  for (guint i = 0; i < groups->len; i++)
    {
      const char *panel = name_panel (self, groups->pdata[i]);
      const double *least = g_hash_table_lookup (distilled, panel);
      double time = fmin (least != NULL ? *least : NAN,
                          petri_group_estimate (groups->pdata[i], measure_program_time, 0).value);
      g_hash_table_insert (distilled, (gpointer) panel, g_memdup2 (&time, sizeof time));
    }
  for (guint i = 0; i < groups->len; i++)
    {
      const double *least = g_hash_table_lookup (distilled, name_panel (self, groups->pdata[i]));
      add_group (
          self, plot, groups->pdata[i],
          scale (petri_group_estimate (groups->pdata[i], petri_measure_figure, PETRI_FIGURE_WALL),
                 1 / *least));
    }
  keep (self, plot, FALSE);
}

typedef struct
{
  PetriFigure figure;
  double x;
  const char *tick;
} Step;

/* Draws a curve for each group through several of its figures. Without a second numeric axis to
 * spare, each value of the x axis gets a panel of its own. */
static void
plot_curves (Layout *self, PetriPlot *plot, const Step *steps, gsize count, double factor)
{
  for (guint i = 0; i < self->summary->groups->len; i++)
    {
      const PetriGroup *group = self->summary->groups->pdata[i];
      g_autofree char *others = name_group (self, group, self->panel_axis, self->x_axis);
      gboolean is_split = self->x_axis >= 0 && *others != '\0';
      g_autofree char *series =
          is_split ? g_strdup (others) : name_group (self, group, self->panel_axis, -1);
      g_autofree char *panel = g_strjoin (" ", name_panel (self, group),
                                          is_split ? group->labels[self->x_axis] : NULL, NULL);
      g_autofree char *failures = petri_group_describe_failures (group);

      for (const Step *step = steps; step < steps + count; step++)
        {
          PetriEstimate mean =
              scale (petri_group_estimate (group, petri_measure_figure, step->figure), factor);
          petri_plot_add (plot, &(PetriPoint){ panel,
                                               series,
                                               step->x,
                                               step->tick,
                                               { mean.value, NAN, NAN },
                                               step == steps + count / 2 ? failures : NULL });
        }
    }
  keep (self, plot, FALSE);
}

static void
plot_pauses (Layout *self)
{
  static const Step percentiles[] = {
    { PETRI_FIGURE_PAUSE_P50, 1, "50" },
    { PETRI_FIGURE_PAUSE_P90, 2, "90" },
    { PETRI_FIGURE_PAUSE_P99, 3, "99" },
    { PETRI_FIGURE_PAUSE_MAX, 4, "100" },
  };
  PetriPlot *plot = petri_plot_new (
      "pauses", "Pause percentiles", "pause (ms)",
      "The length that this share of a run's pauses stays within, averaged over the runs.");
  plot->x_label = g_strdup ("percentile");
  plot_curves (self, plot, percentiles, G_N_ELEMENTS (percentiles), 1);
}

static void
plot_utilisation (Layout *self)
{
  Step windows[PETRI_MMU_WINDOWS];
  PetriPlot *plot =
      petri_plot_new ("utilisation", "Minimum mutator utilisation", "program's share (%)",
                      "The least share of any window of this length in which the program was not "
                      "paused, averaged over the runs.");

  for (guint i = 0; i < PETRI_MMU_WINDOWS; i++)
    windows[i] = (Step){ PETRI_FIGURE_MMU + i, petri_mmu_windows_ms[i] };
  plot->x_label = g_strdup ("window (ms)");
  plot->has_log_x = TRUE;
  plot_curves (self, plot, windows, PETRI_MMU_WINDOWS, 100);
}

static void
add_occupancy (PetriPlot *plot, const char *panel, const PetriGcLog *log, gboolean is_virtual)
{
  guint stride = log->pauses->len / MOST_PAUSES_DRAWN + 1;
  g_autofree char *title = g_strconcat (panel, is_virtual ? " (virtual time)" : "", NULL);

  for (guint i = 0; i < log->pauses->len; i += stride)
    {
      const PetriLoggedPause *pause = &g_array_index (log->pauses, PetriLoggedPause, i);
      double before = petri_sum_spaces (pause->before);
      double after = petri_sum_spaces (pause->after);
      for (guint space = 0; space < log->space_names->len && isfinite (before + after); space++)
        {
          const char *name = log->space_names->pdata[space];
          petri_plot_add (
              plot,
              &(PetriPoint){
                  title, name, pause->start_ms / 1000, NULL, { before / MEGABYTE, NAN, NAN } });
          petri_plot_add (plot, &(PetriPoint){ title,
                                               name,
                                               (pause->start_ms + pause->duration_ms) / 1000,
                                               NULL,
                                               { after / MEGABYTE, NAN, NAN } });
          before -= pause->before[space];
          after -= pause->after[space];
        }
    }
}

static void
plot_occupancy (Layout *self)
{
  PetriPlot *plot = petri_plot_new ("occupancy", "Heap occupancy", "in use (MB)",
                                    "What each space held before and after each pause, in the "
                                    "first run of each combination, warm-up included.");
  guint i = 0;

  plot->style = PETRI_PLOT_STACKED;
  plot->x_label = g_strdup ("time (s)");
  for (; i < self->summary->groups->len && !petri_plot_is_full (plot); i++)
    {
      const PetriGroup *group = self->summary->groups->pdata[i];
      const PetriRow *row = group->rows->pdata[0];
      g_autofree char *name = name_group (self, group, -1, -1);
      g_autofree char *panel =
          g_strjoin (": ", name,
                     row->status != PETRI_STATUS_OK ? petri_status_names[row->status] : NULL, NULL);
      g_autofree char *folder =
          row->id != NULL && strchr (row->id, '/') == NULL
              ? g_build_filename (self->summary->folder, "runs", row->id, NULL)
              : NULL;
      g_autoptr (PetriGcLog) log = folder != NULL ? petri_gc_log_read (folder) : NULL;
      if (log != NULL)
        add_occupancy (plot, panel, log, row->figures[PETRI_FIGURE_DETERMINISTIC] > 0);
    }
  plot->is_cut |= i < self->summary->groups->len;
  keep (self, plot, FALSE);
}

GPtrArray *
petri_figures_plan (const PetriSummary *summary)
{
  g_autoptr (GArray) varies = g_array_new (FALSE, FALSE, sizeof (gboolean));
  Layout layout = { summary, g_ptr_array_new_with_free_func ((GDestroyNotify) petri_plot_free),
                    .varies = varies };

  choose_axes (&layout);
  plot_measure (&layout,
                petri_plot_new ("time", layout.x_is_heap ? "Time against heap size" : "Time",
                                "wall time (s)",
                                "Means with 95% confidence intervals. Runs that were not ok are "
                                "named where they would stand."),
                petri_measure_figure, PETRI_FIGURE_WALL, 1e-3);
  for (guint i = 0; i < summary->further_figures->len; i++)
    {
      int figure = g_array_index (summary->further_figures, int, i);
      const char *name = petri_figure_names[figure];
      gboolean is_size = g_str_has_suffix (name, "_bytes");
      plot_measure (&layout,
                    petri_plot_new (name, name, is_size ? "MB" : name,
                                    "The mean of this column of runs.csv."),
                    petri_measure_figure, figure, is_size ? 1 / MEGABYTE : 1);
    }
  plot_measure (&layout,
                petri_plot_new ("throughput", "Throughput", "program's share of the time (%)",
                                "Time outside pauses over total time. Concurrent collection counts "
                                "as the program's time."),
                measure_throughput, 0, 100);
  plot_pauses (&layout);
  plot_utilisation (&layout);
  plot_overhead (&layout);
  plot_occupancy (&layout);
  plot_measure (&layout,
                petri_plot_new ("copied", "Bytes copied", "copied (MB)",
                                "All that collections moved, promoted objects included."),
                petri_measure_figure, PETRI_FIGURE_COPIED, 1 / MEGABYTE);
  plot_measure (&layout,
                petri_plot_new ("promoted", "Bytes promoted", "promoted (MB)",
                                "What moved from the young generation to the old."),
                petri_measure_figure, PETRI_FIGURE_PROMOTED, 1 / MEGABYTE);
  return layout.plots;
}
