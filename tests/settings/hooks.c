/* Hosts the VM with JNI's three hooks, and ends it as its second argument says. */
#include <dlfcn.h>
#include <jni.h>
#include <stdio.h>
#include <string.h>

static jint
print_hook (FILE *stream, const char *format, va_list arguments)
{
  (void) fputs ("hooked: ", stdout);
  return vprintf (format, arguments);
}

static void
exit_hook (jint status)
{
  printf ("exit hook %d\n", status);
}

static void
abort_hook (void)
{
  printf ("abort hook\n");
  (void) fflush (stdout);
}

int
main (int argc, char **argv)
{
  __typeof__ (&JNI_CreateJavaVM) create = dlsym (dlopen (argv[1], RTLD_NOW), "JNI_CreateJavaVM");
  JavaVMOption options[] = {
    { "vfprintf", print_hook }, { "exit", exit_hook }, { "abort", abort_hook }, { "-Xlog:gc" }
  };
  JavaVMInitArgs arguments = { JNI_VERSION_1_8, 4, options, JNI_FALSE };
  JavaVM *vm;
  JNIEnv *env;

  if (create (&vm, (void **) &env, &arguments) != JNI_OK)
    return 1;
  if (strcmp (argv[2], "abort") == 0)
    (*env)->FatalError (env, "on purpose");

  jclass system = (*env)->FindClass (env, "java/lang/System");
  (*env)->CallStaticVoidMethod (env, system,
                                (*env)->GetStaticMethodID (env, system, "exit", "(I)V"), 5);
  return 1;
}
