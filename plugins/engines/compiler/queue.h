/* The queue of compilations, and the thread that serves it. */
#pragma once

#include <engine/profile.h>

void petri_queue_start (void);

/* Asks for code for the method, or for its loop at @osr_bci. Without a background thread, it is
 * compiled before this returns. May reach a safepoint. */
void petri_queue_submit (PetriThread *thread, PetriProfile *profile, gint osr_bci);

/* With the world stopped. */
void petri_queue_classes_unloading (PetriClass *const *classes, gsize count);

/* With the world stopped: makes the compilation under way give up. */
void petri_queue_interrupt (void);
