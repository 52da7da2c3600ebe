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
  gboolean uses_slurm;
  PetriResults *results;
} PetriSession;

/* A run is numbered cell * run_limit + repetition. */
char *petri_run_get_id (const PetriExperiment *experiment, guint run);

/* Every planned run, repetition by repetition, each time in another seeded order. */
GArray *petri_experiment_order_runs (const PetriExperiment *experiment);

/* Claims @folder, checks or writes its lock, and measures the minimum heaps that it lacks. */
PetriSession *petri_session_open (PetriExperiment *experiment, const char *folder,
                                  gboolean uses_slurm, GError **error);
void petri_session_free (PetriSession *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriSession, petri_session_free)

/* Reads the results on disk into runs.csv and .results, and returns the planned runs that have
 * none. */
GArray *petri_session_gather (PetriSession *self, GError **error);

/* Performs @runs, here and one at a time or as a Slurm job array, and adds them to .results. */
gboolean petri_session_perform (PetriSession *self, const GArray *runs, GError **error);

/* The number of the run that has the folder @id, or -1. */
int petri_run_parse_id (const PetriExperiment *experiment, const char *id);

gboolean petri_run_is_done (const PetriExperiment *experiment, const char *folder, guint run);

/* Performs one run and stores its result. */
PetriRow *petri_run_perform (const PetriExperiment *experiment, const char *folder, guint run,
                             GError **error);

/* Waits for any job that was submitted earlier, then performs the rest of the planned runs. */
gboolean petri_session_complete (PetriSession *self, GError **error);

/* Keeps other petris from running an experiment in @folder until the descriptor is closed; -1 if
 * one is doing so. @operation is LOCK_EX to run one, or LOCK_SH to read its results. */
int petri_folder_claim (const char *folder, int operation, GError **error);
