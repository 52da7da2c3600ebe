/* Finds the least heap in which each workload runs. */
#pragma once

#include "experiment.h"

#define PETRI_MIN_HEAP_FOLDER "min-heap"

/* The least heap of @cell in bytes, or -1 on failure. It is 0 if a combination has none of its own,
 * and nothing depends on that. The trials run in @folder. */
gint64 petri_min_heap_measure (const PetriExperiment *experiment, guint cell, PetriMinHeapKind kind,
                               const char *folder, GError **error);
