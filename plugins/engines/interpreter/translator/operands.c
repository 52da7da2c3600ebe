/* The operand stack, as the translator imagines it. */
#include "translator.h"

static PetriStackOperand
operand_in_slot (guint slot, gboolean is_reference)
{
  return (PetriStackOperand){ PETRI_OPERAND_IN_SLOT, (guint8) is_reference, (guint16) slot, 0 };
}

static void
push (PetriTranslator *self, PetriStackOperand operand, PetriType type)
{
  self->stack[self->depth] = operand;
  self->stack[self->depth + 1].kind = PETRI_OPERAND_PADDING;
  self->depth += petri_type_get_slots (type);
}

static void
emit_copy (PetriTranslator *self, const PetriStackOperand *operand, guint slot)
{
  if (operand->kind == PETRI_OPERAND_IN_SLOT)
    {
      if (operand->slot == slot)
        return;
      petri_emit (self, operand->is_reference ? PETRI_DO_MOVE_REFERENCE : PETRI_DO_MOVE, slot,
                  operand->slot, 0);
      if (G_UNLIKELY (self->subroutines != NULL) && !operand->is_reference)
        petri_subroutines_note_copy (self->subroutines, operand->slot, slot);
    }
  else if (operand->constant == (gint32) operand->constant)
    petri_emit (self, PETRI_DO_CONSTANT, slot, 0, (gint32) operand->constant);
  else
    {
      petri_emit (self, PETRI_DO_CONSTANT_WIDE, slot, 0, 0);
      petri_emit (self, PETRI_DO_DATA, 0, 0, 0)->constant = operand->constant;
    }
}

/* Puts the operand at @position in its own slot. */
static void
settle (PetriTranslator *self, guint position)
{
  PetriStackOperand *operand = &self->stack[position];

  if (operand->kind == PETRI_OPERAND_PADDING)
    return;
  emit_copy (self, operand, self->stack_base + position);
  *operand = operand_in_slot (self->stack_base + position, operand->is_reference);
}

static gboolean
is_in_slot (const PetriStackOperand *operand, guint slot)
{
  return operand->kind == PETRI_OPERAND_IN_SLOT && operand->slot == slot;
}

void
petri_stack_reset (PetriTranslator *self, guint depth)
{
  for (self->depth = 0; self->depth < depth; self->depth++)
    self->stack[self->depth] = operand_in_slot (self->stack_base + self->depth, FALSE);
}

void
petri_stack_flush (PetriTranslator *self)
{
  for (guint position = 0; position < self->depth; position++)
    settle (self, position);
}

void
petri_stack_release_slot (PetriTranslator *self, guint slot)
{
  for (guint position = 0; position < self->depth; position++)
    if (is_in_slot (&self->stack[position], slot))
      settle (self, position);
}

void
petri_stack_push_local (PetriTranslator *self, guint local, PetriType type)
{
  guint slot = petri_translator_get_local_slot (self, local, type);

  push (self, operand_in_slot (slot, type == PETRI_TYPE_REFERENCE), type);
}

void
petri_stack_push_constant (PetriTranslator *self, gint64 constant, PetriType type)
{
  push (self, (PetriStackOperand){ .kind = PETRI_OPERAND_CONSTANT, .constant = constant }, type);
}

/* If the next bytecode is a store that the result can go straight to, takes it. */
static gboolean
fuse_store (PetriTranslator *self, PetriType type, guint *slot)
{
  if (type == PETRI_TYPE_VOID || !petri_translator_can_fuse (self))
    return FALSE;

  PetriLocalAccess store = petri_instruction_get_local_access (self->code->bytes + self->next_bci);
  if (store.opcode < PETRI_OP_ISTORE || store.opcode > PETRI_OP_ASTORE)
    return FALSE;

  *slot = petri_translator_get_local_slot (self, store.local, type);
  for (guint position = 0; position < self->depth; position++)
    if (is_in_slot (&self->stack[position], *slot))
      return FALSE;

  self->next_bci += petri_bytecode_get_length (self->code->bytes, self->next_bci);
  return TRUE;
}

guint
petri_stack_push_result (PetriTranslator *self, PetriType type)
{
  guint slot;

  if (fuse_store (self, type, &slot))
    return slot;
  slot = self->stack_base + self->depth;
  push (self, operand_in_slot (slot, type == PETRI_TYPE_REFERENCE), type);
  return slot;
}

guint
petri_stack_pop (PetriTranslator *self, PetriType type)
{
  self->depth -= petri_type_get_slots (type);
  if (self->stack[self->depth].kind == PETRI_OPERAND_CONSTANT)
    settle (self, self->depth);
  return self->stack[self->depth].slot;
}

gboolean
petri_stack_pop_constant (PetriTranslator *self, PetriType type, gint32 lowest, gint32 highest,
                          gint32 *constant)
{
  guint position = self->depth - petri_type_get_slots (type);
  const PetriStackOperand *operand = &self->stack[position];

  if (operand->kind != PETRI_OPERAND_CONSTANT || operand->constant < lowest
      || operand->constant > highest)
    return FALSE;
  *constant = (gint32) operand->constant;
  self->depth = position;
  return TRUE;
}

void
petri_stack_pop_into (PetriTranslator *self, PetriType type, guint slot)
{
  self->depth -= petri_type_get_slots (type);
  petri_stack_release_slot (self, slot);
  emit_copy (self, &self->stack[self->depth], slot);
}

/* Loading a reference counts as a use even if nothing comes of it: a compiler that takes over the
 * frame sees the local as live, so the collector must have kept it up to date. */
void
petri_stack_discard (PetriTranslator *self, guint count)
{
  for (; count > 0; count--)
    if (self->stack[--self->depth].is_reference)
      settle (self, self->depth);
}

static void
copy_operand (PetriTranslator *self, guint from, guint to)
{
  PetriStackOperand *copy = &self->stack[to];

  *copy = self->stack[from];
  if (copy->kind == PETRI_OPERAND_IN_SLOT && copy->slot >= self->stack_base)
    settle (self, to);
}

void
petri_stack_duplicate (PetriTranslator *self, guint count, guint skipped)
{
  guint bottom = self->depth - count - skipped;

  if (skipped == 0)
    memcpy (self->stack + self->depth, self->stack + bottom, count * sizeof *self->stack);
  else
    {
      for (guint position = self->depth; position-- > bottom;)
        copy_operand (self, position, position + count);
      for (guint i = 0; i < count; i++)
        copy_operand (self, self->depth + i, bottom + i);
    }
  self->depth += count;
}
