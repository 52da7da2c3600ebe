/* petri check: the conformance tests. A collector or allocator runs on the mock heap first; then
 * every kind of plugin runs Java programs that check themselves, on both engines; last, a collector
 * or allocator meets schedules that provoke races. */
#include "command.h"
#include "files.h"
#include "running/launch.h"
#include "running/process.h"
#include "running/supervisor.h"

#include <petri/registry.h>
#include <stdio.h>
#include <sys/wait.h>

#define TIME_LIMIT (G_GINT64_CONSTANT (600) * 1000000000)
#define MOST_OUTPUT_SHOWN 20000
#define DEFAULT_SCHEDULES 20
#define RACES_TRIAL "races"

typedef struct
{
  const PetriPlugin *plugin;
  char *path;
  char *name;
  char **settings; /* the user's */
  char *scratch;
  int seed;
  int schedules;
  char *trial;
} Check;

/* One run of a Java program. */
typedef struct
{
  const char *program;
  const char *engine;
  int seed;
  gboolean provokes_races;
} Run;

static gboolean
manages_memory (const PetriPlugin *plugin)
{
  return plugin->kind == PETRI_PLUGIN_COLLECTOR || plugin->kind == PETRI_PLUGIN_ALLOCATOR;
}

static gboolean
check_on_mock_heap (const Check *self, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  int status;

  petri_launch_add (builder, "%s/lib/petri/check-heap", petri_registry_get_installation ());
  petri_launch_add (builder, "--seed=%d", self->seed);
  if (self->trial != NULL)
    petri_launch_add (builder, "--trial=%s", self->trial);
  g_strv_builder_add (builder, self->path);
  g_strv_builder_addv (builder, (const char **) self->settings);

  g_auto (GStrv) command = g_strv_builder_end (builder);
  return g_spawn_sync (NULL, command, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, NULL, &status, error)
         && (status == 0 || petri_fail (error, "%s fails on the mock heap", self->name));
}

/* An observer starts only when one of its settings is given. */
static void
start_observer (const Check *self, GStrvBuilder *command)
{
  for (const PetriSetting *setting = self->plugin->settings;
       setting != NULL && setting->name != NULL; setting++)
    if (setting->type == PETRI_SETTING_PATH || setting->default_value != NULL)
      petri_launch_add (command, "-XX:%s=%s", setting->name,
                        setting->default_value != NULL ? setting->default_value : "output.txt");
}

static void
choose_plugin (const Check *self, GStrvBuilder *command, const char *jar)
{
  g_autofree char *folder = g_path_get_dirname (self->path);

  petri_launch_add (command, "-XX:vm.plugin-path=%s", folder);
  if (manages_memory (self->plugin))
    petri_launch_add (command, "-XX:heap.%s=%s", petri_plugin_kind_get_name (self->plugin->kind),
                      self->name);
  else if (self->plugin->kind == PETRI_PLUGIN_OBSERVER)
    start_observer (self, command);
  else
    {
      petri_launch_add (command, "-XX:loader.checked.policy=%s", self->name);
      petri_launch_add (command, "-XX:loader.checked.path=%s", jar);
      petri_launch_add (command, "-XX:program.loader=checked");
    }
}

static char **
build_command (const Check *self, const char *java, Run run)
{
  g_autoptr (GStrvBuilder) command = g_strv_builder_new ();
  g_autofree char *jar = petri_path_in_installation ("lib/petri/check.jar");

  g_strv_builder_add_many (command, java, "-XX:heap.verify=true", "-XX:watchdog.silence=5s", NULL);
  /* heap.stress would cut a concurrent cycle short; a small heap brings on many whole ones. */
  if (run.provokes_races)
    {
      g_strv_builder_add_many (command, "-Xmx8m", "-XX:heap.workers=3",
                               "-XX:heap.dynamic-workers=false", "-XX:heap.concurrent-workers=2",
                               "-XX:heap.concurrent-system-gc=true", "-XX:vm.deterministic=true",
                               "-XX:tools.counters=false", "-XX:races.provoke=true", NULL);
      petri_launch_add (command, "-XX:vm.seed=%d", run.seed);
    }
  else
    g_strv_builder_add_many (command, "-Xmx512m", "-XX:heap.stress=2m", NULL);
  petri_launch_add (command, "-XX:vm.engine=%s", run.engine);
  choose_plugin (self, command, jar);
  for (char **setting = self->settings; *setting != NULL; setting++)
    petri_launch_add (command, "-XX:%s", *setting);
  if (self->plugin->kind != PETRI_PLUGIN_LOADER)
    g_strv_builder_add_many (command, "-cp", jar, NULL);
  g_strv_builder_add (command, run.program);
  petri_launch_add (command, "%d", run.seed);
  return g_strv_builder_end (command);
}

static void
print_failure (const Check *self, char **command, const PetriProcessOutcome *outcome)
{
  g_autoptr (GBytes) output = petri_file_map (self->scratch, PETRI_STDERR_FILE);
  g_autofree char *line = petri_launch_format (command);

  if (output != NULL)
    fwrite (g_bytes_get_data (output, NULL), 1, MIN (g_bytes_get_size (output), MOST_OUTPUT_SHOWN),
            stdout);
  printf ("%sTo replay it, run: %s",
          outcome->has_timed_out ? "It did not end; likely cause: a deadlock.\n" : "", line);
}

static gboolean
check_run (const Check *self, const char *java, Run run, GError **error)
{
  g_auto (GStrv) command = build_command (self, java, run);
  PetriProcessOutcome outcome;

  if (!petri_supervise (&(PetriProcessPlan){ command, self->scratch, self->scratch, TIME_LIMIT },
                        &outcome, error))
    return FALSE;
  printf ("%s %s on the %s, seed %d\n", outcome.wait_status == 0 ? "ok" : "FAIL", run.program,
          run.engine, run.seed);
  if (outcome.wait_status != 0)
    print_failure (self, command, &outcome);
  fflush (stdout);
  return outcome.wait_status == 0
         || petri_fail (error, "%s fails under a Java program", self->name);
}

static const char *const engines[] = { "interpreter", "compiler" };

static gboolean
check_on_engines (const Check *self, const char *java, GError **error)
{
  const char *program =
      self->plugin->kind == PETRI_PLUGIN_LOADER ? "check.Lookups" : "check.Exercise";

  for (gsize i = 0; i < G_N_ELEMENTS (engines); i++)
    if (!check_run (self, java, (Run){ program, engines[i], self->seed }, error))
      return FALSE;
  return TRUE;
}

static gboolean
check_schedules (const Check *self, const char *java, GError **error)
{
  for (guint seed = (guint) self->seed; seed - (guint) self->seed < (guint) self->schedules; seed++)
    if (!check_run (self, java, (Run){ "check.Races", engines[seed % 2], (int) seed, TRUE }, error))
      return FALSE;
  return TRUE;
}

static gboolean
check_with_java (Check *self, GError **error)
{
  g_autofree char *java = petri_launch_find_java (NULL, error);
  g_autofree char *scratch = self->scratch =
      java != NULL ? g_dir_make_tmp ("petri-check-XXXXXX", error) : NULL;
  if (scratch == NULL)
    return FALSE;

  petri_process_catch_signals ();
  gboolean has_passed = (self->trial != NULL || check_on_engines (self, java, error))
                        && (!manages_memory (self->plugin) || check_schedules (self, java, error));
  petri_folder_remove (scratch);
  return has_passed;
}

static gboolean
open_plugin (Check *self, GError **error)
{
  if (self->schedules < 0)
    return petri_config_fail (error, PETRI_COMMAND_LINE, "--schedules cannot be negative");
  if (!g_str_has_suffix (self->path, ".so") || !g_file_test (self->path, G_FILE_TEST_IS_REGULAR))
    return petri_config_fail (
        error, self->path, "there is no such plugin; build it with scons, and name its .so file");
  self->name[strlen (self->name) - strlen (".so")] = '\0';
  self->plugin = petri_registry_open_file (self->path, error);
  if (self->plugin != NULL && self->plugin->kind > PETRI_PLUGIN_OBSERVER)
    return petri_config_fail (
        error, self->path,
        "there are checks for collectors, allocators, loaders and observers only");
  if (self->plugin != NULL && self->trial != NULL && !manages_memory (self->plugin))
    return petri_config_fail (error, self->path, "--trial is for collectors and allocators only");
  return self->plugin != NULL;
}

int
petri_command_check (int argc, char **argv)
{
  GError *error = NULL;
  Check check = { .seed = 1, .schedules = DEFAULT_SCHEDULES };
  const GOptionEntry entries[] = {
    { "seed", 0, 0, G_OPTION_ARG_INT, &check.seed, "The seed of the random graphs; by default, 1",
      "N" },
    { "schedules", 0, 0, G_OPTION_ARG_INT, &check.schedules,
      "How many seeds to hunt races with; by default, " G_STRINGIFY (DEFAULT_SCHEDULES), "N" },
    { "trial", 0, 0, G_OPTION_ARG_STRING, &check.trial,
      "Run only this trial of the mock heap, or with \"" RACES_TRIAL "\" only the hunt", "NAME" },
    { NULL },
  };

  petri_command_parse (&argc, &argv, entries, 1, G_MAXINT);
  g_autofree char *path = check.path = g_canonicalize_filename (argv[1], NULL);
  g_autofree char *name = check.name = g_path_get_basename (path);
  check.settings = argv + 2;
  gboolean only_races = g_strcmp0 (check.trial, RACES_TRIAL) == 0;
  if (open_plugin (&check, &error)
      && (!manages_memory (check.plugin) || only_races || check_on_mock_heap (&check, &error))
      && ((check.trial != NULL && !only_races) || check_with_java (&check, &error)))
    printf ("%s passes\n", name);
  g_free (check.trial);
  return petri_command_finish (error);
}
