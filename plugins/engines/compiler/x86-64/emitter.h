/* Emission: from allocated instructions to machine code. Each emit-*.c has one family of them. */
#pragma once

#include "backend/metadata.h"
#include "x86-64/frames.h"
#include "x86-64/moves.h"
#include "x86-64/stubs.h"

typedef struct
{
  gint64 bits;
  PetriLabel label;
} PetriLiteral;

typedef struct
{
  PetriLir *lir;
  PetriAssembler *assembler;
  PetriMetadata *metadata;
  const PetriBackendOptions *options;
  const PetriLirBlock *block;
  const PetriLirBlock *next_block; /* in the layout; NULL after the last */
  const PetriLirInstruction *instruction;
  PetriLiteral literals[31]; /* recent ones, by hash */
} PetriEmitter;

#define EMIT(mnemonic, ...) X86 (self->assembler, mnemonic, __VA_ARGS__)

/* Operands of the present instruction. */

static inline PetriX86Operand
petri_variable_locate (const PetriVariable *self, PetriRegister number)
{
  guint size = petri_type_get_width (self->type);
  return number != PETRI_NO_REGISTER ? x86_register (number, size)
                                     : petri_frame_slot (self->slot, size);
}

PetriX86Operand petri_emit_literal (PetriEmitter *self, gint64 bits, guint size);
PetriX86Operand petri_emit_use (PetriEmitter *self, const PetriUse *use);

/* For a folded load this works out the address, which may take the scratch register. */
PetriX86Operand petri_emit_operand (PetriEmitter *self, guint position);

static inline PetriX86Operand
petri_emitter_get_result (const PetriEmitter *self)
{
  return petri_variable_locate (self->instruction->result, self->instruction->result_register);
}

/* A register with the direct form of the reference in @reference; the scratch one if need be. */
PetriRegister petri_emit_direct_reference (PetriEmitter *self, PetriRegister reference);

/* The memory at the instruction's address. It may take the scratch register. */
PetriX86Operand petri_emit_address (PetriEmitter *self);

/* Likewise, just before the instruction that performs the null check, if there is one. */
PetriX86Operand petri_emit_checked_address (PetriEmitter *self);

/* Slow paths. Code between these two goes out of line, starts at @entry and jumps to @resume. */
void petri_emit_cold_start (PetriEmitter *self, PetriLabel entry);
void petri_emit_cold_end (PetriEmitter *self, PetriLabel resume);

/* A remark for the disassembly, on what comes next. */
void petri_emit_note (PetriEmitter *self, const char *text);

/* Sets the flags for the instruction's condition code. */
void petri_emit_comparison (PetriEmitter *self);
void petri_emit_subtype_test (PetriEmitter *self);

/* One access, for a barrier. A value is a register, or the immediate null. */
typedef struct
{
  PetriX86Operand old_value;
  PetriX86Operand value;
  gboolean is_load;
  gboolean fetches_old_value; /* its register is to be filled from the slot, once it is needed */
} PetriBarrierValues;

void petri_emit_barrier (PetriEmitter *self, const PetriBarrier *statement, const char *name,
                         PetriBarrierValues values);

/* Any instruction that has lanes. */
void petri_emit_vector (PetriEmitter *self);

/* A SELECT between vectors, or floating-point numbers, that compares values of type @tested. */
void petri_emit_blend (PetriEmitter *self, PetriX86Operand result, PetriType tested);

/* Each family's functions, by operation; NULL for the operations of the others. */
typedef void (*PetriEmitFunc) (PetriEmitter *self);

extern const PetriEmitFunc petri_arithmetic_emitters[PETRI_IR_OP_COUNT];
extern const PetriEmitFunc petri_intrinsic_emitters[PETRI_IR_OP_COUNT];
extern const PetriEmitFunc petri_memory_emitters[PETRI_IR_OP_COUNT];
extern const PetriEmitFunc petri_object_emitters[PETRI_IR_OP_COUNT];
extern const PetriEmitFunc petri_lock_emitters[PETRI_IR_OP_COUNT];
extern const PetriEmitFunc petri_call_emitters[PETRI_IR_OP_COUNT];
extern const PetriEmitFunc petri_control_emitters[PETRI_IR_OP_COUNT];

/* Describes the present instruction's frame at the present address, as petri_metadata_add_site ().
 */
PetriSite *petri_emit_site (PetriEmitter *self, PetriSiteKind kind);
void petri_emit_trap_site (PetriEmitter *self, PetriSiteKind kind, PetriTrap trap);
