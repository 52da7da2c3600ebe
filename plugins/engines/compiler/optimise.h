/* From bytecode to an optimised graph. */
#pragma once

#include "ir/graph.h"

#include <petri/settings.h>

#define PETRI_OPTIMISATION_NAMES                                                              \
  "inlining intrinsics speculation folding value-numbering conditions loads escape-analysis " \
  "hoisting range-checks polls if-conversion unrolling vectorising partial-escapes "          \
  "lock-coarsening splitting lazy-unlocking peeling unswitching addresses late-allocation "   \
  "prefetching empty-loops full-unrolling exit-tests long-counters check-merging byte-merging"

/* For the plugin's table of settings. */
/* clang-format off */
#define PETRI_OPTIMISER_SETTINGS                                                      \
  { "compiler.disable", PETRI_SETTING_CHOICE_LIST, NULL, "Optimisations to turn off", \
    .choices = PETRI_OPTIMISATION_NAMES },                                            \
  { "compiler.inline-size", PETRI_SETTING_INTEGER, "325",                             \
    "The largest method to inline at a hot call, in bytes of bytecode" },             \
  { "compiler.omit-stack-traces", PETRI_SETTING_BOOLEAN, "true",                      \
    "Where a check keeps failing, throw with no message or stack trace" },            \
  { "compiler.check", PETRI_SETTING_BOOLEAN, "false", "Check the graph between passes" }
/* clang-format on */

/* Reads those settings. Call it once, before the first compilation. */
void petri_optimiser_start (void);

/* Fills a new graph. Returns FALSE, with graph->failure set, if the method is too large or too odd,
 * or if graph->poll gave up. It runs no Java code, and allocates nothing in the heap. It sets
 * graph->escape for its own duration. */
gboolean petri_optimise (PetriGraph *graph);
