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
    {
      thread->exception = arguments[1].ref;
      return PETRI_VOID;
    }

  petri_world_stop (thread);
  PetriThread *target = petri_thread_from_object (arguments[0].ref);
  if (target != NULL)
    petri_java_thread_stop (target, arguments[1].ref);
  else
    PETRI_FIELD (guint8, arguments[0].ref, &stillborn) = TRUE;
  petri_world_resume ();
  return PETRI_VOID;
}

static PetriValue
set_suspended (PetriThread *thread, const PetriRef *object, gboolean is_suspended)
{
  petri_world_stop (thread);
  PetriThread *target = petri_thread_from_object (*object);
  if (target != NULL)
    petri_thread_set_suspended (target, is_suspended);
  petri_world_resume ();
  petri_thread_obey_requests (thread);
  return PETRI_VOID;
}

PETRI_NATIVE (suspend)
{
  return set_suspended (thread, &arguments[0].ref, TRUE);
}

PETRI_NATIVE (resume)
{
  return set_suspended (thread, &arguments[0].ref, FALSE);
}

PETRI_NATIVES (thread, THREAD, { "stop0", stop }, { "suspend0", suspend }, { "resume0", resume });
