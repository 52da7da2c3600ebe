/* Where the boot loader finds classes. */
#pragma once

#include <petri/loader.h>

gboolean petri_class_path_open (GError **error);

/* PetriLoadingHooks.read_boot_class (). */
gboolean petri_class_path_read (PetriThread *thread, PetriDefinition *definition);
