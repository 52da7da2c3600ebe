/* A platform thread keeps its state in a holder, and may carry a virtual thread. Groups list no
 * threads. */
#include "threads.h"

#define MAX_PRIORITY 10

/* The main thread has 1 or 3, without asking. */
#define FIRST_THREAD_ID 4

PetriRef
petri_jdk_get_carrier (PetriRef object)
{
  static PetriKnownClass virtual_thread = { PETRI_VIRTUAL_THREAD };
  static PetriKnownField carrier = { PETRI_VIRTUAL_THREAD, "carrierThread" };

  if (object == PETRI_NULL || petri_jdk_get_thread_state (object) != PETRI_NULL
      || !petri_is_instance (object, &virtual_thread))
    return object;
  return petri_get_ref (petri_current_thread, object, &carrier);
}

PetriRef
petri_jdk_get_thread_state (PetriRef object)
{
  static PetriKnownField holder = { PETRI_THREAD, "holder" };

  return petri_get_ref (petri_current_thread, object, &holder);
}

PetriRef
petri_jdk_new_main_group (PetriThread *thread, PetriRef parent, PetriRef name)
{
  static PetriKnownMethod constructor = { "java/lang/ThreadGroup", "<init>",
                                          "(Ljava/lang/ThreadGroup;Ljava/lang/String;IZ)V" };

  return petri_construct (thread, &constructor,
                          PETRI_ARGUMENTS (PETRI_REF (parent), PETRI_REF (name),
                                           PETRI_INT (MAX_PRIORITY), PETRI_BOOLEAN (FALSE)));
}

void
petri_jdk_prepare_own_thread (PetriThread *thread)
{
}

void
petri_jdk_add_to_group (PetriThread *thread, PetriRef group, PetriRef object)
{
}

void
petri_jdk_run_thread (PetriThread *thread)
{
  static PetriKnownMethod run = { PETRI_THREAD, "run", "()V" };

  petri_call_known (thread, &run, PETRI_ARGUMENTS ({ .ref = thread->object }));
}

PETRI_NATIVE (get_carrier)
{
  return PETRI_REF (thread->carrier ?: thread->object);
}

PETRI_NATIVE (get_id_counter)
{
  static gint64 next_id = FIRST_THREAD_ID;

  return PETRI_LONG (&next_id);
}

PETRI_NATIVE (set_current_thread)
{
  thread->carrier = arguments[0].ref;
  thread->object = arguments[1].ref;
  return PETRI_VOID;
}

PETRI_NATIVES (thread, PETRI_THREAD, { "currentCarrierThread", get_carrier },
               { "setCurrentThread", set_current_thread },
               { "getNextThreadIdOffset", get_id_counter });
