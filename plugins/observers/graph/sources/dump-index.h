/* The first pass over an HPROF file: checks that every record lies within it, and notes where
 * things are. Nothing in the file is trusted. */
#pragma once

#include "model/heap-graph.h"
#include <petri/hprof.h>

#define PETRI_MAX_DUMP_BYTES ((gsize) 1 << 40)

/* The contents of the dump at @path, unpacked if need be. */
GMappedFile *petri_dump_map (const char *path, GError **error);

/* Whether these bytes could be the start of a dump, of any revision. */
static inline gboolean
petri_dump_has_magic (const guint8 *bytes, gsize length)
{
  return memcmp (bytes, PETRI_HPROF_MAGIC, MIN (length, strlen (PETRI_HPROF_MAGIC) - 1)) == 0;
}

/* Reads a part of the file. A read past the part's end gives zero and sets .failed. */
typedef struct
{
  const guint8 *next;
  const guint8 *end;
  gboolean failed;
} PetriDumpCursor;

static inline const guint8 *
petri_dump_skip (PetriDumpCursor *self, guint64 size)
{
  const guint8 *start = self->next;

  self->failed |= size > (gsize) (self->end - start);
  self->next = self->failed ? self->end : start + size;
  return start;
}

/* @size is 1, 2, 4 or 8. */
static inline guint64
petri_dump_decode (const guint8 *bytes, gsize size)
{
  guint64 wide;
  guint32 narrow;

  if (size == 8)
    return GUINT64_FROM_BE (*(guint64 *) memcpy (&wide, bytes, 8));
  if (size == 4)
    return GUINT32_FROM_BE (*(guint32 *) memcpy (&narrow, bytes, 4));
  return size == 2 ? (guint) bytes[0] << 8 | bytes[1] : bytes[0];
}

static inline guint64
petri_dump_read (PetriDumpCursor *self, gsize size)
{
  const guint8 *bytes = petri_dump_skip (self, size);

  return self->failed ? 0 : petri_dump_decode (bytes, size);
}

/* An object's id, and where its tag is. There is one for each of millions, so it is packed. */
typedef struct __attribute__ ((packed))
{
  guint64 id;
  guint64 offset : 40;
} PetriDumpEntry;

typedef struct
{
  const guint8 *bytes;
  gsize length;
  gboolean is_mapped;
  gboolean is_petris;
  gsize id_size;

  /* By id, which for a trace is its number. Each value points at a record's body. */
  GHashTable *strings;
  GHashTable *frames;
  GHashTable *traces;

  GHashTable *class_names; /* by class id: the id of its name */
  GHashTable *class_ids;   /* by class number */
  GPtrArray *classes;      /* these two point at tags */
  GPtrArray *roots;

  /* Sorted by id. Those whose ids are in bucket B start at entries[buckets[B]]. */
  PetriDumpEntry *entries;
  guint32 count;
  guint32 *buckets;
  guint64 least_id;
  guint64 greatest_id;
  guint bucket_shift;
} PetriDumpIndex;

/* Fills in the rest from the first three members. Clear it even if this fails. */
gboolean petri_dump_index_build (PetriDumpIndex *self, GError **error);
void petri_dump_index_clear (PetriDumpIndex *self);

/* An object's node is its place among the entries, from 1; 0 if it is not in the dump. */
PetriNode petri_dump_index_find (const PetriDumpIndex *self, guint64 id);

/* The body of the record with @id in @table; empty if there is none. */
PetriDumpCursor petri_dump_index_open (const PetriDumpIndex *self, GHashTable *table, guint64 id);

/* A bad type code sets .failed. */
PetriType petri_dump_read_type (PetriDumpCursor *cursor);
gsize petri_dump_index_get_size (const PetriDumpIndex *self, PetriType type);

/* Moves from a class's tag to its count of statics. */
void petri_dump_index_skip_to_statics (const PetriDumpIndex *self, PetriDumpCursor *cursor);

/* Lets the pages read so far go. They would otherwise weigh more than the whole model. */
void petri_dump_index_rest (const PetriDumpIndex *self);

gboolean petri_dump_index_fail (const PetriDumpIndex *self, const guint8 *at, const char *problem,
                                GError **error);
