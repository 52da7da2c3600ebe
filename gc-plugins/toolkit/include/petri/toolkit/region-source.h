/* Hands out ranges from one region at a time, from the bottom up. Threads need no lock until it is
 * full. */
#pragma once

#include <petri/toolkit/regions.h>

/* Taking a range needs a few microseconds. What takes this much longer has waited for the lock, or
 * for the system to back a page, and is reported as a stall. */
#define PETRI_STALL_NANOSECONDS 100000

typedef struct PetriRegionSource PetriRegionSource;
struct PetriRegionSource
{
  PetriRangeSource source; /* for an allocator; its ranges are zeroed */
  const PetriHost *host;
  const PetriRegions *regions;
  GMutex *lock;

  /* Called with the lock held. Returns an empty region, or NULL. */
  PetriRegion *(*refill) (gpointer collector);
  gpointer collector;

  PetriRegion *_Atomic current; /* NULL for none; a pause may change it */
};

void petri_region_source_init (PetriRegionSource *self, const PetriHost *host,
                               const PetriRegions *regions, GMutex *lock,
                               PetriRegion *(*refill) (gpointer collector), gpointer collector);

/* As the source's take (), but the range is not zeroed. */
PetriRange petri_region_source_take (PetriRegionSource *self, gsize minimum, gsize wanted);

/* How much it can give without another region. */
gsize petri_region_source_get_rest (const PetriRegionSource *self);
