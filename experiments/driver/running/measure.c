/* Performs one run and works out its row. */
#include "measure.h"

#include "config-file.h"
#include "files.h"
#include "launch.h"
#include "log-figures.h"
#include "machine.h"
#include "metrics.h"
#include "process.h"
#include "requests.h"
#include "vm-command.h"

#include <math.h>
#include <stdio.h>
#include <sys/statvfs.h>
#include <sys/wait.h>

#define MOST_ATTEMPTS 5

typedef struct
{
  const PetriCell *cell;
  const char *folder;
  PetriProcessOutcome outcome;
  GBytes *streams[2];
} Run;

static gboolean
has_printed (const Run *self, const char *text)
{
  for (gsize i = 0; i < G_N_ELEMENTS (self->streams); i++)
    if (self->streams[i] != NULL
        && memmem (g_bytes_get_data (self->streams[i], NULL), g_bytes_get_size (self->streams[i]),
                   text, strlen (text))
               != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
has_lacked_memory (const Run *self)
{
  return has_printed (self, "OutOfMemoryError") || has_printed (self, "Too small maximum heap")
         || has_printed (self, "Too small initial heap")
         || has_printed (self, "GC triggered before VM initialization completed");
}

/* HotSpot goes on after it has ignored the option for a collector that it no longer has. */
static gboolean
is_refused_by_other_vm (const Run *self)
{
  g_autofree char *java = petri_cell_find_java (self->cell);
  gboolean has_not_started = has_printed (self, "Could not create the Java Virtual Machine")
                             || has_printed (self, "Error occurred during initialization of VM")
                             || has_printed (self, "java.lang.UnsupportedClassVersionError");

  return java != NULL
         && (has_printed (self, "Ignoring option Use")
             || (self->outcome.wait_status != 0 && has_not_started && !has_lacked_memory (self)
                 && !has_printed (self, "Could not reserve enough space")));
}

static PetriStatus
judge (const Run *self)
{
  const char *expected = petri_cell_get (self->cell, "expect")->text;
  const char *rejected = petri_cell_get (self->cell, "reject")->text;
  gboolean is_rejected = rejected != NULL && has_printed (self, rejected);
  int status = self->outcome.wait_status;

  if (self->outcome.has_timed_out)
    return PETRI_STATUS_TIMEOUT;
  if (WIFSIGNALED (status))
    return PETRI_STATUS_CRASHED;
  if (is_refused_by_other_vm (self))
    return PETRI_STATUS_UNSUPPORTED;
  if (status == 0 && !is_rejected && self->outcome.has_window
      && (expected == NULL || has_printed (self, expected)))
    return PETRI_STATUS_OK;
  if (has_lacked_memory (self))
    return PETRI_STATUS_OOM;
  return status == 0 || is_rejected ? PETRI_STATUS_WRONG_OUTPUT : PETRI_STATUS_FAILED;
}

/* Petri has counted the part in pauses, through the descriptors that it inherited. */
static void
add_perf_counts (const Run *self, PetriRow *row)
{
  char **names = petri_config_get (self->cell->config, "experiment.perf-events")->list;

  for (guint i = 0; names[i] != NULL; i++)
    {
      g_autofree char *whole = petri_perf_event_name_column (names[i], "");
      g_autofree char *paused = petri_perf_event_name_column (names[i], "_paused");
      g_autofree char *mutator = petri_perf_event_name_column (names[i], "_mutator");
      double count = self->outcome.close.perf_counts[i] - self->outcome.open.perf_counts[i];
      double in_pauses = isnan (count) ? NAN : petri_row_get (row, petri_figure_from_name (paused));

      petri_row_set (row, petri_figure_from_name (whole), count);
      petri_row_set (row, petri_figure_from_name (paused), in_pauses);
      petri_row_set (row, petri_figure_from_name (mutator),
                     count < in_pauses ? 0 : count - in_pauses);
    }
}

static gboolean
describe (Run *self, PetriRow *row, GError **error)
{
  g_autoptr (GBytes) out = self->streams[0] = petri_file_map (self->folder, PETRI_STDOUT_FILE);
  g_autoptr (GBytes) err = self->streams[1] = petri_file_map (self->folder, PETRI_STDERR_FILE);
  g_autoptr (PetriGcLog) log = petri_gc_log_read (self->folder);
  const PetriProcessOutcome *outcome = &self->outcome;
  double cpu_ms = outcome->close.cpu_ms - outcome->open.cpu_ms;

  row->status = judge (self);
  if (row->status == PETRI_STATUS_UNSUPPORTED)
    return TRUE;
  row->output_hash = out != NULL ? g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, out) : NULL;
  row->figures[PETRI_FIGURE_WALL] = outcome->close.wall_ms - outcome->open.wall_ms;
  row->figures[PETRI_FIGURE_CPU] = cpu_ms < 0 ? 0 : cpu_ms;
  row->figures[PETRI_FIGURE_RESIDENT] = outcome->resident_bytes;
  row->figures[PETRI_FIGURE_PROCESS] = outcome->process_ms;
  row->figures[PETRI_FIGURE_OTHER_LOAD] = outcome->other_load;
  petri_metrics_add (row, self->cell, self->streams);
  if (log != NULL)
    petri_log_figures_add (row, log, outcome);
  add_perf_counts (self, row);
  return log == NULL || row->figures[PETRI_FIGURE_DETERMINISTIC] != 0
         || petri_requests_write (self->folder, err, log->origin_ms, error);
}

/* A run that found the disk full has a short log or short output, whatever its status. */
static gboolean
check_space (const char *folder, GError **error)
{
  struct statvfs disk;
  if (statvfs (folder, &disk) == 0 && disk.f_blocks > 0 && disk.f_bfree == 0)
    return petri_fail (
        error, "the disk that holds %s is full; make room, and the same command resumes", folder);
  return TRUE;
}

static void
give_log_its_usual_name (const char *folder)
{
  g_autofree char *spare = g_build_filename (folder, PETRI_SPARE_GC_LOG_FILE, NULL);
  g_autofree char *usual = g_build_filename (folder, PETRI_HOTSPOT_GC_LOG_FILE, NULL);

  /* Petri has no such log, and either name can be read. */
  if (!g_file_test (usual, G_FILE_TEST_EXISTS))
    (void) rename (spare, usual);
}

static gboolean
write_notes (const char *folder, char **command, GError **error)
{
  g_autofree char *line = petri_launch_format (command);
  g_autoptr (PetriConfig) machine = petri_config_new ();
  g_autoptr (GString) text = g_string_new ("; The machine that did this run.\n");

  petri_machine_describe (machine);
  petri_config_format (machine, text);
  return petri_file_write (folder, PETRI_COMMAND_FILE, line, error)
         && petri_file_write (folder, PETRI_MACHINE_FILE, text->str, error);
}

static gboolean
attempt (Run *self, PetriRow *row, GError **error)
{
  const PetriCell *cell = self->cell;
  g_autofree char *unsupported = NULL;
  g_auto (GStrv) command = petri_vm_command_prepare (cell, self->folder, &unsupported, error);
  if (command == NULL)
    return unsupported != NULL
           && petri_file_write (self->folder, PETRI_STDERR_FILE, unsupported, error);

  const char *working_folder = petri_cell_get (cell, "folder")->text;
  PetriProcessPlan plan = {
    .command = command,
    .folder = self->folder,
    .working_folder = working_folder != NULL ? working_folder : self->folder,
    .timeout = petri_config_get (cell->config, "experiment.timeout")->number,
    .perf_events = petri_config_get (cell->config, "experiment.perf-events")->list,
    .warm_up = petri_config_get (cell->config, "experiment.warm-up")->number,
    .iteration_pattern = petri_cell_get (cell, "iteration")->text,
    .begin_pattern = petri_cell_get (cell, "begin")->text,
    .closes_with_iteration = petri_cell_closes_with_iteration (cell),
  };
  if (!write_notes (self->folder, command, error) || !petri_supervise (&plan, &self->outcome, error)
      || !check_space (self->folder, error))
    return FALSE;
  give_log_its_usual_name (self->folder);
  return self->outcome.was_disturbed || describe (self, row, error);
}

PetriRow *
petri_measure (const PetriCell *cell, const char *folder, GError **error)
{
  g_autoptr (PetriRow) row = petri_row_new ();
  gint64 heap = petri_config_get (cell->config, "heap.max-size")->number;

  row->status = PETRI_STATUS_UNSUPPORTED;
  row->host_cpu = petri_machine_get_processor ();
  row->figures[PETRI_FIGURE_HEAP] = heap != 0 && !cell->needs_min_heap ? (double) heap : NAN;
  row->figures[PETRI_FIGURE_MIN_HEAP] = cell->own_min_heap != 0 ? (double) cell->own_min_heap : NAN;
  row->figures[PETRI_FIGURE_DETERMINISTIC] =
      (double) petri_config_get (cell->config, "vm.deterministic")->number;
  for (guint i = 0; i < MOST_ATTEMPTS; i++)
    {
      Run run = { cell, folder };
      if (!attempt (&run, row, error))
        return NULL;
      if (!run.outcome.was_disturbed)
        return g_steal_pointer (&row);

      fprintf (stderr, "\nThe run in %s was suspended for a while, so it starts again.\n", folder);
      g_autofree char *emptied = petri_folder_renew (folder, NULL, error);
      if (emptied == NULL)
        return NULL;
    }
  petri_fail (error, "the run in %s was suspended %d times in a row; the same command resumes",
              folder, MOST_ATTEMPTS);
  return NULL;
}
