/* petri task: one task of a Slurm job array. */
#include "command.h"
#include "files.h"
#include "running/lock.h"
#include "running/process.h"
#include "running/slurm.h"

static void
perform_share (const char *folder, guint64 task, guint64 tasks, GError **error)
{
  g_autofree char *path = g_build_filename (folder, PETRI_SLURM_RUNS_FILE, NULL);
  g_autofree char *text = NULL;
  g_autoptr (PetriConfig) lock = petri_lock_read (folder, NULL, error);
  g_autoptr (PetriExperiment) experiment =
      lock != NULL ? petri_lock_get_experiment (lock, folder, error) : NULL;
  if (experiment == NULL
      || !petri_lock_verify (lock, experiment, folder, PETRI_LOCK_PROGRAM | PETRI_LOCK_VM, NULL,
                             error)
      || !g_file_get_contents (path, &text, NULL, error))
    return;

  g_auto (GStrv) runs = g_strsplit (g_strstrip (text), "\n", -1);
  guint count = g_strv_length (runs);
  petri_process_catch_signals ();
  for (guint64 i = task, run; i < count && *error == NULL; i += tasks)
    if (g_ascii_string_to_unsigned (runs[i], 10, 0,
                                    experiment->cell_count * experiment->run_limit - 1, &run, error)
        && !petri_run_is_done (experiment, folder, run))
      {
        g_autoptr (PetriRow) row = petri_run_perform (experiment, folder, run, error);
      }
}

int
petri_command_task (int argc, char **argv)
{
  GError *error = NULL;
  guint64 task, tasks;

  petri_command_parse (&argc, &argv, NULL, 3, 3);
  g_autofree char *folder = petri_path_resolve (argv[1]);
  if (g_ascii_string_to_unsigned (argv[3], 10, 1, PETRI_MAX_RUNS, &tasks, &error)
      && g_ascii_string_to_unsigned (argv[2], 10, 0, tasks - 1, &task, &error))
    perform_share (folder, task, tasks, &error);
  return petri_command_finish (error);
}
