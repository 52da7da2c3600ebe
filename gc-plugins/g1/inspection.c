/* What observers and heap.verify ask of G1. */
#include "g1.h"

typedef enum
{
  SPACE_EDEN,
  SPACE_SURVIVOR,
  SPACE_OLD,
  SPACE_COUNT,
} Space;

/* Like HotSpot's beans, this counts all humongous objects as old. */
static Space
get_space (const PetriRegion *region)
{
  if (region->role == PETRI_REGION_EDEN)
    return SPACE_EDEN;
  return region->role == PETRI_REGION_SURVIVOR ? SPACE_SURVIVOR : SPACE_OLD;
}

gsize
petri_g1_count_bytes (const PetriG1 *self, gboolean (*is_counted) (const PetriRegion *region))
{
  gsize bytes = 0;

  PETRI_FOREACH_REGION (region, &self->regions)
    bytes += is_counted (region) ? petri_region_get_used (region) : 0;
  return bytes;
}

static void
get_usage (PetriCollector *collector, PetriHeapUsage *usage)
{
  PetriG1 *self = (PetriG1 *) collector;
  const PetriRegions *regions = &self->regions;
  gsize size = regions->region_size;
  PetriSpaceUsage *spaces = usage->spaces;

  usage->space_count = SPACE_COUNT;
  usage->region_size = size;
  spaces[SPACE_EDEN] = (PetriSpaceUsage){ "eden", "G1 Eden Space", .role = PETRI_SPACE_EDEN };
  spaces[SPACE_SURVIVOR] =
      (PetriSpaceUsage){ "survivor", "G1 Survivor Space", .role = PETRI_SPACE_SURVIVOR };
  spaces[SPACE_OLD] = (PetriSpaceUsage){ "old", "G1 Old Gen", .role = PETRI_SPACE_OLD,
                                         .maximum = regions->count * size };

  g_mutex_lock (&self->allocation_lock);
  PETRI_FOREACH_REGION (region, regions)
    spaces[get_space (region)].used += petri_region_get_used (region);

  guint used = petri_regions_count_used (regions);
  guint spare = MAX (regions->capacity, used) - used;
  guint promised =
      MIN (spare, MAX (self->policy.eden_allowance, self->eden_count) - self->eden_count);
  spaces[SPACE_EDEN].committed = (regions->counts[PETRI_REGION_EDEN] + promised) * size;
  spaces[SPACE_SURVIVOR].committed = regions->counts[PETRI_REGION_SURVIVOR] * size;
  spaces[SPACE_OLD].committed =
      (used + spare) * size - spaces[SPACE_EDEN].committed - spaces[SPACE_SURVIVOR].committed;
  g_mutex_unlock (&self->allocation_lock);
}

static void
map (PetriCollector *collector, PetriAreaFunc func, gpointer data)
{
  static const PetriArea kinds[PETRI_REGION_ROLE_COUNT] = {
    [PETRI_REGION_EDEN] = { "eden", .role = PETRI_AREA_EDEN },
    [PETRI_REGION_SURVIVOR] = { "survivor", .role = PETRI_AREA_SURVIVOR },
    [PETRI_REGION_OLD] = { "old", .role = PETRI_AREA_OLD },
    PETRI_COMMON_AREAS,
  };

  petri_regions_map (&((PetriG1 *) collector)->regions, kinds, func, data);
}

static gboolean
is_young (PetriCollector *collector, PetriRef ref)
{
  const PetriRegions *regions = &((PetriG1 *) collector)->regions;

  return regions->cset_masks[ref >> regions->ref_shift] == PETRI_CSET_YOUNG;
}

static void
walk (PetriCollector *collector, PetriObjectFunc func, gpointer data)
{
  PetriG1 *self = (PetriG1 *) collector;

  PETRI_FOREACH_REGION (region, &self->regions)
    {
      PetriRange range = petri_region_get_objects (region);

      if (petri_region_is_old (region))
        petri_bitmap_walk (&self->regions.starts, range, func, data);
      else
        petri_range_walk (range, self->plan.host->shapes, func, data);
    }
}

static PetriLocation
locate (PetriCollector *collector, PetriRef ref)
{
  const PetriRegions *regions = &((PetriG1 *) collector)->regions;
  const PetriRegion *region = petri_regions_find (regions, petri_ref_get_address (ref));

  return (PetriLocation){ get_space (region), (gint) (region - regions->all) };
}

static const char *
check_slot (PetriCollector *collector, PetriObject *object, PetriRef *slot)
{
  PetriG1 *self = (PetriG1 *) collector;
  const PetriRegions *regions = &self->regions;
  PetriRegion *holder = petri_regions_find (regions, object);
  PetriCsetMask cset_mask = regions->cset_masks[*slot >> regions->ref_shift];

  if (cset_mask == 0 || !petri_region_is_old (holder)
      || holder == petri_regions_find (regions, petri_ref_get_address (*slot))
      || *petri_card_table_get_card (&regions->cards, slot) == PETRI_CARD_DIRTY)
    return NULL;
  if (cset_mask == PETRI_CSET_YOUNG)
    return "a young object, but its card is clean";
  if (self->cycle.phase == PETRI_CYCLE_MIXED
      && !(*petri_regions_get_remembered (regions, slot) & cset_mask))
    return "an object chosen for a mixed collection, but its card is not remembered";
  return NULL;
}

void
petri_g1_init_inspection (PetriG1 *self)
{
  PetriCollector *collector = &self->plan.collector;

  collector->get_usage = get_usage;
  collector->is_young = is_young;
  collector->walk = walk;
  collector->map = map;
  collector->locate = locate;
  collector->check_slot = check_slot;
}
