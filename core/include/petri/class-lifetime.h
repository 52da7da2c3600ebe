/* What the rest of core asks of the class subsystem. Plugins have no need of it. */
#pragma once

#include <petri/plugin.h>

/* The settings for verification. */
extern const PetriSetting petri_class_settings[];

/* Runs in petri_vm_create (), once the heap, the engine and the library are known. */
gboolean petri_classes_start (GError **error);

/* With the world stopped, after a pause that was not a young one: unloads the classes and loaders
 * whose root slots the collector has cleared. Their ids and shapes stay reserved. */
void petri_classes_unload_dead (void);

/* Frees the ids of the classes unloaded so far. It may run outside a pause, on any thread. */
void petri_classes_release_ids (void);
