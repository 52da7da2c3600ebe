/* The columns of a run that come from its GC log. */
#pragma once

#include "gc-log.h"
#include "supervisor.h"

/* Counts what lies between the two moments of @outcome. @row has its wall time already. */
void petri_log_figures_add (PetriRow *row, const PetriGcLog *log,
                            const PetriProcessOutcome *outcome);

/* A phase that never happened in a run of Petri took no time. Left empty, it would be missing from
 * a mean over the runs. */
void petri_log_figures_fill_phases (PetriResults *results);
