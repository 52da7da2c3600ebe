/* Submits and follows Slurm job arrays. */
#include "slurm.h"

#include "files.h"
#include "process.h"
#include "progress.h"

#include <stdio.h>

#define JOB_FILE "slurm/job-id"
#define MOST_TASKS 1000 /* Slurm's default MaxArraySize is 1001 */
#define LONGEST_WAIT_MS 15000

static gboolean
is_timed (const PetriExperiment *experiment)
{
  for (guint i = 0; i < experiment->cell_count; i++)
    {
      g_autoptr (PetriCell) cell = petri_cell_new (experiment, i, NULL);
      if (cell == NULL || !petri_config_get (cell->config, "vm.deterministic")->number)
        return TRUE;
    }
  return FALSE;
}

/* The script holds none of the user's text: a task reads all of that from the lock. */
static gboolean
write_job (const PetriSession *session, const GArray *pending, guint tasks, GError **error)
{
  g_autofree char *folder = petri_folder_ensure (session->folder, "slurm", error);
  g_autofree char *petri = petri_path_in_installation ("bin/petri");
  g_autofree char *quoted = g_shell_quote (petri);
  g_autofree char *script = g_strdup_printf (
      "#!/bin/sh\n#SBATCH --job-name=petri\n#SBATCH --array=0-%u\n#SBATCH "
      "--output=slurm/%%A_%%a.log\n%s"
      "exec %s task . \"$SLURM_ARRAY_TASK_ID\" %u\n",
      tasks - 1, is_timed (session->experiment) ? "#SBATCH --exclusive\n" : "", quoted, tasks);
  g_autoptr (GString) runs = g_string_new (NULL);

  for (guint i = 0; i < pending->len; i++)
    g_string_append_printf (runs, "%u\n", g_array_index (pending, guint, i));
  return folder != NULL
         && petri_file_write (session->folder, PETRI_SLURM_RUNS_FILE, runs->str, error)
         && petri_file_write (folder, "job.sh", script, error);
}

static gboolean
submit (const PetriSession *session, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_strv_builder_add_many (builder, "sbatch", "--parsable", NULL);
  g_strv_builder_addv (
      builder,
      (const char **) petri_config_get (session->experiment->config, "slurm.options")->list);
  g_strv_builder_add (builder, "slurm/job.sh");

  g_auto (GStrv) command = g_strv_builder_end (builder);
  g_autofree char *answer =
      petri_process_ask ((const char *const *) command, session->folder, error);
  if (answer == NULL)
    return FALSE;
  answer[strspn (answer, "0123456789")] = '\0';
  fprintf (stderr,
           "Submitted Slurm job %s. It goes on if petri is stopped; `scancel %s` ends it.\n",
           answer, answer);
  return petri_file_write (session->folder, JOB_FILE, answer, error);
}

/* Returns 1 while the job is in the queue, 0 once it has left, and -1 on failure. */
static int
ask_queue (const char *job, GError **error)
{
  g_autofree char *queue = petri_process_ask (
      (const char *[]){ "squeue", "--me", "--noheader", "--format=%F", NULL }, NULL, error);
  g_auto (GStrv) jobs = queue != NULL ? g_strsplit (queue, "\n", -1) : NULL;
  return jobs != NULL ? g_strv_contains ((const char *const *) jobs, job) : -1;
}

static gboolean
follow (PetriSession *session, const char *job, GError **error)
{
  guint total = session->experiment->cell_count * session->experiment->runs;
  g_autoptr (GArray) pending = petri_session_gather (session, error);
  if (pending == NULL)
    return FALSE;

  g_auto (PetriProgress) progress = petri_progress_start (total - pending->len, total);
  int state;
  for (guint wait = 250; (state = ask_queue (job, error)) > 0;
       wait = MIN (wait + wait / 8, LONGEST_WAIT_MS))
    {
      guint before = pending->len;
      if (!petri_process_sleep (wait, error))
        return FALSE;
      for (guint i = pending->len; i-- > 0;)
        if (petri_run_is_done (session->experiment, session->folder,
                               g_array_index (pending, guint, i)))
          g_array_remove_index_fast (pending, i);
      if (pending->len != before)
        petri_progress_show (&progress, total - pending->len, "");
    }
  return state == 0;
}

gboolean
petri_slurm_await (PetriSession *session, GError **error)
{
  g_autoptr (GBytes) text = petri_file_map (session->folder, JOB_FILE);
  if (text == NULL)
    return TRUE;

  g_autofree char *job =
      g_strndup (g_bytes_get_data (text, NULL), MIN (g_bytes_get_size (text), 20));
  g_autofree char *folder = petri_folder_ensure (session->folder, "slurm", error);
  g_autofree char *path = g_build_filename (session->folder, JOB_FILE, NULL);
  if (folder == NULL || (*job != '\0' && !follow (session, job, error)))
    return FALSE;
  remove (path);
  return TRUE;
}

gboolean
petri_slurm_run (PetriSession *session, GError **error)
{
  g_autoptr (GArray) pending = petri_session_gather (session, error);
  if (pending == NULL || pending->len == 0)
    return pending != NULL;
  return write_job (session, pending, MIN (pending->len, MOST_TASKS), error)
         && submit (session, error) && petri_slurm_await (session, error);
}
