/* Making the exceptions that the VM throws. */
#pragma once

#include <petri/class.h>

/* Makes what is needed to throw once the heap or the stack is full. */
gboolean petri_throwing_prepare (PetriThread *thread);

/* As in PetriLibrary. */
void petri_throwing_throw_named (PetriThread *thread, const char *class_name, const char *message,
                                 PetriRef cause);
void petri_throwing_out_of_memory (PetriThread *thread, const char *message);
void petri_throwing_stack_overflow (PetriThread *thread);

/* Throws a new instance of any class. Returns FALSE if another exception is pending instead. */
gboolean petri_throwing_throw (PetriThread *thread, PetriClass *klass, const char *message,
                               PetriRef cause);

/* "java.lang.Error: message", with the same for each cause, to be freed. Runs no Java code. */
char *petri_throwing_describe (PetriThread *thread, PetriRef throwable);
