/* Where the JDK's files are. */
#pragma once

#include <glib.h>

/* Once no more properties will be set: gives those that hold paths their defaults. */
void petri_home_set_properties (void);

/* A file in the JDK's lib/, by the name that the program knows, to be freed. */
char *petri_home_dup_library_path (const char *file);

/* The dlopen () handle of one of the JDK's native libraries: "java". Fails the VM without it. */
gpointer petri_home_open_library (const char *name);
