/* Writes configs, in one spelling and with paths that survive a move. */
#pragma once

#include <petri/config.h>

/* Returns what to put in place of an absolute path. @is_vm marks another VM's, which does not move
 * with an experiment. */
typedef char *(*PetriPathMapper) (const char *path, gboolean is_vm, gpointer data);

/* A copy of a valid config or experiment in which each value has its one spelling, and each path
 * has been through @map. The paths that @map leaves relative are relative to @folder. */
PetriConfig *petri_config_rewrite (PetriConfig *config, PetriPathMapper map, gpointer data,
                                   const char *folder);

/* A PetriPathMapper for a file in @folder. It keeps the paths of the system and of VMs absolute,
 * makes others relative, and never names the user's home. */
char *petri_path_make_portable (const char *path, gboolean is_vm, gpointer folder);

gboolean petri_path_is_of_system (const char *path);

/* Appends the text of an INI file. */
void petri_config_format (const PetriConfig *config, GString *text);

/* Sets a value that is not as a user would type it, quoting it if need be. */
void petri_config_put (PetriConfig *config, const char *name, const char *value);

/* Whether @setting names a file that an observer writes. Each run has its own. */
gboolean petri_setting_is_output (const PetriSetting *setting);
