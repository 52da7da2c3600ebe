/* Operations that only intrinsics make. Operands are in registers, and the result may share one. */
#include "ir/edit.h"
#include "x86-64/emitter.h"

#define MAX_CHAIN 3 /* as an unrolled loop has */

#define SCALAR(name)                                                             \
  (self->instruction->node->type == PETRI_TYPE_FLOAT ? ZYDIS_MNEMONIC_##name##SS \
                                                     : ZYDIS_MNEMONIC_##name##SD)

static PetriX86Operand
get_operand (PetriEmitter *self, guint index)
{
  return petri_emit_operand (self, PETRI_USE_FIRST + index);
}

/* The digits in a mnemonic say which operands are multiplied, and which is added. */
static void
emit_fma (PetriEmitter *self)
{
  PetriX86Operand result = petri_emitter_get_result (self);
  PetriX86Operand a = get_operand (self, 0);
  PetriX86Operand b = get_operand (self, 1);
  PetriX86Operand addend = get_operand (self, 2);

  if (a.base == result.base || b.base == result.base)
    return X86_EMIT (self->assembler, SCALAR (VFMADD213), result, a.base == result.base ? b : a,
                     addend);
  petri_emit_move (self->assembler, result, addend);
  X86_EMIT (self->assembler, SCALAR (VFMADD231), result, a, b);
}

/* Whether @value is the result so far of a loop that repeats @op. */
static gboolean
is_running_extreme (const PetriNode *value, PetriIrOp op, guint depth)
{
  if (value->op == PETRI_IR_PHI)
    return petri_block_is_loop_header (value->block) && value->inputs[1]->op == op;
  return value->op == op && depth > 0
         && (is_running_extreme (value->inputs[0], op, depth - 1)
             || is_running_extreme (value->inputs[1], op, depth - 1));
}

/* Such a result seldom changes, and a branch lets the next iteration start without waiting. */
static void
skip_if_unchanged (PetriEmitter *self, PetriX86Operand value, PetriLabel done)
{
  const PetriNode *node = self->instruction->node;

  for (guint i = 0; i < 2; i++)
    if (is_running_extreme (node->inputs[i], node->op, MAX_CHAIN))
      {
        guint greater = node->op == PETRI_IR_FLOAT_MAX ? i : !i;

        petri_emit_move (self->assembler, value, get_operand (self, i));
        X86_EMIT (self->assembler, SCALAR (UCOMI), get_operand (self, greater),
                  get_operand (self, !greater));
        return petri_assembler_branch (self->assembler, PETRI_CC_ABOVE, done);
      }
}

/* The processor's instruction is right unless the numbers compare as equal, which NaN does too.
 * Then Java wants the first NaN, or else puts -0 below 0. */
static void
emit_extreme (PetriEmitter *self)
{
  gboolean is_min = self->instruction->node->op == PETRI_IR_FLOAT_MIN;
  PetriX86Operand a = get_operand (self, 0);
  PetriX86Operand b = get_operand (self, 1);
  PetriX86Operand value = x86_register (PETRI_VECTOR_SCRATCH, a.size);
  PetriLabel unusual = petri_assembler_new_label (self->assembler);
  PetriLabel unordered = petri_assembler_new_label (self->assembler);
  PetriLabel done = petri_assembler_new_label (self->assembler);

  skip_if_unchanged (self, value, done);
  petri_emit_move (self->assembler, value, a);
  X86_EMIT (self->assembler, SCALAR (UCOMI), a, b);
  petri_assembler_branch (self->assembler, PETRI_CC_EQUAL, unusual);
  X86_EMIT (self->assembler, is_min ? SCALAR (MIN) : SCALAR (MAX), value, b);
  petri_assembler_bind (self->assembler, done);
  petri_emit_move (self->assembler, petri_emitter_get_result (self), value);

  petri_emit_cold_start (self, unusual);
  petri_assembler_branch (self->assembler, PETRI_CC_PARITY, unordered);
  X86_EMIT (self->assembler, is_min ? ZYDIS_MNEMONIC_ORPS : ZYDIS_MNEMONIC_ANDPS, value, b);
  petri_assembler_branch (self->assembler, PETRI_CC_ALWAYS, done);
  petri_assembler_bind (self->assembler, unordered);
  X86_EMIT (self->assembler, SCALAR (UCOMI), a, a);
  petri_assembler_branch (self->assembler, PETRI_CC_PARITY, done);
  petri_emit_move (self->assembler, value, b);
  petri_emit_cold_end (self, done);
}

static void
emit_bit_selection (PetriEmitter *self)
{
  X86_EMIT (self->assembler,
            self->instruction->node->op == PETRI_IR_COMPRESS ? ZYDIS_MNEMONIC_PEXT
                                                             : ZYDIS_MNEMONIC_PDEP,
            petri_emitter_get_result (self), get_operand (self, 0), get_operand (self, 1));
}

static void
emit_to_half (PetriEmitter *self)
{
  PetriX86Operand result = petri_emitter_get_result (self);
  PetriX86Operand half = x86_register (PETRI_VECTOR_SCRATCH, 4);

  EMIT (VCVTPS2PH, half, get_operand (self, 0), x86_immediate (PETRI_ROUND_TO_EVEN));
  petri_emit_move (self->assembler, result, half);
  EMIT (MOVSX, result, x86_resize (result, 2));
}

static void
emit_from_half (PetriEmitter *self)
{
  PetriX86Operand result = petri_emitter_get_result (self);

  EMIT (MOVZX, SCRATCH32, x86_resize (get_operand (self, 0), 2));
  petri_emit_move (self->assembler, result, SCRATCH32);
  EMIT (VCVTPH2PS, result, result);
}

const PetriEmitFunc petri_intrinsic_emitters[PETRI_IR_OP_COUNT] = {
  [PETRI_IR_FMA] = emit_fma,
  [PETRI_IR_FLOAT_MIN] = emit_extreme,
  [PETRI_IR_FLOAT_MAX] = emit_extreme,
  [PETRI_IR_COMPRESS] = emit_bit_selection,
  [PETRI_IR_EXPAND] = emit_bit_selection,
  [PETRI_IR_TO_HALF] = emit_to_half,
  [PETRI_IR_FROM_HALF] = emit_from_half,
};
