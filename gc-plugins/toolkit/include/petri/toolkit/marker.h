/* Marks what is reachable in a side bitmap: in a pause on a gang, or in slices beside the program.
 *
 * Marking an object keeps its class. The work stacks hold references. */
#pragma once

#include <petri/toolkit/bitmap.h>
#include <petri/toolkit/tracer.h>

typedef struct
{
  PetriTracer tracer;
  PetriRange heap;
  gboolean has_vectors;
  PetriBitmap reached; /* the first word of each object that has been reached */
  PetriBitmap marks;   /* every word of each that has been scanned: the gaps are the free memory */
  guint8 *kept_classes;
  PetriClassId class_limit; /* above every kept class */

  /* Set by petri_marker_restrict (). */
  PetriRefRange scope;
  const PetriRef *tams;
  guint region_shift;
} PetriMarker;

void petri_marker_init (PetriMarker *self, const PetriHost *host, PetriGang *gang, PetriRange heap);
void petri_marker_clear (PetriMarker *self);

/* From now on references are indexes into @handle_table. */
void petri_marker_use_handles (PetriMarker *self, const PetriRef *handle_table);

/* From now on an object is marked only if it lies in @scope and, unless @tams is NULL,
 * below tams[ref >> region_shift], its region's top at mark start (TAMS). Others count as alive and
 * are not scanned. */
void petri_marker_restrict (PetriMarker *self, PetriRange scope, const PetriRef *tams,
                            guint region_shift);

/* Starts a trace: forgets the kept classes and any unfinished work, but not the marks. */
void petri_marker_begin (PetriMarker *self);

/* Removes the marks of @range. */
void petri_marker_unmark (PetriMarker *self, PetriRange range);

/* A whole trace in a pause: begins, marks from the roots, settles weak things, unloads classes. */
void petri_marker_mark_heap (PetriMarker *self, gboolean clear_soft);

/* The steps of a trace, for concurrent collectors. One thread calls at a time. They only add work,
 * for petri_marker_step () or petri_tracer_drain (). */
void petri_marker_visit_roots (PetriMarker *self, PetriRoots roots);
gboolean petri_marker_visit_root_chunk (PetriMarker *self, PetriRoots roots, guint chunk);
void petri_marker_mark (PetriMarker *self, PetriRef ref);
void petri_marker_keep_class (PetriMarker *self, PetriClassId id);

/* TRUE for null, and for all that is out of scope. */
gboolean petri_marker_is_reached (const PetriMarker *self, PetriRef ref);

/* Marks the class of @object and all it refers to, even weakly. It need not be in scope itself. */
void petri_marker_scan (PetriMarker *self, PetriObject *object);

/* The same, as a PetriObjectFunc for a walk. */
void petri_marker_scan_each (PetriRef ref, PetriObject *object, gpointer marker);

/* Does one slice of work while the program runs. Returns whether any is left. */
gboolean petri_marker_step (PetriMarker *self);

/* Where precleaning has got to in the discovered references of each strength. Start from zero. */
typedef struct
{
  gsize positions[PETRI_STRENGTH_PHANTOM + 1];
} PetriPrecleaning;

/* One slice of forgetting the discovered references whose referents have been reached since, so
 * that the last pause need not look at them. It marks the soft referents that are to be kept.
 * Returns whether any work is left, for it or for petri_marker_step (). */
gboolean petri_marker_preclean (PetriMarker *self, PetriPrecleaning *progress);

/* In a pause: marks the discovered soft referents that are to be kept, so that steps can trace
 * what they hold. Returns whether there was any. */
gboolean petri_marker_keep_soft_referents (PetriMarker *self);

/* In a pause: finishes the trace, settles weak things and unloads classes. */
void petri_marker_finish (PetriMarker *self, gboolean clear_soft);

/* As petri_marker_mark (), for a work source. */
void petri_marker_mark_on (PetriMarker *self, PetriWorker *worker, PetriRef ref);

/* The same for a slot of a marked object, such as one on a dirty card. A referent stays weak: the
 * bitmap of the objects' @starts tells it from other slots. */
void petri_marker_rescan_slot (PetriMarker *self, PetriWorker *worker, const PetriBitmap *starts,
                               const PetriRef *slot);
