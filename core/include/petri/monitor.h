/* Object monitors.
 *
 * Engines may inline the thin cases. To enter, with room on the lock stack: if its top entry is the
 * object, push it again; else change the header's lock bits from unlocked to thin by
 * compare-and-swap, and push. To exit, when the top entry is the object and its lock bits are
 * thin: if the entry below is the object too, just pop; else change the bits back by
 * compare-and-swap, and pop. In every other case, call these. */
#pragma once

#include <petri/thread.h>

void petri_monitor_enter (PetriThread *thread, PetriRef object);

/* Each of these returns FALSE if @thread does not own the monitor, and leaves throwing
 * IllegalMonitorStateException to its caller. Only waiting reaches a safepoint. */
gboolean petri_monitor_exit (PetriThread *thread, PetriRef object);
gboolean petri_monitor_notify (PetriThread *thread, PetriRef object, gboolean all);
gboolean petri_monitor_is_held (PetriThread *thread, PetriRef object);

typedef enum
{
  PETRI_WAIT_DONE,
  PETRI_WAIT_INTERRUPTED, /* the interrupt is still set */
  PETRI_WAIT_NOT_OWNER,
} PetriWaitResult;

PetriWaitResult petri_monitor_wait (PetriThread *thread, PetriRef object, gint64 deadline);

/* With the world stopped. */
PetriThread *petri_monitor_get_owner (PetriRef object);
void petri_monitor_foreach_held (PetriThread *thread, void (*func) (PetriRef object, gpointer data),
                                 gpointer data);
