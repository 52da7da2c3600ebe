/* Keeps the machine out of a deterministic run. The JDK's native code blocks and reads the outside
 * world directly, so its imports from libc are redirected to the functions of this folder. */
#pragma once

#include <jni.h>
#include <petri/types.h>

/* Once the options are parsed: fixes the environment, and the properties that hold paths. In any
 * other run, this and the next three do nothing. */
gboolean petri_deterministic_start (GError **error);
void petri_deterministic_finish (void);

/* Redirects the imports of a library that dlopen () has returned. */
void petri_deterministic_redirect (gpointer library);

/* Lets the launcher see the jar of -jar under its fixed name. */
void petri_deterministic_rename_main_jar (struct JNINativeInterface_ *table);

/* The name by which the program knows the folder that holds jdk/. */
const char *petri_names_get_installation (void);

/* The name by which the program is to know a further jar or class folder, to be freed. */
char *petri_names_dup_fixed (const char *path);

/* The file behind a path that the program knows, to be freed. */
char *petri_names_dup_real (const char *path);
