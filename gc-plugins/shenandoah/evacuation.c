/* Moving objects while the program runs.
 *
 * Any thread may copy an object of the collection set. Nobody writes to the old copy meanwhile, so
 * racing threads make equal copies, and the one whose compare-and-swap puts its address in the old
 * header wins. A thread that finds no room races to pin the object where it is instead. */
#include "shenandoah.h"

#include <string.h>

/* In the header of an object that stays in the collection set. */
#define PINNED (G_GUINT64_CONSTANT (1) << PETRI_HEADER_COLLECTOR_SHIFT)

static guint64
load_header (const PetriObject *object)
{
  return __atomic_load_n (&object->header, __ATOMIC_ACQUIRE);
}

static PetriRef
follow (PetriRef ref, guint64 header)
{
  return header & PETRI_HEADER_FORWARDED ? petri_header_get_forwardee (header) : ref;
}

PetriRef
shenandoah_resolve (const Shenandoah *self, PetriRef ref)
{
  return is_in_cset (self, ref) ? follow (ref, load_header (petri_direct_ref_get_object (ref)))
                                : ref;
}

/* Returns the header that the race has left. */
static guint64
copy_or_pin (Shenandoah *self, PetriObject *object, guint64 header)
{
  gsize size = petri_object_get_size (self->plan.host->shapes, object);
  PetriObject *copy = (PetriObject *) petri_region_source_take (&self->target, size, size).start;
  guint64 claimed = header | PINNED;

  if (copy != NULL)
    {
      copy->header = header;
      memcpy (copy + 1, object + 1, size - sizeof *object);
      claimed = petri_header_forwarded_to (header, petri_object_get_direct_ref (copy));
    }
  if (!__atomic_compare_exchange_n (&object->header, &header, claimed, FALSE, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
    {
      if (copy != NULL)
        petri_write_filler (copy, size);
      return header;
    }
  if (copy == NULL)
    {
      gsize index = (gsize) (petri_regions_find (&self->regions, object) - self->regions.all);

      g_atomic_int_set (&self->cycle.census[index].has_pinned, TRUE);
      self->evacuation.pinned_bytes += size;
    }
  return claimed;
}

PetriRef
shenandoah_evacuate (Shenandoah *self, PetriRef ref)
{
  PetriObject *object = petri_direct_ref_get_object (ref);
  guint64 header = load_header (object);

  while (!(header & (PETRI_HEADER_FORWARDED | PINNED)))
    header = copy_or_pin (self, object, header);
  return follow (ref, header);
}

guint
shenandoah_list_marked (const Shenandoah *self, PetriRange stride, PetriRef *refs)
{
  guint count = 0;

  for (PetriRef first = petri_address_get_ref (stride.start);
       first < petri_address_get_ref (stride.end); first += PETRI_BITMAP_WORD_BITS)
    for (guint64 bits = *petri_bitmap_get_word (&self->marker.reached, first); bits != 0;
         bits &= bits - 1)
      refs[count++] = first + (PetriRef) __builtin_ctzll (bits);
  memset (refs + count, 0, LOOK_AHEAD * sizeof *refs);
  return count;
}

gboolean
shenandoah_evacuate_some (Shenandoah *self)
{
  Cycle *cycle = &self->cycle;
  PetriRange rest = { cycle->cursor, cycle->census[cycle->region].marked.end };
  PetriRef refs[STRIDE_CAPACITY];

  if (!is_in_cset (self, petri_address_get_ref (cycle->cursor)))
    return TRUE;

  PetriRange stride = { rest.start, MIN (rest.start + STRIDE, rest.end) };
  guint count = shenandoah_list_marked (self, stride, refs);
  for (guint i = 0; i < count; i++)
    {
      petri_prefetch_object (petri_direct_ref_get_object (refs[i + LOOK_AHEAD]), TRUE);
      shenandoah_evacuate (self, refs[i]);
    }
  self->plan.host->count_work ((gsize) count * PETRI_TYPICAL_OBJECT_SIZE);
  cycle->cursor = stride.end;
  return stride.end == rest.end;
}

static void
unpin_each (PetriRef ref, PetriObject *object, gpointer shapes)
{
  if (load_header (object) & PETRI_HEADER_FORWARDED)
    petri_write_filler (object, petri_object_get_size (shapes, object));
  else
    __atomic_fetch_and (&object->header, ~PINNED, __ATOMIC_RELAXED);
}

void
shenandoah_unpin (Shenandoah *self, PetriRange marked)
{
  petri_bitmap_walk (&self->marker.reached, marked, unpin_each, (gpointer) self->plan.host->shapes);
}
