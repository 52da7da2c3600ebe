/* Performs an experiment's runs as a Slurm job array. The nodes must share the results folder, and
 * have Petri and the inputs at the same paths. */
#pragma once

#include "session.h"

/* The runs of the latest job, one number to a line. Task T of N takes every Nth, from the Tth. */
#define PETRI_SLURM_RUNS_FILE "slurm/runs.txt"

/* Submits the runs that have no result, and waits for the job to leave the queue. */
gboolean petri_slurm_run (PetriSession *session, GError **error);

/* Waits for the job that an earlier command submitted, if there is one. */
gboolean petri_slurm_await (PetriSession *session, GError **error);
