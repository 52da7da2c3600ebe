/* The way into the VM for native code: JNI functions and the exported JVM_ functions.
 *
 *   PETRI_EXPORT jobject
 *   JVM_Example (JNIEnv *env, jclass mirror)
 *   {
 *     PETRI_ENTER (thread);
 *     return petri_jni_new_local (thread, example (thread, petri_jni_get_class (thread, mirror)));
 *   }
 *
 * Handles made meanwhile last as long as local references do, so work in a PetriScope, and make the
 * local reference for the result after it has closed. */
#pragma once

#include <jni.h>
#include <petri/class.h>
#include <petri/plugin.h>
#include <processor.h>

static inline PetriThread *
petri_entry_begin (void)
{
  PetriThread *thread = petri_current_thread;

  petri_vectors_clear_upper_halves ();
  petri_thread_become_running (thread);
  return thread;
}

static inline void
petri_entry_end (PetriThread *const *thread)
{
  petri_thread_become_safe (*thread);
}

/* Declares @thread, which is running until the enclosing block ends. */
#define PETRI_ENTER(thread) \
  PetriThread *const thread __attribute__ ((cleanup (petri_entry_end))) = petri_entry_begin ()

/* A jobject is the address of a slot, with a bit set if that is in a root table. Null is NULL. */
#define PETRI_JNI_WEAK_TAG ((guintptr) 1)
#define PETRI_JNI_GLOBAL_TAG ((guintptr) 2)
#define PETRI_JNI_TAGS (PETRI_JNI_WEAK_TAG | PETRI_JNI_GLOBAL_TAG)

static inline PetriRef
petri_jni_get_ref (PetriThread *thread, jobject object)
{
  if (G_UNLIKELY ((guintptr) object & PETRI_JNI_TAGS))
    return petri_heap_read_weak (thread, (PetriRef *) ((guintptr) object & ~PETRI_JNI_TAGS));
  return object != NULL ? *(PetriRef *) object : PETRI_NULL;
}

static inline PetriClass *
petri_jni_get_class (PetriThread *thread, jclass mirror)
{
  return petri_class_from_mirror (petri_jni_get_ref (thread, mirror));
}

jobject petri_jni_new_local (PetriThread *thread, PetriRef ref);

/* NULL for NULL. */
static inline jclass
petri_jni_new_local_class (PetriThread *thread, const PetriClass *klass)
{
  return klass != NULL ? petri_jni_new_local (thread, petri_class_get_mirror (klass)) : NULL;
}

/* An argument's own slot serves as its local reference. */
static inline PetriValue
petri_jni_from_argument (PetriValue *argument, PetriType type)
{
  if (type != PETRI_TYPE_REFERENCE)
    return *argument;
  return (PetriValue){ .j = argument->ref != PETRI_NULL ? (gintptr) &argument->ref : 0 };
}

/* The local references of one native call, or of one PushLocalFrame (). */
typedef struct PetriLocalFrame
{
  struct PetriLocalFrame *parent;
  PetriMethod *method; /* the native method, or NULL */
  PetriRef *floor;     /* its first handle */
  PetriRef *hole;      /* no deleted reference lies below this */
  guint hole_count;
  gboolean is_pushed; /* by PushLocalFrame (), and so allocated */
} PetriLocalFrame;

/* A thread's JNIEnv is the address of this. */
typedef struct
{
  JNIEnv functions;
  PetriLocalFrame *frame; /* the newest */
} PetriJniState;

extern __thread PetriJniState petri_jni_state;

/* The newest native method on this thread's stack, or NULL. */
static inline PetriMethod *
petri_jni_get_native_method (void)
{
  return petri_jni_state.frame != NULL ? petri_jni_state.frame->method : NULL;
}

/* The VM calls native code within a frame, and while the thread is safe. No safepoint. */
static inline void
petri_jni_open_frame (PetriThread *thread, PetriLocalFrame *frame, PetriMethod *method)
{
  *frame = (PetriLocalFrame){ petri_jni_state.frame, method, thread->handle_top };
  petri_jni_state.frame = frame;
}

/* Drops the newest frame and its references. */
void petri_jni_pop_frame (PetriThread *thread);

/* Also drops any frames that native code has left above it. */
static inline void
petri_jni_close_frame (PetriThread *thread, PetriLocalFrame *frame)
{
  while (G_UNLIKELY (petri_jni_state.frame != frame))
    petri_jni_pop_frame (thread);
  thread->handle_top = frame->floor;
  petri_jni_state.frame = frame->parent;
}

/* @thread is the caller. */
static inline JNIEnv *
petri_jni_get_env (PetriThread *thread)
{
  return &petri_jni_state.functions;
}
