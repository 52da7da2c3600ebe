/* Between the marker and its loop. */
#pragma once

#include <petri/toolkit/marker.h>

/* @general allows for handles and a restricted scope. */
PetriSliceFunc petri_choose_mark_loop (gboolean shared, gboolean general, gboolean vectors);

/* Keeps the class of @object, and scans its further slots and its referent. */
void petri_marker_scan_unusual (PetriMarker *self, PetriWorker *worker, PetriRef ref,
                                PetriObject *object);

static inline PetriRef
petri_marker_resolve (const PetriMarker *self, PetriRef ref)
{
  const PetriRef *handles = self->tracer.liveness.handle_table;
  return handles != NULL ? handles[ref] : ref;
}

/* The direct reference whose bit stands for @ref. Null's bit is always set, and so stands for all
 * that is out of scope. */
static inline PetriRef
petri_marker_find_bit (const PetriMarker *self, PetriRef ref)
{
  ref = petri_marker_resolve (self, ref);
  ref &= -(PetriRef) petri_ref_range_contains (self->scope, ref);
  if (self->tams != NULL)
    ref &= -(PetriRef) (ref < self->tams[ref >> self->region_shift]);
  return ref;
}
