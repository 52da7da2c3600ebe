/* Performs one run and works out its row. */
#include "measure.h"

#include "files.h"
#include "gc-log.h"
#include "launch.h"
#include "pause-statistics.h"
#include "process.h"
#include "vm-command.h"

#include <math.h>
#include <sys/statvfs.h>
#include <sys/wait.h>

typedef struct
{
  const PetriCell *cell;
  const char *folder;
  PetriProcessOutcome outcome;
  guint warm_up;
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
is_refused_by_other_vm (const Run *self)
{
  g_autofree char *java = petri_cell_find_java (self->cell);
  return java != NULL
         && (has_printed (self, "Unrecognized VM option")
             || has_printed (self, "Ignoring option Use")
             || has_printed (self, "java.lang.UnsupportedClassVersionError"));
}

static PetriStatus
judge (const Run *self)
{
  const char *expected = petri_cell_get (self->cell, "expect")->text;
  int status = self->outcome.wait_status;

  if (self->outcome.has_timed_out)
    return PETRI_STATUS_TIMEOUT;
  if (WIFSIGNALED (status))
    return PETRI_STATUS_CRASHED;
  if (is_refused_by_other_vm (self))
    return PETRI_STATUS_UNSUPPORTED;

  gboolean is_right = (expected == NULL || has_printed (self, expected))
                      && (self->warm_up == 0 || self->outcome.iterations > self->warm_up);
  if (status == 0 && is_right)
    return PETRI_STATUS_OK;
  if (has_printed (self, "OutOfMemoryError") || has_printed (self, "Too small maximum heap"))
    return PETRI_STATUS_OOM;
  return status == 0 ? PETRI_STATUS_WRONG_OUTPUT : PETRI_STATUS_FAILED;
}

/* Petri's log says how much had been printed at each pause, which makes the cut exact. */
static guint
count_warm_up_pauses (const Run *self, const PetriGcLog *log)
{
  guint count = 0;
  for (; self->warm_up > 0 && count < log->pauses->len; count++)
    {
      const PetriLoggedPause *pause = &g_array_index (log->pauses, PetriLoggedPause, count);
      if (log->is_from_petri
              ? pause->printed[self->outcome.warm_stream] >= (double) self->outcome.warm_offset
              : pause->offset > self->outcome.warm_log_offset)
        break;
    }
  return count;
}

static double
sum_allocation (const PetriLoggedPause *pauses, guint count)
{
  double bytes = 0;
  for (guint i = 0; i < count; i++)
    bytes += fmax (0, petri_sum_spaces (pauses[i].before)
                          - (i > 0 ? petri_sum_spaces (pauses[i - 1].after) : 0));
  return bytes;
}

static void
add_counts (double *figures, const PetriGcLog *log, guint skipped)
{
  const PetriLoggedPause *pauses = (const PetriLoggedPause *) log->pauses->data;
  double unless_hotspot = log->is_from_petri ? 0 : NAN;

  figures[PETRI_FIGURE_COLLECTIONS] = log->pauses->len - skipped;
  figures[PETRI_FIGURE_WARM_UP_COLLECTIONS] = skipped;
  figures[PETRI_FIGURE_ALLOCATED] = log->allocated_bytes - sum_allocation (pauses, skipped);
  figures[PETRI_FIGURE_CLASSES] = log->classes_defined;
  figures[PETRI_FIGURE_METADATA] = log->metadata_bytes;
  figures[PETRI_FIGURE_FULL_COLLECTIONS] = 0;
  figures[PETRI_FIGURE_COPIED] = unless_hotspot;
  figures[PETRI_FIGURE_PROMOTED] = unless_hotspot;
  figures[PETRI_FIGURE_FAILED_COLLECTIONS] = unless_hotspot;
  for (guint i = skipped; i < log->pauses->len; i++)
    {
      figures[PETRI_FIGURE_FULL_COLLECTIONS] += pauses[i].kind == PETRI_PAUSE_FULL;
      figures[PETRI_FIGURE_COPIED] += pauses[i].copied_bytes;
      figures[PETRI_FIGURE_PROMOTED] += pauses[i].promoted_bytes;
      figures[PETRI_FIGURE_FAILED_COLLECTIONS] += pauses[i].has_failed;
    }
}

static void
add_pause_times (double *figures, const Run *self, const PetriGcLog *log, guint skipped)
{
  guint count = log->pauses->len - skipped;
  g_autofree double *starts = g_new (double, count + 1);
  g_autofree double *durations = g_new (double, count + 1);
  double sum = 0;

  for (guint i = 0; i < count; i++)
    {
      const PetriLoggedPause *pause = &g_array_index (log->pauses, PetriLoggedPause, skipped + i);
      starts[i] = pause->start_ms;
      sum += durations[i] = pause->duration_ms;
    }
  /* A deterministic run's clock is virtual, and must not pass for a measurement. */
  if (figures[PETRI_FIGURE_DETERMINISTIC] != 0)
    {
      figures[PETRI_FIGURE_VIRTUAL_PAUSE_SUM] = sum;
      return;
    }

  for (guint i = 0; i < PETRI_MMU_WINDOWS; i++)
    if (petri_mmu_windows_ms[i] <= figures[PETRI_FIGURE_WALL])
      figures[PETRI_FIGURE_MMU + i] =
          petri_minimum_utilisation (starts, durations, count, petri_mmu_windows_ms[i]);
  figures[PETRI_FIGURE_PAUSE_SUM] = sum;
  figures[PETRI_FIGURE_PAUSE_MAX] = count > 0 ? petri_percentile (durations, count, 100) : 0;
  figures[PETRI_FIGURE_PAUSE_P50] = petri_percentile (durations, count, 50);
  figures[PETRI_FIGURE_PAUSE_P90] = petri_percentile (durations, count, 90);
  figures[PETRI_FIGURE_PAUSE_P99] = petri_percentile (durations, count, 99);
  figures[PETRI_FIGURE_PAUSE_P999] = petri_percentile (durations, count, 99.9);
  figures[PETRI_FIGURE_MUTATOR] = figures[PETRI_FIGURE_WALL] - sum;
}

static void
describe (Run *self, PetriRow *row)
{
  g_autoptr (GBytes) out = self->streams[0] = petri_file_map (self->folder, PETRI_STDOUT_FILE);
  g_autoptr (GBytes) err = self->streams[1] = petri_file_map (self->folder, PETRI_STDERR_FILE);
  g_autoptr (PetriGcLog) log = petri_gc_log_read (self->folder);

  row->status = judge (self);
  if (row->status == PETRI_STATUS_UNSUPPORTED)
    return;
  row->output_hash = out != NULL ? g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, out) : NULL;
  row->figures[PETRI_FIGURE_WALL] = self->outcome.end.wall_ms - self->outcome.warm.wall_ms;
  row->figures[PETRI_FIGURE_CPU] = fmax (0, self->outcome.end.cpu_ms - self->outcome.warm.cpu_ms);
  row->figures[PETRI_FIGURE_RESIDENT] = self->outcome.resident_bytes;
  if (log != NULL)
    {
      guint skipped = count_warm_up_pauses (self, log);
      add_counts (row->figures, log, skipped);
      add_pause_times (row->figures, self, log, skipped);
    }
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

PetriRow *
petri_measure (const PetriCell *cell, const char *folder, GError **error)
{
  g_autoptr (PetriRow) row = petri_row_new ();
  g_autofree char *unsupported = NULL;
  g_auto (GStrv) command = petri_vm_command_prepare (cell, folder, &unsupported, error);
  gint64 heap = petri_config_get (cell->config, "heap.max-size")->number;

  row->figures[PETRI_FIGURE_HEAP] = heap != 0 ? (double) heap : NAN;
  row->figures[PETRI_FIGURE_DETERMINISTIC] =
      (double) petri_config_get (cell->config, "vm.deterministic")->number;
  row->status = PETRI_STATUS_UNSUPPORTED;
  if (command == NULL)
    return unsupported != NULL && petri_file_write (folder, PETRI_STDERR_FILE, unsupported, error)
               ? g_steal_pointer (&row)
               : NULL;

  const char *working_folder = petri_cell_get (cell, "folder")->text;
  Run run = { cell, folder,
              .warm_up = petri_config_get (cell->config, "experiment.warm-up")->number };
  PetriProcessPlan plan = {
    command,
    folder,
    working_folder != NULL ? working_folder : folder,
    petri_config_get (cell->config, "experiment.timeout")->number,
    run.warm_up,
    petri_cell_get (cell, "iteration")->text,
  };
  g_autofree char *line = petri_launch_format (command);
  if (!petri_file_write (folder, PETRI_COMMAND_FILE, line, error)
      || !petri_process_measure (&plan, &run.outcome, error) || !check_space (folder, error))
    return NULL;
  describe (&run, row);
  return g_steal_pointer (&row);
}
