/* check-heap: runs a collector or an allocator through the trials on the mock heap. */
#include "trials.h"

#include <petri/config.h>
#include <petri/hang-watch.h>
#include <petri/native-stack.h>
#include <petri/registry.h>
#include <signal.h>
#include <stdio.h>

#if defined __SANITIZE_THREAD__ || defined __SANITIZE_ADDRESS__
#define SECONDS_PER_ALLOCATION 100
#else
#define SECONDS_PER_ALLOCATION 5
#endif

#define EXIT_USAGE 2

static gint first_seed = 1;
static gint seed_count = 1;
static char *only_trial;

/* What is running, for a failure's message. */
static const Trial *trial;
static guint seed;

static void
print_failure (const char *message)
{
  dprintf (STDOUT_FILENO,
           "FAIL %s, %s collection %u%s%s: %s\nTo replay it, add: --trial %s --seed %u\n",
           trial->name, mock.pause != NULL ? "in" : "before", mock.pause_count,
           mock.pause != NULL ? ", Pause " : "", mock.pause != NULL ? mock.pause->name : "",
           message, trial->name, seed);
}

void
mock_fail (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  print_failure (message);
  _exit (EXIT_FAILURE);
}

/* The process is lost anyway, so a helpful message is worth the risk of printing from a handler. */
static void
report_signal (int number)
{
  /* NOLINTBEGIN(bugprone-signal-handler) */
  print_failure (g_strsignal (number));
  petri_native_stack_print (STDOUT_FILENO, number);
  /* NOLINTEND(bugprone-signal-handler) */
  _exit (EXIT_FAILURE);
}

static void
report_hang (const char *cause)
{
  g_autofree char *message = g_strconcat ("the trial does not end; likely cause: ", cause, NULL);

  print_failure (message);
}

static gboolean
ever_collects (void)
{
  model_start (8 * MB, 8 * MB);
  model_collect (PETRI_REQUEST_EXPLICIT);
  gboolean collects = mock.pause_count > 0;
  model_stop ();
  return collects;
}

static void
run_trial (void)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (seed);

  if (trial->needs_collection && !ever_collects ())
    {
      g_print ("skip %s: the collector never collects\n", trial->name);
      return;
    }
  model_start (trial->initial_size, trial->maximum_size);
  trial->run (dice);
  g_print ("ok %s, seed %u: up to %zuk live, %u pauses%s; layout %08x\n", trial->name, seed,
           model.peak_bytes / 1024, mock.pause_count, mock.history->str, (guint) model.layout);
  model_stop ();
}

/* Makes the plugin at @path the run's collector or allocator. */
static gboolean
choose_plugin (PetriConfig *config, const char *path, GError **error)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  g_autofree char *folder = g_path_get_dirname (absolute);
  g_autofree char *name = g_path_get_basename (absolute);
  const PetriPlugin *plugin = petri_registry_open_file (absolute, error);

  if (plugin == NULL)
    return FALSE;
  if (plugin->kind != PETRI_PLUGIN_COLLECTOR && plugin->kind != PETRI_PLUGIN_ALLOCATOR)
    return petri_config_fail (error, path, "the mock heap checks only collectors and allocators");
  if (g_str_has_suffix (name, ".so"))
    *strrchr (name, '.') = '\0';
  petri_config_set (config, "vm.plugin-path", ".", PETRI_COMMAND_LINE, folder);
  petri_config_set (config,
                    plugin->kind == PETRI_PLUGIN_COLLECTOR ? "heap.collector" : "heap.allocator",
                    name, PETRI_COMMAND_LINE, NULL);
  return TRUE;
}

static gboolean
is_chosen (const Trial *candidate)
{
  return only_trial == NULL || g_str_equal (only_trial, candidate->name);
}

static gboolean
read_arguments (int count, char **arguments, GError **error)
{
  static const GOptionEntry options[] = {
    { "seed", 0, 0, G_OPTION_ARG_INT, &first_seed, "The first seed; default 1", "N" },
    { "seeds", 0, 0, G_OPTION_ARG_INT, &seed_count, "How many seeds to try; default 1", "N" },
    { "trial", 0, 0, G_OPTION_ARG_STRING, &only_trial, "Run only this trial", "NAME" },
    { NULL },
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("PLUGIN.so [section.key=value ...]");
  g_autoptr (PetriConfig) config = petri_config_new ();
  const Trial *first = trials;

  g_option_context_add_main_entries (context, options, NULL);
  if (!g_option_context_parse (context, &count, &arguments, error))
    return FALSE;
  while (first->name != NULL && !is_chosen (first))
    first++;
  if (count < 2 || seed_count < 1 || first->name == NULL)
    return petri_config_fail (error, PETRI_COMMAND_LINE, "%s; see --help",
                              count < 2 ? "name a plugin's .so file" : "no trial is chosen");

  /* The heap is too small for helpers to pay, but they must be tried. */
  petri_config_set (config, "heap.dynamic-workers", "false", PETRI_COMMAND_LINE, NULL);
  if (!choose_plugin (config, arguments[1], error))
    return FALSE;
  for (int i = 2; i < count; i++)
    if (!petri_config_assign (config, arguments[i], error))
      return FALSE;
  if (!petri_config_check (config, error))
    return FALSE;
  petri_config_activate (g_steal_pointer (&config));
  return TRUE;
}

int
main (int count, char **arguments)
{
  static const int fatal_signals[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP };
  g_autoptr (GError) error = NULL;

  if (!read_arguments (count, arguments, &error))
    {
      g_printerr ("%s\n", error->message);
      return EXIT_USAGE;
    }
  trial = trials;
  for (guint i = 0; i < G_N_ELEMENTS (fatal_signals); i++)
    g_assert_no_errno (
        sigaction (fatal_signals[i], &(struct sigaction){ .sa_handler = report_signal }, NULL));
  petri_hang_watch_start (&model_allocations,
                          SECONDS_PER_ALLOCATION * G_GINT64_CONSTANT (1000000000), report_hang,
                          STDOUT_FILENO);

  for (seed = (guint) first_seed; seed - (guint) first_seed < (guint) seed_count; seed++)
    for (trial = trials; trial->name != NULL; trial++)
      if (is_chosen (trial))
        run_trial ();
  return EXIT_SUCCESS;
}
