/* Continuations: runs of Java frames that can be suspended, and resumed on any thread.
 *
 * Suspending copies the frames into ordinary arrays, of bits and of references. So collectors need
 * know nothing of them, and a young collection passes over those that have grown old. The saved
 * frames are one reference, which also keeps their classes loaded, and can be resumed once. An
 * engine that can do this publishes the table below; see registry.h. */
#pragma once

#include <petri/engine.h>
#include <petri/heap.h>

#define PETRI_CONTINUATIONS "continuations"
#define PETRI_CONTINUATIONS_VERSION 2

/* @object is a handle. */
typedef void (*PetriContentionFunc) (PetriThread *thread, const PetriRef *object);

typedef struct
{
  /* Runs @method, unless that is NULL, as if the newest of @frames had called it, and then @frames,
   * unless they are null. Returns when all have ended, perhaps with an exception, or have left.
   * With no method, the call that suspended the frames returns zero. */
  void (*run) (PetriThread *thread, PetriRef frames, PetriMethod *method,
               const PetriValue *arguments);

  /* The next three are for a native method, or a PetriContentionFunc, in the thread's newest
   * continuation. That is pinned to the thread if C code lies among its frames. Monitors are the
   * caller's concern. */
  gboolean (*is_pinned) (PetriThread *thread);

  /* Copies its frames. Returns null, having thrown nothing, if it is pinned or there is no room. */
  PetriRef (*suspend) (PetriThread *thread);

  /* Drops its frames, and so returns from run () instead of to its caller. */
  void (*leave) (PetriThread *thread);

  /* As PetriEngine.walk_frame_refs (), whose @ref_func may be NULL here. @thread is as in
   * petri_load_or_observe (). */
  void (*walk) (PetriThread *thread, PetriRef frames, PetriFrameFunc func,
                PetriFrameRefFunc ref_func, gpointer data);

  /* Has @func called when bytecode in a continuation is about to block on a monitor. Frames that it
   * suspends go on as if they had entered that. */
  void (*on_contention) (PetriContentionFunc func);
} PetriContinuations;

/* petri_heap_load (), by the calling @thread. An observer that has stopped the world passes NULL,
 * and runs no barrier. */
static inline PetriRef
petri_load_or_observe (PetriThread *thread, PetriRef ref, gsize offset)
{
  if (G_LIKELY (thread != NULL))
    return petri_heap_load (thread, ref, offset);
  return petri_collector_resolve (petri_heap.collector,
                                  *(const PetriRef *) petri_ref_get_field (ref, offset));
}
