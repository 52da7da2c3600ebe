/* An experiment at work on its results folder. A run's result is the file runs/ID/result.csv,
 * written at one stroke; runs.csv is made from those, so nothing is lost or counted twice. */
#pragma once

#include "experiment.h"
#include "results.h"

/* Where `petri reproduce` unpacks an archive, inside its own results folder. */
#define PETRI_PUBLISHED_FOLDER "published"

typedef struct
{
  PetriExperiment *experiment;
  char *folder;
  int claim; /* the folder, locked against a second petri */
  PetriResults *results;
} PetriSession;

/* A run is numbered cell * runs + repetition. */
char *petri_run_get_id (const PetriExperiment *experiment, guint run);

/* Every run, repetition by repetition, each time in another seeded order. */
GArray *petri_experiment_order_runs (const PetriExperiment *experiment);

/* Claims @folder, checks or writes its lock, and measures the minimum heaps that it lacks. */
PetriSession *petri_session_open (PetriExperiment *experiment, const char *folder, GError **error);
void petri_session_free (PetriSession *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriSession, petri_session_free)

/* Reads the results on disk into runs.csv and .results, and returns the runs that have none. */
GArray *petri_session_gather (PetriSession *self, GError **error);

/* Performs the runs that have no result, here and one at a time. */
gboolean petri_session_run_locally (PetriSession *self, GError **error);

gboolean petri_run_is_done (const PetriExperiment *experiment, const char *folder, guint run);

/* Performs one run and stores its result. */
PetriRow *petri_run_perform (const PetriExperiment *experiment, const char *folder, guint run,
                             GError **error);

/* Waits for any job that was submitted earlier, then performs the rest: as a Slurm job array if
 * @uses_slurm. Ends with the results gathered. */
gboolean petri_session_complete (PetriSession *self, gboolean uses_slurm, GError **error);
