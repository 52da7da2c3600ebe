/* petri run: becomes the java command that a config describes. */
#include "command.h"
#include "files.h"
#include "running/launch.h"

#include <petri/hotspot-options.h>
#include <sys/mman.h>
#include <unistd.h>

static gboolean
load (PetriConfig *config, const char *file, char **assignments, GError **error)
{
  if (!petri_config_read_file (config, file, error)
      || !petri_command_assign (config, assignments, error))
    return FALSE;

  const GPtrArray *entries = petri_config_get_entries (config);
  for (guint i = 0; i < entries->len; i++)
    {
      const PetriConfigEntry *entry = entries->pdata[i];
      if (g_regex_match_simple ("^(experiment|vary|setup|workload)\\.", entry->name,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return petri_config_fail (error, entry->origin,
                                  "this belongs in an experiment; use `petri experiment`");
    }
  return petri_config_check (config, error) && petri_launch_check_program (config, file, error)
         && petri_launch_check_options (config, error);
}

/* The argument file is in memory, as no process is left to remove one from a disk. */
static gboolean
pass_long_class_path (char **command)
{
  int file = memfd_create ("class-path", 0);
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", file);
  g_autofree char *text = petri_launch_move_class_path (command, path);

  if (text != NULL)
    return write (file, text, strlen (text)) == (gssize) strlen (text);
  close (file);
  return TRUE;
}

static void
run (const char *file, char **assignments, char **arguments, GError **error)
{
  g_autoptr (PetriConfig) config = petri_config_new ();
  g_autofree char *java =
      load (config, file, assignments, error) ? petri_launch_find_java (config, error) : NULL;
  if (java == NULL)
    return;

  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_strv_builder_add_many (builder, java, PETRI_RUN_OPTION, NULL);
  petri_launch_add (builder, "-XX:Config=%s", file);
  petri_launch_add_options (builder, config);
  for (char **assignment = assignments; *assignment != NULL; assignment++)
    petri_launch_add (builder, "-XX:%s", *assignment);
  /* Some options are for the JDK's launcher, so all were spelt out above, and the VM skips them. */
  g_strv_builder_add (builder, "-XX:program.options=");
  petri_launch_add_program (builder, config);
  g_strv_builder_addv (builder, (const char **) arguments);

  g_auto (GStrv) command = g_strv_builder_end (builder);
  if (pass_long_class_path (command))
    execv (java, command);
  petri_fail_with_errno (error, "run", java);
}

int
petri_command_run (int argc, char **argv)
{
  GError *error = NULL;
  int count = 0;

  while (count < argc && !g_str_equal (argv[count], "--"))
    count++;
  char **arguments = argv + MIN (count + 1, argc);
  argv[count] = NULL;

  petri_command_parse (&count, &argv, NULL, 1, G_MAXINT);
  run (argv[1], argv + 2, arguments, &error);
  return petri_command_finish (error);
}
