/* What to compile, and when. */
#pragma once

#include "runtime/code.h"

#include <engine/interpreter.h>

void petri_policy_start (const PetriTier *first_limits);

/* As in PetriTier. */
void petri_policy_method_is_hot (PetriThread *thread, PetriProfile *profile);
gconstpointer petri_policy_loop_is_hot (PetriThread *thread, PetriProfile *profile, guint bci);

/* Gives the method's profile time to catch up before it is compiled again. */
void petri_policy_code_retired (const PetriCompiledCode *code);
