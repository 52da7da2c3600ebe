/* Scans an HPROF file's records, and sorts its objects by id. */
#include "dump-index.h"

#include <sys/mman.h>

#define MAX_OBJECTS (G_MAXUINT32 - 2)
#define BYTES_BETWEEN_RESTS (8 << 20)
#define OBJECTS_PER_BUCKET 4

typedef struct
{
  PetriDumpIndex *index;
  gsize capacity;
  const guint8 *last_rest;
  gboolean has_heap;
  gboolean awaits_end;
} Scan;

gboolean
petri_dump_index_fail (const PetriDumpIndex *self, const guint8 *at, const char *problem,
                       GError **error)
{
  g_set_error (error, PETRI_GRAPH_ERROR, 0, "offset %" G_GSIZE_FORMAT ": %s",
               (gsize) (at - self->bytes), problem);
  return FALSE;
}

void
petri_dump_index_rest (const PetriDumpIndex *self)
{
  /* If the pages stay, only memory is lost. */
  if (self->is_mapped)
    (void) madvise ((gpointer) self->bytes, self->length, MADV_DONTNEED);
}

PetriType
petri_dump_read_type (PetriDumpCursor *cursor)
{
  static const char letters[] = PETRI_HPROF_TYPES;
  guint64 code = petri_dump_read (cursor, 1);

  cursor->failed |= code >= strlen (letters) || letters[code] == '.';
  return cursor->failed ? PETRI_TYPE_BYTE : (PetriType) letters[code];
}

gsize
petri_dump_index_get_size (const PetriDumpIndex *self, PetriType type)
{
  return type == PETRI_TYPE_REFERENCE ? self->id_size : petri_type_get_size (type);
}

/* A count, and that many members: each a key, a type and perhaps a value. */
static void
skip_members (const PetriDumpIndex *self, PetriDumpCursor *cursor, gsize key_size,
              gboolean has_values)
{
  for (guint64 count = petri_dump_read (cursor, 2); count > 0 && !cursor->failed; count--)
    {
      petri_dump_skip (cursor, key_size);

      gsize size = petri_dump_index_get_size (self, petri_dump_read_type (cursor));
      petri_dump_skip (cursor, has_values ? size : 0);
    }
}

void
petri_dump_index_skip_to_statics (const PetriDumpIndex *self, PetriDumpCursor *cursor)
{
  petri_dump_skip (cursor, 1 + 7 * self->id_size + 8);
  skip_members (self, cursor, 2, TRUE);
}

static void
skip_object (const PetriDumpIndex *self, PetriDumpCursor *cursor)
{
  PetriHprofItem tag = *cursor->next;

  if (tag == PETRI_HPROF_CLASS)
    {
      petri_dump_index_skip_to_statics (self, cursor);
      skip_members (self, cursor, self->id_size, TRUE);
      skip_members (self, cursor, self->id_size, FALSE);
      return;
    }
  petri_dump_skip (cursor,
                   1 + self->id_size + 4 + (tag == PETRI_HPROF_INSTANCE ? self->id_size : 0));

  guint64 count = petri_dump_read (cursor, 4);
  if (tag == PETRI_HPROF_INSTANCE)
    petri_dump_skip (cursor, count);
  else if (tag == PETRI_HPROF_OBJECT_ARRAY)
    petri_dump_skip (cursor, (count + 1) * self->id_size);
  else
    {
      PetriType type = petri_dump_read_type (cursor);

      cursor->failed |= type == PETRI_TYPE_REFERENCE;
      petri_dump_skip (cursor, count * petri_type_get_size (type));
    }
}

/* What follows a root's tag and id; -1 if @tag is not a root's. */
static gssize
get_root_extra (const PetriDumpIndex *self, PetriHprofItem tag)
{
  switch (tag)
    {
    case PETRI_HPROF_ROOT_UNKNOWN:
    case PETRI_HPROF_ROOT_CLASS:
    case PETRI_HPROF_ROOT_MONITOR:
      return 0;
    case PETRI_HPROF_ROOT_NATIVE_STACK:
    case PETRI_HPROF_ROOT_THREAD_BLOCK:
      return 4;
    case PETRI_HPROF_ROOT_JNI_LOCAL:
    case PETRI_HPROF_ROOT_FRAME:
    case PETRI_HPROF_ROOT_THREAD:
      return 8;
    case PETRI_HPROF_ROOT_JNI_GLOBAL:
      return (gssize) self->id_size;
    default:
      return -1;
    }
}

static void
add_entry (Scan *scan, const guint8 *tag)
{
  PetriDumpIndex *self = scan->index;
  guint64 id = petri_dump_decode (tag + 1, self->id_size);

  if (self->count == scan->capacity)
    {
      scan->capacity = MAX (2 * scan->capacity, 1024);
      self->entries = g_renew (PetriDumpEntry, self->entries, scan->capacity);
    }
  self->entries[self->count++] = (PetriDumpEntry){ id, tag - self->bytes };
  self->least_id = MIN (self->least_id, id);
  self->greatest_id = MAX (self->greatest_id, id);
  if (*tag == PETRI_HPROF_CLASS)
    g_ptr_array_add (self->classes, (gpointer) tag);
  if (tag - scan->last_rest > BYTES_BETWEEN_RESTS)
    {
      petri_dump_index_rest (self);
      scan->last_rest = tag;
    }
}

static gboolean
scan_segment (Scan *scan, PetriDumpCursor cursor, GError **error)
{
  PetriDumpIndex *self = scan->index;

  while (cursor.next < cursor.end)
    {
      const guint8 *tag = cursor.next;
      gboolean is_object = *tag >= PETRI_HPROF_CLASS && *tag <= PETRI_HPROF_PRIMITIVE_ARRAY;

      if (is_object)
        skip_object (self, &cursor);
      else if (get_root_extra (self, *tag) >= 0)
        petri_dump_skip (&cursor, 1 + self->id_size + get_root_extra (self, *tag));
      else
        return petri_dump_index_fail (self, tag, "this is neither an object nor a root", error);

      if (cursor.failed)
        return petri_dump_index_fail (self, tag, "this object or root is malformed", error);
      if (self->count == MAX_OBJECTS)
        return petri_dump_index_fail (self, tag, "there are over 4 billion objects", error);
      if (is_object)
        add_entry (scan, tag);
      else
        g_ptr_array_add (self->roots, (gpointer) tag);
    }
  return TRUE;
}

static void
note_record (const PetriDumpIndex *self, GHashTable *table, PetriDumpCursor *body, gsize key_size)
{
  const guint8 *start = body->next;

  g_hash_table_insert (table, GSIZE_TO_POINTER (petri_dump_read (body, key_size)),
                       (gpointer) start);
}

static void
note_class (const PetriDumpIndex *self, PetriDumpCursor *body)
{
  gpointer number = GSIZE_TO_POINTER (petri_dump_read (body, 4));
  gpointer id = GSIZE_TO_POINTER (petri_dump_read (body, self->id_size));

  petri_dump_skip (body, 4);
  g_hash_table_insert (self->class_ids, number, id);
  g_hash_table_insert (self->class_names, id,
                       GSIZE_TO_POINTER (petri_dump_read (body, self->id_size)));
}

static gboolean
scan_record (Scan *scan, const guint8 *tag, PetriDumpCursor body, GError **error)
{
  PetriDumpIndex *self = scan->index;

  if (*tag == PETRI_HPROF_STRING)
    {
      note_record (self, self->strings, &body, self->id_size);
      if (g_hash_table_size (self->strings) == 1)
        self->is_petris = body.end - body.next == strlen (PETRI_HPROF_SIGNATURE)
                          && memcmp (body.next, PETRI_HPROF_SIGNATURE, body.end - body.next) == 0;
    }
  else if (*tag == PETRI_HPROF_LOAD_CLASS)
    note_class (self, &body);
  else if (*tag == PETRI_HPROF_FRAME)
    note_record (self, self->frames, &body, self->id_size);
  else if (*tag == PETRI_HPROF_TRACE)
    note_record (self, self->traces, &body, 4);
  else if (*tag == PETRI_HPROF_END)
    scan->awaits_end = FALSE;
  else if (*tag == PETRI_HPROF_SEGMENT || *tag == PETRI_HPROF_HEAP_DUMP)
    {
      scan->has_heap = TRUE;
      scan->awaits_end = *tag == PETRI_HPROF_SEGMENT;
      return scan_segment (scan, body, error);
    }
  return !body.failed || petri_dump_index_fail (self, tag, "this record is too short", error);
}

static gboolean
fail_as_truncated (const PetriDumpIndex *self, const guint8 *at, GError **error)
{
  g_autofree char *problem = g_strdup_printf (
      "the dump is truncated: it ends at offset %" G_GSIZE_FORMAT "%s", self->length,
      at < self->bytes + self->length ? ", within the record that starts here"
                                      : ", before the end of the heap");

  return petri_dump_index_fail (self, at, problem, error);
}

static gboolean
scan_header (PetriDumpIndex *self, PetriDumpCursor *file, GError **error)
{
  if (self->length > 0 && !petri_dump_has_magic (self->bytes, self->length))
    return petri_dump_index_fail (self, self->bytes, "this is not an HPROF heap dump", error);
  if (self->length >= PETRI_MAX_DUMP_BYTES)
    return petri_dump_index_fail (self, self->bytes, "a dump must be under a terabyte", error);

  petri_dump_skip (file, sizeof PETRI_HPROF_MAGIC);
  self->id_size = petri_dump_read (file, 4);
  petri_dump_skip (file, 8);
  if (file->failed)
    return fail_as_truncated (self, self->bytes, error);
  return self->id_size == 4 || self->id_size == 8
         || petri_dump_index_fail (self, self->bytes + sizeof PETRI_HPROF_MAGIC,
                                   "ids must have 4 or 8 bytes", error);
}

/* Without @scan it only hops from record to record, so a truncated file is refused at once. */
static gboolean
visit_records (PetriDumpIndex *self, PetriDumpCursor file, Scan *scan, GError **error)
{
  while (file.next < file.end)
    {
      const guint8 *tag = petri_dump_skip (&file, 5);
      const guint8 *body = petri_dump_skip (&file, petri_dump_read (&file, 4));

      if (file.failed)
        return fail_as_truncated (self, tag, error);
      /* No record has this tag. A crash can leave a file's end as zeros, gigabytes of them. */
      if (*tag == 0)
        return petri_dump_index_fail (self, tag, "the dump is damaged: here is no record", error);
      if (scan != NULL && !scan_record (scan, tag, (PetriDumpCursor){ body, file.next }, error))
        return FALSE;
    }
  return TRUE;
}

static gsize
get_bucket (const PetriDumpIndex *self, guint64 id)
{
  return (id - self->least_id) >> self->bucket_shift;
}

static int
compare_entries (const void *a, const void *b)
{
  guint64 first = ((const PetriDumpEntry *) a)->id, second = ((const PetriDumpEntry *) b)->id;

  return (first > second) - (first < second);
}

static void
sort_bucket (PetriDumpEntry *entries, gsize count)
{
  for (gsize i = 1; i < count; i++)
    if (entries[i - 1].id > entries[i].id)
      {
        qsort (entries, count, sizeof *entries, compare_entries);
        return;
      }
}

/* Ids are addresses, and come almost in order. Dealing them into buckets leaves little to sort, and
 * makes later searches short. */
static void
sort_entries (PetriDumpIndex *self)
{
  g_autofree PetriDumpEntry *unsorted = self->entries;

  while (get_bucket (self, self->greatest_id) > self->count / OBJECTS_PER_BUCKET + 1)
    self->bucket_shift++;

  gsize bucket_count = get_bucket (self, self->greatest_id) + 1;
  self->buckets = g_new0 (guint32, bucket_count + 1);
  self->entries = g_new0 (PetriDumpEntry, self->count);
  for (guint32 i = 0; i < self->count; i++)
    self->buckets[get_bucket (self, unsorted[i].id)]++;
  for (gsize bucket = 0; bucket < bucket_count; bucket++)
    self->buckets[bucket + 1] += self->buckets[bucket];
  for (guint32 i = self->count; i-- > 0;)
    self->entries[--self->buckets[get_bucket (self, unsorted[i].id)]] = unsorted[i];
  for (gsize bucket = 0; bucket < bucket_count; bucket++)
    sort_bucket (self->entries + self->buckets[bucket],
                 self->buckets[bucket + 1] - self->buckets[bucket]);
}

gboolean
petri_dump_index_build (PetriDumpIndex *self, GError **error)
{
  PetriDumpCursor file = { self->bytes, self->bytes + self->length };
  Scan scan = { self, .last_rest = self->bytes };

  self->strings = g_hash_table_new (NULL, NULL);
  self->frames = g_hash_table_new (NULL, NULL);
  self->traces = g_hash_table_new (NULL, NULL);
  self->class_names = g_hash_table_new (NULL, NULL);
  self->class_ids = g_hash_table_new (NULL, NULL);
  self->classes = g_ptr_array_new ();
  self->roots = g_ptr_array_new ();
  self->least_id = G_MAXUINT64;

  if (!scan_header (self, &file, error) || !visit_records (self, file, NULL, error)
      || !visit_records (self, file, &scan, error))
    return FALSE;
  if (!scan.has_heap || scan.awaits_end)
    return fail_as_truncated (self, file.end, error);
  if (self->count == 0)
    return petri_dump_index_fail (self, file.end, "the dump has no objects", error);
  sort_entries (self);
  return TRUE;
}

void
petri_dump_index_clear (PetriDumpIndex *self)
{
  g_hash_table_unref (self->strings);
  g_hash_table_unref (self->frames);
  g_hash_table_unref (self->traces);
  g_hash_table_unref (self->class_names);
  g_hash_table_unref (self->class_ids);
  g_ptr_array_unref (self->classes);
  g_ptr_array_unref (self->roots);
  g_free (self->entries);
  g_free (self->buckets);
}

PetriNode
petri_dump_index_find (const PetriDumpIndex *self, guint64 id)
{
  if (id == 0 || id < self->least_id || id > self->greatest_id)
    return 0;

  gsize bucket = get_bucket (self, id);
  for (guint32 low = self->buckets[bucket], high = self->buckets[bucket + 1]; low < high;)
    {
      guint32 middle = low + (high - low) / 2;

      if (self->entries[middle].id == id)
        return middle + 1;
      if (self->entries[middle].id < id)
        low = middle + 1;
      else
        high = middle;
    }
  return 0;
}

PetriDumpCursor
petri_dump_index_open (const PetriDumpIndex *self, GHashTable *table, guint64 id)
{
  const guint8 *body = g_hash_table_lookup (table, GSIZE_TO_POINTER (id));

  if (body == NULL)
    return (PetriDumpCursor){ self->bytes, self->bytes };
  return (PetriDumpCursor){ body, body + petri_dump_decode (body - 4, 4) };
}
