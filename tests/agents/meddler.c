/* An agent for Meddled.java. It turns logs on and off, and wraps a function of JNI. */
#include "asking.h"

static jniNativeInterface *usual;

static jobjectRefType
exaggerate (JNIEnv *jni, jobject object)
{
  return usual->GetObjectRefType (jni, object) + 1;
}

JNIEXPORT jint
Java_Meddled_classify (JNIEnv *jni, jclass klass, jobject object)
{
  return (*jni)->GetObjectRefType (jni, object);
}

JNIEXPORT void
Java_Meddled_meddle (JNIEnv *jni, jclass klass)
{
  jniNativeInterface *wrapped;

  ASK (GetJNIFunctionTable, &usual);
  ASK (GetJNIFunctionTable, &wrapped);
  wrapped->GetObjectRefType = exaggerate;
  ASK (SetJNIFunctionTable, wrapped);
  ASK (Deallocate, (unsigned char *) wrapped);
  ASK (SetVerboseFlag, JVMTI_VERBOSE_CLASS, JNI_TRUE);
}

JNIEXPORT void
Java_Meddled_undo (JNIEnv *jni, jclass klass)
{
  ASK (SetJNIFunctionTable, usual);
  ASK (SetVerboseFlag, JVMTI_VERBOSE_CLASS, JNI_FALSE);
}

JNIEXPORT jint
Agent_OnLoad (JavaVM *vm, char *options, void *reserved)
{
  (*vm)->GetEnv (vm, (void **) &own, JVMTI_VERSION_1_2);
  ASK (GetJNIFunctionTable, &usual);
  ASK (SetVerboseFlag, 3, JNI_TRUE);
  ASK (SetVerboseFlag, JVMTI_VERBOSE_GC, JNI_TRUE);
  SAY ("\n");
  return JNI_OK;
}
