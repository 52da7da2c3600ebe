/* What threads were doing at one instant. A snapshot is taken with the world stopped, and holds its
 * objects, and its frames' classes, in handles of the thread that took it. */
#pragma once

#include "stack.h"

typedef struct
{
  PetriRef *object;
  gint depth; /* of the frame that locked it, or -1 */
} PetriHeldMonitor;

/* Appends a hold on @object, of no depth yet, unless the last is on it too. */
void petri_held_monitors_add (GArray *monitors, PetriThread *thread, PetriRef object);

/* Sets the depth of each of @monitors, by going through the frames of @subject with @walk. */
typedef void (*PetriFrameWalk) (gpointer subject, PetriFrameFunc func, PetriFrameRefFunc ref_func,
                                gpointer data);
void petri_held_monitors_place (GArray *monitors, PetriFrameWalk walk, gpointer subject);

/* Appends all the holds of @subject, with their depths. Unless that is @thread, stop the world. */
void petri_held_monitors_list (GArray *monitors, PetriThread *thread, PetriThread *subject);

typedef struct PetriThreadSnapshot
{
  PetriRef *object; /* the java.lang.Thread */
  gint32 status;    /* its threadStatus */
  int system_id;
  gint64 cpu_time;
  PetriActivity activity;
  guint64 blocked_count;
  guint64 waited_count;
  PetriRef *lock;          /* what it is entering, waiting on or parked for; may hold null */
  PetriRef *lock_owner;    /* the Thread that has that; may hold null */
  PetriRef *awaited_class; /* the Class that another thread is initialising; may hold null */
  GArray *frames;          /* of PetriFrame */
  GArray *monitors;        /* of PetriHeldMonitor */

  /* The virtual thread that it carries, or NULL. As on HotSpot, a carrier waits for that. */
  struct PetriThreadSnapshot *mounted;
} PetriThreadSnapshot;

/* Stops the world for a snapshot of each Thread in the array @threads; NULL for one that is null or
 * not alive. @while_stopped may be NULL. */
GPtrArray *petri_thread_snapshots_take (PetriThread *thread, PetriRef threads,
                                        PetriThreadFunc while_stopped, gpointer data);

/* The same for every live thread. It needs no room in the heap. */
GPtrArray *petri_thread_snapshots_take_all (PetriThread *thread, PetriThreadFunc while_stopped,
                                            gpointer data);

/* The cycles of threads that wait for one another, each a GPtrArray of some of @snapshots.
 * No safepoint. */
GPtrArray *petri_thread_snapshots_find_deadlocks (const GPtrArray *snapshots,
                                                  gboolean only_monitors);

/* With the world stopped: adds two new roots to the GPtrArray @synchronizers for each lock of
 * java.util.concurrent that is held, the lock and then its owner. */
void petri_synchronizers_find (PetriThread *thread, gpointer synchronizers);

/* The Thread that holds the java.util.concurrent lock @synchronizer; null for any other object. */
PetriRef petri_synchronizer_get_owner (PetriThread *thread, PetriRef synchronizer);
