/* Starting the class library. */
#pragma once

#include <petri/library.h>
#include <petri/plugin.h>

/* For the description of each JDK's plugin. */
extern const PetriLibrary petri_library;
extern const PetriSetting petri_library_settings[];

/* PetriLibrary.create_java_vm (). */
gboolean petri_boot (const char *const *options, gpointer *java_vm, gpointer *jni_env,
                     GError **error);

/* Loads and initialises the library's first classes, up to and including the system class loader.
 */
gboolean petri_boot_start_classes (PetriThread *thread);
