/* Finds the least heap in which each workload runs. */
#pragma once

#include "experiment.h"

#define PETRI_MIN_HEAP_FOLDER "min-heap"

/* The least heap, in bytes, of the program of @cell; 0 on failure. Its trials run in @folder. */
gint64 petri_min_heap_measure (const PetriExperiment *experiment, guint cell, const char *folder,
                               GError **error);
