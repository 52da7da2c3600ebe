/* Writes small dumps, and puts any bytes through the reader and the views. */
#include "sample-dump.h"
#include "sources/sources.h"
#include "views/views.h"

#include <petri/hprof.h>

/* Ids. A class's is also that of its name. */
enum
{
  SAMPLE = 1,
  STRING,
  ARRAY,
  LEFT,
  RIGHT,
  VALUE,
  FRAME,
  TEXT,
  BYTES,
  ELEMENTS,
  FIRST_INSTANCE = 100
};

/* HPROF's codes for two types. */
enum
{
  REFERENCE = 2,
  BYTE = 8
};

typedef struct
{
  GByteArray *bytes;
  guint id_size;
  guint body; /* where the open record's starts */
} Writer;

/* Each letter of @sizes is that of one guint64 argument: 1, 2, 4, or I for an id. */
static void
put (const Writer *self, const char *sizes, const guint64 *values)
{
  for (; *sizes != '\0'; sizes++, values++)
    for (guint size = *sizes == 'I' ? self->id_size : (guint) (*sizes - '0'); size-- > 0;)
      g_byte_array_append (self->bytes, &(guint8){ (guint8) (*values >> 8 * size) }, 1);
}

#define PUT(sizes, ...) put (self, sizes, (const guint64[]){ __VA_ARGS__ })

/* Also ends the record before it. */
static void
begin_record (Writer *self, PetriHprofRecord tag)
{
  guint32 length = GUINT32_TO_BE (self->bytes->len - self->body);

  if (self->body != 0)
    memcpy (self->bytes->data + self->body - sizeof length, &length, sizeof length);
  PUT ("144", tag, 0, 0);
  self->body = self->bytes->len;
}

static void
put_names (Writer *self)
{
  static const char *const names[] = { [SAMPLE] = "Sample",   [STRING] = "java/lang/String",
                                       [ARRAY] = "[LSample;", [LEFT] = "left",
                                       [RIGHT] = "right",     [VALUE] = "value" };

  for (guint id = SAMPLE; id <= VALUE; id++)
    {
      begin_record (self, PETRI_HPROF_STRING);
      PUT ("I", id);
      g_byte_array_append (self->bytes, (const guint8 *) names[id], strlen (names[id]));
    }
  for (guint id = SAMPLE; id <= ARRAY; id++)
    {
      begin_record (self, PETRI_HPROF_LOAD_CLASS);
      PUT ("4I4I", id, id, 0, id);
    }
  begin_record (self, PETRI_HPROF_FRAME);
  PUT ("IIII44", FRAME, LEFT, RIGHT, VALUE, SAMPLE, 12);
  begin_record (self, PETRI_HPROF_TRACE);
  PUT ("444I", 1, 1, 1, FRAME);
}

static void
begin_class (const Writer *self, guint id, guint loader)
{
  PUT ("1I4IIIIII42", PETRI_HPROF_CLASS, id, 0, 0, loader, 0, 0, 0, 0, 0, 0);
}

static guint64
pick (GRand *random, guint count)
{
  return g_rand_int_range (random, 0, 4) == 0
             ? 0
             : FIRST_INSTANCE + (guint) g_rand_int_range (random, 0, (gint32) count);
}

static void
put_heap (const Writer *self, GRand *random, guint count)
{
  begin_class (self, SAMPLE, TEXT);
  PUT ("2I1I2I1I1", 1, VALUE, REFERENCE, pick (random, count), 2, LEFT, REFERENCE, RIGHT,
       REFERENCE);
  begin_class (self, STRING, 0);
  PUT ("22I1", 0, 1, VALUE, REFERENCE);
  begin_class (self, ARRAY, 0);
  PUT ("22", 0, 0);
  PUT ("1I4I4I", PETRI_HPROF_INSTANCE, TEXT, 0, STRING, self->id_size, BYTES);
  PUT ("1I44111", PETRI_HPROF_PRIMITIVE_ARRAY, BYTES, 0, 2, BYTE, 'h', 'i');
  PUT ("1I44III", PETRI_HPROF_OBJECT_ARRAY, ELEMENTS, 0, 2, ARRAY, TEXT, pick (random, count));
  for (guint i = count; i-- > 0;)
    PUT ("1I4I4II", PETRI_HPROF_INSTANCE, FIRST_INSTANCE + i, 0, SAMPLE, 2ul * self->id_size,
         pick (random, count), pick (random, count));
  PUT ("1I", PETRI_HPROF_ROOT_CLASS, SAMPLE);
  PUT ("1I44", PETRI_HPROF_ROOT_THREAD, TEXT, 1, 1);
  PUT ("1I44", PETRI_HPROF_ROOT_FRAME, ELEMENTS, 1, 0);
}

GByteArray *
petri_sample_dump_new (GRand *random, guint count, guint id_size)
{
  Writer writer = { g_byte_array_new (), id_size }, *self = &writer;

  g_byte_array_append (self->bytes, (const guint8 *) PETRI_HPROF_MAGIC, sizeof PETRI_HPROF_MAGIC);
  PUT ("444", id_size, 0, 0);
  put_names (self);
  begin_record (self, PETRI_HPROF_SEGMENT);
  put_heap (self, random, count);
  begin_record (self, PETRI_HPROF_END);
  return self->bytes;
}

gboolean
petri_try_dump (const guint8 *bytes, gsize length, GError **error)
{
  g_autoptr (PetriHeapGraph) heap = petri_heap_graph_new_from_bytes (bytes, length, error);
  g_auto (GStrv) views = g_strsplit (PETRI_VIEW_NAMES, " ", -1);

  for (char **view = views; heap != NULL && *view != NULL; view++)
    {
      gboolean has_root = (length + (view - views)) % 2 == 0;
      PetriGraphOptions options = { has_root ? "Sample" : NULL, length % 3 == 0 ? 3 : 30, FALSE, 4,
                                    length % 5 != 0 };
      g_autoptr (PetriCanvas) canvas = petri_canvas_new (heap, &options);

      petri_view_draw (canvas, *view, NULL);
      g_assert_cmpuint (agnnodes (canvas->graph), <=, options.max_nodes);
    }
  return heap != NULL;
}
