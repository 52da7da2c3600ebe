/* Each of JNI's ways to load and store a reference, for Accesses.java. */
#include <jni.h>

static jfieldID
find_plain (JNIEnv *env, jobject holder)
{
  return (*env)->GetFieldID (env, (*env)->GetObjectClass (env, holder), "plain",
                             "Ljava/lang/Object;");
}

static jfieldID
find_static (JNIEnv *env, jclass klass)
{
  return (*env)->GetStaticFieldID (env, klass, "plainStatic", "Ljava/lang/Object;");
}

JNIEXPORT jobject
Java_Accesses_getField (JNIEnv *env, jclass klass, jobject holder)
{
  return (*env)->GetObjectField (env, holder, find_plain (env, holder));
}

JNIEXPORT void
Java_Accesses_setField (JNIEnv *env, jclass klass, jobject holder, jobject value)
{
  (*env)->SetObjectField (env, holder, find_plain (env, holder), value);
  (*env)->SetStaticObjectField (env, klass, find_static (env, klass), value);
}

JNIEXPORT jobject
Java_Accesses_getStatic (JNIEnv *env, jclass klass)
{
  return (*env)->GetStaticObjectField (env, klass, find_static (env, klass));
}

JNIEXPORT jobject
Java_Accesses_getElement (JNIEnv *env, jclass klass, jobjectArray array)
{
  return (*env)->GetObjectArrayElement (env, array, 0);
}

JNIEXPORT void
Java_Accesses_setElement (JNIEnv *env, jclass klass, jobjectArray array, jobject value)
{
  (*env)->SetObjectArrayElement (env, array, 0, value);
}

JNIEXPORT jobject
Java_Accesses_getReferent (JNIEnv *env, jclass klass, jobject reference)
{
  jclass owner = (*env)->FindClass (env, "java/lang/ref/Reference");

  return (*env)->GetObjectField (env, reference,
                                 (*env)->GetFieldID (env, owner, "referent", "Ljava/lang/Object;"));
}

JNIEXPORT jobject
Java_Accesses_readWeakly (JNIEnv *env, jclass klass, jobject value)
{
  jweak weak = (*env)->NewWeakGlobalRef (env, value);
  jobject result = (*env)->NewLocalRef (env, weak);

  (*env)->DeleteWeakGlobalRef (env, weak);
  return result;
}
