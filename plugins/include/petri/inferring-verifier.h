/* What the verifier asks of the class library. */
#pragma once

#include <petri/types.h>

/* Class files from before stack maps need type inference, which the class library publishes in the
 * registry under this name. */
#define PETRI_INFERRING_VERIFIER "inferring-verifier"
#define PETRI_INFERRING_VERIFIER_VERSION 1

typedef struct
{
  gboolean (*verify) (PetriThread *thread, PetriClass *klass);
} PetriInferringVerifier;
