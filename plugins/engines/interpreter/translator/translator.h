/* The state of one translation from bytecode to the register form.
 *
 * The translator runs the operand stack in its head. A load or a constant emits nothing: the stack
 * remembers where the value is, and the instruction that uses it names that place. Wherever a jump
 * lands, each operand is in its own slot. */
#pragma once

#include "translation.h"

#pragma GCC visibility push(hidden)

typedef enum __attribute__ ((packed))
{
  PETRI_OPERAND_IN_SLOT, /* its own, a local's, or that of an operand beneath it */
  PETRI_OPERAND_CONSTANT,
  PETRI_OPERAND_PADDING, /* the second half of a long or double */
} PetriOperandKind;

typedef struct
{
  PetriOperandKind kind;
  guint8 is_reference; /* FALSE also when it is not known */
  guint16 slot;
  gint64 constant;
} PetriStackOperand;

enum
{
  PETRI_LABEL_STARTS_BLOCK = 1 << 0,
  PETRI_LABEL_STARTS_LOOP = 1 << 1,
  PETRI_LABEL_REACHED = 1 << 2, /* its depth is known */
  PETRI_LABEL_TRANSLATED = 1 << 3,
};

typedef struct
{
  guint32 unit;
  guint16 depth;
  guint8 flags;
} PetriLabel;

/* A jump whose distance is filled in at the end. */
typedef struct
{
  guint32 unit;           /* of the jumping instruction */
  guint32 offset;         /* of the distance, in bytes from the instruction */
  guint32 target;         /* a bci */
  const guint32 *counter; /* in the profile, or NULL */
} PetriJump;

typedef struct PetriSubroutines PetriSubroutines;

typedef struct
{
  PetriMethod *method;
  const PetriCode *code;
  PetriTranslationKind kind;
  PetriProfile *profile; /* NULL in a quick translation */
  const PetriLeafMethod *leaf;
  gboolean is_counted;           /* a compiler is listening, and may take this method */
  PetriSubroutines *subroutines; /* NULL unless it has a jsr */

  guint bci;
  guint next_bci; /* past whatever has been fused with the bytecode at bci */
  gboolean falls_through;

  PetriLabel *labels;   /* by bci */
  guint waiting_labels; /* reached, and not yet translated */

  PetriJump *jumps;
  guint jump_count;
  guint jump_capacity;

  PetriStackOperand *stack;
  guint depth;
  guint deepest;
  guint stack_base;

  guint local_count;
  guint16 *local_numbers; /* by local, if so many are declared that they must be packed */
  guint renumbered_count;

  PetriInstruction *units;
  PetriSite *sites;
  guint unit_count;
  guint unit_capacity;
} PetriTranslator;

/* Emitting: emit.c. An instruction's address is good until the next is emitted. */

void petri_translator_grow (PetriTranslator *self);

static inline PetriInstruction *
petri_emit (PetriTranslator *self, PetriOperation operation, guint a, guint b, gint32 immediate)
{
  if (G_UNLIKELY (self->unit_count == self->unit_capacity))
    petri_translator_grow (self);

  PetriInstruction *instruction = &self->units[self->unit_count];
  self->sites[self->unit_count++] = (PetriSite){ (guint16) self->bci, operation };
  *instruction = (PetriInstruction){
    .handler = petri_handlers[operation], .a = (guint16) a, .b = (guint16) b, .immediate = immediate
  };
  return instruction;
}

static inline void
petri_emit_unresolved (PetriTranslator *self, PetriOperation operation, guint a, guint b)
{
  petri_emit (self, operation, a, b, 0)->handler = petri_handlers[PETRI_DO_RESOLVE];
}

/* Notes that @bci is entered with @depth slots on the stack. */
void petri_translator_reach (PetriTranslator *self, guint bci, guint depth);

/* Makes the distance at @offset in the instruction at @unit lead to @target, by way of @counter
 * unless that is NULL. Reaching @target is left to the caller. */
void petri_translator_add_jump (PetriTranslator *self, guint unit, gsize offset, guint target,
                                const guint32 *counter);
void petri_translator_link_jumps (PetriTranslator *self);

void petri_emit_jump (PetriTranslator *self, PetriOperation operation, guint a, guint b,
                      guint target, const guint32 *counter);

/* Profiles the class of the object in @slot, if this translation profiles. */
void petri_emit_class_count (PetriTranslator *self, guint slot);

/* Whether the next bytecode can be reached only from this one. */
static inline gboolean
petri_translator_can_fuse (const PetriTranslator *self)
{
  return self->labels[self->next_bci].flags == 0;
}

/* The operand stack: operands.c. */

/* In a method with subroutines, references and other values get separate slots, so that a slot's
 * type never depends on who called the subroutine. */
static inline guint
petri_translator_get_local_slot (PetriTranslator *self, guint local, PetriType type)
{
  if (G_UNLIKELY (local >= PETRI_FIRST_WIDE_LOCAL) && self->local_numbers != NULL)
    {
      if (self->local_numbers[local] == 0)
        self->local_numbers[local] = (guint16) (PETRI_FIRST_WIDE_LOCAL + self->renumbered_count++);
      local = self->local_numbers[local];
    }
  if (G_UNLIKELY (self->subroutines != NULL) && type != PETRI_TYPE_REFERENCE)
    return self->local_count + 1 + local;
  return local;
}

void petri_stack_reset (PetriTranslator *self, guint depth);
void petri_stack_push_local (PetriTranslator *self, guint local, PetriType type);
void petri_stack_push_constant (PetriTranslator *self, gint64 constant, PetriType type);

/* Returns the slot for an instruction's result: a local's, if the next bytecode stores it there. */
guint petri_stack_push_result (PetriTranslator *self, PetriType type);

/* Returns the slot that holds the operand. */
guint petri_stack_pop (PetriTranslator *self, PetriType type);

/* Pops the operand only if it is a constant from @lowest to @highest. */
gboolean petri_stack_pop_constant (PetriTranslator *self, PetriType type, gint32 lowest,
                                   gint32 highest, gint32 *constant);

void petri_stack_pop_into (PetriTranslator *self, PetriType type, guint slot);
void petri_stack_discard (PetriTranslator *self, guint count);

/* Copies the top @count slots to beneath the @skipped ones under them. */
void petri_stack_duplicate (PetriTranslator *self, guint count, guint skipped);

/* Copies out the operands that are still in the local at @slot, before it changes. */
void petri_stack_release_slot (PetriTranslator *self, guint slot);

/* Puts each operand in its own slot. */
void petri_stack_flush (PetriTranslator *self);

/* Following return addresses: subroutines.c. */

PetriSubroutines *petri_subroutines_new (const PetriCode *code);
void petri_subroutines_free (PetriSubroutines *self);
void petri_subroutines_note_copy (PetriSubroutines *self, guint from_slot, guint to_slot);
void petri_subroutines_reach_block (PetriSubroutines *self, guint bci);
void petri_subroutines_start_block (PetriSubroutines *self, guint bci);

/* The bytecodes, by subject. Each translates the one at self->bci. */

void petri_translate_bytecode (PetriTranslator *self);

void petri_translate_branch (PetriTranslator *self, guint8 opcode);
gboolean petri_translate_comparison_and_branch (PetriTranslator *self, guint8 opcode);

void petri_translate_switch (PetriTranslator *self, guint8 opcode);
void petri_translate_jsr (PetriTranslator *self);
void petri_translate_ret (PetriTranslator *self, guint local);

void petri_translate_constant (PetriTranslator *self, guint index);
void petri_translate_field (PetriTranslator *self, guint8 opcode);
void petri_translate_call (PetriTranslator *self, guint8 opcode);
void petri_translate_class_use (PetriTranslator *self, guint8 opcode);

/* Ends the block by jumping where the goto at @bci does. */
void petri_emit_goto (PetriTranslator *self, PetriOperation operation, guint a, guint b, guint bci);

/* Leaves the method, with the result in @slot. */
void petri_emit_return (PetriTranslator *self, guint slot);

#pragma GCC visibility pop
