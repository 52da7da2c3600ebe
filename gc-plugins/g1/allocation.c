/* Eden regions for the allocator, and runs of regions for humongous objects. */
#include "g1.h"

#include <string.h>

static gsize
get_eden_rest (const PetriG1 *self)
{
  return self->eden != NULL ? self->regions.region_size - petri_region_get_used (self->eden) : 0;
}

static PetriRange
take_range (PetriRangeSource *source, gsize minimum, gsize wanted)
{
  PetriG1 *self = (PetriG1 *) ((char *) source - offsetof (PetriG1, source));
  PetriRange range = { 0 };
  gboolean needs_zeroing = FALSE;

  g_mutex_lock (&self->allocation_lock);
  if (get_eden_rest (self) < minimum && self->eden_count < self->policy.eden_allowance)
    {
      self->eden = petri_regions_take (&self->regions, PETRI_REGION_EDEN);
      self->eden_count++;
    }
  if (get_eden_rest (self) >= minimum)
    {
      range.start = self->eden->top;
      range.end = range.start + MIN (MAX (minimum, wanted), get_eden_rest (self));
      self->eden->top = range.end;
      needs_zeroing = self->eden->is_touched;
    }
  g_mutex_unlock (&self->allocation_lock);

  if (needs_zeroing)
    memset (range.start, 0, petri_range_get_size (range));
  return range;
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
  gsize region_size = self->regions.region_size;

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

  for (PetriRegion *region = first; size > (gsize) (region - first) * region_size; region++)
    if (region->is_touched)
      memset (region->start, 0, MIN (region_size, (gsize) (first->top - region->start)));
  mutator->given_bytes += size;
  return first->start;
}

static gpointer
try_allocate (PetriPlan *plan, PetriMutator *mutator, gsize size)
{
  PetriG1 *self = (PetriG1 *) plan;
  PetriAllocator *allocator = plan->collector.allocator;

  return petri_regions_is_humongous (&self->regions, size)
             ? allocate_humongous (self, mutator, size)
             : allocator->allocate (allocator, mutator, size);
}

gboolean
petri_g1_has_room (PetriG1 *self, gsize size)
{
  return petri_regions_is_humongous (&self->regions, size)
             ? find_humongous_room (self, size) != NULL
             : self->policy.eden_allowance > 0;
}

gboolean
petri_g1_start_allocation (PetriG1 *self, const PetriHost *host, GError **error)
{
  g_mutex_init (&self->allocation_lock);
  self->source = (PetriRangeSource){ .take = take_range, .capacity = host->initial_size / 2 };
  if (!petri_plan_init (&self->plan, host, &self->source, error))
    return FALSE;
  self->plan.try_allocate = try_allocate;
  self->plan.collector.max_fast_size = self->regions.region_size / 2 - PETRI_OBJECT_ALIGNMENT;
  return TRUE;
}
