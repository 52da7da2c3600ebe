/* The threads view: each stack as a table of frames, whose references point into the heap. */
#include "views.h"

/* A deeper stack keeps this many frames at each end. */
#define END_FRAMES 8

typedef struct
{
  PetriCanvas *canvas;
  PetriTour *tour;
  GString *rows;
  Agnode_t *box;
} Table;

static void
add_row (const Table *self, const char *colour, const char *port, const char *text)
{
  g_autofree char *row = g_markup_printf_escaped (
      "<tr><td align=\"left\" bgcolor=\"%s\" port=\"%s\">%s</td></tr>", colour, port, text);

  g_string_append (self->rows, row);
}

static void
add_locals (const Table *self, guint thread, guint frame)
{
  const GArray *roots = self->canvas->heap->roots;

  for (guint i = 0; i < roots->len; i++)
    {
      const PetriHeapRoot *root = &g_array_index (roots, PetriHeapRoot, i);

      if (root->kind != PETRI_ROOT_FRAME || root->is_of_class || root->thread != thread
          || root->frame != frame)
        continue;

      g_autofree char *port = g_strdup_printf ("r%u:e", i);
      g_autofree char *text = g_strconcat ("    ", root->local, NULL);
      Agedge_t *edge = petri_canvas_add_edge (self->canvas, self->box,
                                              petri_tour_add (self->tour, root->node), "");
      if (edge != NULL)
        petri_picture_set (edge, "tailport", port);
      *strchr (port, ':') = '\0';
      add_row (self, "white", port, text);
    }
}

static void
add_values (const Table *self, const GArray *values)
{
  PetriSlots slots = { self->canvas->heap, .fields = (const PetriHeapField *) values->data,
                       .count = values->len };

  for (guint32 i = 0; i < slots.count; i++)
    {
      g_autofree char *value = petri_label_value (&slots, i);
      g_autofree char *text = g_strdup_printf ("    %s = %s", slots.fields[i].name, value);

      add_row (self, "white", "value", text);
    }
}

static void
add_frame (const Table *self, guint thread, guint index, const PetriHeapFrame *frame)
{
  g_autofree char *name = petri_label_frame (frame);
  g_autofree char *text =
      frame->bci >= 0 ? g_strdup_printf ("%s, pc %d", name, frame->bci) : g_strdup (name);

  add_row (self, frame->owner->is_jdk ? "#eeeeee" : PETRI_COLOUR_PROGRAM, "frame", text);
  if (frame->owner->is_jdk && self->canvas->options.folds)
    return;
  if (frame->values != NULL)
    add_values (self, frame->values);
  add_locals (self, thread, index);
}

static gboolean
draw_stack (PetriCanvas *canvas, PetriTour *tour, guint thread)
{
  const PetriHeapStack *stack = &g_array_index (canvas->heap->stacks, PetriHeapStack, thread);
  g_autofree char *name = g_strdup_printf ("stack%u", thread);
  g_autofree char *title = petri_label_thread (canvas->heap, stack->thread);
  g_autoptr (GString) rows = g_string_new (NULL);
  Table self = { canvas, tour, rows, petri_canvas_add_box (canvas, name, "", "white") };
  guint depth = stack->frames->len;

  if (self.box == NULL)
    return FALSE;
  add_row (&self, PETRI_COLOUR_ROOT, "thread", title);
  for (guint i = 0; i < depth; i++)
    {
      const PetriHeapFrame *frame = &g_array_index (stack->frames, PetriHeapFrame, i);

      if (i == END_FRAMES && depth > 2 * END_FRAMES + 1)
        {
          g_autofree char *gap = petri_label_count (depth - 2 * END_FRAMES, "more frame");

          add_row (&self, "white", "gap", gap);
          i = depth - END_FRAMES - 1;
        }
      else if (!g_str_equal (frame->owner->name, "petri.Heap"))
        add_frame (&self, thread, i, frame);
    }
  petri_picture_set_table (self.box, rows->str);
  return TRUE;
}

static gboolean
runs_program (const PetriHeapStack *stack)
{
  for (guint i = 0; i < stack->frames->len; i++)
    if (!g_array_index (stack->frames, PetriHeapFrame, i).owner->is_jdk)
      return TRUE;
  return FALSE;
}

void
petri_draw_threads (PetriCanvas *canvas, const PetriSubject *subject)
{
  const GArray *stacks = canvas->heap->stacks;
  PetriTour *tour = petri_tour_new (canvas);
  guint programs = 0, left_out = 0;

  canvas->has_clusters = TRUE;
  for (guint i = 0; i < stacks->len; i++)
    programs += runs_program (&g_array_index (stacks, PetriHeapStack, i));

  gboolean shows_all = programs == 0 || !canvas->options.folds;
  for (guint i = 0; i < stacks->len; i++)
    if (shows_all || runs_program (&g_array_index (stacks, PetriHeapStack, i)))
      left_out += !draw_stack (canvas, tour, i);
  petri_tour_finish (tour);
  if (!shows_all && programs < stacks->len)
    petri_canvas_remark (canvas, "Threads that run only the JDK's code, not shown: %u.",
                         stacks->len - programs);
  petri_remark_left_out (canvas, left_out, "thread");
}
