/* Builds the arrays of edges, and searches them breadth first. */
#include "edges.h"

#define SLOTS_BETWEEN_RESTS (1 << 19)

typedef struct
{
  PetriEdges *edges;
  gsize count;
  gsize capacity;
} Builder;

static void
add_edge (Builder *self, PetriNode target)
{
  if (target == 0 || self->count == G_MAXUINT32)
    return;
  if (self->count == self->capacity)
    {
      self->capacity *= 2;
      self->edges->targets = g_renew (PetriNode, self->edges->targets, self->capacity);
    }
  self->edges->targets[self->count++] = target;
}

/* Returns how many slots it has read. */
static gsize
add_edges (Builder *self, const PetriHeapGraph *graph, PetriNode node)
{
  const PetriHeapType *type = petri_node_get_type (graph, node);

  if (type->can_unload)
    add_edge (self, type->mirror);
  if (type->element_type != 0 && type->element_type != PETRI_TYPE_REFERENCE)
    return 0;

  PetriSlots slots = petri_node_get_slots (graph, node);
  for (guint32 i = 0; i < slots.count; i++)
    if (!petri_slots_is_weak (&slots, i))
      add_edge (self, petri_slots_get_target (&slots, i));
  return slots.count;
}

PetriEdges *
petri_edges_new (const PetriHeapGraph *graph)
{
  PetriEdges *self = g_new (PetriEdges, 1);
  Builder builder = { self, 0, graph->end };
  gsize work = 0;

  *self = (PetriEdges){ graph->end, g_new0 (guint32, (gsize) graph->end + 1),
                        g_new (PetriNode, builder.capacity) };
  for (guint i = 0; i < graph->roots->len; i++)
    add_edge (&builder, g_array_index (graph->roots, PetriHeapRoot, i).node);
  for (PetriNode node = 1; node < graph->end; node++)
    {
      self->starts[node] = (guint32) builder.count;
      work += add_edges (&builder, graph, node) + MIN (graph->word_counts[node], 8192);
      if (graph->source->rest != NULL && (work > SLOTS_BETWEEN_RESTS || node == graph->end - 1))
        {
          graph->source->rest (graph);
          work = 0;
        }
    }
  self->starts[graph->end] = (guint32) builder.count;
  return self;
}

void
petri_edges_free (PetriEdges *self)
{
  g_free (self->starts);
  g_free (self->targets);
  g_free (self);
}

PetriNode *
petri_new_unreached (gsize count)
{
  return memset (g_new (PetriNode, count), 0xff, count * sizeof (PetriNode));
}

static void
reach (PetriSearchTree *self, PetriNode parent, const PetriNode *nodes, gsize count)
{
  for (gsize i = 0; i < count; i++)
    if (self->parents[nodes[i]] == PETRI_UNREACHED)
      {
        self->parents[nodes[i]] = parent;
        self->order[self->count++] = nodes[i];
      }
}

static void
reach_targets (PetriSearchTree *self, const PetriEdges *edges, PetriNode node)
{
  reach (self, node, edges->targets + edges->starts[node],
         edges->starts[node + 1] - edges->starts[node]);
}

PetriSearchTree *
petri_search_tree_new (const PetriEdges *edges, const GArray *starts)
{
  PetriSearchTree *self = g_new (PetriSearchTree, 1);

  *self = (PetriSearchTree){ petri_new_unreached (edges->end), g_new (PetriNode, edges->end) };
  if (starts != NULL)
    reach (self, 0, (const PetriNode *) starts->data, starts->len);
  else
    reach_targets (self, edges, 0);
  for (guint32 i = 0; i < self->count; i++)
    reach_targets (self, edges, self->order[i]);
  return self;
}

void
petri_search_tree_free (PetriSearchTree *self)
{
  g_free (self->parents);
  g_free (self->order);
  g_free (self);
}
