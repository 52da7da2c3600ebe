/* Decoding the operands of well-formed bytecode. */
#pragma once

#include <petri/bytecode.h>
#include <petri/types.h>

static inline gboolean
petri_opcode_is_switch (guint8 opcode)
{
  return opcode == PETRI_OP_TABLESWITCH || opcode == PETRI_OP_LOOKUPSWITCH;
}

/* A switch's entries are numbered as in its profile: the default is 0, and the cases follow. */
static inline guint
petri_switch_get_entry_count (const guint8 *code, guint bci)
{
  const guint8 *operands = code + petri_bytecode_get_switch_start (bci);

  if (code[bci] == PETRI_OP_LOOKUPSWITCH)
    return petri_read_u32 (operands + 4) + 1;
  return petri_read_u32 (operands + 8) - petri_read_u32 (operands + 4) + 2;
}

static inline guint
petri_switch_get_target (const guint8 *code, guint bci, gsize entry)
{
  const guint8 *operands = code + petri_bytecode_get_switch_start (bci);

  if (entry > 0)
    operands += code[bci] == PETRI_OP_LOOKUPSWITCH ? 4 + 8 * entry : 8 + 4 * entry;
  return bci + petri_read_u32 (operands);
}

static inline gint32
petri_switch_get_key (const guint8 *code, guint bci, gsize entry)
{
  const guint8 *operands = code + petri_bytecode_get_switch_start (bci);

  if (code[bci] == PETRI_OP_LOOKUPSWITCH)
    return (gint32) petri_read_u32 (operands + 8 * entry);
  return (gint32) (petri_read_u32 (operands + 4) + entry - 1);
}

/* The instructions that go one of two ways. */
static inline gboolean
petri_opcode_is_branch (guint8 opcode)
{
  return (opcode >= PETRI_OP_IFEQ && opcode <= PETRI_OP_IF_ACMPNE) || opcode == PETRI_OP_IFNULL
         || opcode == PETRI_OP_IFNONNULL;
}

/* The target of the branch, goto or jsr at @bci. */
static inline guint
petri_instruction_get_target (const guint8 *code, guint bci)
{
  if (code[bci] == PETRI_OP_GOTO_W || code[bci] == PETRI_OP_JSR_W)
    return bci + petri_read_u32 (code + bci + 1);
  return bci + (gint16) petri_read_u16 (code + bci + 1);
}

/* Where the instruction at @bci may jump to, subroutines aside. */
static inline guint
petri_instruction_count_targets (const guint8 *code, guint bci)
{
  if (petri_opcode_is_switch (code[bci]))
    return petri_switch_get_entry_count (code, bci);
  return petri_opcode_is_branch (code[bci]) || code[bci] == PETRI_OP_GOTO
         || code[bci] == PETRI_OP_GOTO_W;
}

static inline guint
petri_instruction_get_nth_target (const guint8 *code, guint bci, guint n)
{
  return petri_opcode_is_switch (code[bci]) ? petri_switch_get_target (code, bci, n)
                                            : petri_instruction_get_target (code, bci);
}

static inline gboolean
petri_opcode_falls_through (guint8 opcode)
{
  return !(opcode >= PETRI_OP_GOTO && opcode <= PETRI_OP_RETURN) && opcode != PETRI_OP_ATHROW
         && opcode != PETRI_OP_GOTO_W;
}

/* The type that a value has as an operand. */
static inline PetriType
petri_type_widen (PetriType type)
{
  return type != PETRI_TYPE_VOID && petri_type_get_size (type) < 4 ? PETRI_TYPE_INT : type;
}

typedef struct
{
  guint8 opcode; /* the plain form: istore for istore_2 and for wide istore */
  guint local;
} PetriLocalAccess;

#define PETRI_SHORT_FORMS 4 /* iload_0 to iload_3 */

static inline PetriLocalAccess
petri_expand_short_form (guint8 family, guint number)
{
  return (PetriLocalAccess){ (guint8) (family + number / PETRI_SHORT_FORMS),
                             number % PETRI_SHORT_FORMS };
}

/* For a load, a store, iinc or ret; any other opcode comes back as it is. */
static inline PetriLocalAccess
petri_instruction_get_local_access (const guint8 *bytes)
{
  switch (bytes[0])
    {
    case PETRI_OP_ILOAD_0 ... PETRI_OP_ALOAD_3:
      return petri_expand_short_form (PETRI_OP_ILOAD, bytes[0] - PETRI_OP_ILOAD_0);
    case PETRI_OP_ISTORE_0 ... PETRI_OP_ASTORE_3:
      return petri_expand_short_form (PETRI_OP_ISTORE, bytes[0] - PETRI_OP_ISTORE_0);
    case PETRI_OP_ILOAD ... PETRI_OP_ALOAD:
    case PETRI_OP_ISTORE ... PETRI_OP_ASTORE:
    case PETRI_OP_IINC:
    case PETRI_OP_RET:
      return (PetriLocalAccess){ bytes[0], bytes[1] };
    case PETRI_OP_WIDE:
      return (PetriLocalAccess){ bytes[1], petri_read_u16 (bytes + 2) };
    default:
      return (PetriLocalAccess){ bytes[0], 0 };
    }
}

/* The type of the nth in a family such as iload, lload, fload, dload, aload. */
static inline PetriType
petri_type_in_family (guint n)
{
  return (PetriType) "IJFDL"[n];
}
