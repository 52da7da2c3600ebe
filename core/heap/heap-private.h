/* What the heap's files share. */
#pragma once

#include "private.h"

void petri_heap_start_allocation (void);
void petri_heap_start_pauses (void);

void petri_heap_foreach_mutator (PetriMutatorFunc func, gpointer data);

gboolean petri_pause_begin (PetriMutator *mutator, PetriPause *pause);
void petri_pause_continue (PetriPause *pause);
void petri_pause_end (void);
void petri_pause_number_cycle (void);
void petri_pause_release_class_ids (void);
gboolean petri_pause_keeps_soft_referent (const PetriObject *reference);

void petri_pending_references_add (const PetriRef *references, gsize count);
void petri_pending_references_visit (PetriRootVisitor *visitor);
void petri_pending_references_announce (void);

/* JNI critical sections. While the gate is closed, new ones give way to a pause. */
gboolean petri_critical_is_open (void);
void petri_critical_close_gate (void);
void petri_critical_open_gate (void);
void petri_critical_await_all (PetriThread *thread);
