/* Immix's trace: one pass that evacuates an object if it should and can, and else marks it. */
#pragma once

#include <petri/toolkit/bitmap.h>
#include <petri/toolkit/blocks.h>
#include <petri/toolkit/references.h>

/* In the header of a marked object that has not been changed since the last collection. */
#define UNLOGGED (G_GUINT64_CONSTANT (1) << PETRI_HEADER_COLLECTOR_SHIFT)

typedef struct
{
  PetriLiveness liveness;
  const PetriHost *host;
  PetriBlocks *blocks;
  PetriBitmap marks;           /* of first words */
  PetriMetadata logged_pieces; /* a bit at the first slot of each */
  PetriStack slots;            /* waiting to be traced */

  gboolean is_full;
  guint8 *kept_classes;   /* by class id, in a full collection */
  PetriRange destination; /* what is left of the block that takes evacuated objects */
  gboolean has_room;
  gsize evacuated_bytes;
  gsize marked_bytes;
} Trace;

/* A large array stays UNLOGGED, and is logged in pieces of this many slots. The last piece takes
 * the rest too, so that no two pieces, even of different arrays, start in one granule. */
#define PIECE_SHIFT 9
#define PIECE_LENGTH (((gsize) 1 << PIECE_SHIFT) / sizeof (PetriRef))
#define WHOLE_OBJECT G_MAXUINT32

static inline gboolean
has_pieces (const Trace *self, const PetriObject *object)
{
  return (self->host->shapes->shapes[petri_object_get_class_id (object)].flags
          & PETRI_SHAPE_REFERENCE_ARRAY)
         && (gsize) petri_object_get_length (object) > PETRI_LARGEST_EVACUATED / sizeof (PetriRef);
}

static inline PetriRef *
get_piece (const PetriObject *array, guint32 piece)
{
  return (PetriRef *) petri_object_get_elements (array) + piece * PIECE_LENGTH;
}

static inline guint32
get_last_piece (const PetriObject *array)
{
  return (guint32) ((gsize) petri_object_get_length (array) / PIECE_LENGTH - 1);
}

static inline guint32
find_piece (const PetriObject *array, const PetriRef *slot)
{
  return MIN ((guint32) ((gsize) (slot - get_piece (array, 0)) / PIECE_LENGTH),
              get_last_piece (array));
}

static inline guint64
make_log_entry (const PetriObject *object, guint32 piece)
{
  return (guint64) piece << 32 | petri_object_get_direct_ref (object);
}

void trace_init (Trace *self, const PetriHost *host, PetriBlocks *blocks);
void trace_clear (Trace *self);

/* Traces the whole heap afresh. */
void trace_everything (Trace *self, gboolean clear_soft);

/* Before either trace: lets the barrier log the pieces among @logged again. */
void trace_unlog_pieces (Trace *self, const PetriStack *logged);

/* Traces only unmarked objects, from the roots and from the @logged objects and pieces. */
void trace_young (Trace *self, const PetriStack *logged);
