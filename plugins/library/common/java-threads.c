/* The life of a java.lang.Thread: starting, adopting, counting and ending. */
#include "java-threads.h"
#include "agents.h"
#include "common.h"
#include "throwing.h"
#include <petri/async-exceptions.h>
#include <petri/lazy-unlocking.h>
#include <petri/monitor.h>
#include <unistd.h>

#define THREAD "java/lang/Thread"
#define GROUP "java/lang/ThreadGroup"

/* The bits of Thread.threadStatus, which are JVMTI's. */
enum
{
  STATUS_NEW = 0,
  STATUS_ALIVE = 0x1,
  STATUS_TERMINATED = 0x2,
  STATUS_RUNNABLE = STATUS_ALIVE | 0x4,
  STATUS_UNTIMED = STATUS_ALIVE | 0x80 | 0x10,
  STATUS_TIMED = STATUS_ALIVE | 0x80 | 0x20,
  STATUS_SLEEPING = 0x40,
  STATUS_IN_WAIT = 0x100,
  STATUS_PARKED = 0x200,
  STATUS_BLOCKED = STATUS_ALIVE | 0x400,
};

static PetriKnownClass thread_class = { THREAD };
static PetriKnownField thread_record = { THREAD, "eetop" };
static PetriKnownField thread_interrupted = { THREAD, "interrupted" };
static PetriKnownField thread_name = { THREAD, "name" };
static PetriKnownMethod named_constructor = { THREAD, "<init>",
                                              "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V" };

static PetriRef *system_group;
static PetriRef *main_group;

static GMutex counts_lock;
static PetriThreadCounts counts;
static guint32 non_daemons;

PetriThread *
petri_thread_from_object (PetriRef object)
{
  return g_atomic_pointer_get (&PETRI_FIELD (PetriThread *, object, &thread_record));
}

char *
petri_java_thread_dup_name (PetriThread *thread, PetriRef object)
{
  return petri_string_dup_text (thread, petri_get_ref (thread, object, &thread_name));
}

static gboolean
is_daemon (PetriRef object)
{
  return PETRI_THREAD_FIELD (guint8, object, daemon);
}

static void
count_thread (gboolean daemon, gint change)
{
  g_mutex_lock (&counts_lock);
  counts.started += change > 0;
  counts.live += change;
  counts.daemons += daemon ? change : 0;
  counts.peak = MAX (counts.peak, counts.live);
  guint32 left = counts.live - counts.daemons;
  g_atomic_int_set (&non_daemons, left);
  g_mutex_unlock (&counts_lock);

  if (change < 0 && !daemon && left <= 1)
    petri_scheduler_wake (&non_daemons, G_MAXINT);
}

PetriThreadCounts
petri_java_threads_get_counts (void)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&counts_lock);

  return counts;
}

void
petri_java_threads_reset_peak (void)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&counts_lock);

  counts.peak = counts.live;
}

void
petri_java_threads_await_others (PetriThread *thread)
{
  guint32 own = thread->object != PETRI_NULL && !is_daemon (thread->object);

  for (guint32 seen; (seen = g_atomic_int_get (&non_daemons)) > own;)
    petri_thread_wait (thread, &non_daemons, seen, PETRI_FOREVER);
}

static void
set_state (PetriRef object, PetriThread *record, gint32 status)
{
  PETRI_THREAD_FIELD (gint32, object, status) = status;
  g_atomic_pointer_set (&PETRI_FIELD (PetriThread *, object, &thread_record), record);
}

gint32
petri_java_thread_get_status (PetriActivity activity)
{
  static const gint32 statuses[] = {
    [PETRI_ACTIVITY_RUNNABLE] = STATUS_RUNNABLE,
    [PETRI_ACTIVITY_BLOCKED] = STATUS_BLOCKED,
    [PETRI_ACTIVITY_WAITING] = STATUS_UNTIMED | STATUS_IN_WAIT,
    [PETRI_ACTIVITY_TIMED_WAITING] = STATUS_TIMED | STATUS_IN_WAIT,
    [PETRI_ACTIVITY_PARKED] = STATUS_UNTIMED | STATUS_PARKED,
    [PETRI_ACTIVITY_TIMED_PARKED] = STATUS_TIMED | STATUS_PARKED,
    [PETRI_ACTIVITY_SLEEPING] = STATUS_TIMED | STATUS_SLEEPING,
  };

  return statuses[activity];
}

void
petri_java_thread_publish_activity (PetriThread *thread)
{
  PetriRef object = petri_jdk_get_carrier (thread->object);

  if (object != PETRI_NULL && petri_jdk_get_thread_state (object) != PETRI_NULL)
    PETRI_THREAD_FIELD (gint32, object, status) = petri_java_thread_get_status (thread->activity);
  if (thread->activity == PETRI_ACTIVITY_BLOCKED && thread->awaited != PETRI_NULL)
    petri_lazy_unlocking_revoke (thread->awaited);
}

gboolean
petri_java_thread_is_interrupted (PetriThread *thread)
{
  PetriRef object = petri_jdk_get_carrier (thread->object);

  return object != PETRI_NULL
         && __atomic_load_n (&PETRI_FIELD (guint8, object, &thread_interrupted), __ATOMIC_SEQ_CST);
}

void
petri_java_thread_throw_interrupted (PetriThread *thread, const char *message)
{
  PetriRef object = petri_jdk_get_carrier (thread->object);

  __atomic_store_n (&PETRI_FIELD (guint8, object, &thread_interrupted), FALSE, __ATOMIC_SEQ_CST);
  if (!petri_throw_async (thread))
    petri_throwing_throw_named (thread, "java/lang/InterruptedException", message, PETRI_NULL);
}

void
petri_java_thread_interrupt (PetriThread *target)
{
  PetriRef object = petri_jdk_get_carrier (target->object);

  __atomic_store_n (&PETRI_FIELD (guint8, object, &thread_interrupted), TRUE, __ATOMIC_SEQ_CST);
  petri_thread_interrupt (target);
}

void
petri_java_thread_stop (PetriThread *target, PetriRef exception)
{
  petri_thread_send_exception (target, exception);
  petri_java_thread_interrupt (target);
}

static void
note_system_id (PetriThread *thread)
{
  thread->library_data = GINT_TO_POINTER (gettid ());
}

static void
run_own_constructor (PetriThread *thread, const char *name, const PetriRef *group)
{
  static PetriKnownMethod unnamed = { THREAD, "<init>",
                                      "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V" };

  petri_jdk_prepare_own_thread (thread);
  PetriRef text = petri_string_new (thread, name);
  if (!petri_has_exception (thread))
    petri_call_known (
        thread, name != NULL ? &named_constructor : &unnamed,
        PETRI_ARGUMENTS ({ .ref = thread->object }, { .ref = *group }, { .ref = text }));
}

/* A Thread's constructor asks for the current thread, and takes it as the parent. */
static gboolean
construct_own_thread (PetriThread *thread, const char *name, const PetriRef *group)
{
  note_system_id (thread);
  thread->object = petri_known_new (thread, &thread_class);
  if (thread->object == PETRI_NULL)
    return FALSE;
  g_atomic_pointer_set (&PETRI_FIELD (PetriThread *, thread->object, &thread_record), thread);
  run_own_constructor (thread, name, group);
  if (petri_has_exception (thread))
    return FALSE;
  set_state (thread->object, thread, STATUS_RUNNABLE);
  return TRUE;
}

gboolean
petri_java_thread_adopt_main (PetriThread *thread)
{
  static PetriKnownMethod new_system_group = { GROUP, "<init>", "()V" };

  system_group =
      petri_root_new (PETRI_TABLE_GLOBAL, petri_construct (thread, &new_system_group, NULL));
  PetriRef name = petri_string_new (thread, "main");
  main_group =
      petri_root_new (PETRI_TABLE_GLOBAL, petri_jdk_new_main_group (thread, *system_group, name));
  count_thread (FALSE, 1);
  return construct_own_thread (thread, "main", main_group);
}

PetriRef
petri_java_threads_get_system_group (void)
{
  return *system_group;
}

gboolean
petri_java_thread_adopt (PetriThread *thread, const char *name, PetriRef group, gboolean daemon)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *handle = petri_handle_new (thread, group != PETRI_NULL ? group : *main_group);

  if (construct_own_thread (thread, name, handle))
    {
      PETRI_THREAD_FIELD (guint8, thread->object, daemon) = (guint8) daemon;
      petri_jdk_add_to_group (thread, *handle, thread->object);
    }
  if (petri_has_exception (thread))
    {
      thread->object = PETRI_NULL;
      return FALSE;
    }
  count_thread (daemon, 1);
  return TRUE;
}

static void
dispatch_uncaught_exception (PetriThread *thread)
{
  static PetriKnownMethod dispatch = { THREAD, "dispatchUncaughtException",
                                       "(Ljava/lang/Throwable;)V" };
  PetriRef exception = petri_take_exception (thread);

  petri_call_known (thread, &dispatch,
                    PETRI_ARGUMENTS ({ .ref = thread->object }, { .ref = exception }));
  if (petri_has_exception (thread))
    {
      g_autofree char *type =
          petri_class_dup_java_name (petri_ref_get_class (petri_take_exception (thread)));
      g_autofree char *name = petri_java_thread_dup_name (thread, thread->object);

      g_printerr ("\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n",
                  type, name);
    }
}

void
petri_java_thread_finish (PetriThread *thread)
{
  static PetriKnownMethod leave_group = { THREAD, "exit", "()V" };

  if (thread->object == PETRI_NULL)
    return;
  if (petri_has_exception (thread))
    dispatch_uncaught_exception (thread);
  petri_call_known (thread, &leave_group, PETRI_ARGUMENTS ({ .ref = thread->object }));
  thread->exception = PETRI_NULL;
  PETRI_TELL_AGENTS (thread_ended, thread);

  /* Thread.join () waits on this monitor. */
  petri_monitor_enter (thread, thread->object);
  count_thread (is_daemon (thread->object), -1);
  set_state (thread->object, NULL, STATUS_TERMINATED);
  petri_monitor_notify (thread, thread->object, TRUE);
  petri_monitor_exit (thread, thread->object);
  thread->object = PETRI_NULL;
}

typedef struct
{
  PetriThreadFunc func;
  gpointer data;
} Body;

static void
run_thread (PetriThread *thread, gpointer data)
{
  g_autofree Body *body = data;

  note_system_id (thread);
  PETRI_TELL_AGENTS (thread_started, thread);
  if (body->func != NULL)
    body->func (thread, body->data);
  else
    petri_jdk_run_thread (thread);
  petri_java_thread_finish (thread);
}

static gboolean
launch (PetriThread *thread, PetriThread *started, PetriRef object, Body body)
{
  g_autofree char *name = petri_java_thread_dup_name (thread, object);
  Body *copy = g_memdup2 (&body, sizeof body);

  set_state (object, started, STATUS_RUNNABLE);
  count_thread (is_daemon (object), 1);
  if (petri_thread_start (started, name, run_thread, copy))
    return TRUE;
  count_thread (is_daemon (object), -1);
  set_state (object, NULL, STATUS_NEW);
  g_free (copy);
  return FALSE;
}

gboolean
petri_java_thread_start (PetriThread *thread, PetriRef object, PetriThreadFunc func, gpointer data)
{
  gint64 stack_size = PETRI_THREAD_FIELD (gint64, object, stack_size);
  PetriThread *started = petri_thread_new (object, MAX (stack_size, 0));

  return (started != NULL && launch (thread, started, object, (Body){ func, data }))
         || petri_throw_out_of_memory (thread, "unable to create native thread: possibly out of "
                                               "memory or process/resource limits reached");
}

gboolean
petri_java_thread_start_service (PetriThread *thread, const char *name, PetriThreadFunc func,
                                 gpointer data)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef text = petri_string_new (thread, name);
  if (text == PETRI_NULL)
    return FALSE;

  PetriRef *object = petri_handle_new (
      thread, petri_construct (thread, &named_constructor,
                               PETRI_ARGUMENTS ({ .ref = *system_group }, { .ref = text })));
  if (*object == PETRI_NULL)
    return FALSE;
  PETRI_THREAD_FIELD (guint8, *object, daemon) = TRUE;
  petri_jdk_add_to_group (thread, *system_group, *object);
  return !petri_has_exception (thread) && petri_java_thread_start (thread, *object, func, data);
}

/* A thread that is still attaching has no group yet. */
PetriRef
petri_java_thread_get_listed (const PetriThread *subject)
{
  PetriRef object = petri_jdk_get_carrier (subject->object);
  PetriRef state = object != PETRI_NULL ? petri_jdk_get_thread_state (object) : PETRI_NULL;

  return state != PETRI_NULL && petri_thread_from_object (object) != NULL
                 && petri_get_ref (petri_current_thread, state, &petri_jdk.thread_group)
                        != PETRI_NULL
             ? object
             : PETRI_NULL;
}

/* No virtual thread is listed, even if it has an operating-system thread to itself. */
static void
hold_live_thread (PetriThread *other, gpointer thread)
{
  PetriRef object = petri_java_thread_get_listed (other);

  if (object != PETRI_NULL
      && !petri_class_extends_boot_class (petri_ref_get_class (object),
                                          "java/lang/BaseVirtualThread")
      && (petri_agent_hooks.is_agent_thread == NULL || !petri_agent_hooks.is_agent_thread (object)))
    petri_handle_new (thread, object);
}

PetriRef
petri_java_threads_list (PetriThread *thread)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);

  petri_threads_foreach (hold_live_thread, thread);
  gint32 count = (gint32) (thread->handle_top - scope.top);
  PetriRef array = petri_known_new_array (thread, &thread_class, count);
  for (gint32 i = 0; array != PETRI_NULL && i < count; i++)
    petri_array_store (thread, array, i, scope.top[i]);
  return array;
}
