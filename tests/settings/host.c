/* Starts the VM through the invocation interface, from the libjvm.so that its argument names. */
#include <dlfcn.h>
#include <jni.h>
#include <stdio.h>

int
main (int argc, char **argv)
{
  void *library = dlopen (argv[1], RTLD_NOW | RTLD_LOCAL);
  __typeof__ (&JNI_CreateJavaVM) create = dlsym (library, "JNI_CreateJavaVM");
  __typeof__ (&JNI_GetCreatedJavaVMs) list = dlsym (library, "JNI_GetCreatedJavaVMs");
  JavaVMOption option = { "-Xodd" };
  JavaVMInitArgs arguments = { JNI_VERSION_1_8, 1, &option, JNI_FALSE };
  JavaVM *vm;
  JNIEnv *env;
  void *unused;
  jsize count;

  printf ("bad option %d, ", create (&vm, &unused, &arguments));
  arguments.ignoreUnrecognized = JNI_TRUE;
  printf ("created %d, ", create (&vm, (void **) &env, &arguments));
  printf ("again %d, ", create (&vm, &unused, &arguments));
  list (&vm, 1, &count);

  jclass math = (*env)->FindClass (env, "java/lang/Math");
  jmethodID absolute = (*env)->GetStaticMethodID (env, math, "abs", "(I)I");
  printf ("count %d, answer %d\n", count, (*env)->CallStaticIntMethod (env, math, absolute, -42));
  return (*vm)->DestroyJavaVM (vm);
}
