/* Work on objects that JNI and the natives share. */
#pragma once

#include <petri/class.h>

/* Initialises @klass and makes an instance, with no constructor; throws InstantiationException if
 * it can have none. */
PetriRef petri_object_allocate (PetriThread *thread, PetriClass *klass);

/* Throws @exception with the name of @klass as its message. */
void petri_throw_naming_class (PetriThread *thread, const char *exception, const PetriClass *klass);

/* Throws IllegalMonitorStateException, and returns FALSE. */
gboolean petri_object_throw_not_owner (PetriThread *thread);
