/* Keeps the machine out of a deterministic run. The JDK's native code blocks and reads the outside
 * world directly, so its imports from libc are redirected to the functions of this folder. */
#pragma once

#include <jni.h>
#include <petri/types.h>

#define PETRI_FIXED_INSTALLATION "/petri/vm"
#define PETRI_FIXED_JDK PETRI_FIXED_INSTALLATION "/jdk"

/* Once the options are parsed: fixes the environment, and the properties that hold paths. In any
 * other run, neither this nor the next does anything. */
gboolean petri_deterministic_start (GError **error);
void petri_deterministic_finish (void);

/* As dlopen (). A deterministic run also redirects the library's imports. */
gpointer petri_deterministic_open_library (const char *path);

/* As dlsym (). A deterministic run gives a function's replacement, at a fixed address. */
gpointer petri_deterministic_find_symbol (gpointer library, const char *name);

/* Lets the launcher see the jar of -jar under its fixed name. */
void petri_deterministic_rename_main_jar (struct JNINativeInterface_ *table);

/* The name by which the program is to know a further jar or class folder, to be freed. */
char *petri_names_dup_fixed (const char *path);

/* The file behind a path that the program knows, to be freed. */
char *petri_names_dup_real (const char *path);
