/* How compiled code uses registers and the stack.
 *
 * A call keeps no register. Every 32-bit value in a register has zeros above it, so a reference
 * or an index can go straight into an address. A frame has a fixed size:
 *
 *   sp + 0      where the return address is saved when it is patched for deoptimisation
 *   sp + 8 ...  arguments of calls that do not fit in registers, and then spill slots
 *   sp + size   the return address into the caller */
#pragma once

#include "backend/assembler.h"

#include <engine/frames.h>

#define PETRI_THREAD_REGISTER R15

/* Never allocated, and free for use within one instruction. x86 wants shift counts here. */
#define PETRI_SCRATCH RCX
#define PETRI_VECTOR_SCRATCH XMM15

#define PETRI_SLOT_SIZE 8
#define PETRI_MAX_FRAME_SIZE 16384
#define PETRI_SAVED_ADDRESS_SLOT 0
#define PETRI_FIRST_ARGUMENT_SLOT 1
#define PETRI_ARGUMENT_REGISTERS 8 /* of each kind */

typedef guint32 PetriRegisterSet;

#define PETRI_REGISTER_BIT(number) ((PetriRegisterSet) 1 << (number))
#define PETRI_GENERAL_REGISTERS                                      \
  (0xffff                                                            \
   & ~(PETRI_REGISTER_BIT (RSP) | PETRI_REGISTER_BIT (PETRI_SCRATCH) \
       | PETRI_REGISTER_BIT (PETRI_THREAD_REGISTER)))
#define PETRI_VECTOR_REGISTERS (0xffff0000 & ~PETRI_REGISTER_BIT (PETRI_VECTOR_SCRATCH))
#define PETRI_ALL_REGISTERS (PETRI_GENERAL_REGISTERS | PETRI_VECTOR_REGISTERS)
#define PETRI_KEPT_BY_C                                                           \
  (PETRI_REGISTER_BIT (RBX) | PETRI_REGISTER_BIT (RBP) | PETRI_REGISTER_BIT (R12) \
   | PETRI_REGISTER_BIT (R13) | PETRI_REGISTER_BIT (R14))

/* Removes the lowest register from a set that has one. */
static inline PetriRegister
petri_registers_take (PetriRegisterSet *set)
{
  PetriRegister lowest = __builtin_ctz (*set);

  *set &= *set - 1;
  return lowest;
}

static const PetriRegister petri_java_arguments[PETRI_ARGUMENT_REGISTERS] = { RSI, RDX, R8,  R9,
                                                                              RDI, R10, R11, RBX };
static const PetriRegister petri_c_arguments[] = { RDI, RSI, RDX, RCX, R8, R9 };

static inline gboolean
petri_type_is_floating (PetriType type)
{
  return type == PETRI_TYPE_FLOAT || type == PETRI_TYPE_DOUBLE;
}

/* The bytes of a register or slot that a value of this type uses. */
static inline guint
petri_type_get_width (PetriType type)
{
  return type == PETRI_TYPE_LONG || type == PETRI_TYPE_DOUBLE ? 8 : 4;
}

static inline PetriRegister
petri_type_get_result_register (PetriType type)
{
  return petri_type_is_floating (type) ? XMM0 : RAX;
}

/* Deals out the places of a call's arguments. It starts zeroed. */
typedef struct
{
  guint general;
  guint vector;
  guint stacked;
} PetriArgumentCursor;

typedef struct
{
  PetriRegister number; /* or PETRI_NO_REGISTER, and then: */
  guint16 slot;         /* in the caller's frame */
} PetriArgumentPlace;

static inline PetriArgumentPlace
petri_arguments_next (PetriArgumentCursor *self, PetriType type)
{
  gboolean is_floating = petri_type_is_floating (type);

  if (is_floating && self->vector < PETRI_ARGUMENT_REGISTERS)
    return (PetriArgumentPlace){ XMM0 + self->vector++ };
  if (!is_floating && self->general < PETRI_ARGUMENT_REGISTERS)
    return (PetriArgumentPlace){ petri_java_arguments[self->general++] };
  return (PetriArgumentPlace){ PETRI_NO_REGISTER, PETRI_FIRST_ARGUMENT_SLOT + self->stacked++ };
}

/* Goes through a method's arguments, the receiver first:
 *
 *   for (PetriArgument each = { method }; petri_argument_advance (&each);) */
typedef struct
{
  const PetriMethod *method;
  const PetriType *rest;
  PetriArgumentCursor cursor;
  PetriType type;
  guint local;
  PetriArgumentPlace place;
} PetriArgument;

static inline gboolean
petri_argument_advance (PetriArgument *self)
{
  gboolean is_first = self->rest == NULL;

  if (is_first)
    self->rest = self->method->parameter_types;
  else
    self->local += petri_type_get_slots (self->type);
  self->type =
      is_first && !(self->method->access & PETRI_ACC_STATIC) ? PETRI_TYPE_REFERENCE : *self->rest++;
  if (self->type == 0)
    return FALSE;
  self->place = petri_arguments_next (&self->cursor, self->type);
  return TRUE;
}

/* The size of a frame that has this many slots, keeping the stack aligned as C needs it. */
static inline guint
petri_frame_get_size (guint slot_count)
{
  return (slot_count | 1) * PETRI_SLOT_SIZE;
}

#define PETRI_THREAD_FIELD(field)                                   \
  x86_memory (PETRI_THREAD_REGISTER, offsetof (PetriThread, field), \
              sizeof (__typeof__ (((PetriThread *) NULL)->field)))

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

/* Under compiler.stress, how many more guards pass before one deoptimises. */
#define PETRI_THREAD_WORD_COUNTDOWN PETRI_THREAD_WORD_COMPILER
