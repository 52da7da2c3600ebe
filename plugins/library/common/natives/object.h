/* Work on objects that JNI and the natives share. */
#pragma once

#include <petri/class.h>

/* Initialises @klass and makes an instance, with no constructor; throws InstantiationException if
 * it can have none. */
PetriRef petri_object_allocate (PetriThread *thread, PetriClass *klass);

/* A ByteBuffer over memory that stays the caller's. */
PetriRef petri_object_new_direct_buffer (PetriThread *thread, gpointer address, gint64 capacity);

/* Throws IllegalMonitorStateException, and returns FALSE. */
gboolean petri_object_throw_not_owner (PetriThread *thread);
