/* Starts the parts of this folder. */
#include "libverify.h"
#include "loaders.h"

#include <petri/registry.h>

gboolean
petri_loader_support_start (GError **error)
{
  petri_registry_publish (PETRI_INFERRING_VERIFIER, PETRI_INFERRING_VERIFIER_VERSION,
                          &petri_libverify);
  return TRUE;
}

gboolean
petri_loader_support_finish (PetriThread *thread)
{
  return TRUE;
}
