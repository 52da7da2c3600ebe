/* Goes through the environments that listen to an event. */
#include "posting.h"

void
petri_jvmti_post_end (PetriJvmtiPost *self)
{
  if (!self->has_frame)
    return;
  petri_jni_close_frame (self->thread, &self->frame);
  self->thread->exception = *self->exception;
  self->thread->handle_top = self->exception;
  self->has_frame = FALSE;
}

static void
open_frame (PetriJvmtiPost *self)
{
  PetriThread *thread = self->thread;

  self->exception = petri_handle_new (thread, petri_take_exception (thread));
  petri_jni_open_frame (thread, &self->frame, NULL);
  self->has_frame = TRUE;
  self->jni = petri_jni_get_env (thread);
  self->thread_object = petri_jni_new_local (thread, thread->object);
}

gboolean
petri_jvmti_post_next (PetriJvmtiPost *self)
{
  petri_jvmti_post_end (self);
  while (petri_jvmti_is_wanted (self->event)
         && (self->env = petri_jvmti_next_env (self->env)) != NULL)
    {
      PetriRef object = self->thread != NULL ? self->thread->object : PETRI_NULL;

      self->callback =
          g_atomic_pointer_get (&self->env->callbacks[self->event - JVMTI_EVENT_VM_INIT]);
      if (self->callback != NULL
          && (petri_jvmti_get_events_for (self->env, object) & PETRI_JVMTI_EVENT_BIT (self->event)))
        {
          if (self->thread != NULL)
            open_frame (self);
          return TRUE;
        }
    }
  return FALSE;
}
