/* Replacing the old addresses in slots, while the program may be storing into them. */
#include "shenandoah.h"

#include <petri/toolkit/gatherer.h>

#define PREFETCH_DISTANCE 2048

/* If the swap fails, a thread has stored something, and threads hold no old copies. */
static inline void
update_slot (Shenandoah *self, PetriRef *slot)
{
  PetriRef ref = __atomic_load_n (slot, __ATOMIC_RELAXED);

  if (is_in_cset (self, ref))
    __atomic_compare_exchange_n (slot, &ref, shenandoah_evacuate (self, ref), FALSE,
                                 __ATOMIC_RELEASE, __ATOMIC_RELAXED);
}

void
shenandoah_update_slots (Shenandoah *self, PetriRef *slots, gsize count)
{
  for (gsize i = 0; i < count; i++)
    update_slot (self, &slots[i]);
}

/* Each swap waits for all earlier loads, so the old headers are asked for together first. */
static void
update_gathered (guint64 *first, const guint64 *end, gpointer self)
{
  guint64 *stale_end = first;

  for (const guint64 *slot = first; slot < end; slot++)
    {
      *stale_end = *slot;
      stale_end += is_in_cset (self, __atomic_load_n ((PetriRef *) *slot, __ATOMIC_RELAXED));
    }
  for (const guint64 *slot = first; slot < stale_end; slot++)
    __builtin_prefetch (
        petri_direct_ref_get_object (__atomic_load_n ((PetriRef *) *slot, __ATOMIC_RELAXED)));
  for (const guint64 *slot = first; slot < stale_end; slot++)
    update_slot (self, (PetriRef *) *slot);
}

/* Returns the object's size. A long array is left for later steps. */
PETRI_TEMPLATE gsize
update_object (Cycle *cycle, PetriGatherer *gatherer, PetriObject *object)
{
  PetriShape shape = gatherer->host->shapes->shapes[petri_object_get_class_id (object)];
  gsize size = petri_shape_get_size (shape, petri_peek_length (object));

  if (G_LIKELY (size <= STRIDE) || !(shape.flags & PETRI_SHAPE_REFERENCE_ARRAY))
    petri_gather_object (gatherer, object, shape, update_gathered);
  else
    {
      cycle->elements = petri_object_get_elements (object);
      cycle->element_count = (gsize) petri_object_get_length (object);
    }
  return size;
}

/* The marks lead to the objects that were there when marking began, and through the old copies to
 * the new ones. Only the last that starts in a stride can be longer than one. */
PETRI_TEMPLATE void
update_marked (Shenandoah *self, PetriGatherer *gatherer, PetriRange stride)
{
  PetriRef refs[STRIDE_CAPACITY];
  guint count = shenandoah_list_marked (self, stride, refs);

  if (is_in_cset (self, petri_address_get_ref (stride.start)))
    for (guint i = 0; i < count; i++)
      refs[i] = shenandoah_resolve (self, refs[i]);
  for (guint i = 0; i < count; i++)
    {
      __builtin_prefetch (petri_direct_ref_get_object (refs[i + LOOK_AHEAD]));
      update_object (&self->cycle, gatherer, petri_direct_ref_get_object (refs[i]));
    }
  self->cycle.cursor = stride.end;
}

/* Later objects have no marks, and lie side by side. */
PETRI_TEMPLATE void
update_unmarked (Shenandoah *self, PetriGatherer *gatherer, PetriRange stride)
{
  while (stride.start < stride.end)
    {
      __builtin_prefetch (stride.start + PREFETCH_DISTANCE);
      stride.start += update_object (&self->cycle, gatherer, (PetriObject *) stride.start);
    }
  self->cycle.cursor = stride.start;
}

PETRI_TEMPLATE void
update_stride (Shenandoah *self, const Census *census, gboolean vectors)
{
  Cycle *cycle = &self->cycle;
  char *start = cycle->cursor;
  guint64 slots[PETRI_GATHERED_CAPACITY];
  PetriGatherer gatherer = {
    vectors, self->plan.host, petri_range_get_refs (self->evacuation.extent), self, slots, slots
  };
  gsize count = MIN (cycle->element_count, STRIDE / sizeof (PetriRef));

  if (count > 0)
    {
      petri_gather_elements (&gatherer, cycle->elements, count, update_gathered);
      cycle->elements += count;
      cycle->element_count -= count;
    }
  else if (start < census->marked.end)
    update_marked (self, &gatherer,
                   (PetriRange){ start, MIN (start + STRIDE, census->marked.end) });
  else
    update_unmarked (self, &gatherer,
                     (PetriRange){ start, MIN (start + STRIDE, census->watermark) });
  petri_gatherer_flush (&gatherer, update_gathered);
}

PETRI_VECTOR_CODE static void
update_stride_with_vectors (Shenandoah *self, const Census *census)
{
  update_stride (self, census, TRUE);
}

gboolean
shenandoah_update_some (Shenandoah *self)
{
  Cycle *cycle = &self->cycle;
  const Census *census = &cycle->census[cycle->region];

  if (cycle->cursor >= census->watermark && cycle->element_count == 0)
    return TRUE;
  if (self->marker.has_vectors)
    update_stride_with_vectors (self, census);
  else
    update_stride (self, census, FALSE);
  self->plan.host->count_work (STRIDE / 4);
  return FALSE;
}
