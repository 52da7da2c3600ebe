/* Handing out regions. Young ones come from the top of the committed heap and old ones from the
 * bottom, so that a range test rules out most references that a young collection can ignore. */
#include <petri/toolkit/regions.h>

#include <string.h>

#define MOST_REGIONS 2048
#define FEWEST_REGIONS 64
#define SMALLEST_REGION (64 * PETRI_KB)
#define USUAL_REGION PETRI_MB

/* When every committed region is in use, this share more is committed. */
#define OVERFLOW_SHARE 4

static gsize
choose_region_size (const PetriHost *host, const char *setting)
{
  gsize asked = (gsize) host->settings->get_number (setting);
  gsize size = host->maximum_size / MOST_REGIONS;

  if (asked != 0)
    size = asked;
  else if (size < USUAL_REGION)
    size = CLAMP (host->maximum_size / FEWEST_REGIONS, SMALLEST_REGION, USUAL_REGION);
  return (gsize) 1 << g_bit_storage (size - 1);
}

gpointer
petri_regions_new_table (const PetriRegions *self, gsize entry_size)
{
  return g_malloc0_n (((gsize) G_MAXUINT32 >> self->ref_shift) + 1, entry_size);
}

/* Returns whether the first @count regions are committed. */
static gboolean
commit_regions (PetriRegions *self, guint count)
{
  char *start = self->extent.start;

  if (count <= self->committed)
    return TRUE;

  char *end = petri_range_commit ((PetriRange){ start + self->committed * self->region_size,
                                                start + count * self->region_size });
  self->committed = (guint) ((gsize) (end - start) / self->region_size);
  self->highest_free = MAX (self->committed, 1) - 1;
  return count <= self->committed;
}

/* After a refusal the policy plans with the heap that it can really have. */
static void
grow (PetriRegions *self, guint count)
{
  if (commit_regions (self, MIN (count, self->count)))
    return;
  self->counts[PETRI_REGION_FREE] -= self->count - self->committed;
  self->count = self->committed;
}

void
petri_regions_set_capacity (PetriRegions *self, guint capacity)
{
  if (capacity < self->capacity)
    PETRI_FOREACH_REGION (region, self)
      if (region->role == PETRI_REGION_FREE && region->is_touched)
        region->is_touched = region->is_backed =
            !petri_range_release ((PetriRange){ region->start, region->start + self->region_size });
  grow (self, capacity);
  self->capacity = MIN (capacity, self->count);
}

gboolean
petri_regions_init (PetriRegions *self, const PetriHost *host, const char *collector,
                    GError **error)
{
  g_autofree char *setting = g_strconcat (collector, ".region-size", NULL);
  gsize size = self->region_size = choose_region_size (host, setting);

  self->ref_shift = g_bit_storage (size - 1) - PETRI_REF_SHIFT;
  self->count = (guint) (host->maximum_size / size);
  if (self->count < 4)
    {
      g_set_error (error, PETRI_TOOLKIT_ERROR, 0,
                   "%s: regions of %zu KB are too large for a heap of %zu KB: %s needs four",
                   host->settings->get_origin (setting), size / PETRI_KB,
                   host->maximum_size / PETRI_KB, collector);
      return FALSE;
    }

  PetriRange reserved = petri_range_reserve_uncommitted (host, (self->count + 1) * size, error);
  if (reserved.start == NULL)
    return FALSE;
  self->extent.start = (char *) petri_align_up ((gsize) reserved.start, size);
  self->extent.end = self->extent.start + self->count * size;

  self->all = g_new0 (PetriRegion, self->count);
  for (guint i = 0; i < self->count; i++)
    self->all[i].start = self->all[i].top = self->extent.start + i * size;
  self->counts[PETRI_REGION_FREE] = self->count;

  self->cset_masks = petri_regions_new_table (self, sizeof (PetriCsetMask));
  petri_regions_set_capacity (self, petri_regions_count_needed (self, host->initial_size));
  return TRUE;
}

static gboolean
has_remembered_sets (const PetriRegions *self)
{
  return self->remembered != NULL;
}

void
petri_regions_add_remembered_sets (PetriRegions *self)
{
  petri_card_table_init (&self->cards, self->extent);
  self->remembered = petri_table_new_for_heap (self->extent, PETRI_CARD_SHIFT - 1,
                                               self->cards.size * sizeof (PetriCsetMask), NULL);
  petri_bitmap_init (&self->starts, self->extent);
}

void
petri_regions_clear (PetriRegions *self)
{
  if (has_remembered_sets (self))
    {
      petri_bitmap_clear (&self->starts);
      petri_table_free (self->remembered, self->cards.size * sizeof (PetriCsetMask));
      petri_card_table_clear (&self->cards);
    }
  g_free (self->cset_masks);
  g_free (self->all);
}

void
petri_regions_set_role (PetriRegions *self, PetriRegion *region, PetriRegionRole role)
{
  self->counts[region->role]--;
  self->counts[role]++;
  region->role = role;
  region->dead_bytes = 0;
  __atomic_store_n (petri_regions_get_cset_mask (self, region),
                    petri_region_is_young (region) ? PETRI_CSET_YOUNG : 0, __ATOMIC_RELAXED);

  if (role == PETRI_REGION_FREE)
    {
      guint index = (guint) (region - self->all);

      self->lowest_free = MIN (self->lowest_free, index);
      self->highest_free = MAX (self->highest_free, index);
    }
}

/* Nobody reads the cards of young regions, so they are cleaned only for one that will be old. */
static void
clean_cards (PetriRegions *self, PetriRange range)
{
  if (has_remembered_sets (self))
    petri_card_table_set_range (&self->cards, range, PETRI_CARD_CLEAN);
}

PetriRegion *
petri_regions_take (PetriRegions *self, PetriRegionRole role)
{
  /* Only an evacuation goes past the capacity. */
  if (petri_regions_count_used (self) == self->committed)
    grow (self, self->committed + self->committed / OVERFLOW_SHARE + 1);
  if (self->counts[PETRI_REGION_FREE] == 0)
    return NULL;
  while (self->all[self->lowest_free].role != PETRI_REGION_FREE)
    self->lowest_free++;
  while (self->all[self->highest_free].role != PETRI_REGION_FREE)
    self->highest_free--;

  PetriRegion *region =
      &self->all[role == PETRI_REGION_OLD ? self->lowest_free : self->highest_free];
  if (role == PETRI_REGION_OLD)
    clean_cards (self, (PetriRange){ region->start, region->start + self->region_size });
  petri_regions_set_role (self, region, role);
  return region;
}

void
petri_regions_back (PetriRegions *self, PetriRegionRole role, guint skipped, guint count)
{
  for (guint i = 0; self->lowest_free + i <= self->highest_free && count > 0; i++)
    {
      PetriRegion *region =
          &self->all[role == PETRI_REGION_OLD ? self->lowest_free + i : self->highest_free - i];

      if (region->role != PETRI_REGION_FREE)
        continue;
      if (skipped > 0)
        {
          skipped--;
          continue;
        }
      count--;
      if (!region->is_touched && !region->is_backed)
        petri_range_back ((PetriRange){ region->start, region->start + self->region_size });
      region->is_backed = TRUE;
    }
}

PetriRegion *
petri_regions_find_run (PetriRegions *self, gsize size)
{
  guint needed = petri_regions_count_needed (self, size);
  guint found = 0;

  for (guint i = self->lowest_free; i < self->count; i++)
    {
      found = self->all[i].role == PETRI_REGION_FREE ? found + 1 : 0;
      if (found == needed)
        return commit_regions (self, i + 1) ? &self->all[i + 1 - needed] : NULL;
    }
  return NULL;
}

void
petri_regions_take_run (PetriRegions *self, PetriRegion *first, gsize size)
{
  for (guint i = 0; i < petri_regions_count_needed (self, size); i++)
    petri_regions_set_role (self, first + i,
                            i == 0 ? PETRI_REGION_YOUNG_HUMONGOUS : PETRI_REGION_CONTINUED);
  first->top = first->start + size;
  first->age = 0;
  clean_cards (self, petri_region_get_objects (first));
}

void
petri_regions_zero_run (const PetriRegions *self, const PetriRegion *first)
{
  gsize size = petri_region_get_used (first);

  for (const PetriRegion *region = first; size > (gsize) (region - first) * self->region_size;
       region++)
    if (region->is_touched)
      memset (region->start, 0, MIN (self->region_size, (gsize) (first->top - region->start)));
}

void
petri_regions_free (PetriRegions *self, PetriRegion *region)
{
  guint count = MAX (petri_regions_count_needed (self, petri_region_get_used (region)), 1);

  if (region->role == PETRI_REGION_OLD_HUMONGOUS)
    region->top = region->start + PETRI_OBJECT_ALIGNMENT;
  if (has_remembered_sets (self)
      && (petri_region_is_old (region) || region->role == PETRI_REGION_SURVIVOR))
    petri_bitmap_unset_range (&self->starts, petri_region_get_objects (region));

  region->top = region->start;
  for (guint i = 0; i < count; i++)
    {
      region[i].is_touched = TRUE;
      petri_regions_set_role (self, &region[i], PETRI_REGION_FREE);
    }
}

void
petri_regions_map (const PetriRegions *self, const PetriArea *kinds, PetriAreaFunc func,
                   gpointer data)
{
  gsize rest = 0; /* of a humongous object */

  PETRI_FOREACH_REGION (region, self)
    {
      PetriArea area = kinds[region->role];

      rest += petri_region_get_used (region);
      area.start = region->start;
      area.capacity = self->region_size;
      area.used = MIN (rest, area.capacity);
      area.is_region = TRUE;
      rest -= area.used;
      func (&area, data);
    }
}
