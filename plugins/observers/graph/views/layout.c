/* The layout view: one object, byte by byte. */
#include "views.h"

#define MAX_ELEMENTS 8
#define MAX_FIELDS 100
#define HEADER_COLOUR PETRI_COLOUR_ROOT
#define PADDING_COLOUR "#eeeeee"

typedef struct
{
  const PetriHeapGraph *heap;
  GString *rows;
  gboolean has_offsets; /* a dump has none */
  guint64 offset;       /* of the next row */
} Table;

static void
add_cells (const Table *self, const char *colour, const char *const *texts)
{
  g_string_append (self->rows, "<tr>");
  for (guint i = !self->has_offsets; texts[i] != NULL; i++)
    {
      g_autofree char *cell = g_markup_printf_escaped ("<td align=\"%s\" bgcolor=\"%s\">%s</td>",
                                                       i < 2 ? "right" : "left", colour, texts[i]);

      g_string_append (self->rows, cell);
    }
  g_string_append (self->rows, "</tr>");
}

static void
add_row (Table *self, const char *colour, guint64 size, const char *part, const char *value)
{
  g_autofree char *offset_text = g_strdup_printf ("%lu", self->offset);
  g_autofree char *size_text = g_strdup_printf ("%lu", size);

  add_cells (self, colour, (const char *[]){ offset_text, size_text, part, value, NULL });
  self->offset += size;
}

static void
pad_to (Table *self, guint64 offset)
{
  if (self->has_offsets && offset > self->offset)
    add_row (self, PADDING_COLOUR, offset - self->offset, "padding", "");
}

static void
add_header (Table *self, guint64 header)
{
  static const struct
  {
    guint low, high;
    const char *name;
  } parts[] = {
    { PETRI_HEADER_CLASS_SHIFT, 63, "class id" },
    { PETRI_HEADER_HASH_SHIFT, PETRI_HEADER_CLASS_SHIFT - 1, "identity hash" },
    { PETRI_HEADER_AGE_SHIFT, PETRI_HEADER_HASH_SHIFT - 1, "age" },
    { PETRI_HEADER_COLLECTOR_SHIFT, PETRI_HEADER_AGE_SHIFT - 1, "the collector's" },
    { 2, PETRI_HEADER_COLLECTOR_SHIFT - 1, "forwarding" },
    { 0, 1, "lock" },
  };
  static const char *const locks[] = { " (unlocked)", " (thin lock)", " (has a monitor)", "" };
  g_autofree char *word = g_strdup_printf ("0x%016lx", header);

  add_row (self, HEADER_COLOUR, sizeof header, "header", word);
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    {
      guint64 bits = header << (63 - parts[i].high) >> (63 - parts[i].high + parts[i].low);
      g_autofree char *part =
          g_strdup_printf ("    bits %u-%u: %s", parts[i].high, parts[i].low, parts[i].name);
      g_autofree char *value =
          g_strdup_printf ("%lu%s", bits, parts[i].low == 0 ? locks[bits] : "");

      add_cells (self, "#fff7dd", (const char *[]){ "", "", part, value, NULL });
    }
}

static void
add_slot (Table *self, const PetriSlots *slots, guint32 index)
{
  PetriType type = petri_slots_get_type (slots, index);
  const PetriHeapField *field = slots->fields != NULL ? &slots->fields[index] : NULL;
  const char *primitive = petri_get_primitive_name ((char) type);
  g_autofree char *value = petri_label_slot_contents (slots, index);
  g_autofree char *part =
      field != NULL ? g_strdup_printf ("%s %s.%s", primitive != NULL ? primitive : "reference",
                                       field->owner->short_name, field->name)
                    : petri_label_slot (slots, index);

  pad_to (self, field != NULL ? field->offset : PETRI_ARRAY_ELEMENTS_OFFSET);
  add_row (self, primitive != NULL ? "white" : PETRI_COLOUR_PROGRAM, petri_type_get_size (type),
           part, value);
}

static gint
compare_offsets (gconstpointer a, gconstpointer b)
{
  guintptr first = ((const PetriHeapField *) a)->offset,
           second = ((const PetriHeapField *) b)->offset;

  return (first > second) - (first < second);
}

static void
add_fields (Table *self, PetriSlots slots)
{
  g_autoptr (GArray) sorted = g_array_new (FALSE, FALSE, sizeof (PetriHeapField));

  g_array_append_vals (sorted, slots.fields, slots.count);
  if (self->has_offsets)
    g_array_sort (sorted, compare_offsets);
  slots.fields = (const PetriHeapField *) sorted->data;
  for (guint32 i = 0; i < MIN (slots.count, MAX_FIELDS); i++)
    add_slot (self, &slots, i);
  if (slots.count > MAX_FIELDS)
    {
      const PetriHeapField *last = &slots.fields[slots.count - 1];

      add_row (self, "white",
               self->has_offsets ? last->offset + petri_type_get_size (last->type) - self->offset
                                 : 0,
               "further fields", "…");
    }
}

static void
add_elements (Table *self, const PetriSlots *slots)
{
  g_autofree char *length = g_strdup_printf ("%u", slots->count);

  add_row (self, HEADER_COLOUR, sizeof (gint32), "length", length);
  for (guint32 i = 0; i < MIN (slots->count, MAX_ELEMENTS); i++)
    add_slot (self, slots, i);
  if (slots->count > MAX_ELEMENTS)
    add_row (self, "white",
             (guint64) (slots->count - MAX_ELEMENTS) * petri_type_get_size (slots->element_type),
             "further elements", "…");
}

static void
draw_object (PetriCanvas *canvas, PetriNode node)
{
  PetriHeapGraph *heap = canvas->heap;
  Agnode_t *box = petri_canvas_add_object (canvas, node);
  PetriSlots slots = petri_node_get_slots (heap, node);
  g_autoptr (GString) rows = g_string_new (NULL);
  Table self = { heap, rows, heap->source->locate != NULL };
  g_autofree char *name = petri_label_object (heap, node);

  if (box == NULL)
    return;

  g_autofree char *title =
      g_markup_printf_escaped ("<tr><td colspan=\"%d\"><b>%s: %lu bytes</b></td></tr>",
                               3 + self.has_offsets, name, petri_node_get_size (heap, node));
  g_string_append (rows, title);
  add_cells (&self, PADDING_COLOUR, (const char *[]){ "offset", "bytes", "part", "value", NULL });
  if (self.has_offsets)
    add_header (&self, heap->source->locate (heap, node).header);
  if (slots.fields == NULL)
    add_elements (&self, &slots);
  else
    add_fields (&self, slots);
  pad_to (&self, petri_node_get_size (heap, node));
  petri_picture_set_table (box, rows->str);
}

void
petri_draw_layout (PetriCanvas *canvas, const PetriSubject *subject)
{
  const PetriHeapGraph *heap = canvas->heap;
  g_autoptr (GArray) nodes =
      subject->is_given ? g_array_ref (subject->nodes) : petri_list_commonest (heap);

  /* Each object that the program gave, or else one. */
  petri_picture_set (canvas->graph, "rankdir", "TB");
  for (guint i = 0; i < MIN (nodes->len, MAX (canvas->subjects->len, 1)); i++)
    if (petri_node_get_mirrored (heap, g_array_index (nodes, PetriNode, i)) == NULL)
      draw_object (canvas, g_array_index (nodes, PetriNode, i));

  if (agnnodes (canvas->graph) == 0)
    petri_canvas_remark (canvas, "There is no such object: choose a class with graph.root.");
  else if (heap->source->locate == NULL)
    petri_canvas_remark (canvas,
                         "A dump has neither headers nor offsets, and the size is an estimate.");
}
