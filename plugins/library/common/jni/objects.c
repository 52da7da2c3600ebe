/* JNI's functions on exceptions, monitors and direct buffers. */
#include "objects.h"
#include "java-threads.h"
#include "jni/functions.h"
#include "throwing.h"
#include <petri/monitor.h>

static jint
throw_object (JNIEnv *env, jthrowable exception)
{
  PETRI_ENTER (thread);
  thread->exception = petri_jni_get_ref (thread, exception);
  return JNI_OK;
}

static jint
throw_new (JNIEnv *env, jclass mirror, const char *message)
{
  PETRI_ENTER (thread);
  thread->exception = PETRI_NULL;
  return petri_throwing_throw (thread, petri_jni_get_class (thread, mirror), message, PETRI_NULL)
             ? JNI_OK
             : JNI_ERR;
}

static jthrowable
exception_occurred (JNIEnv *env)
{
  PETRI_ENTER (thread);
  return petri_jni_new_local (thread, thread->exception);
}

/* A collection may change the reference but not whether it is null, so the thread can stay safe. */
static jboolean
exception_check (JNIEnv *env)
{
  return petri_has_exception (petri_current_thread);
}

static void
exception_clear (JNIEnv *env)
{
  PETRI_ENTER (thread);
  thread->exception = PETRI_NULL;
}

static void
exception_describe (JNIEnv *env)
{
  static PetriKnownMethod print = { "java/lang/Throwable", "printStackTrace", "()V" };
  PETRI_ENTER (thread);

  if (!petri_has_exception (thread))
    return;

  g_autofree char *name = petri_java_thread_dup_name (thread, thread->object);
  g_printerr ("Exception in thread \"%s\" ", name);
  petri_call_known (thread, &print, PETRI_ARGUMENTS ({ .ref = petri_take_exception (thread) }));
  thread->exception = PETRI_NULL;
}

static void
fatal_error (JNIEnv *env, const char *message)
{
  g_printerr ("FATAL ERROR in native method: %s\n", message);
  abort ();
}

static jint
monitor_enter (JNIEnv *env, jobject object)
{
  PETRI_ENTER (thread);
  PetriRef ref = petri_jni_get_ref (thread, object);

  if (!petri_require_object (thread, ref))
    return JNI_ERR;
  petri_monitor_enter (thread, ref);
  return JNI_OK;
}

static jint
monitor_exit (JNIEnv *env, jobject object)
{
  PETRI_ENTER (thread);
  PetriRef ref = petri_jni_get_ref (thread, object);

  return petri_require_object (thread, ref)
                 && (petri_monitor_exit (thread, ref) || petri_object_throw_not_owner (thread))
             ? JNI_OK
             : JNI_ERR;
}

static PetriKnownClass direct_buffer = { "sun/nio/ch/DirectBuffer" };

static jobject
new_direct_buffer (JNIEnv *env, void *address, jlong capacity)
{
  PETRI_ENTER (thread);
  return petri_jni_new_local (thread, petri_jdk_new_direct_buffer (thread, address, capacity));
}

static void *
get_direct_buffer_address (JNIEnv *env, jobject object)
{
  static PetriKnownField address = { "java/nio/Buffer", "address" };
  PETRI_ENTER (thread);
  PetriRef buffer = petri_jni_get_ref (thread, object);

  return petri_is_instance (buffer, &direct_buffer) ? PETRI_FIELD (void *, buffer, &address) : NULL;
}

static jlong
get_direct_buffer_capacity (JNIEnv *env, jobject object)
{
  static PetriKnownField capacity = { "java/nio/Buffer", "capacity" };
  PETRI_ENTER (thread);
  PetriRef buffer = petri_jni_get_ref (thread, object);

  return petri_is_instance (buffer, &direct_buffer) ? PETRI_FIELD (gint32, buffer, &capacity) : -1;
}

static jboolean
is_virtual_thread (JNIEnv *env, jobject object)
{
  static PetriKnownClass virtual_thread = { "java/lang/BaseVirtualThread" };
  PETRI_ENTER (thread);
  return (jboolean) petri_is_instance (petri_jni_get_ref (thread, object), &virtual_thread);
}

void
petri_jni_add_objects (PetriJniTable *table)
{
  ((PetriJniFunctions *) table)->numbered[PETRI_JNI_IS_VIRTUAL_THREAD] = is_virtual_thread;
  table->Throw = throw_object;
  table->ThrowNew = throw_new;
  table->ExceptionOccurred = exception_occurred;
  table->ExceptionCheck = exception_check;
  table->ExceptionClear = exception_clear;
  table->ExceptionDescribe = exception_describe;
  table->FatalError = fatal_error;
  table->MonitorEnter = monitor_enter;
  table->MonitorExit = monitor_exit;
  table->NewDirectByteBuffer = new_direct_buffer;
  table->GetDirectBufferAddress = get_direct_buffer_address;
  table->GetDirectBufferCapacity = get_direct_buffer_capacity;
}
