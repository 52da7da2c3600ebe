/* Reading tableswitch and lookupswitch alike. */
#pragma once

#include <petri/bytecode.h>

static inline gboolean
petri_opcode_is_switch (guint8 opcode)
{
  return opcode == PETRI_OP_TABLESWITCH || opcode == PETRI_OP_LOOKUPSWITCH;
}

static inline guint
petri_bytecode_get_case_count (const guint8 *code, guint bci)
{
  const guint8 *operands = code + petri_bytecode_get_switch_start (bci);

  if (code[bci] == PETRI_OP_LOOKUPSWITCH)
    return petri_read_u32 (operands + 4);
  return petri_read_u32 (operands + 8) - petri_read_u32 (operands + 4) + 1;
}

/* Cases count from 1; number 0 is the default. */
static inline guint
petri_bytecode_get_case_target (const guint8 *code, guint bci, gsize number)
{
  const guint8 *operands = code + petri_bytecode_get_switch_start (bci);

  if (number > 0)
    operands += code[bci] == PETRI_OP_LOOKUPSWITCH ? 4 + 8 * number : 8 + 4 * number;
  return bci + petri_read_u32 (operands);
}

static inline gint32
petri_bytecode_get_case_key (const guint8 *code, guint bci, gsize number)
{
  const guint8 *operands = code + petri_bytecode_get_switch_start (bci);

  if (code[bci] == PETRI_OP_LOOKUPSWITCH)
    return (gint32) petri_read_u32 (operands + 8 * number);
  return (gint32) (petri_read_u32 (operands + 4) + number - 1);
}

/* The instructions that go one of two ways. */
static inline gboolean
petri_opcode_is_branch (guint8 opcode)
{
  return (opcode >= PETRI_OP_IFEQ && opcode <= PETRI_OP_IF_ACMPNE) || opcode == PETRI_OP_IFNULL
         || opcode == PETRI_OP_IFNONNULL;
}
