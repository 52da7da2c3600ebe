/* Stopping threads, all at once or one at a time.
 *
 * A thread that becomes running first clears is_safe and then reads poll_requested; whoever wants
 * it still first sets poll_requested and then reads is_safe. So at least one sees the other, and a
 * thread found safe cannot touch the heap without going through petri_thread_poll (). */
#include "lock.h"
#include "private.h"

#include <petri/events.h>

/* Threads stop, and some pauses end, in less time than sleeping and waking would take. */
#define SPIN_NANOSECONDS 20000
#define STOPPED_SPIN_NANOSECONDS 150000
#define YIELDS_BEFORE_SLEEPING 64

/* Becoming safe has no fence, so its signal may be missed; a sleep this long makes up for that. */
#define RECHECK_NANOSECONDS 200000

typedef enum
{
  HANDSHAKE_NONE,
  HANDSHAKE_PENDING,
  HANDSHAKE_CLAIMED,
} HandshakeState;

static PetriLock world_lock;
static __thread guint lock_depth;
static __thread guint stop_depth;

static guint32 is_stopping;
static guint32 sleepers;     /* threads asleep until the world resumes */
static guint32 arrivals;     /* rises when a thread does what was asked of it */
static guint32 is_listening; /* the asker is asleep on arrivals */

static PetriStall stop; /* the present one, if it is no pause */
static PetriMutatorFunc handshake_func;
static gpointer handshake_data;

void
petri_thread_signal_arrival (void)
{
  __atomic_add_fetch (&arrivals, 1, __ATOMIC_SEQ_CST);
  if (__atomic_load_n (&is_listening, __ATOMIC_SEQ_CST))
    petri_scheduler_wake (&arrivals, 1);
}

/* Calls @check on every thread until none of them sets the flag that it is given. */
static void
await_threads (PetriThreadFunc check)
{
  guint yields = petri_scheduler_is_deterministic () ? YIELDS_BEFORE_SLEEPING : 0;

  for (gint64 spin_end = petri_clock_get_deadline (SPIN_NANOSECONDS);;)
    {
      guint32 seen = __atomic_load_n (&arrivals, __ATOMIC_SEQ_CST);
      gboolean is_outstanding = FALSE;

      petri_threads_foreach (check, &is_outstanding);
      if (!is_outstanding)
        return;

      if (yields == 0 && petri_clock_now () < spin_end)
        petri_spin_relax ();
      else if (yields++ < YIELDS_BEFORE_SLEEPING)
        petri_scheduler_yield ();
      else
        {
          __atomic_store_n (&is_listening, TRUE, __ATOMIC_SEQ_CST);
          petri_scheduler_wait (&arrivals, seen, petri_clock_get_deadline (RECHECK_NANOSECONDS));
          __atomic_store_n (&is_listening, FALSE, __ATOMIC_RELAXED);
        }
    }
}

/* The thread's side. */

static gboolean
handshake_claim (PetriThreadRecord *record)
{
  guint32 expected = HANDSHAKE_PENDING;

  return __atomic_compare_exchange_n (&record->handshake, &expected, HANDSHAKE_CLAIMED, FALSE,
                                      __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

static void
thread_shake_hands (PetriThread *self)
{
  PetriThreadRecord *record = petri_thread_get_record (self);

  while (__atomic_load_n (&record->handshake, __ATOMIC_SEQ_CST) != HANDSHAKE_NONE)
    if (handshake_claim (record))
      {
        handshake_func (&self->mutator, handshake_data);
        __atomic_store_n (&record->handshake, HANDSHAKE_NONE, __ATOMIC_RELEASE);
        petri_thread_signal_arrival ();
      }
    else
      petri_scheduler_yield ();
}

static void
await_world (PetriSpinHistory *spins)
{
  if (petri_spin_is_hopeful (spins))
    {
      gint64 end = petri_clock_get_deadline (STOPPED_SPIN_NANOSECONDS);

      while (g_atomic_int_get (&is_stopping) && petri_clock_now () < end)
        petri_spin_relax ();
      petri_spin_record (spins, !g_atomic_int_get (&is_stopping));
    }
  __atomic_add_fetch (&sleepers, 1, __ATOMIC_SEQ_CST);
  while (__atomic_load_n (&is_stopping, __ATOMIC_SEQ_CST))
    petri_scheduler_wait (&is_stopping, TRUE, PETRI_FOREVER);
  __atomic_sub_fetch (&sleepers, 1, __ATOMIC_RELAXED);
}

/* A lock wakes only one of its sleepers, so a thread that may have been that one wakes another. */
static void
await_resumption (PetriThread *self)
{
  if (petri_thread_get_record (self)->awaited_word != NULL)
    petri_scheduler_wake (petri_thread_get_record (self)->awaited_word, 1);
  while (__atomic_load_n (&self->is_suspended, __ATOMIC_SEQ_CST))
    petri_scheduler_wait (&self->is_suspended, TRUE, PETRI_FOREVER);
}

void
petri_thread_obey_requests (PetriThread *self)
{
  for (;;)
    {
      __atomic_store_n (&self->poll_requested, self->has_faulted || self->async_exception,
                        __ATOMIC_SEQ_CST);
      thread_shake_hands (self);

      gboolean must_stop = __atomic_load_n (&is_stopping, __ATOMIC_SEQ_CST) && stop_depth == 0;
      if (!must_stop && (!__atomic_load_n (&self->is_suspended, __ATOMIC_SEQ_CST) || lock_depth))
        break;

      __atomic_store_n (&self->is_safe, TRUE, __ATOMIC_RELEASE);
      petri_thread_signal_arrival ();
      if (must_stop)
        await_world (&petri_thread_get_record (self)->stop_spins);
      else
        await_resumption (self);
      __atomic_store_n (&self->is_safe, FALSE, __ATOMIC_SEQ_CST);
    }
  /* Last, or a thread that wakes during a pause would move objects in it. */
  petri_thread_advance_stack (self);
}

void
petri_thread_poll (PetriThread *self)
{
  if (self->fuel < 0 && petri_scheduler_is_deterministic ())
    petri_thread_yield (self);
  else if (__atomic_load_n (&self->poll_requested, __ATOMIC_RELAXED))
    petri_thread_obey_requests (self);
}

/* The asker's side. */

void
petri_thread_set_suspended (PetriThread *thread, gboolean is_suspended)
{
  __atomic_store_n (&thread->is_suspended, is_suspended, __ATOMIC_SEQ_CST);
  __atomic_store_n (&thread->poll_requested, TRUE, __ATOMIC_SEQ_CST);
  petri_scheduler_wake (&thread->is_suspended, 1);
}

void
petri_world_lock (PetriThread *self)
{
  if (lock_depth++ > 0)
    return;
  petri_lock_acquire (&world_lock, self);

  /* A thread that was suspended while it waited must not keep the lock. */
  if (self != NULL && self->is_suspended)
    {
      petri_world_unlock ();
      petri_thread_obey_requests (self);
      petri_world_lock (self);
    }
}

void
petri_world_unlock (void)
{
  if (--lock_depth == 0)
    petri_lock_release (&world_lock);
}

gboolean
petri_world_is_stopped_by_me (void)
{
  return stop_depth > 0;
}

static void
request_stop (PetriThread *thread, gpointer self)
{
  if (thread != self)
    __atomic_store_n (&thread->poll_requested, TRUE, __ATOMIC_RELAXED);
}

static void
check_stopped (PetriThread *thread, gpointer is_outstanding)
{
  if (thread != petri_current_thread && !__atomic_load_n (&thread->is_safe, __ATOMIC_SEQ_CST))
    *(gboolean *) is_outstanding = TRUE;
}

void
petri_world_stop_threads (PetriThread *self)
{
  if (stop_depth++ > 0)
    return;
  __atomic_store_n (&is_stopping, TRUE, __ATOMIC_SEQ_CST);
  petri_threads_foreach (request_stop, self);
  __atomic_thread_fence (__ATOMIC_SEQ_CST);
  await_threads (check_stopped);
  while (petri_stacks_advance ())
    continue;
}

gint64
petri_world_resume_threads (void)
{
  if (--stop_depth > 0)
    return petri_clock_now ();

  __atomic_store_n (&is_stopping, FALSE, __ATOMIC_SEQ_CST);
  /* Read first: a woken thread may take this one's processor. */
  gint64 resumed = petri_clock_now ();
  if (__atomic_load_n (&sleepers, __ATOMIC_SEQ_CST) > 0)
    petri_scheduler_wake (&is_stopping, G_MAXUINT);
  return resumed;
}

void
petri_world_stop_for (PetriThread *self, const char *cause)
{
  petri_world_lock (self);
  if (stop_depth == 0)
    stop = (PetriStall){ cause, petri_clock_now () };
  petri_world_stop_threads (self);
}

void
petri_world_stop (PetriThread *self)
{
  petri_world_stop_for (self, "Inspection");
}

void
petri_world_resume (void)
{
  petri_world_resume_threads ();
  if (stop_depth == 0)
    petri_events_publish ((PetriEvent){ .kind = PETRI_EVENT_STOP, .stall = &stop });
  petri_world_unlock ();
}

static void
do_nothing (PetriMutator *mutator, gpointer data)
{
}

static void
request_handshake (PetriThread *thread, gpointer unused)
{
  PetriThreadRecord *record = petri_thread_get_record (thread);

  if (!record->is_mutator)
    return;
  __atomic_store_n (&record->handshake, HANDSHAKE_PENDING, __ATOMIC_SEQ_CST);
  __atomic_store_n (&thread->poll_requested, TRUE, __ATOMIC_SEQ_CST);
}

/* A safe thread may sleep for ever, so its part is done for it. */
static void
check_handshake (PetriThread *thread, gpointer is_outstanding)
{
  PetriThreadRecord *record = petri_thread_get_record (thread);

  if (__atomic_load_n (&thread->is_safe, __ATOMIC_SEQ_CST) && handshake_claim (record))
    {
      /* Even if it has woken since, it waits in thread_shake_hands () for this. */
      handshake_func (&thread->mutator, handshake_data);
      __atomic_store_n (&record->handshake, HANDSHAKE_NONE, __ATOMIC_RELEASE);
    }
  if (__atomic_load_n (&record->handshake, __ATOMIC_ACQUIRE) != HANDSHAKE_NONE)
    *(gboolean *) is_outstanding = TRUE;
}

void
petri_world_handshake (PetriMutatorFunc func, gpointer data)
{
  petri_world_lock (NULL);
  handshake_func = func ?: do_nothing;
  handshake_data = data;
  petri_threads_foreach (request_handshake, NULL);
  await_threads (check_handshake);
  petri_world_unlock ();
}
