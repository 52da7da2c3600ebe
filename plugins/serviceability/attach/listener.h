/* The socket of the attach protocol, and the thread that serves it. */
#pragma once

#include <glib.h>

/* As in PetriAttach. */
void petri_listener_open (void);
gboolean petri_listener_answer_signal (void);
