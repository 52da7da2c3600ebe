/* Copying values between registers, memory and immediates. */
#pragma once

#include "backend/lir.h"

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

static inline gboolean
petri_move_is_redundant (const PetriMove *self)
{
  const PetriVariable *source = self->source.variable;

  if (source == NULL)
    return FALSE;
  if (self->number != PETRI_NO_REGISTER)
    return self->source.number == self->number;
  if (self->source.number == PETRI_NO_REGISTER)
    return source->slot == self->variable->slot;
  return source == self->variable && source->is_stored_at_definition;
}

/* Whether its block starts by storing it. */
static inline gboolean
petri_phi_is_stored (const PetriPhi *self)
{
  return self->number != PETRI_NO_REGISTER && self->variable->is_stored_at_definition;
}
