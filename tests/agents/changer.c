/* An agent for Wrapped.java. It replaces a native method's function, knows the prefix of a wrapped
 * one, and can be loaded late. */
#include <jvmti.h>
#include <stdio.h>
#include <string.h>

JNIEXPORT jint
Java_Wrapped_found (JNIEnv *jni, jclass klass)
{
  return 1;
}

JNIEXPORT jint
Java_Wrapped_replaced (JNIEnv *jni, jclass klass)
{
  return 2;
}

static jint
substitute (JNIEnv *jni, jclass klass)
{
  return 3;
}

JNIEXPORT void
Java_Wrapped_register (JNIEnv *jni, jclass klass)
{
  (*jni)->RegisterNatives (jni, klass, &(JNINativeMethod){ "registered", "()I", substitute }, 1);
}

static void
bind (jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method, void *function, void **instead)
{
  if (function == Java_Wrapped_replaced)
    *instead = substitute;
}

static void
dump (jvmtiEnv *env)
{
  puts ("dump");
  (void) fflush (stdout);
}

JNIEXPORT jint
Agent_OnLoad (JavaVM *vm, char *options, void *reserved)
{
  jvmtiCapabilities wanted = { .can_generate_native_method_bind_events = 1,
                               .can_set_native_method_prefix = 1 };
  jvmtiEventCallbacks callbacks = { .NativeMethodBind = bind, .DataDumpRequest = dump };
  jvmtiEnv *env;

  return (*vm)->GetEnv (vm, (void **) &env, JVMTI_VERSION_1_2)
         || (*env)->AddCapabilities (env, &wanted)
         || (*env)->SetNativeMethodPrefixes (env, 3, (char *[]){ "a_", "unused_", "b_" })
         || (*env)->SetEventCallbacks (env, &callbacks, sizeof callbacks)
         || (*env)->SetEventNotificationMode (env, JVMTI_ENABLE, JVMTI_EVENT_NATIVE_METHOD_BIND,
                                              NULL)
         || (*env)->SetEventNotificationMode (env, JVMTI_ENABLE, JVMTI_EVENT_DATA_DUMP_REQUEST,
                                              NULL);
}

JNIEXPORT jint
Agent_OnAttach (JavaVM *vm, char *options, void *reserved)
{
  return options != NULL && strcmp (options, "fail") == 0 ? 7 : Agent_OnLoad (vm, options, NULL);
}
