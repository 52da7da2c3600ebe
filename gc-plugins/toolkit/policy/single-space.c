/* A heap of one space. */
#include <petri/toolkit/single-space.h>

static void
get_usage (PetriCollector *collector, PetriHeapUsage *usage)
{
  PetriSingleSpace *self = (PetriSingleSpace *) collector;

  usage->space_count = 1;
  usage->spaces[0] = petri_space_get_usage (&self->space, "heap", "Heap", PETRI_SPACE_WHOLE);
}

static void
walk (PetriCollector *collector, PetriObjectFunc func, gpointer data)
{
  PetriSingleSpace *self = (PetriSingleSpace *) collector;

  petri_range_walk (petri_space_get_objects (&self->space), self->plan.host->shapes, func, data);
}

/* A collector that sweeps has its own get_usage (), which leaves the holes out. */
static void
map (PetriCollector *collector, PetriAreaFunc func, gpointer data)
{
  PetriSingleSpace *self = (PetriSingleSpace *) collector;
  PetriArea area = petri_space_get_area (&self->space, "heap", NULL, PETRI_AREA_WHOLE);
  PetriHeapUsage usage = { 0 };

  collector->get_usage (collector, &usage);
  area.has_holes = usage.spaces[0].used < area.used;
  area.used = usage.spaces[0].used;
  func (&area, data);
}

gboolean
petri_single_space_init (PetriSingleSpace *self, const PetriHost *host, const char *title,
                         PetriRangeSource *source, GError **error)
{
  gsize size = petri_align_down (host->maximum_size, PETRI_SPACE_ALIGNMENT);
  gsize total = size + petri_align_down (self->spare_addresses, PETRI_SPACE_ALIGNMENT);
  PetriRange heap = self->commits_on_demand ? petri_range_reserve_uncommitted (host, total, error)
                                            : petri_range_reserve (host, total, error);

  if (heap.start == NULL)
    return FALSE;
  petri_space_init (&self->space, (PetriRange){ heap.start, heap.start + size },
                    host->initial_size);
  self->plan.collector = (PetriCollector){ .title = title,
                                           .bean_names[PETRI_PAUSE_FULL] = title,
                                           .get_usage = get_usage,
                                           .walk = walk,
                                           .map = map };
  if (!petri_plan_init (&self->plan, host, source, error))
    return FALSE;
  self->gang = petri_gang_new (host, 1);
  petri_marker_init (&self->marker, host, self->gang, heap);
  return TRUE;
}

void
petri_single_space_clear (PetriSingleSpace *self)
{
  petri_plan_clear (&self->plan);
  petri_marker_clear (&self->marker);
  petri_gang_free (self->gang);
}

gboolean
petri_single_space_resize (PetriSingleSpace *self, gsize live, gsize needed)
{
  const PetriHost *host = self->plan.host;
  PetriSpace *space = &self->space;
  gsize capacity = petri_choose_capacity (petri_space_get_capacity (space), live, needed,
                                          host->initial_size, host->maximum_size);

  petri_space_set_capacity (space, MAX (capacity, petri_space_get_used (space) + needed));
  return needed <= petri_space_get_free (space);
}

void
petri_single_space_slide (PetriSingleSpace *self, PetriCompactor *compactor, PetriPause *pause)
{
  PetriCompactedRange range = { self->space.start, self->space.top, self->space.limit };

  petri_compactor_slide (compactor, &range, 1);
  petri_space_set_top (&self->space, range.top);
  pause->copied_bytes = compactor->moved_bytes;
}

void
petri_single_space_unmark (PetriSingleSpace *self, PetriRange objects)
{
  petri_marker_unmark (&self->marker, objects);
  self->plan.host->release_class_ids ();
}
