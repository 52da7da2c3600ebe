/* From an optimised graph to machine code. */
#pragma once

#include "runtime/code.h"

/* Returns code that is placed but not installed, and that has taken over the graph's roots. Returns
 * NULL with graph->failure set if it cannot. */
PetriCompiledCode *petri_backend_compile (PetriGraph *graph, const PetriBackendOptions *options);

/* The failure that freeing other code may cure. */
extern const char petri_code_cache_is_full[];
