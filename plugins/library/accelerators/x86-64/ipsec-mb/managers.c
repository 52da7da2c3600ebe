/* A manager takes 200 KB, so there is one for each processor in use, and not for each thread. */
#include "managers.h"

#include <petri/vm.h>
#include <processor.h>
#include <sched.h>

#define PLACES 256

static PetriManager managers[PLACES];

static void
start_manager (PetriManager *self)
{
  self->library = alloc_mb_mgr (0);
  if (self->library == NULL)
    petri_vm_fail ("cannot start IPsec-MB: %s", imb_get_strerror (imb_get_errno (NULL)));
  init_mb_mgr_auto (self->library, NULL);
  IMB_GHASH_PRE (self->library, self->hash_key, &self->hash_table);
}

/* Any place will do to start from, if the system cannot tell the processor. */
PetriManager *
petri_manager_take (void)
{
  guint place = (guint) sched_getcpu () % PLACES;

  while (__atomic_exchange_n (&managers[place].is_taken, TRUE, __ATOMIC_ACQUIRE))
    place = (place + 1) % PLACES;
  if (managers[place].library == NULL)
    start_manager (&managers[place]);
  return &managers[place];
}

void
petri_manager_give_back (PetriManager *self)
{
  __atomic_store_n (&self->is_taken, FALSE, __ATOMIC_RELEASE);
  petri_vectors_clear_upper_halves ();
}

/* Without these instructions the library has no code, and Java's is used. */
const PetriLeafMethod *
petri_accelerator_find_leaves (PetriClass *klass)
{
  if ((imb_get_feature_flags () & IMB_CPUFLAGS_SSE) != IMB_CPUFLAGS_SSE)
    return NULL;
  return petri_ghash_find_leaves (klass) ?: petri_chacha_find_leaves (klass) ?: petri_aes_find_leaves (klass);
}
