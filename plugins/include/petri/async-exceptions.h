/* Exceptions that one thread makes another throw, as Thread.stop () does. */
#pragma once

#include <petri/thread.h>

/* With the world stopped, unless @target is the caller. It throws at its next poll. */
static inline void
petri_thread_send_exception (PetriThread *target, PetriRef exception)
{
  target->async_exception = exception;
  target->poll_requested = TRUE;
}

/* Makes the exception that the thread was sent pending. Returns whether it had one. */
static inline gboolean
petri_throw_async (PetriThread *thread)
{
  if (G_LIKELY (thread->async_exception == PETRI_NULL))
    return FALSE;
  thread->exception = thread->async_exception;
  thread->async_exception = PETRI_NULL;
  return TRUE;
}
