/* Agents' own monitors. Any thread may use one, in any phase and even during a pause, so only
 * waiting changes the thread's state. */
#include "facts.h"
#include "natives/thread.h"
#include <petri/monitor.h>
#include <pthread.h>

#define MAGIC 0x7a3e0a17

typedef struct
{
  guint32 magic;
  guint32 state;   /* a PetriLockState */
  pthread_t owner; /* 0 for none */
  guint holds;
  GQueue waiters; /* only the owner touches this */
} RawMonitor;

typedef struct
{
  GList link;
  PetriThread *thread; /* NULL if it cannot be interrupted */
  guint32 is_notified;
} Waiter;

/* The caller, unless it is not attached, or is in a callback of a pause or of a walk of the heap.
 */
static PetriThread *
get_safe_thread (void)
{
  PetriThread *thread = petri_current_thread;

  return thread != NULL && thread->is_safe ? thread : NULL;
}

static gboolean
is_own (const RawMonitor *self)
{
  return __atomic_load_n (&self->owner, __ATOMIC_RELAXED) == pthread_self ();
}

static void
release (RawMonitor *self)
{
  __atomic_store_n (&self->owner, 0, __ATOMIC_RELAXED);
  if (__atomic_exchange_n (&self->state, PETRI_LOCK_FREE, __ATOMIC_RELEASE) == PETRI_LOCK_CONTENDED)
    petri_scheduler_wake (&self->state, 1);
}

static void
lock (RawMonitor *self)
{
  if (!g_atomic_int_compare_and_exchange (&self->state, PETRI_LOCK_FREE, PETRI_LOCK_HELD))
    while (__atomic_exchange_n (&self->state, PETRI_LOCK_CONTENDED, __ATOMIC_ACQUIRE)
           != PETRI_LOCK_FREE)
      petri_scheduler_wait (&self->state, PETRI_LOCK_CONTENDED, PETRI_FOREVER);
}

/* Debuggers count on a suspended thread's taking no monitor. */
static void
acquire (RawMonitor *self, guint holds)
{
  PetriThread *thread = get_safe_thread ();

  for (lock (self); thread != NULL && g_atomic_int_get (&thread->is_suspended); lock (self))
    {
      release (self);
      petri_entry_begin ();
      petri_thread_become_safe (thread);
    }
  __atomic_store_n (&self->owner, pthread_self (), __ATOMIC_RELAXED);
  self->holds = holds;
}

#define CHECK_MONITOR(monitor, phases)     \
  PETRI_JVMTI_CHECK (self, phases);        \
  RawMonitor *monitor = (RawMonitor *) id; \
  PETRI_JVMTI_REQUIRE ((monitor) != NULL && (monitor)->magic == MAGIC, INVALID_MONITOR)

#define CHECK_OWN_MONITOR(monitor)          \
  CHECK_MONITOR (monitor, PETRI_PHASE_ANY); \
  PETRI_JVMTI_REQUIRE (is_own (monitor), NOT_MONITOR_OWNER)

static jvmtiError
create_raw_monitor (jvmtiEnv *env, const char *name, jrawMonitorID *id)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_ONLOAD | PETRI_PHASE_LIVE);
  PETRI_JVMTI_REQUIRE (name != NULL, NULL_POINTER);
  PETRI_JVMTI_ANSWER (id, g_memdup2 (&(RawMonitor){ MAGIC }, sizeof (RawMonitor)));
}

static jvmtiError
destroy_raw_monitor (jvmtiEnv *env, jrawMonitorID id)
{
  CHECK_MONITOR (monitor, PETRI_PHASE_ONLOAD | PETRI_PHASE_LIVE);
  PETRI_JVMTI_REQUIRE (is_own (monitor) || g_atomic_int_get (&monitor->state) == PETRI_LOCK_FREE,
                       NOT_MONITOR_OWNER);
  g_atomic_int_set (&monitor->magic, 0);
  g_free (monitor);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
raw_monitor_enter (jvmtiEnv *env, jrawMonitorID id)
{
  CHECK_MONITOR (monitor, PETRI_PHASE_ANY);
  if (is_own (monitor))
    monitor->holds++;
  else
    acquire (monitor, 1);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
raw_monitor_exit (jvmtiEnv *env, jrawMonitorID id)
{
  CHECK_OWN_MONITOR (monitor);
  if (--monitor->holds == 0)
    release (monitor);
  return JVMTI_ERROR_NONE;
}

/* Returns FALSE, having cleared it, for an interrupt. */
static gboolean
await_notification (Waiter *waiter, gint64 deadline)
{
  static PetriKnownField interrupted = { "java/lang/Thread", "interrupted" };

  if (waiter->thread == NULL)
    {
      while (!g_atomic_int_get (&waiter->is_notified) && petri_clock_now () < deadline)
        petri_scheduler_wait (&waiter->is_notified, FALSE, deadline);
      return TRUE;
    }

  PETRI_ENTER (thread);
  if (petri_thread_doze (thread, thread->activity, deadline, &waiter->is_notified))
    return TRUE;
  PETRI_FIELD (guint8, petri_jdk_get_carrier (thread->object), &interrupted) = FALSE;
  PETRI_FIELD (guint8, thread->object, &interrupted) = FALSE;
  return FALSE;
}

static jvmtiError
raw_monitor_wait (jvmtiEnv *env, jrawMonitorID id, jlong milliseconds)
{
  CHECK_OWN_MONITOR (monitor);
  Waiter waiter = { .link.data = &waiter, .thread = get_safe_thread () };
  guint holds = monitor->holds;

  g_queue_push_tail_link (&monitor->waiters, &waiter.link);
  release (monitor);
  gboolean is_interrupted = !await_notification (
      &waiter, milliseconds > 0 ? petri_thread_get_deadline (milliseconds) : PETRI_FOREVER);
  acquire (monitor, holds);
  if (!waiter.is_notified)
    g_queue_unlink (&monitor->waiters, &waiter.link);
  return is_interrupted ? JVMTI_ERROR_INTERRUPT : JVMTI_ERROR_NONE;
}

static gboolean
notify_first (RawMonitor *self)
{
  GList *link = g_queue_pop_head_link (&self->waiters);
  if (link == NULL)
    return FALSE;

  Waiter *waiter = link->data;
  g_atomic_int_set (&waiter->is_notified, TRUE);
  if (waiter->thread != NULL)
    petri_thread_rouse (waiter->thread);
  else
    petri_scheduler_wake (&waiter->is_notified, 1);
  return TRUE;
}

static jvmtiError
raw_monitor_notify (jvmtiEnv *env, jrawMonitorID id)
{
  CHECK_OWN_MONITOR (monitor);
  notify_first (monitor);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
raw_monitor_notify_all (jvmtiEnv *env, jrawMonitorID id)
{
  CHECK_OWN_MONITOR (monitor);
  while (notify_first (monitor))
    ;
  return JVMTI_ERROR_NONE;
}

static void
start (PetriJvmtiTable *table)
{
  table->CreateRawMonitor = create_raw_monitor;
  table->DestroyRawMonitor = destroy_raw_monitor;
  table->RawMonitorEnter = raw_monitor_enter;
  table->RawMonitorExit = raw_monitor_exit;
  table->RawMonitorWait = raw_monitor_wait;
  table->RawMonitorNotify = raw_monitor_notify;
  table->RawMonitorNotifyAll = raw_monitor_notify_all;
}

const PetriJvmtiArea petri_jvmti_raw_monitors_area = { start };
