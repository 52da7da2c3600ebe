/* An experiment at work on its results folder. */
#include "session.h"

#include "config-file.h"
#include "files.h"
#include "launch.h"
#include "lock.h"
#include "log-figures.h"
#include "machine.h"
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
  int repetition_width = g_snprintf (NULL, 0, "%u", experiment->run_limit);
  return g_strdup_printf ("%0*u-%0*u", cell_width, run / experiment->run_limit + 1,
                          repetition_width, run % experiment->run_limit + 1);
}

int
petri_run_parse_id (const PetriExperiment *experiment, const char *id)
{
  g_auto (GStrv) parts = g_strsplit (id, "-", -1);
  guint64 cell, repetition;

  if (g_strv_length (parts) != 2
      || !g_ascii_string_to_unsigned (parts[0], 10, 1, experiment->cell_count, &cell, NULL)
      || !g_ascii_string_to_unsigned (parts[1], 10, 1, experiment->run_limit, &repetition, NULL))
    return -1;

  int run = (int) ((cell - 1) * experiment->run_limit + repetition - 1);
  g_autofree char *proper = petri_run_get_id (experiment, run);
  return g_str_equal (id, proper) ? run : -1;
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
          round[place] = cell * experiment->run_limit + repetition;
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
  row->labels = petri_experiment_get_labels (experiment, run / experiment->run_limit);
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
      run_folder != NULL ? petri_cell_new (experiment, run / experiment->run_limit, error) : NULL;
  g_autoptr (PetriRow) row = cell != NULL ? petri_measure (cell, run_folder, error) : NULL;
  if (row == NULL)
    return NULL;

  g_autoptr (PetriResults) record = new_results (experiment);
  row->labels = petri_experiment_get_labels (experiment, run / experiment->run_limit);
  row->run = run % experiment->run_limit + 1;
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
  petri_log_figures_fill_phases (self->results);
  g_autofree char *text = petri_results_format (self->results);
  return petri_file_write (self->folder, PETRI_RESULTS_FILE, text, error);
}

/* Those that were added for the sake of precision. */
static void
gather_unplanned (PetriSession *self)
{
  const PetriExperiment *experiment = self->experiment;
  g_autofree char *runs = g_build_filename (self->folder, "runs", NULL);
  g_autoptr (GDir) listing = g_dir_open (runs, 0, NULL);

  for (const char *id; listing != NULL && (id = g_dir_read_name (listing)) != NULL;)
    {
      int run = petri_run_parse_id (experiment, id);
      PetriRow *row = run >= 0 && run % experiment->run_limit >= experiment->runs
                          ? read_result (experiment, self->folder, run)
                          : NULL;
      if (row != NULL)
        petri_results_add (self->results, row);
    }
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

  gather_unplanned (self);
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

static gboolean
run_locally (PetriSession *self, const GArray *pending, GError **error)
{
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

static gboolean
run_on_slurm (PetriSession *self, const GArray *runs, GError **error)
{
  g_autoptr (GArray) pending =
      petri_slurm_run (self, runs, error) ? petri_session_gather (self, error) : NULL;
  guint missing = 0;

  for (guint i = 0; pending != NULL && i < runs->len; i++)
    missing += !petri_run_is_done (self->experiment, self->folder, g_array_index (runs, guint, i));
  if (missing > 0)
    return petri_fail (error,
                       "%u of the runs have no result, as their tasks were cancelled or failed "
                       "(see %s/slurm/); the same command resumes",
                       missing, self->folder);
  return pending != NULL;
}

gboolean
petri_session_perform (PetriSession *self, const GArray *runs, GError **error)
{
  return (self->uses_slurm && runs->len > 0 ? run_on_slurm : run_locally) (self, runs, error);
}

gboolean
petri_session_complete (PetriSession *self, GError **error)
{
  g_autoptr (GArray) pending =
      petri_slurm_await (self, error) ? petri_session_gather (self, error) : NULL;
  return pending != NULL && petri_session_perform (self, pending, error);
}

int
petri_folder_claim (const char *folder, int operation, GError **error)
{
  int claim = open (folder, O_RDONLY | O_CLOEXEC);

  if (claim < 0)
    petri_fail_with_errno (error, "open", folder);
  /* Some network file systems cannot lock a folder; they go without. */
  else if (flock (claim, operation | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    {
      petri_config_fail (error, folder, "another petri is running an experiment here");
      close (claim);
      return -1;
    }
  return claim;
}

static gboolean
claim_folder (PetriSession *self, GError **error)
{
  if (g_mkdir_with_parents (self->folder, 0777) != 0)
    return petri_fail_with_errno (error, "create", self->folder);
  return (self->claim = petri_folder_claim (self->folder, LOCK_EX, error)) >= 0;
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
  /* The budget may have grown, and whoever reproduces these results needs as much. */
  return differences->len == 0
             ? petri_lock_write (lock, self->folder, error)
             : petri_config_fail (error, self->folder,
                                  "holds the results of a different experiment: %s. Remove the "
                                  "folder, or name another with --out",
                                  (char *) differences->pdata[0]);
}

static gboolean
measure_min_heaps (PetriSession *self, PetriConfig *lock, PetriMinHeapKind kind, GError **error)
{
  g_autoptr (GHashTable) tried = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint cell = 0; cell < self->experiment->cell_count; cell++)
    {
      g_autofree char *name = petri_experiment_name_min_heap (self->experiment, cell, kind);
      if (name == NULL || petri_config_find (self->experiment->config, name) != NULL
          || !g_hash_table_add (tried, g_strdup (name)))
        continue;

      gint64 bytes = petri_min_heap_measure (self->experiment, cell, kind, self->folder, error);
      if (bytes < 0)
        return FALSE;
      if (bytes == 0)
        continue;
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
petri_session_open (PetriExperiment *experiment, const char *folder, gboolean uses_slurm,
                    GError **error)
{
  g_autoptr (PetriSession) self = g_new (PetriSession, 1);
  *self = (PetriSession){ experiment, petri_path_resolve (folder), -1, uses_slurm,
                          new_results (experiment) };

  g_autoptr (PetriConfig) lock =
      petri_lock_new (experiment, self->folder, PETRI_LOCK_FORMAT, error);
  if (lock == NULL || !claim_folder (self, error))
    return NULL;

  /* This machine may be quite unlike the nodes. Each run records its own. */
  if (!uses_slurm)
    petri_machine_describe (lock);
  petri_process_catch_signals ();
  return settle_lock (self, lock, error)
                 && measure_min_heaps (self, lock, PETRI_MIN_HEAP_SHARED, error)
                 && measure_min_heaps (self, lock, PETRI_MIN_HEAP_OWN, error)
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
