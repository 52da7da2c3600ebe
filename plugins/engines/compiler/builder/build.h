/* From bytecode to SSA form. */
#pragma once

#include "ir/graph.h"

typedef struct PetriParser PetriParser;
typedef struct PetriInvocation PetriInvocation;

typedef struct
{
  guint inline_size; /* the largest method to inline at a hot call, in bytes */
  gboolean omits_stack_traces;

  /* Compiles the call and delivers its result, or returns FALSE with the frame unchanged. */
  gboolean (*build_intrinsic) (PetriParser *parser, PetriInvocation call);
  gboolean (*is_intrinsic) (const PetriMethod *method);
} PetriBuildOptions;

/* Fills an empty graph, whose blocks are not yet in order. It may give up. */
void petri_graph_build (PetriGraph *graph, PetriBuildOptions options);
