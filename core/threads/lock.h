/* A lock that may be held across waits and safepoints. Zero is unlocked. */
#pragma once

#include <petri/monitor.h>

static inline gboolean
petri_lock_try (PetriLock *self)
{
  guint32 expected = PETRI_LOCK_FREE;

  return __atomic_compare_exchange_n (&self->state, &expected, PETRI_LOCK_HELD, FALSE,
                                      __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

/* @thread is safe while it waits; it is NULL for a caller that is no running Java thread. */
static inline void
petri_lock_acquire (PetriLock *self, PetriThread *thread)
{
  if (petri_lock_try (self))
    return;

  if (thread != NULL)
    petri_thread_become_safe (thread);
  while (__atomic_exchange_n (&self->state, PETRI_LOCK_CONTENDED, __ATOMIC_ACQUIRE)
         != PETRI_LOCK_FREE)
    petri_scheduler_wait (&self->state, PETRI_LOCK_CONTENDED, PETRI_FOREVER);
  if (thread != NULL)
    petri_thread_become_running (thread);
}

/* Returns whether it was contended. */
static inline gboolean
petri_lock_release (PetriLock *self)
{
  if (__atomic_exchange_n (&self->state, PETRI_LOCK_FREE, __ATOMIC_ACQ_REL) != PETRI_LOCK_CONTENDED)
    return FALSE;
  petri_scheduler_wake (&self->state, 1);
  return TRUE;
}
