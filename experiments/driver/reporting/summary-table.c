/* The summary as tables for people. */
#include "summary-table.h"

#include "pooled-pauses.h"
#include "quantity.h"
#include "words.h"

#include <math.h>

const char *const petri_table_names[PETRI_TABLE_COUNT + 1] = { "means",  "geometric-means",
                                                               "ratios", "bounds",
                                                               "pauses", "min-heaps" };
const char *const petri_table_titles[PETRI_TABLE_COUNT] = {
  "Means",
  "Geometric means over the workloads",
  "Ratios to the baseline",
  "Lower-bound overheads",
  "Pauses",
  "Minimum heaps",
};

typedef struct
{
  const PetriLayout *layout;
  const PetriSummary *summary;
  const GPtrArray *pauses;
  gboolean in_words;
  PetriTable *table;
} Builder;

static gboolean
has_deterministic_runs (const PetriSummary *self)
{
  return petri_summary_has_positive (self, PETRI_FIGURE_DETERMINISTIC);
}

static void
add_figure (GArray *figures, const PetriSummary *self, int figure)
{
  for (guint i = 0; i < figures->len; i++)
    if (g_array_index (figures, int, i) == figure)
      return;
  if (petri_summary_has_figure (self, figure))
    g_array_append_val (figures, figure);
}

static GArray *
choose_figures (const PetriSummary *self)
{
  static const int usual[] = { PETRI_FIGURE_WALL,        PETRI_FIGURE_CPU,
                               PETRI_FIGURE_COLLECTIONS, PETRI_FIGURE_PAUSE_SUM,
                               PETRI_FIGURE_PAUSE_MAX,   PETRI_FIGURE_TAIL_LATENCY };
  GArray *figures = g_array_new (FALSE, FALSE, sizeof (int));

  for (gsize i = 0; i < G_N_ELEMENTS (usual); i++)
    add_figure (figures, self, usual[i]);
  for (int figure = PETRI_FIGURE_ALLOCATED;
       figure <= PETRI_FIGURE_PROMOTED && has_deterministic_runs (self); figure++)
    add_figure (figures, self, figure);
  for (guint i = 0; i < self->further_figures->len; i++)
    add_figure (figures, self, g_array_index (self->further_figures, int, i));
  return figures;
}

static void
add_column (const Builder *self, const char *name, const char *words, gboolean is_numeric)
{
  petri_table_add_column (self->table, self->in_words ? words : name, is_numeric);
}

static void
add_figure_column (const Builder *self, int figure)
{
  g_autofree char *words = petri_figure_describe (figure);
  add_column (self, petri_figure_get_name (figure), words, TRUE);
}

/* These two leave out the axis numbered @skipped, which may be -1. */
static void
add_label_columns (const Builder *self, int skipped)
{
  for (int axis = 0; axis < (int) self->summary->axis_count; axis++)
    {
      const char *name = self->summary->results->varied_names[axis];
      g_autofree char *words = petri_setting_describe (name);
      if (axis != skipped)
        add_column (self, name, words, FALSE);
    }
}

static void
add_labels (const Builder *self, char **labels, int skipped)
{
  for (int axis = 0; labels[axis] != NULL; axis++)
    if (axis != skipped)
      petri_table_add (self->table, "%s", labels[axis]);
}

static void
add_mean (const Builder *self, PetriEstimate mean, int figure)
{
  mean = petri_estimate_scale (mean, self->in_words ? petri_figure_get_words (figure).factor : 1);
  gboolean is_time = g_str_has_suffix (petri_figure_get_name (figure), "_ms");
  int decimals = fabs (mean.value) < 100 && (mean.value != floor (mean.value) || is_time)
                     ? petri_count_decimals (mean.value, 1)
                     : 0;

  if (!isfinite (mean.value))
    petri_table_add (self->table, "-");
  else if (figure == PETRI_FIGURE_WALL && isfinite (mean.high))
    petri_table_add (self->table, "%.*f ±%.*f", decimals, mean.value, decimals,
                     mean.high - mean.value);
  else
    petri_table_add (self->table, "%.*f", decimals, mean.value);
}

static char *
format_ratio (PetriEstimate ratio)
{
  int decimals = ratio.value >= 10 ? 1 : petri_count_decimals (ratio.value, 2);

  if (!isfinite (ratio.value))
    return g_strdup ("-");
  if (!(ratio.low < ratio.high))
    return g_strdup_printf ("%.*f", decimals, ratio.value);
  return g_strdup_printf ("%.*f (%.*f to %.*f)", decimals, ratio.value, decimals, ratio.low,
                          decimals, ratio.high);
}

static void
add_ratio (const Builder *self, PetriEstimate ratio)
{
  g_autofree char *text = format_ratio (ratio);
  petri_table_add (self->table, "%s", text);
}

static void
add_judged_ratio (const Builder *self, const PetriGroup *group)
{
  PetriEstimate ratio = petri_group_compare (group, PETRI_FIGURE_WALL);
  g_autofree char *text = format_ratio (ratio);

  if (!isfinite (ratio.value))
    petri_table_add (self->table, "-");
  else if (group->baseline == group)
    petri_table_add (self->table, "baseline");
  else
    petri_table_add (self->table, "%s%s", text,
                     !isfinite (ratio.low)                 ? ", noise unknown"
                     : petri_ratio_is_within_noise (ratio) ? ", within noise"
                                                           : "");
}

static void
tabulate_means (const Builder *self)
{
  g_autoptr (GArray) figures = choose_figures (self->summary);

  add_label_columns (self, -1);
  add_column (self, "runs", "Runs", FALSE);
  for (guint i = 0; i < figures->len; i++)
    add_figure_column (self, g_array_index (figures, int, i));
  if (self->summary->baseline != NULL)
    add_column (self, "wall time ratio", "Wall time ratio", FALSE);

  for (guint i = 0; i < self->summary->groups->len; i++)
    {
      const PetriGroup *group = self->summary->groups->pdata[i];
      g_autofree char *failures = petri_group_describe_failures (group);
      add_labels (self, group->labels, -1);
      if (group->counts[PETRI_STATUS_OK] == 0)
        petri_table_add (self->table, "%s", failures);
      else
        petri_table_add (self->table, "%u ok%s%s", group->counts[PETRI_STATUS_OK],
                         *failures != '\0' ? ", " : "", failures);
      for (guint column = 0; column < figures->len; column++)
        {
          int figure = g_array_index (figures, int, column);
          add_mean (self, petri_group_estimate (group, petri_measure_figure, figure), figure);
        }
      if (self->summary->baseline != NULL)
        add_judged_ratio (self, group);
    }
}

/* A row of quantities for each combination that has runs. */
static void
add_group_rows (const Builder *self, const GPtrArray *quantities, gboolean skips_baselines)
{
  for (guint i = 0; i < self->summary->groups->len; i++)
    {
      const PetriGroup *group = self->summary->groups->pdata[i];
      if (group->counts[PETRI_STATUS_OK] == 0 || (skips_baselines && group->baseline == group))
        continue;
      add_labels (self, group->labels, -1);
      for (guint column = 0; column < quantities->len; column++)
        add_ratio (self, petri_quantity_estimate (quantities->pdata[column], group));
    }
}

static void
add_contender_rows (const Builder *self, const GPtrArray *quantities, int skipped)
{
  for (guint i = 0; self->summary->workload_count > 1 && i < self->summary->contenders->len; i++)
    {
      const PetriContender *contender = self->summary->contenders->pdata[i];
      if (petri_contender_is_unsupported (contender))
        continue;
      add_labels (self, contender->labels, skipped);
      for (guint column = 0; column < quantities->len; column++)
        add_ratio (self, petri_quantity_average (quantities->pdata[column], contender));
    }
}

static GPtrArray *
add_ratio_columns (const Builder *self)
{
  GPtrArray *quantities = petri_quantities_new ();
  g_autoptr (GArray) figures = choose_figures (self->summary);

  for (guint i = 0; i < figures->len; i++)
    {
      int figure = g_array_index (figures, int, i);
      g_ptr_array_add (quantities, petri_quantity_new (self->summary, figure, PETRI_OVER_BASELINE));
      add_column (self, petri_figure_get_name (figure), petri_figure_get_words (figure).name,
                  FALSE);
    }
  return quantities;
}

static void
tabulate_geometric_means (const Builder *self)
{
  add_label_columns (self, self->summary->workload_axis);
  g_autoptr (GPtrArray) quantities = add_ratio_columns (self);
  if (self->summary->baseline != NULL)
    add_contender_rows (self, quantities, self->summary->workload_axis);
}

static void
tabulate_ratios (const Builder *self)
{
  add_label_columns (self, -1);
  g_autoptr (GPtrArray) quantities = add_ratio_columns (self);
  if (self->summary->baseline != NULL)
    add_group_rows (self, quantities, TRUE);
}

static void
tabulate_bounds (const Builder *self)
{
  g_autoptr (GPtrArray) bounds = petri_quantities_new ();

  add_label_columns (self, -1);
  add_column (self, "overhead", "Wall time", FALSE);
  add_column (self, "cpu_overhead", "Processor time", FALSE);
  if (!petri_summary_has_figure (self->summary, PETRI_FIGURE_PAUSE_SUM))
    return;
  for (int figure = PETRI_FIGURE_WALL; figure <= PETRI_FIGURE_CPU; figure++)
    g_ptr_array_add (bounds, petri_quantity_new (self->summary, figure, PETRI_OVER_DISTILLED));
  add_group_rows (self, bounds, FALSE);
  add_contender_rows (self, bounds, -1);
}

static void
tabulate_pauses (const Builder *self)
{
  add_label_columns (self, -1);
  add_column (self, "pauses", "Pauses", TRUE);
  for (guint level = 0; level < PETRI_PAUSE_LEVELS; level++)
    add_figure_column (self, petri_pause_levels[level].figure);

  for (guint i = 0; i < self->summary->groups->len; i++)
    {
      const GArray *pauses = self->pauses->pdata[i];
      if (pauses->len == 0)
        continue;
      add_labels (self, ((PetriGroup *) self->summary->groups->pdata[i])->labels, -1);
      petri_table_add (self->table, "%u", pauses->len);
      for (guint level = 0; level < PETRI_PAUSE_LEVELS; level++)
        add_mean (
            self,
            (PetriEstimate){ petri_pooled_percentile (pauses, petri_pause_levels[level].percent) },
            petri_pause_levels[level].figure);
    }
}

static void
tabulate_min_heaps (const Builder *self)
{
  const PetriLayout *layout = self->layout;
  int skipped = layout->sweeps_heap ? layout->sweep_axis : -1;

  add_label_columns (self, skipped);
  add_figure_column (self, PETRI_FIGURE_MIN_HEAP);
  for (guint i = 0; i < layout->groups->len; i++)
    {
      const PetriGroup *group = layout->groups->pdata[i];
      double bytes = ((PetriRow *) group->rows->pdata[0])->figures[PETRI_FIGURE_MIN_HEAP];
      if (!isfinite (bytes) || (skipped >= 0 && !petri_layout_is_at (layout, group->labels, 0)))
        continue;
      add_labels (self, group->labels, skipped);
      add_mean (self, (PetriEstimate){ bytes }, PETRI_FIGURE_MIN_HEAP);
    }
}

PetriTable *
petri_summary_tabulate (const PetriLayout *layout, const GPtrArray *pauses, PetriTableKind kind,
                        gboolean in_words)
{
  static void (*const builders[PETRI_TABLE_COUNT]) (const Builder *) = {
    tabulate_means,  tabulate_geometric_means, tabulate_ratios,
    tabulate_bounds, tabulate_pauses,          tabulate_min_heaps,
  };
  Builder builder = { layout, layout->summary, pauses, in_words, petri_table_new () };

  builders[kind](&builder);
  return builder.table;
}

char *
petri_summary_explain (const PetriSummary *self, PetriTableKind kind)
{
  static const char *const explanations[PETRI_TABLE_COUNT] = {
    "Means of the runs that are ok, with 95% confidence intervals.",
    "Geometric means over the workloads, with 95% confidence intervals.",
    "Ratios of means, with 95% confidence intervals.",
    "Total time over the distilled time, with 95% confidence intervals.",
    "Percentiles of the pauses of all the runs that are ok, pooled.",
    "The least heap in which each combination runs.",
  };
  g_autoptr (GString) text = g_string_new (explanations[kind]);
  guint crowded = 0;

  for (guint i = 0; i < self->results->rows->len; i++)
    crowded += petri_row_was_crowded (self->results->rows->pdata[i]);

  if (self->baseline != NULL && kind <= PETRI_TABLE_RATIOS)
    g_string_append_printf (text, " Ratios are to %s.", self->baseline);
  if (kind == PETRI_TABLE_MEANS && has_deterministic_runs (self))
    g_string_append (text, " Deterministic runs have no pause times, as their clock is virtual, "
                           "and their threads ran one at a time.");
  if (crowded > 0 && kind != PETRI_TABLE_MIN_HEAPS)
    g_string_append_printf (text, " The machine was busy during %u of the runs.", crowded);
  return petri_text_make_printable (text->str);
}
