/* petri experiment: runs every combination, then reports. */
#include "command.h"
#include "files.h"
#include "precision.h"
#include "reporting/report.h"
#include "reporting/table.h"
#include "running/lock.h"
#include "running/session.h"

#include <stdio.h>

typedef struct
{
  char *out;
  gboolean is_dry_run;
  gboolean uses_slurm;
  gboolean wants_json;
} Options;

static void
print_plan (const PetriExperiment *experiment, gboolean wants_json)
{
  g_autoptr (GArray) order = petri_experiment_order_runs (experiment);
  g_autoptr (PetriTable) table = petri_table_new ();

  for (guint i = 0; i < experiment->axes->len; i++)
    petri_table_add_column (table, ((PetriAxis *) experiment->axes->pdata[i])->name, FALSE);
  petri_table_add_column (table, "run", TRUE);
  petri_table_add_column (table, "id", FALSE);
  for (guint i = 0; i < order->len; i++)
    {
      guint run = g_array_index (order, guint, i);
      g_auto (GStrv) labels = petri_experiment_get_labels (experiment, run / experiment->run_limit);
      g_autofree char *id = petri_run_get_id (experiment, run);
      for (char **label = labels; *label != NULL; label++)
        petri_table_add (table, "%s", *label);
      petri_table_add (table, "%u", run % experiment->run_limit + 1);
      petri_table_add (table, "%s", id);
    }
  petri_table_print (table, wants_json);
  fprintf (stderr, "%u runs: %u combinations, %u times each\n", order->len, experiment->cell_count,
           experiment->runs);
}

static char *
name_folder (const char *file)
{
  g_autofree char *name = g_path_get_basename (file);
  char *extension = strrchr (name, '.');
  if (extension != NULL && extension != name)
    *extension = '\0';
  return g_build_filename ("results", name, NULL);
}

/* Running out of memory, or on a VM that lacks a combination, is a finding rather than a fault. */
static void
check_statuses (const PetriSession *session, GError **error)
{
  const PetriRow *example = NULL;
  guint count = 0;

  for (guint i = session->results->rows->len; i-- > 0;)
    {
      const PetriRow *row = session->results->rows->pdata[i];
      if (row->status != PETRI_STATUS_OK && row->status != PETRI_STATUS_OOM
          && row->status != PETRI_STATUS_UNSUPPORTED)
        {
          example = row;
          count++;
        }
    }
  if (example != NULL)
    petri_fail (error, "%u of the runs went wrong; the output of the first is in %s/runs/%s/",
                count, session->folder, example->id);
}

static void
conduct (const char *file, char **assignments, const Options *options, GError **error)
{
  g_autoptr (PetriConfig) config = petri_config_new ();
  if (!petri_config_read_file (config, file, error)
      || !petri_command_assign (config, assignments, error))
    return;
  g_autoptr (PetriExperiment) experiment =
      petri_experiment_new (g_steal_pointer (&config), file, error);
  if (experiment == NULL || !petri_experiment_check_report (experiment, error))
    return;

  if (options->is_dry_run)
    {
      g_autoptr (GPtrArray) inputs = petri_experiment_list_inputs (experiment, error);
      if (inputs != NULL)
        print_plan (experiment, options->wants_json);
      return;
    }

  g_autofree char *folder = options->out != NULL ? g_strdup (options->out) : name_folder (file);
  g_autoptr (PetriSession) session =
      petri_session_open (experiment, folder, options->uses_slurm, error);
  if (session != NULL && petri_session_conduct (session, error)
      && petri_report (folder, options->wants_json ? PETRI_PRINT_JSON : PETRI_PRINT_TABLE, error))
    check_statuses (session, error);
  else if (g_error_matches (*error, G_FILE_ERROR, G_FILE_ERROR_INTR))
    fprintf (stderr, "The finished runs are saved, and the same command resumes.\n");
}

int
petri_command_experiment (int argc, char **argv)
{
  GError *error = NULL;
  Options options = { 0 };
  const GOptionEntry entries[] = {
    { "out", 0, 0, G_OPTION_ARG_FILENAME, &options.out,
      "The results folder; by default, results/NAME", "DIR" },
    { "dry-run", 0, 0, G_OPTION_ARG_NONE, &options.is_dry_run,
      "Check the experiment and list its runs" },
    { "slurm", 0, 0, G_OPTION_ARG_NONE, &options.uses_slurm,
      "Submit the runs as a Slurm job array" },
    { "json", 0, 0, G_OPTION_ARG_NONE, &options.wants_json, "Print the table as JSON" },
    { NULL },
  };

  petri_command_parse (&argc, &argv, entries, 1, G_MAXINT);
  conduct (argv[1], argv + 2, &options, &error);
  g_free (options.out);
  return petri_command_finish (error);
}
