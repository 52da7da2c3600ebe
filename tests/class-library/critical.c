/* The natives of CriticalSections.java. */
#include <jni.h>
#include <unistd.h>

static _Atomic jboolean is_held;
static _Atomic jboolean is_let_go;

JNIEXPORT void
Java_CriticalSections_hold (JNIEnv *env, jclass klass, jintArray array)
{
  jint *elements = (*env)->GetPrimitiveArrayCritical (env, array, NULL);

  is_held = JNI_TRUE;
  while (!is_let_go)
    usleep (1000);
  elements[0]++;
  (*env)->ReleasePrimitiveArrayCritical (env, array, elements, 0);
}

JNIEXPORT void
Java_CriticalSections_increment (JNIEnv *env, jclass klass, jintArray array)
{
  jint *elements = (*env)->GetPrimitiveArrayCritical (env, array, NULL);

  usleep (2000);
  elements[0]++;
  (*env)->ReleasePrimitiveArrayCritical (env, array, elements, 0);
}

JNIEXPORT jboolean
Java_CriticalSections_isHeld (JNIEnv *env, jclass klass)
{
  return is_held;
}

JNIEXPORT void
Java_CriticalSections_letGo (JNIEnv *env, jclass klass)
{
  is_let_go = JNI_TRUE;
}
