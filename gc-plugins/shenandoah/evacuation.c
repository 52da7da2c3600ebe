/* Moving objects while the program runs, and updating the slots that name them.
 *
 * Any thread may copy an object of the collection set. Nobody writes to the old copy meanwhile, so
 * racing threads make equal copies, and the one whose compare-and-swap puts its address in the old
 * header wins. A thread that finds no room races to pin the object where it is instead. */
#include "shenandoah.h"

#include <string.h>

/* In the header of an object that stays in the collection set. */
#define PINNED (G_GUINT64_CONSTANT (1) << PETRI_HEADER_COLLECTOR_SHIFT)

#define PREFETCH_DISTANCE 1024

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
  PetriObject *copy = shenandoah_allocate_copy (self, size);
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

static void
evacuate_each (PetriRef ref, PetriObject *object, gpointer self)
{
  __builtin_prefetch ((char *) object + PREFETCH_DISTANCE, 1);
  shenandoah_evacuate (self, ref);
}

gboolean
shenandoah_evacuate_some (Shenandoah *self)
{
  Cycle *cycle = &self->cycle;
  PetriRange stride = { cycle->cursor, cycle->census[cycle->region].marked.end };

  if (!is_in_cset (self, petri_address_get_ref (cycle->cursor)))
    return TRUE;

  /* A step starts at a live object, so that sparse regions take few. */
  stride.start = petri_bitmap_find (&self->marker.reached, stride, TRUE);
  stride.end = cycle->cursor = MIN (stride.start + STRIDE, stride.end);
  petri_bitmap_walk (&self->marker.reached, stride, evacuate_each, self);
  self->plan.host->count_work (petri_bitmap_count_bytes (&self->marker.marks, stride));
  return cycle->cursor == cycle->census[cycle->region].marked.end;
}

/* Updating. */

/* If the swap fails, a thread has stored something, and threads hold no old copies. */
static inline void
update_slot (PetriRef *slot, gpointer self)
{
  PetriRef ref = __atomic_load_n (slot, __ATOMIC_RELAXED);

  if (G_UNLIKELY (is_in_cset (self, ref)))
    __atomic_compare_exchange_n (slot, &ref, shenandoah_evacuate (self, ref), FALSE,
                                 __ATOMIC_RELEASE, __ATOMIC_RELAXED);
}

void
shenandoah_update_slots (Shenandoah *self, PetriRef *slots, gsize count)
{
  for (gsize i = 0; i < count; i++)
    update_slot (&slots[i], self);
}

typedef struct
{
  PetriRootVisitor visitor;
  Shenandoah *collector;
} RootUpdater;

static void
update_root (PetriRootVisitor *visitor, PetriRef *slot)
{
  Shenandoah *self = ((RootUpdater *) visitor)->collector;

  if (is_in_cset (self, *slot))
    *slot = shenandoah_evacuate (self, *slot);
}

void
shenandoah_update_roots (Shenandoah *self, PetriRoots roots)
{
  self->plan.host->visit_roots (roots, &(RootUpdater){ { update_root }, self }.visitor);
}

/* A long array is left for later steps. */
static inline void
update_object (Shenandoah *self, PetriObject *object)
{
  const PetriHost *host = self->plan.host;
  guint flags = host->shapes->shapes[petri_object_get_class_id (object)].flags;

  if ((flags & PETRI_SHAPE_REFERENCE_ARRAY)
      && (gsize) petri_object_get_length (object) > STRIDE / sizeof (PetriRef))
    {
      char *elements = petri_object_get_elements (object);

      self->cycle.elements =
          (PetriRange){ elements,
                        elements + (gsize) petri_object_get_length (object) * sizeof (PetriRef) };
      return;
    }
  petri_object_foreach_slot (host->shapes, object, update_slot, self);
  if (flags & PETRI_SHAPE_STRENGTH_MASK)
    update_slot (petri_reference_get_referent (host, object), self);
}

static gboolean
has_elements_left (const Cycle *cycle)
{
  return cycle->elements.start != cycle->elements.end;
}

/* The marks lead to the older objects, and through their old copies to the new ones. The objects
 * made since marking began lie side by side above those. */
static void
update_some_objects (Shenandoah *self, const Census *census)
{
  Cycle *cycle = &self->cycle;
  char *cursor = cycle->cursor;
  char *end = MIN (cursor + STRIDE, census->watermark);
  char *marked_end = MIN (end, census->marked.end);

  while (cursor < end && !has_elements_left (cycle))
    {
      if (cursor < marked_end
          && (cursor = petri_bitmap_find (&self->marker.reached, (PetriRange){ cursor, marked_end },
                                          TRUE))
                 == marked_end)
        continue;

      PetriObject *object =
          petri_direct_ref_get_object (shenandoah_resolve (self, petri_address_get_ref (cursor)));
      __builtin_prefetch (cursor + PREFETCH_DISTANCE);
      update_object (self, object);
      cursor += petri_object_get_size (self->plan.host->shapes, object);
    }
  cycle->cursor = cursor;
}

gboolean
shenandoah_update_some (Shenandoah *self)
{
  Cycle *cycle = &self->cycle;
  const Census *census = &cycle->census[cycle->region];
  gsize size = MIN (petri_range_get_size (cycle->elements), STRIDE);

  if (size > 0)
    {
      shenandoah_update_slots (self, (PetriRef *) cycle->elements.start, size / sizeof (PetriRef));
      cycle->elements.start += size;
    }
  else if (cycle->cursor < census->watermark)
    update_some_objects (self, census);
  else
    return TRUE;
  self->plan.host->count_work (STRIDE / 4);
  return cycle->cursor >= census->watermark && !has_elements_left (cycle);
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
