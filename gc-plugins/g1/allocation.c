/* Eden regions for the allocator, and runs of regions for humongous objects. */
#include "g1.h"

#include <petri/toolkit/backing.h>

#include <string.h>

static double
guess_survival (const PetriG1 *self)
{
  if (self->policy.survival.count > 0)
    return self->policy.survival.mean;
  return petri_backing_guess_survival (self->has_chosen_size);
}

static void
prepare_for_copying (PetriG1 *self, guint eden_count)
{
  const PetriG1Policy *policy = &self->policy;
  double progress = petri_backing_get_progress (eden_count, policy->eden_allowance);
  guint count = (guint) (progress * policy->eden_allowance * guess_survival (self)) + 2;
  guint eden_rest = policy->eden_allowance - MIN (eden_count, policy->eden_allowance);

  if (progress == 0)
    return;
  petri_regions_back (&self->regions, PETRI_REGION_OLD, 0, count);
  petri_regions_back (&self->regions, PETRI_REGION_SURVIVOR, eden_rest,
                      MIN (count, policy->survivor_allowance));
}

static PetriRegion *
refill_eden (gpointer data)
{
  PetriG1 *self = data;

  if (self->eden_count >= self->policy.eden_allowance)
    return NULL;

  PetriRegion *region = petri_regions_take (&self->regions, PETRI_REGION_EDEN);
  prepare_for_copying (self, ++self->eden_count);
  return region;
}

/* A humongous object counts against eden, except that the first after a collection always may. */
static PetriRegion *
find_humongous_room (PetriG1 *self, gsize size)
{
  PetriRegions *regions = &self->regions;
  guint needed = petri_regions_count_needed (regions, size);

  if (petri_regions_count_used (regions) + needed > regions->capacity
      || (self->eden_count > 0 && self->eden_count + needed > self->policy.eden_allowance))
    return NULL;
  return petri_regions_find_run (regions, size);
}

static gpointer
allocate_humongous (PetriG1 *self, PetriMutator *mutator, gsize size)
{
  g_mutex_lock (&self->allocation_lock);
  PetriRegion *first = find_humongous_room (self, size);
  if (first != NULL)
    {
      petri_regions_take_run (&self->regions, first, size);
      self->eden_count += petri_regions_count_needed (&self->regions, size);
    }
  g_mutex_unlock (&self->allocation_lock);
  if (first == NULL)
    return NULL;

  petri_regions_zero_run (&self->regions, first);
  mutator->given_bytes += size;
  return first->start;
}

/* When a compaction has left no region free, small objects still fit at the ends of old ones. A
 * program needs a few to recover from an OutOfMemoryError. */
static PetriRegion *
find_last_room (PetriG1 *self, gsize size)
{
  PetriRegions *regions = &self->regions;

  for (PetriRegion *region = regions->all; self->is_full && region < regions->all + regions->count;
       region++)
    if (region->role == PETRI_REGION_OLD
        && petri_region_get_used (region) + size <= regions->region_size)
      return region;
  return NULL;
}

static gpointer
allocate_in_last_room (PetriG1 *self, PetriMutator *mutator, gsize size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->allocation_lock);
  PetriRegion *region = find_last_room (self, size);

  if (region == NULL)
    return NULL;
  petri_bitmap_set (&self->regions.starts, petri_address_get_ref (region->top));
  region->top += size;
  mutator->given_bytes += size;
  return memset (region->top - size, 0, size);
}

static gpointer
try_allocate (PetriPlan *plan, PetriMutator *mutator, gsize size)
{
  PetriG1 *self = (PetriG1 *) plan;
  PetriAllocator *allocator = plan->collector.allocator;

  if (petri_regions_is_humongous (&self->regions, size))
    return allocate_humongous (self, mutator, size);
  return self->is_full ? allocate_in_last_room (self, mutator, size)
                       : allocator->allocate (allocator, mutator, size);
}

gboolean
petri_g1_reopen_eden (PetriG1 *self, gsize needed, gboolean has_compacted)
{
  self->eden.current = NULL;
  self->eden_count = 0;
  petri_g1_plan_eden (self);
  self->is_full = has_compacted && self->policy.eden_allowance == 0;

  if (petri_regions_is_humongous (&self->regions, needed))
    return find_humongous_room (self, needed) != NULL;
  return self->policy.eden_allowance > 0 || find_last_room (self, needed) != NULL;
}

gboolean
petri_g1_start_allocation (PetriG1 *self, const PetriHost *host, GError **error)
{
  g_mutex_init (&self->allocation_lock);
  self->has_chosen_size = host->settings->is_set ("heap.initial-size");
  petri_region_source_init (&self->eden, host, &self->regions, &self->allocation_lock, refill_eden,
                            self);
  if (!petri_plan_init (&self->plan, host, &self->eden.source, error))
    return FALSE;
  self->plan.try_allocate = try_allocate;
  self->plan.collector.max_fast_size = self->regions.region_size / 2 - PETRI_OBJECT_ALIGNMENT;
  return TRUE;
}
