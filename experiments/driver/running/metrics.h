/* Metrics: the columns that patterns take from what a workload prints. */
#pragma once

#include "experiment.h"
#include "results.h"

/* Each metric is a setting of its own, so those in @config must be declared before it is checked.
 */
void petri_metrics_declare (const PetriConfig *config);

gboolean petri_metrics_check (const PetriCell *cell, GError **error);

/* @streams are the run's standard output and standard error. */
void petri_metrics_add (PetriRow *row, const PetriCell *cell, GBytes *const streams[2]);

/* Whether a run of the experiment in @config could have the column @name. */
gboolean petri_config_may_give_column (const PetriConfig *config, const char *name);
