/* How compiled code uses registers and the stack.
 *
 * A call keeps no register. Every 32-bit value in a register has zeros above it, so a reference
 * or an index can go straight into an address. A frame has a fixed size:
 *
 *   sp + 0          where the return address is saved when it is patched for deoptimisation
 *   sp + 8 ...      arguments of calls that do not fit in registers, and then spill slots
 *   sp + size - 8   under compiler.frame-pointers, the caller's frame pointer; its own points here
 *   sp + size       the return address into the caller */
#pragma once

#include "target/target.h"

#include <engine/frames.h>

#define PETRI_MAX_FRAME_SIZE 16384
#define PETRI_SAVED_ADDRESS_SLOT 0
#define PETRI_FIRST_ARGUMENT_SLOT 1

/* Removes the lowest register from a set that has one. */
static inline PetriRegister
petri_registers_take (PetriRegisterSet *set)
{
  PetriRegister lowest = __builtin_ctz (*set);

  *set &= *set - 1;
  return lowest;
}

/* The bytes of a register or slot that a value of this type uses. */
static inline guint
petri_type_get_width (PetriType type)
{
  if (type == PETRI_TYPE_VECTOR)
    return petri_target_get_vector_size ();
  return type == PETRI_TYPE_LONG || type == PETRI_TYPE_DOUBLE ? 8 : 4;
}

static inline PetriRegister
petri_type_get_result_register (PetriType type)
{
  return petri_type_is_floating (type) ? PETRI_VECTOR_RESULT : PETRI_GENERAL_RESULT;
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
    return (PetriArgumentPlace){ PETRI_FIRST_VECTOR_ARGUMENT + self->vector++ };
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

#define PETRI_PASSING_SLOTS 8

/* The compiler's part of PetriThread.engine_words. */
enum
{
  /* Under compiler.stress, how many more guards pass before one deoptimises. */
  PETRI_THREAD_WORD_COUNTDOWN = PETRI_THREAD_WORD_COMPILER,
  PETRI_THREAD_WORD_THROWS,     /* how many exceptions its checks have thrown */
  PETRI_THREAD_WORD_LOOK_AHEAD, /* the bytes by which an allocation prefetches */
  PETRI_THREAD_WORD_PASSING,    /* the first slot for the arguments of a function in C */
};

G_STATIC_ASSERT (PETRI_THREAD_WORD_PASSING + PETRI_PASSING_SLOTS
                 <= G_N_ELEMENTS (((PetriThread *) NULL)->engine_words));
