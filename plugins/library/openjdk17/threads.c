/* OpenJDK 17's threads: each holds its own state, and its group lists it. */
#include "common.h"
#include "java-threads.h"

#define THREAD "java/lang/Thread"
#define NORMAL_PRIORITY 5

/* Set in a thread that was stopped before it started. */
static PetriKnownField stillborn = { THREAD, "stillborn" };

PetriRef
petri_jdk_get_carrier (PetriRef object)
{
  return object;
}

PetriRef
petri_jdk_get_thread_state (PetriRef object)
{
  return object;
}

PetriRef
petri_jdk_new_main_group (PetriThread *thread, PetriRef parent, PetriRef name)
{
  static PetriKnownMethod constructor = {
    "java/lang/ThreadGroup", "<init>",
    "(Ljava/lang/Void;Ljava/lang/ThreadGroup;Ljava/lang/String;)V"
  };

  return petri_construct (thread, &constructor,
                          PETRI_ARGUMENTS (PETRI_VOID, PETRI_REF (parent), PETRI_REF (name)));
}

void
petri_jdk_note_exhaustion (PetriThread *thread)
{
}

void
petri_jdk_prepare_own_thread (PetriThread *thread)
{
  PETRI_THREAD_FIELD (gint32, thread->object, priority) = NORMAL_PRIORITY;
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

PETRI_NATIVES (thread, THREAD, { "stop0", stop }, { "suspend0", suspend },
               { "resume0", petri_native_nothing });
