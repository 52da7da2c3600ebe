/* Room for new objects and for copies. Each fills one region at a time, from the bottom. */
#include "shenandoah.h"

/* How far ahead regions are backed, beyond what copies will need. */
#define BACKING_LEAD (16 * PETRI_MB)
#define BACKING_STEP (256 * PETRI_KB)

static guint
count_available_regions (const Shenandoah *self)
{
  guint free = self->regions.counts[PETRI_REGION_FREE];

  return free - MIN (free, self->reserve);
}

/* The pacer reads the level without the lock. */
static void
publish_level (Shenandoah *self)
{
  self->spare_bytes = count_available_regions (self) * self->regions.region_size;
}

void
shenandoah_set_reserve (Shenandoah *self, guint regions)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->reserve = regions;
  publish_level (self);
}

void
shenandoah_free_region (Shenandoah *self, guint index)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->closed_bytes -= petri_region_get_used (&self->regions.all[index]);
  petri_regions_free (&self->regions, &self->regions.all[index]);
  publish_level (self);
}

/* Surveys. */

static PetriRegion *
note_change (Shenandoah *self, PetriRegion *region)
{
  publish_level (self);
  if (region == NULL)
    return NULL;

  guint index = (guint) (region - self->regions.all);
  petri_stack_push (&self->changed, index);
  if (index >= self->reached_count)
    self->reached_count = index + 1;
  return region;
}

void
shenandoah_begin_survey (Shenandoah *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->changed.top = self->changed.base;
  self->cycle.region_count = self->regions.committed;
  note_change (self, self->nursery.current);
  note_change (self, self->target.current);
}

void
shenandoah_end_survey (Shenandoah *self, void (*note) (Shenandoah *self, guint index))
{
  while (!petri_stack_is_empty (&self->changed))
    note (self, (guint) petri_stack_pop (&self->changed));
  self->cycle.region_count = self->regions.committed;
}

/* The lowest free region is always taken, so those that were never used lie at the end. */
gboolean
shenandoah_back_ahead (Shenandoah *self)
{
  const PetriRegions *regions = &self->regions;
  gsize reached = self->reached_count * regions->region_size;
  gsize start = MAX (self->backed_bytes, reached);
  gsize copies = self->cycle.phase >= PHASE_LISTING_ROOTS ? self->evacuation.live_bytes : 0;
  gsize end = MIN (reached + BACKING_LEAD + copies, regions->capacity * regions->region_size);

  if (start >= end)
    return FALSE;
  self->backed_bytes = MIN (start + BACKING_STEP, end);
  petri_range_back (
      (PetriRange){ regions->extent.start + start, regions->extent.start + self->backed_bytes });
  return TRUE;
}

/* Taking regions, with the lock held. */

/* The source fills the rest of the region that it leaves, all but the last word. */
static PetriRegion *
replace_region (Shenandoah *self, const PetriRegionSource *source)
{
  PetriRegion *next = petri_regions_take (&self->regions, PETRI_REGION_OLD);

  if (next != NULL && source->current != NULL)
    self->closed_bytes += MAX (petri_region_get_used (source->current),
                               self->regions.region_size - PETRI_OBJECT_ALIGNMENT);
  return note_change (self, next);
}

static PetriRegion *
refill_nursery (gpointer data)
{
  Shenandoah *self = data;

  return count_available_regions (self) > 0 ? replace_region (self, &self->nursery) : NULL;
}

static PetriRegion *
refill_target (gpointer data)
{
  Shenandoah *self = data;

  self->reserve -= self->reserve > 0;
  return replace_region (self, &self->target);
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
    {
      petri_regions_take_run (&self->regions, first, size);
      self->closed_bytes += size;
    }
  note_change (self, first);
  g_mutex_unlock (&self->lock);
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
  return petri_region_source_get_rest (&self->nursery) >= size
         || count_available_regions (self) > 0;
}

gboolean
shenandoah_start_allocation (Shenandoah *self, const PetriHost *host, GError **error)
{
  g_mutex_init (&self->lock);
  petri_region_source_init (&self->nursery, host, &self->regions, &self->lock, refill_nursery,
                            self);
  petri_region_source_init (&self->target, host, &self->regions, &self->lock, refill_target, self);
  if (!petri_plan_init (&self->plan, host, &self->nursery.source, error))
    return FALSE;
  self->plan.try_allocate = try_allocate;
  self->plan.collector.max_fast_size = self->regions.region_size / 2 - PETRI_OBJECT_ALIGNMENT;
  return TRUE;
}
