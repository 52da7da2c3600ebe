/* The threads view: each stack as a table of frames, whose references point into the heap.
 * Virtual threads with equal stacks share the table of the first. */
#include "views.h"

/* A deep stack keeps this many of the program's frames at each end, and as many of the JDK's. */
#define END_FRAMES 8

typedef struct
{
  PetriCanvas *canvas;
  PetriTour *tour;
  GString *rows;
  Agnode_t *box;
  GArray *locals; /* the indices of the roots in its frames */
} Table;

typedef struct
{
  guint first; /* an index into the stacks */
  guint count;
} Group;

static void
add_row (const Table *self, const char *colour, const char *port, const char *text)
{
  g_autofree char *row = g_markup_printf_escaped (
      "<tr><td align=\"left\" bgcolor=\"%s\" port=\"%s\">%s</td></tr>", colour, port, text);

  g_string_append (self->rows, row);
}

static GArray *
find_locals (const GArray *roots, guint thread)
{
  GArray *locals = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < roots->len; i++)
    {
      const PetriHeapRoot *root = &g_array_index (roots, PetriHeapRoot, i);

      if (root->kind == PETRI_ROOT_FRAME && !root->is_of_class && root->thread == thread)
        g_array_append_val (locals, i);
    }
  return locals;
}

static void
add_locals (const Table *self, guint frame)
{
  for (guint i = 0; i < self->locals->len; i++)
    {
      guint index = g_array_index (self->locals, guint, i);
      const PetriHeapRoot *root = &g_array_index (self->canvas->heap->roots, PetriHeapRoot, index);

      if (root->frame != frame)
        continue;

      g_autofree char *port = g_strdup_printf ("r%u:e", index);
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
add_frame (const Table *self, guint index, const PetriHeapFrame *frame)
{
  g_autofree char *name = petri_label_frame (frame);
  g_autofree char *text =
      frame->bci >= 0 ? g_strdup_printf ("%s, pc %d", name, frame->bci) : g_strdup (name);

  add_row (self, frame->owner->is_jdk ? "#eeeeee" : PETRI_COLOUR_PROGRAM, "frame", text);
  if (frame->owner->is_jdk && self->canvas->options.folds)
    return;
  if (frame->values != NULL)
    add_values (self, frame->values);
  add_locals (self, index);
}

static void
add_gap (const Table *self, guint count)
{
  g_autofree char *text = petri_label_count (count, "more frame");

  if (count > 0)
    add_row (self, "white", "gap", text);
}

static void
add_frames (const Table *self, const GArray *frames)
{
  guint totals[2] = {}, passed[2] = {}; /* of the program's and the JDK's */
  guint left_out = 0;

  for (guint i = 0; i < frames->len; i++)
    totals[g_array_index (frames, PetriHeapFrame, i).owner->is_jdk ? 1 : 0]++;
  for (guint i = 0; i < frames->len; i++)
    {
      const PetriHeapFrame *frame = &g_array_index (frames, PetriHeapFrame, i);
      guint kind = frame->owner->is_jdk ? 1 : 0;
      guint place = passed[kind]++, total = totals[kind];

      if (total > 2 * END_FRAMES + 1 && place >= END_FRAMES && place < total - END_FRAMES)
        left_out++;
      else if (!g_str_equal (frame->owner->name, "petri.Heap"))
        {
          add_gap (self, left_out);
          left_out = 0;
          add_frame (self, i, frame);
        }
    }
}

static gboolean
draw_stack (PetriCanvas *canvas, PetriTour *tour, Group group)
{
  guint thread = group.first;
  const PetriHeapStack *stack = &g_array_index (canvas->heap->stacks, PetriHeapStack, thread);
  g_autofree char *name = g_strdup_printf ("stack%u", thread);
  g_autofree char *title = petri_label_thread (canvas->heap, stack->thread);
  g_autoptr (GString) rows = g_string_new (NULL);
  Table self = { canvas, tour, rows, petri_canvas_add_box (canvas, name, "", "white") };

  if (self.box == NULL)
    return FALSE;

  g_autoptr (GArray) locals = self.locals = find_locals (canvas->heap->roots, thread);
  add_row (&self, PETRI_COLOUR_ROOT, "thread", title);
  if (group.count > 1)
    {
      g_autofree char *count = petri_label_count (group.count - 1, "more virtual thread");
      g_autofree char *text = g_strdup_printf ("and %s with these frames", count);

      add_row (&self, PETRI_COLOUR_ROOT, "others", text);
    }
  add_frames (&self, stack->frames);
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

static gint
compare_sizes (gconstpointer first, gconstpointer second)
{
  guint a = ((const Group *) first)->count, b = ((const Group *) second)->count;

  return (a < b) - (a > b);
}

/* Each platform thread by itself, and then the virtual ones, the largest group first. */
static GArray *
group_stacks (const PetriHeapGraph *heap)
{
  GArray *groups = g_array_new (FALSE, FALSE, sizeof (Group));
  g_autoptr (GArray) virtual = g_array_new (FALSE, FALSE, sizeof (Group));
  g_autoptr (GHashTable) numbers = g_hash_table_new (NULL, NULL); /* from 1, by frames */

  for (guint i = 0; i < heap->stacks->len; i++)
    {
      const PetriHeapStack *stack = &g_array_index (heap->stacks, PetriHeapStack, i);
      guint number = GPOINTER_TO_UINT (g_hash_table_lookup (numbers, stack->frames));
      Group alone = { i, 1 };

      if (!petri_node_is_virtual_thread (heap, stack->thread))
        g_array_append_val (groups, alone);
      else if (number > 0)
        g_array_index (virtual, Group, number - 1).count++;
      else
        g_hash_table_insert (numbers, stack->frames,
                             GUINT_TO_POINTER (g_array_append_val (virtual, alone)->len));
    }
  g_array_sort (virtual, compare_sizes);
  return g_array_append_vals (groups, virtual->data, virtual->len);
}

void
petri_draw_threads (PetriCanvas *canvas, const PetriSubject *subject)
{
  const GArray *stacks = canvas->heap->stacks;
  g_autoptr (GArray) groups = group_stacks (canvas->heap);
  PetriTour *tour = petri_tour_new (canvas);
  guint programs = 0, left_out = 0;

  canvas->has_clusters = TRUE;
  for (guint i = 0; i < stacks->len; i++)
    programs += runs_program (&g_array_index (stacks, PetriHeapStack, i));

  gboolean shows_all = programs == 0 || !canvas->options.folds;
  for (guint i = 0; i < groups->len; i++)
    {
      Group group = g_array_index (groups, Group, i);

      if ((shows_all || runs_program (&g_array_index (stacks, PetriHeapStack, group.first)))
          && !draw_stack (canvas, tour, group))
        left_out += group.count;
    }
  petri_tour_finish (tour);
  if (!shows_all && programs < stacks->len)
    petri_canvas_remark (canvas, "Threads that run only the JDK's code, not shown: %u.",
                         stacks->len - programs);
  petri_remark_left_out (canvas, left_out, "thread");
}
