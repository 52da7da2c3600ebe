/* Allocations, stores and moves, for an observer of single objects. Link with "object-events".
 *
 * The VM publishes none of these. Listening wraps the collector's statements of its allocation and
 * its barriers, from which the engines then derive their code, so they see compiled code too and
 * cost nothing until someone listens. */
#pragma once

#include <petri/class.h>

/* Any member may be NULL. Each runs on the thread that acts, perhaps on several at once, and none
 * but the first may reach a safepoint. */
typedef struct
{
  void (*will_allocate) (PetriThread *thread);
  void (*allocated) (PetriThread *thread, PetriRef ref, gsize size);

  /* A store, or a compare-and-swap that may yet fail, is about to replace @old_value. */
  void (*overwriting) (PetriRef old_value);

  /* @count adjacent @slots of @holder have been given @values. */
  void (*stored) (PetriObject *holder, const PetriRef *slots, const PetriRef *values, gsize count);

  /* From a referent or a weak table. */
  void (*weakly_read) (PetriRef ref);

  void (*thread_ended) (void);

  /* In a pause: shows @visitor the slots, none null, in which the observer follows objects. The
   * collector updates those whose objects move, and clears those whose objects it frees. With
   * @only_young, objects that were old at the last pause may be left out. */
  void (*visit_followed) (PetriRootVisitor *visitor, gboolean only_young);
} PetriObjectListener;

/* Once for a plugin, as it starts and before it subscribes to pauses. It also stops the compiler
 * from removing allocations. */
void petri_object_events_listen (const PetriObjectListener *wanted);

/* A class together with a line that allocates it. Its texts outlive both. */
typedef struct
{
  guint index;      /* counts from 0 */
  char *class_name; /* "int[]" */
  char *frame;      /* "Demo.main(Demo.java:7)" */
  gboolean holds_statics;
} PetriSite;

/* Where @thread is allocating @ref: its newest frame that has bytecode and shows in stack traces.
 * The result is good until the next safepoint. */
const PetriSite *petri_site_find (PetriThread *thread, PetriRef ref);

/* Every PetriSite so far, by index. Read it with the world stopped. */
const GPtrArray *petri_sites_get_all (void);
