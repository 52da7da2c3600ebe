/* Showing the heap to an agent's callbacks, with the world stopped.
 *
 * A walk reads every reference through the collector's barriers, as the program would. So it meets
 * each object at one address only, and may tag it, even in the middle of a concurrent cycle. */
#pragma once

#include "tags.h"
#include <petri/live-heap.h>
#include <petri/virtual-threads.h>

typedef struct
{
  PetriThread *thread;
  PetriJvmtiEnv *env;
  jvmtiHeapCallbacks callbacks;
  gpointer data;

  /* What is reported. */
  jint heap_filter;
  const PetriClass *only_class; /* NULL for any */
  gboolean includes_subclasses;

  gboolean is_aborted;
  GHashTable *numberings; /* by class */

  /* For following references. */
  PetriObjectSet *met;
  GArray *unvisited;
  gboolean is_from_roots;
  const PetriVirtualThreads *virtual_threads; /* NULL unless from the roots, and there may be any */
} PetriWalk;

/* An object, as callbacks are told of it. */
typedef struct
{
  PetriRef ref;
  PetriClass *klass;
  jlong class_tag;
  jlong size;
  jint length; /* -1 unless an array */
  jlong tag;   /* a callback may change this */
  jlong saved_tag;
} PetriSubject;

/* walks.c: these two stop the world. @start is a JNI reference, or NULL for the roots. */
void petri_walk_iterate (PetriWalk *self);
void petri_walk_follow (PetriWalk *self, jobject start);

/* The class that callbacks are limited to; none for NULL. */
jvmtiError petri_walk_set_class (PetriWalk *self, jclass mirror);

/* subjects.c */

PetriSubject petri_walk_describe (PetriWalk *self, PetriRef ref);
gboolean petri_walk_wants (const PetriWalk *self, const PetriSubject *subject);

/* After each callback, with what it has returned. */
void petri_walk_settle (PetriWalk *self, PetriSubject *subject, jint result);

/* Reports the numbers and the text in an object, or in the statics of a mirror's class. */
void petri_walk_report_primitives (PetriWalk *self, PetriSubject *subject);

/* The index that JVMTI gives @field in instances or in the statics of @klass; -1 if it is injected.
 */
jint petri_walk_number_field (PetriWalk *self, const PetriClass *klass, const PetriField *field);

/* What a barrier makes of a reference that was read without one. */
static inline PetriRef
petri_walk_adopt (const PetriWalk *self, PetriRef ref)
{
  return petri_heap_read_weak (self->thread, &ref);
}

/* references.c. @referrer is NULL for a root, and @info may be. */
void petri_walk_report_reference (PetriWalk *self, jvmtiHeapReferenceKind kind,
                                  const jvmtiHeapReferenceInfo *info, PetriSubject *referrer,
                                  PetriRef ref);
void petri_walk_schedule (PetriWalk *self, PetriRef ref);
void petri_walk_visit (PetriWalk *self, PetriRef ref);

/* roots.c */
void petri_walk_report_roots (PetriWalk *self);
void petri_walk_report_unmounted (PetriWalk *self, const PetriSubject *subject);
