/* Continuations: runs of Java frames that can be suspended, and resumed on any thread.
 *
 * Suspending copies the frames into two ordinary arrays, one of bits and one of references. So
 * collectors need know nothing of them, and a young collection passes over those that have grown
 * old. An engine that can do this publishes the table below; see registry.h. */
#pragma once

#include <petri/engine.h>

#define PETRI_CONTINUATIONS "continuations"
#define PETRI_CONTINUATIONS_VERSION 1

/* Each is a handle. Neither array changes once it has been made. */
typedef struct
{
  PetriRef *words;   /* a long[] */
  PetriRef *objects; /* an Object[], which also keeps the frames' classes loaded */
} PetriSuspendedFrames;

typedef struct
{
  /* These two return when the continuation has ended, perhaps with an exception, or has left. On
   * resuming, the native method that suspended it returns zero. */
  void (*start) (PetriThread *thread, PetriMethod *method, const PetriValue *arguments);
  void (*resume) (PetriThread *thread, PetriSuspendedFrames frames);

  /* The next three are for a native method in the thread's newest continuation. That is pinned to
   * the thread if C code lies among its frames. Monitors are the caller's concern. */
  gboolean (*is_pinned) (PetriThread *thread);

  /* Copies its frames. Returns FALSE, having thrown nothing, if it is pinned or there is no room.
   */
  gboolean (*suspend) (PetriThread *thread, PetriSuspendedFrames frames);

  /* Drops its frames, and so returns from start () or resume () instead of to its caller. */
  void (*leave) (PetriThread *thread);

  /* As PetriEngine.walk_frame_refs (), whose @ref_func may be NULL here. */
  void (*walk) (const PetriSuspendedFrames *frames, PetriFrameFunc func, PetriFrameRefFunc ref_func,
                gpointer data);
} PetriContinuations;
