/* Marks what is reachable in a side bitmap: in a pause on a gang, or in slices beside the program.
 *
 * An object that waits to be scanned has the bit of its first word. A scanned one has the bits of
 * all its words, so the gaps in the bitmap are exactly the free memory. Marking an object keeps its
 * class. The work stacks hold references. */
#pragma once

#include <petri/toolkit/bitmap.h>
#include <petri/toolkit/tracer.h>

/* The heap can be parsed from any multiple of this, with the help of the overhangs. */
#define PETRI_CHUNK_SHIFT 15
#define PETRI_CHUNK_SIZE ((gsize) 1 << PETRI_CHUNK_SHIFT)

typedef struct
{
  PetriTracer tracer;
  PetriRange heap;
  PetriBitmap marks;
  guint32 *overhangs; /* by chunk: how many more words a marked object that began earlier has */
  guint8 *kept_classes;
  PetriClassId class_limit; /* above every kept class */

  /* Set by petri_marker_restrict (). */
  PetriRefRange scope;
  const PetriRef *region_limits;
  guint region_shift;
} PetriMarker;

void petri_marker_init (PetriMarker *self, const PetriHost *host, PetriGang *gang, PetriRange heap);
void petri_marker_clear (PetriMarker *self);

/* From now on references are indexes into @handle_table. */
void petri_marker_use_handles (PetriMarker *self, const PetriRef *handle_table);

/* From now on an object is marked only if it lies in @scope and, unless @region_limits is NULL,
 * below region_limits[ref >> region_shift]. Others count as alive and are not scanned. */
void petri_marker_restrict (PetriMarker *self, PetriRange scope, const PetriRef *region_limits,
                            guint region_shift);

/* Starts a trace: forgets the kept classes and any unfinished work, but not the marks. */
void petri_marker_begin (PetriMarker *self);

/* Removes the marks of @range, which starts on a chunk. */
void petri_marker_unmark (PetriMarker *self, PetriRange range);

/* A whole trace in a pause: begins, marks from the roots, settles weak things, unloads classes. */
void petri_marker_mark_heap (PetriMarker *self, gboolean clear_soft);

/* The steps of a trace, for concurrent collectors. One thread calls at a time. They only add work,
 * for petri_marker_step () or petri_tracer_drain (). */
void petri_marker_visit_roots (PetriMarker *self, PetriRoots roots);
void petri_marker_mark (PetriMarker *self, PetriRef ref);
void petri_marker_keep_class (PetriMarker *self, PetriClassId id);

/* Marks the class of @object and all it refers to, even weakly. It need not be in scope itself. */
void petri_marker_scan (PetriMarker *self, PetriObject *object);

/* The same, as a PetriObjectFunc for a walk. */
void petri_marker_scan_each (PetriRef ref, PetriObject *object, gpointer marker);

/* Does one slice of work while the program runs. Returns whether any is left. */
gboolean petri_marker_step (PetriMarker *self);

/* In a pause: finishes the trace, settles weak things and unloads classes. */
void petri_marker_finish (PetriMarker *self, gboolean clear_soft);

/* Marks @range as live without scanning it, as for objects born in a trace. Any thread may call. */
void petri_marker_mark_range (PetriMarker *self, PetriRange range);

/* As petri_marker_mark (), for a work source. */
void petri_marker_mark_on (PetriMarker *self, PetriWorker *worker, PetriRef ref);

/* The first marked object that starts at or after the chunk boundary @chunk. It may lie beyond
 * @end, or be @end when there is none. */
static inline char *
petri_marker_find_first_object (const PetriMarker *self, char *chunk, char *end)
{
  char *start = chunk + (gsize) self->overhangs[(gsize) chunk >> PETRI_CHUNK_SHIFT] * 8;

  return start >= end ? start : petri_bitmap_find (&self->marks, (PetriRange){ start, end }, TRUE);
}
