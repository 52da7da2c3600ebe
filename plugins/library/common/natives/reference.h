/* java.lang.ref, as the heap needs it. */
#pragma once

#include <petri/host.h>
#include <petri/thread.h>

/* Tells the heap where a Reference keeps things. */
gboolean petri_reference_prepare (PetriThread *thread);

/* As in PetriLibrary. */
gboolean petri_reference_register_finalizer (PetriThread *thread, PetriRef object);
gboolean petri_reference_keeps_soft_referent (const PetriObject *reference);
void petri_reference_advance_clock (const PetriPause *pause);
void petri_pending_references_add (const PetriRef *references, gsize count);
gboolean petri_pending_references_visit (guint chunk, PetriRootVisitor *visitor);

/* The references that collectors have handed over. Taking returns null when none is left. */
void petri_pending_references_start (void);
PetriRef petri_pending_references_take (PetriThread *thread);
gboolean petri_pending_references_exist (void);
void petri_pending_references_await (PetriThread *thread);
