/* The full collection, for System.gc () and as the last resort: slides all that lives to the start
 * of the old space, and counts every reference afresh. */
#include "lxr.h"

#include <petri/toolkit/space.h>

typedef struct
{
  PetriRootVisitor visitor;
  Lxr *lxr;
} RootCounter;

static void
count_thread_root (PetriRootVisitor *visitor, PetriRef *slot)
{
  Lxr *self = ((RootCounter *) visitor)->lxr;

  increment (&self->old, *slot);
  petri_stack_push (&self->roots, *slot);
}

static void
pin_root (PetriRootVisitor *visitor, PetriRef *slot)
{
  increment (&((RootCounter *) visitor)->lxr->old, *slot | PIN);
}

static inline void
count_slot (PetriRef *slot, gpointer old)
{
  if (*slot != PETRI_NULL)
    increment (old, *slot);
}

static void
count_object (PetriRef ref, PetriObject *object, gpointer data)
{
  Lxr *self = data;
  const PetriHost *host = self->plan.host;
  gsize size = petri_object_get_size (host->shapes, object);

  petri_object_foreach_slot (host->shapes, object, count_slot, &self->old);
  if ((gsize) object % PETRI_BLOCK_SIZE + size > PETRI_BLOCK_SIZE)
    lxr_note_extent (&self->old, object, size, TRUE);
  if (!(host->shapes->shapes[petri_object_get_class_id (object)].flags & PETRI_SHAPE_STRENGTH_MASK))
    return;

  PetriRef referent = *petri_reference_get_referent (host, object);
  increment (&self->old, ref | PIN);
  if (referent != PETRI_NULL)
    increment (&self->old, referent | PIN);
}

static void
count_everything (Lxr *self, PetriRange objects)
{
  const PetriHost *host = self->plan.host;

  reset_stack (&self->roots);
  host->visit_roots (PETRI_ROOTS_THREADS, &(RootCounter){ { count_thread_root }, self }.visitor);
  host->visit_roots (PETRI_ROOTS_ALL & ~PETRI_ROOTS_THREADS,
                     &(RootCounter){ { pin_root }, self }.visitor);
  petri_range_walk (objects, host->shapes, count_object, self);
  host->count_work (petri_range_get_size (objects) / 2);
}

/* The first @count blocks are now full, and no other holds anything. */
static void
reset_blocks (OldSpace *self, gsize count)
{
  petri_metadata_set_range (&self->counts, get_block_range (self, 0, self->high_water), 0);
  lxr_set_old_capacity (self, MAX (self->capacity, count));
  for (gsize i = 0; i < MAX (self->high_water, count); i++)
    {
      lxr_set_block_state (self, i, i < count ? BLOCK_FULL : BLOCK_FREE);
      self->blocks[i] = (Block){ 0 };
    }
  self->small = self->medium = self->large = self->huge = (Cursor){ 0 };
  self->high_water = count;
  self->untouched = MAX (self->untouched, count);
}

void
lxr_collect_full (Lxr *self, PetriCollection *collection)
{
  const PetriHost *host = self->plan.host;
  OldSpace *old = &self->old;
  PetriRange young = self->nursery.extent;
  PetriCompactedRange ranges[] = {
    { old->start, get_block_range (old, 0, old->high_water).end, young.start },
    { young.start, young.start + self->nursery.used, young.end },
  };

  lxr_take_over (self);
  lxr_gather_logs (self);
  lxr_drop_batches (self);
  lxr_abandon_cycle (self);
  petri_compactor_collect (&self->compactor, ranges, G_N_ELEMENTS (ranges), collection->clear_soft);
  collection->pause->copied_bytes = self->compactor.moved_bytes;
  collection->pause->promoted_bytes = self->compactor.later_bytes;

  gint64 time = host->now ();
  gsize live = (gsize) (ranges[0].top - old->start);
  gsize used = petri_align_up (live, PETRI_BLOCK_SIZE);
  gsize needed = petri_align_up (collection->needed, PETRI_BLOCK_SIZE) + SMALLEST_NURSERY;

  reset_blocks (old, used / PETRI_BLOCK_SIZE);
  count_everything (self, (PetriRange){ old->start, ranges[0].top });
  petri_report_phase (host, "Count references", &time);

  lxr_resize (self,
              petri_choose_capacity (lxr_get_heap_size (self), used, 2 * needed, host->initial_size,
                                     host->maximum_size),
              used + (used + needed < host->maximum_size ? needed : 0));
  self->counting.unswept_bytes = self->counting.unswept_large_bytes = self->counting.backed = 0;
  self->counting.is_sweeping = FALSE;
  self->is_exhausted = FALSE;
  self->policy.highest_level = 0;
  self->policy.least_nursery =
      MIN (self->policy.least_nursery, MAX (old->available / 2, SMALLEST_NURSERY));
  lxr_reset_nursery (self, collection->needed);
  petri_background_resume (&self->background, FALSE);
}
