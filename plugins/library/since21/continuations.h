/* Continuations, as the files on virtual threads share them. */
#pragma once

#include "threads.h"
#include <petri/continuations.h>

/* NULL if the engine has none, or the library has yet to ask. */
extern const PetriContinuations *petri_continuations;

/* An unmounted thread's wait for a monitor, which the JDK's own folder defines. */
typedef struct PetriMonitorWait PetriMonitorWait;

/* What such a thread is doing. */
typedef struct
{
  PetriRef object;
  PetriActivity activity;
  PetriMethod *native; /* the method that waits for a notification, or NULL */
} PetriMonitorCall;

/* For a JDK whose virtual threads leave their carriers though they hold or await monitors. Neither
 * function reaches a safepoint. */
typedef struct
{
  /* Takes the monitor for the thread that is mounting, and frees @wait. Returns FALSE if another
   * has it, and the thread must unmount again. Fills @repeated if that call must be made again. */
  gboolean (*end_wait) (PetriThread *thread, PetriMonitorWait *wait, PetriMonitorCall *repeated);

  PetriMonitorCall (*describe) (const PetriMonitorWait *wait);
} PetriVirtualMonitors;

extern const PetriVirtualMonitors *petri_virtual_monitors; /* NULL for any other JDK */

/* Saves the frames and the monitors of the current virtual thread, which then holds none and must
 * leave before any safepoint. Returns FALSE, having done nothing, if it is pinned. */
gboolean petri_virtual_thread_suspend (PetriThread *thread);
void petri_virtual_thread_leave (PetriThread *thread, PetriMonitorWait *wait);

/* What a Continuation has saved. While it runs, and before and after, all is null. */
typedef struct
{
  PetriRef frames;
  PetriRef holds; /* an Object[] with an element for each hold on a monitor, or null */
  PetriMonitorWait *wait;
} PetriSavedContinuation;

/* @continuation may be null, and @thread is as in petri_load_or_observe (). No safepoint. */
PetriSavedContinuation petri_continuation_get_saved (PetriThread *thread, PetriRef continuation);
