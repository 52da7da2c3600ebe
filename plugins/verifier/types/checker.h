/* Verification by type checking (JVMS 4.10.1), for class files with stack maps. */
#pragma once

#include "../versions.h"

#include <petri/loader.h>

typedef struct
{
  char *fault;           /* to be freed; NULL if the class passed, or if loading another threw */
  gboolean is_malformed; /* the fault is in the format of a method's tables */
} PetriVerdict;

/* The methods that match @traced, a list of patterns or NULL, are printed as they are checked. */
PetriVerdict petri_check_types (PetriThread *thread, PetriClass *klass, const char *const *traced);
