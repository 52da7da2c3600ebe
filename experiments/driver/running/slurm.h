/* Performs an experiment's runs as a Slurm job array. The nodes must share the results folder, and
 * have Petri and the inputs at the same paths. */
#pragma once

#include "session.h"

/* The runs of the latest job, one number to a line. Task T of N takes every Nth, from the Tth. */
#define PETRI_SLURM_RUNS_FILE "slurm/runs.txt"

/* Submits @runs, and waits for the job to end. */
gboolean petri_slurm_run (PetriSession *session, const GArray *runs, GError **error);

/* Fails if a job that was submitted for @folder has not ended. */
gboolean petri_slurm_check_idle (const char *folder, GError **error);

/* Waits for the job that an earlier command submitted, if there is one. */
gboolean petri_slurm_await (PetriSession *session, GError **error);
