/* Making and dropping frames, and telling debuggers where they are. */
#pragma once

#include "x86-64/assembler.h"

void petri_emit_frame_open (PetriAssembler *assembler, guint size);
void petri_emit_frame_close (PetriAssembler *assembler, guint size);

/* Pushes the frame pointer and points it there, as the next link of its chain. */
void petri_emit_frame_link (PetriAssembler *assembler);

/* Each of these states a rule that holds from here on, in the order of the addresses. */

/* The return address is @depth bytes above the stack pointer, or above another register. */
void petri_note_depth (PetriAssembler *assembler, guint depth);
void petri_note_depth_from (PetriAssembler *assembler, PetriRegister base, guint depth);

/* It is @depth bytes above the address that is on top of the stack. */
void petri_note_indirect_depth (PetriAssembler *assembler, guint depth);

/* The caller's value of a register is @depth bytes below the return address. */
void petri_note_saved (PetriAssembler *assembler, PetriRegister number, guint depth);

/* The stack pointer is the caller's, and the return address is in its first slot. */
void petri_note_patched_return (PetriAssembler *assembler);
void petri_note_usual_return (PetriAssembler *assembler);
