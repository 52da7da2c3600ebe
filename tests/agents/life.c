/* An agent that prints what it hears of the lives of the VM, of the thread "worker" and of the
 * classes of Life.java. Its output is the same on HotSpot. */
#include <jvmti.h>
#include <stdio.h>
#include <string.h>

static jvmtiEnv *own;

static void
say (const char *what)
{
  jvmtiPhase phase;

  (*own)->GetPhase (own, &phase);
  printf ("%s in phase %d\n", what, phase);
  fflush (stdout);
}

static void
say_if_named (JNIEnv *jni, jobject object, const char *prefix, const char *what)
{
  jmethodID get_name = (*jni)->GetMethodID (jni, (*jni)->GetObjectClass (jni, object), "getName",
                                            "()Ljava/lang/String;");
  jstring name = (*jni)->CallObjectMethod (jni, object, get_name);
  const char *text = (*jni)->GetStringUTFChars (jni, name, NULL);

  if (strncmp (text, prefix, strlen (prefix)) == 0)
    {
      printf ("%s ", text);
      say (what);
    }
  (*jni)->ReleaseStringUTFChars (jni, name, text);
}

static void
vm_start (jvmtiEnv *env, JNIEnv *jni)
{
  say ("start");
}

static void
vm_init (jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
  say_if_named (jni, thread, "", "init");
  printf ("one thread's VMDeath: %d\n",
          (*env)->SetEventNotificationMode (env, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, thread));
  (*env)->SetEventNotificationMode (env, JVMTI_ENABLE, JVMTI_EVENT_CLASS_LOAD, NULL);
  (*env)->SetEventNotificationMode (env, JVMTI_ENABLE, JVMTI_EVENT_CLASS_PREPARE, thread);
}

static void
vm_death (jvmtiEnv *env, JNIEnv *jni)
{
  say ("death");
}

static void
thread_start (jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
  say_if_named (jni, thread, "worker", "starts");
}

static void
thread_end (jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
  say_if_named (jni, thread, "worker", "ends");
}

static void
class_load (jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass klass)
{
  say_if_named (jni, klass, "Life", "loads");
}

static void
class_prepare (jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass klass)
{
  say_if_named (jni, klass, "Life", "is prepared");
}

JNIEXPORT jint
Agent_OnLoad (JavaVM *vm, char *options, void *reserved)
{
  jvmtiEventCallbacks callbacks = { vm_init, vm_death,   thread_start,  thread_end,
                                    NULL,    class_load, class_prepare, vm_start };

  if (options != NULL && strcmp (options, "fail") == 0)
    return JNI_ERR;
  printf ("a future version: %d\n", (*vm)->GetEnv (vm, (void **) &own, 0x30630000));
  (*vm)->GetEnv (vm, (void **) &own, JVMTI_VERSION_1_2);
  say (options != NULL ? options : "no options");
  printf ("without the capability: %d\n",
          (*own)->SetEventNotificationMode (own, JVMTI_ENABLE, JVMTI_EVENT_BREAKPOINT, NULL));
  (*own)->SetEventCallbacks (own, &callbacks, sizeof callbacks);
  for (jvmtiEvent event = JVMTI_EVENT_VM_INIT; event <= JVMTI_EVENT_THREAD_END; event++)
    (*own)->SetEventNotificationMode (own, JVMTI_ENABLE, event, NULL);
  (*own)->SetEventNotificationMode (own, JVMTI_ENABLE, JVMTI_EVENT_VM_START, NULL);
  return JNI_OK;
}

JNIEXPORT void
Agent_OnUnload (JavaVM *vm)
{
  say ("unload");
}
