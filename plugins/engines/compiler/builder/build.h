/* From bytecode to SSA form. */
#pragma once

#include "ir/graph.h"

/* Fills an empty graph, inlining methods of up to @inline_size bytes at hot calls. The blocks are
 * not yet in order. It may give up. */
void petri_graph_build (PetriGraph *graph, guint inline_size);
