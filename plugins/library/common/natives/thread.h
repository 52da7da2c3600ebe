/* Waiting, with timeouts as Java gives them. */
#pragma once

#include <petri/method.h>
#include <petri/thread.h>

/* Throws IllegalArgumentException for a negative one. */
gboolean petri_thread_check_timeout (PetriThread *thread, gint64 milliseconds);

gint64 petri_thread_get_deadline (gint64 milliseconds);

/* The native of Object.wait (), on the thread that calls it. */
PetriValue petri_object_wait (PetriThread *thread, PetriMethod *method, PetriValue *arguments);
