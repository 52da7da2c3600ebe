/* Entering and leaving JVMTI's functions, and checking their arguments. */
#include "tool-interface.h"

jvmtiError
petri_jvmti_check (const PetriJvmtiEnv *self, PetriPhase phases)
{
  PETRI_JVMTI_REQUIRE (petri_jvmti_phase & phases, WRONG_PHASE);
  PETRI_JVMTI_REQUIRE (self != NULL && self->magic == PETRI_JVMTI_MAGIC, INVALID_ENVIRONMENT);
  return JVMTI_ERROR_NONE;
}

/* The thread is running already if the call comes from a callback of a pause. */
PetriJvmtiEntry
petri_jvmti_entry_begin (void)
{
  PetriThread *thread = petri_current_thread;
  PetriJvmtiEntry entry = { thread, thread != NULL && thread->is_safe };

  if (entry.was_safe)
    petri_entry_begin ();
  if (thread != NULL && petri_has_exception (thread))
    entry.exception = petri_root_new (PETRI_TABLE_GLOBAL, petri_take_exception (thread));
  return entry;
}

void
petri_jvmti_entry_end (PetriJvmtiEntry *self)
{
  if (self->thread != NULL)
    self->thread->exception = self->exception != NULL ? *self->exception : PETRI_NULL;
  if (self->exception != NULL)
    petri_root_free (self->exception);
  if (self->was_safe)
    petri_thread_become_safe (self->thread);
}

jvmtiError
petri_jvmti_get_object (PetriThread *thread, jobject object, PetriRef *ref)
{
  *ref = petri_jni_get_ref (thread, object);
  return *ref != PETRI_NULL ? JVMTI_ERROR_NONE : JVMTI_ERROR_INVALID_OBJECT;
}

jvmtiError
petri_jvmti_get_class (PetriThread *thread, jclass mirror, PetriClass **klass)
{
  PetriRef ref = petri_jni_get_ref (thread, mirror);

  PETRI_JVMTI_REQUIRE (ref != PETRI_NULL && petri_ref_get_class (ref) == petri_base_classes.class,
                       INVALID_CLASS);
  *klass = petri_class_from_mirror (ref);
  return JVMTI_ERROR_NONE;
}

jvmtiError
petri_jvmti_get_thread_object (PetriThread *thread, jthread object, PetriRef *ref)
{
  static PetriKnownClass thread_class = { "java/lang/Thread" };

  *ref = object != NULL ? petri_jni_get_ref (thread, object) : thread->object;
  return petri_is_instance (*ref, &thread_class) ? JVMTI_ERROR_NONE : JVMTI_ERROR_INVALID_THREAD;
}

jvmtiError
petri_jvmti_get_thread (PetriThread *thread, jthread object, PetriThread **subject)
{
  PetriRef ref;

  PETRI_JVMTI_TRY (petri_jvmti_get_thread_object (thread, object, &ref));
  *subject = ref == thread->object ? thread : petri_thread_from_object (ref);
  return *subject != NULL ? JVMTI_ERROR_NONE : JVMTI_ERROR_THREAD_NOT_ALIVE;
}

gint64
petri_jvmti_get_thread_id (PetriRef object)
{
  static PetriKnownField thread_id = { "java/lang/Thread", "tid" };

  return object != PETRI_NULL ? PETRI_FIELD (gint64, object, &thread_id) : 0;
}
