/* Room for new objects and for copies. Each fills one region at a time, from the bottom. */
#include "shenandoah.h"

#include <string.h>

/* A region's last word is never given. An allocator may join two ranges that touch, and would then
 * put an object across two regions. */
static gsize
get_nursery_rest (const Shenandoah *self)
{
  gsize room = self->regions.region_size - PETRI_OBJECT_ALIGNMENT;

  return self->nursery != NULL ? room - MIN (petri_region_get_used (self->nursery), room) : 0;
}

static guint
count_available_regions (const Shenandoah *self)
{
  guint free = self->regions.counts[PETRI_REGION_FREE];

  return free - MIN (free, self->reserve);
}

/* The pacer reads the level without the lock. */
static void
publish_and_unlock (Shenandoah *self)
{
  self->available =
      count_available_regions (self) * self->regions.region_size + get_nursery_rest (self);
  g_mutex_unlock (&self->lock);
}

void
shenandoah_set_reserve (Shenandoah *self, guint regions)
{
  g_mutex_lock (&self->lock);
  self->reserve = regions;
  publish_and_unlock (self);
}

void
shenandoah_free_region (Shenandoah *self, PetriRegion *region)
{
  g_mutex_lock (&self->lock);
  petri_regions_free (&self->regions, region);
  publish_and_unlock (self);
}

/* New objects. */

static PetriRange
take_range (PetriRangeSource *source, gsize minimum, gsize wanted)
{
  Shenandoah *self = (Shenandoah *) ((char *) source - offsetof (Shenandoah, source));
  PetriRange range = { 0 };
  gboolean needs_zeroing = FALSE;

  g_mutex_lock (&self->lock);
  if (get_nursery_rest (self) < minimum && count_available_regions (self) > 0)
    self->nursery = petri_regions_take (&self->regions, PETRI_REGION_OLD);
  if (get_nursery_rest (self) >= minimum)
    {
      range.start = self->nursery->top;
      range.end = range.start + MIN (MAX (minimum, wanted), get_nursery_rest (self));
      self->nursery->top = range.end;
      needs_zeroing = self->nursery->is_touched;
    }
  publish_and_unlock (self);

  if (needs_zeroing)
    memset (range.start, 0, petri_range_get_size (range));
  return range;
}

static PetriRegion *
find_humongous_room (Shenandoah *self, gsize size)
{
  if (petri_regions_count_needed (&self->regions, size) > count_available_regions (self))
    return NULL;
  return petri_regions_find_run (&self->regions, size);
}

static gpointer
allocate_humongous (Shenandoah *self, PetriMutator *mutator, gsize size)
{
  g_mutex_lock (&self->lock);
  PetriRegion *first = find_humongous_room (self, size);
  if (first != NULL)
    petri_regions_take_run (&self->regions, first, size);
  publish_and_unlock (self);
  if (first == NULL)
    return NULL;

  petri_regions_zero_run (&self->regions, first);
  mutator->given_bytes += size;
  return first->start;
}

static gpointer
try_allocate (PetriPlan *plan, PetriMutator *mutator, gsize size)
{
  Shenandoah *self = (Shenandoah *) plan;
  PetriAllocator *allocator = plan->collector.allocator;

  shenandoah_pace (self, mutator, size);
  if (petri_regions_is_humongous (&self->regions, size))
    return allocate_humongous (self, mutator, size);
  return allocator->allocate (allocator, mutator, size);
}

gboolean
shenandoah_has_room (Shenandoah *self, gsize size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (petri_regions_is_humongous (&self->regions, size))
    return find_humongous_room (self, size) != NULL;
  return get_nursery_rest (self) >= size || count_available_regions (self) > 0;
}

gboolean
shenandoah_start_allocation (Shenandoah *self, const PetriHost *host, GError **error)
{
  g_mutex_init (&self->lock);
  self->source = (PetriRangeSource){ .take = take_range, .capacity = host->initial_size / 2 };
  if (!petri_plan_init (&self->plan, host, &self->source, error))
    return FALSE;
  self->plan.try_allocate = try_allocate;
  self->plan.collector.max_fast_size = self->regions.region_size / 2 - PETRI_OBJECT_ALIGNMENT;
  return TRUE;
}

/* Copies. */

/* Returns FALSE if the target is still @full, and no region is free. */
static gboolean
replace_target (Shenandoah *self, const PetriRegion *full)
{
  PetriRegion *next = NULL;

  g_mutex_lock (&self->lock);
  if (self->evacuation.target == full
      && (next = petri_regions_take (&self->regions, PETRI_REGION_OLD)) != NULL)
    {
      self->evacuation.target = next;
      self->reserve -= self->reserve > 0;
    }
  publish_and_unlock (self);
  return self->evacuation.target != full;
}

static gpointer
bump (PetriRegion *region, gsize region_size, gsize size)
{
  char *top = __atomic_load_n (&region->top, __ATOMIC_RELAXED);

  while (top + size <= region->start + region_size)
    if (__atomic_compare_exchange_n (&region->top, &top, top + size, TRUE, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED))
      return top;
  return NULL;
}

gpointer
shenandoah_allocate_copy (Shenandoah *self, gsize size)
{
  for (;;)
    {
      PetriRegion *target = self->evacuation.target;
      gpointer room = target != NULL ? bump (target, self->regions.region_size, size) : NULL;

      if (room != NULL || !replace_target (self, target))
        return room;
    }
}
