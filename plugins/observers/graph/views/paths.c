/* The path-to-root view: why objects are alive, as the shortest strong chains that lead to them. */
#include "views.h"

#define MAX_PATHS 3

/* A longer chain keeps this many objects at each end. */
#define END_LENGTH 6

static Agnode_t *
draw_step (PetriCanvas *canvas, Agnode_t *from_box, PetriNode from, PetriNode to, guint skipped)
{
  gboolean is_new = !g_hash_table_contains (canvas->objects, GUINT_TO_POINTER (to));
  Agnode_t *box = petri_canvas_add_object (canvas, to);
  g_autofree char *label = skipped > 0 ? petri_label_count (skipped, "more object")
                                       : petri_label_link (canvas->heap, from, to);
  Agedge_t *edge = is_new ? petri_canvas_add_edge (canvas, from_box, box, label) : NULL;

  if (edge != NULL && skipped > 0)
    petri_picture_set (edge, "style", "dotted");
  return box;
}

/* Returns the box of @target; NULL if there was no room. */
static Agnode_t *
draw_path (PetriCanvas *canvas, const PetriSearchTree *tree, PetriNode target)
{
  g_autoptr (GArray) chain = g_array_new (FALSE, FALSE, sizeof (PetriNode));

  for (PetriNode node = target; node != 0; node = tree->parents[node])
    g_array_append_val (chain, node);

  const PetriNode *nodes = (const PetriNode *) chain->data;
  guint at = chain->len - 1;
  Agnode_t *box = g_hash_table_lookup (canvas->objects, GUINT_TO_POINTER (nodes[at]));
  if (box == NULL)
    box = petri_draw_rooted (canvas, nodes[at], at > 0 ? nodes[at - 1] : 0);
  while (at > 0)
    {
      guint skipped = at == chain->len - END_LENGTH && at > END_LENGTH + 1 ? at - END_LENGTH : 0;

      box = draw_step (canvas, box, nodes[at], nodes[at - 1 - skipped], skipped);
      at -= 1 + skipped;
    }
  return box;
}

static void
remark_on_targets (PetriCanvas *canvas, guint count, guint reachable, guint drawn)
{
  g_autofree char *targets = petri_label_count (count, "object");
  g_autofree char *alive = petri_label_number (reachable);

  if (count == 0)
    petri_canvas_remark (canvas, "There is no such object: choose a class with graph.root.");
  else if (reachable == 0)
    petri_canvas_remark (canvas, "No strong chain leads to the %s asked about.", targets);
  else
    petri_canvas_remark (canvas, "Strong chains lead to %s of %s. Shown: the nearest %u.", alive,
                         targets, drawn);
}

void
petri_draw_paths (PetriCanvas *canvas, const PetriSubject *subject)
{
  const PetriHeapGraph *heap = canvas->heap;
  g_autoptr (GArray) targets =
      subject->is_given ? g_array_ref (subject->nodes) : petri_list_commonest (heap);
  g_autoptr (PetriEdges) edges = petri_edges_new (heap);
  g_autoptr (PetriSearchTree) tree = petri_search_tree_new (edges, NULL);
  g_autofree guint8 *is_target = g_new0 (guint8, heap->end);
  guint limit = canvas->options.has_max_nodes ? G_MAXUINT : MAX (MAX_PATHS, canvas->subjects->len);
  guint reachable = 0, drawn = 0;

  for (guint i = 0; i < targets->len; i++)
    is_target[g_array_index (targets, PetriNode, i)] = TRUE;
  for (guint32 i = 0; i < tree->count; i++)
    {
      if (!is_target[tree->order[i]] || ++reachable > limit || petri_canvas_get_room (canvas) == 0)
        continue;

      Agnode_t *box = draw_path (canvas, tree, tree->order[i]);
      drawn += box != NULL;
      if (box != NULL)
        petri_picture_set (box, "fillcolor", PETRI_COLOUR_SUBJECT);
    }
  remark_on_targets (canvas, targets->len, reachable, drawn);
  petri_remark_left_out (canvas, MIN (reachable, limit) - drawn, "chain");
}
