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

void petri_snapshot_init (PetriSnapshot *self, const PetriHost *host, PetriBarriers *barriers);
void petri_snapshot_clear (PetriSnapshot *self);

void petri_snapshot_attach (PetriSnapshot *self, PetriMutator *mutator);
void petri_snapshot_detach (PetriSnapshot *self, PetriMutator *mutator);

/* In a pause. Turning it off drops whatever was logged. */
void petri_snapshot_set_active (PetriSnapshot *self, gboolean is_active);

/* Hands in a thread's unfinished log to the snapshot @data; a PetriMutatorFunc. */
void petri_snapshot_flush (PetriMutator *mutator, gpointer data);

/* Marks one log that was handed in. Returns FALSE if there was none. */
gboolean petri_snapshot_mark_log (PetriSnapshot *self, PetriMarker *marker);
