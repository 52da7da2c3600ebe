/* Works out which instruction pushed each operand of each instruction of a method. */
#pragma once

#include <petri/method.h>

/* The source of an operand that different paths push in different places. */
#define PETRI_UNKNOWN_SOURCE G_MAXUINT16

typedef struct PetriOperandSources PetriOperandSources;

PetriOperandSources *petri_operand_sources_new (PetriMethod *method);
void petri_operand_sources_free (PetriOperandSources *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriOperandSources, petri_operand_sources_free)

/* The instruction that pushed the slot @depth below the top of the stack, as it is before @bci. */
guint petri_operand_sources_get (const PetriOperandSources *self, guint bci, guint depth);

/* Whether some path to @bci may have assigned to @local. */
gboolean petri_operand_sources_is_assigned (const PetriOperandSources *self, guint bci,
                                            guint local);

/* How many slots the instruction at @bci pops. */
guint petri_instruction_count_operands (PetriMethod *method, guint bci);

/* The local variable that the instruction loads or stores, or -1. */
gint petri_instruction_get_local (const guint8 *instruction);
