/* An experiment at work on its results folder. */
#include "session.h"

#include "config-file.h"
#include "files.h"
#include "launch.h"
#include "lock.h"
#include "measure.h"
#include "min-heap.h"
#include "process.h"
#include "progress.h"
#include "slurm.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define RESULT_FILE "result.csv"

char *
petri_run_get_id (const PetriExperiment *experiment, guint run)
{
  int cell_width = g_snprintf (NULL, 0, "%u", experiment->cell_count);
  int repetition_width = g_snprintf (NULL, 0, "%u", experiment->runs);
  return g_strdup_printf ("%0*u-%0*u", cell_width, run / experiment->runs + 1, repetition_width,
                          run % experiment->runs + 1);
}

GArray *
petri_experiment_order_runs (const PetriExperiment *experiment)
{
  g_autoptr (GRand) random =
      g_rand_new_with_seed (petri_config_get (experiment->config, "experiment.seed")->number);
  GArray *order = g_array_new (FALSE, TRUE, sizeof (guint));

  g_array_set_size (order, experiment->cell_count * experiment->runs);
  for (guint repetition = 0; repetition < experiment->runs; repetition++)
    {
      guint *round = &g_array_index (order, guint, repetition * experiment->cell_count);
      for (guint cell = 0; cell < experiment->cell_count; cell++)
        {
          guint place = g_rand_int_range (random, 0, (gint32) cell + 1);
          round[cell] = round[place];
          round[place] = cell * experiment->runs + repetition;
        }
    }
  return order;
}

static PetriResults *
new_results (const PetriExperiment *experiment)
{
  char **names = g_new0 (char *, experiment->axes->len + 1);
  for (guint i = 0; i < experiment->axes->len; i++)
    names[i] = g_strdup (((PetriAxis *) experiment->axes->pdata[i])->name);
  return petri_results_new (names);
}

static PetriRow *
read_result (const PetriExperiment *experiment, const char *folder, guint run)
{
  g_autofree char *id = petri_run_get_id (experiment, run);
  g_autofree char *run_folder = g_build_filename (folder, "runs", id, NULL);
  g_autoptr (PetriResults) record = petri_results_read (run_folder, RESULT_FILE, NULL);

  if (record == NULL || record->rows->len != 1
      || g_strcmp0 (((PetriRow *) record->rows->pdata[0])->id, id) != 0)
    return NULL;
  PetriRow *row = g_ptr_array_steal_index (record->rows, 0);
  g_strfreev (row->labels);
  row->labels = petri_experiment_get_labels (experiment, run / experiment->runs);
  return row;
}

gboolean
petri_run_is_done (const PetriExperiment *experiment, const char *folder, guint run)
{
  g_autoptr (PetriRow) row = read_result (experiment, folder, run);
  return row != NULL;
}

PetriRow *
petri_run_perform (const PetriExperiment *experiment, const char *folder, guint run, GError **error)
{
  g_autofree char *id = petri_run_get_id (experiment, run);
  g_autofree char *runs = petri_folder_ensure (folder, "runs", error);
  g_autofree char *run_folder = runs != NULL ? petri_folder_renew (runs, id, error) : NULL;
  g_autoptr (PetriCell) cell =
      run_folder != NULL ? petri_cell_new (experiment, run / experiment->runs, error) : NULL;
  g_autoptr (PetriRow) row = cell != NULL ? petri_measure (cell, run_folder, error) : NULL;
  if (row == NULL)
    return NULL;

  g_autoptr (PetriResults) record = new_results (experiment);
  row->labels = petri_experiment_get_labels (experiment, run / experiment->runs);
  row->run = run % experiment->runs + 1;
  row->id = g_steal_pointer (&id);
  petri_results_add (record, g_steal_pointer (&row));

  g_autofree char *text = petri_results_format (record);
  return petri_file_write (run_folder, RESULT_FILE, text, error)
             ? g_ptr_array_steal_index (record->rows, 0)
             : NULL;
}

static gboolean
write_results (const PetriSession *self, GError **error)
{
  g_autofree char *text = petri_results_format (self->results);
  return petri_file_write (self->folder, PETRI_RESULTS_FILE, text, error);
}

GArray *
petri_session_gather (PetriSession *self, GError **error)
{
  g_autoptr (GArray) order = petri_experiment_order_runs (self->experiment);
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (guint));

  petri_results_free (self->results);
  self->results = new_results (self->experiment);
  for (guint i = 0; i < order->len; i++)
    {
      PetriRow *row = read_result (self->experiment, self->folder, g_array_index (order, guint, i));
      if (row != NULL)
        petri_results_add (self->results, row);
      else
        g_array_append_val (pending, g_array_index (order, guint, i));
    }

  petri_results_sort (self->results);
  return write_results (self, error) ? g_steal_pointer (&pending) : NULL;
}

/* Takes @row over. Only one that brings a new column has the whole file written again. */
static gboolean
append_row (const PetriSession *self, PetriRow *row, GError **error)
{
  guint columns = self->results->extra_figures->len;
  petri_results_add (self->results, row);
  if (self->results->extra_figures->len != columns)
    return write_results (self, error);

  g_autofree char *line = petri_results_format_row (self->results, row);
  int file = petri_file_open (self->folder, PETRI_RESULTS_FILE, O_APPEND, error);
  if (file < 0)
    return FALSE;

  gboolean is_written = write (file, line, strlen (line)) == (gssize) strlen (line);
  close (file);
  return is_written
         || petri_fail (error, "cannot add to %s/%s: is the disk full? The same command resumes",
                        self->folder, PETRI_RESULTS_FILE);
}

gboolean
petri_session_run_locally (PetriSession *self, GError **error)
{
  g_autoptr (GArray) pending = petri_session_gather (self, error);
  if (pending == NULL)
    return FALSE;

  guint done = self->results->rows->len;
  g_auto (PetriProgress) progress = petri_progress_start (done, done + pending->len);
  for (guint i = 0; i < pending->len; i++)
    {
      PetriRow *row = petri_run_perform (self->experiment, self->folder,
                                         g_array_index (pending, guint, i), error);
      if (row == NULL || !append_row (self, row, error))
        return FALSE;

      g_autofree char *labels = g_strjoinv (" ", row->labels);
      g_autofree char *note = g_strdup_printf ("%s: %s", labels, petri_status_names[row->status]);
      petri_progress_show (&progress, done + i + 1, note);
    }
  return TRUE;
}

gboolean
petri_session_complete (PetriSession *self, gboolean uses_slurm, GError **error)
{
  if (!petri_slurm_await (self, error)
      || !(uses_slurm ? petri_slurm_run (self, error) : petri_session_run_locally (self, error)))
    return FALSE;

  g_autoptr (GArray) pending = petri_session_gather (self, error);
  if (pending != NULL && pending->len > 0)
    return petri_fail (error,
                       "%u of the runs have no result, as their tasks were cancelled or failed "
                       "(see %s/slurm/); the same command resumes",
                       pending->len, self->folder);
  return pending != NULL;
}

static gboolean
claim_folder (PetriSession *self, GError **error)
{
  if (g_mkdir_with_parents (self->folder, 0777) != 0
      || (self->claim = open (self->folder, O_RDONLY | O_CLOEXEC)) < 0)
    return petri_fail_with_errno (error, "create", self->folder);
  /* Some network file systems cannot lock a folder; they go without. */
  if (flock (self->claim, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return petri_config_fail (error, self->folder, "another petri is running an experiment here");
  return TRUE;
}

/* Other than those that come before the first result. A petri that is killed while it writes the
 * lock leaves lock.ini.XXXXXX. */
static gboolean
has_other_files (const char *folder)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;)
    if (!g_str_equal (name, PETRI_PUBLISHED_FOLDER) && !g_str_equal (name, PETRI_MIN_HEAP_FOLDER)
        && !g_str_has_prefix (name, PETRI_LOCK_FILE))
      return TRUE;
  return FALSE;
}

/* Returns whether there were any. */
static gboolean
adopt_min_heaps (PetriExperiment *experiment, const PetriConfig *old, PetriConfig *lock)
{
  gboolean has_any = FALSE;
  const GPtrArray *entries = petri_config_get_entries (old);
  for (guint i = 0; i < entries->len; i++)
    {
      const PetriConfigEntry *entry = entries->pdata[i];
      if (petri_name_after (entry->name, "min-heap") != NULL
          && g_regex_match_simple ("^[0-9]{1,6}[mg]$", entry->text, G_REGEX_RAW, 0))
        {
          petri_config_put (experiment->config, entry->name, entry->text);
          petri_config_put (lock, entry->name, entry->text);
          has_any = TRUE;
        }
    }
  return has_any;
}

/* runs.csv is made anew from runs/, so without that folder its rows would be lost. */
static gboolean
check_runs_are_kept (const char *folder, GError **error)
{
  g_autofree char *runs = g_build_filename (folder, "runs", NULL);
  g_autoptr (PetriResults) results = g_file_test (runs, G_FILE_TEST_IS_DIR)
                                         ? NULL
                                         : petri_results_read (folder, PETRI_RESULTS_FILE, NULL);

  return results == NULL || results->rows->len == 0
         || petri_config_fail (error, folder,
                               "holds results, but not the runs/ that resuming needs. Remove the "
                               "folder, or name another with --out");
}

static gboolean
settle_lock (PetriSession *self, PetriConfig *lock, GError **error)
{
  g_autofree char *path = g_build_filename (self->folder, PETRI_LOCK_FILE, NULL);
  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return has_other_files (self->folder) ? petri_config_fail (
               error, self->folder, "this folder holds other files; name an empty one with --out")
                                          : petri_lock_write (lock, self->folder, error);

  g_autoptr (PetriConfig) old = petri_lock_read (self->folder, NULL, error);
  if (old == NULL || !check_runs_are_kept (self->folder, error))
    return FALSE;
  gboolean has_results =
      adopt_min_heaps (self->experiment, old, lock) || has_other_files (self->folder);
  if (!has_results)
    return petri_lock_write (lock, self->folder, error);

  g_autoptr (GPtrArray) differences = petri_lock_compare (
      old, lock, PETRI_LOCK_CONFIG | PETRI_LOCK_PROGRAM | PETRI_LOCK_VM | PETRI_LOCK_MACHINE);
  return differences->len == 0
         || petri_config_fail (error, self->folder,
                               "holds the results of a different experiment: %s. Remove the "
                               "folder, or name another with --out",
                               (char *) differences->pdata[0]);
}

static gboolean
measure_min_heaps (PetriSession *self, PetriConfig *lock, GError **error)
{
  for (guint cell = 0; cell < self->experiment->cell_count; cell++)
    {
      g_autofree char *name = petri_experiment_name_min_heap (self->experiment, cell);
      if (name == NULL || petri_config_find (self->experiment->config, name) != NULL)
        continue;

      gint64 bytes = petri_min_heap_measure (self->experiment, cell, self->folder, error);
      if (bytes == 0)
        return FALSE;
      g_autofree char *size =
          petri_setting_format_number (&(PetriSetting){ .type = PETRI_SETTING_SIZE }, bytes);
      petri_config_put (self->experiment->config, name, size);
      petri_config_put (lock, name, size);
      if (!petri_lock_write (lock, self->folder, error))
        return FALSE;
    }
  return TRUE;
}

PetriSession *
petri_session_open (PetriExperiment *experiment, const char *folder, GError **error)
{
  g_autoptr (PetriSession) self = g_new (PetriSession, 1);
  *self = (PetriSession){ experiment, petri_path_resolve (folder), -1, new_results (experiment) };

  g_autofree char *java = petri_launch_find_java (error);
  g_autoptr (PetriConfig) lock =
      java != NULL ? petri_lock_new (experiment, self->folder, error) : NULL;
  if (lock == NULL || !claim_folder (self, error))
    return NULL;

  petri_process_catch_signals ();
  return settle_lock (self, lock, error) && measure_min_heaps (self, lock, error)
             ? g_steal_pointer (&self)
             : NULL;
}

void
petri_session_free (PetriSession *self)
{
  if (self->claim >= 0)
    close (self->claim);
  g_free (self->folder);
  petri_results_free (self->results);
  g_free (self);
}
