/* Reads a loaded class's run-time constant pool for the model. */
#pragma once

#include "model/heap-graph.h"

PetriHeapPool *petri_live_pool_new (PetriHeapGraph *graph, PetriClass *klass);
