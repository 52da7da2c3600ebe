/* Bumping a region's top by compare-and-swap. */
#include <petri/toolkit/region-source.h>

#include <string.h>

/* Smaller ranges come too often to read the clock for each. */
#define SMALLEST_TIMED_RANGE PETRI_KB

/* A region's last word is never given. An allocator may join two ranges that touch, and would then
 * put an object across two regions. */
static char *
get_limit (const PetriRegionSource *self, const PetriRegion *region)
{
  return region->start + self->regions->region_size - PETRI_OBJECT_ALIGNMENT;
}

gsize
petri_region_source_get_rest (const PetriRegionSource *self)
{
  const PetriRegion *region = self->current;

  if (region == NULL)
    return 0;
  return (gsize) MAX (get_limit (self, region) - __atomic_load_n (&region->top, __ATOMIC_RELAXED),
                      0);
}

static PetriRange
bump (const PetriRegionSource *self, PetriRegion *region, gsize minimum, gsize wanted)
{
  char *limit = get_limit (self, region);
  char *top = __atomic_load_n (&region->top, __ATOMIC_RELAXED);

  while (top + minimum <= limit)
    {
      char *end = top + MIN (MAX (minimum, wanted), (gsize) (limit - top));

      if (__atomic_compare_exchange_n (&region->top, &top, end, TRUE, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED))
        return (PetriRange){ top, end };
    }
  return (PetriRange){ 0 };
}

/* Returns FALSE if @full is still the region. Otherwise its rest is filled, so that no thread can
 * take from it once the collector believes it closed. */
static gboolean
replace (PetriRegionSource *self, PetriRegion *full)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (self->lock);

  if (self->current != full)
    return TRUE;

  PetriRegion *next = self->refill (self->collector);
  if (next == NULL)
    return FALSE;
  if (full != NULL)
    petri_range_fill (bump (self, full, PETRI_OBJECT_ALIGNMENT, self->regions->region_size));
  self->current = next;
  return TRUE;
}

PetriRange
petri_region_source_take (PetriRegionSource *self, gsize minimum, gsize wanted)
{
  for (;;)
    {
      PetriRegion *region = self->current;
      PetriRange range = region != NULL ? bump (self, region, minimum, wanted) : (PetriRange){ 0 };

      if (range.start != NULL || !replace (self, region))
        return range;
    }
}

static PetriRange
take_zeroed (PetriRangeSource *source, gsize minimum, gsize wanted)
{
  PetriRegionSource *self = (PetriRegionSource *) source;
  gboolean is_timed = wanted >= SMALLEST_TIMED_RANGE;
  gint64 start = is_timed ? self->host->now () : 0;
  PetriRange range = petri_region_source_take (self, minimum, wanted);

  if (range.start == NULL)
    return range;
  if (petri_regions_find (self->regions, range.start)->is_touched)
    memset (range.start, 0, petri_range_get_size (range));
  else
    *(volatile char *) range.start = 0; /* so that a page fault comes now, and is timed */
  if (is_timed && self->host->now () - start > PETRI_STALL_NANOSECONDS)
    self->host->report_stall (NULL, "Allocation Stall", start);
  return range;
}

void
petri_region_source_init (PetriRegionSource *self, const PetriHost *host,
                          const PetriRegions *regions, GMutex *lock,
                          PetriRegion *(*refill) (gpointer collector), gpointer collector)
{
  *self = (PetriRegionSource){ { .take = take_zeroed, .capacity = host->initial_size / 2 },
                               host,
                               regions,
                               lock,
                               refill,
                               collector };
}
