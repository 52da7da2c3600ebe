/* What the files that emit operations on vectors share. A vector of under 16 bytes lies at the
 * bottom of its register, and what lies above it means nothing. */
#pragma once

#include "x86-64/emitter.h"

#define HALF 16

#define M(name) ZYDIS_MNEMONIC_##name

/* The bytes that the instruction's lanes take, if they are of @type. */
static inline guint
get_size (const PetriEmitter *self, PetriType type)
{
  return self->instruction->node->lanes * petri_type_get_size (type);
}

static inline PetriX86Operand
fit (PetriX86Operand operand, guint size)
{
  return x86_is_vector (operand) ? x86_resize (operand, MAX (size, HALF)) : operand;
}

static inline PetriX86Operand
get_input (PetriEmitter *self, guint input, guint size)
{
  return fit (petri_emit_operand (self, PETRI_USE_FIRST + input), size);
}

static inline PetriX86Operand
get_scratch (guint size)
{
  return x86_register (PETRI_VECTOR_SCRATCH, MAX (size, HALF));
}

static inline PetriX86Operand
emit_table (PetriEmitter *self, gconstpointer bytes, guint size)
{
  PetriSection previous = petri_assembler_switch (self->assembler, PETRI_SECTION_DATA);
  PetriLabel label = petri_assembler_mark (self->assembler);

  petri_assembler_emit_bytes (self->assembler, bytes, MAX (size, HALF));
  petri_assembler_switch (self->assembler, previous);
  return x86_at_label (label, MAX (size, HALF));
}

/* The immediate with which vcmpps tests the condition of @node. */
static inline PetriX86Operand
get_floating_predicate (const PetriNode *node)
{
  /* By condition, for those that fail on NaN. Flipping bit 3 gives the one that holds on it. */
  static const guint8 predicates[] = { 0x00, 0x0c, 0x01, 0x0d, 0x0e, 0x02 };

  return x86_immediate (predicates[node->condition] ^ (node->holds_if_unordered ? 8 : 0));
}

/* These need AVX-512. A spread load leaves its elements side by side in @result. */
void petri_emit_spread_load (PetriEmitter *self, PetriX86Operand result);
void petri_emit_spread_store (PetriEmitter *self);
void petri_emit_matches (PetriEmitter *self, PetriX86Operand result);
void petri_emit_look_up (PetriEmitter *self, PetriX86Operand result);
