/* What observers and heap.verify ask of Shenandoah. Stopping the world does not stop the
 * collector's own thread, which moves objects, so those that look at them hold it first. */
#include "shenandoah.h"

static gsize
count_open (const PetriRegionSource *source)
{
  return source->current != NULL ? petri_region_get_used (source->current) : 0;
}

gsize
shenandoah_count_used (Shenandoah *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->closed_bytes + count_open (&self->nursery) + count_open (&self->target);
}

static void
get_usage (PetriCollector *collector, PetriHeapUsage *usage)
{
  Shenandoah *self = (Shenandoah *) collector;
  const PetriRegions *regions = &self->regions;
  gsize used = shenandoah_count_used (self);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gsize committed =
      MAX (regions->capacity, petri_regions_count_used (regions)) * regions->region_size;

  usage->space_count = 1;
  usage->region_size = regions->region_size;
  usage->spaces[0] = (PetriSpaceUsage){ .name = "heap",
                                        .pool_name = "Shenandoah",
                                        .role = PETRI_SPACE_WHOLE,
                                        .used = used,
                                        .committed = MAX (committed, used),
                                        .maximum = regions->count * regions->region_size };
}

static PetriRef
resolve (PetriCollector *collector, PetriRef ref)
{
  Shenandoah *self = (Shenandoah *) collector;

  if (self->mode == BARRIERS_OFF)
    return ref;
  petri_background_hold (&self->background);
  return petri_clearing_is_dead (&self->clearing, ref) ? PETRI_NULL
                                                       : shenandoah_resolve (self, ref);
}

typedef struct
{
  const PetriMarker *verdict; /* NULL until marking is over */
  PetriObjectFunc func;
  gpointer data;
} Walk;

/* What the cycle has found dead is left out, or an observer might make a weak root for it. */
static void
visit_unless_gone (PetriRef ref, PetriObject *object, gpointer data)
{
  const Walk *walk = data;

  if (!(petri_object_get_header (object) & PETRI_HEADER_FORWARDED)
      && (walk->verdict == NULL || petri_marker_is_reached (walk->verdict, ref)))
    walk->func (ref, object, walk->data);
}

static void
walk (PetriCollector *collector, PetriObjectFunc func, gpointer data)
{
  Shenandoah *self = (Shenandoah *) collector;

  petri_background_hold (&self->background);

  gboolean has_marked = self->cycle.phase >= PHASE_CLEARING && self->mode != BARRIERS_MARK;
  PETRI_FOREACH_REGION (region, &self->regions)
    petri_range_walk (petri_region_get_objects (region), self->plan.host->shapes, visit_unless_gone,
                      &(Walk){ has_marked ? &self->marker : NULL, func, data });
}

typedef struct
{
  const Shenandoah *collector;
  PetriAreaFunc func;
  gpointer data;
} Map;

static void
note_cset (const PetriArea *area, gpointer data)
{
  const Map *map = data;
  PetriArea noted = *area;

  if (is_in_cset (map->collector, petri_address_get_ref (area->start)))
    noted.note = "collection set";
  map->func (&noted, map->data);
}

static void
map (PetriCollector *collector, PetriAreaFunc func, gpointer data)
{
  static const PetriArea kinds[PETRI_REGION_ROLE_COUNT] = {
    [PETRI_REGION_OLD] = { "heap", .role = PETRI_AREA_WHOLE },
    PETRI_COMMON_AREAS,
  };
  Shenandoah *self = (Shenandoah *) collector;

  petri_background_hold (&self->background);
  petri_regions_map (&self->regions, kinds, note_cset, &(Map){ self, func, data });
}

static PetriLocation
locate (PetriCollector *collector, PetriRef ref)
{
  const PetriRegions *regions = &((Shenandoah *) collector)->regions;

  return (PetriLocation){ 0, (gint) (petri_regions_find (regions, petri_ref_get_address (ref))
                                     - regions->all) };
}

void
shenandoah_init_inspection (Shenandoah *self)
{
  PetriCollector *collector = &self->plan.collector;

  collector->get_usage = get_usage;
  collector->resolve = resolve;
  collector->walk = walk;
  collector->map = map;
  collector->locate = locate;
}
