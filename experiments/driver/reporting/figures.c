/* The figures that show one value for each combination. With several workloads each ends with their
 * geometric mean, and has a small twin, NAME-summary, that shows nothing else. */
#include "figures.h"

#include "quantity.h"
#include "running/syntax.h"
#include "words.h"

#include <math.h>

typedef struct
{
  const char *name;
  int figure;
  PetriYardstick yardstick;
  const char *title;   /* by default, the figure in words */
  const char *y_label; /* likewise */
  const char *caption;
} Recipe;

typedef struct
{
  const PetriLayout *layout;
  const PetriQuantity *quantity;
  double factor;
  gboolean is_swept;
  PetriRole panel_roles;
  PetriRole series_roles;
  PetriPlot *plot;
} Drawing;

static void
add_point (const Drawing *self, char **labels, double x, PetriEstimate y, const char *failure)
{
  g_autofree char *panel = petri_layout_name (self->layout, labels, self->panel_roles);
  g_autofree char *scale =
      petri_layout_name (self->layout, labels, self->panel_roles & PETRI_ROLE_WORKLOAD);
  g_autofree char *series = petri_layout_name (self->layout, labels, self->series_roles);
  g_autofree char *tick = self->is_swept ? g_strdup (labels[self->layout->sweep_axis]) : NULL;

  /* The axis's label says what a multiple is of. */
  if (tick != NULL && !self->layout->mixes_units && g_str_has_suffix (tick, "x"))
    tick[strlen (tick) - 1] = '\0';
  petri_plot_add (self->plot, &(PetriPoint){ panel, scale, series, x, tick,
                                             petri_estimate_scale (y, self->factor), failure });
}

/* A figure that does not depend on the sweep takes its last step, where the most runs are ok. */
static gboolean
is_shown (const Drawing *self, char **labels)
{
  return self->is_swept || petri_layout_is_at (self->layout, labels, self->layout->steps->len - 1);
}

static void
add_groups (const Drawing *self, gboolean has_points)
{
  for (guint i = 0; i < self->layout->groups->len; i++)
    {
      const PetriGroup *group = self->layout->groups->pdata[i];
      if (!is_shown (self, group->labels)
          || (self->quantity->workload_count > 0 && !self->quantity->has_workload[group->workload]
              && group->counts[PETRI_STATUS_OK] > 0))
        continue;

      g_autofree char *failures = petri_group_describe_failures (group);
      if (has_points)
        add_point (self, group->labels,
                   self->is_swept ? petri_layout_locate (self->layout, group) : 0,
                   petri_quantity_estimate (self->quantity, group),
                   group->counts[PETRI_STATUS_OK] == 0 ? failures : NULL);
      if (self->is_swept || !has_points || group->counts[PETRI_STATUS_OK] > 0)
        petri_layout_note_failures (self->layout, self->plot, group);
    }
}

static void
add_means (const Drawing *self)
{
  const GPtrArray *contenders = self->layout->summary->contenders;

  for (guint i = 0; i < contenders->len; i++)
    {
      const PetriContender *contender = contenders->pdata[i];
      const PetriGroup *first = contender->groups->pdata[0];
      if (is_shown (self, contender->labels) && !petri_contender_is_unsupported (contender))
        add_point (self, contender->labels,
                   self->is_swept ? petri_layout_locate (self->layout, first) : 0,
                   petri_quantity_average (self->quantity, contender), NULL);
    }
}

static PetriPlot *
start_plot (const Drawing *self, const Recipe *recipe, const char *suffix)
{
  g_autofree char *name = g_strconcat (recipe->name, suffix, NULL);
  g_autofree char *in_words = petri_figure_describe (recipe->figure);
  PetriPlot *plot = petri_plot_new (
      name, self->is_swept ? PETRI_PLOT_LINES : PETRI_PLOT_BARS,
      recipe->title != NULL ? recipe->title : petri_figure_get_words (recipe->figure).name,
      recipe->y_label != NULL ? recipe->y_label : in_words, recipe->caption);

  plot->is_ratio =
      recipe->yardstick == PETRI_OVER_BEST || recipe->yardstick == PETRI_OVER_DISTILLED;
  plot->is_summary = *suffix != '\0';
  plot->panels_in_step = self->is_swept ? self->layout->split_count : 1;
  if (self->is_swept)
    petri_layout_label_sweep (self->layout, plot);
  petri_layout_name_series (self->layout, plot, self->series_roles);
  return plot;
}

static void
choose_roles (Drawing *self)
{
  PetriRole roles = 0;
  for (guint axis = 0; axis < self->layout->summary->axis_count; axis++)
    roles |= self->layout->roles[axis];

  self->panel_roles = PETRI_ROLE_WORKLOAD | (self->is_swept ? PETRI_ROLE_SPLIT : 0);
  /* With nothing else to compare, the workloads are the bars of one panel. */
  if (!self->is_swept && !(roles & PETRI_ROLE_SERIES))
    self->panel_roles = 0;
  self->series_roles = ~(self->panel_roles | PETRI_ROLE_SWEEP);
}

static void
draw (const PetriLayout *layout, const Recipe *recipe, GPtrArray *plots)
{
  g_autoptr (PetriQuantity) quantity =
      petri_quantity_new (layout->summary, recipe->figure, recipe->yardstick);
  Drawing drawing = { layout, quantity,
                      .factor = recipe->yardstick == PETRI_OVER_NOTHING
                                    ? petri_figure_get_words (recipe->figure).factor
                                : recipe->yardstick == PETRI_OVER_WALL_TIME ? 100
                                                                            : 1,
                      .is_swept =
                          layout->sweep_axis >= 0
                          && !(layout->sweeps_heap && recipe->figure == PETRI_FIGURE_MIN_HEAP) };
  gboolean has_mean = FALSE;

  choose_roles (&drawing);
  for (guint i = 0; quantity->workload_count > 1 && i < layout->summary->contenders->len; i++)
    has_mean |=
        isfinite (petri_quantity_average (quantity, layout->summary->contenders->pdata[i]).value);

  drawing.plot = start_plot (&drawing, recipe, "");
  add_groups (&drawing, TRUE);
  if (has_mean)
    add_means (&drawing);
  petri_plot_keep (drawing.plot, plots);

  if (has_mean && drawing.panel_roles != 0)
    {
      drawing.plot = start_plot (&drawing, recipe, "-summary");
      add_groups (&drawing, FALSE);
      add_means (&drawing);
      petri_plot_keep (drawing.plot, plots);
    }
}

void
petri_plot_times (const PetriLayout *layout, GPtrArray *plots)
{
  static const Recipe recipes[] = {
    { "time", PETRI_FIGURE_WALL, PETRI_OVER_NOTHING, NULL, NULL,
      "Means of the runs that are ok, with 95% confidence intervals." },
    { "time-normalised", PETRI_FIGURE_WALL, PETRI_OVER_BEST, "Wall time, normalised",
      "Wall time / best", "Wall time over the least that any combination took on that workload." },
    { "cpu-normalised", PETRI_FIGURE_CPU, PETRI_OVER_BEST, "Processor time, normalised",
      "Processor time / best",
      "The time of all threads, over the least that any combination took on that workload." },
    { "overhead", PETRI_FIGURE_WALL, PETRI_OVER_DISTILLED, "Lower-bound overhead in wall time",
      "Wall time / distilled",
      "The distilled time is the least time outside pauses that any collector reached, in any "
      "heap, "
      "with all else the same. Memory management costs at least the part above 1." },
    { "cpu-overhead", PETRI_FIGURE_CPU, PETRI_OVER_DISTILLED,
      "Lower-bound overhead in processor time", "Processor time / distilled",
      "The same bound for the time of all threads, in which concurrent collection shows." },
    { "throughput", PETRI_FIGURE_WALL, PETRI_OVER_WALL_TIME, "Throughput",
      "Time outside pauses (%)",
      "Time outside pauses over total time. Concurrent collection counts as the program's time." },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (recipes); i++)
    if (recipes[i].yardstick != PETRI_OVER_BEST
        || layout->groups->len > layout->summary->workload_count)
      draw (layout, &recipes[i], plots);
}

void
petri_plot_counts (const PetriLayout *layout, GPtrArray *plots)
{
  static const Recipe recipes[] = {
    { "min-heap", PETRI_FIGURE_MIN_HEAP, PETRI_OVER_NOTHING, NULL, NULL,
      "The least heap in which the workload runs with each collector." },
    { "copied", PETRI_FIGURE_COPIED, PETRI_OVER_NOTHING, "Bytes copied", NULL,
      "All that collections moved, promoted objects included." },
    { "promoted", PETRI_FIGURE_PROMOTED, PETRI_OVER_NOTHING, "Bytes promoted", NULL,
      "What moved from the young generation to the old." },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (recipes); i++)
    draw (layout, &recipes[i], plots);
}

static gboolean
is_taken (const GPtrArray *plots, const char *name)
{
  for (guint i = 0; i < plots->len; i++)
    if (g_ascii_strcasecmp (((PetriPlot *) plots->pdata[i])->name, name) == 0)
      return TRUE;
  return g_str_has_suffix (name, "-summary");
}

void
petri_plot_further_figures (const PetriLayout *layout, GPtrArray *plots)
{
  const GArray *figures = layout->summary->further_figures;

  for (guint i = 0; i < figures->len; i++)
    {
      int figure = g_array_index (figures, int, i);
      /* A user chose the column's name, and it goes into a script and the names of files. */
      g_autoptr (GString) name = g_string_new (petri_figure_get_name (figure));
      g_string_truncate (name, 100);
      g_strcanon (name->str, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-", '_');
      if (name->str[0] == '-')
        name->str[0] = '_';
      while (is_taken (plots, name->str))
        g_string_append_c (name, '_');
      draw (layout,
            &(Recipe){ name->str, figure, .caption = "The mean of this column of runs.csv." },
            plots);
    }
}
