/* The stubs that only this processor's own code calls. */
#pragma once

#include "runtime/stubs.h"

typedef struct
{
  /* Calls the C function in RAX, which may reach a safepoint and throw. */
  gconstpointer call_runtime;

  /* Sets the zero flag if the class whose id is in the scratch register is a subtype of the one
   * whose id is in the low half of the vector scratch register. */
  gconstpointer test_subtype;

  /* Goes on with an interface call that missed its first probe; see dispatch.h. */
  gconstpointer probe_interface;
} PetriX86Stubs;

extern PetriX86Stubs petri_x86_stubs;

/* NULL unless a stub starts at @address. */
const char *petri_stubs_get_name (gconstpointer address);

/* The starts of the locking stubs: each returns if the lock is thin, and otherwise goes on. */
void petri_emit_thin_lock (PetriAssembler *assembler);
void petri_emit_thin_unlock (PetriAssembler *assembler);
