/* The subcommands of petri, one to a file in commands/, and what they share. */
#pragma once

#include <petri/config.h>

#define PETRI_EXIT_FAILED 1       /* work that petri started failed */
#define PETRI_EXIT_USAGE 2        /* bad usage or a bad config */
#define PETRI_EXIT_INCONCLUSIVE 3 /* of petri reproduce */

/* Each is given its own name as argv[0], and returns the exit status. */
int petri_command_run (int argc, char **argv);
int petri_command_experiment (int argc, char **argv);
int petri_command_report (int argc, char **argv);
int petri_command_pack (int argc, char **argv);
int petri_command_reproduce (int argc, char **argv);
int petri_command_graph (int argc, char **argv);
int petri_command_plugins (int argc, char **argv);
int petri_command_reference (int argc, char **argv);
int petri_command_new (int argc, char **argv);
int petri_command_check (int argc, char **argv);
int petri_command_task (int argc, char **argv);

/* Takes @options, which may be NULL, out of the arguments. Prints help and exits if asked to, or if
 * fewer than @least or more than @most arguments remain after argv[0]. */
void petri_command_parse (int *argc, char ***argv, const GOptionEntry *options, int least,
                          int most);

/* Applies "section.key=value" arguments, which end with NULL. */
gboolean petri_command_assign (PetriConfig *config, char **assignments, GError **error);

/* Prints and frees @error, and returns the exit status for it: 0 if there is none. */
int petri_command_finish (GError *error);
