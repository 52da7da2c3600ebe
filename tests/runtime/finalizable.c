/* The natives of Finalizable.java. */
#include <jni.h>

JNIEXPORT jobject
Java_Finalizable_allocate (JNIEnv *env, jclass klass, jclass type)
{
  return (*env)->AllocObject (env, type);
}

JNIEXPORT void
Java_Finalizable_construct (JNIEnv *env, jclass klass, jobject object, jclass as)
{
  (*env)->CallNonvirtualVoidMethod (env, object, as,
                                    (*env)->GetMethodID (env, as, "<init>", "()V"));
}
