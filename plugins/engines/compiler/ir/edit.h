/* Making and changing a graph. Nodes keep no list of their uses: a pass replaces a node by leaving
 * a forwarding pointer, which readers follow and petri_graph_tidy () finally removes. */
#pragma once

#include "ir/graph.h"

#include <engine/bytecode.h>

/* In the order of PETRI_OPTIMISATION_NAMES. */
typedef enum
{
  PETRI_OPTIMISE_INLINING,
  PETRI_OPTIMISE_INTRINSICS,
  PETRI_OPTIMISE_SPECULATION,
  PETRI_OPTIMISE_FOLDING,
  PETRI_OPTIMISE_VALUE_NUMBERING,
  PETRI_OPTIMISE_CONDITIONS,
  PETRI_OPTIMISE_LOADS,
  PETRI_OPTIMISE_ESCAPE_ANALYSIS,
  PETRI_OPTIMISE_HOISTING,
  PETRI_OPTIMISE_RANGE_CHECKS,
  PETRI_OPTIMISE_POLLS,
  PETRI_OPTIMISE_IF_CONVERSION,
  PETRI_OPTIMISE_UNROLLING,
  PETRI_OPTIMISE_VECTORISING,
  PETRI_OPTIMISE_PARTIAL_ESCAPES,
  PETRI_OPTIMISE_LOCK_COARSENING,
  PETRI_OPTIMISE_SPLITTING,
  PETRI_OPTIMISE_LAZY_UNLOCKING,
  PETRI_OPTIMISE_PEELING,
  PETRI_OPTIMISE_UNSWITCHING,
  PETRI_OPTIMISE_ADDRESSES,
  PETRI_OPTIMISE_LATE_ALLOCATION,
  PETRI_OPTIMISE_PREFETCHING,
  PETRI_OPTIMISE_EMPTY_LOOPS,
  PETRI_OPTIMISE_FULL_UNROLLING,
  PETRI_OPTIMISE_EXIT_TESTS,
  PETRI_OPTIMISE_LONG_COUNTERS,
  PETRI_OPTIMISE_CHECK_MERGING,
  PETRI_OPTIMISE_BYTE_MERGING,
} PetriOptimisation;

static inline gboolean
petri_graph_may (const PetriGraph *self, PetriOptimisation optimisation)
{
  return (self->disabled >> optimisation & 1) == 0;
}

static inline void
petri_graph_poll (PetriGraph *self)
{
  if (self->poll != NULL)
    self->poll (self);
}

#define petri_graph_allocate(graph, Type, count) petri_arena_new (&(graph)->arena, Type, count)

/* Notes that the code relies on @klass staying loaded. */
void petri_graph_mention (PetriGraph *self, PetriClass *klass);

/* Notes that it relies on what @method does. */
void petri_graph_include (PetriGraph *self, PetriMethod *method);
void petri_graph_assume (PetriGraph *self, PetriAssumption assumption);

/* Nodes. */

/* A node in no block, with the widest stamp. If @inputs is NULL, the caller fills them in. */
PetriNode *petri_node_new (PetriGraph *graph, PetriIrOp op, PetriType type, guint input_count,
                           PetriNode *const *inputs);

/* A copy, in no block, with inputs of its own. */
PetriNode *petri_node_copy (PetriGraph *graph, const PetriNode *self);

/* Puts @self before @next, or at the end of @block if that is NULL. */
void petri_node_insert (PetriNode *self, PetriBlock *block, PetriNode *next);

/* Takes it out of its block. Its .next stays good, for a loop that is passing over it. */
void petri_node_remove (PetriNode *self);
void petri_node_replace (PetriNode *self, PetriNode *replacement);

static inline PetriNode *
petri_node_resolve (PetriNode *self)
{
  while (self->replacement != NULL)
    self = self->replacement;
  return self;
}

static inline void
petri_node_resolve_inputs (PetriNode *self)
{
  for (guint i = 0; i < self->input_count; i++)
    self->inputs[i] = petri_node_resolve (self->inputs[i]);
}

/* The one value that a phi merges, itself aside; NULL if there are several. */
PetriNode *petri_phi_get_sole_input (PetriNode *self);

/* Whether a pure node is safe to compute on a path that did not ask for it. */
gboolean petri_node_is_harmless (const PetriNode *self);

static inline gboolean
petri_type_is_integer (PetriType type)
{
  return type == PETRI_TYPE_INT || type == PETRI_TYPE_LONG;
}

/* A copy that shares its caller, but has values of its own. */
PetriState *petri_state_copy (PetriGraph *graph, const PetriState *self);

/* Constants. Equal ones share a node. */

PetriNode *petri_constant (PetriGraph *graph, PetriType type, gint64 bits);
PetriNode *petri_constant_floating (PetriGraph *graph, PetriType type, double value);
double petri_constant_get_floating (const PetriNode *self);
PetriNode *petri_constant_class_id (PetriGraph *graph, PetriClass *klass);

/* @object may be null. */
PetriNode *petri_constant_object (PetriGraph *graph, PetriRef object);

/* What is in a slot that lives as long as a class which the graph mentions. */
PetriNode *petri_constant_in_root (PetriGraph *graph, const PetriRef *root);
PetriNode *petri_constant_mirror (PetriGraph *graph, PetriClass *klass);

/* Frees the roots of unused objects, and moves the rest to the table that graph.h promises. */
void petri_graph_settle_roots (PetriGraph *self);

static inline PetriNode *
petri_constant_int (PetriGraph *graph, gint32 value)
{
  return petri_constant (graph, PETRI_TYPE_INT, value);
}

static inline PetriNode *
petri_constant_long (PetriGraph *graph, gint64 value)
{
  return petri_constant (graph, PETRI_TYPE_LONG, value);
}

static inline PetriNode *
petri_constant_pointer (PetriGraph *graph, gconstpointer pointer)
{
  return petri_constant_long (graph, (gintptr) pointer);
}

static inline PetriNode *
petri_constant_null (PetriGraph *graph)
{
  return petri_constant (graph, PETRI_TYPE_REFERENCE, 0);
}

static inline gboolean
petri_node_is (const PetriNode *self, gint64 bits)
{
  return self->op == PETRI_IR_CONSTANT && self->bits == bits;
}

/* Blocks. */

/* The first block made is the entry. Others join the graph when an edge reaches them. */
PetriBlock *petri_block_new (PetriGraph *graph);
void petri_block_link (PetriGraph *graph, PetriBlock *self, PetriBlock *successor,
                       float probability);

/* Ends @self with a jump. */
void petri_block_jump (PetriGraph *graph, PetriBlock *self, PetriBlock *target);

/* Moves what follows @last in its block, and the edges out of that, to a new block. */
PetriBlock *petri_block_split (PetriGraph *graph, PetriNode *last);

/* Also drops the phis' inputs for that edge. */
void petri_block_remove_predecessor (PetriBlock *self, guint index);

/* Removes every edge out of @self but the one to @kept, which may be NULL. */
void petri_block_unlink (PetriBlock *self, PetriBlock *kept);

/* Turns the node that ends @self into a jump to one of its successors. */
void petri_block_keep_successor (PetriBlock *self, PetriBlock *kept);

/* A phi at the start of @self, whose inputs the caller fills in. */
PetriNode *petri_block_add_phi (PetriGraph *graph, PetriBlock *self, PetriType type, guint count);

gboolean petri_block_dominates (const PetriBlock *self, const PetriBlock *other);

/* A loop has one back edge, so its header has two predecessors. */

static inline PetriBlock *
petri_loop_get_entry (const PetriLoop *self)
{
  return self->header->predecessors[0];
}

static inline PetriBlock *
petri_loop_get_latch (const PetriLoop *self)
{
  return self->header->predecessors[1];
}

static inline gboolean
petri_loop_is_invariant (const PetriLoop *self, const PetriNode *node)
{
  return node->block == NULL || !petri_loop_contains (self, node->block);
}

/* Drops unreachable blocks, joins those that follow each other, puts the rest in order, and finds
 * their dominators, loops and frequencies. */
void petri_graph_order (PetriGraph *self);

/* Aborts, with a listing, unless the graph is well formed. */
void petri_graph_check (PetriGraph *self, const char *after_pass);
