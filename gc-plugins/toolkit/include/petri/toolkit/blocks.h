/* Immix's heap: blocks that are divided into lines. Memory is reclaimed a line at a time. */
#pragma once

#include <petri/toolkit/bitmap.h>
#include <petri/toolkit/holes.h>
#include <petri/toolkit/metadata.h>

#define PETRI_LINE_SHIFT 8
#define PETRI_LINE_SIZE ((gsize) 1 << PETRI_LINE_SHIFT)
#define PETRI_BLOCK_SIZE (32 * PETRI_KB)
#define PETRI_LINES_PER_BLOCK (PETRI_BLOCK_SIZE / PETRI_LINE_SIZE)

/* Larger objects are not worth moving. They lie side by side in blocks of their own, across the
 * borders of those, and count against the heap's size by their lines alone. */
#define PETRI_LARGEST_EVACUATED (PETRI_BLOCK_SIZE / 4)

typedef enum
{
  PETRI_BLOCK_FREE,
  PETRI_BLOCK_RECYCLABLE, /* has holes of free lines that nobody has been given yet */
  PETRI_BLOCK_UNAVAILABLE,
  PETRI_BLOCK_LARGE, /* is for large objects */
} PetriBlockState;

typedef struct
{
  guint8 state;
  guint8 live_lines;     /* at the last sweep */
  gboolean is_evacuated; /* its objects should leave in this full collection */
  gboolean is_touched;   /* it may hold other bytes than zero */
} PetriBlock;

typedef struct
{
  PetriRangeSource source;
  PetriRange extent; /* more than the heap's size, so that a large object finds a place */
  PetriBlock *blocks;
  PetriMetadata line_marks; /* a byte each: TRUE if a marked object lies on the line */
  guint8 *lines;            /* the same, from the extent's first line */
  gsize block_count;        /* in the extent */
  gsize high_water;         /* blocks from here on are free */
  gsize committed;          /* blocks from here on may not be written */

  GMutex lock;
  gsize capacity;            /* the blocks that may be in use at once */
  gboolean is_defragmenting; /* this collection may evacuate into the last of them */
  gsize used_blocks;         /* those of small objects, and as many as the large ones would fill */
  gsize live_bytes;          /* in marked lines, at the last sweep */
  gsize given_bytes;         /* since then */
  gsize allowance;           /* what may be given before the next collection */
  gsize next_line;           /* where the search for a hole goes on */
  gsize first_free;          /* no block before it is free */
  PetriRange hole;           /* what small objects are being given */
  PetriRange overflow;       /* for the objects that do not fit there */
  gsize large_bytes;         /* in the lines of large objects */
  PetriHoles large_holes;
  gsize unfound_size;    /* a search of those has found no room for this much */
  GArray *given;         /* of PetriRange: these hold the unmarked objects */
  guint last_small_gift; /* indexes into those */
  guint last_large_gift;
  gsize saved_blocks; /* headroom beyond the usual, for the next full collection */
  gboolean has_few_holes;
} PetriBlocks;

gboolean petri_blocks_init (PetriBlocks *self, const PetriHost *host, GError **error);
void petri_blocks_clear (PetriBlocks *self);

/* A free block for evacuated objects, even from the headroom; an empty range when there is none. */
PetriRange petri_blocks_take_for_evacuation (PetriBlocks *self);

/* After a full collection: keeps up to @bytes of free blocks for the next to evacuate into, but not
 * those for the @needed bytes. */
void petri_blocks_save_headroom (PetriBlocks *self, gsize bytes, gsize needed);

/* Has the next choice of blocks go by the size of the objects with @marks, and not by lines. */
void petri_blocks_weigh (PetriBlocks *self, const PetriBitmap *marks,
                         const PetriShapeTable *shapes);

/* Before a full collection: picks the emptiest blocks for evacuation, and clears the line marks. */
void petri_blocks_prepare_full_collection (PetriBlocks *self);

/* The same straight after a full collection, by the size of the objects with @marks. Returns FALSE
 * if that could not free a block, and then no trace may follow. */
gboolean petri_blocks_prepare_defragmentation (PetriBlocks *self, const PetriBitmap *marks,
                                               const PetriShapeTable *shapes);

/* After a trace: sorts the blocks by their line marks. */
void petri_blocks_sweep (PetriBlocks *self);

/* After a sweep: sets the heap's size, and returns whether @needed bytes could be given. */
gboolean petri_blocks_set_capacity (PetriBlocks *self, gsize bytes, gsize needed);

/* The bytes that could be given, in free blocks and in holes. */
gsize petri_blocks_get_free (const PetriBlocks *self);

static inline PetriRange
petri_blocks_get_used_range (const PetriBlocks *self)
{
  return (PetriRange){ self->extent.start,
                       self->extent.start + self->high_water * PETRI_BLOCK_SIZE };
}

static inline PetriBlock *
petri_blocks_find (const PetriBlocks *self, gconstpointer address)
{
  return &self->blocks[(gsize) ((const char *) address - self->extent.start) / PETRI_BLOCK_SIZE];
}

static inline void
petri_blocks_mark_lines (PetriBlocks *self, gconstpointer object, gsize size)
{
  gsize offset = (gsize) ((const char *) object - self->extent.start);
  gsize first = offset / PETRI_LINE_SIZE;
  gsize last = (offset + size - 1) / PETRI_LINE_SIZE;

  self->lines[first] = self->lines[last] = TRUE;
  if (last - first > 1)
    memset (&self->lines[first], TRUE, last - first);
}
