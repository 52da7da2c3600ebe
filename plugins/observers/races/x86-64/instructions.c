/* What an instruction does to memory. */
#include "races.h"

#include <Zydis/Zydis.h>
#include <ucontext.h>

const guint8 races_trap = 0xf4; /* hlt, which only the kernel may run */

typedef struct
{
  ZydisDecodedInstruction head;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} Instruction;

static gboolean
decode (const guint8 *code, gsize most_bytes, Instruction *self)
{
  ZydisDecoder decoder;

  ZydisDecoderInit (&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  return ZYAN_SUCCESS (
      ZydisDecoderDecodeFull (&decoder, code, most_bytes, &self->head, self->operands));
}

/* The operand in memory that other threads may share, or NULL. */
static const ZydisDecodedOperand *
find_shared_operand (const Instruction *self)
{
  ZydisInstructionCategory category = self->head.meta.category;

  if (category == ZYDIS_CATEGORY_WIDENOP || category == ZYDIS_CATEGORY_PREFETCH
      || category == ZYDIS_CATEGORY_PREFETCHWT1 || category == ZYDIS_CATEGORY_UNCOND_BR)
    return NULL;
  for (guint i = 0; i < self->head.operand_count_visible; i++)
    {
      const ZydisDecodedOperand *operand = &self->operands[i];

      if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.type == ZYDIS_MEMOP_TYPE_MEM
          && operand->mem.base != ZYDIS_REGISTER_RSP && operand->mem.segment != ZYDIS_REGISTER_FS)
        return operand;
    }
  return NULL;
}

static AccessKind
classify (const Instruction *self)
{
  const ZydisDecodedOperand *operand = find_shared_operand (self);

  if (operand == NULL)
    return ACCESS_NONE;
  if ((self->head.attributes & ZYDIS_ATTRIB_HAS_LOCK) || self->head.mnemonic == ZYDIS_MNEMONIC_XCHG)
    return ACCESS_ATOMIC;
  if (!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
    return ACCESS_READ;
  return operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? ACCESS_UPDATE : ACCESS_WRITE;
}

guint
races_decode (const guint8 *instruction, gsize most_bytes, AccessKind *kind)
{
  Instruction self;

  if (!decode (instruction, most_bytes, &self))
    return 0;
  *kind = classify (&self);
  return self.head.length;
}

guint8 *
races_get_instruction (gconstpointer context)
{
  return (guint8 *) ((const ucontext_t *) context)->uc_mcontext.gregs[REG_RIP];
}

gpointer
races_get_target (gconstpointer context, gsize *size)
{
  /* In Zydis's order. */
  static const int registers[] = { REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                   REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                   REG_R12, REG_R13, REG_R14, REG_R15 };
  const guint8 *code = races_get_instruction (context);
  ZydisRegisterContext values = { 0 };
  const ZydisDecodedOperand *operand = NULL;
  Instruction self;
  ZyanU64 address;

  for (guint i = 0; i < G_N_ELEMENTS (registers); i++)
    values.values[ZYDIS_REGISTER_RAX + i] =
        (ZyanU64) ((const ucontext_t *) context)->uc_mcontext.gregs[registers[i]];
  if (decode (code, ZYDIS_MAX_INSTRUCTION_LENGTH, &self))
    operand = find_shared_operand (&self);

  *size = 0;
  if (operand == NULL || operand->size > 64 || self.head.address_width != 64
      || ZYAN_FAILED (
          ZydisCalcAbsoluteAddressEx (&self.head, operand, (guintptr) code, &values, &address)))
    return NULL;
  *size = operand->size / 8;
  return (gpointer) address;
}
