/* Starting and ending the class library. */
#pragma once

#include <petri/thread.h>

/* PetriLibrary.create_java_vm (). */
gboolean petri_boot (const char *const *options, gpointer *java_vm, gpointer *jni_env,
                     GError **error);

/* Whether the modules are defined, so that the boot loader knows its packages. */
gboolean petri_boot_has_modules (void);

/* The dlopen () handle of one of the JDK's native libraries: "java". Fails the VM without it. */
gpointer petri_boot_open_library (const char *name);

gpointer petri_boot_get_libjava (void);

/* Tells observers that the VM is ending, and stops every other thread for good. */
void petri_boot_finish (PetriThread *thread, int status);
gboolean petri_boot_has_finished (void);
