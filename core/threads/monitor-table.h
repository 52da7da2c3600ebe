/* The side table of inflated monitors. An object has an entry exactly while its lock bits say so.
 */
#pragma once

#include "lock.h"

/* The monitor of @object, which is given one if it has none. It stays the object's until the next
 * safepoint, and for as long as it is locked, or threads are blocked or waiting on it. */
PetriMonitor *petri_monitor_inflate (PetriRef object);

static inline guint
petri_object_get_lock_bits (const PetriObject *object)
{
  return (guint) (petri_object_get_header (object) & PETRI_HEADER_LOCK_MASK);
}

/* Changes the lock bits from @from to @to, unless they are something else. */
static inline gboolean
petri_object_change_lock_bits (PetriObject *object, guint from, guint to)
{
  guint64 header = petri_object_get_header (object);

  while ((header & PETRI_HEADER_LOCK_MASK) == from)
    if (__atomic_compare_exchange_n (&object->header, &header, header - from + to, TRUE,
                                     __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
      return TRUE;
  return FALSE;
}
