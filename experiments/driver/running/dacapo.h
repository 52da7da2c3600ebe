/* The workloads dacapo-NAME, which run the user's own copy of DaCapo Chopin. */
#pragma once

#include "experiment.h"

/* Ended by NULL. */
extern const char *const petri_dacapo_workloads[];

/* The section that @workload would otherwise need; empty if it is not one of DaCapo's. */
PetriConfig *petri_dacapo_describe (const char *workload);

/* Makes the jar and the arguments of such a cell from [dacapo]. */
gboolean petri_dacapo_complete (PetriCell *cell, const char *file, GError **error);

/* Whether the gigabytes of data that DaCapo's jar needs lie beside it. */
gboolean petri_dacapo_has_data (const char *jar);
