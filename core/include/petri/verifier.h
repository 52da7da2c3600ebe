/* The verifier interface: the checks that an untrusted class must pass. It may change with core. */
#pragma once

#include <petri/loader.h>

typedef struct
{
  /* Checks a class file of a supported version before core parses it. @name is for messages. */
  gboolean (*check_format) (PetriThread *thread, PetriBytes file, const char *name);

  /* Checks the bytecode of a loaded class, whose supertypes are linked. Several threads may be
   * verifying the one class. */
  gboolean (*verify) (PetriThread *thread, PetriClass *klass);
} PetriVerifier;
