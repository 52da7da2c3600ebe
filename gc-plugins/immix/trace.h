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
  PetriBitmap marks; /* of first words */
  PetriStack slots;  /* waiting to be traced */

  gboolean is_full;
  guint8 *kept_classes;   /* by class id, in a full collection */
  PetriRange destination; /* what is left of the block that takes evacuated objects */
  gboolean has_room;
  gsize evacuated_bytes;
  gsize marked_bytes;
} Trace;

void trace_init (Trace *self, const PetriHost *host, PetriBlocks *blocks);
void trace_clear (Trace *self);

/* Traces the whole heap afresh. */
void trace_everything (Trace *self, gboolean clear_soft);

/* Traces only unmarked objects, from the roots and from the @logged objects. */
void trace_young (Trace *self, const PetriStack *logged);
