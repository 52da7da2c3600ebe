/* The last resort: marks the whole heap in a pause, and slides what is alive into the lowest
 * regions, around the humongous objects. */
#include "g1.h"

static void
free_dead_humongous (PetriG1 *self)
{
  PETRI_FOREACH_REGION (region, &self->regions)
    if (petri_region_is_humongous (region)
        && !petri_bitmap_test (&self->marker.marks, petri_address_get_ref (region->start)))
      petri_regions_free (&self->regions, region);
}

static GArray *
list_ranges (const PetriRegions *regions)
{
  GArray *ranges = g_array_sized_new (FALSE, FALSE, sizeof (PetriCompactedRange), regions->count);

  PETRI_FOREACH_REGION (region, regions)
    if (region->role != PETRI_REGION_CONTINUED)
      {
        PetriCompactedRange range = { .start = region->start,
                                      .top = region->top,
                                      .end =
                                          MAX (region->start + regions->region_size, region->top),
                                      .is_pinned = petri_region_is_humongous (region) };
        g_array_append_val (ranges, range);
      }
  return ranges;
}

/* Whatever is left is old, so no card is dirty. */
static void
settle_region (PetriG1 *self, const PetriCompactedRange *range)
{
  PetriRegions *regions = &self->regions;
  PetriRegion *region = petri_regions_find (regions, range->start);

  petri_marker_unmark (&self->marker, petri_region_get_objects (region));
  region->is_touched |= region->role != PETRI_REGION_FREE;
  region->top = range->top;
  if (range->top == range->start)
    {
      petri_regions_set_role (regions, region, PETRI_REGION_FREE);
      return;
    }
  petri_regions_set_role (regions, region,
                          range->is_pinned ? PETRI_REGION_OLD_HUMONGOUS : PETRI_REGION_OLD);
  petri_card_table_set_range (&regions->cards, (PetriRange){ range->start, range->end },
                              PETRI_CARD_CLEAN);
  if (!range->is_pinned)
    self->evacuation.promoted.current = region;
}

/* A humongous object never moves, so it is never counted as promoted. */
static gsize
count_marked_young_bytes (PetriG1 *self)
{
  gsize bytes = 0;

  PETRI_FOREACH_REGION (region, &self->regions)
    if (petri_region_is_young (region) && !petri_region_is_humongous (region))
      bytes += petri_bitmap_count_bytes (&self->marker.marks, petri_region_get_objects (region));
  return bytes;
}

gsize
petri_g1_compact (PetriG1 *self, gboolean clear_soft)
{
  petri_marker_mark_heap (&self->marker, clear_soft);
  free_dead_humongous (self);

  gsize promoted_bytes = count_marked_young_bytes (self);
  g_autoptr (GArray) ranges = list_ranges (&self->regions);
  petri_compactor_slide (&self->compactor, (PetriCompactedRange *) ranges->data, ranges->len);

  self->evacuation.promoted.current = NULL;
  for (guint i = 0; i < ranges->len; i++)
    settle_region (self, &g_array_index (ranges, PetriCompactedRange, i));
  self->plan.host->release_class_ids ();
  return promoted_bytes;
}
