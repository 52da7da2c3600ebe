/* Who holds and who wants the monitors of objects, and the events of contention and waiting. */
#include "facts.h"
#include "java-threads.h"
#include "posting.h"
#include "stack/thread-snapshots.h"
#include <petri/monitor.h>

static gboolean
is_waiting (const PetriThread *subject)
{
  return subject->activity == PETRI_ACTIVITY_WAITING
         || subject->activity == PETRI_ACTIVITY_TIMED_WAITING;
}

/* Until JDK 23, a thread in Object.wait () counted as wanting the monitor. */
static gboolean
is_contending (const PetriThread *subject)
{
  return subject->activity == PETRI_ACTIVITY_BLOCKED
         || (is_waiting (subject) && petri_jvmti_get_jdk_version () < 23);
}

typedef struct
{
  PetriRef object;
  GPtrArray *contending;
  GPtrArray *waiting;
} Search;

static void
list_if_awaiting (PetriThread *subject, gpointer data)
{
  const Search *search = data;

  if (subject->awaited != search->object || subject->object == PETRI_NULL)
    return;
  if (is_contending (subject))
    g_ptr_array_add (search->contending,
                     petri_jni_new_local (petri_current_thread, subject->object));
  if (is_waiting (subject))
    g_ptr_array_add (search->waiting, petri_jni_new_local (petri_current_thread, subject->object));
}

static jint
count_holds (const PetriThread *owner, PetriRef object)
{
  guint64 holds = 0;

  for (guint i = 0; i < owner->lock_count; i++)
    holds += owner->locks[i] == object;
  for (const PetriMonitor *each = owner->monitors; each != NULL; each = each->next_owned)
    holds += each->object == object ? each->holds : 0;
  return (jint) holds;
}

static jvmtiError
get_object_monitor_usage (jvmtiEnv *env, jobject object, jvmtiMonitorUsage *usage)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_get_monitor_info);
  PetriRef ref;

  PETRI_JVMTI_TRY (petri_jvmti_get_object (thread, object, &ref));
  PETRI_JVMTI_REQUIRE (usage != NULL, NULL_POINTER);
  const PetriRef *handle = (PetriRef *) petri_jni_new_local (thread, ref);

  petri_world_stop (thread);
  Search search = { *handle, g_ptr_array_new (), g_ptr_array_new () };
  PetriThread *owner = petri_monitor_get_owner (search.object);
  usage->owner = owner != NULL ? petri_jni_new_local (thread, owner->object) : NULL;
  usage->entry_count = owner != NULL ? count_holds (owner, search.object) : 0;
  petri_threads_foreach (list_if_awaiting, &search);
  petri_world_resume ();

  petri_jvmti_give_list (search.contending, &usage->waiter_count, &usage->waiters);
  return petri_jvmti_give_list (search.waiting, &usage->notify_waiter_count,
                                &usage->notify_waiters);
}

/* With the world stopped. A virtual thread that is not mounted has no record, and gives NULL. */
static jvmtiError
get_subject (PetriThread *thread, jthread object, PetriThread **subject)
{
  PetriRef ref;

  PETRI_JVMTI_TRY (petri_jvmti_get_thread_object (thread, object, &ref));
  PetriRef carrier = petri_jdk_get_carrier (ref);
  *subject = carrier != PETRI_NULL ? petri_thread_from_object (carrier) : NULL;
  PETRI_JVMTI_REQUIRE (*subject != NULL || carrier != ref, THREAD_NOT_ALIVE);

  /* What a carrier holds or wants is its virtual thread's. */
  if (*subject != NULL && (*subject)->object != ref)
    *subject = NULL;
  return JVMTI_ERROR_NONE;
}

static jvmtiError
get_current_contended_monitor (jvmtiEnv *env, jthread object, jobject *monitor)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_get_current_contended_monitor);
  PETRI_JVMTI_REQUIRE (monitor != NULL, NULL_POINTER);
  PetriThread *subject = NULL;

  petri_world_stop (thread);
  jvmtiError error = get_subject (thread, object, &subject);
  *monitor = subject != NULL && is_contending (subject)
                 ? petri_jni_new_local (thread, subject->awaited)
                 : NULL;
  petri_world_resume ();
  return error;
}

/* Those that no frame has locked, with a depth of -1, come last. */
static gint
compare_depths (gconstpointer first, gconstpointer second)
{
  guint depths[] = { ((PetriHeldMonitor *) first)->depth, ((PetriHeldMonitor *) second)->depth };

  return (depths[0] > depths[1]) - (depths[0] < depths[1]);
}

static jvmtiError
list_held (PetriThread *thread, jthread object, GArray *monitors)
{
  PetriThread *subject = NULL;

  petri_world_stop (thread);
  jvmtiError error = get_subject (thread, object, &subject);
  if (subject != NULL)
    petri_held_monitors_list (monitors, thread, subject);
  petri_world_resume ();
  g_array_sort (monitors, compare_depths);
  return error;
}

static jvmtiError
get_owned_monitor_info (jvmtiEnv *env, jthread object, jint *count, jobject **result)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_get_owned_monitor_info);
  g_autoptr (GArray) monitors = g_array_new (FALSE, FALSE, sizeof (PetriHeldMonitor));

  PETRI_JVMTI_TRY (list_held (thread, object, monitors));
  GPtrArray *list = g_ptr_array_new ();
  for (guint i = 0; i < monitors->len; i++)
    g_ptr_array_add (list, g_array_index (monitors, PetriHeldMonitor, i).object);
  return petri_jvmti_give_list (list, count, result);
}

static jvmtiError
get_owned_monitor_stack_depth_info (jvmtiEnv *env, jthread object, jint *count,
                                    jvmtiMonitorStackDepthInfo **result)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_get_owned_monitor_stack_depth_info);
  PETRI_JVMTI_REQUIRE (count != NULL && result != NULL, NULL_POINTER);
  g_autoptr (GArray) monitors = g_array_new (FALSE, FALSE, sizeof (PetriHeldMonitor));

  PETRI_JVMTI_TRY (list_held (thread, object, monitors));
  *count = (jint) monitors->len;
  *result = g_new (jvmtiMonitorStackDepthInfo, monitors->len);
  for (guint i = 0; i < monitors->len; i++)
    {
      PetriHeldMonitor held = g_array_index (monitors, PetriHeldMonitor, i);

      (*result)[i] = (jvmtiMonitorStackDepthInfo){ (jobject) held.object, held.depth };
    }
  return JVMTI_ERROR_NONE;
}

/* Events */

/* An agent may itself lock or wait meanwhile, which changes what the thread is said to be doing. */
static void
hear_monitor (PetriThread *thread, PetriMonitorStep step, PetriRef ref)
{
  static const jvmtiEvent events[] = {
    [PETRI_MONITOR_BLOCKING] = JVMTI_EVENT_MONITOR_CONTENDED_ENTER,
    [PETRI_MONITOR_UNBLOCKED] = JVMTI_EVENT_MONITOR_CONTENDED_ENTERED,
    [PETRI_MONITOR_WOKEN] = JVMTI_EVENT_MONITOR_WAITED,
    [PETRI_MONITOR_TIMED_OUT] = JVMTI_EVENT_MONITOR_WAITED,
  };
  if (!petri_jvmti_is_wanted (events[step]) || thread->object == PETRI_NULL)
    return;

  g_auto (PetriScope) scope = petri_scope_open (thread);
  const PetriRef *object = petri_handle_new (thread, ref);
  const PetriRef *awaited = petri_handle_new (thread, thread->awaited);
  PetriActivity activity = thread->activity;

  PETRI_JVMTI_FOR_LISTENERS (post, thread, events[step])
    {
      jobject local = petri_jni_new_local (thread, *object);

      if (events[step] == JVMTI_EVENT_MONITOR_WAITED)
        PETRI_JVMTI_CALL (&post, jvmtiEventMonitorWaited, post.jni, post.thread_object, local,
                          step == PETRI_MONITOR_TIMED_OUT);
      else
        PETRI_JVMTI_CALL (&post, jvmtiEventMonitorContendedEnter, post.jni, post.thread_object,
                          local);
    }
  thread->awaited = *awaited;
  thread->activity = activity;
  petri_java_thread_publish_activity (thread);
}

static void
will_wait (PetriThread *thread, const PetriRef *object, gint64 milliseconds)
{
  PETRI_JVMTI_FOR_LISTENERS (post, thread, JVMTI_EVENT_MONITOR_WAIT)
    {
      jobject local = petri_jni_new_local (thread, *object);

      PETRI_JVMTI_CALL (&post, jvmtiEventMonitorWait, post.jni, post.thread_object, local,
                        milliseconds);
    }
  /* Core does not begin such a wait, and so will not tell of its end. */
  if (petri_java_thread_is_interrupted (thread) && petri_monitor_is_held (thread, *object))
    hear_monitor (thread, PETRI_MONITOR_WOKEN, *object);
}

static void
start (PetriJvmtiTable *table)
{
  petri_monitor_tracer = hear_monitor;
  petri_agent_hooks.will_wait = will_wait;
  table->GetObjectMonitorUsage = get_object_monitor_usage;
  table->GetCurrentContendedMonitor = get_current_contended_monitor;
  table->GetOwnedMonitorInfo = get_owned_monitor_info;
  table->GetOwnedMonitorStackDepthInfo = get_owned_monitor_stack_depth_info;
}

const PetriJvmtiArea petri_jvmti_monitors_area = {
  start,
  { .named = { .can_get_monitor_info = 1,
               .can_get_current_contended_monitor = 1,
               .can_get_owned_monitor_info = 1,
               .can_get_owned_monitor_stack_depth_info = 1,
               .can_generate_monitor_events = 1 } },
};
