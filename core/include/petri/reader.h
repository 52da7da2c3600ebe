/* Reading a class file's big-endian data without ever leaving it. A read past the end gives zero
 * and sets .failed, so a parser needs to look only once in a while. */
#pragma once

#include <petri/method.h>

static inline guint16
petri_read_u16 (const guint8 *bytes)
{
  return (guint16) (bytes[0] << 8 | bytes[1]);
}

static inline guint32
petri_read_u32 (const guint8 *bytes)
{
  return (guint32) petri_read_u16 (bytes) << 16 | petri_read_u16 (bytes + 2);
}

typedef struct
{
  const guint8 *next;
  const guint8 *end;
  gboolean failed;
} PetriReader;

static inline PetriReader
petri_reader_open (PetriBytes bytes)
{
  const guint8 *start = bytes.data != NULL ? bytes.data : (const guint8 *) "";
  return (PetriReader){ start, start + bytes.length, FALSE };
}

static inline gsize
petri_reader_get_remaining (const PetriReader *self)
{
  return (gsize) (self->end - self->next);
}

/* The next @length bytes; absent if there are fewer. */
static inline PetriBytes
petri_reader_take (PetriReader *self, guint32 length)
{
  if (G_UNLIKELY (petri_reader_get_remaining (self) < length))
    {
      self->next = self->end;
      self->failed = TRUE;
      return (PetriBytes){ NULL, 0 };
    }
  self->next += length;
  return (PetriBytes){ self->next - length, length };
}

static inline guint8
petri_reader_u8 (PetriReader *self)
{
  PetriBytes bytes = petri_reader_take (self, 1);
  return bytes.length != 0 ? bytes.data[0] : 0;
}

static inline guint16
petri_reader_u16 (PetriReader *self)
{
  PetriBytes bytes = petri_reader_take (self, 2);
  return bytes.length != 0 ? petri_read_u16 (bytes.data) : 0;
}

static inline guint32
petri_reader_u32 (PetriReader *self)
{
  PetriBytes bytes = petri_reader_take (self, 4);
  return bytes.length != 0 ? petri_read_u32 (bytes.data) : 0;
}

static inline gboolean
petri_bytes_equal_text (PetriBytes bytes, const char *text)
{
  return bytes.data != NULL && bytes.length == strlen (text)
         && memcmp (bytes.data, text, bytes.length) == 0;
}

/* Passes over the entries of a constant pool of @count, noting in @offsets, which start as zero,
 * where in @file each tag is. Returns FALSE just after a bad tag, or with the reader failed. */
gboolean petri_pool_scan (PetriReader *reader, const guint8 *file, guint32 *offsets, guint count);

/* Passes over a table of attributes, and returns the first that is called @name. */
PetriBytes petri_attributes_find (const PetriClass *klass, PetriReader *reader, const char *name);
