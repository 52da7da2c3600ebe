/* Lowering: the last pass. It spells out, as nodes, the barriers and fences that petri/access.h
 * gives each access, so that a back end knows nothing of which access needs what.
 *
 * A barrier stays one node, which the back end expands. Its filters would otherwise add several
 * blocks to every store, for every later phase to pay for. */
#pragma once

#include "ir/graph.h"

/* Takes a tidied graph, and keeps its counts of uses right. Returns TRUE if it has added blocks,
 * and the graph must be tidied again. */
gboolean petri_lower (PetriGraph *graph);
