/* Dominators, by Lengauer and Tarjan's algorithm with path compression.
 *
 * Heaps have tens of millions of objects and lists as long, so nothing here recurses, and each
 * array is freed or reused as soon as it has served. A "vertex" is a node's number in depth-first
 * order; vertex 0 is the node of all roots. */
#include "edges.h"

typedef guint32 Vertex;

typedef struct
{
  Vertex count;
  PetriNode *nodes;
  Vertex *ancestors; /* at first the parents in the search; then shortened by compression */

  /* The edges into vertex V that are not the search's own come from sources[starts[V]] up to
   * sources[starts[V + 1]]. Most of a heap is a tree, so they are few. */
  guint32 *starts;
  Vertex *sources;

  Vertex *semis;  /* semidominators */
  Vertex *labels; /* the vertex with the least semidominator on the way to the ancestor */
  GArray *path;
} Solver;

/* Returns the vertex of each node. */
static Vertex *
search_depth_first (Solver *self, const PetriEdges *edges)
{
  Vertex *vertices = petri_new_unreached (edges->end);
  g_autofree guint32 *cursors = g_new0 (guint32, edges->end);

  self->nodes = g_new0 (PetriNode, edges->end);
  self->ancestors = g_new0 (Vertex, edges->end);
  vertices[0] = self->count++;
  for (Vertex at = 0; at != 0 || cursors[0] < edges->starts[1];)
    if (cursors[at] == edges->starts[self->nodes[at] + 1])
      at = self->ancestors[at];
    else
      {
        PetriNode target = edges->targets[cursors[at]++];

        if (vertices[target] != PETRI_UNREACHED)
          continue;
        self->nodes[self->count] = target;
        self->ancestors[self->count] = at;
        cursors[self->count] = edges->starts[target];
        at = vertices[target] = self->count++;
      }
  return vertices;
}

/* Counts the other edges into each vertex or, once there is room for them, stores them. */
static void
visit_other_edges (const Solver *self, const PetriEdges *edges, const Vertex *vertices)
{
  for (PetriNode node = 0; node < edges->end; node++)
    for (guint32 i = edges->starts[node];
         vertices[node] != PETRI_UNREACHED && i < edges->starts[node + 1]; i++)
      {
        Vertex target = vertices[edges->targets[i]];

        if (self->ancestors[target] == vertices[node])
          continue;
        if (self->sources == NULL)
          self->starts[target]++;
        else
          self->sources[--self->starts[target]] = vertices[node];
      }
}

static void
read_graph (Solver *self, const PetriHeapGraph *graph)
{
  g_autoptr (PetriEdges) edges = petri_edges_new (graph);
  g_autofree Vertex *vertices = search_depth_first (self, edges);

  self->starts = g_new0 (guint32, (gsize) self->count + 1);
  visit_other_edges (self, edges, vertices);
  for (Vertex vertex = 0; vertex < self->count; vertex++)
    self->starts[vertex + 1] += self->starts[vertex];
  self->sources = g_new (Vertex, (gsize) self->starts[self->count] + 1);
  visit_other_edges (self, edges, vertices);
}

/* The vertex with the least semidominator on the path from @vertex up to, but not including, the
 * first vertex that is not above @limit. */
static Vertex
evaluate (const Solver *self, Vertex vertex, Vertex limit)
{
  if (vertex <= limit)
    return vertex;
  for (Vertex at = vertex; self->ancestors[at] > limit; at = self->ancestors[at])
    g_array_append_val (self->path, at);
  while (self->path->len > 0)
    {
      Vertex at = g_array_index (self->path, Vertex, --self->path->len);
      Vertex ancestor = self->ancestors[at];

      if (self->semis[self->labels[ancestor]] < self->semis[self->labels[at]])
        self->labels[at] = self->labels[ancestor];
      self->ancestors[at] = self->ancestors[ancestor];
    }
  return self->labels[vertex];
}

/* Returns each vertex's nearest dominator. Until that is known, a vertex's entry links it into a
 * ring: first the ring of the vertices that it semidominates, and then its own semidominator's. */
static Vertex *
solve (Solver *self)
{
  Vertex *links = g_new (Vertex, self->count);

  for (Vertex vertex = 0; vertex < self->count; vertex++)
    links[vertex] = self->semis[vertex] = self->labels[vertex] = vertex;

  for (Vertex vertex = self->count; vertex-- > 0;)
    {
      for (Vertex waiting = links[vertex], next; waiting != vertex; waiting = next)
        {
          Vertex least = evaluate (self, waiting, vertex);

          next = links[waiting];
          links[waiting] = self->semis[least] < vertex ? least : vertex;
        }

      Vertex semi = self->ancestors[vertex];
      for (guint32 i = self->starts[vertex]; i < self->starts[vertex + 1]; i++)
        {
          Vertex least = evaluate (self, self->sources[i], vertex);

          semi = MIN (semi, self->semis[least]);
        }
      self->semis[vertex] = semi;
      links[vertex] = links[semi];
      links[semi] = vertex;
    }

  for (Vertex vertex = 1; vertex < self->count; vertex++)
    if (links[vertex] != self->semis[vertex])
      links[vertex] = links[links[vertex]];
  return links;
}

static Vertex *
find_dominators (Solver *self)
{
  g_autofree Vertex *semis = self->semis = g_new (Vertex, self->count);
  g_autofree Vertex *labels = self->labels = g_new (Vertex, self->count);
  g_autoptr (GArray) path = self->path = g_array_new (FALSE, FALSE, sizeof (Vertex));
  Vertex *dominators = solve (self);

  g_free (self->ancestors);
  g_free (self->starts);
  g_free (self->sources);
  return dominators;
}

PetriDominators *
petri_dominators_new (const PetriHeapGraph *graph)
{
  PetriDominators *self = g_new (PetriDominators, 1);
  Solver solver = { 0 };

  read_graph (&solver, graph);

  g_autofree PetriNode *nodes = solver.nodes;
  Vertex *dominators = find_dominators (&solver);
  self->parents = petri_new_unreached (graph->end);
  for (Vertex vertex = 1; vertex < solver.count; vertex++)
    self->parents[nodes[vertex]] = nodes[dominators[vertex]];
  g_free (dominators);

  self->retained_bytes = g_new0 (guint64, graph->end);
  self->retained_counts = g_new0 (guint32, graph->end);
  for (Vertex vertex = solver.count - 1; vertex > 0; vertex--)
    {
      PetriNode node = nodes[vertex], parent = self->parents[node];

      self->retained_bytes[node] += petri_node_get_size (graph, node);
      self->retained_bytes[parent] += self->retained_bytes[node];
      self->retained_counts[parent] += ++self->retained_counts[node];
    }
  return self;
}

void
petri_dominators_free (PetriDominators *self)
{
  g_free (self->parents);
  g_free (self->retained_bytes);
  g_free (self->retained_counts);
  g_free (self);
}
