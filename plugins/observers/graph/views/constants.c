/* The constant-pool view: one class in the method area, with its static fields, and the symbolic
 * references of its code beside the direct ones that they have become. */
#include "views.h"

#define MAX_ROWS 24
#define MAX_COLUMNS 60
#define HEADING_COLOUR "#eeeeee"
#define RESOLVED_COLOUR "#d9efd2"

static void
add_heading (GString *rows, const char *colour, const char *text)
{
  g_autofree char *row = g_markup_printf_escaped (
      "<tr><td colspan=\"3\" bgcolor=\"%s\"><b>%s</b></td></tr>", colour, text);

  g_string_append (rows, row);
}

static void
add_row (GString *rows, const char *colour, const char *const texts[3])
{
  g_string_append (rows, "<tr>");
  for (guint i = 0; i < 3; i++)
    {
      g_autofree char *text = petri_label_shorten (texts[i], MAX_COLUMNS);
      g_autofree char *cell = g_markup_printf_escaped ("<td align=\"left\" bgcolor=\"%s\">%s</td>",
                                                       i == 2 ? colour : "white", text);

      g_string_append (rows, cell);
    }
  g_string_append (rows, "</tr>");
}

/* These two return how many rows did not fit. */

static guint
add_statics (GString *rows, const PetriHeapGraph *heap, const PetriHeapType *type, guint limit)
{
  PetriSlots slots = petri_node_get_slots (heap, type->mirror);
  guint count = 0;

  for (guint32 i = 0; i < slots.count; i++)
    {
      if (slots.fields[i].owner == NULL || ++count > limit)
        continue;
      if (count == 1)
        add_heading (rows, HEADING_COLOUR, "static fields");

      g_autofree char *value = petri_label_slot_contents (&slots, i);
      add_row (
          rows, "white",
          (const char *[]){ petri_get_primitive_name ((char) slots.fields[i].type) ?: "reference",
                            slots.fields[i].name, value });
    }
  return count - MIN (count, limit);
}

static guint
add_constants (GString *rows, const PetriHeapGraph *heap, const PetriHeapPool *pool, guint limit)
{
  if (pool->count > 0)
    {
      add_heading (rows, HEADING_COLOUR, "run-time constant pool");
      add_row (rows, "white",
               (const char *[]){ "entry", "symbolic reference", "direct reference" });
    }
  for (guint i = 0; i < MIN (pool->count, limit); i++)
    {
      const PetriHeapConstant *constant = &pool->constants[i];
      g_autofree char *entry = g_strdup_printf ("#%u %s", constant->index, constant->kind);
      g_autofree char *object = petri_label_reference (heap, constant->object);
      const char *direct = constant->object != 0 ? object : constant->direct;

      add_row (rows, direct != NULL ? RESOLVED_COLOUR : "white",
               (const char *[]){ entry, constant->symbolic, direct ?: "not resolved" });
    }
  return pool->count - MIN (pool->count, limit);
}

static void
draw_class (PetriCanvas *canvas, const PetriHeapType *type)
{
  PetriHeapGraph *heap = canvas->heap;
  g_autofree char *name = g_strdup_printf ("class%u", type->index);
  Agnode_t *box = type->mirror != 0 ? petri_canvas_add_box (canvas, name, "", "white") : NULL;

  if (box == NULL)
    return;

  g_autofree PetriHeapPool *pool =
      heap->source->read_pool != NULL ? heap->source->read_pool (heap, type) : NULL;
  g_autofree char *title =
      g_strdup_printf ("class %s of loader %s%s%s", type->short_name,
                       petri_node_get_loader_name (heap, type->loader) ?: "?",
                       pool != NULL ? ": " : "", pool != NULL ? pool->state : "");
  g_autoptr (GString) rows = g_string_new (NULL);
  guint limit = canvas->options.has_max_nodes ? canvas->options.max_nodes : MAX_ROWS;

  add_heading (rows, PETRI_COLOUR_PROGRAM, title);
  guint left_out = add_statics (rows, heap, type, pool != NULL ? (limit + 2) / 3 : limit);
  if (pool != NULL)
    left_out += add_constants (rows, heap, pool, limit - (limit + 2) / 3);
  petri_picture_set_table (box, rows->str);
  petri_picture_set (box, "java_class", type->name);
  if (left_out > 0)
    petri_canvas_remark (canvas, "Rows of %s left out: %u. Raise max-nodes to see them.",
                         type->short_name, left_out);
}

void
petri_draw_constants (PetriCanvas *canvas, const PetriSubject *subject)
{
  const PetriHeapGraph *heap = canvas->heap;

  petri_picture_set (canvas->graph, "rankdir", "TB");
  for (guint i = 0; i < subject->types->len; i++)
    draw_class (canvas, subject->types->pdata[i]);
  for (guint i = 0; i < canvas->subjects->len; i++)
    {
      PetriNode node = g_array_index (canvas->subjects, PetriNode, i);

      draw_class (canvas, petri_node_get_mirrored (heap, node) ?: petri_node_get_type (heap, node));
    }

  if (agnnodes (canvas->graph) == 0)
    petri_canvas_remark (canvas, "There is no such class: choose one with graph.root.");
  else if (heap->source->read_pool == NULL)
    petri_canvas_remark (canvas, "A dump has no constant pools.");
}
