/* One young or mixed collection: copies what is alive out of the condemned regions, starting from
 * the roots and the dirty cards, and frees them. */
#include "g1.h"

#include <petri/toolkit/copy-loop.h>

#define CARD_RANGE_SIZE (512 * PETRI_KB)

/* Where survivors go. */

static gsize
filler_get_rest (const PetriRegionFiller *self)
{
  return self->current != NULL ? self->regions->region_size - petri_region_get_used (self->current)
                               : 0;
}

/* A humongous object gets no room, so the copier leaves it in place as an evacuation failure. */
static PetriRange
filler_take (PetriBufferSource *buffers, gsize minimum, gsize wanted)
{
  PetriRegionFiller *self = (PetriRegionFiller *) buffers;

  if (petri_regions_is_humongous (self->regions, minimum))
    return (PetriRange){ 0 };
  if (filler_get_rest (self) < minimum)
    {
      PetriRegion *next =
          self->allowance > 0 ? petri_regions_take (self->regions, self->role) : NULL;

      if (next == NULL)
        return (PetriRange){ 0 };
      self->allowance--;
      self->current = next;
    }

  char *start = self->current->top;
  self->current->top += MIN (wanted, filler_get_rest (self));
  return (PetriRange){ start, self->current->top };
}

static void
filler_give_back (PetriBufferSource *buffers, PetriRange buffer, char *top)
{
  PetriRegion *region = petri_regions_find (((PetriRegionFiller *) buffers)->regions, buffer.start);

  if (region->top == buffer.end)
    region->top = top;
  else
    petri_range_fill ((PetriRange){ top, buffer.end });
}

/* Promotion goes on where the last pause left off, but on a new card, since the scan cleans the
 * card before it while other workers may be promoting. */
static void
filler_resume (PetriRegionFiller *self)
{
  PetriRegion *region = self->current;

  self->allowance = G_MAXUINT;
  if (region == NULL)
    return;

  char *top = (char *) petri_align_up ((gsize) region->top, PETRI_CARD_SIZE);
  petri_range_fill ((PetriRange){ region->top, top });
  region->top = top;
}

/* Keeping the invariant for each slot that the copier passes. */

static inline void
note_slot (PetriCopier *copier, PetriRef *slot, PetriRef value)
{
  const PetriRegions *regions = ((PetriEvacuation *) copier)->regions;
  PetriCsetMask cset_mask = regions->cset_masks[value >> regions->ref_shift];

  if (cset_mask == 0 || !petri_range_contains (regions->extent, slot))
    return;
  if (cset_mask == PETRI_CSET_YOUNG)
    {
      __atomic_store_n (petri_card_table_get_card (&regions->cards, slot), PETRI_CARD_DIRTY,
                        __ATOMIC_RELAXED);
      if (((PetriEvacuation *) copier)->has_summary)
        petri_evacuation_note_dirty ((PetriEvacuation *) copier,
                                     petri_regions_get_index (regions, slot));
    }
  else if (!(__atomic_load_n (petri_regions_get_remembered (regions, slot), __ATOMIC_RELAXED)
             & cset_mask))
    __atomic_fetch_or (petri_regions_get_remembered (regions, slot), cset_mask, __ATOMIC_RELAXED);
}

PETRI_DEFINE_COPY_LOOP (copy_loop, .by_region = TRUE, .records_starts = TRUE,
                        .records_all_starts = TRUE, .note_slot = note_slot, .descends = TRUE);

/* The cards. */

static gboolean
scan_next_cards (PetriWorkSource *source, PetriWorker *worker)
{
  PetriEvacuation *self =
      (PetriEvacuation *) ((char *) source - offsetof (PetriEvacuation, card_scan));
  guint index = __atomic_fetch_add (&self->next_card_range, 1, __ATOMIC_RELAXED);

  if (index >= self->card_ranges->len)
    return FALSE;
  petri_card_scan_range (&self->card_scan, g_array_index (self->card_ranges, PetriRange, index),
                         &worker->stack);
  return TRUE;
}

static void
dirty_remembered_cards (const PetriRegions *regions, PetriRange range, PetriCsetMask groups)
{
  guint8 *restrict cards = petri_card_table_get_card (&regions->cards, range.start);
  const PetriCsetMask *restrict remembered = petri_regions_get_remembered (regions, range.start);
  gsize count = petri_align_up (petri_range_get_size (range), PETRI_CARD_SIZE) / PETRI_CARD_SIZE;

  for (gsize i = 0; i < count; i++)
    cards[i] |= (remembered[i] & groups) != 0;
}

static void
add_card_ranges (PetriEvacuation *self, PetriRange objects, PetriCsetMask groups)
{
  guint8 *is_dirty = &self->summary[petri_regions_get_index (self->regions, objects.start)];

  if (groups != 0)
    dirty_remembered_cards (self->regions, objects, groups);
  else if (self->has_summary && !*is_dirty)
    return;
  *is_dirty = FALSE;
  for (char *start = objects.start; start < objects.end; start += CARD_RANGE_SIZE)
    {
      PetriRange range = { start, MIN (start + CARD_RANGE_SIZE, objects.end) };
      g_array_append_val (self->card_ranges, range);
    }
}

/* The objects of a humongous region go on through the next ones. */
static void
add_old_region (PetriEvacuation *self, const PetriRegion *region, PetriCsetMask groups)
{
  gsize size = self->regions->region_size;

  for (char *start = region->start; start < region->top; start += size)
    add_card_ranges (self, (PetriRange){ start, MIN (start + size, region->top) }, groups);
}

/* Before and after the copying. */

static guint8 *
get_condemned_entry (const PetriEvacuation *self, const PetriRegion *region)
{
  return &self->condemned[petri_regions_get_index (self->regions, region->start)];
}

/* The copier goes by age alone, and an old object must not become young again. */
static void
make_oldest (PetriRef ref, PetriObject *object, gpointer data)
{
  object->header |= PETRI_HEADER_AGE_MASK;
}

static void
condemn (PetriEvacuation *self, PetriCsetMask groups)
{
  PetriRegions *regions = self->regions;
  PetriRange candidates = { 0 };

  g_array_set_size (self->card_ranges, 0);
  self->next_card_range = 0;
  PETRI_FOREACH_REGION (region, regions)
    {
      PetriCsetMask cset_mask = *petri_regions_get_cset_mask (regions, region);

      if (cset_mask != 0)
        candidates = (PetriRange){ candidates.start != NULL ? candidates.start : region->start,
                                   region->start + regions->region_size };
      if ((cset_mask & groups) && self->copier.threshold > 0)
        petri_bitmap_walk (&regions->starts, petri_region_get_objects (region), make_oldest, NULL);
      if (cset_mask & (groups | PETRI_CSET_YOUNG))
        *get_condemned_entry (self, region) =
            petri_region_is_old (region) ? PETRI_CONDEMNED_OLD : TRUE;
      else if (petri_region_is_old (region))
        add_old_region (self, region, groups);
    }
  self->card_scan.targets = self->copier.condemned = petri_range_get_refs (candidates);
}

/* An array of primitives costs nothing to keep young, and is freed by the first pause that does
 * not reach it. Any other would be scanned whole in every pause. */
static void
keep_humongous (PetriEvacuation *self, PetriRegion *region)
{
  if (petri_region_is_primitive_array (region, self->copier.tracer.host->shapes)
      && ++region->age < PETRI_MAX_AGE)
    return;
  petri_regions_set_role (self->regions, region, PETRI_REGION_OLD_HUMONGOUS);
  petri_bitmap_set (&self->regions->starts, petri_address_get_ref (region->start));
}

/* A region in which evacuation failed becomes old, and holds only the objects that stayed. */
static gboolean
keep_failed_regions (PetriEvacuation *self)
{
  PetriRegions *regions = self->regions;
  gboolean all_were_humongous = TRUE;

  for (const guint64 *entry = self->copier.stranded.base; entry < self->copier.stranded.top;
       entry++)
    {
      PetriRegion *region = petri_regions_find (regions, (gpointer) *entry);
      gboolean is_first = *get_condemned_entry (self, region);

      *get_condemned_entry (self, region) = FALSE;
      if (region->role == PETRI_REGION_YOUNG_HUMONGOUS)
        {
          keep_humongous (self, region);
          continue;
        }
      if (is_first)
        {
          petri_evacuation_note_dirty (self, petri_regions_get_index (regions, region->start));
          petri_bitmap_unset_range (&regions->starts, petri_region_get_objects (region));
          petri_regions_set_role (regions, region, PETRI_REGION_OLD);
        }
      petri_bitmap_set (&regions->starts, petri_address_get_ref ((gpointer) *entry));
      all_were_humongous = FALSE;
    }
  return all_were_humongous;
}

static void
free_condemned (PetriEvacuation *self)
{
  PETRI_FOREACH_REGION (region, self->regions)
    if (*get_condemned_entry (self, region))
      {
        *get_condemned_entry (self, region) = FALSE;
        petri_regions_free (self->regions, region);
      }
}

gboolean
petri_evacuation_run (PetriEvacuation *self, PetriCsetMask groups, guint survivor_regions)
{
  PetriCopier *copier = &self->copier;
  const PetriHost *host = copier->tracer.host;
  gint64 start = host->now ();

  self->survivors.current = NULL;
  self->survivors.allowance = survivor_regions;
  filler_resume (&self->promoted);
  condemn (self, groups);
  petri_report_phase (host, "Pre Evacuate Collection Set", &start);

  /* The tables' old entries may refer to the old regions of a mixed collection. */
  PetriRoots age = groups == 0 ? PETRI_ROOTS_ONLY_YOUNG : 0;
  petri_copier_begin (copier);
  petri_copier_visit_roots (copier, PETRI_ROOTS_STRONG | PETRI_ROOTS_CLASSES | age);
  petri_tracer_drain (&copier->tracer, &self->card_scan.source);
  petri_report_phase (host, "Evacuate Collection Set", &start);

  petri_process_references (host, &copier->tracer.liveness, FALSE, PETRI_ROOTS_WEAK | age);
  petri_copier_end (copier);
  gboolean had_room = keep_failed_regions (self);
  free_condemned (self);
  petri_report_phase (host, "Post Evacuate Collection Set", &start);
  return had_room;
}

void
petri_evacuation_init (PetriEvacuation *self, PetriG1 *g1)
{
  const PetriHost *host = g1->plan.host;
  PetriRegions *regions = self->regions = &g1->regions;
  PetriRegionFiller filler = { .buffers = { filler_take, filler_give_back }, .regions = regions };

  self->survivors = self->promoted = filler;
  self->survivors.role = PETRI_REGION_SURVIVOR;
  self->promoted.role = PETRI_REGION_OLD;
  self->condemned = petri_regions_new_table (regions, sizeof (guint8));
  self->summary = petri_regions_new_table (regions, sizeof (guint8));

  petri_copier_init (&self->copier, host, g1->gang, &copy_loop);
  self->copier.condemned_regions = self->condemned;
  self->copier.region_shift = regions->ref_shift;
  self->copier.sources[PETRI_TO_SURVIVOR] = &self->survivors.buffers;
  self->copier.sources[PETRI_TO_OLD] = &self->promoted.buffers;
  self->copier.starts = regions->starts;

  petri_card_scan_init (&self->card_scan, host, &regions->cards, &regions->starts);
  self->card_scan.source.produce = scan_next_cards;
  self->card_ranges = g_array_new (FALSE, FALSE, sizeof (PetriRange));
}

void
petri_evacuation_clear (PetriEvacuation *self)
{
  petri_copier_clear (&self->copier);
  g_array_unref (self->card_ranges);
  g_free (self->condemned);
  g_free (self->summary);
}
