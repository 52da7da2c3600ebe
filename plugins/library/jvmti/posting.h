/* Sending events to agents.
 *
 *   PETRI_JVMTI_FOR_LISTENERS (post, thread, JVMTI_EVENT_CLASS_LOAD)
 *     {
 *       jclass mirror = petri_jni_new_local_class (thread, klass);
 *
 *       PETRI_JVMTI_CALL (&post, jvmtiEventClassLoad, post.jni, post.thread_object, mirror);
 *     }
 *
 * The body runs once for each environment that listens, post.env, with a new frame of local
 * references. The thread is safe while an agent runs, so keep objects in handles, and work out the
 * arguments beforehand. A pending exception is put aside, and one that an agent leaves is dropped.
 *
 * With NULL for the thread, nothing is done to the caller, there is no JNIEnv, and only those hear
 * who enabled the event for all threads. That suits the events of a pause. */
#pragma once

#include "tool-interface.h"

#define PETRI_JVMTI_EVENT_BIT(event) (G_GUINT64_CONSTANT (1) << ((event) -JVMTI_EVENT_VM_INIT))

extern guint64 petri_jvmti_wanted_events;

/* Whether, in this phase, some environment has a callback for @event and has enabled it for some
 * thread. */
static inline gboolean
petri_jvmti_is_wanted (jvmtiEvent event)
{
  return (__atomic_load_n (&petri_jvmti_wanted_events, __ATOMIC_RELAXED)
          & PETRI_JVMTI_EVENT_BIT (event))
         != 0;
}

/* The PETRI_JVMTI_EVENT_BIT ()s of the events that @env, or any environment if it is NULL, would
 * hear from the java.lang.Thread @object; for null, from every thread. No safepoint. */
guint64 petri_jvmti_get_events_for (PetriJvmtiEnv *env, PetriRef object);

/* Drops the notification modes of a thread that has ended. No safepoint. */
void petri_jvmti_forget_thread (PetriRef object);

/* Works out anew which events are wanted, and tells the areas. */
void petri_jvmti_update_listeners (PetriThread *thread);

/* Drops the callbacks and notification modes of @env. */
void petri_jvmti_silence (PetriJvmtiEnv *env);

typedef struct
{
  PetriThread *thread;
  jvmtiEvent event;
  PetriJvmtiEnv *env;
  gpointer callback;
  JNIEnv *jni;
  jthread thread_object;

  PetriRef *exception;
  PetriLocalFrame frame;
  gboolean has_frame;
} PetriJvmtiPost;

gboolean petri_jvmti_post_next (PetriJvmtiPost *self);
void petri_jvmti_post_end (PetriJvmtiPost *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PetriJvmtiPost, petri_jvmti_post_end)

#define PETRI_JVMTI_FOR_LISTENERS(post, thread, event) \
  for (g_auto (PetriJvmtiPost) post = { (thread), (event) }; petri_jvmti_post_next (&post);)

/* The arguments are those after the jvmtiEnv. */
#define PETRI_JVMTI_CALL(post, Type, ...)                               \
  G_STMT_START                                                          \
  {                                                                     \
    if ((post)->thread != NULL)                                         \
      petri_thread_become_safe ((post)->thread);                        \
    ((Type) (post)->callback) (&(post)->env->functions, ##__VA_ARGS__); \
    if ((post)->thread != NULL)                                         \
      petri_entry_begin ();                                             \
  }                                                                     \
  G_STMT_END
