/* What the model knows of class loaders. Node 0 stands for the boot loader. */
#pragma once

#include "heap-graph.h"

/* Whether @type is that of a loader. The JDK's object for the boot loader defines nothing, and
 * does not count. */
gboolean petri_heap_type_is_loader (const PetriHeapType *type);

/* For a source: gives @loader the name that the VM has for it. */
void petri_heap_graph_set_loader_name (PetriHeapGraph *self, PetriNode loader, const char *name);

/* For a source, last of all: names the loaders that are still without one. */
void petri_heap_graph_name_loaders (PetriHeapGraph *self);

/* NULL unless @node is a loader. */
const char *petri_node_get_loader_name (const PetriHeapGraph *graph, PetriNode node);

/* Its first jar or folder; NULL if that is not known. */
char *petri_node_dup_loader_place (const PetriHeapGraph *graph, PetriNode loader);

/* "closed", "destroyed"; NULL for a loader that keeps no state. */
char *petri_node_dup_loader_state (const PetriHeapGraph *graph, PetriNode loader);
