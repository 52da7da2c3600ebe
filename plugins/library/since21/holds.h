/* A thread's holds on monitors, as a list that has each object once for each hold on it. */
#pragma once

#include <petri/monitor.h>

static inline gsize
petri_holds_count (const PetriThread *thread)
{
  gsize count = thread->lock_count;

  for (const PetriMonitor *each = thread->monitors; each != NULL; each = each->next_owned)
    count += each->holds;
  return count;
}

/* Makes a handle for each of the thread's @count holds, and returns the first. No safepoint. */
PetriRef *petri_holds_list (PetriThread *thread, gsize count);

/* The same as an Object[]. */
PetriRef petri_holds_copy (PetriThread *thread, gsize count);

/* As petri_monitor_adopt (), for either of those. */
void petri_holds_adopt (PetriThread *thread, const PetriRef *objects, gsize count);
void petri_holds_adopt_array (PetriThread *thread, PetriRef array);
