/* The natives of Vectors.java. */
#include <cpuid.h>
#include <jni.h>

#define CAN_READ_USE (1 << 2) /* in eax of CPUID 13.1 */
#define UPPER_HALVES (1 << 2 | 1 << 6)

JNIEXPORT jboolean
Java_Vectors_isDirty (JNIEnv *env, jclass klass)
{
  unsigned in_use;

  __asm__ volatile("xgetbv" : "=a"(in_use) : "c"(1) : "edx");
  return (in_use & UPPER_HALVES) != 0;
}

JNIEXPORT void
Java_Vectors_soil (JNIEnv *env, jclass klass)
{
  __asm__ volatile("vpcmpeqd %%ymm1, %%ymm1, %%ymm1" ::: "xmm1");
}

JNIEXPORT jboolean
Java_Vectors_soilAndCallBack (JNIEnv *env, jclass klass)
{
  jmethodID is_dirty = (*env)->GetStaticMethodID (env, klass, "isDirty", "()Z");

  Java_Vectors_soil (env, klass);
  return (*env)->CallStaticBooleanMethod (env, klass, is_dirty);
}

/* Whether this processor tells when its upper halves are in use, and when they no longer are. */
JNIEXPORT jboolean
Java_Vectors_canTell (JNIEnv *env, jclass klass)
{
  unsigned words[4];

  if (!__builtin_cpu_supports ("avx2")
      || !__get_cpuid_count (13, 1, &words[0], &words[1], &words[2], &words[3])
      || !(words[0] & CAN_READ_USE))
    return JNI_FALSE;
  Java_Vectors_soil (env, klass);
  jboolean was_dirty = Java_Vectors_isDirty (env, klass);
  __asm__ volatile("vzeroupper");
  return was_dirty && !Java_Vectors_isDirty (env, klass);
}
