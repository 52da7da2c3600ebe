/* Starts the parts of this folder. */
#include "libverify.h"
#include "loaders.h"
#include "policies.h"
#include "watching.h"

#include <petri/registry.h>

gboolean
petri_loader_support_start (GError **error)
{
  petri_registry_publish (PETRI_INFERRING_VERIFIER, PETRI_INFERRING_VERIFIER_VERSION,
                          &petri_libverify);
  petri_watching_start ();
  return petri_policies_start (error);
}

gboolean
petri_loader_support_finish (PetriThread *thread)
{
  return petri_policies_install (thread);
}
