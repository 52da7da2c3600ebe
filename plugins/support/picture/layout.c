/* Lays a picture out.
 *
 * Graphviz 2.43 corrupts its memory over some labels on flat arrows, which join two nodes of one
 * rank. Only a loose arrow, one that does not shape the picture, can be flat. Those that are get
 * an "external" label instead, which Graphviz places afterwards. */
#include "layout.h"

/* Room for a flat arrow's label, in gaps between nodes. */
#define FLAT_LENGTH 5

Agraph_t *
petri_picture_copy (Agraph_t *graph)
{
  g_autofree char *text = petri_picture_dup_dot (graph);

  return agmemread (text);
}

static GPtrArray *
list_loose_labelled (Agraph_t *graph)
{
  GPtrArray *edges = g_ptr_array_new ();

  for (Agnode_t *node = agfstnode (graph); node != NULL; node = agnxtnode (graph, node))
    for (Agedge_t *edge = agfstout (graph, node); edge != NULL; edge = agnxtout (graph, edge))
      if (g_strcmp0 (agget (edge, "constraint"), "false") == 0 && *(agget (edge, "label") ?: ""))
        g_ptr_array_add (edges, edge);
  return edges;
}

/* Blank lines keep it off the arrow. */
static void
make_label_external (gpointer edge, gpointer data)
{
  g_autofree char *label = g_strconcat (" \\n", agget (edge, "label"), "\\n ", NULL);

  agsafeset (edge, "xlabel", label, "");
  agset (edge, "label", "");
  petri_picture_set_number (edge, "minlen", FLAT_LENGTH);
}

static gboolean
is_flat (Agraph_t *laid_out, Agedge_t *edge)
{
  return ND_rank (agnode (laid_out, agnameof (agtail (edge)), FALSE))
         == ND_rank (agnode (laid_out, agnameof (aghead (edge)), FALSE));
}

/* A trial in which all @loose arrows have external labels shows which of them are flat. */
static gboolean
move_flat_labels (Agraph_t *graph, const GPtrArray *loose, GVC_t *context)
{
  Agraph_t *trial = petri_picture_copy (graph);

  if (trial == NULL)
    return FALSE;

  g_autoptr (GPtrArray) copies = list_loose_labelled (trial);
  g_ptr_array_foreach (copies, make_label_external, NULL);

  gboolean is_laid_out = gvLayout (context, trial, "dot") == 0;
  for (guint i = 0; is_laid_out && i < loose->len; i++)
    if (is_flat (trial, loose->pdata[i]))
      make_label_external (loose->pdata[i], NULL);
  if (is_laid_out)
    gvFreeLayout (context, trial);
  agclose (trial);
  return is_laid_out;
}

gboolean
petri_picture_lay_out (Agraph_t *graph, GVC_t *context)
{
  g_autoptr (GPtrArray) loose = list_loose_labelled (graph);

  return (loose->len == 0 || move_flat_labels (graph, loose, context))
         && gvLayout (context, graph, "dot") == 0;
}
