/* Accesses to memory that may be a part of a mapped file which no longer exists. */
#pragma once

#include <petri/types.h>

/* A function that only touches memory. */
typedef PetriValue (*PetriMemoryFunc) (const PetriValue *arguments);

void petri_faults_expect (void);

/* Calls @access. Returns FALSE, perhaps with its work half done, if it meets such memory. */
gboolean petri_faults_try (PetriMemoryFunc access, const PetriValue *arguments, PetriValue *result);
