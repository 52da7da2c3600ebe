/* OpenJDK 17's threads: each holds its own state, and its group lists it. */
#include "common.h"
#include "java-threads.h"
#include "natives/thread.h"
#include <petri/monitor.h>

#define THREAD "java/lang/Thread"
#define NORMAL_PRIORITY 5

/* Set in a thread that was stopped before it started. */
static PetriKnownField stillborn = { THREAD, "stillborn" };

PetriRef
petri_jdk_get_thread_state (PetriRef object)
{
  return object;
}

void
petri_jdk_construct_own_thread (PetriThread *thread, const char *name, const PetriRef *group)
{
  static PetriKnownMethod named = { THREAD, "<init>",
                                    "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V" };
  static PetriKnownMethod unnamed = { THREAD, "<init>",
                                      "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V" };

  PETRI_THREAD_FIELD (gint32, thread->object, priority) = NORMAL_PRIORITY;
  PetriRef text = petri_string_new (thread, name);
  if (!petri_has_exception (thread))
    petri_call_known (
        thread, name != NULL ? &named : &unnamed,
        PETRI_ARGUMENTS ({ .ref = thread->object }, { .ref = *group }, { .ref = text }));
}

void
petri_jdk_add_to_group (PetriThread *thread, PetriRef group, PetriRef object)
{
  static PetriKnownMethod add = { "java/lang/ThreadGroup", "add", "(Ljava/lang/Thread;)V" };

  petri_call_known (thread, &add, PETRI_ARGUMENTS ({ .ref = group }, { .ref = object }));
}

void
petri_jdk_run_thread (PetriThread *thread)
{
  static PetriKnownMethod run = { THREAD, "run", "()V" };

  if (!PETRI_FIELD (guint8, thread->object, &stillborn))
    petri_call_known (thread, &run, PETRI_ARGUMENTS ({ .ref = thread->object }));
}

PETRI_NATIVE (yield)
{
  petri_thread_yield (thread);
  return PETRI_VOID;
}

PETRI_NATIVE (sleep_for)
{
  gint64 milliseconds = arguments[0].j;

  if (!petri_thread_check_timeout (thread, milliseconds))
    return PETRI_VOID;
  if (milliseconds == 0)
    petri_thread_yield (thread);
  if (petri_java_thread_is_interrupted (thread)
      || !petri_thread_sleep (thread, petri_thread_get_deadline (milliseconds)))
    petri_java_thread_throw_interrupted (thread, "sleep interrupted");
  return PETRI_VOID;
}

PETRI_NATIVE (stop)
{
  if (arguments[0].ref == thread->object)
    thread->exception = arguments[1].ref;
  else if (petri_thread_from_object (arguments[0].ref) != NULL)
    petri_throw (thread, "java/lang/UnsupportedOperationException",
                 "Petri does not support Thread.stop on another thread; interrupt it instead");
  else
    PETRI_FIELD (guint8, arguments[0].ref, &stillborn) = TRUE;
  return PETRI_VOID;
}

PETRI_NATIVE (suspend)
{
  if (petri_thread_from_object (arguments[0].ref) == NULL)
    return PETRI_VOID;
  return PETRI_THROW ("java/lang/UnsupportedOperationException",
                      "Petri does not support Thread.suspend");
}

PETRI_NATIVES (thread, THREAD, { "yield", yield }, { "sleep", sleep_for }, { "stop0", stop },
               { "suspend0", suspend }, { "resume0", petri_native_nothing });
