/* Holds a VM as an application would, on the process's first thread: embedder LIBJVM OPTION. */
#include <dlfcn.h>
#include <glib.h>
#include <jni.h>

int
main (int count, char **arguments)
{
  jint (*create) (JavaVM * *vm, void **env, void *options) =
      dlsym (dlopen (arguments[1], RTLD_NOW), "JNI_CreateJavaVM");
  JavaVMInitArgs options = { JNI_VERSION_1_8, 1, &(JavaVMOption){ arguments[2] } };
  JavaVM *vm = NULL;
  JNIEnv *env = NULL;

  if (create (&vm, (void **) &env, &options) != JNI_OK)
    return EXIT_FAILURE;

  jclass ending = (*env)->FindClass (env, "Ending");
  (*env)->CallStaticVoidMethod (env, ending,
                                (*env)->GetStaticMethodID (env, ending, "leaveThread", "()V"));
  if ((*vm)->DestroyJavaVM (vm) != JNI_OK
      || (*vm)->AttachCurrentThread (vm, (void **) &env, NULL) != JNI_ERR)
    return EXIT_FAILURE;
  g_print ("destroyed\n");
  return EXIT_SUCCESS;
}
