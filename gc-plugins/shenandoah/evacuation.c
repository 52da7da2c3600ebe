/* Moving objects while the program runs.
 *
 * Any thread may copy an object of the collection set. Nobody writes to the old copy meanwhile, so
 * racing threads make equal copies, and the one whose compare-and-swap puts its address in the old
 * header wins. A thread that finds no room races to pin the object where it is instead. */
#include "shenandoah.h"

#include <string.h>

/* In the header of an object that stays in the collection set. */
#define PINNED (G_GUINT64_CONSTANT (1) << PETRI_HEADER_COLLECTOR_SHIFT)

/* What is left of a buffer is wasted, so they are small. */
#define BUFFERS_PER_REGION 128
#define LEAST_COPIES_PER_BUFFER 16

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

/* The collector's threads have a @buffer, and spare themselves a compare-and-swap for most copies.
 */
static inline PetriObject *
find_room (Shenandoah *self, PetriRange *buffer, gsize size)
{
  if (buffer == NULL || size > petri_range_get_size (*buffer))
    {
      gsize wanted = self->regions.region_size / BUFFERS_PER_REGION;

      if (buffer == NULL || size > wanted / LEAST_COPIES_PER_BUFFER)
        return (PetriObject *) petri_region_source_take (&self->target, size, size).start;
      petri_range_fill (*buffer);
      *buffer = petri_region_source_take (&self->target, size, wanted);
      if (buffer->start == NULL)
        return NULL;
    }
  buffer->start += size;
  return (PetriObject *) (buffer->start - size);
}

static inline gboolean
swap_header (Shenandoah *self, PetriObject *object, guint64 *header, guint64 claimed)
{
  if (G_UNLIKELY ((*header & PETRI_HEADER_LOCK_MASK) == PETRI_HEADER_INFLATED)
      && (claimed & PETRI_HEADER_FORWARDED))
    return self->plan.host->forward_inflated (object, header, claimed);
  return __atomic_compare_exchange_n (&object->header, header, claimed, FALSE, __ATOMIC_ACQ_REL,
                                      __ATOMIC_ACQUIRE);
}

/* Returns the header that the race has left. */
static guint64
copy_or_pin (Shenandoah *self, PetriRange *buffer, PetriObject *object, guint64 header)
{
  gsize size = petri_object_get_size (self->plan.host->shapes, object);
  PetriObject *copy = find_room (self, buffer, size);
  guint64 claimed = header | PINNED;

  if (copy != NULL)
    {
      copy->header = header;
      memcpy (copy + 1, object + 1, size - sizeof *object);
      claimed = petri_header_forwarded_to (header, petri_object_get_direct_ref (copy));
    }
  if (!swap_header (self, object, &header, claimed))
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

static inline PetriRef
evacuate (Shenandoah *self, PetriRange *buffer, PetriRef ref)
{
  PetriObject *object = petri_direct_ref_get_object (ref);
  guint64 header = load_header (object);

  while (!(header & (PETRI_HEADER_FORWARDED | PINNED)))
    header = copy_or_pin (self, buffer, object, header);
  return follow (ref, header);
}

PetriRef
shenandoah_evacuate (Shenandoah *self, PetriRef ref)
{
  return evacuate (self, NULL, ref);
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
shenandoah_evacuate_some (Shenandoah *self, Cursor *cursor)
{
  PetriRange rest = { cursor->next, self->cycle.census[cursor->region].marked.end };
  PetriRef refs[STRIDE_CAPACITY];

  if (!is_in_cset (self, petri_address_get_ref (cursor->next)))
    return TRUE;

  PetriRange stride = { rest.start, MIN (rest.start + STRIDE, rest.end) };
  guint count = shenandoah_list_marked (self, stride, refs);
  for (guint i = 0; i < count; i++)
    {
      petri_prefetch_object (petri_direct_ref_get_object (refs[i + LOOK_AHEAD]), TRUE);
      evacuate (self, &cursor->buffer, refs[i]);
    }
  petri_range_fill (cursor->buffer);
  self->plan.host->count_work ((gsize) count * PETRI_TYPICAL_OBJECT_SIZE);
  cursor->next = stride.end;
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
