/* Follows a carrier as it becomes a virtual thread and then itself again. */
#include "debugging.h"

static __thread gboolean is_mounted;
static __thread gboolean has_ended;

gboolean
petri_runner_is_visible (const PetriThread *thread)
{
  gboolean is_virtual = thread->carrier != PETRI_NULL && thread->carrier != thread->object;

  return thread->object != PETRI_NULL && !has_ended && is_mounted == is_virtual;
}

static void
post_event (PetriThread *thread, jvmtiEvent event)
{
  PETRI_JVMTI_FOR_LISTENERS (post, thread, event)
    PETRI_JVMTI_CALL (&post, jvmtiEventThreadStart, post.jni, post.thread_object);
}

static void
mounted (PetriThread *thread, gboolean is_new)
{
  is_mounted = TRUE;
  petri_following_update (thread, thread->object);
  petri_suspension_switch (thread, thread->object);
  petri_thread_poll (thread);
  if (is_new)
    post_event (thread, PETRI_JVMTI_EVENT_VIRTUAL_THREAD_START);
}

/* A suspended carrier goes on to its next poll, which is outside the continuation. */
static void
unmounted (PetriThread *thread, gboolean is_done)
{
  if (is_done)
    {
      post_event (thread, PETRI_JVMTI_EVENT_VIRTUAL_THREAD_END);
      PETRI_JVMTI_TELL_AREAS (thread_ended, thread);
      petri_jvmti_forget_thread (thread->object);
      petri_suspension_forget (thread->object);
    }
  is_mounted = FALSE;
  petri_following_update (thread, thread->carrier);
  petri_suspension_switch (thread, thread->carrier);
}

static void
thread_started (PetriThread *thread)
{
  has_ended = FALSE;
  petri_following_update (thread, thread->object);
}

static void
thread_ended (PetriThread *thread)
{
  has_ended = !is_mounted;
}

static void
start (PetriJvmtiTable *table)
{
  petri_agent_hooks.mounted = mounted;
  petri_agent_hooks.unmounted = unmounted;
}

const PetriJvmtiArea petri_jvmti_mounts_area = { start,
                                                 { .bits =
                                                       PETRI_JVMTI_CAN_SUPPORT_VIRTUAL_THREADS },
                                                 .thread_started = thread_started,
                                                 .thread_ended = thread_ended };
