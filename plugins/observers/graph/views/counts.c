/* The reference-counts view: the objects view, with what a counting collector would make of each
 * object beside what tracing from the roots does. */
#include "views.h"

/* Counts the strong references to each node. An object whose count is zero is freed, which lowers
 * the counts of what it refers to, and so on. */
static guint32 *
count_references (const PetriEdges *edges)
{
  guint32 *counts = g_new0 (guint32, edges->end);
  g_autofree PetriNode *freed = g_new (PetriNode, edges->end);
  guint32 freed_count = 0;

  for (guint32 i = 0; i < edges->starts[edges->end]; i++)
    counts[edges->targets[i]]++;
  for (PetriNode node = 1; node < edges->end; node++)
    if (counts[node] == 0)
      freed[freed_count++] = node;
  for (guint32 next = 0; next < freed_count; next++)
    for (guint32 i = edges->starts[freed[next]]; i < edges->starts[freed[next] + 1]; i++)
      if (--counts[edges->targets[i]] == 0)
        freed[freed_count++] = edges->targets[i];
  return counts;
}

void
petri_draw_counts (PetriCanvas *canvas, const PetriSubject *subject)
{
  g_autoptr (PetriEdges) edges = petri_edges_new (canvas->heap);
  g_autoptr (PetriSearchTree) tree = petri_search_tree_new (edges, NULL);
  g_autofree guint32 *counts = count_references (edges);
  GHashTableIter drawn;
  gpointer key, box;
  guint leaked = 0;

  petri_draw_objects (canvas, subject);
  g_hash_table_iter_init (&drawn, canvas->objects);
  while (g_hash_table_iter_next (&drawn, &key, &box))
    {
      PetriNode node = GPOINTER_TO_UINT (key);
      gboolean is_reachable = tree->parents[node] != PETRI_UNREACHED;

      petri_picture_add_line (box, "count %u: %s\n%s", counts[node],
                              counts[node] > 0 ? "kept" : "freed",
                              is_reachable ? "reachable: kept" : "unreachable: freed");
      petri_picture_set_number (box, "reference_count", counts[node]);
      if (counts[node] > 0 && !is_reachable)
        {
          petri_picture_set (box, "fillcolor", PETRI_COLOUR_SUBJECT);
          leaked++;
        }
    }
  petri_canvas_remark (canvas, "Red objects, which counting keeps and tracing frees: %u.", leaked);
}
