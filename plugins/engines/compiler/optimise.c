/* The order of the passes. */
#include "optimise.h"
#include "builder/build.h"
#include "intrinsics/intrinsics.h"
#include "ir/traps.h"
#include "lowering/lowering.h"
#include "passes/passes.h"

#include <engine/debugging.h>

#define MAX_ESCAPE_ROUNDS 4
#define MAX_COPIED_LOOPS 3 /* by peeling, and by unswitching */
#define MAX_UNROLLED_LOOPS 6
#define MAX_NESTED_CHOICES 2

static struct
{
  guint32 disabled;
  PetriBuildOptions building;
  gboolean checks;
} settings;

void
petri_optimiser_start (void)
{
  g_auto (GStrv) names = g_strsplit (PETRI_OPTIMISATION_NAMES, " ", 0);

  for (guint i = 0; names[i] != NULL; i++)
    if (g_strv_contains (petri_settings.get_list ("compiler.disable"), names[i]))
      settings.disabled |= 1U << i;
  if (petri_heap.is_watched || petri_is_debuggable)
    settings.disabled |= 1U << PETRI_OPTIMISE_ESCAPE_ANALYSIS;
  if (petri_is_debuggable)
    settings.disabled |= 1U << PETRI_OPTIMISE_LOCK_COARSENING | 1U << PETRI_OPTIMISE_LAZY_UNLOCKING;
  if (settings.disabled & 1U << PETRI_OPTIMISE_ESCAPE_ANALYSIS)
    settings.disabled |= 1U << PETRI_OPTIMISE_PARTIAL_ESCAPES | 1U << PETRI_OPTIMISE_SPLITTING
                         | 1U << PETRI_OPTIMISE_PEELING | 1U << PETRI_OPTIMISE_LATE_ALLOCATION;
  /* A vector loop polls less often, and by how much would depend on the processor. A kept lock
   * would change when threads take turns. */
  if (petri_scheduler_is_deterministic ())
    settings.disabled |= 1U << PETRI_OPTIMISE_VECTORISING | 1U << PETRI_OPTIMISE_LAZY_UNLOCKING;
  settings.building.omits_stack_traces =
      !petri_is_debuggable && petri_settings.get_boolean ("compiler.omit-stack-traces");
  settings.building.inline_size =
      (guint) MIN (petri_settings.get_number ("compiler.inline-size"), G_MAXUINT16);
  settings.building.build_intrinsic = petri_intrinsic_apply;
  settings.building.is_intrinsic = petri_intrinsic_exists;
  settings.checks = petri_settings.get_boolean ("compiler.check");
}

static void
tidy (PetriGraph *graph, const char *after_pass)
{
  petri_graph_tidy (graph);
  if (settings.checks)
    petri_graph_check (graph, after_pass);
  petri_graph_poll (graph);
}

static void
simplify (PetriGraph *graph)
{
  petri_simplify (graph);
  tidy (graph, "simplifying");
}

static gboolean
run (PetriGraph *graph, PetriOptimisation optimisation, gboolean (*pass) (PetriGraph *graph))
{
  return petri_graph_may (graph, optimisation) && pass (graph);
}

static gboolean
drop_branch_states (PetriGraph *graph)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < graph->block_count; i++)
    if (graph->blocks[i]->successor_count > 0)
      changed |= g_steal_pointer (&graph->blocks[i]->last->state) != NULL;
  return changed;
}

/* Runs @pass until it changes nothing, but at most @rounds times. */
static void
repeat (PetriGraph *graph, PetriOptimisation optimisation, gboolean (*pass) (PetriGraph *graph),
        guint rounds, const char *name)
{
  for (guint i = 0; i < rounds && run (graph, optimisation, pass); i++)
    {
      tidy (graph, name);
      simplify (graph);
    }
}

static void
remove_allocations (PetriGraph *graph)
{
  repeat (graph, PETRI_OPTIMISE_ESCAPE_ANALYSIS, petri_remove_allocations, MAX_ESCAPE_ROUNDS,
          "escape analysis");
}

static void
optimise_objects (PetriGraph *graph)
{
  remove_allocations (graph);
  for (guint i = 0; i < MAX_COPIED_LOOPS && run (graph, PETRI_OPTIMISE_PEELING, petri_peel_loop);
       i++)
    {
      tidy (graph, "peeling");
      simplify (graph);
      remove_allocations (graph);
    }

  gboolean had_states = drop_branch_states (graph);
  if (petri_expand_boxes (graph))
    {
      tidy (graph, "expanding boxes");
      simplify (graph);
    }
  else if (had_states)
    tidy (graph, "dropping states");
}

static void
optimise_loops (PetriGraph *graph)
{
  gboolean changed = run (graph, PETRI_OPTIMISE_HOISTING, petri_hoist_invariants);

  for (guint i = 0;
       i < MAX_COPIED_LOOPS && run (graph, PETRI_OPTIMISE_UNSWITCHING, petri_unswitch_loop); i++)
    {
      tidy (graph, "unswitching");
      simplify (graph);
      changed = run (graph, PETRI_OPTIMISE_HOISTING, petri_hoist_invariants);
    }
  repeat (graph, PETRI_OPTIMISE_LONG_COUNTERS, petri_narrow_long_counters, 1, "narrowing counters");
  changed |= run (graph, PETRI_OPTIMISE_EXIT_TESTS, petri_order_exit_tests);
  if (run (graph, PETRI_OPTIMISE_RANGE_CHECKS, petri_remove_range_checks) || changed)
    simplify (graph);
  repeat (graph, PETRI_OPTIMISE_EMPTY_LOOPS, petri_remove_empty_loops, G_MAXUINT,
          "removing empty loops");

  changed = run (graph, PETRI_OPTIMISE_POLLS, petri_remove_polls);
  for (guint i = 0; i < graph->block_count; i++)
    graph->blocks[i]->loop_entry_state = NULL;
  if (changed)
    simplify (graph);
  else if (graph->loop_count > 0)
    tidy (graph, "the loop passes");
}

static void
run_passes (PetriGraph *graph)
{
  petri_graph_build (graph, settings.building);
  tidy (graph, "parsing");
  simplify (graph);
  /* Before escape analysis, which can follow an array whose indices are constants. */
  repeat (graph, PETRI_OPTIMISE_FULL_UNROLLING, petri_unroll_loop_fully, MAX_UNROLLED_LOOPS,
          "full unrolling");
  optimise_objects (graph);
  optimise_loops (graph);

  /* A choice may become an arm of the one around it. */
  for (guint i = 0;
       i < MAX_NESTED_CHOICES && run (graph, PETRI_OPTIMISE_IF_CONVERSION, petri_convert_branches)
       && graph->loop_count > 0;
       i++)
    tidy (graph, "if-conversion");
  if (run (graph, PETRI_OPTIMISE_UNROLLING, petri_unroll_loops))
    {
      tidy (graph, "unrolling");
      simplify (graph);
    }
  if (run (graph, PETRI_OPTIMISE_VECTORISING, petri_vectorise_loops))
    tidy (graph, "vectorising");
  if (run (graph, PETRI_OPTIMISE_CHECK_MERGING, petri_merge_checks))
    tidy (graph, "merging checks");
  if (run (graph, PETRI_OPTIMISE_BYTE_MERGING, petri_merge_bytes))
    tidy (graph, "merging bytes");
  run (graph, PETRI_OPTIMISE_FOLDING, petri_expand_divisions);
  run (graph, PETRI_OPTIMISE_FOLDING, petri_fold_offsets);
  run (graph, PETRI_OPTIMISE_ADDRESSES, petri_share_addresses);
  run (graph, PETRI_OPTIMISE_LOCK_COARSENING, petri_coarsen_locks);
  tidy (graph, "the last passes");
  petri_graph_settle_roots (graph);
  petri_method_note_compilation (graph);
  if (petri_lower (graph))
    petri_graph_tidy (graph);
  if (settings.checks)
    petri_graph_check (graph, "lowering");
}

gboolean
petri_optimise (PetriGraph *graph)
{
  jmp_buf escape;

  graph->disabled = settings.disabled;
  graph->spent_reasons = petri_graph_may (graph, PETRI_OPTIMISE_SPECULATION)
                             ? petri_method_get_spent_reasons (graph->method)
                             : G_MAXUINT32;
  graph->escape = &escape;
  if (setjmp (escape) == 0)
    run_passes (graph);
  graph->escape = NULL;
  return graph->failure == NULL;
}
