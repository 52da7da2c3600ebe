/* Works out a dump's layout of objects. */
#include "dump-layout.h"

#define USUAL_ELEMENTS_OFFSET 16
#define MAX_ELEMENTS_OFFSET 24
#define MAX_ALIGNMENT 256

/* The value of a static of Unsafe; 0 if the dump lacks it. */
static guint64
read_constant (const PetriHeapGraph *graph, const PetriHeapType *unsafe, const char *name)
{
  if (unsafe == NULL)
    return 0;

  PetriSlots statics = { graph, .fields = (const PetriHeapField *) unsafe->statics->data,
                         .count = unsafe->statics->len };
  gint index = petri_slots_find (&statics, name);
  return index >= 0 ? petri_slots_read (&statics, index) : 0;
}

static const PetriHeapType *
find_unsafe (const PetriHeapGraph *graph)
{
  for (guint i = 0; i < graph->types->len; i++)
    {
      const PetriHeapType *type = graph->types->pdata[i];

      if (type->loader == 0
          && (g_str_equal (type->name, "jdk.internal.misc.Unsafe")
              || g_str_equal (type->name, "sun.misc.Unsafe"))
          && read_constant (graph, type, "ARRAY_OBJECT_INDEX_SCALE") != 0)
        return type;
    }
  return NULL;
}

/* Ids are addresses, so all are multiples of the alignment. */
static guint
find_alignment (const PetriDumpIndex *index)
{
  guint64 bits = MAX_ALIGNMENT;

  for (guint32 i = 0; i < index->count && bits % (2UL * PETRI_OBJECT_ALIGNMENT) == 0; i++)
    bits |= index->entries[i].id;
  return MAX (1U << __builtin_ctzll (bits), PETRI_OBJECT_ALIGNMENT);
}

void
petri_dump_layout_find (PetriDumpLayout *self, const PetriDumpIndex *index, PetriHeapGraph *graph)
{
  const PetriHeapType *unsafe = find_unsafe (graph);

  if (unsafe == NULL)
    petri_heap_graph_note (graph, "The dump does not tell its layout: sizes assume references of "
                                  "four bytes.");
  self->reference_size = read_constant (graph, unsafe, "ARRAY_OBJECT_INDEX_SCALE") == 8 ? 8 : 4;
  self->alignment = find_alignment (index);
  for (const char *letter = "LZBCSIJFD"; *letter != '\0'; letter++)
    {
      g_autofree char *type = g_ascii_strup (petri_get_primitive_name (*letter) ?: "object", -1);
      g_autofree char *name = g_strdup_printf ("ARRAY_%s_BASE_OFFSET", type);
      guint64 offset = read_constant (graph, unsafe, name);

      self->element_offsets[(guint) *letter] =
          offset >= 12 && offset <= MAX_ELEMENTS_OFFSET ? offset : USUAL_ELEMENTS_OFFSET;
    }

  /* HotSpot puts an array's length right after the header, and its bytes after that, or at the
   * next multiple of eight. No header is longer than two words. */
  self->header_size = index->is_petris
                          ? PETRI_FIELDS_OFFSET
                          : MIN (self->element_offsets[PETRI_TYPE_BYTE] - sizeof (gint32), 16);
}
