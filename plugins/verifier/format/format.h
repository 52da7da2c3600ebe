/* Format checking (JVMS 4.8). It works on a class file's bytes alone, with no VM. */
#pragma once

#include <petri/method.h>

/* Returns NULL for a well-formed file, and otherwise what is wrong, to be freed. The magic number
 * and the version are taken as checked. @name is for the message. */
char *petri_format_check (PetriBytes file, const char *name, gboolean *is_module);
