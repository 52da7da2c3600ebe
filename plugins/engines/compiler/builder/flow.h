/* A method's bytecode as basic blocks: their order, their loops, and which locals are live. */
#pragma once

#include "ir/edit.h"

#include <engine/bytecode.h>
#include <engine/debugging.h>

typedef struct PetriFlowBlock PetriFlowBlock;

struct PetriFlowBlock
{
  guint32 start;
  guint32 last; /* the bci of its last instruction */
  guint32 id;   /* its place in PetriFlow.blocks */

  /* Code entered in the middle of nested loops gets a fresh copy of the blocks each time it steps
   * back to an outer loop's head, so that every loop has one entry. This names the copy: it is the
   * lowest bci that has been jumped back to. */
  guint32 floor;
  PetriFlowBlock *other_copy;

  PetriFlowBlock **successors; /* the ordinary ones, and then the handlers */
  guint32 successor_count;
  guint32 first_handler;
  PetriFlowBlock **predecessors;
  guint32 predecessor_count;

  guint64 *assigned; /* NULL unless it heads a loop: the locals that the loop stores to */
  guint32 mark;
  PetriFlowBlock *link; /* for walks */
};

typedef struct
{
  PetriMethod *method;
  const PetriCode *code;
  PetriFlowBlock **blocks; /* in reverse postorder */
  guint32 block_count;
  gboolean has_loops;

  guint32 words; /* in a set of locals */

  /* By bci. */
  guint8 *is_leader;
  guint8 *is_polled; /* a jump goes back to it */
  guint16 *previous; /* the instruction before */
  PetriFlowBlock **copies;
  guint64 *live; /* the locals that may be read before they are written */
} PetriFlow;

/* NULL if the method uses jsr, or its loops are too tangled. */
PetriFlow *petri_flow_new (PetriGraph *graph, PetriMethod *method, guint entry_bci);

/* The block at @bci that @from leads to. */
PetriFlowBlock *petri_flow_find (const PetriFlowBlock *from, guint bci);

void petri_flow_find_liveness (PetriFlow *self, PetriGraph *graph);

/* The type of a local that is live at the entry, as its readers see it. */
PetriType petri_flow_get_entry_type (const PetriFlow *self, PetriGraph *graph, guint local);

static inline gboolean
petri_bits_contain (const guint64 *bits, guint index)
{
  return (bits[index / 64] >> (index % 64) & 1) != 0;
}

static inline void
petri_bits_add (guint64 *bits, guint index)
{
  bits[index / 64] |= G_GUINT64_CONSTANT (1) << (index % 64);
}

static inline guint64 *
petri_flow_get_live (const PetriFlow *self, guint bci)
{
  return self->live + (gsize) bci * self->words;
}

/* What an instruction does with a local. iinc both reads and writes. */
typedef struct
{
  guint16 local;
  PetriType type;
  guint8 reads;
  guint8 writes;
} PetriLocalUse;

PetriLocalUse petri_instruction_get_local_use (const guint8 *instruction);

/* Whether the instruction at @bci can throw, or a poll before it, in a thread that is stopped. */
gboolean petri_flow_can_throw (const PetriFlow *self, guint bci);

/* A branch on one operand. */
static inline gboolean
petri_opcode_is_unary_branch (guint8 opcode)
{
  return petri_opcode_is_branch (opcode)
         && (opcode < PETRI_OP_IF_ICMPEQ || opcode > PETRI_OP_IF_ACMPNE);
}

static inline gboolean
petri_opcode_is_return (guint8 opcode)
{
  return opcode >= PETRI_OP_IRETURN && opcode <= PETRI_OP_RETURN;
}

/* Passes over a few instructions that only move values between constants, locals and the stack. */
guint petri_flow_skip_moves (const PetriFlow *self, guint bci);
