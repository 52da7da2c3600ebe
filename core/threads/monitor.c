/* Locking, waiting and notifying. An uncontended lock is two bits in the header and an entry on its
 * owner's lock stack. Contention, waiting or a full lock stack inflates it into a monitor. */
#include "monitor-table.h"
#include "private.h"

#include <petri/monitor.h>
#include <string.h>

/* Most locks are held for less time than sleeping and waking would take. */
#define SPIN_NANOSECONDS 20000

/* The bounds on the time between two looks at a lock. */
#define SHORTEST_BACKOFF 100
#define LONGEST_BACKOFF 50000

/* Meeting a held lock again this soon costs more than running beside its owner gains. */
#define HOT_NANOSECONDS 1500

typedef struct
{
  GList link;
  PetriThread *thread;
  guint32 is_notified;
} Waiter;

const PetriMonitorListener *petri_monitor_listener;
void (*petri_monitor_tracer) (PetriThread *thread, PetriMonitorStep step, PetriRef object);

/* The lock stack. */

static guint
lock_stack_count (const PetriThread *thread, PetriRef object)
{
  guint holds = 0;

  for (guint i = 0; i < thread->lock_count; i++)
    holds += thread->locks[i] == object;
  return holds;
}

/* Takes off up to @limit entries for @object, and returns how many. */
static guint
lock_stack_remove (PetriThread *thread, PetriRef object, guint limit)
{
  guint removed = 0;

  for (guint i = 0; i < thread->lock_count; i++)
    if (thread->locks[i] == object && removed < limit)
      removed++;
    else
      thread->locks[i - removed] = thread->locks[i];
  thread->lock_count -= removed;
  return removed;
}

/* Adds a hold beside those that @thread has on @object; FALSE if it has none. */
static gboolean
lock_stack_repeat (PetriThread *thread, PetriRef object)
{
  for (guint i = thread->lock_count; i-- > 0;)
    if (thread->locks[i] == object)
      {
        memmove (&thread->locks[i + 1], &thread->locks[i],
                 (thread->lock_count++ - i) * sizeof (PetriRef));
        return TRUE;
      }
  return FALSE;
}

/* Inflated monitors. */

static void
monitor_own (PetriMonitor *self, PetriThread *thread, guint64 holds)
{
  self->owner = thread;
  self->holds = holds;
  self->next_owned = thread->monitors;
  thread->monitors = self;
}

/* The monitor of @object, with the holds of @thread moved into it from the lock stack. */
static PetriMonitor *
inflate_for (PetriThread *thread, PetriRef object)
{
  PetriMonitor *monitor = petri_monitor_inflate (object);
  guint holds = lock_stack_remove (thread, object, G_MAXUINT);

  if (holds > 0)
    monitor_own (monitor, thread, holds);
  return monitor;
}

/* Looking seldom at a hot lock leaves its cache line with the owner, who then gets more done. */
static gboolean
spin_for_lock (PetriMonitor *self, PetriThreadRecord *record)
{
  gint64 now = petri_clock_now ();
  gint64 end = now + SPIN_NANOSECONDS;
  gboolean is_hot = now - record->last_spin_end < HOT_NANOSECONDS;

  record->backoff = CLAMP (is_hot ? 2 * record->backoff : record->backoff * 3 / 4, SHORTEST_BACKOFF,
                           LONGEST_BACKOFF);
  for (gint64 look = now + record->backoff; now < end; look = now + record->backoff)
    {
      for (; now < look; now = petri_clock_now ())
        {
          if (__atomic_load_n (&record->thread.poll_requested, __ATOMIC_RELAXED))
            return FALSE;
          petri_spin_relax ();
        }
      record->last_spin_end = now;
      if (__atomic_load_n (&self->lock.state, __ATOMIC_RELAXED) == PETRI_LOCK_FREE
          && petri_lock_try (&self->lock))
        return TRUE;
    }
  return FALSE;
}

static void
monitor_trace (const PetriMonitor *self, PetriThread *thread, PetriMonitorStep step)
{
  if (petri_monitor_tracer != NULL)
    petri_monitor_tracer (thread, step, self->object);
}

static void
monitor_block (PetriMonitor *self, PetriThread *thread, guint64 holds)
{
  __atomic_add_fetch (&self->blocked_count, 1, __ATOMIC_RELAXED);
  thread->awaited = self->object;
  petri_thread_set_activity (thread, PETRI_ACTIVITY_BLOCKED);
  monitor_trace (self, thread, PETRI_MONITOR_BLOCKING);

  /* The lock is taken only while running, so a stopped world knows every owner. */
  while (__atomic_exchange_n (&self->lock.state, PETRI_LOCK_CONTENDED, __ATOMIC_ACQUIRE)
         != PETRI_LOCK_FREE)
    petri_thread_wait (thread, &self->lock.state, PETRI_LOCK_CONTENDED, PETRI_FOREVER);

  petri_thread_set_activity (thread, PETRI_ACTIVITY_RUNNABLE);
  thread->awaited = PETRI_NULL;
  __atomic_sub_fetch (&self->blocked_count, 1, __ATOMIC_RELAXED);
  monitor_own (self, thread, holds);
  monitor_trace (self, thread, PETRI_MONITOR_UNBLOCKED);
}

static gboolean
monitor_try (PetriMonitor *self, PetriThread *thread)
{
  PetriThreadRecord *record = petri_thread_get_record (thread);
  gboolean is_acquired = petri_lock_try (&self->lock);

  if (!is_acquired && petri_spin_is_hopeful (&record->lock_spins))
    {
      is_acquired = spin_for_lock (self, record);
      petri_spin_record (&record->lock_spins, is_acquired);
    }
  return is_acquired;
}

static void
monitor_release (PetriMonitor *self)
{
  PetriMonitor **link = &self->owner->monitors;

  while (*link != self)
    link = &(*link)->next_owned;
  *link = self->next_owned;
  self->owner = NULL;
  if (petri_lock_release (&self->lock) && petri_monitor_listener != NULL)
    petri_monitor_listener->released (self->object);
}

/* The public operations. */

static gboolean
is_inflated (PetriRef object)
{
  return petri_object_get_lock_bits (petri_ref_get_object (object)) == PETRI_HEADER_INFLATED;
}

static gboolean
enter_thin (PetriThread *thread, PetriRef object)
{
  if (thread->lock_count == PETRI_LOCK_STACK_SIZE)
    return FALSE;
  if (!petri_object_change_lock_bits (petri_ref_get_object (object), PETRI_HEADER_UNLOCKED,
                                      PETRI_HEADER_THIN_LOCKED))
    return lock_stack_repeat (thread, object);
  thread->locks[thread->lock_count++] = object;
  return TRUE;
}

gboolean
petri_monitor_try_enter (PetriThread *thread, PetriRef object)
{
  if (!is_inflated (object) && enter_thin (thread, object))
    return TRUE;

  PetriMonitor *monitor = inflate_for (thread, object);
  if (monitor->owner == thread)
    monitor->holds++;
  else if (monitor_try (monitor, thread))
    monitor_own (monitor, thread, 1);
  else
    return FALSE;
  return TRUE;
}

void
petri_monitor_await (PetriThread *thread, PetriRef object)
{
  monitor_block (petri_monitor_inflate (object), thread, 1);
}

void
petri_monitor_enter (PetriThread *thread, PetriRef object)
{
  if (!petri_monitor_try_enter (thread, object))
    petri_monitor_await (thread, object);
}

gboolean
petri_monitor_exit (PetriThread *thread, PetriRef object)
{
  if (!is_inflated (object))
    {
      guint holds = lock_stack_count (thread, object);

      if (holds == 0)
        return FALSE;
      if (holds > 1
          || petri_object_change_lock_bits (petri_ref_get_object (object), PETRI_HEADER_THIN_LOCKED,
                                            PETRI_HEADER_UNLOCKED))
        return lock_stack_remove (thread, object, 1) == 1;
    }

  PetriMonitor *monitor = inflate_for (thread, object);
  if (monitor->owner != thread)
    return FALSE;
  if (--monitor->holds == 0)
    monitor_release (monitor);
  return TRUE;
}

gboolean
petri_monitor_is_held (PetriThread *thread, PetriRef object)
{
  return lock_stack_count (thread, object) > 0
         || (is_inflated (object) && petri_monitor_inflate (object)->owner == thread);
}

PetriWaitResult
petri_monitor_wait (PetriThread *thread, PetriRef object, gint64 deadline)
{
  if (!petri_monitor_is_held (thread, object))
    return PETRI_WAIT_NOT_OWNER;
  if (petri_vm.library->is_interrupted (thread))
    return PETRI_WAIT_INTERRUPTED;

  PetriMonitor *monitor = inflate_for (thread, object);
  guint64 holds = monitor->holds;
  Waiter waiter = { .link.data = &waiter, .thread = thread };

  g_queue_push_tail_link (&monitor->waiters, &waiter.link);
  monitor->waiting_count++;
  thread->awaited = object;
  monitor_release (monitor);

  gboolean is_interrupted = !petri_thread_doze (
      thread, deadline == PETRI_FOREVER ? PETRI_ACTIVITY_WAITING : PETRI_ACTIVITY_TIMED_WAITING,
      deadline, &waiter.is_notified);
  gboolean is_woken = waiter.is_notified || is_interrupted;

  monitor_trace (monitor, thread, is_woken ? PETRI_MONITOR_WOKEN : PETRI_MONITOR_TIMED_OUT);
  if (monitor_try (monitor, thread))
    monitor_own (monitor, thread, holds);
  else
    monitor_block (monitor, thread, holds);
  thread->awaited = PETRI_NULL;
  monitor->waiting_count--;

  /* A notification wins over an interrupt, or it would be lost. */
  if (waiter.is_notified)
    return PETRI_WAIT_DONE;
  g_queue_unlink (&monitor->waiters, &waiter.link);
  return is_interrupted ? PETRI_WAIT_INTERRUPTED : PETRI_WAIT_DONE;
}

gboolean
petri_monitor_notify (PetriThread *thread, PetriRef object, gboolean all)
{
  if (!petri_monitor_is_held (thread, object))
    return FALSE;

  GQueue *waiters = is_inflated (object) ? &inflate_for (thread, object)->waiters : &(GQueue){};
  if (petri_monitor_listener != NULL
      && petri_monitor_listener->notify (object, all, waiters->length > 0) && !all)
    return TRUE;
  for (GList *link; (link = g_queue_pop_head_link (waiters)) != NULL;)
    {
      Waiter *waiter = link->data;

      __atomic_store_n (&waiter->is_notified, TRUE, __ATOMIC_SEQ_CST);
      petri_thread_rouse (waiter->thread);
      if (!all)
        break;
    }
  return TRUE;
}

/* Questions about owners. */

typedef struct
{
  PetriThread *thread;
  PetriRef object;
} Search;

static void
note_if_owner (PetriThread *thread, gpointer data)
{
  Search *search = data;

  if (petri_monitor_is_held (thread, search->object))
    search->thread = thread;
}

PetriThread *
petri_monitor_get_owner (PetriRef object)
{
  Search search = { .object = object };

  petri_threads_foreach_stopped (note_if_owner, &search);
  return search.thread;
}

/* Holds that change threads. */

void
petri_monitors_disown (PetriThread *thread)
{
  for (PetriMonitor *monitor = thread->monitors; monitor != NULL; monitor = monitor->next_owned)
    monitor->owner = NULL;
  thread->monitors = NULL;
  thread->lock_count = 0;
}

void
petri_monitor_adopt (PetriThread *thread, PetriRef object, guint64 holds)
{
  if (thread->lock_count + holds > PETRI_LOCK_STACK_SIZE)
    return monitor_own (petri_monitor_inflate (object), thread, holds);
  while (holds-- > 0)
    thread->locks[thread->lock_count++] = object;
}

gboolean
petri_monitor_watch (PetriRef object)
{
  guint32 state = PETRI_LOCK_HELD;

  __atomic_compare_exchange_n (&petri_monitor_inflate (object)->lock.state, &state,
                               PETRI_LOCK_CONTENDED, FALSE, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  return state != PETRI_LOCK_FREE;
}

void
petri_monitors_release_all (PetriThread *thread)
{
  while (thread->lock_count > 0)
    petri_monitor_exit (thread, thread->locks[thread->lock_count - 1]);
  while (thread->monitors != NULL)
    monitor_release (thread->monitors);
}
