/* The summary as JSON, for scripts. */
#include "summary-table.h"

#include "pooled-pauses.h"
#include "quantity.h"

#include <math.h>

typedef struct
{
  const PetriSummary *summary;
  JsonBuilder *json;
  GArray *figures;   /* ints: those that any run has */
  GPtrArray *ratios; /* a PetriQuantity for each of them */
  GPtrArray *bounds; /* and for each of bound_names */
} Printer;

static const char *const bound_names[] = { "overhead", "cpu_overhead", "wall_over_best",
                                           "cpu_over_best" };

static void
add_number (JsonBuilder *json, const char *name, double value)
{
  json_builder_set_member_name (json, name);
  if (isfinite (value))
    json_builder_add_double_value (json, value);
  else
    json_builder_add_null_value (json);
}

static void
add_estimate (JsonBuilder *json, const char *name, PetriEstimate estimate)
{
  if (!isfinite (estimate.value))
    return;
  json_builder_begin_object (json_builder_set_member_name (json, name));
  add_number (json, "mean", estimate.value);
  add_number (json, "low", estimate.low);
  add_number (json, "high", estimate.high);
  json_builder_end_object (json);
}

static void
add_labels (const Printer *self, char **labels, int skipped)
{
  for (int axis = 0; labels[axis] != NULL; axis++)
    if (axis != skipped)
      json_builder_add_string_value (
          json_builder_set_member_name (self->json, self->summary->results->varied_names[axis]),
          labels[axis]);
}

static void
add_pauses (JsonBuilder *json, const GArray *pauses)
{
  json_builder_begin_object (json_builder_set_member_name (json, "pooled_pauses"));
  json_builder_add_int_value (json_builder_set_member_name (json, "count"), pauses->len);
  for (guint level = 0; level < PETRI_PAUSE_LEVELS; level++)
    add_number (json, petri_figure_get_name (petri_pause_levels[level].figure),
                petri_pooled_percentile (pauses, petri_pause_levels[level].percent));
  json_builder_end_object (json);
}

static void
add_ratios (const Printer *self, const PetriGroup *group)
{
  JsonBuilder *json = self->json;
  PetriEstimate wall = petri_group_compare (group, PETRI_FIGURE_WALL);

  add_estimate (json, "wall_ratio", wall);
  if (isfinite (wall.low))
    json_builder_add_boolean_value (json_builder_set_member_name (json, "within_noise"),
                                    petri_ratio_is_within_noise (wall));
  json_builder_begin_object (json_builder_set_member_name (json, "ratios"));
  for (guint i = 0; i < self->figures->len; i++)
    add_estimate (json, petri_figure_get_name (g_array_index (self->figures, int, i)),
                  petri_quantity_estimate (self->ratios->pdata[i], group));
  json_builder_end_object (json);
}

static void
add_group (const Printer *self, const PetriGroup *group, const GArray *pauses)
{
  JsonBuilder *json = json_builder_begin_object (self->json);

  add_labels (self, group->labels, -1);
  json_builder_begin_object (json_builder_set_member_name (json, "runs"));
  for (guint status = 0; status < PETRI_STATUS_COUNT; status++)
    if (group->counts[status] > 0)
      json_builder_add_int_value (json_builder_set_member_name (json, petri_status_names[status]),
                                  group->counts[status]);
  json_builder_end_object (json);

  for (guint i = 0; i < self->figures->len; i++)
    {
      int figure = g_array_index (self->figures, int, i);
      add_estimate (json, petri_figure_get_name (figure),
                    petri_group_estimate (group, petri_measure_figure, figure));
    }
  for (guint i = 0; i < self->bounds->len; i++)
    add_estimate (json, bound_names[i], petri_quantity_estimate (self->bounds->pdata[i], group));
  if (group->baseline != NULL && group->baseline != group)
    add_ratios (self, group);
  if (pauses->len > 0)
    add_pauses (json, pauses);
  json_builder_end_object (json);
}

static void
add_contender (const Printer *self, const PetriContender *contender)
{
  JsonBuilder *json = json_builder_begin_object (self->json);

  add_labels (self, contender->labels, self->summary->workload_axis);
  for (guint i = 0; i < self->bounds->len; i++)
    add_estimate (json, bound_names[i], petri_quantity_average (self->bounds->pdata[i], contender));
  json_builder_begin_object (json_builder_set_member_name (json, "ratios"));
  for (guint i = 0; i < self->figures->len; i++)
    add_estimate (json, petri_figure_get_name (g_array_index (self->figures, int, i)),
                  petri_quantity_average (self->ratios->pdata[i], contender));
  json_builder_end_object (json_builder_end_object (json));
}

static void
add_figure (const Printer *self, int figure)
{
  if (!petri_summary_has_figure (self->summary, figure))
    return;
  g_array_append_val (self->figures, figure);
  g_ptr_array_add (self->ratios, petri_quantity_new (self->summary, figure, PETRI_OVER_BASELINE));
}

void
petri_summary_print_json (const PetriSummary *self, const GPtrArray *pauses, PetriTableKind kind)
{
  g_autoptr (JsonBuilder) json = json_builder_new ();
  g_autoptr (GArray) figures = g_array_new (FALSE, FALSE, sizeof (int));
  g_autoptr (GPtrArray) ratios = petri_quantities_new ();
  g_autoptr (GPtrArray) bounds = petri_quantities_new ();
  Printer printer = { self, json, figures, ratios, bounds };

  for (int figure = 0; figure < PETRI_FIGURE_COUNT; figure++)
    add_figure (&printer, figure);
  for (guint i = 0; i < self->results->extra_figures->len; i++)
    add_figure (&printer, g_array_index (self->results->extra_figures, int, i));
  for (guint i = 0; i < G_N_ELEMENTS (bound_names); i++)
    g_ptr_array_add (bounds, petri_quantity_new (self, i % 2 ? PETRI_FIGURE_CPU : PETRI_FIGURE_WALL,
                                                 i < 2 ? PETRI_OVER_DISTILLED : PETRI_OVER_BEST));

  json_builder_begin_array (json);
  if (kind == PETRI_TABLE_GEOMETRIC_MEANS)
    for (guint i = 0; i < self->contenders->len; i++)
      add_contender (&printer, self->contenders->pdata[i]);
  else
    for (guint i = 0; i < self->groups->len; i++)
      add_group (&printer, self->groups->pdata[i], pauses->pdata[i]);
  petri_json_print (json_builder_end_array (json));
}
