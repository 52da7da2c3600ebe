/* What observers need to know of virtual threads. The library publishes the table below once there
 * may be any; see registry.h. The world is stopped, and nothing in the heap changes. */
#pragma once

#include <petri/engine.h>

#define PETRI_VIRTUAL_THREADS "virtual-threads"
#define PETRI_VIRTUAL_THREADS_VERSION 1

typedef struct
{
  /* How many of the newest frames of @thread are those of a virtual thread, which is then
   * thread->object. The others are those of thread->carrier. */
  guint (*count_mounted_frames) (PetriThread *thread);

  /* As PetriEngine.walk_frame_refs (), for a virtual thread that has left its carrier. Any other
   * @object has no frames. */
  void (*walk_unmounted) (PetriRef object, PetriFrameFunc func, PetriFrameRefFunc ref_func,
                          gpointer data);
} PetriVirtualThreads;
