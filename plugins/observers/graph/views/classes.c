/* The classes view: how many instances each class has, their bytes, and whom they point at. */
#include "views.h"

/* Unless the user asks for more. */
#define MAX_JDK_CLASSES 8
#define MAX_EDGES_PER_CLASS 2

typedef struct
{
  const PetriHeapType *type;
  guint64 count;
  guint64 bytes;
  Agnode_t *box;
  GHashTable *references; /* how many lead to each Tally that is drawn */
} Tally;

typedef struct
{
  PetriCanvas *canvas;
  PetriSearchTree *scope; /* NULL for the whole heap */
  Tally *tallies;         /* by type */
  Tally total;
} Census;

static gboolean
is_counted (const Census *self, PetriNode node)
{
  return self->scope == NULL || self->scope->parents[node] != PETRI_UNREACHED;
}

static Tally *
get_tally (const Census *self, PetriNode node)
{
  return &self->tallies[self->canvas->heap->type_indices[node]];
}

static void
count_objects (Census *self)
{
  const PetriHeapGraph *heap = self->canvas->heap;

  for (PetriNode node = 1; node < heap->end; node++)
    if (is_counted (self, node))
      {
        Tally *tally = get_tally (self, node);

        tally->type = petri_node_get_type (heap, node);
        tally->count++;
        tally->bytes += petri_node_get_size (heap, node);
        self->total.count++;
        self->total.bytes += petri_node_get_size (heap, node);
      }
}

static gint
compare_bytes (gconstpointer a, gconstpointer b)
{
  const Tally *first = *(Tally *const *) a, *second = *(Tally *const *) b;

  return (first->bytes < second->bytes) - (first->bytes > second->bytes);
}

static void
draw_class (const Census *self, Tally *tally)
{
  g_autofree char *name = g_strdup_printf ("class%u", tally->type->index);
  g_autofree char *count = petri_label_count (tally->count, "instance");
  g_autofree char *size = petri_label_size (tally->bytes);
  guint percent = (guint) ((tally->bytes * 100 + self->total.bytes / 2) / self->total.bytes);

  tally->box = petri_canvas_add_box (self->canvas, name, tally->type->short_name,
                                     tally->type->is_jdk ? PETRI_COLOUR_JDK : PETRI_COLOUR_PROGRAM);
  if (tally->box == NULL)
    return;
  petri_picture_add_line (tally->box, "%s\n%s (%u%%)", count, size, percent);
  petri_picture_set (tally->box, "java_class", tally->type->name);
  petri_picture_set_number (tally->box, "count", tally->count);
  petri_picture_set_number (tally->box, "bytes", tally->bytes);
  petri_picture_set_number (tally->box, "penwidth", 1 + percent / 15);
  tally->references = g_hash_table_new (NULL, NULL);
}

/* Draws the largest of the JDK's classes or of the program's, until @limit of them are drawn. */
static void
draw_largest (const Census *self, const GPtrArray *sorted, gboolean is_jdk, guint limit)
{
  for (guint i = 0; i < sorted->len && limit > 0; i++)
    {
      Tally *tally = sorted->pdata[i];

      if (tally->type->is_jdk != is_jdk)
        continue;
      limit--;
      if (tally->box == NULL)
        draw_class (self, tally);
    }
}

static void
count_references (const Census *self, const PetriEdges *edges)
{
  const PetriHeapGraph *heap = self->canvas->heap;

  for (PetriNode node = 1; node < heap->end; node++)
    {
      GHashTable *references = is_counted (self, node) ? get_tally (self, node)->references : NULL;

      for (guint32 i = edges->starts[node]; references != NULL && i < edges->starts[node + 1]; i++)
        {
          Tally *target = get_tally (self, edges->targets[i]);

          if (target->box != NULL && target->type != heap->class_type)
            g_hash_table_insert (
                references, target,
                GSIZE_TO_POINTER (GPOINTER_TO_SIZE (g_hash_table_lookup (references, target)) + 1));
        }
    }
}

static void
draw_commonest_references (const Census *self, const Tally *tally, const GPtrArray *drawn)
{
  for (guint edge = 0; edge < MAX_EDGES_PER_CLASS; edge++)
    {
      Tally *best = NULL;
      gsize best_count = 0;

      for (guint i = 0; i < drawn->len; i++)
        {
          gsize count = GPOINTER_TO_SIZE (g_hash_table_lookup (tally->references, drawn->pdata[i]));

          best = count > best_count ? drawn->pdata[i] : best;
          best_count = MAX (count, best_count);
        }
      if (best == NULL)
        return;

      g_autofree char *label = petri_label_count (best_count, "ref");
      petri_canvas_add_edge (self->canvas, tally->box, best->box, label);
      g_hash_table_remove (tally->references, best);
    }
}

static void
remark_on_totals (const Census *self, const GPtrArray *sorted, const GPtrArray *drawn)
{
  g_autofree char *objects = petri_label_count (self->total.count, "object");
  g_autofree char *size = petri_label_size (self->total.bytes);
  g_autofree char *others = petri_label_count (sorted->len - drawn->len, "smaller class");

  petri_canvas_remark (self->canvas, "%s, %s. Arrows are each class's commonest references.",
                       objects, size);
  if (drawn->len < sorted->len)
    petri_canvas_remark (self->canvas, "%s left out; raise max-nodes to see more.", others);
}

void
petri_draw_classes (PetriCanvas *canvas, const PetriSubject *subject)
{
  g_autoptr (PetriEdges) edges = petri_edges_new (canvas->heap);
  g_autoptr (PetriSearchTree) scope =
      subject->is_given ? petri_search_tree_new (edges, subject->nodes) : NULL;
  g_autofree Tally *tallies = g_new0 (Tally, canvas->heap->types->len);
  g_autoptr (GPtrArray) sorted = g_ptr_array_new ();
  g_autoptr (GPtrArray) drawn = g_ptr_array_new ();
  Census self = { canvas, scope, tallies };
  gboolean fills = canvas->options.has_max_nodes;

  count_objects (&self);
  for (guint i = 0; i < canvas->heap->types->len; i++)
    if (tallies[i].count > 0)
      g_ptr_array_add (sorted, &tallies[i]);
  g_ptr_array_sort (sorted, compare_bytes);

  draw_largest (&self, sorted, TRUE, MIN (MAX_JDK_CLASSES, canvas->options.max_nodes / 2));
  draw_largest (&self, sorted, FALSE, fills ? G_MAXUINT : canvas->options.max_nodes / 3);
  draw_largest (&self, sorted, TRUE, fills ? G_MAXUINT : 0);
  for (guint i = 0; i < sorted->len; i++)
    if (((Tally *) sorted->pdata[i])->box != NULL)
      g_ptr_array_add (drawn, sorted->pdata[i]);

  count_references (&self, edges);
  for (guint i = 0; i < drawn->len; i++)
    {
      draw_commonest_references (&self, drawn->pdata[i], drawn);
      g_hash_table_unref (((Tally *) drawn->pdata[i])->references);
    }
  remark_on_totals (&self, sorted, drawn);
}
