/* Delegation happens in Java, out of core's sight. This watches the methods that carry it out, in
 * the JDK's loaders and the program's, and publishes their calls as delegation events. */
#pragma once

#include <petri/method.h>

/* Does nothing unless an observer wants those events. */
void petri_watching_start (void);

/* With the world stopped, for an observer that has started since. */
void petri_watching_start_late (void);

/* PetriLinkingHooks.method_entered () and method_left (). */
void petri_watching_enter (PetriThread *thread, PetriMethod *method, const PetriValue *arguments);
void petri_watching_leave (PetriThread *thread, PetriMethod *method, PetriValue result);
