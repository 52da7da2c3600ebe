/* Where the boot loader finds classes. */
#pragma once

#include <petri/loader.h>

gboolean petri_class_path_open (GError **error);

/* PetriLoadingHooks.read_boot_class (). */
gboolean petri_class_path_read (PetriThread *thread, PetriDefinition *definition);

/* For agents, once the path is open. No safepoint. */
gboolean petri_class_path_is_jar (const char *path);
void petri_class_path_append (const char *path);
