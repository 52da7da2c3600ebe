/* The summary as a table for people, and as JSON for scripts. */
#include "summary.h"

#include <math.h>

static const PetriFigure usual_figures[] = { PETRI_FIGURE_WALL, PETRI_FIGURE_CPU,
                                             PETRI_FIGURE_COLLECTIONS, PETRI_FIGURE_PAUSE_SUM,
                                             PETRI_FIGURE_PAUSE_MAX };

static gboolean
is_within_noise (PetriEstimate ratio)
{
  return ratio.low <= 1 && 1 <= ratio.high;
}

static gboolean
has_deterministic_runs (const PetriSummary *self)
{
  for (guint i = 0; i < self->results->rows->len; i++)
    if (((PetriRow *) self->results->rows->pdata[i])->figures[PETRI_FIGURE_DETERMINISTIC] > 0)
      return TRUE;
  return FALSE;
}

static gboolean
has_figure (const PetriSummary *self, PetriFigure figure)
{
  for (guint i = 0; i < self->results->rows->len; i++)
    if (isfinite (((PetriRow *) self->results->rows->pdata[i])->figures[figure]))
      return TRUE;
  return FALSE;
}

static void
add_figure (GArray *figures, const PetriSummary *self, int figure)
{
  for (guint i = 0; i < figures->len; i++)
    if (g_array_index (figures, int, i) == figure)
      return;
  if (has_figure (self, figure))
    g_array_append_val (figures, figure);
}

static GArray *
choose_figures (const PetriSummary *self)
{
  GArray *figures = g_array_new (FALSE, FALSE, sizeof (int));
  for (gsize i = 0; i < G_N_ELEMENTS (usual_figures); i++)
    add_figure (figures, self, usual_figures[i]);
  for (int figure = PETRI_FIGURE_ALLOCATED;
       figure <= PETRI_FIGURE_PROMOTED && has_deterministic_runs (self); figure++)
    add_figure (figures, self, figure);
  for (guint i = 0; i < self->further_figures->len; i++)
    add_figure (figures, self, g_array_index (self->further_figures, int, i));
  return figures;
}

static void
add_mean (PetriTable *table, const PetriGroup *group, PetriFigure figure)
{
  PetriEstimate mean = petri_group_estimate (group, petri_measure_figure, figure);
  int decimals =
      mean.value < 100
      && (mean.value != floor (mean.value) || g_str_has_suffix (petri_figure_names[figure], "_ms"));

  if (!isfinite (mean.value))
    petri_table_add (table, "-");
  else if (figure == PETRI_FIGURE_WALL && isfinite (mean.high))
    petri_table_add (table, "%.*f ±%.*f", decimals, mean.value, decimals, mean.high - mean.value);
  else
    petri_table_add (table, "%.*f", decimals, mean.value);
}

static void
add_ratio (PetriTable *table, const PetriGroup *group)
{
  PetriEstimate ratio = petri_group_compare (group, PETRI_FIGURE_WALL);

  if (!isfinite (ratio.value))
    petri_table_add (table, "-");
  else if (group->baseline == group)
    petri_table_add (table, "baseline");
  else if (!isfinite (ratio.low))
    petri_table_add (table, "%.2f, noise unknown", ratio.value);
  else
    petri_table_add (table, "%.2f (%.2f to %.2f)%s", ratio.value, ratio.low, ratio.high,
                     is_within_noise (ratio) ? ", within noise" : "");
}

PetriTable *
petri_summary_tabulate (const PetriSummary *self)
{
  g_autoptr (GArray) figures = choose_figures (self);
  PetriTable *table = petri_table_new ();

  for (char **name = self->results->varied_names; *name != NULL; name++)
    petri_table_add_column (table, *name, FALSE);
  petri_table_add_column (table, "runs", FALSE);
  for (guint i = 0; i < figures->len; i++)
    petri_table_add_column (table, petri_figure_names[g_array_index (figures, int, i)], TRUE);
  if (self->baseline != NULL)
    petri_table_add_column (table, "wall time ratio", FALSE);

  for (guint i = 0; i < self->groups->len; i++)
    {
      const PetriGroup *group = self->groups->pdata[i];
      g_autofree char *failures = petri_group_describe_failures (group);
      for (char **label = group->labels; *label != NULL; label++)
        petri_table_add (table, "%s", *label);
      if (group->counts[PETRI_STATUS_OK] == 0)
        petri_table_add (table, "%s", failures);
      else
        petri_table_add (table, "%u ok%s%s", group->counts[PETRI_STATUS_OK],
                         *failures != '\0' ? ", " : "", failures);
      for (guint column = 0; column < figures->len; column++)
        add_mean (table, group, g_array_index (figures, int, column));
      if (self->baseline != NULL)
        add_ratio (table, group);
    }
  return table;
}

char *
petri_summary_explain (const PetriSummary *self)
{
  g_autoptr (GString) text =
      g_string_new ("Means of the runs that are ok, with 95% confidence intervals.");
  if (self->baseline != NULL)
    g_string_append_printf (text, " Ratios are to %s.", self->baseline);
  if (has_deterministic_runs (self))
    g_string_append (text, " Deterministic runs have no pause times, as their clock is virtual, "
                           "and their threads ran one at a time.");
  return petri_text_make_printable (text->str);
}

static void
add_json_number (JsonBuilder *json, const char *name, double value)
{
  json_builder_set_member_name (json, name);
  if (isfinite (value))
    json_builder_add_double_value (json, value);
  else
    json_builder_add_null_value (json);
}

static void
add_json_estimate (JsonBuilder *json, const char *name, PetriEstimate estimate)
{
  if (!isfinite (estimate.value))
    return;
  json_builder_begin_object (json_builder_set_member_name (json, name));
  add_json_number (json, "mean", estimate.value);
  add_json_number (json, "low", estimate.low);
  add_json_number (json, "high", estimate.high);
  json_builder_end_object (json);
}

static void
add_json_group (JsonBuilder *json, const PetriSummary *self, const PetriGroup *group)
{
  json_builder_begin_object (json);
  for (guint axis = 0; axis < self->axis_count; axis++)
    json_builder_add_string_value (
        json_builder_set_member_name (json, self->results->varied_names[axis]),
        group->labels[axis]);

  json_builder_begin_object (json_builder_set_member_name (json, "runs"));
  for (guint status = 0; status < PETRI_STATUS_COUNT; status++)
    if (group->counts[status] > 0)
      json_builder_add_int_value (json_builder_set_member_name (json, petri_status_names[status]),
                                  group->counts[status]);
  json_builder_end_object (json);

  for (int figure = 0; figure < PETRI_FIGURE_PAUSE_P50; figure++)
    add_json_estimate (json, petri_figure_names[figure],
                       petri_group_estimate (group, petri_measure_figure, figure));
  PetriEstimate ratio = petri_group_compare (group, PETRI_FIGURE_WALL);
  if (group->baseline != group)
    add_json_estimate (json, "wall_ratio", ratio);
  if (group->baseline != group && isfinite (ratio.low))
    json_builder_add_boolean_value (json_builder_set_member_name (json, "within_noise"),
                                    is_within_noise (ratio));
  json_builder_end_object (json);
}

void
petri_summary_print_json (const PetriSummary *self)
{
  g_autoptr (JsonBuilder) json = json_builder_new ();
  json_builder_begin_array (json);
  for (guint i = 0; i < self->groups->len; i++)
    add_json_group (json, self, self->groups->pdata[i]);
  petri_json_print (json_builder_end_array (json));
}
