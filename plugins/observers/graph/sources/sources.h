/* The two ways to fill the model. */
#pragma once

#include "model/heap-graph.h"

/* The world must stay stopped until the graph is freed. Given the @pause that is about to begin,
 * the graph has the garbage too. Its picture must be settled: see acquaintances.h. */
PetriHeapGraph *petri_heap_graph_new_live (const PetriPause *pause);
PetriNode petri_live_graph_find (const PetriHeapGraph *graph, PetriRef ref);

PetriHeapGraph *petri_heap_graph_new_from_dump (const char *path, GError **error);

/* @bytes must outlive the graph. An error's message starts with an offset in them. */
PetriHeapGraph *petri_heap_graph_new_from_bytes (const guint8 *bytes, gsize length, GError **error);
