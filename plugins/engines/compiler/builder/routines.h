/* The C functions that compiled instructions call. */
#pragma once

#include "ir/node.h"

/* Runtime calls, with their arguments after the thread. */
extern const PetriRoutine petri_routine_throw;                  /* exception */
extern const PetriRoutine petri_routine_throw_null_pointer;     /* none */
extern const PetriRoutine petri_routine_throw_division_by_zero; /* none */
extern const PetriRoutine petri_routine_throw_array_index;      /* index, length */
extern const PetriRoutine petri_routine_throw_negative_length;  /* length */
extern const PetriRoutine petri_routine_throw_array_store;      /* value */
extern const PetriRoutine petri_routine_throw_class_cast;       /* object, PetriClass */
extern const PetriRoutine petri_routine_throw_not_implemented;  /* object, PetriClass */
extern const PetriRoutine petri_routine_throw_wrong_special;    /* object, PetriClass */
extern const PetriRoutine petri_routine_initialise;             /* PetriClass */
extern const PetriRoutine petri_routine_new_multi_array;        /* PetriClass, int array */

/* Pure calls. */
extern const PetriRoutine petri_routine_float_remainder;
extern const PetriRoutine petri_routine_double_remainder;
