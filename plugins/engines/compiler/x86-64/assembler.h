/* An x86-64 assembler. Zydis encodes the instructions; this adds labels, branches that are as
 * short as they can be, and alignment. Code lies in the lowest 2 GB, so 32 bits hold any label. */
#pragma once

#include "target/target.h"

#include <Zydis/Mnemonic.h>

typedef enum __attribute__ ((packed))
{
  PETRI_X86_NONE,
  PETRI_X86_REGISTER,
  PETRI_X86_MEMORY,
  PETRI_X86_IMMEDIATE,
  PETRI_X86_MASK, /* k1, which holds nothing for longer than one node */
} PetriX86Kind;

typedef struct
{
  PetriX86Kind kind;
  guint8 size;        /* bytes */
  PetriRegister base; /* also the register of a register operand */
  PetriRegister index : 6;
  guint8 shift : 2;
  PetriLabel label; /* its address is the displacement */
  gint64 value;     /* the displacement or the immediate */
} PetriX86Operand;

/* Code is written to any of these in any order, and ends up in this one. */
typedef enum
{
  PETRI_SECTION_MAIN,
  PETRI_SECTION_COLD, /* slow paths */
  PETRI_SECTION_DATA,
  PETRI_SECTION_COUNT
} PetriSection;

/* Returns the section that was in use. */
PetriSection petri_assembler_switch (PetriAssembler *self, PetriSection section);

void petri_assembler_emit (PetriAssembler *self, ZydisMnemonic mnemonic,
                           const PetriX86Operand *operands, guint count);
void petri_assembler_emit_bytes (PetriAssembler *self, gconstpointer bytes, guint count);

/* Makes the next instruction atomic. */
void petri_assembler_lock (PetriAssembler *self);

/* Makes it work only on the lanes in the mask. The result's others stay, or are cleared. */
void petri_assembler_mask (PetriAssembler *self, gboolean clears);

PetriLabel petri_assembler_new_label (PetriAssembler *self);
void petri_assembler_bind (PetriAssembler *self, PetriLabel label);

/* A new label, bound here. */
PetriLabel petri_assembler_mark (PetriAssembler *self);

void petri_assembler_branch (PetriAssembler *self, PetriConditionCode condition, PetriLabel target);

/* These two reach only other code in the code cache. */
void petri_assembler_call (PetriAssembler *self, gconstpointer target);
void petri_assembler_branch_out (PetriAssembler *self, PetriConditionCode condition,
                                 gconstpointer target);

/* A call whose last four bytes can be changed while other threads run it. */
void petri_assembler_patchable_call (PetriAssembler *self, gconstpointer target);

/* Pads with no-ops to a multiple of @alignment, unless that takes more than @limit bytes. */
void petri_assembler_align (PetriAssembler *self, guint alignment, guint limit);

/* The address of @label, as eight bytes of data. */
void petri_assembler_emit_address (PetriAssembler *self, PetriLabel label);

/* Call frame instructions that hold from here on; see frames.h. */
void petri_assembler_add_rule (PetriAssembler *self, const guint8 *bytes, guint count);

/* Operands. */

static inline PetriX86Operand
x86_register (PetriRegister number, guint size)
{
  return (PetriX86Operand){ .kind = PETRI_X86_REGISTER, .size = size, .base = number };
}

static inline PetriX86Operand
x86_r32 (PetriRegister number)
{
  return x86_register (number, 4);
}

static inline PetriX86Operand
x86_r64 (PetriRegister number)
{
  return x86_register (number, 8);
}

static inline PetriX86Operand
x86_immediate (gint64 value)
{
  return (PetriX86Operand){ .kind = PETRI_X86_IMMEDIATE, .value = value };
}

/* @size bytes at @base + (@index << @shift) + @displacement. */
static inline PetriX86Operand
x86_indexed (PetriRegister base, PetriRegister index, guint shift, gint64 displacement, guint size)
{
  return (PetriX86Operand){ PETRI_X86_MEMORY, size, base, index, shift, 0, displacement };
}

static inline PetriX86Operand
x86_memory (PetriRegister base, gint64 displacement, guint size)
{
  return x86_indexed (base, PETRI_NO_REGISTER, 0, displacement, size);
}

/* @address lies in the lowest 2 GB. */
static inline PetriX86Operand
x86_absolute (gconstpointer address, guint size)
{
  return x86_memory (PETRI_NO_REGISTER, (gint64) (guintptr) address, size);
}

static inline PetriX86Operand
x86_at_label (PetriLabel label, guint size)
{
  return (
      PetriX86Operand){ PETRI_X86_MEMORY, size, PETRI_NO_REGISTER, PETRI_NO_REGISTER, 0, label };
}

static inline PetriX86Operand
x86_resize (PetriX86Operand operand, guint size)
{
  operand.size = size;
  return operand;
}

static inline gboolean
x86_is_register (PetriX86Operand operand, PetriRegister number)
{
  return operand.kind == PETRI_X86_REGISTER && operand.base == number;
}

static inline gboolean
x86_is_vector (PetriX86Operand operand)
{
  return operand.kind == PETRI_X86_REGISTER && operand.base >= XMM0;
}

static inline gboolean
x86_fits_immediate (gint64 value)
{
  return value == (gint32) value;
}

static inline PetriConditionCode
x86_negate (PetriConditionCode condition)
{
  return condition ^ 1;
}

static inline PetriX86Operand
x86_rounding (PetriRounding rounding)
{
  return x86_immediate (rounding == PETRI_ROUND_TO_EVEN ? 0 : rounding == PETRI_ROUND_DOWN ? 1 : 2);
}

ZydisMnemonic x86_get_conditional_move (PetriConditionCode condition);
ZydisMnemonic x86_get_conditional_set (PetriConditionCode condition);

/* X86 (assembler, ADD, x86_r32 (RAX), x86_immediate (1)) */
#define X86(assembler, mnemonic, ...) X86_EMIT (assembler, ZYDIS_MNEMONIC_##mnemonic, __VA_ARGS__)
#define X86_EMIT(assembler, mnemonic, ...)                                             \
  petri_assembler_emit (assembler, mnemonic, (const PetriX86Operand[]){ __VA_ARGS__ }, \
                        sizeof ((const PetriX86Operand[]){ __VA_ARGS__ })              \
                            / sizeof (PetriX86Operand))
