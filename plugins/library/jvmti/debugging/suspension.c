/* Suspending, resuming, interrupting and stopping threads.
 *
 * Core suspends whatever a PetriThread is running as. A virtual thread that is not mounted, or a
 * carrier beneath one, is only noted here, and stops when its turn comes. */
#include "debugging.h"
#include "java-threads.h"
#include <petri/async-exceptions.h>

/* Sets of thread ids. */
static GMutex lock;
static GHashTable *suspended_carriers;
static GHashTable *odd_virtual_threads; /* those that differ from the rest */
static gboolean are_virtual_threads_suspended;

static gpointer
get_key (PetriRef object)
{
  return (gpointer) petri_jvmti_get_thread_id (object);
}

static gboolean
is_noted (PetriRef object, gboolean is_virtual)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  if (!is_virtual)
    return g_hash_table_contains (suspended_carriers, get_key (object));
  return g_hash_table_contains (odd_virtual_threads, get_key (object))
         != are_virtual_threads_suspended;
}

static void
note (PetriRef object, gboolean is_virtual, gboolean is_suspended)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  GHashTable *set = is_virtual ? odd_virtual_threads : suspended_carriers;

  if (is_suspended != (is_virtual && are_virtual_threads_suspended))
    g_hash_table_add (set, get_key (object));
  else
    g_hash_table_remove (set, get_key (object));
}

gboolean
petri_subject_is_suspended (const PetriSubject *self)
{
  return self->is_running && !self->is_virtual ? (gboolean) self->runner->is_suspended
                                               : is_noted (self->object, self->is_virtual);
}

void
petri_suspension_switch (PetriThread *thread, PetriRef object)
{
  gboolean is_virtual = object != thread->carrier;

  if (!is_noted (object, is_virtual))
    return;
  if (!is_virtual)
    note (object, FALSE, FALSE);
  petri_thread_set_suspended (thread, TRUE);
}

void
petri_suspension_forget (PetriRef object)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  g_hash_table_remove (odd_virtual_threads, get_key (object));
}

/* With the world stopped. */
static jvmtiError
change (PetriThread *thread, jthread object, gboolean is_suspended)
{
  PETRI_JVMTI_OPEN (subject, thread);

  if (petri_subject_is_suspended (&subject) == is_suspended)
    return is_suspended ? JVMTI_ERROR_THREAD_SUSPENDED : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
  if (subject.is_virtual || !subject.is_running)
    note (subject.object, subject.is_virtual, is_suspended);
  if (subject.is_running)
    petri_thread_set_suspended (subject.runner, is_suspended);
  return JVMTI_ERROR_NONE;
}

/* The caller may have suspended itself. */
static void
resume_world (PetriThread *thread)
{
  petri_world_resume ();
  petri_thread_obey_requests (thread);
}

static jvmtiError
change_each (jvmtiEnv *env, jint count, const jthread *objects, jvmtiError *results,
             gboolean is_suspended)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_suspend);
  PETRI_JVMTI_REQUIRE (count >= 0, ILLEGAL_ARGUMENT);
  PETRI_JVMTI_REQUIRE (objects != NULL && results != NULL, NULL_POINTER);

  petri_world_stop (thread);
  for (jint i = 0; i < count; i++)
    results[i] = change (thread, objects[i], is_suspended);
  resume_world (thread);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
suspend_thread_list (jvmtiEnv *env, jint count, const jthread *objects, jvmtiError *results)
{
  return change_each (env, count, objects, results, TRUE);
}

static jvmtiError
resume_thread_list (jvmtiEnv *env, jint count, const jthread *objects, jvmtiError *results)
{
  return change_each (env, count, objects, results, FALSE);
}

static jvmtiError
suspend_thread (jvmtiEnv *env, jthread object)
{
  jvmtiError result;

  return change_each (env, 1, &object, &result, TRUE) ?: result;
}

static jvmtiError
resume_thread (jvmtiEnv *env, jthread object)
{
  jvmtiError result;

  return change_each (env, 1, &object, &result, FALSE) ?: result;
}

/* All virtual threads */

static void
update_if_mounted (PetriThread *runner, gpointer unused)
{
  PetriRef identity = petri_runner_get_identity (runner);

  if (runner->carrier != PETRI_NULL && identity != runner->carrier)
    petri_thread_set_suspended (runner, identity != PETRI_NULL ? is_noted (identity, TRUE)
                                                               : are_virtual_threads_suspended);
}

static jvmtiError
change_all_virtual (jvmtiEnv *env, jint count, const jthread *exceptions, gboolean is_suspended)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_suspend);
  PETRI_JVMTI_REQUIRE (self->capabilities.bits & PETRI_JVMTI_CAN_SUPPORT_VIRTUAL_THREADS,
                       MUST_POSSESS_CAPABILITY);
  PETRI_JVMTI_REQUIRE (count >= 0, ILLEGAL_ARGUMENT);
  PETRI_JVMTI_REQUIRE (count == 0 || exceptions != NULL, NULL_POINTER);
  for (jint i = 0; i < count; i++)
    {
      PetriRef ref;

      PETRI_JVMTI_TRY (petri_jvmti_get_thread_object (thread, exceptions[i], &ref));
      PETRI_JVMTI_REQUIRE (exceptions[i] != NULL && petri_jdk_get_thread_state (ref) == PETRI_NULL,
                           INVALID_THREAD);
    }

  GHashTable *odd = g_hash_table_new (NULL, NULL);
  petri_world_stop (thread);
  for (jint i = 0; i < count; i++)
    if (is_noted (petri_jni_get_ref (thread, exceptions[i]), TRUE) != is_suspended)
      g_hash_table_add (odd, get_key (petri_jni_get_ref (thread, exceptions[i])));
  g_hash_table_unref (odd_virtual_threads);
  odd_virtual_threads = odd;
  are_virtual_threads_suspended = is_suspended;
  petri_threads_foreach (update_if_mounted, NULL);
  resume_world (thread);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
suspend_all_virtual_threads (jvmtiEnv *env, jint count, const jthread *exceptions)
{
  return change_all_virtual (env, count, exceptions, TRUE);
}

static jvmtiError
resume_all_virtual_threads (jvmtiEnv *env, jint count, const jthread *exceptions)
{
  return change_all_virtual (env, count, exceptions, FALSE);
}

/* States and signals */

static jvmtiError
get_thread_state (jvmtiEnv *env, jthread object, jint *state)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  g_auto (PetriSubject) subject = {};

  PETRI_JVMTI_TRY (petri_subject_open_any (&subject, thread, object));
  PETRI_JVMTI_ANSWER (state, petri_subject_get_state (&subject));
}

static jvmtiError
interrupt_thread (jvmtiEnv *env, jthread object)
{
  static PetriKnownMethod interrupt = { "java/lang/Thread", "interrupt", "()V" };

  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_signal_thread);
  PETRI_JVMTI_OPEN (subject, thread);
  if (!subject.is_virtual)
    {
      petri_java_thread_interrupt (subject.runner);
      return JVMTI_ERROR_NONE;
    }

  /* Only the library can have it scheduled. */
  PetriRef ref = subject.object;
  petri_subject_close (&subject);
  petri_call_known (thread, &interrupt, PETRI_ARGUMENTS (PETRI_REF (ref)));
  return petri_has_exception (thread) ? JVMTI_ERROR_INTERNAL : JVMTI_ERROR_NONE;
}

static jvmtiError
stop_thread (jvmtiEnv *env, jthread object, jobject exception)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_signal_thread);
  PETRI_JVMTI_OPEN (subject, thread);
  PetriRef ref;

  PETRI_JVMTI_TRY (petri_jvmti_get_object (thread, exception, &ref));
  PETRI_JVMTI_REQUIRE (
      petri_class_is_subtype (petri_ref_get_class (ref), petri_base_classes.throwable),
      INVALID_OBJECT);
  if (subject.is_virtual)
    PETRI_JVMTI_TRY (petri_subject_require_still (&subject));
  PETRI_JVMTI_REQUIRE (subject.is_running && !subject.is_saved, OPAQUE_FRAME);
  if (subject.runner == thread)
    petri_thread_send_exception (thread, ref);
  else
    petri_java_thread_stop (subject.runner, ref);
  return JVMTI_ERROR_NONE;
}

static void
start (PetriJvmtiTable *table)
{
  suspended_carriers = g_hash_table_new (NULL, NULL);
  odd_virtual_threads = g_hash_table_new (NULL, NULL);
  table->SuspendThread = suspend_thread;
  table->ResumeThread = resume_thread;
  table->SuspendThreadList = suspend_thread_list;
  table->ResumeThreadList = resume_thread_list;
  table->GetThreadState = get_thread_state;
  table->InterruptThread = interrupt_thread;
  table->StopThread = stop_thread;
  if (!petri_jvmti_has_virtual_threads ())
    return;
  petri_jvmti_table_set (table, PETRI_JVMTI_SUSPEND_ALL_VIRTUAL_THREADS,
                         suspend_all_virtual_threads);
  petri_jvmti_table_set (table, PETRI_JVMTI_RESUME_ALL_VIRTUAL_THREADS, resume_all_virtual_threads);
}

const PetriJvmtiArea petri_jvmti_suspension_area = {
  start, { .named = { .can_suspend = 1, .can_signal_thread = 1 } }
};
