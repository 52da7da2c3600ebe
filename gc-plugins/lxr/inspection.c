/* What observers and heap.verify ask of LXR. Stopping the world does not stop the collector's own
 * thread, so those that look at what it owns hold it first. */
#include "lxr.h"

typedef enum
{
  SPACE_NURSERY,
  SPACE_OLD,
  SPACE_COUNT,
} Space;

static void
get_usage (PetriCollector *collector, PetriHeapUsage *usage)
{
  Lxr *self = (Lxr *) collector;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gsize maximum = self->plan.host->maximum_size;
  gsize capacity = self->old.capacity * PETRI_BLOCK_SIZE;
  gsize committed = MIN (capacity, maximum - MIN (maximum, self->nursery.capacity));

  usage->space_count = SPACE_COUNT;
  usage->spaces[SPACE_NURSERY] = (PetriSpaceUsage){ "nursery", "LXR Nursery", PETRI_SPACE_EDEN,
                                                    self->nursery.used, self->nursery.capacity };
  usage->spaces[SPACE_OLD] =
      (PetriSpaceUsage){ "old",           "LXR Old Space",
                         PETRI_SPACE_OLD, MIN (capacity - self->old.available, committed),
                         committed,       maximum };
}

static gboolean
is_young (PetriCollector *collector, PetriRef ref)
{
  return is_in_nursery ((Lxr *) collector, ref);
}

typedef struct
{
  const Lxr *lxr;
  PetriObjectFunc func;
  gpointer data;
} Walk;

static void
visit_unless_counted (PetriRef ref, PetriObject *object, gpointer data)
{
  const Walk *walk = data;

  if (get_count (&walk->lxr->old, ref) == 0)
    walk->func (ref, object, walk->data);
}

static void
walk_batch (gpointer batch, gpointer data)
{
  const PetriStack *promoted = &((Batch *) batch)->promoted;

  for (const guint64 *pair = promoted->base; pair < promoted->top; pair += 2)
    petri_range_walk ((PetriRange){ (char *) pair[0], (char *) pair[1] },
                      ((Walk *) data)->lxr->plan.host->shapes, visit_unless_counted, data);
}

/* The counts lead to the old objects, but for those whose batches are still waiting. */
static void
walk (PetriCollector *collector, PetriObjectFunc func, gpointer data)
{
  Lxr *self = (Lxr *) collector;
  char *young = self->nursery.extent.start;
  Walk uncounted = { self, func, data };

  petri_background_hold (&self->background);
  for (gsize i = 0; i < self->old.high_water; i++)
    lxr_walk_block (&self->old, i, func, data);
  g_queue_foreach (&self->queued, walk_batch, &uncounted);
  walk_batch (self->batch, &uncounted);
  petri_range_walk ((PetriRange){ young, young + self->nursery.used }, self->plan.host->shapes,
                    func, data);
}

static void
map (PetriCollector *collector, PetriAreaFunc func, gpointer data)
{
  Lxr *self = (Lxr *) collector;
  const OldSpace *old = &self->old;

  petri_background_hold (&self->background);
  func (&(PetriArea){ "nursery", NULL, PETRI_AREA_EDEN, self->nursery.extent.start,
                      self->nursery.capacity, self->nursery.used },
        data);
  for (gsize i = 0; i < old->capacity; i++)
    {
      gsize used = PETRI_BLOCK_SIZE - lxr_get_offered_bytes (old, i);

      func (&(PetriArea){ used > 0 ? "old" : "free",
                          old->blocks[i].group > 0 ? "collection set" : NULL,
                          used > 0 ? PETRI_AREA_OLD : PETRI_AREA_FREE,
                          get_block_range (old, i, i).start, PETRI_BLOCK_SIZE, used,
                          .has_holes = used > 0, .is_region = TRUE, .line_size = PETRI_LINE_SIZE },
            data);
    }
}

static PetriLocation
locate (PetriCollector *collector, PetriRef ref)
{
  Lxr *self = (Lxr *) collector;

  if (is_in_nursery (self, ref))
    return (PetriLocation){ SPACE_NURSERY, -1 };
  return (PetriLocation){ SPACE_OLD,
                          (gint) get_block_index (&self->old, petri_ref_get_address (ref)) };
}

static const char *
check_slot (PetriCollector *collector, PetriObject *object, PetriRef *slot)
{
  Lxr *self = (Lxr *) collector;

  if (is_in_nursery (self, petri_object_get_direct_ref (object)) || !is_in_nursery (self, *slot)
      || petri_metadata_get (&self->log_bits, slot))
    return NULL;
  return "a young object, but the old slot that holds it was not logged";
}

void
lxr_init_inspection (Lxr *self)
{
  PetriCollector *collector = &self->plan.collector;

  collector->get_usage = get_usage;
  collector->is_young = is_young;
  collector->walk = walk;
  collector->map = map;
  collector->locate = locate;
  collector->check_slot = check_slot;
}
