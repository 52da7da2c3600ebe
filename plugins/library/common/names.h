/* Types and methods, as Java programs and error messages spell them. Free each with g_free (). */
#pragma once

#include <petri/type-name.h>

/* "void java.lang.Thread.sleep(long, int)". @owner may be NULL. */
char *petri_dup_method_name (const PetriClass *owner, const char *name, const char *descriptor);
char *petri_method_dup_java_name (const PetriMethod *self);

/* Appends the name of the first type in @descriptor. Returns where that type ends. */
const char *petri_append_type_name (GString *text, const char *descriptor);
