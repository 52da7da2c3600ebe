/* One method's control-flow graph, in SSA form.
 *
 * When petri_optimise () returns it:
 *  - blocks are in reverse postorder, each loop's together with its header first;
 *  - every loop has one entry, the header's predecessor 0;
 *  - no edge leads from a block with several successors to one with several predecessors;
 *  - no node is dead or replaced, and phis lead their blocks;
 *  - a commutative node or a condition has its constant, if any, as input 1. */
#pragma once

#include "ir/arena.h"
#include "ir/node.h"

#include <setjmp.h>
#include <stdio.h>

typedef struct PetriLoop PetriLoop;

struct PetriBlock
{
  guint32 id; /* its place in PetriGraph.blocks */
  guint32 predecessor_count;
  guint32 successor_count;
  guint32 mark;
  PetriBlock **predecessors;
  PetriBlock **successors;
  float *probabilities; /* of each successor */
  float frequency;      /* expected runs for each run of the method */

  PetriNode *first;
  PetriNode *last;

  PetriLoop *loop; /* the innermost one that holds it, or NULL */
  PetriBlock *dominator;
  guint32 dominator_depth;

  /* Of a block that enters a loop: the frame at its end, for checks moved there. May be NULL. */
  PetriState *loop_entry_state;
};

struct PetriLoop
{
  PetriLoop *parent;
  PetriBlock *header;
  guint32 end; /* its blocks have the ids from the header's up to, and without, this */
  guint32 id;  /* its place in PetriGraph.loops */
  gboolean has_inner_loops;
  float iterations; /* expected, each time it is entered */
};

/* An assumption. The code is invalid as soon as one fails, which may be before it is installed. */
typedef enum
{
  PETRI_ASSUME_NOT_OVERRIDDEN,  /* !method->is_overridden */
  PETRI_ASSUME_CALL_SITE_TARGET /* the CallSite in .call_site holds .handle at .offset */
} PetriAssumptionKind;

typedef struct
{
  PetriAssumptionKind kind;
  PetriMethod *method;
  const PetriRef *call_site;
  const PetriRef *handle;
  guint32 offset;
} PetriAssumption;

/* No safepoint. */
gboolean petri_assumption_holds (PetriThread *thread, const PetriAssumption *self);

#define PETRI_NO_OSR (-1)

typedef struct PetriGraph PetriGraph;

struct PetriGraph
{
  PetriArena arena;
  PetriThread *thread; /* the one compiling */
  PetriMethod *method;
  gint osr_bci; /* where the code is entered, with no operands and the frame's locks held */

  /* Called often, so that the thread can reach a safepoint. If classes were unloaded meanwhile, it
   * must call petri_graph_give_up (). May be NULL. */
  void (*poll) (PetriGraph *graph);
  gpointer poll_data;

  PetriBlock **blocks; /* block 0 is the entry, and has no predecessor */
  guint32 block_count;
  PetriLoop **loops; /* outer before inner */
  guint32 loop_count;
  guint32 node_count;

  PetriAssumption *assumptions;
  guint32 assumption_count;

  /* The methods whose work the code does itself: its own, and those inlined or made intrinsic. */
  PetriMethod **methods;
  guint32 method_count;

  /* The classes that can unload and that the code mentions, or took constants from. The code dies
   * with any of them, and a frame that runs it must keep them all alive. */
  PetriClass **classes;
  guint32 class_count;

  /* Slots made for OBJECT nodes. petri_graph_free () frees them, unless the code has taken them
   * over by setting the count to zero. If .classes is not empty they lie in PETRI_TABLE_CLASSES,
   * so as to keep no loader alive: then the code also dies when a pause clears one of them, and a
   * frame that runs it must keep their objects alive. */
  PetriRef **roots;
  guint32 root_count;

  guint32 bytecode_count; /* bytes parsed, inlined ones included */
  const char *failure;    /* why compilation was given up */
  jmp_buf *escape;

  /* The optimiser's own. */
  struct PetriConstantLink **constants; /* chains, by hash */
  PetriNode **objects;
  guint32 object_count;
  guint32 disabled;      /* a set of PetriOptimisation */
  guint32 spent_reasons; /* the kinds of speculation not to make: a set of PetriReason */
  guint32 last_mark;
};

PetriGraph *petri_graph_new (PetriThread *thread, PetriMethod *method, gint osr_bci);
void petri_graph_free (PetriGraph *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriGraph, petri_graph_free)

/* Sets .failure, and jumps to .escape. */
G_NORETURN void petri_graph_give_up (PetriGraph *self, const char *why);

/* A number that no block's or state's mark has yet. */
static inline guint32
petri_graph_new_mark (PetriGraph *self)
{
  return ++self->last_mark;
}

static inline gboolean
petri_loop_contains (const PetriLoop *self, const PetriBlock *block)
{
  return block->id >= self->header->id && block->id < self->end;
}

static inline gboolean
petri_block_is_loop_header (const PetriBlock *self)
{
  return self->loop != NULL && self->loop->header == self;
}

guint petri_block_get_predecessor_index (const PetriBlock *self, const PetriBlock *predecessor);

/* One line, without its end: "v7 = add.I v3 #1". */
void petri_node_describe (const PetriNode *self, GString *text);
void petri_graph_write_text (const PetriGraph *self, FILE *file);
void petri_graph_write_dot (const PetriGraph *self, FILE *file);
