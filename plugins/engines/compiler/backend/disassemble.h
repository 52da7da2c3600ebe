/* Machine code as text. */
#pragma once

#include "backend/backend.h"

/* Appends a line for each instruction, with the back end's @notes among them. */
void petri_disassemble (const PetriCompiledCode *code, GArray *notes, GString *text);
