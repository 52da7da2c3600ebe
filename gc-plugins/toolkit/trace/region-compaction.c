/* Compaction of a heap of regions, the last resort of the collectors that have one. */
#include <petri/toolkit/regions.h>

static void
free_dead_humongous (PetriRegions *regions, PetriMarker *marker)
{
  PETRI_FOREACH_REGION (region, regions)
    if (petri_region_is_humongous (region)
        && !petri_bitmap_test (&marker->marks, petri_address_get_ref (region->start)))
      petri_regions_free (regions, region);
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
settle_region (PetriRegions *regions, PetriRegion *region, const PetriCompactedRange *range)
{
  region->is_touched |= region->role != PETRI_REGION_FREE;
  region->top = range->top;
  if (range->top == range->start)
    {
      petri_regions_set_role (regions, region, PETRI_REGION_FREE);
      return;
    }
  petri_regions_set_role (regions, region,
                          range->is_pinned ? PETRI_REGION_OLD_HUMONGOUS : PETRI_REGION_OLD);
  if (regions->remembered != NULL)
    petri_card_table_set_range (&regions->cards, (PetriRange){ range->start, range->end },
                                PETRI_CARD_CLEAN);
}

PetriRegion *
petri_regions_compact (PetriRegions *self, PetriCompactor *compactor)
{
  PetriMarker *marker = compactor->marker;
  PetriRegion *last = NULL;

  free_dead_humongous (self, marker);
  g_autoptr (GArray) ranges = list_ranges (self);
  petri_compactor_slide (compactor, (PetriCompactedRange *) ranges->data, ranges->len);

  for (guint i = 0; i < ranges->len; i++)
    {
      const PetriCompactedRange *range = &g_array_index (ranges, PetriCompactedRange, i);
      PetriRegion *region = petri_regions_find (self, range->start);

      petri_marker_unmark (marker, petri_region_get_objects (region));
      settle_region (self, region, range);
      if (region->role == PETRI_REGION_OLD)
        last = region;
    }
  marker->tracer.host->release_class_ids ();
  return last;
}
