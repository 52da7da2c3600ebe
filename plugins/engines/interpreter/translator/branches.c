/* Translates branches and switches. */
#include "translator.h"

/* The conditions, in the order of ifeq to ifle and of each family of operations. */
enum
{
  EQUAL,
  UNEQUAL,
  LESS,
  NOT_LESS,
  GREATER,
  NOT_GREATER,
};

/* The branch bytecode is at @bci, and its operands have been popped. */
static void
emit_branch (PetriTranslator *self, guint bci, PetriOperation operation, guint a, guint b)
{
  guint target = petri_instruction_get_target (self->code->bytes, bci);

  petri_stack_flush (self);
  if (self->profile == NULL)
    {
      petri_emit_jump (self, operation, a, b, target, NULL);
      return;
    }

  const PetriBranchProfile *counts = petri_profile_get_branch (self->profile, bci);
  petri_emit_jump (self, operation, a, b, target, &counts->taken);
  petri_emit (self, PETRI_DO_COUNT, 0, 0, 0)->cell =
      (guint32) (&counts->not_taken - self->profile->cells);
}

static void
emit_integer_branch (PetriTranslator *self, guint bci, PetriType type, guint condition)
{
  gboolean is_long = type == PETRI_TYPE_LONG;
  guint family = is_long ? PETRI_DO_IF_LONG_EQUAL_CONSTANT : PETRI_DO_IF_EQUAL_CONSTANT;
  gint32 right;

  if (!petri_stack_pop_constant (self, type, G_MININT16, G_MAXINT16, &right))
    {
      family = is_long ? PETRI_DO_IF_LONG_EQUAL : PETRI_DO_IF_EQUAL;
      right = (gint32) petri_stack_pop (self, type);
    }
  emit_branch (self, bci, family + condition, petri_stack_pop (self, type), (guint) right);
}

/* @nan_is_low tells fcmpl from fcmpg. With NaN counting as high, "less" is a < b and "not greater"
 * is a <= b; with it low, the same holds once the operands and the condition are mirrored. */
static void
emit_floating_branch (PetriTranslator *self, guint bci, PetriType type, guint condition,
                      gboolean nan_is_low)
{
  static const guint8 mirrored[] = { EQUAL, UNEQUAL, GREATER, NOT_GREATER, LESS, NOT_LESS };
  static const PetriOperation operations[] = {
    [EQUAL] = PETRI_DO_IF_FLOAT_EQUAL,         [UNEQUAL] = PETRI_DO_IF_FLOAT_UNEQUAL,
    [LESS] = PETRI_DO_IF_FLOAT_LESS,           [NOT_LESS] = PETRI_DO_IF_FLOAT_NOT_LESS,
    [GREATER] = PETRI_DO_IF_FLOAT_NOT_AT_MOST, [NOT_GREATER] = PETRI_DO_IF_FLOAT_AT_MOST,
  };
  guint family = type == PETRI_TYPE_DOUBLE ? PETRI_DO_IF_DOUBLE_EQUAL - PETRI_DO_IF_FLOAT_EQUAL : 0;
  guint second = petri_stack_pop (self, type);
  guint first = petri_stack_pop (self, type);

  if (nan_is_low)
    emit_branch (self, bci, family + operations[mirrored[condition]], second, first);
  else
    emit_branch (self, bci, family + operations[condition], first, second);
}

gboolean
petri_translate_comparison_and_branch (PetriTranslator *self, guint8 opcode)
{
  guint bci = self->next_bci;
  guint condition = (guint) self->code->bytes[bci] - PETRI_OP_IFEQ;
  PetriType type = (guint8) petri_opcodes[opcode].effect[0];

  if (!petri_translator_can_fuse (self) || condition > NOT_GREATER)
    return FALSE;

  self->next_bci += petri_opcodes[PETRI_OP_IFEQ].length;
  if (type == PETRI_TYPE_LONG)
    emit_integer_branch (self, bci, type, condition);
  else
    emit_floating_branch (self, bci, type, condition,
                          opcode == PETRI_OP_FCMPL || opcode == PETRI_OP_DCMPL);
  return TRUE;
}

void
petri_translate_branch (PetriTranslator *self, guint8 opcode)
{
  if (opcode >= PETRI_OP_IF_ICMPEQ && opcode <= PETRI_OP_IF_ICMPLE)
    {
      emit_integer_branch (self, self->bci, PETRI_TYPE_INT, opcode - PETRI_OP_IF_ICMPEQ);
      return;
    }

  guint last = petri_stack_pop (self, petri_opcodes[opcode].effect[0]);
  if (opcode <= PETRI_OP_IFLE)
    emit_branch (self, self->bci, PETRI_DO_IF_EQUAL_CONSTANT + opcode - PETRI_OP_IFEQ, last, 0);
  else if (opcode >= PETRI_OP_IFNULL)
    emit_branch (self, self->bci, PETRI_DO_IF_NULL + opcode - PETRI_OP_IFNULL, last, 0);
  else
    emit_branch (self, self->bci, PETRI_DO_IF_SAME + opcode - PETRI_OP_IF_ACMPEQ,
                 petri_stack_pop (self, PETRI_TYPE_REFERENCE), last);
}

void
petri_emit_goto (PetriTranslator *self, PetriOperation operation, guint a, guint b, guint bci)
{
  petri_stack_flush (self);
  petri_emit_jump (self, operation, a, b, petri_instruction_get_target (self->code->bytes, bci),
                   NULL);
  self->falls_through = FALSE;
}

void
petri_translate_switch (PetriTranslator *self, guint8 opcode)
{
  const guint8 *code = self->code->bytes;
  gboolean is_table = opcode == PETRI_OP_TABLESWITCH;
  guint case_count = petri_switch_get_entry_count (code, self->bci) - 1;
  guint key_count = is_table ? 1 : case_count;
  guint selector = petri_stack_pop (self, PETRI_TYPE_INT);

  petri_stack_flush (self);
  guint unit = self->unit_count;
  petri_emit (self, is_table ? PETRI_DO_TABLE_SWITCH : PETRI_DO_LOOKUP_SWITCH, selector, 0,
              (gint32) case_count);
  for (gsize size = 0; size < (1 + case_count + key_count) * sizeof (gint32);
       size += sizeof (PetriInstruction))
    petri_emit (self, PETRI_DO_DATA, 0, 0, 0);

  for (guint i = 0; i < key_count; i++)
    petri_switch_get_keys (&self->units[unit])[i] = petri_switch_get_key (code, self->bci, i + 1);
  for (guint i = 0; i <= case_count; i++)
    {
      guint target = petri_switch_get_target (code, self->bci, i);

      petri_translator_add_jump (
          self, unit, sizeof (PetriInstruction) + i * sizeof (gint32), target,
          self->profile != NULL ? petri_profile_get_switch (self->profile, self->bci) + i : NULL);
      petri_translator_reach (self, target, self->depth);
    }
  self->falls_through = FALSE;
}
