/* A buffered stream of HPROF records. After a failed write it goes on accepting data, and drops it.
 */
#pragma once

#include <petri/hprof.h>
#include <petri/types.h>

#define PETRI_STREAM_CAPACITY ((gsize) 1 << 20)
#define PETRI_RECORD_HEADER_SIZE 9

typedef struct
{
  guint8 *cursor;
  guint8 *segment; /* the start of a segment that is still growing in the buffer, or NULL */
  int descriptor;
  int error; /* errno */
  gint64 size;
  guint8 buffer[PETRI_STREAM_CAPACITY];
} PetriStream;

void petri_stream_flush (PetriStream *self);

/* Makes room for the next @size bytes, which are at most the capacity. */
static inline void
petri_stream_reserve (PetriStream *self, gsize size)
{
  if (G_UNLIKELY (self->cursor + size > self->buffer + PETRI_STREAM_CAPACITY))
    petri_stream_flush (self);
}

/* Writes the low @size bytes of @value into room that has been reserved. */
static inline void
petri_stream_put (PetriStream *self, guint64 value, gsize size)
{
  guint64 swapped = GUINT64_TO_BE (value << (64 - 8 * size));

  memcpy (self->cursor, &swapped, size);
  self->cursor += size;
}

/* Each of these reserves room for all that follows, or for as much of it as the buffer holds. */
void petri_stream_begin_record (PetriStream *self, PetriHprofRecord tag, gsize length);
void petri_stream_begin_item (PetriStream *self, PetriHprofItem tag, gsize length);

/* Writes any number of values, of @size bytes each. */
void petri_stream_put_values (PetriStream *self, gconstpointer values, gsize count, gsize size);
