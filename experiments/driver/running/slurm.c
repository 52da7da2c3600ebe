/* Submits and follows Slurm job arrays. */
#include "slurm.h"

#include "files.h"
#include "process.h"
#include "progress.h"

#include <stdio.h>

#define JOB_FILE "slurm/job-id"
#define MOST_TASKS 1000
#define ENDED_STATES \
  "BOOT_FAIL|CANCELLED|COMPLETED|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PREEMPTED|TIMEOUT"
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
  g_autofree char *array =
      tasks > 1 ? g_strdup_printf ("#SBATCH --array=0-%u\n", tasks - 1) : g_strdup ("");
  g_autofree char *script =
      g_strdup_printf ("#!/bin/sh\n#SBATCH --job-name=petri\n%s#SBATCH --output=slurm/%s.log\n%s"
                       "exec %s task . %s %u\n",
                       array, tasks > 1 ? "%A_%a" : "%j",
                       is_timed (session->experiment) ? "#SBATCH --exclusive\n" : "", quoted,
                       tasks > 1 ? "\"$SLURM_ARRAY_TASK_ID\"" : "0", tasks);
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

/* Returns 1 until the job has ended, then 0, and -1 on failure. Unless it is asked for all, squeue
 * leaves out hidden partitions and some states. */
static int
ask_queue (const char *job, GError **error)
{
  g_autofree char *queue =
      petri_process_ask ((const char *[]){ "squeue", "--me", "--all", "--states=all", "--noheader",
                                           "--format=%F %T", NULL },
                         NULL, error);
  g_autofree char *alive = g_strdup_printf ("^%s (?!" ENDED_STATES ")", job);

  return queue != NULL ? g_regex_match_simple (alive, queue, G_REGEX_MULTILINE | G_REGEX_RAW, 0)
                       : -1;
}

/* The most tasks that the cluster allows in one job; 0 on failure. */
static guint
ask_array_limit (GError **error)
{
  g_autofree char *config =
      petri_process_ask ((const char *[]){ "scontrol", "show", "config", NULL }, NULL, error);
  g_autoptr (GRegex) regex =
      g_regex_new ("(?:MaxArraySize|max_array_tasks) *= *([0-9]+)", G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) found = NULL;
  guint limit = MOST_TASKS;

  if (config == NULL)
    return 0;
  for (g_regex_match (regex, config, 0, &found); g_match_info_matches (found);
       g_match_info_next (found, NULL))
    {
      g_autofree char *number = g_match_info_fetch (found, 1);
      limit = MIN (limit, g_ascii_strtoull (number, NULL, 10));
    }
  return MAX (limit, 1);
}

/* The number of the latest job, or NULL. */
static char *
read_job (const char *folder)
{
  g_autoptr (GBytes) text = petri_file_map (folder, JOB_FILE);
  char *job = text != NULL
                  ? g_strndup (g_bytes_get_data (text, NULL), MIN (g_bytes_get_size (text), 20))
                  : NULL;

  if (job != NULL)
    job[strspn (job, "0123456789")] = '\0';
  return job;
}

gboolean
petri_slurm_check_idle (const char *folder, GError **error)
{
  g_autofree char *job = read_job (folder);
  g_autofree char *squeue = g_find_program_in_path ("squeue");
  /* A folder that was copied off the cluster no longer grows. */
  int state = job != NULL && squeue != NULL ? ask_queue (job, error) : 0;

  return state > 0 ? petri_config_fail (error, folder,
                                        "Slurm job %s is still running an experiment here", job)
                   : state == 0;
}

static gboolean
follow (PetriSession *session, const char *job, GError **error)
{
  g_autoptr (GArray) pending = petri_session_gather (session, error);
  if (pending == NULL)
    return FALSE;

  guint total = session->results->rows->len + pending->len;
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
  g_autofree char *job = read_job (session->folder);
  if (job == NULL)
    return TRUE;

  g_autofree char *folder = petri_folder_ensure (session->folder, "slurm", error);
  g_autofree char *path = g_build_filename (session->folder, JOB_FILE, NULL);
  if (folder == NULL || (*job != '\0' && !follow (session, job, error)))
    return FALSE;
  remove (path);
  return TRUE;
}

gboolean
petri_slurm_run (PetriSession *session, const GArray *runs, GError **error)
{
  guint limit = ask_array_limit (error);

  return limit > 0 && write_job (session, runs, MIN (runs->len, limit), error)
         && submit (session, error) && petri_slurm_await (session, error);
}
