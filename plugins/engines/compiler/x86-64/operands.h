/* The places that compiled code refers to, and C's use of the registers. */
#pragma once

#include "runtime/convention.h"
#include "x86-64/assembler.h"

#define PETRI_KEPT_BY_C                                                           \
  (PETRI_REGISTER_BIT (RBX) | PETRI_REGISTER_BIT (RBP) | PETRI_REGISTER_BIT (R12) \
   | PETRI_REGISTER_BIT (R13) | PETRI_REGISTER_BIT (R14))

static const PetriRegister petri_c_arguments[] = { RDI, RSI, RDX, RCX, R8, R9 };

#define SCRATCH32 x86_r32 (PETRI_SCRATCH)
#define SCRATCH64 x86_r64 (PETRI_SCRATCH)

#define PETRI_THREAD_FIELD(field)                                   \
  x86_memory (PETRI_THREAD_REGISTER, offsetof (PetriThread, field), \
              sizeof (__typeof__ (((PetriThread *) NULL)->field)))

#define PETRI_ACTIVATION PETRI_THREAD_FIELD (engine_words[PETRI_THREAD_WORD_ACTIVATION])

static inline PetriX86Operand
petri_frame_slot (guint slot, guint size)
{
  return x86_memory (RSP, (gint64) slot * PETRI_SLOT_SIZE, size);
}

/* Part of the object whose direct reference is in a register. */
static inline PetriX86Operand
petri_object_memory (PetriRegister reference, gint32 offset, guint size)
{
  return x86_indexed (PETRI_NO_REGISTER, reference, PETRI_REF_SHIFT, offset, size);
}
