/* The old generation's free lists, and the sweep that fills them. Objects are found by the bitmap
 * of starts, so neither a dead object nor a hole is ever read or written. */
#include "cms.h"

#define SMALLEST_HOLE 64
#define SWEEP_STRIDE (256 * PETRI_KB)

static void
add_hole (PetriFreeSpace *self, PetriRange hole)
{
  g_mutex_lock (&self->lock);
  petri_holes_add (&self->holes, hole);
  g_mutex_unlock (&self->lock);
}

/* Copying is fastest into long ranges, so short holes come last; by then many have merged. */
static PetriRange
find_range (PetriFreeSpace *self, gsize minimum, gsize wanted)
{
  PetriSpace *old = &self->heap->old;
  PetriRange range = petri_holes_take_small (&self->holes, wanted);

  if (range.start == NULL && petri_space_get_used (old) + wanted <= self->heap->old_capacity)
    range = old->buffers.take (&old->buffers, minimum, wanted);
  if (range.start == NULL)
    range = petri_holes_take_large (&self->holes, minimum);
  if (range.start == NULL)
    range = old->buffers.take (&old->buffers, minimum, wanted);
  if (range.start == NULL)
    range = petri_holes_search (&self->holes, minimum);
  return range;
}

static PetriRange
take_range (PetriFreeSpace *self, gsize minimum, gsize wanted)
{
  wanted = MAX (minimum, wanted);
  g_mutex_lock (&self->lock);
  PetriRange range = find_range (self, minimum, wanted);
  if (petri_range_get_size (range) > wanted)
    {
      petri_holes_add (&self->holes, (PetriRange){ range.start + wanted, range.end });
      range.end = range.start + wanted;
    }
  g_mutex_unlock (&self->lock);
  return range;
}

static PetriRange
take_zeroed (PetriRangeSource *source, gsize minimum, gsize wanted)
{
  PetriFreeSpace *self = (PetriFreeSpace *) ((char *) source - offsetof (PetriFreeSpace, source));
  PetriRange range = take_range (self, minimum, wanted);

  if (range.start != NULL)
    memset (range.start, 0, petri_range_get_size (range));
  return range;
}

gpointer
petri_free_space_allocate (PetriFreeSpace *self, gsize size)
{
  if (self->allocator == NULL)
    return take_zeroed (&self->source, size, size).start;

  g_mutex_lock (&self->allocator_lock);
  gpointer memory = self->allocator->allocate (self->allocator, &self->stand_in, size);
  g_mutex_unlock (&self->allocator_lock);
  return memory;
}

static PetriRange
take_buffer (PetriBufferSource *buffers, gsize minimum, gsize wanted)
{
  PetriFreeSpace *self = (PetriFreeSpace *) buffers;

  if (self->allocator == NULL)
    return take_range (self, minimum, wanted);

  char *memory = petri_free_space_allocate (self, minimum);
  return (PetriRange){ memory, memory != NULL ? memory + minimum : NULL };
}

static void
give_back_buffer (PetriBufferSource *buffers, PetriRange buffer, char *top)
{
  if (buffer.end - top >= SMALLEST_HOLE)
    add_hole ((PetriFreeSpace *) buffers, (PetriRange){ top, buffer.end });
}

gsize
petri_free_space_get_used (const PetriFreeSpace *self)
{
  gsize free_bytes = __atomic_load_n (&self->holes.bytes, __ATOMIC_RELAXED) + self->unfound_bytes;
  gsize extent = petri_space_get_used (&self->heap->old);

  return extent - MIN (free_bytes, extent);
}

/* Sweeping. */

void
petri_free_space_reset (PetriFreeSpace *self)
{
  PetriAllocator *allocator = self->allocator;

  if (allocator != NULL && allocator->retire_mutator != NULL)
    allocator->retire_mutator (allocator, &self->stand_in);
  if (allocator != NULL && allocator->retire != NULL)
    allocator->retire (allocator);
  petri_holes_reset (&self->holes);
  self->unswept = (PetriRange){ 0 };
  self->open_hole = NULL;
  self->unfound_bytes = 0;
}

/* The old holes are unmarked like the dead, so the sweep finds them again, merged with those. Until
 * then nothing is placed in them, which is why a new object needs no mark. */
void
petri_free_space_start_sweep (PetriFreeSpace *self)
{
  gsize listed = self->holes.bytes;

  petri_free_space_reset (self);
  self->unfound_bytes = listed;
  self->unswept = petri_space_get_objects (&self->heap->old);
}

/* Takes the lock held. */
static void
list_gaps (PetriFreeSpace *self, PetriRange rest)
{
  const PetriBitmap *marks = &self->heap->marker.marks;

  while (rest.start < rest.end)
    {
      if (self->open_hole == NULL)
        self->open_hole = rest.start = petri_bitmap_find (marks, rest, FALSE);
      rest.start = petri_bitmap_find (marks, rest, TRUE);
      if (rest.start == rest.end && rest.end < self->unswept.end)
        return;
      petri_holes_add (&self->holes,
                       (PetriRange){ g_steal_pointer (&self->open_hole), rest.start });
    }
}

gboolean
petri_free_space_sweep_some (PetriFreeSpace *self)
{
  PetriGenerational *heap = self->heap;
  PetriRange stride = { self->unswept.start,
                        MIN (self->unswept.start + SWEEP_STRIDE, self->unswept.end) };

  petri_bitmap_intersect (&heap->young.copier.starts, &heap->marker.marks, stride);

  g_mutex_lock (&self->lock);
  gsize before = self->holes.bytes;
  list_gaps (self, stride);
  self->unswept.start = stride.end;
  self->unfound_bytes -= stride.end < self->unswept.end
                             ? MIN (self->holes.bytes - before, self->unfound_bytes)
                             : self->unfound_bytes;
  g_mutex_unlock (&self->lock);

  petri_marker_unmark (&heap->marker, stride);
  heap->plan.host->count_work (SWEEP_STRIDE / 2);
  return stride.end < self->unswept.end;
}

gboolean
petri_free_space_init (PetriFreeSpace *self, PetriGenerational *heap, GError **error)
{
  const PetriHost *host = heap->plan.host;
  const char *allocator_name = host->settings->get_text ("cms.old-allocator");

  *self = (PetriFreeSpace){ .buffers = { take_buffer, give_back_buffer },
                            .source = { take_zeroed, heap->old_capacity / 4 },
                            .heap = heap,
                            .holes.smallest = SMALLEST_HOLE };
  g_mutex_init (&self->lock);
  g_mutex_init (&self->allocator_lock);
  if (allocator_name != NULL)
    self->allocator = host->create_allocator (allocator_name, &self->source, error);
  return allocator_name == NULL || self->allocator != NULL;
}

void
petri_free_space_clear (PetriFreeSpace *self)
{
  if (self->allocator != NULL)
    self->allocator->destroy (self->allocator);
  petri_holes_clear (&self->holes);
  g_mutex_clear (&self->allocator_lock);
  g_mutex_clear (&self->lock);
}
