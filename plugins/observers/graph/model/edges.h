/* The strong references of a whole heap in two flat arrays, and the searches that need them. */
#pragma once

#include "heap-graph.h"

/* The edges of node N are targets[starts[N]] up to targets[starts[N + 1]]. */
typedef struct
{
  guint32 end;
  guint32 *starts;
  PetriNode *targets;
} PetriEdges;

/* An instance also leads to its class, if that can unload. */
PetriEdges *petri_edges_new (const PetriHeapGraph *graph);
void petri_edges_free (PetriEdges *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriEdges, petri_edges_free)

#define PETRI_UNREACHED G_MAXUINT32

/* What a breadth-first search found. */
typedef struct
{
  PetriNode *parents; /* by node: 0 for a start, or PETRI_UNREACHED */
  PetriNode *order;   /* nearest first */
  guint32 count;
} PetriSearchTree;

/* From the PetriNodes of @starts, or with NULL from the roots. */
PetriSearchTree *petri_search_tree_new (const PetriEdges *edges, const GArray *starts);
void petri_search_tree_free (PetriSearchTree *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriSearchTree, petri_search_tree_free)

/* A node dominates another if every path from the roots to the other passes through it. It retains
 * what it dominates: all that would die with it. The arrays are indexed by node. */
typedef struct
{
  PetriNode *parents; /* the nearest dominator, or PETRI_UNREACHED */
  guint64 *retained_bytes;
  guint32 *retained_counts;
} PetriDominators;

PetriDominators *petri_dominators_new (const PetriHeapGraph *graph);
void petri_dominators_free (PetriDominators *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriDominators, petri_dominators_free)

/* An array of @count entries, each PETRI_UNREACHED. */
PetriNode *petri_new_unreached (gsize count);
