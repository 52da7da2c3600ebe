/* Copying values between registers, memory and immediates. */
#pragma once

#include "backend/lir.h"
#include "x86-64/operands.h"

/* Copies @to's size. It may change the flags and the vector scratch register. */
void petri_emit_move (PetriAssembler *assembler, PetriX86Operand to, PetriX86Operand from);

/* Reads a value of @type into a register, extending it as Java does and clearing the rest. */
void petri_emit_extension (PetriAssembler *assembler, PetriX86Operand to, PetriX86Operand from,
                           PetriType type);

typedef struct
{
  PetriX86Operand to;
  PetriX86Operand from;
} PetriTransfer;

/* Makes the copies as if all at once, using up the array. */
void petri_emit_transfers (PetriAssembler *assembler, PetriTransfer *transfers, guint count);
