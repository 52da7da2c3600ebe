/* Arithmetic and conversions. A result may share its register with any operand. */
#include "x86-64/emitter.h"

/* The scalar SSE instruction for a float or a double. */
#define SCALAR(name, type) \
  ((type) == PETRI_TYPE_FLOAT ? ZYDIS_MNEMONIC_##name##SS : ZYDIS_MNEMONIC_##name##SD)

static const PetriNode *
get_node (const PetriEmitter *self)
{
  return self->instruction->node;
}

static PetriX86Operand
first (PetriEmitter *self)
{
  return petri_emit_operand (self, PETRI_USE_FIRST);
}

static PetriX86Operand
second (PetriEmitter *self)
{
  return petri_emit_operand (self, PETRI_USE_SECOND);
}

/* Copies the first operand into the result's register, to be changed in place. */
static PetriX86Operand
start_from_first (PetriEmitter *self)
{
  PetriX86Operand result = petri_emitter_get_result (self);

  petri_emit_move (self->assembler, result, first (self));
  return result;
}

static gboolean
mentions (PetriX86Operand operand, PetriRegister number)
{
  return operand.kind != PETRI_X86_IMMEDIATE
         && (operand.base == number
             || (operand.kind == PETRI_X86_MEMORY && operand.index == number));
}

static ZydisMnemonic
get_binary_mnemonic (const PetriNode *node)
{
  gboolean is_floating = petri_type_is_floating (node->type);

  switch (node->op)
    {
    case PETRI_IR_ADD:
      return is_floating ? SCALAR (ADD, node->type) : ZYDIS_MNEMONIC_ADD;
    case PETRI_IR_SUB:
      return is_floating ? SCALAR (SUB, node->type) : ZYDIS_MNEMONIC_SUB;
    case PETRI_IR_MUL:
      return is_floating ? SCALAR (MUL, node->type) : ZYDIS_MNEMONIC_IMUL;
    case PETRI_IR_DIV:
      return SCALAR (DIV, node->type);
    case PETRI_IR_AND:
      return ZYDIS_MNEMONIC_AND;
    case PETRI_IR_OR:
      return ZYDIS_MNEMONIC_OR;
    default:
      return ZYDIS_MNEMONIC_XOR;
    }
}

static ZydisMnemonic
get_avx_mnemonic (const PetriNode *node)
{
  switch (node->op)
    {
    case PETRI_IR_ADD:
      return SCALAR (VADD, node->type);
    case PETRI_IR_SUB:
      return SCALAR (VSUB, node->type);
    case PETRI_IR_MUL:
      return SCALAR (VMUL, node->type);
    default:
      return SCALAR (VDIV, node->type);
    }
}

/* Some operations can leave both operands alone. */
static gboolean
emit_three_address (PetriEmitter *self, PetriX86Operand result, PetriX86Operand a,
                    PetriX86Operand b)
{
  PetriIrOp op = get_node (self)->op;

  if (x86_is_vector (a) && __builtin_cpu_supports ("avx"))
    {
      X86_EMIT (self->assembler, get_avx_mnemonic (get_node (self)), result, a, b);
      return TRUE;
    }
  if (op == PETRI_IR_AND && b.kind == PETRI_X86_IMMEDIATE && a.kind != PETRI_X86_IMMEDIATE
      && (b.value == G_MAXUINT8 || b.value == G_MAXUINT16))
    {
      EMIT (MOVZX, x86_resize (result, 4), x86_resize (a, b.value == G_MAXUINT8 ? 1 : 2));
      return TRUE;
    }
  if (op == PETRI_IR_MUL && b.kind == PETRI_X86_IMMEDIATE && a.kind == PETRI_X86_REGISTER
      && (b.value == 3 || b.value == 5 || b.value == 9))
    {
      EMIT (LEA, result, x86_indexed (a.base, a.base, __builtin_ctzll (b.value - 1), 0, 8));
      return TRUE;
    }
  if (op == PETRI_IR_MUL && b.kind == PETRI_X86_IMMEDIATE)
    {
      if (a.kind != PETRI_X86_REGISTER)
        petri_emit_move (self->assembler, result, a);
      EMIT (IMUL, result, a.kind == PETRI_X86_REGISTER ? a : result, b);
      return TRUE;
    }
  if (op != PETRI_IR_ADD || x86_is_vector (result) || a.kind != PETRI_X86_REGISTER
      || b.kind == PETRI_X86_MEMORY || a.base == result.base)
    return FALSE;
  EMIT (LEA, result,
        b.kind == PETRI_X86_IMMEDIATE ? x86_memory (a.base, b.value, 8)
                                      : x86_indexed (a.base, b.base, 0, 0, 8));
  return TRUE;
}

static void
emit_binary (PetriEmitter *self)
{
  PetriX86Operand result = petri_emitter_get_result (self);
  PetriX86Operand a = first (self);
  PetriX86Operand b = second (self);

  if (self->instruction->selection.inverts_first)
    return EMIT (ANDN, result, a, b);
  if (emit_three_address (self, result, a, b))
    return;
  if (mentions (b, result.base) && !x86_is_register (a, result.base))
    {
      gboolean commutes =
          petri_node_has (get_node (self), PETRI_TRAIT_COMMUTES) && a.kind != PETRI_X86_IMMEDIATE;
      PetriX86Operand aside =
          x86_register (x86_is_vector (result) ? PETRI_VECTOR_SCRATCH : PETRI_SCRATCH, result.size);

      petri_emit_move (self->assembler, commutes ? result : aside, b);
      b = commutes ? a : aside;
      a = commutes ? result : a;
    }
  petri_emit_move (self->assembler, result, a);
  X86_EMIT (self->assembler, get_binary_mnemonic (get_node (self)), result, b);
}

/* The processor faults on the smallest number divided by -1, where Java wraps. */
static void
emit_division (PetriEmitter *self)
{
  const PetriNode *node = get_node (self);
  if (petri_type_is_floating (node->type))
    return emit_binary (self);

  guint size = petri_type_get_width (node->type);
  PetriX86Operand divisor = second (self);
  PetriLabel done = petri_assembler_new_label (self->assembler);

  petri_emit_move (self->assembler, x86_register (RAX, size), first (self));
  if (node->inputs[1]->stamp.low < 0)
    {
      PetriLabel minus_one = petri_assembler_new_label (self->assembler);

      EMIT (CMP, divisor, x86_immediate (-1));
      petri_assembler_branch (self->assembler, PETRI_CC_EQUAL, minus_one);
      petri_emit_cold_start (self, minus_one);
      EMIT (NEG, x86_register (RAX, size));
      EMIT (XOR, x86_r32 (RDX), x86_r32 (RDX));
      petri_emit_cold_end (self, done);
    }
  petri_assembler_emit (self->assembler, size == 8 ? ZYDIS_MNEMONIC_CQO : ZYDIS_MNEMONIC_CDQ, NULL,
                        0);
  EMIT (IDIV, divisor);
  petri_assembler_bind (self->assembler, done);
  petri_emit_move (self->assembler, petri_emitter_get_result (self),
                   x86_register (node->op == PETRI_IR_DIV ? RAX : RDX, size));
}

static void
emit_multiply_high (PetriEmitter *self)
{
  petri_emit_move (self->assembler, x86_r64 (RAX), first (self));
  EMIT (IMUL, second (self));
  petri_emit_move (self->assembler, petri_emitter_get_result (self), x86_r64 (RDX));
}

static void
emit_shift (PetriEmitter *self)
{
  static const ZydisMnemonic mnemonics[PETRI_IR_OP_COUNT] = {
    [PETRI_IR_SHL] = ZYDIS_MNEMONIC_SHL,
    [PETRI_IR_SHR] = ZYDIS_MNEMONIC_SAR,
    [PETRI_IR_USHR] = ZYDIS_MNEMONIC_SHR,
    [PETRI_IR_ROTATE_LEFT] = ZYDIS_MNEMONIC_ROL,
  };
  static const ZydisMnemonic three_address[PETRI_IR_OP_COUNT] = {
    [PETRI_IR_SHL] = ZYDIS_MNEMONIC_SHLX,
    [PETRI_IR_SHR] = ZYDIS_MNEMONIC_SARX,
    [PETRI_IR_USHR] = ZYDIS_MNEMONIC_SHRX,
  };
  PetriIrOp op = get_node (self)->op;
  PetriX86Operand count = second (self);

  if (count.kind == PETRI_X86_REGISTER && first (self).kind != PETRI_X86_IMMEDIATE
      && op != PETRI_IR_ROTATE_LEFT && __builtin_cpu_supports ("bmi2"))
    {
      PetriX86Operand result = petri_emitter_get_result (self);
      return X86_EMIT (self->assembler, three_address[op], result, first (self),
                       x86_resize (count, result.size));
    }
  if (count.kind == PETRI_X86_IMMEDIATE && first (self).kind != PETRI_X86_IMMEDIATE
      && op == PETRI_IR_ROTATE_LEFT && __builtin_cpu_supports ("bmi2"))
    {
      PetriX86Operand result = petri_emitter_get_result (self);
      return EMIT (RORX, result, first (self),
                   x86_immediate (-count.value & (result.size * 8 - 1)));
    }
  if (count.kind == PETRI_X86_IMMEDIATE)
    count.value &= petri_type_get_width (get_node (self)->type) * 8 - 1;
  else
    {
      petri_emit_move (self->assembler, SCRATCH32, count);
      count = x86_register (PETRI_SCRATCH, 1);
    }
  X86_EMIT (self->assembler, mnemonics[op], start_from_first (self), count);
}

static void
emit_sign_change (PetriEmitter *self)
{
  PetriX86Operand result = start_from_first (self);
  if (!x86_is_vector (result))
    return EMIT (NEG, result);

  guint64 sign = G_GUINT64_CONSTANT (1) << (result.size * 8 - 1);
  gboolean negates = get_node (self)->op == PETRI_IR_NEG;
  PetriX86Operand mask = x86_register (PETRI_VECTOR_SCRATCH, result.size);
  petri_emit_move (self->assembler, mask,
                   petri_emit_literal (self, (gint64) (negates ? sign : ~sign), result.size));
  X86_EMIT (self->assembler, negates ? ZYDIS_MNEMONIC_XORPS : ZYDIS_MNEMONIC_ANDPS, result, mask);
}

/* These two work in place, or they would wait for the result register's old value. */
static void
emit_square_root (PetriEmitter *self)
{
  PetriX86Operand result = start_from_first (self);

  X86_EMIT (self->assembler, SCALAR (SQRT, get_node (self)->type), result, result);
}

static void
emit_round (PetriEmitter *self)
{
  PetriX86Operand result = start_from_first (self);

  EMIT (ROUNDSD, result, result, x86_rounding (get_node (self)->index));
}

static void
emit_bit_count (PetriEmitter *self)
{
  PetriIrOp op = get_node (self)->op;
  PetriX86Operand bits = first (self);

  X86_EMIT (self->assembler,
            op == PETRI_IR_BIT_COUNT       ? ZYDIS_MNEMONIC_POPCNT
            : op == PETRI_IR_LEADING_ZEROS ? ZYDIS_MNEMONIC_LZCNT
                                           : ZYDIS_MNEMONIC_TZCNT,
            x86_resize (petri_emitter_get_result (self), bits.size), bits);
}

static void
emit_reverse_bytes (PetriEmitter *self)
{
  EMIT (BSWAP, start_from_first (self));
}

/* The processor answers NaN, and whatever is out of range, with the smallest number. */
static void
emit_truncation (PetriEmitter *self, PetriX86Operand result, PetriX86Operand value, PetriType type)
{
  PetriLabel unusual = petri_assembler_new_label (self->assembler);
  PetriX86Operand zero = x86_register (PETRI_VECTOR_SCRATCH, value.size);

  X86_EMIT (self->assembler,
            type == PETRI_TYPE_FLOAT ? ZYDIS_MNEMONIC_CVTTSS2SI : ZYDIS_MNEMONIC_CVTTSD2SI, result,
            value);
  EMIT (CMP, result, x86_immediate (1));
  petri_assembler_branch (self->assembler, PETRI_CC_OVERFLOW, unusual);
  PetriLabel done = petri_assembler_mark (self->assembler);

  petri_emit_cold_start (self, unusual);
  EMIT (XORPS, zero, zero);
  EMIT (XOR, SCRATCH32, SCRATCH32);
  X86_EMIT (self->assembler, SCALAR (UCOMI, type), value, zero);
  EMIT (CMOVP, result, x86_register (PETRI_SCRATCH, result.size));
  petri_assembler_branch (self->assembler, PETRI_CC_BELOW, done);
  EMIT (NOT, result);
  petri_emit_cold_end (self, done);
}

static void
emit_conversion (PetriEmitter *self)
{
  PetriType from = get_node (self)->inputs[0]->type;
  PetriType to = get_node (self)->type;
  PetriX86Operand result = petri_emitter_get_result (self);
  PetriX86Operand value = first (self);

  if (petri_type_is_floating (from) && petri_type_is_floating (to))
    X86_EMIT (self->assembler,
              to == PETRI_TYPE_DOUBLE ? ZYDIS_MNEMONIC_CVTSS2SD : ZYDIS_MNEMONIC_CVTSD2SS,
              start_from_first (self), result);
  else if (petri_type_is_floating (from))
    emit_truncation (self, result, value, from);
  else if (petri_type_is_floating (to))
    {
      EMIT (XORPS, result, result);
      X86_EMIT (self->assembler, SCALAR (CVTSI2, to), result, value);
    }
  else if (to == PETRI_TYPE_LONG)
    EMIT (MOVSXD, result, value);
  else
    EMIT (MOV, result, x86_resize (value, 4));
}

static void
emit_narrowing (PetriEmitter *self)
{
  petri_emit_extension (self->assembler, petri_emitter_get_result (self), first (self),
                        get_node (self)->index);
}

static void
emit_reinterpretation (PetriEmitter *self)
{
  start_from_first (self);
}

/* After a comparison with NaN, "below" holds; swapping the operands makes that count as above. */
static void
emit_three_way_comparison (PetriEmitter *self)
{
  PetriType type = get_node (self)->inputs[0]->type;
  PetriX86Operand result = petri_emitter_get_result (self);
  PetriX86Operand greater = x86_resize (result, 1);
  PetriX86Operand less = x86_register (PETRI_SCRATCH, 1);

  if (!petri_type_is_floating (type))
    {
      EMIT (CMP, first (self), second (self));
      EMIT (SETNLE, greater);
      EMIT (SETL, less);
    }
  else
    {
      gboolean swaps = get_node (self)->index > 0;

      X86_EMIT (self->assembler, SCALAR (UCOMI, type), swaps ? second (self) : first (self),
                swaps ? first (self) : second (self));
      EMIT (SETNBE, swaps ? less : greater);
      EMIT (SETB, swaps ? greater : less);
    }
  EMIT (SUB, greater, less);
  EMIT (MOVSX, result, greater);
}

/* These two leave the flags alone. */
static void
move_quietly (PetriEmitter *self, PetriX86Operand to, PetriX86Operand from)
{
  if (!x86_is_register (from, to.base))
    EMIT (MOV, to, from);
}

static void
move_if (PetriEmitter *self, PetriConditionCode condition, PetriX86Operand to, PetriX86Operand from)
{
  if (from.kind == PETRI_X86_IMMEDIATE)
    from = petri_emit_literal (self, from.value, to.size);
  X86_EMIT (self->assembler, x86_get_conditional_move (condition), to, from);
}

static gboolean
is_bit (PetriX86Operand operand)
{
  return operand.kind == PETRI_X86_IMMEDIATE && (operand.value == 0 || operand.value == 1);
}

static void
emit_select (PetriEmitter *self)
{
  const PetriLirInstruction *instruction = self->instruction;
  PetriX86Operand result = petri_emitter_get_result (self);
  PetriX86Operand scratch = x86_register (PETRI_SCRATCH, result.size);
  PetriX86Operand yes = petri_emit_operand (self, PETRI_USE_THIRD);
  PetriX86Operand no = petri_emit_operand (self, PETRI_USE_FOURTH);
  PetriConditionCode condition = instruction->selection.condition;

  if (x86_is_vector (result))
    return petri_emit_blend (self, result, instruction->node->type);
  petri_emit_comparison (self);
  if (instruction->selection.parity != PETRI_PARITY_IGNORED)
    {
      move_quietly (self, scratch, no);
      move_if (self, condition, scratch, yes);
      move_if (self, PETRI_CC_PARITY, scratch,
               instruction->selection.parity == PETRI_PARITY_HOLDS ? yes : no);
      move_quietly (self, result, scratch);
    }
  else if (is_bit (yes) && is_bit (no) && yes.value != no.value)
    {
      X86_EMIT (self->assembler, x86_get_conditional_set (condition ^ no.value),
                x86_resize (result, 1));
      EMIT (MOVZX, x86_resize (result, 4), x86_resize (result, 1));
    }
  else
    {
      gboolean starts_with_yes =
          x86_is_register (yes, result.base)
          || (yes.kind == PETRI_X86_IMMEDIATE && !x86_is_register (no, result.base));

      move_quietly (self, result, starts_with_yes ? yes : no);
      move_if (self, condition ^ starts_with_yes, result, starts_with_yes ? no : yes);
    }
}

const PetriEmitFunc petri_arithmetic_emitters[PETRI_IR_OP_COUNT] = {
  [PETRI_IR_ADD] = emit_binary,
  [PETRI_IR_SUB] = emit_binary,
  [PETRI_IR_MUL] = emit_binary,
  [PETRI_IR_AND] = emit_binary,
  [PETRI_IR_OR] = emit_binary,
  [PETRI_IR_XOR] = emit_binary,
  [PETRI_IR_DIV] = emit_division,
  [PETRI_IR_REM] = emit_division,
  [PETRI_IR_MUL_HIGH] = emit_multiply_high,
  [PETRI_IR_SHL] = emit_shift,
  [PETRI_IR_SHR] = emit_shift,
  [PETRI_IR_USHR] = emit_shift,
  [PETRI_IR_ROTATE_LEFT] = emit_shift,
  [PETRI_IR_NEG] = emit_sign_change,
  [PETRI_IR_ABS] = emit_sign_change,
  [PETRI_IR_SQRT] = emit_square_root,
  [PETRI_IR_ROUND] = emit_round,
  [PETRI_IR_BIT_COUNT] = emit_bit_count,
  [PETRI_IR_LEADING_ZEROS] = emit_bit_count,
  [PETRI_IR_TRAILING_ZEROS] = emit_bit_count,
  [PETRI_IR_REVERSE_BYTES] = emit_reverse_bytes,
  [PETRI_IR_CONVERT] = emit_conversion,
  [PETRI_IR_TRUNCATE] = emit_narrowing,
  [PETRI_IR_REINTERPRET] = emit_reinterpretation,
  [PETRI_IR_COMPARE] = emit_three_way_comparison,
  [PETRI_IR_SELECT] = emit_select,
};
