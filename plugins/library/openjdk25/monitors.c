/* Since OpenJDK 24 a virtual thread leaves its carrier to wait for a monitor, or in Object.wait ().
 *
 * Core knows nothing of such a thread. It lies in one of two lists of the monitor's Queues, which
 * are found by identity hash and held by global roots. So pauses need not touch them, and an object
 * that has only waiters is not even inflated. As among platform threads, each release wakes one
 * entrant, which tries the monitor when it next mounts. */
#include "continuations.h"
#include "java-threads.h"
#include "natives/thread.h"
#include "unblocker.h"
#include <petri/lazy-unlocking.h>
#include <petri/monitor.h>

/* Of VirtualThread.state. The library makes the first of each pair the second, once it has left. */
enum
{
  RUNNING = 2,
  BLOCKING = 12,
  BLOCKED,
  WAITING = 15,
  WAIT,
  TIMED_WAITING,
  TIMED_WAIT,
};

typedef struct
{
  PetriRef *object;
  guint hash;
  guint user_count;
  GQueue entrants;
  GQueue waiters;
  gboolean has_deferred; /* the last notification went to a platform thread instead */
} Queues;

struct PetriMonitorWait
{
  GList link;
  GQueue *list; /* NULL once a release has woken it */
  Queues *queues;
  PetriRef *thread;
  PetriMethod *native; /* NULL unless it is in Object.wait () */
  gboolean is_timed;
  gboolean is_interrupted; /* and was never notified */
};

static PetriKnownField state = { PETRI_VIRTUAL_THREAD, "state" };
static PetriKnownField notified = { PETRI_VIRTUAL_THREAD, "notified" };

static GMutex mutex;
static GHashTable *table; /* of Queues */
static guint table_size;  /* read without the mutex */

static gint32 *
get_state (PetriRef thread)
{
  return &PETRI_FIELD (gint32, thread, &state);
}

static gboolean
is_interrupted (PetriRef thread)
{
  static PetriKnownField interrupted = { PETRI_THREAD, "interrupted" };

  return __atomic_load_n (&PETRI_FIELD (guint8, thread, &interrupted), __ATOMIC_SEQ_CST);
}

/* The table. All these need the mutex. */

static guint
hash_queues (gconstpointer self)
{
  return ((const Queues *) self)->hash;
}

static gboolean
have_one_object (gconstpointer first, gconstpointer second)
{
  return *((const Queues *) first)->object == *((const Queues *) second)->object;
}

static guint
peek_hash (PetriRef object)
{
  return petri_header_get_hash (petri_object_get_header (petri_ref_get_object (object)));
}

static Queues *
find_queues (PetriRef object)
{
  return g_hash_table_lookup (table, &(Queues){ &object, peek_hash (object) });
}

static PetriMonitorWait *
wait_new (PetriThread *thread, PetriRef object)
{
  PetriMonitorWait *self = g_new (PetriMonitorWait, 1);
  guint hash = petri_heap_get_identity_hash (thread, object);
  Queues *queues = find_queues (object);

  if (queues == NULL)
    {
      queues = g_new (Queues, 1);
      *queues = (Queues){ petri_root_new (PETRI_TABLE_GLOBAL, object), hash };
      g_hash_table_add (table, queues);
      g_atomic_int_inc (&table_size);
    }
  queues->user_count++;
  *self = (PetriMonitorWait){ .link.data = self,
                              .queues = queues,
                              .thread = petri_root_new (PETRI_TABLE_GLOBAL, thread->object) };
  return self;
}

/* To the end of @list, or to none. */
static void
wait_move (PetriMonitorWait *self, GQueue *list)
{
  if (self->list != NULL)
    g_queue_unlink (self->list, &self->link);
  if (list != NULL)
    g_queue_push_tail_link (list, &self->link);
  self->list = list;
}

static void
wait_free (PetriMonitorWait *self)
{
  wait_move (self, NULL);
  if (--self->queues->user_count == 0)
    {
      g_hash_table_remove (table, self->queues);
      g_atomic_int_add (&table_size, -1);
      petri_root_free (self->queues->object);
      g_free (self->queues);
    }
  petri_root_free (self->thread);
  g_free (self);
}

/* The thread is about to leave. If the monitor has come free, its permit brings it straight back.
 */
static void
wait_for_release (PetriMonitorWait *self)
{
  static PetriKnownField permit = { PETRI_VIRTUAL_THREAD, "blockPermit" };
  gboolean is_held = petri_monitor_watch (*self->queues->object);

  petri_lazy_unlocking_revoke (*self->queues->object);
  g_atomic_int_set (get_state (*self->thread), BLOCKING);
  wait_move (self, is_held ? &self->queues->entrants : NULL);
  if (!is_held)
    PETRI_FIELD (guint8, *self->thread, &permit) = TRUE;
}

/* Leaving. */

/* In any other state the thread is in the library's own code for switching. */
static gboolean
suspend (PetriThread *thread)
{
  return thread->carrier != PETRI_NULL && thread->carrier != thread->object
         && *get_state (thread->object) == RUNNING && petri_virtual_thread_suspend (thread);
}

static void
block (PetriThread *thread, const PetriRef *object)
{
  if (!suspend (thread))
    return;

  g_mutex_lock (&mutex);
  PetriMonitorWait *wait = wait_new (thread, *object);
  wait_for_release (wait);
  g_mutex_unlock (&mutex);
  petri_virtual_thread_leave (thread, wait);
}

/* The thread's holds on this monitor are saved with the others, for when it has it again. */
PETRI_NATIVE (wait_for_notification)
{
  static PetriKnownField timeout = { PETRI_VIRTUAL_THREAD, "timeout" };
  gint64 milliseconds = arguments[1].j;

  if (!petri_monitor_is_held (thread, arguments[0].ref))
    return petri_object_wait (thread, method, arguments);
  if (is_interrupted (thread->object))
    {
      petri_java_thread_throw_interrupted (thread, NULL);
      return PETRI_VOID;
    }
  if (!suspend (thread))
    return petri_object_wait (thread, method, arguments);

  PETRI_FIELD (gint64, thread->object, &timeout) = milliseconds;
  PETRI_FIELD (guint8, thread->object, &notified) = FALSE;
  g_atomic_int_set (get_state (thread->object), milliseconds > 0 ? TIMED_WAITING : WAITING);

  g_mutex_lock (&mutex);
  PetriMonitorWait *wait = wait_new (thread, arguments[0].ref);
  wait->native = method;
  wait->is_timed = milliseconds > 0;
  wait_move (wait, &wait->queues->waiters);
  g_mutex_unlock (&mutex);

  petri_monitor_adopt (thread, arguments[0].ref, 1);
  petri_monitor_exit (thread, arguments[0].ref);
  petri_virtual_thread_leave (thread, wait);
  g_assert_not_reached ();
}

/* Waking. */

/* Whoever has queues has a hash. Call this only with the monitor held, or just released. */
static gboolean
may_have_queues (PetriRef object)
{
  return g_atomic_int_get (&table_size) > 0 && peek_hash (object) != 0;
}

static void
wake_entrant (PetriRef object)
{
  PetriRef woken = PETRI_NULL;

  if (!may_have_queues (object))
    return;
  g_mutex_lock (&mutex);
  Queues *queues = find_queues (object);
  PetriMonitorWait *first = queues != NULL ? g_queue_peek_head (&queues->entrants) : NULL;
  if (first != NULL)
    {
      wait_move (first, NULL);
      woken = *first->thread;
    }
  g_mutex_unlock (&mutex);
  if (woken != PETRI_NULL)
    petri_unblocker_add (petri_current_thread, woken);
}

/* If the thread is still on its way out, the library sees the flag afterwards. */
static void
notify_one (PetriMonitorWait *wait)
{
  wait_move (wait, &wait->queues->entrants);
  __atomic_store_n (&PETRI_FIELD (guint8, *wait->thread, &notified), TRUE, __ATOMIC_SEQ_CST);
  g_atomic_int_compare_and_exchange (get_state (*wait->thread), wait->is_timed ? TIMED_WAIT : WAIT,
                                     BLOCKED);
}

/* The two kinds of thread take turns, so that neither starves. */
static gboolean
notify (PetriRef object, gboolean all, gboolean has_rivals)
{
  if (!may_have_queues (object))
    return FALSE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);
  Queues *queues = find_queues (object);
  if (queues == NULL || queues->waiters.length == 0)
    return FALSE;
  queues->has_deferred = has_rivals && !all && !queues->has_deferred;
  if (queues->has_deferred)
    return FALSE;
  do
    notify_one (g_queue_peek_head (&queues->waiters));
  while (all && queues->waiters.length > 0);
  petri_monitor_watch (object);
  return TRUE;
}

/* Coming back. A notification wins over an interrupt, or it would be lost. */
static gboolean
end_wait (PetriThread *thread, PetriMonitorWait *wait, PetriMonitorCall *repeated)
{
  Queues *queues = wait->queues;
  gboolean has_entered = petri_monitor_try_enter (thread, *queues->object);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);

  if (wait->list == &queues->waiters)
    wait->is_interrupted = is_interrupted (thread->object);
  if (!has_entered)
    {
      wait_for_release (wait);
      return FALSE;
    }

  wait_move (wait, NULL);
  if (queues->entrants.length > 0)
    petri_monitor_watch (*queues->object);
  if (wait->native != NULL)
    petri_monitors_disown (thread);
  if (wait->is_interrupted)
    *repeated = (PetriMonitorCall){ *queues->object, .native = wait->native };
  wait_free (wait);
  return TRUE;
}

static PetriMonitorCall
describe (const PetriMonitorWait *wait)
{
  return (PetriMonitorCall){ *wait->queues->object,
                             wait->list != &wait->queues->waiters ? PETRI_ACTIVITY_BLOCKED
                             : wait->is_timed                     ? PETRI_ACTIVITY_TIMED_WAITING
                                                                  : PETRI_ACTIVITY_WAITING,
                             wait->native };
}

/* Runs before there is any virtual thread. */
PETRI_NATIVE (start)
{
  static const PetriVirtualMonitors monitors = { end_wait, describe };
  static const PetriMonitorListener listener = { wake_entrant, notify };

  table = g_hash_table_new (hash_queues, have_one_object);
  petri_unblocker_start ();
  petri_virtual_monitors = &monitors;
  g_atomic_pointer_set (&petri_monitor_listener, &listener);
  petri_continuations->on_contention (block);
  return PETRI_VOID;
}

PETRI_NATIVES (virtual_thread, PETRI_VIRTUAL_THREAD, { "registerNatives", start });
PETRI_NATIVES (object, "java/lang/Object", { "wait0", wait_for_notification });
