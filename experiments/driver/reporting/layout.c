/* Gives the axes their roles. */
#include "layout.h"

#include "running/syntax.h"
#include "words.h"

#include <math.h>

#define MOST_LINES_IN_A_PANEL 6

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

/* Setups are things of different kinds, even if they are named 8, 17 and 25. */
static gboolean
can_be_swept (const PetriLayout *self, int axis)
{
  const PetriSummary *summary = self->summary;
  if (axis < 0 || self->roles[axis] != PETRI_ROLE_SERIES
      || axis == petri_summary_find_axis (summary, "setup"))
    return FALSE;
  for (guint i = 0; i < summary->groups->len; i++)
    if (isnan (read_quantity (((PetriGroup *) summary->groups->pdata[i])->labels[axis])))
      return FALSE;
  return TRUE;
}

static void
choose_sweep (PetriLayout *self)
{
  int axis = MAX (petri_summary_find_axis (self->summary, "heap.size"),
                  petri_summary_find_axis (self->summary, "heap.max-size"));

  self->sweeps_heap = can_be_swept (self, axis);
  if (!self->sweeps_heap)
    axis = (int) self->summary->axis_count - 1;
  while (axis >= 0 && !can_be_swept (self, axis))
    axis--;
  self->sweep_axis = axis;
  if (axis >= 0)
    self->roles[axis] = PETRI_ROLE_SWEEP;
}

static gint
compare_steps (gconstpointer one, gconstpointer other, gpointer layout)
{
  double a = petri_layout_locate (layout, *(PetriGroup *const *) one);
  double b = petri_layout_locate (layout, *(PetriGroup *const *) other);
  return (a > b) - (a < b);
}

static void
list_steps (PetriLayout *self)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  guint multiples = 0;

  for (guint i = 0; self->sweep_axis >= 0 && i < self->summary->groups->len; i++)
    {
      PetriGroup *group = self->summary->groups->pdata[i];
      if (!g_hash_table_add (seen, group->labels[self->sweep_axis]))
        continue;
      g_ptr_array_add (self->steps, group);
      multiples += petri_parse_multiple (group->labels[self->sweep_axis]) > 0;
    }
  self->mixes_units = self->sweeps_heap && multiples > 0 && multiples < self->steps->len;
  g_ptr_array_sort_with_data (self->steps, compare_steps, self);
}

static guint
count_series (const PetriLayout *self)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < self->groups->len; i++)
    g_hash_table_add (names,
                      petri_layout_name (self, ((PetriGroup *) self->groups->pdata[i])->labels,
                                         PETRI_ROLE_SERIES));
  return g_hash_table_size (names);
}

/* The axis with the fewest values splits a crowded panel, if another is left to name the series. */
static void
choose_split (PetriLayout *self)
{
  guint candidates = 0, fewest = G_MAXUINT, chosen = 0;

  for (guint axis = 0; axis < self->summary->axis_count; axis++)
    if (self->roles[axis] == PETRI_ROLE_SERIES)
      {
        guint count = petri_summary_count_values (self->summary, axis);
        candidates++;
        chosen = count < fewest ? axis : chosen;
        fewest = MIN (count, fewest);
      }
  if (candidates > 1 && count_series (self) > MOST_LINES_IN_A_PANEL)
    {
      self->roles[chosen] = PETRI_ROLE_SPLIT;
      self->split_count = fewest;
    }
}

static gint
compare_workloads (gconstpointer one, gconstpointer other)
{
  return (gint) (*(PetriGroup *const *) one)->workload
         - (gint) (*(PetriGroup *const *) other)->workload;
}

PetriLayout *
petri_layout_new (const PetriSummary *summary)
{
  PetriLayout *self = g_new (PetriLayout, 1);

  *self = (PetriLayout){ summary, g_new0 (PetriRole, summary->axis_count + 1), g_ptr_array_new (),
                         1, .steps = g_ptr_array_new () };
  for (guint axis = 0; axis < summary->axis_count; axis++)
    if ((int) axis == summary->workload_axis)
      self->roles[axis] = PETRI_ROLE_WORKLOAD;
    else if (petri_summary_count_values (summary, axis) > 1)
      self->roles[axis] = PETRI_ROLE_SERIES;
  for (guint i = 0; i < summary->groups->len; i++)
    if (!petri_group_is_unsupported (summary->groups->pdata[i]))
      g_ptr_array_add (self->groups, summary->groups->pdata[i]);
  g_ptr_array_sort (self->groups, compare_workloads);

  choose_sweep (self);
  list_steps (self);
  choose_split (self);
  return self;
}

void
petri_layout_free (PetriLayout *self)
{
  g_free (self->roles);
  g_ptr_array_unref (self->groups);
  g_ptr_array_unref (self->steps);
  g_free (self);
}

char *
petri_layout_name (const PetriLayout *self, char **labels, PetriRole roles)
{
  GString *name = g_string_new (NULL);

  for (PetriRole role = PETRI_ROLE_WORKLOAD; role <= PETRI_ROLE_SWEEP; role <<= 1)
    for (guint axis = 0; axis < self->summary->axis_count; axis++)
      if (self->roles[axis] & role & roles)
        {
          const char *label = labels[axis];
          const char *key = strrchr (self->summary->results->varied_names[axis], '.');
          gboolean is_bare = key != NULL
                             && (strspn (label, "0123456789") == strlen (label)
                                 || g_str_equal (label, "true") || g_str_equal (label, "false"));
          g_string_append_printf (name, "%s%s%s%s", name->len > 0 ? ", " : "",
                                  is_bare ? key + 1 : "", is_bare ? " " : "", label);
        }
  return g_string_free (name, FALSE);
}

double
petri_layout_locate (const PetriLayout *self, const PetriGroup *group)
{
  double heap = ((PetriRow *) group->rows->pdata[0])->figures[PETRI_FIGURE_HEAP];
  return self->mixes_units && isfinite (heap) ? heap
                                              : read_quantity (group->labels[self->sweep_axis]);
}

const char *
petri_layout_get_step (const PetriLayout *self, guint step)
{
  return ((PetriGroup *) self->steps->pdata[step])->labels[self->sweep_axis];
}

gboolean
petri_layout_is_at (const PetriLayout *self, char **labels, guint step)
{
  return self->sweep_axis < 0
         || g_str_equal (labels[self->sweep_axis], petri_layout_get_step (self, step));
}

guint
petri_layout_get_middle_step (const PetriLayout *self)
{
  return (MAX (self->steps->len, 1) - 1) / 2;
}

void
petri_layout_label_sweep (const PetriLayout *self, PetriPlot *plot)
{
  double least = petri_layout_locate (self, self->steps->pdata[0]);
  double most = petri_layout_locate (self, self->steps->pdata[self->steps->len - 1]);
  g_autofree char *name =
      petri_setting_describe (self->summary->results->varied_names[self->sweep_axis]);
  gboolean has_multiples =
      !self->mixes_units && petri_parse_multiple (petri_layout_get_step (self, 0)) > 0;

  plot->x_label = g_strconcat (name, has_multiples ? " (times the minimum heap)" : "", NULL);
  plot->has_log_x = !self->mixes_units && least > 0 && most >= 16 * least;
}

void
petri_layout_name_series (const PetriLayout *self, PetriPlot *plot, PetriRole roles)
{
  for (guint i = 0; i < self->groups->len; i++)
    {
      g_autofree char *name =
          petri_layout_name (self, ((PetriGroup *) self->groups->pdata[i])->labels, roles);
      petri_plot_name_series (plot, name);
    }
}

void
petri_layout_note_failures (const PetriLayout *self, PetriPlot *plot, const PetriGroup *group)
{
  g_autofree char *failures = petri_group_describe_failures (group);
  if (*failures == '\0')
    return;

  g_autofree char *name = petri_layout_name (self, group->labels, ~0);
  g_autofree char *note =
      *name != '\0' ? g_strdup_printf ("%s (%s)", name, failures) : g_strdup (failures);
  petri_plot_note (plot, note);
}
