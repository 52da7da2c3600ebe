/* A segment is as long as the buffer, so its length is known before it is written, and the file
 * may be a pipe. An item that is longer still gets a segment to itself. */
#include "stream.h"

#include <errno.h>
#include <unistd.h>

static void
close_segment (PetriStream *self)
{
  if (self->segment == NULL)
    return;

  guint8 *body = self->segment + PETRI_RECORD_HEADER_SIZE;
  guint32 length = GUINT32_TO_BE ((guint32) (self->cursor - body));
  memcpy (body - sizeof length, &length, sizeof length);
  self->segment = NULL;
}

void
petri_stream_flush (PetriStream *self)
{
  close_segment (self);
  for (const guint8 *next = self->buffer; next < self->cursor && self->error == 0;)
    {
      gssize written = write (self->descriptor, next, self->cursor - next);

      if (written < 0 && errno != EINTR)
        self->error = errno;
      next += MAX (written, 0);
    }
  self->size += self->cursor - self->buffer;
  self->cursor = self->buffer;
}

void
petri_stream_begin_record (PetriStream *self, PetriHprofRecord tag, gsize length)
{
  close_segment (self);
  petri_stream_reserve (self, MIN (PETRI_RECORD_HEADER_SIZE + length, PETRI_STREAM_CAPACITY));
  petri_stream_put (self, tag, 1);
  petri_stream_put (self, 0, 4);
  petri_stream_put (self, length, 4);
}

void
petri_stream_begin_item (PetriStream *self, PetriHprofItem tag, gsize length)
{
  gsize size = 1 + length;

  if (self->segment == NULL || self->cursor + size > self->buffer + PETRI_STREAM_CAPACITY)
    {
      petri_stream_begin_record (self, PETRI_HPROF_SEGMENT, size);
      if (PETRI_RECORD_HEADER_SIZE + size <= PETRI_STREAM_CAPACITY)
        self->segment = self->cursor - PETRI_RECORD_HEADER_SIZE;
    }
  petri_stream_put (self, tag, 1);
}

static inline void
put_run (PetriStream *self, const guint8 *values, gsize count, gsize size)
{
  for (gsize i = 0; i < count; i++)
    {
      guint64 value = 0;

      memcpy (&value, values + i * size, size);
      petri_stream_put (self, value, size);
    }
}

void
petri_stream_put_values (PetriStream *self, gconstpointer values, gsize count, gsize size)
{
  for (const guint8 *next = values; count > 0;)
    {
      gsize run = MIN (count, PETRI_STREAM_CAPACITY / size);

      petri_stream_reserve (self, run * size);
      if (size == 1)
        self->cursor = mempcpy (self->cursor, next, run);
      else if (size == 2)
        put_run (self, next, run, 2);
      else if (size == 4)
        put_run (self, next, run, 4);
      else
        put_run (self, next, run, 8);
      next += run * size;
      count -= run;
    }
}
