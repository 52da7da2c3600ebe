/* Sliding compaction in one pass over the heap, on one thread or several.
 *
 * An object's new address is its block's destination plus the marked words before it in the block.
 * That needs no forwarding pointer, so each object can be updated and moved in the same visit. */
#pragma once

#include <petri/toolkit/marker.h>

#define PETRI_CHUNK_SIZE (32 * PETRI_KB)

/* Part of the heap. It starts on a multiple of PETRI_CHUNK_SIZE. */
typedef struct
{
  char *start;
  char *top;          /* of its objects, before and after */
  char *end;          /* of the room that it offers */
  gboolean is_pinned; /* holds one object, which stays where it is */
} PetriCompactedRange;

typedef struct
{
  PetriMarker *marker;
  PetriBitmap *starts;    /* to be rebuilt for the new addresses, or NULL */
  PetriRef *destinations; /* by word of the marks */
  gsize destinations_size;
  guint64 moved_bytes; /* in the last compaction */
  guint64 later_bytes; /* what petri_compactor_collect () found alive beyond the first range */
} PetriCompactor;

void petri_compactor_init (PetriCompactor *self, PetriMarker *marker, PetriBitmap *starts);
void petri_compactor_clear (PetriCompactor *self);

/* Slides the marked objects of @ranges toward the first range, keeping their order, and updates
 * every root and slot, unless references are handles. The ranges must cover all marked objects.
 * The marks stay, for petri_compactor_forward (). */
void petri_compactor_slide (PetriCompactor *self, PetriCompactedRange *ranges, guint count);

/* A whole collection: marks, slides, removes the marks and releases the ids of unloaded classes. */
void petri_compactor_collect (PetriCompactor *self, PetriCompactedRange *ranges, guint count,
                              gboolean clear_soft);

/* The new direct reference of a marked object; null for null. */
static inline PetriRef
petri_compactor_forward (const PetriCompactor *self, PetriRef ref)
{
  guint64 before =
      *petri_bitmap_get_word (&self->marker->marks, ref) & (petri_bitmap_get_bit (ref) - 1);

  return self->destinations[ref / PETRI_BITMAP_WORD_BITS]
         + (PetriRef) __builtin_popcountll (before);
}

/* PetriLogTerms for the phases of a full collection, given the namesake's words for the last two.
 */
#define PETRI_COMPACTOR_TERMS(planning, moving)                     \
  { "Mark live objects", .unified = "Phase 1: Mark live objects" }, \
      { "Compute new addresses", .unified = "Phase 2: " planning }, \
  {                                                                 \
    "Move objects", .unified = "Phase 4: " moving                   \
  }
#define PETRI_SERIAL_OLD_TERMS \
  PETRI_COMPACTOR_TERMS ("Compute new object addresses", "Move objects")
