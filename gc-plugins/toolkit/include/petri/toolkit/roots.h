/* Visiting the roots of a pause on several workers: stack by stack, and chunk by chunk. */
#pragma once

#include <petri/toolkit/gang.h>

/* As a PetriRootVisitor, but with the worker's number. Several workers may call at once. */
typedef struct
{
  void (*visit) (gpointer data, guint worker, PetriRef *slot);
  void (*keep_class) (gpointer data, guint worker, PetriClassId id); /* may be NULL */
  gpointer data;
} PetriRootTask;

/* A few roots, or any without a @gang, are left to worker 0, in the order of visit_roots (). */
void petri_roots_visit (const PetriHost *host, PetriGang *gang, PetriRoots roots,
                        PetriRootTask task);

/* The host's visit_stack () and visit_root_chunk (), as worker 0. */
void petri_roots_visit_stack (const PetriHost *host, PetriMutator *mutator, PetriRootTask task);
gboolean petri_roots_visit_chunk (const PetriHost *host, PetriRoots roots, guint chunk,
                                  PetriRootTask task);
