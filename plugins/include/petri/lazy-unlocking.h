/* What an engine publishes if its code may keep an object locked after its last use, so as to lock
 * it again without an atomic instruction. Such a lock is released at the thread's next poll. */
#pragma once

#include <petri/registry.h>
#include <petri/thread.h>

#define PETRI_LAZY_UNLOCKING "lazy-unlocking"

typedef struct
{
  void (*revoke) (PetriRef object);
} PetriLazyUnlocking;

/* Whoever is about to sleep until @object is unlocked must call this. No safepoint. */
static inline void
petri_lazy_unlocking_revoke (PetriRef object)
{
  const PetriLazyUnlocking *engine = petri_registry_find_published (PETRI_LAZY_UNLOCKING, 1);

  if (engine != NULL)
    engine->revoke (object);
}
