/* The events of running code: makes the engine debuggable, tells it what to report of each thread,
 * and passes its reports on. */
#include "debugging.h"
#include <petri/registry.h>
#include <petri/vm.h>

#define BIT(name) PETRI_JVMTI_EVENT_BIT (JVMTI_EVENT_##name)

/* Declares `post`, and runs the body for each environment that listens. */
#define FOR_LISTENERS(thread, event)    \
  if (petri_runner_is_visible (thread)) \
    PETRI_JVMTI_FOR_LISTENERS (post, thread, event)

/* Every one of these events starts with the same arguments. */
#define CALL(Type, frame, ...)                                                              \
  PETRI_JVMTI_CALL (&post, Type, post.jni, post.thread_object, (jmethodID) (frame)->method, \
                    ##__VA_ARGS__)

const PetriDebugging *petri_debugging;

static void
stepped (PetriThread *thread, const PetriFrame *frame)
{
  FOR_LISTENERS (thread, JVMTI_EVENT_SINGLE_STEP)
  CALL (jvmtiEventSingleStep, frame, frame->bci);
}

static void
at_breakpoint (PetriThread *thread, const PetriFrame *frame)
{
  FOR_LISTENERS (thread, JVMTI_EVENT_BREAKPOINT)
  CALL (jvmtiEventBreakpoint, frame, frame->bci);
}

/* A reference becomes a local one, in the handles of the caller's scope. */
static jvalue
give_value (PetriThread *thread, PetriType type, const PetriValue *value)
{
  if (value == NULL || type == PETRI_TYPE_VOID)
    return (jvalue){ .j = 0 };
  if (type == PETRI_TYPE_REFERENCE)
    return (jvalue){ .l = value->ref != PETRI_NULL ? (jobject) petri_handle_new (thread, value->ref)
                                                   : NULL };
  return (jvalue){ .j = petri_type_get_slots (type) == 2 ? value->j : (guint32) value->i };
}

/* An agent may delete the local references that it is given, so each gets its own. */
static jvalue
lend (PetriThread *thread, PetriType type, jvalue value)
{
  if (type == PETRI_TYPE_REFERENCE)
    value.l = petri_jni_new_local (thread, petri_jni_get_ref (thread, value.l));
  return value;
}

static void
using_field (PetriThread *thread, const PetriFrame *frame, PetriField *field, PetriRef object,
             const PetriValue *value)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  const PetriRef *holder = petri_handle_new (thread, object);
  jvalue stored = give_value (thread, field->type, value);

  FOR_LISTENERS (thread, value != NULL ? JVMTI_EVENT_FIELD_MODIFICATION : JVMTI_EVENT_FIELD_ACCESS)
  {
    jclass owner = petri_jni_new_local_class (thread, field->owner);
    jobject local = petri_jni_new_local (thread, *holder);
    jvalue lent = lend (thread, field->type, stored);

    if (value != NULL)
      CALL (jvmtiEventFieldModification, frame, frame->bci, owner, local, (jfieldID) field,
            (char) field->type, lent);
    else
      CALL (jvmtiEventFieldAccess, frame, frame->bci, owner, local, (jfieldID) field);
  }
}

/* Only a native method's own uses count: not those of an agent, in a callback or on its thread. */
static void
using_field_natively (PetriThread *thread, PetriField *field, PetriRef object,
                      const PetriValue *value)
{
  PetriMethod *method = petri_jni_get_native_method ();

  if (method != NULL
      && petri_debugging->get_watch (field)
             & (value != NULL ? PETRI_WATCH_WRITES : PETRI_WATCH_READS))
    using_field (thread, &(PetriFrame){ method, 0 }, field, object, value);
}

static void
entered (PetriThread *thread, const PetriFrame *frame)
{
  FOR_LISTENERS (thread, JVMTI_EVENT_METHOD_ENTRY)
  CALL (jvmtiEventMethodEntry, frame);
}

static void
leaving (PetriThread *thread, const PetriFrame *frame, const PetriValue *result)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  jvalue returned = give_value (thread, frame->method->return_type, result);

  if (!petri_runner_is_visible (thread))
    return;
  PETRI_JVMTI_FOR_LISTENERS (post, thread, JVMTI_EVENT_METHOD_EXIT)
    {
      jvalue lent = lend (thread, frame->method->return_type, returned);

      CALL (jvmtiEventMethodExit, frame, result == NULL, lent);
    }

  g_autoptr (GSList) asking = petri_frame_pops_find (thread, frame, TRUE);
  if (asking == NULL)
    return;
  PETRI_JVMTI_FOR_LISTENERS (post, thread, JVMTI_EVENT_FRAME_POP)
    if (g_slist_find (asking, post.env) != NULL)
      CALL (jvmtiEventFramePop, frame, result == NULL);
}

static gboolean
awaits_exit (PetriThread *thread, const PetriFrame *frame)
{
  g_autoptr (GSList) asking =
      petri_runner_is_visible (thread) ? petri_frame_pops_find (thread, frame, FALSE) : NULL;

  return asking != NULL;
}

/* Its method is NULL if no frame has a handler. Native code may still take the exception first. */
static PetriFrame
find_catcher (PetriThread *thread, const PetriRef *exception)
{
  g_auto (PetriSubject) subject = {};

  petri_subject_init (&subject, thread->object);
  for (guint i = 0; i < subject.frames->len; i++)
    {
      const PetriFrame *frame = &g_array_index (subject.frames, PetriFrame, i);
      gint handler = petri_debugging->find_handler (thread, frame, exception);

      if (handler >= 0)
        return (PetriFrame){ frame->method, handler };
    }
  return (PetriFrame){};
}

static void
thrown (PetriThread *thread, const PetriFrame *frame, PetriRef ref)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  const PetriRef *exception = petri_handle_new (thread, ref);

  FOR_LISTENERS (thread, JVMTI_EVENT_EXCEPTION)
  {
    PetriFrame catcher = find_catcher (thread, exception);
    jobject local = petri_jni_new_local (thread, *exception);

    CALL (jvmtiEventException, frame, frame->bci, local, (jmethodID) catcher.method, catcher.bci);
  }
}

static void
caught (PetriThread *thread, const PetriFrame *frame, PetriRef ref)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  const PetriRef *exception = petri_handle_new (thread, ref);

  FOR_LISTENERS (thread, JVMTI_EVENT_EXCEPTION_CATCH)
  {
    jobject local = petri_jni_new_local (thread, *exception);

    CALL (jvmtiEventExceptionCatch, frame, frame->bci, local);
  }
}

/* Following threads */

void
petri_following_update (PetriThread *runner, PetriRef object)
{
  if (petri_debugging == NULL)
    return;

  guint64 events = petri_jvmti_get_events_for (NULL, object);
  petri_debugging->follow (
      runner, (events & BIT (SINGLE_STEP) ? PETRI_FOLLOW_STEPS : 0)
                  | (events & (BIT (METHOD_ENTRY) | BIT (METHOD_EXIT)) ? PETRI_FOLLOW_CALLS : 0)
                  | (petri_frame_pops_exist (object) ? PETRI_FOLLOW_RETURNS : 0));
}

static void
update_runner (PetriThread *runner, gpointer unused)
{
  PetriRef identity = petri_runner_get_identity (runner);

  if (identity != PETRI_NULL)
    petri_following_update (runner, identity);
}

static gboolean
is_following_wanted (void)
{
  return petri_jvmti_is_wanted (JVMTI_EVENT_SINGLE_STEP)
         || petri_jvmti_is_wanted (JVMTI_EVENT_METHOD_ENTRY)
         || petri_jvmti_is_wanted (JVMTI_EVENT_METHOD_EXIT);
}

static void
listeners_changed (PetriThread *thread)
{
  static gint was_wanted;

  if (thread == NULL || !(is_following_wanted () || g_atomic_int_get (&was_wanted)))
    return;
  petri_world_stop (thread);
  g_atomic_int_set (&was_wanted, is_following_wanted ());
  petri_threads_foreach (update_runner, NULL);
  petri_world_resume ();
}

/* Any of the area's capabilities makes every frame debuggable, which must be settled before the
 * first is made. */
static void
capabilities_changed (PetriThread *thread, PetriJvmtiEnv *env)
{
  static const PetriDebugListener listener = {
    .stepped = stepped,
    .at_breakpoint = at_breakpoint,
    .using_field = using_field,
    .entered = entered,
    .leaving = leaving,
    .awaits_exit = awaits_exit,
    .thrown = thrown,
    .caught = caught,
  };

  if (petri_debugging != NULL
      || !(env->capabilities.bits & petri_jvmti_execution_area.onload_capabilities.bits))
    return;
  petri_debugging = petri_registry_find_published (PETRI_DEBUGGING, PETRI_DEBUGGING_VERSION);
  if (petri_debugging == NULL)
    petri_vm_fail ("%s needs an engine that can be debugged, and %s cannot", env->agent,
                   petri_settings.get_text ("vm.engine"));
  petri_debugging->start (&listener);
  petri_agent_hooks.using_field = using_field_natively;
}

/* A debugger can name only the classes that are prepared, and counts on these being so from the
 * start, as they are in HotSpot. */
static void
prepare_common_exceptions (PetriThread *thread)
{
  static PetriKnownClass classes[] = {
    { "java/lang/ArithmeticException" },  { "java/lang/ArrayStoreException" },
    { "java/lang/ClassCastException" },   { "java/lang/IllegalArgumentException" },
    { "java/lang/NullPointerException" }, { "java/lang/IllegalMonitorStateException" },
    { "java/lang/OutOfMemoryError" },     { "java/lang/StackOverflowError" },
  };

  if (petri_debugging != NULL && petri_jvmti_phase == PETRI_PHASE_LIVE)
    for (gsize i = 0; i < G_N_ELEMENTS (classes) && !petri_has_exception (thread); i++)
      petri_known_class_initialise (thread, &classes[i]);
}

const PetriJvmtiArea petri_jvmti_execution_area = {
  .onload_capabilities = { .named = { .can_access_local_variables = 1,
                                      .can_generate_single_step_events = 1,
                                      .can_generate_breakpoint_events = 1,
                                      .can_generate_field_access_events = 1,
                                      .can_generate_field_modification_events = 1,
                                      .can_generate_method_entry_events = 1,
                                      .can_generate_method_exit_events = 1,
                                      .can_generate_frame_pop_events = 1,
                                      .can_generate_exception_events = 1,
                                      .can_pop_frame = 1,
                                      .can_force_early_return = 1 } },
  .capabilities_changed = capabilities_changed,
  .listeners_changed = listeners_changed,
  .phase_changed = prepare_common_exceptions,
};
