/* petri reproduce: checks a published result's hashes, runs it again, and compares. */
#include "command.h"
#include "files.h"
#include "precision.h"
#include "publishing/archives.h"
#include "publishing/verdict.h"
#include "reporting/report.h"
#include "running/lock.h"
#include "running/session.h"

#include <stdio.h>
#include <unistd.h>

#define USUAL_MARGIN "10%"

typedef struct
{
  char *out;
  char **maps;
  gboolean uses_slurm;
  double margin;
  PetriAgreement agreement; /* the outcome */
} Options;

/* A folder that was used before would be resumed, and not run again. */
static char *
name_fresh_folder (const char *source)
{
  g_autofree char *name = g_path_get_basename (source);
  if (g_str_has_suffix (name, PETRI_ARCHIVE_SUFFIX))
    name[strlen (name) - strlen (PETRI_ARCHIVE_SUFFIX)] = '\0';

  char *folder = g_strdup_printf ("results/%s-reproduced", name);
  for (guint number = 2; g_file_test (folder, G_FILE_TEST_EXISTS); number++)
    {
      g_free (folder);
      folder = g_strdup_printf ("results/%s-reproduced-%u", name, number);
    }
  return folder;
}

static char *
unpack (const char *archive, const char *out, GError **error)
{
  g_autofree char *folder = g_build_filename (out, PETRI_PUBLISHED_FOLDER, NULL);

  if (!g_file_test (archive, G_FILE_TEST_EXISTS))
    petri_config_fail (error, archive, "there is no such folder or archive");
  else if (g_file_test (out, G_FILE_TEST_EXISTS) && rmdir (out) != 0)
    petri_config_fail (
        error, out,
        "this folder is in use; name an empty one with --out, or to resume, reproduce %s", folder);
  else if (!petri_archive_extract (archive, folder, error))
    petri_folder_remove (out);
  else
    return g_steal_pointer (&folder);
  return NULL;
}

static gboolean
check_maps (char **maps, GError **error)
{
  for (; maps != NULL && *maps != NULL; maps++)
    if (strchr (*maps, '=') == NULL)
      return petri_config_fail (error, PETRI_COMMAND_LINE, "--map takes OLD=NEW, not %s", *maps);
  return TRUE;
}

static PetriExperiment *
load (const char *folder, const Options *options, GPtrArray **vm_differences, GError **error)
{
  g_autoptr (PetriConfig) lock =
      petri_lock_read (folder, (const char *const *) options->maps, error);
  g_autoptr (PetriExperiment) experiment =
      lock != NULL ? petri_lock_get_experiment (lock, folder, error) : NULL;

  if (experiment != NULL
      && petri_lock_verify (lock, experiment, folder, PETRI_LOCK_PROGRAM, vm_differences, error))
    return g_steal_pointer (&experiment);
  if (lock != NULL)
    {
      g_autoptr (GError) cause = g_steal_pointer (error);
      g_set_error (error, cause->domain, cause->code,
                   "%s\nIf it has moved, say where with --map OLD=NEW.", cause->message);
    }
  return NULL;
}

static gboolean
reproduce (const char *source, const char *out, Options *options, GError **error)
{
  g_autoptr (GPtrArray) differences = NULL;
  if (g_str_equal (source, out))
    return petri_config_fail (error, out, "--out must be another folder than the published one");

  g_autofree char *folder =
      g_file_test (source, G_FILE_TEST_IS_DIR) ? g_strdup (source) : unpack (source, out, error);
  g_autoptr (PetriSummary) published = folder != NULL ? petri_summary_read (folder, error) : NULL;
  if (published != NULL && published->groups->len == 0)
    return petri_config_fail (error, folder, "there are no results here to compare with");
  g_autoptr (PetriExperiment) experiment =
      published != NULL ? load (folder, options, &differences, error) : NULL;
  if (experiment == NULL)
    return FALSE;

  for (guint i = 0; i < differences->len; i++)
    printf ("Not the same VM: %s\n", (char *) differences->pdata[i]);
  fflush (stdout);
  g_autoptr (PetriSession) session =
      petri_session_open (experiment, out, options->uses_slurm, error);
  if (session == NULL || !petri_session_conduct (session, error)
      || !petri_report (out, PETRI_PRINT_NOTHING, error))
    return FALSE;

  g_autoptr (PetriSummary) repeated = petri_summary_read (out, error);
  if (repeated != NULL)
    options->agreement =
        petri_verdict_print (published, repeated, differences->len == 0, options->margin);
  return repeated != NULL;
}

int
petri_command_reproduce (int argc, char **argv)
{
  GError *error = NULL;
  static const int statuses[] = {
    [PETRI_UNDECIDED] = PETRI_EXIT_INCONCLUSIVE, [PETRI_DIFFERS] = PETRI_EXIT_FAILED
  };
  Options options = { 0 };
  g_autofree char *margin = NULL;
  const GOptionEntry entries[] = {
    { "out", 0, 0, G_OPTION_ARG_FILENAME, &options.out,
      "Where the new results go; by default, results/NAME-reproduced", "DIR" },
    { "map", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.maps,
      "Look under NEW for what the lock has under OLD", "OLD=NEW" },
    { "margin", 0, 0, G_OPTION_ARG_STRING, &margin,
      "How far a timed ratio may move; by default, " USUAL_MARGIN, "PERCENT" },
    { "slurm", 0, 0, G_OPTION_ARG_NONE, &options.uses_slurm,
      "Submit the runs as a Slurm job array" },
    { NULL },
  };

  petri_command_parse (&argc, &argv, entries, 1, 1);
  g_autofree char *source = petri_path_resolve (argv[1]);
  g_autofree char *named = options.out != NULL ? options.out : name_fresh_folder (source);
  g_autofree char *out = petri_path_resolve (named);
  options.margin = petri_parse_percentage (margin != NULL ? margin : USUAL_MARGIN);
  if (options.margin == 0)
    petri_config_fail (&error, PETRI_COMMAND_LINE,
                       "--margin takes a percentage such as 5%%, not %s", margin);
  else if (check_maps (options.maps, &error))
    reproduce (source, out, &options, &error);
  g_strfreev (options.maps);
  return error != NULL ? petri_command_finish (error) : statuses[options.agreement];
}
