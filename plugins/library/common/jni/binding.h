/* Finding the bodies of native methods. */
#pragma once

#include <petri/method.h>

/* PetriLinkingHooks.bind_native (). */
gboolean petri_binding_bind (PetriThread *thread, PetriMethod *method);

/* As dlopen (). */
gpointer petri_binding_open_library (const char *path);

/* The body of a method whose native_data is a JNI function. */
PetriValue petri_jni_call_out (PetriThread *thread, PetriMethod *method, PetriValue *arguments);

/* The dlopen () handle of the library that has the boot classes' native code. Booting sets it. */
extern gpointer petri_libjava;
