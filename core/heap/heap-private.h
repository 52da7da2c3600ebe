/* What the heap's files share. */
#pragma once

#include "private.h"

void petri_heap_start_allocation (void);

void petri_heap_foreach_mutator (PetriMutatorFunc func, gpointer data);

gboolean petri_pause_begin (PetriMutator *mutator, PetriPause *pause);
void petri_pause_continue (PetriPause *pause);
void petri_pause_end (void);
void petri_pause_number_cycle (void);
void petri_pause_release_class_ids (void);

/* JNI critical sections. While the gate is closed, new ones give way to a pause. */
gboolean petri_critical_is_open (void);
void petri_critical_close_gate (void);
void petri_critical_open_gate (void);
void petri_critical_await_all (PetriThread *thread);
