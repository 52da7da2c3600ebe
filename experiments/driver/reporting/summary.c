/* Groups runs by combination, and pairs each group with its baseline. */
#include "summary.h"

#include "files.h"
#include "running/lock.h"
#include "running/metrics.h"

#include <math.h>

static void
free_group (gpointer data)
{
  PetriGroup *group = data;
  g_ptr_array_unref (group->rows);
  g_free (group);
}

static void
free_contender (gpointer data)
{
  PetriContender *contender = data;
  g_free (contender->labels);
  g_ptr_array_unref (contender->groups);
  g_free (contender);
}

const PetriGroup *
petri_summary_find (const PetriSummary *self, char **labels)
{
  g_autofree char *key = g_strjoinv ("\n", labels);
  return g_hash_table_lookup (self->groups_by_key, key);
}

static void
add_row (PetriSummary *self, PetriRow *row)
{
  PetriGroup *group = (PetriGroup *) petri_summary_find (self, row->labels);
  if (group == NULL)
    {
      group = g_new0 (PetriGroup, 1);
      group->labels = row->labels;
      group->rows = g_ptr_array_new ();
      group->index = self->groups->len;
      g_ptr_array_add (self->groups, group);
      g_hash_table_insert (self->groups_by_key, g_strjoinv ("\n", row->labels), group);
    }
  g_ptr_array_add (group->rows, row);
  group->counts[row->status]++;
}

int
petri_summary_find_axis (const PetriSummary *self, const char *name)
{
  return petri_find_name ((const char *const *) self->results->varied_names, self->axis_count,
                          name);
}

guint
petri_summary_count_values (const PetriSummary *self, guint axis)
{
  g_autoptr (GHashTable) values = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; i < self->groups->len; i++)
    g_hash_table_add (values, ((PetriGroup *) self->groups->pdata[i])->labels[axis]);
  return g_hash_table_size (values);
}

gboolean
petri_summary_has_figure (const PetriSummary *self, int figure)
{
  for (guint i = 0; i < self->results->rows->len; i++)
    if (isfinite (petri_row_get (self->results->rows->pdata[i], figure)))
      return TRUE;
  return FALSE;
}

gboolean
petri_summary_has_positive (const PetriSummary *self, int figure)
{
  for (guint i = 0; i < self->results->rows->len; i++)
    if (petri_row_get (self->results->rows->pdata[i], figure) > 0)
      return TRUE;
  return FALSE;
}

/* A new list of the same strings. */
static char **
copy_labels (const PetriSummary *self, const PetriGroup *group)
{
  return g_memdup2 (group->labels, (self->axis_count + 1) * sizeof (char *));
}

static void
gather_contenders (PetriSummary *self)
{
  g_autoptr (GHashTable) workloads = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < self->groups->len; i++)
    {
      PetriGroup *group = self->groups->pdata[i];
      char *workload = self->workload_axis >= 0 ? group->labels[self->workload_axis] : "";
      if (!g_hash_table_contains (workloads, workload))
        g_hash_table_insert (workloads, workload, GUINT_TO_POINTER (self->workload_count++));
      group->workload = GPOINTER_TO_UINT (g_hash_table_lookup (workloads, workload));

      g_autofree char **labels = copy_labels (self, group);
      if (self->workload_axis >= 0)
        labels[self->workload_axis] = PETRI_MEAN_LABEL;
      g_autofree char *key = g_strjoinv ("\n", labels);
      PetriContender *contender = g_hash_table_lookup (by_key, key);
      if (contender == NULL)
        {
          contender = g_new (PetriContender, 1);
          *contender = (PetriContender){ g_steal_pointer (&labels), g_ptr_array_new () };
          g_ptr_array_add (self->contenders, contender);
          g_hash_table_insert (by_key, g_steal_pointer (&key), contender);
        }
      g_ptr_array_add (contender->groups, group);
    }
}

/* With no baseline named, it is the first setup, the first collector, or the first of the last
 * axis. */
static int
choose_usual_axis (const PetriSummary *self)
{
  int preferred[] = { petri_summary_find_axis (self, "setup"),
                      petri_summary_find_axis (self, "heap.collector") };
  for (gsize i = 0; i < G_N_ELEMENTS (preferred); i++)
    if (preferred[i] >= 0 && petri_summary_count_values (self, preferred[i]) > 1)
      return preferred[i];
  for (int axis = (int) self->axis_count - 1; axis >= 0; axis--)
    if (axis != self->workload_axis && petri_summary_count_values (self, axis) > 1)
      return axis;
  return -1;
}

char **
petri_baseline_split (const char *text)
{
  g_autofree char *bare = petri_text_unquote (text);
  return petri_axis_split (bare);
}

/* Puts the value that @text names in its axis's place in @chosen. */
static gboolean
find_named_value (const PetriSummary *self, const char *text, char **chosen)
{
  for (guint axis = 0; axis < self->axis_count; axis++)
    for (guint i = 0; i < self->groups->len && chosen[axis] == NULL; i++)
      {
        char *label = ((PetriGroup *) self->groups->pdata[i])->labels[axis];
        if (petri_baseline_matches (text, self->results->varied_names[axis], label))
          {
            chosen[axis] = label;
            return TRUE;
          }
      }
  return FALSE;
}

/* @chosen has a label for each axis that the baseline fixes, and NULL for the others. */
static void
pair_with_baseline (PetriSummary *self, char **chosen)
{
  g_autoptr (GString) name = g_string_new (NULL);

  for (guint axis = 0; axis < self->axis_count; axis++)
    if (chosen[axis] != NULL)
      g_string_append_printf (name, "%s%s = %s", name->len > 0 ? ", " : "",
                              self->results->varied_names[axis], chosen[axis]);
  if (name->len == 0)
    return;

  self->baseline = g_strdup (name->str);
  for (guint i = 0; i < self->groups->len; i++)
    {
      PetriGroup *group = self->groups->pdata[i];
      g_autofree char **labels = copy_labels (self, group);
      for (guint axis = 0; axis < self->axis_count; axis++)
        labels[axis] = chosen[axis] != NULL ? chosen[axis] : labels[axis];
      group->baseline = petri_summary_find (self, labels);
    }
}

static void
choose_baseline (PetriSummary *self)
{
  const PetriConfigEntry *named = petri_config_find (self->lock, "experiment.baseline");
  int usual_axis = named == NULL ? choose_usual_axis (self) : -1;
  g_autofree char **chosen = g_new0 (char *, self->axis_count + 1);

  if (usual_axis >= 0)
    chosen[usual_axis] = ((PetriGroup *) self->groups->pdata[0])->labels[usual_axis];
  if (named != NULL && !find_named_value (self, named->text, chosen))
    {
      g_auto (GStrv) parts = petri_baseline_split (named->text);
      for (guint i = 0; i < self->axis_count && parts[i] != NULL; i++)
        find_named_value (self, parts[i], chosen);
    }
  pair_with_baseline (self, chosen);
}

gboolean
petri_figures_parse (const PetriConfig *config, GArray *figures, GError **error)
{
  const PetriConfigEntry *entry = petri_config_find (config, "experiment.figures");
  g_auto (GStrv) names = g_strsplit_set (entry != NULL ? entry->text : "", " \t,'\"", -1);

  for (char **name = names; *name != NULL && figures->len < PETRI_FIGURE_COUNT; name++)
    {
      int figure = petri_figure_from_name (*name);
      if (petri_config_may_give_column (config, *name))
        g_array_append_val (figures, figure);
      else if (**name != '\0')
        {
          g_autofree char *hint = petri_text_suggest (*name, petri_figure_names);
          return petri_config_fail (error, entry->origin, "runs.csv has no column %s%s", *name,
                                    hint);
        }
    }
  return TRUE;
}

PetriSummary *
petri_summary_read (const char *folder, GError **error)
{
  g_autofree char *lock = g_build_filename (folder, PETRI_LOCK_FILE, NULL);
  PetriResults *results = petri_results_read (folder, PETRI_RESULTS_FILE, error);
  if (results == NULL)
    return NULL;

  g_autoptr (PetriSummary) self = g_new (PetriSummary, 1);
  *self = (PetriSummary){
    .folder = petri_path_resolve (folder),
    .lock = petri_config_new (),
    .results = results,
    .axis_count = g_strv_length (results->varied_names),
    .groups = g_ptr_array_new_with_free_func (free_group),
    .groups_by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .contenders = g_ptr_array_new_with_free_func (free_contender),
    .further_figures = g_array_new (FALSE, FALSE, sizeof (int)),
  };
  if ((g_file_test (lock, G_FILE_TEST_IS_REGULAR)
       && !petri_config_read_file (self->lock, lock, error))
      || !petri_figures_parse (self->lock, self->further_figures, error))
    return NULL;

  petri_results_sort (results);
  for (guint i = 0; i < results->rows->len; i++)
    add_row (self, results->rows->pdata[i]);
  self->workload_axis = petri_summary_find_axis (self, "workload");
  gather_contenders (self);
  choose_baseline (self);
  return g_steal_pointer (&self);
}

void
petri_summary_free (PetriSummary *self)
{
  g_free (self->folder);
  petri_config_free (self->lock);
  petri_results_free (self->results);
  g_ptr_array_unref (self->groups);
  g_hash_table_unref (self->groups_by_key);
  g_ptr_array_unref (self->contenders);
  g_free (self->baseline);
  g_array_unref (self->further_figures);
  g_free (self);
}

double
petri_measure_figure (const PetriRow *row, int figure)
{
  return petri_row_get (row, figure);
}

GArray *
petri_group_collect (const PetriGroup *self, PetriMeasure measure, int argument)
{
  GArray *values = g_array_new (FALSE, FALSE, sizeof (double));
  for (guint i = 0; self != NULL && i < self->rows->len; i++)
    {
      const PetriRow *row = self->rows->pdata[i];
      double value = measure (row, argument);
      if (row->status == PETRI_STATUS_OK && isfinite (value))
        g_array_append_val (values, value);
    }
  return values;
}

PetriEstimate
petri_group_estimate (const PetriGroup *self, PetriMeasure measure, int argument)
{
  g_autoptr (GArray) values = petri_group_collect (self, measure, argument);
  return petri_estimate_mean ((double *) values->data, values->len);
}

PetriEstimate
petri_group_compare (const PetriGroup *self, int figure)
{
  g_autoptr (GArray) own = petri_group_collect (self, petri_measure_figure, figure);
  g_autoptr (GArray) baseline = petri_group_collect (self->baseline, petri_measure_figure, figure);
  return petri_estimate_ratio ((double *) own->data, own->len, (double *) baseline->data,
                               baseline->len);
}

char *
petri_group_describe_failures (const PetriGroup *self)
{
  GString *text = g_string_new (NULL);
  for (guint status = PETRI_STATUS_OK + 1; status < PETRI_STATUS_COUNT; status++)
    if (self->counts[status] > 0)
      g_string_append_printf (text, "%s%u %s", text->len > 0 ? ", " : "", self->counts[status],
                              petri_status_names[status]);
  return g_string_free (text, FALSE);
}

gboolean
petri_group_is_unsupported (const PetriGroup *self)
{
  return self->counts[PETRI_STATUS_UNSUPPORTED] == self->rows->len;
}

gboolean
petri_contender_is_unsupported (const PetriContender *self)
{
  for (guint i = 0; i < self->groups->len; i++)
    if (!petri_group_is_unsupported (self->groups->pdata[i]))
      return FALSE;
  return TRUE;
}

char *
petri_summary_find_run (const PetriSummary *self, const PetriRow *row)
{
  return row->id != NULL && strchr (row->id, '/') == NULL
             ? g_build_filename (self->folder, "runs", row->id, NULL)
             : NULL;
}
