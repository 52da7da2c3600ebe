/* What the rest of the compiler must know of x86-64 when it is built. target/target.h says what
 * another processor would supply. */
#pragma once

#include <glib.h>

typedef enum __attribute__ ((packed))
{
  RAX,
  RCX,
  RDX,
  RBX,
  RSP,
  RBP,
  RSI,
  RDI,
  R8,
  R9,
  R10,
  R11,
  R12,
  R13,
  R14,
  R15,
  XMM0,
  XMM1,
  XMM14 = XMM0 + 14,
  XMM15,
  PETRI_REGISTER_COUNT,
  PETRI_NO_REGISTER = PETRI_REGISTER_COUNT,
} PetriRegister;

typedef guint32 PetriRegisterSet;
typedef guint16 PetriGeneralRegisterSet;

#define PETRI_REGISTER_BIT(number) ((PetriRegisterSet) 1 << (number))

#define PETRI_THREAD_REGISTER R15
#define PETRI_FRAME_POINTER RBP

/* None, or under compiler.frame-pointers the frame pointer. Set before any code is made. */
extern PetriRegisterSet petri_reserved_registers;

static inline gboolean
petri_keeps_frame_pointer (void)
{
  return petri_reserved_registers != 0;
}

/* Never allocated, and free for use within one instruction. x86 wants shift counts here. */
#define PETRI_SCRATCH RCX
#define PETRI_VECTOR_SCRATCH XMM15

#define PETRI_GENERAL_REGISTERS                                      \
  (0xffff                                                            \
   & ~(PETRI_REGISTER_BIT (RSP) | PETRI_REGISTER_BIT (PETRI_SCRATCH) \
       | PETRI_REGISTER_BIT (PETRI_THREAD_REGISTER) | petri_reserved_registers))
#define PETRI_VECTOR_REGISTERS (0xffff0000 & ~PETRI_REGISTER_BIT (PETRI_VECTOR_SCRATCH))
#define PETRI_ALL_REGISTERS (PETRI_GENERAL_REGISTERS | PETRI_VECTOR_REGISTERS)

/* Those that some instructions destroy come last, after those in which arguments travel. */
static const PetriRegister petri_allocation_order[] = { RBP, RBX, R14, R13, R12, R11,
                                                        R10, RDI, R9,  R8,  RSI, RDX };

#define PETRI_ARGUMENT_REGISTERS 8 /* of each kind */
#define PETRI_FIRST_VECTOR_ARGUMENT XMM0
static const PetriRegister petri_java_arguments[PETRI_ARGUMENT_REGISTERS] = { RSI, RDX, R8,  R9,
                                                                              RDI, R10, R11, RBX };

#define PETRI_GENERAL_RESULT RAX
#define PETRI_VECTOR_RESULT XMM0
#define PETRI_COMPUTED_CALLEE RAX /* holds the PetriMethod in a computed call */

#define PETRI_SLOT_SIZE 8
#define PETRI_MAX_VECTOR_SIZE 64
#define PETRI_COMMON_VECTOR_SIZE 32

/* The size of a frame that has this many slots, keeping the stack aligned as C needs it. */
static inline guint
petri_frame_get_size (guint slot_count)
{
  return ((slot_count + petri_keeps_frame_pointer ()) | 1) * PETRI_SLOT_SIZE;
}

/* For debuggers. At entry the caller's stack pointer is RSP + 8, with the return address below. */
#define PETRI_ELF_MACHINE EM_X86_64
#define PETRI_DWARF_RETURN_ADDRESS 16
#define PETRI_DWARF_RULES_AT_ENTRY                   \
  {                                                  \
    0x0c, 7, 8, 0x80 + PETRI_DWARF_RETURN_ADDRESS, 1 \
  }

/* In the processor's numbering, where the lowest bit negates. */
typedef enum __attribute__ ((packed))
{
  PETRI_CC_OVERFLOW,
  PETRI_CC_NO_OVERFLOW,
  PETRI_CC_BELOW,
  PETRI_CC_ABOVE_OR_EQUAL,
  PETRI_CC_EQUAL,
  PETRI_CC_NOT_EQUAL,
  PETRI_CC_BELOW_OR_EQUAL,
  PETRI_CC_ABOVE,
  PETRI_CC_SIGN,
  PETRI_CC_NO_SIGN,
  PETRI_CC_PARITY,
  PETRI_CC_NO_PARITY,
  PETRI_CC_LESS,
  PETRI_CC_GREATER_OR_EQUAL,
  PETRI_CC_LESS_OR_EQUAL,
  PETRI_CC_GREATER,
  PETRI_CC_ALWAYS,
} PetriConditionCode;

/* What a floating-point condition does about NaN, beyond its condition code. */
typedef enum __attribute__ ((packed))
{
  PETRI_PARITY_IGNORED,
  PETRI_PARITY_HOLDS,
  PETRI_PARITY_FAILS,
} PetriParity;

/* What selection decides about an instruction, for emission. */
typedef struct
{
  guint8 folded; /* the operand that is really the memory at the address, or 0 */
  PetriConditionCode condition;
  PetriParity parity;
  guint8 is_bit_test;   /* the condition is on first & second */
  guint8 inverts_first; /* the result is ~first & second */
} PetriSelection;
