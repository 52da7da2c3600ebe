/* How large the heap is, and how many threads collect it. */
#pragma once

#include <petri/hotspot-options.h>
#include <petri/launcher.h>

/* What the process may use. These two read the active config. */
guint64 petri_machine_get_memory (void);
guint petri_machine_count_processors (void);

/* Fills in the sizes and the worker count of @launcher for such a machine, and adjusts the checked
 * @config where HotSpot would adjust its options. */
gboolean petri_sizes_choose (PetriLauncher *launcher, PetriConfig *config, PetriOptions *options,
                             guint64 memory, guint processors, GError **error);
