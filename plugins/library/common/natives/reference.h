/* java.lang.ref, as the heap needs it. */
#pragma once

#include <petri/thread.h>

/* Tells the heap where a Reference keeps things. */
gboolean petri_reference_prepare (PetriThread *thread);

/* As in PetriLibrary. */
gboolean petri_reference_register_finalizer (PetriThread *thread, PetriRef object);
gint64 petri_reference_get_idle_time (const PetriObject *reference);
void petri_reference_advance_clock (void);
