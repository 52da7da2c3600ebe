/* The JavaVM. */
#pragma once

#include <jni.h>
#include <petri/thread.h>

JavaVM *petri_invocation_get_vm (void);

/* Fills the JNI tables. @main_thread has just attached. */
JavaVM *petri_invocation_start (PetriThread *main_thread);

/* Attaches the calling thread, as AttachCurrentThread () does. */
jint petri_invocation_attach (const JavaVMAttachArgs *arguments, gboolean is_daemon);
jint petri_invocation_detach (void);

/* Tells observers that the VM is ending, and stops every other thread for good. */
void petri_invocation_finish (PetriThread *thread, int status);
