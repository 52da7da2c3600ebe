/* The barrier that keeps the snapshot: while marking runs, a thread logs each reference that it
 * overwrites or reads out of a weak slot, and the marker marks them all. */
#pragma once

#include <petri/toolkit/marker.h>

typedef struct
{
  const PetriHost *host;
  gboolean is_active;
  GMutex lock;
  GPtrArray *full_logs;
} PetriSnapshot;

/* States before_store and on_weak_read. They use the mutator's words 1 to 4. */
void petri_snapshot_init (PetriSnapshot *self, const PetriHost *host, PetriBarriers *barriers);
void petri_snapshot_clear (PetriSnapshot *self);

void petri_snapshot_attach (PetriSnapshot *self, PetriMutator *mutator);
void petri_snapshot_detach (PetriSnapshot *self, PetriMutator *mutator);

/* In a pause. Turning it off drops whatever was logged. */
void petri_snapshot_set_active (PetriSnapshot *self, gboolean is_active);

/* Logs @ref, for a barrier of the collector's own. Only while the snapshot is active. */
void petri_snapshot_log (PetriMutator *mutator, PetriRef ref);

/* In the pause that turns it on, in place of marking the strong roots: logs those in the threads'
 * records, and has the stacks logged later. Then advance_stacks () must be called until it is done,
 * and each chunk of PETRI_ROOTS_GLOBAL be marked, with the next function as a barrier. */
void petri_snapshot_defer_roots (PetriSnapshot *self);

/* For before_root_store (). */
void petri_snapshot_log_root (PetriSnapshot *self, PetriMutator *mutator, const PetriRef *slot,
                              PetriRoots roots);

/* Hands in a thread's unfinished log to the snapshot @data; a PetriMutatorFunc. */
void petri_snapshot_flush (PetriMutator *mutator, gpointer data);

/* Marks one log that was handed in. Returns FALSE if there was none. */
gboolean petri_snapshot_mark_log (PetriSnapshot *self, PetriMarker *marker);

/* In a pause: marks every log, unfinished ones too. */
void petri_snapshot_mark_all_logs (PetriSnapshot *self, PetriMarker *marker);

/* In a pause: marks the last logs, finishes as petri_marker_finish () does, and turns off. */
void petri_snapshot_finish_marking (PetriSnapshot *self, PetriMarker *marker);
