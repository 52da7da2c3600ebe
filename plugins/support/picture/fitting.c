/* Lays a picture out in several ways, and keeps the one that a slide shrinks least. */
#include "layout.h"

/* A slide of 16:9, in points. At this size, the pictures' text has 18 pixels on a screen of 1080.
 */
#define SLIDE_WIDTH 1280.0
#define SLIDE_HEIGHT 720.0

/* No arrangement makes more fit, and each takes long. */
#define MAX_NODES 80
#define MAX_EDGES 160

/* The picture's own arrangement stays unless another is better by this factor. */
#define WORTHWHILE_GAIN 1.15

/* A picture that a slide enlarges by this much is left alone. */
#define AMPLE_SCALE 1.5

typedef struct
{
  gboolean is_turned; /* by a quarter */
  guint line_length;  /* a chain starts a new line after this many nodes; 0 for never */
  guint leaf_rows;    /* the leaves of a fan are dealt into this many rows */
} Arrangement;

static const Arrangement arrangements[] = {
  { FALSE, 0, 1 }, { TRUE, 0, 1 },  { FALSE, 5, 1 }, { FALSE, 4, 1 },
  { FALSE, 3, 1 }, { FALSE, 0, 2 }, { FALSE, 0, 3 }, { FALSE, 0, 5 },
  { TRUE, 0, 2 },  { TRUE, 0, 3 },  { TRUE, 0, 4 },  { TRUE, 8, 1 },
};

/* How many arrows lead to @node in a row, by way of each node's first. A cycle counts as 0. */
static guint
get_depth (Agraph_t *graph, Agnode_t *node)
{
  guint depth = 0;

  for (Agedge_t *edge; (edge = agfstin (graph, node)) != NULL; node = agtail (edge))
    if (++depth > MAX_NODES)
      return 0;
  return depth;
}

static gboolean
is_leaf (Agraph_t *graph, Agnode_t *node)
{
  return agdegree (graph, node, TRUE, TRUE) == 1;
}

static void
turn (Agraph_t *graph)
{
  const char *direction = agget (graph, "rankdir");

  petri_picture_set (graph, "rankdir",
                     g_str_equal (direction, "LR")   ? "TB"
                     : g_str_equal (direction, "BT") ? "RL"
                                                     : "LR");
}

static void
arrange (Agraph_t *graph, Arrangement how)
{
  guint leaf_count = 0;

  if (how.is_turned)
    turn (graph);
  for (Agnode_t *node = agfstnode (graph); node != NULL; node = agnxtnode (graph, node))
    for (Agedge_t *edge = agfstout (graph, node); edge != NULL; edge = agnxtout (graph, edge))
      if (how.line_length != 0 && (get_depth (graph, node) + 1) % how.line_length == 0)
        petri_picture_set (edge, "constraint", "false");
      else if (how.leaf_rows > 1 && (is_leaf (graph, node) || is_leaf (graph, aghead (edge))))
        petri_picture_set_number (edge, "minlen", 1 + leaf_count++ % how.leaf_rows);
}

/* By how much a slide scales the picture; 0 if it cannot be laid out. */
static double
measure (Agraph_t *original, GVC_t *context, Arrangement how)
{
  Agraph_t *graph = petri_picture_copy (original);
  double scale = 0;

  if (graph == NULL)
    return 0;
  arrange (graph, how);
  if (petri_picture_lay_out (graph, context))
    {
      boxf bounds = GD_bb (graph);

      scale = MIN (SLIDE_WIDTH / MAX (bounds.UR.x - bounds.LL.x, 1),
                   SLIDE_HEIGHT / MAX (bounds.UR.y - bounds.LL.y, 1));
      gvFreeLayout (context, graph);
    }
  agclose (graph);
  return scale;
}

/* A picture that says for itself which arrows shape it can only be turned. */
static gboolean
is_rigid (Agraph_t *graph)
{
  return agattr (graph, AGEDGE, "constraint", NULL) != NULL;
}

void
petri_picture_fit (Agraph_t *graph, GVC_t *context)
{
  gboolean is_placed_by_hand = agget (graph, "layout") != NULL;

  if (is_placed_by_hand || agnnodes (graph) > MAX_NODES || agnedges (graph) > MAX_EDGES)
    return;

  gsize count = is_rigid (graph) ? 2 : G_N_ELEMENTS (arrangements), best = 0;
  double bar = measure (graph, context, arrangements[0]) * WORTHWHILE_GAIN;

  for (gsize i = 1; i < count && bar < AMPLE_SCALE; i++)
    {
      double scale = measure (graph, context, arrangements[i]);

      best = scale > bar ? i : best;
      bar = MAX (scale, bar);
    }
  arrange (graph, arrangements[best]);
}
