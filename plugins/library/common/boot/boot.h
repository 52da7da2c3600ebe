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

/* Steps for petri_jdk_start (). @names are boot classes', ended by NULL. */
#define PETRI_NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })
gboolean petri_boot_initialise_classes (PetriThread *thread, const char *const *names);
gboolean petri_boot_start_modules (PetriThread *thread);
gboolean petri_boot_start_system_loader (PetriThread *thread);
