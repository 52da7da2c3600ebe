/* The passes. Each takes a tidied graph, and one that returns TRUE has changed it. */
#pragma once

#include "ir/folding.h"

/* dead-code.c: orders the blocks, removes replaced and dead nodes, and counts uses. */
void petri_graph_tidy (PetriGraph *graph);

/* simplify.c: folding, value numbering, conditions and loads, in one walk, since each feeds the
 * others. */
void petri_simplify (PetriGraph *graph);

gboolean petri_remove_allocations (PetriGraph *graph);
gboolean petri_coarsen_locks (PetriGraph *graph);
gboolean petri_expand_boxes (PetriGraph *graph);
gboolean petri_hoist_invariants (PetriGraph *graph);
gboolean petri_narrow_long_counters (PetriGraph *graph);
gboolean petri_order_exit_tests (PetriGraph *graph);
gboolean petri_remove_range_checks (PetriGraph *graph);
gboolean petri_remove_empty_loops (PetriGraph *graph);
gboolean petri_remove_polls (PetriGraph *graph);
gboolean petri_peel_loop (PetriGraph *graph);
gboolean petri_unswitch_loop (PetriGraph *graph);
gboolean petri_unroll_loop_fully (PetriGraph *graph);
gboolean petri_unroll_loops (PetriGraph *graph);

/* No pass that simplifies may follow this one, since none knows vectors. */
gboolean petri_vectorise_loops (PetriGraph *graph);

gboolean petri_convert_branches (PetriGraph *graph);
gboolean petri_share_addresses (PetriGraph *graph);
gboolean petri_merge_checks (PetriGraph *graph);
gboolean petri_merge_bytes (PetriGraph *graph);
gboolean petri_fold_offsets (PetriGraph *graph);
gboolean petri_expand_divisions (PetriGraph *graph);
