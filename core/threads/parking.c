/* The ways in which a Java thread sleeps, and is woken. */
#include "private.h"

#include <petri/monitor.h>

/* About what it costs to sleep and be woken. */
#define SPIN_NANOSECONDS 20000

void
petri_thread_wait (PetriThread *self, const guint32 *word, guint32 expected, gint64 deadline)
{
  petri_thread_get_record (self)->awaited_word = word;
  petri_thread_become_safe (self);
  petri_scheduler_wait (word, expected, deadline);
  petri_thread_become_running (self);
  petri_thread_get_record (self)->awaited_word = NULL;
}

void
petri_thread_yield (PetriThread *self)
{
  petri_thread_become_safe (self);
  petri_scheduler_yield ();
  petri_thread_become_running (self);
}

void
petri_thread_set_activity (PetriThread *self, PetriActivity activity)
{
  if (activity != self->activity && activity != PETRI_ACTIVITY_RUNNABLE)
    ++*(activity == PETRI_ACTIVITY_BLOCKED ? &self->blocked_count : &self->waited_count);
  self->activity = activity;
  if (self->object != PETRI_NULL)
    petri_vm.library->activity_changed (self);
}

static gboolean
thread_is_interrupted (PetriThread *self)
{
  return self->object != PETRI_NULL && petri_vm.library->is_interrupted (self);
}

/* Threads that hand work to and fro need not sleep at all. */
static gboolean
spin_until (PetriThread *self, gint64 deadline, const guint32 *has_ended)
{
  gint64 end = MIN (deadline, petri_clock_now () + SPIN_NANOSECONDS);

  while (!__atomic_load_n (has_ended, __ATOMIC_RELAXED))
    {
      if (petri_clock_now () >= end || __atomic_load_n (&self->poll_requested, __ATOMIC_RELAXED))
        return FALSE;
      petri_spin_relax ();
    }
  return TRUE;
}

gboolean
petri_thread_doze (PetriThread *self, PetriActivity activity, gint64 deadline,
                   const guint32 *has_ended)
{
  PetriThreadRecord *record = petri_thread_get_record (self);
  PetriActivity former = self->activity;
  gboolean is_interrupted = FALSE;

  petri_thread_set_activity (self, activity);
  if (activity != PETRI_ACTIVITY_SLEEPING && !__atomic_load_n (has_ended, __ATOMIC_RELAXED)
      && petri_spin_is_hopeful (&record->wait_spins))
    petri_spin_record (&record->wait_spins, spin_until (self, deadline, has_ended));
  __atomic_store_n (&record->is_asleep, TRUE, __ATOMIC_SEQ_CST);
  for (;;)
    {
      guint32 seen = __atomic_load_n (&record->wakeups, __ATOMIC_SEQ_CST);

      if (__atomic_load_n (has_ended, __ATOMIC_SEQ_CST))
        break;
      is_interrupted = thread_is_interrupted (self);
      if (is_interrupted || (deadline != PETRI_FOREVER && petri_clock_now () >= deadline))
        break;
      petri_thread_wait (self, &record->wakeups, seen, deadline);
    }
  __atomic_store_n (&record->is_asleep, FALSE, __ATOMIC_RELAXED);
  petri_thread_set_activity (self, former);
  return !is_interrupted;
}

void
petri_thread_rouse (PetriThread *thread)
{
  PetriThreadRecord *record = petri_thread_get_record (thread);

  __atomic_add_fetch (&record->wakeups, 1, __ATOMIC_SEQ_CST);
  if (__atomic_load_n (&record->is_asleep, __ATOMIC_SEQ_CST))
    petri_scheduler_wake (&record->wakeups, 1);
}

gboolean
petri_thread_sleep (PetriThread *self, gint64 deadline)
{
  static const guint32 never = FALSE;

  return petri_thread_doze (self, PETRI_ACTIVITY_SLEEPING, deadline, &never);
}

void
petri_thread_park (PetriThread *self, gint64 deadline)
{
  PetriThreadRecord *record = petri_thread_get_record (self);

  if (__atomic_exchange_n (&record->permit, FALSE, __ATOMIC_SEQ_CST))
    return;
  petri_thread_doze (
      self, deadline == PETRI_FOREVER ? PETRI_ACTIVITY_PARKED : PETRI_ACTIVITY_TIMED_PARKED,
      deadline, &record->permit);
  __atomic_store_n (&record->permit, FALSE, __ATOMIC_SEQ_CST);
}

void
petri_thread_unpark (PetriThread *thread)
{
  if (!__atomic_exchange_n (&petri_thread_get_record (thread)->permit, TRUE, __ATOMIC_SEQ_CST))
    petri_thread_rouse (thread);
}

void
petri_thread_interrupt (PetriThread *thread)
{
  __atomic_store_n (&petri_thread_get_record (thread)->permit, TRUE, __ATOMIC_SEQ_CST);
  petri_thread_rouse (thread);
}
