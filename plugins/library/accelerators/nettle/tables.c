/* The entry point of the ciphers and digests. */
#include "tables.h"

const PetriLeafMethod *
petri_accelerator_find_leaves (PetriClass *klass)
{
  return petri_digest_find_leaves (klass)
             ?: petri_ghash_find_leaves (klass) ?: petri_aes_find_leaves (klass);
}
