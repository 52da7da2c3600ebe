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
update_object (Cursor *cursor, PetriGatherer *gatherer, PetriObject *object)
{
  PetriShape shape = gatherer->host->shapes->shapes[petri_object_get_class_id (object)];
  gsize size = petri_shape_get_size (shape, petri_peek_length (object));

  if (G_LIKELY (size <= STRIDE) || !(shape.flags & PETRI_SHAPE_REFERENCE_ARRAY))
    petri_gather_object (gatherer, object, shape, update_gathered);
  else
    {
      cursor->elements = petri_object_get_elements (object);
      cursor->element_count = (gsize) petri_object_get_length (object);
    }
  return size;
}

/* The marks lead to the objects that were there when marking began, and through the old copies to
 * the new ones. Only the last that starts in a stride can be longer than one. */
PETRI_TEMPLATE void
update_marked (Shenandoah *self, Cursor *cursor, PetriGatherer *gatherer, PetriRange stride)
{
  PetriRef refs[STRIDE_CAPACITY];
  guint count = shenandoah_list_marked (self, stride, refs);

  if (is_in_cset (self, petri_address_get_ref (stride.start)))
    for (guint i = 0; i < count; i++)
      {
        __builtin_prefetch (petri_direct_ref_get_object (refs[i + LOOK_AHEAD]));
        refs[i] = shenandoah_resolve (self, refs[i]);
      }
  for (guint i = 0; i < count; i++)
    {
      __builtin_prefetch (petri_direct_ref_get_object (refs[i + LOOK_AHEAD]));
      update_object (cursor, gatherer, petri_direct_ref_get_object (refs[i]));
    }
  cursor->next = stride.end;
}

/* Later objects have no marks, and lie side by side. */
PETRI_TEMPLATE void
update_unmarked (Cursor *cursor, PetriGatherer *gatherer, PetriRange stride)
{
  while (stride.start < stride.end)
    {
      __builtin_prefetch (stride.start + PREFETCH_DISTANCE);
      stride.start += update_object (cursor, gatherer, (PetriObject *) stride.start);
    }
  cursor->next = stride.start;
}

PETRI_TEMPLATE void
update_stride (Shenandoah *self, Cursor *cursor, const Census *census, gboolean vectors)
{
  char *start = cursor->next;
  guint64 slots[PETRI_GATHERED_CAPACITY];
  PetriGatherer gatherer = {
    vectors, self->plan.host, petri_range_get_refs (self->evacuation.extent), self, slots, slots
  };
  gsize count = MIN (cursor->element_count, STRIDE / sizeof (PetriRef));

  if (count > 0)
    {
      petri_gather_elements (&gatherer, cursor->elements, count, update_gathered);
      cursor->elements += count;
      cursor->element_count -= count;
    }
  else if (start < census->marked.end)
    update_marked (self, cursor, &gatherer,
                   (PetriRange){ start, MIN (start + STRIDE, census->marked.end) });
  else
    update_unmarked (cursor, &gatherer,
                     (PetriRange){ start, MIN (start + STRIDE, census->watermark) });
  petri_gatherer_flush (&gatherer, update_gathered);
}

PETRI_VECTOR_CODE static void
update_stride_with_vectors (Shenandoah *self, Cursor *cursor, const Census *census)
{
  update_stride (self, cursor, census, TRUE);
}

gboolean
shenandoah_update_some (Shenandoah *self, Cursor *cursor)
{
  const Census *census = &self->cycle.census[cursor->region];

  if (cursor->next >= census->watermark && cursor->element_count == 0)
    return TRUE;
  if (self->marker.has_vectors)
    update_stride_with_vectors (self, cursor, census);
  else
    update_stride (self, cursor, census, FALSE);
  self->plan.host->count_work (STRIDE / 4);
  return FALSE;
}
