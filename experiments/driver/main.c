/* The petri command: finds the subcommand and runs it. */
#include "command.h"

#include <petri/vm.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct
{
  const char *name;
  int (*run) (int argc, char **argv);
  const char *usage;
  const char *summary;
} Command;

static const Command commands[] = {
  { "run", petri_command_run, "FILE [section.key=value ...] [-- ARGS]", "Run a config once" },
  { "experiment", petri_command_experiment,
    "FILE [section.key=value ...] [--out DIR] [--dry-run] [--slurm] [--json]",
    "Run every combination in [vary], or resume doing so" },
  { "report", petri_command_report, "DIR [--table NAME] [--json]",
    "Make the tables, the figures and report.html of a results folder" },
  { "pack", petri_command_pack, "DIR [--out ARCHIVE] [--include PATTERN]",
    "Put a results folder and its inputs in one archive" },
  { "reproduce", petri_command_reproduce,
    "DIR|ARCHIVE [--out DIR] [--map OLD=NEW] [--margin PERCENT] [--slurm]",
    "Run a published result again, and compare" },
  { "graph", petri_command_graph, "DUMP.hprof [graph.key=value ...]",
    "Draw a heap dump, Petri's or HotSpot's" },
  { "plugins", petri_command_plugins, "[NAME] [vm.plugin-path=DIR] [--json]",
    "List the plugins, or the settings of one" },
  { "reference", petri_command_reference, "settings|options",
    "Print every setting or every HotSpot option, as Markdown" },
  { "new", petri_command_new, "collector|allocator|loader|observer NAME",
    "Write a working plugin into NAME/" },
  { "check", petri_command_check,
    "PLUGIN.so [section.key=value ...] [--seed N] [--schedules N] [--trial NAME]",
    "Run the conformance tests on a plugin" },
  { "task", petri_command_task, "DIR TASK TASKS",
    "Do a share of an experiment's runs, as Slurm jobs do" },
};

static const Command *current;

static void
print_help (FILE *stream)
{
  fprintf (stream, "usage: petri COMMAND ...\n");
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    fprintf (stream, "\n  petri %s %s\n      %s\n", commands[i].name, commands[i].usage,
             commands[i].summary);
}

void
petri_command_parse (int *argc, char ***argv, const GOptionEntry *options, int least, int most)
{
  g_autofree char *title = g_strconcat ("petri ", current->name, NULL);
  g_autoptr (GOptionContext) context = g_option_context_new (current->usage);
  g_autoptr (GError) error = NULL;

  g_set_prgname (title);
  g_option_context_set_summary (context, current->summary);
  if (options != NULL)
    g_option_context_add_main_entries (context, options, NULL);
  if (g_option_context_parse (context, argc, argv, &error) && *argc > least && *argc - 1 <= most)
    return;

  if (error != NULL)
    fprintf (stderr, "%s\n", error->message);
  fprintf (stderr, "usage: %s %s\n", title, current->usage);
  exit (PETRI_EXIT_USAGE);
}

gboolean
petri_command_assign (PetriConfig *config, char **assignments, GError **error)
{
  for (; *assignments != NULL; assignments++)
    if (!petri_config_assign (config, *assignments, error))
      return FALSE;
  return TRUE;
}

int
petri_command_finish (GError *error)
{
  if (error == NULL)
    return 0;
  int status = error->domain == PETRI_CONFIG_ERROR ? PETRI_EXIT_USAGE : PETRI_EXIT_FAILED;
  fprintf (stderr, "%s\n", error->message);
  g_error_free (error);
  return status;
}

int
main (int argc, char **argv)
{
  const char *names[G_N_ELEMENTS (commands) + 1] = { NULL };

  if (argc < 2 || g_strv_contains ((const char *[]){ "help", "--help", "-h", NULL }, argv[1]))
    {
      print_help (argc < 2 ? stderr : stdout);
      return argc < 2 ? PETRI_EXIT_USAGE : 0;
    }
  if (g_str_equal (argv[1], "--version"))
    return puts ("Petri " PETRI_VERSION) == EOF;

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      current = &commands[i];
      if (g_str_equal (argv[1], current->name))
        return current->run (argc - 1, argv + 1);
      names[i] = current->name;
    }
  g_autofree char *hint = petri_text_suggest (argv[1], names);
  fprintf (stderr, "petri has no command %s%s\n", argv[1],
           *hint != '\0' ? hint : "; see petri --help");
  return PETRI_EXIT_USAGE;
}
