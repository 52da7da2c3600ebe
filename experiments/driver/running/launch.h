/* The command lines that start Petri and other VMs. */
#pragma once

#include <petri/config.h>

/* The folder of Petri's copy of a JDK, or NULL if that is missing. A NULL @version is the default.
 */
char *petri_launch_find_jdk (const char *version, GError **error);

/* The java in the one that @config chooses, which may be NULL too. */
char *petri_launch_find_java (PetriConfig *config, GError **error);

/* Checks that @config names a program, and that Petri knows the VM options among its options. */
gboolean petri_launch_check_program (PetriConfig *config, const char *origin, GError **error);
gboolean petri_launch_check_options (PetriConfig *config, GError **error);

/* Checks that no path which goes into a list of paths has the list's separator in it. */
gboolean petri_launch_check_colons (PetriConfig *config, GError **error);

/* The program's options, and its class path, main class and arguments. */
void petri_launch_add_options (GStrvBuilder *command, PetriConfig *config);
void petri_launch_add_program (GStrvBuilder *command, PetriConfig *config);

/* A line that a shell reads as @command. */
char *petri_launch_format (char **command);

void petri_launch_add (GStrvBuilder *command, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* If the class path is too long for a command line, has @command read it from the argument file
 * @file, and returns what must be written there. Otherwise returns NULL. */
char *petri_launch_move_class_path (char **command, const char *file);

/* That file, in a run's folder. */
#define PETRI_CLASS_PATH_FILE "class-path.txt"
