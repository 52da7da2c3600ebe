/* Copying one object of any class. An ordinary one is sized, copied and scanned without a branch.
 */
#pragma once

#include <petri/toolkit/copying.h>

#define PETRI_LARGEST_INLINE_COPY 1024

/* An array of numbers of which only the first block has been copied. */
typedef struct
{
  char *to;
  const char *from;
  gsize size;
} PetriTail;

typedef struct
{
  PetriTail *tail; /* the next free one */
  guint64 header;  /* of the last object copied */
  guint streak;    /* how many before it had its class */
} PetriCopyProgress;

/* Copies what follows the first block, and nothing beyond the end. */
PETRI_TEMPLATE void
petri_copy_tail (PetriTail tail)
{
  gsize last = tail.size - PETRI_COPY_BLOCK;

  if (tail.size > PETRI_LARGEST_INLINE_COPY)
    {
      memcpy (tail.to + PETRI_COPY_BLOCK, tail.from + PETRI_COPY_BLOCK, last);
      return;
    }
  for (gsize done = PETRI_COPY_BLOCK; done < last; done += PETRI_COPY_BLOCK)
    petri_copy_block (tail.to + done, tail.from + done);
  petri_copy_block (tail.to + last, tail.from + last);
}

PETRI_TEMPLATE void
petri_prefetch_tail (PetriTail tail)
{
#pragma GCC unroll 4
  for (gsize line = 2; line < 6; line++)
    __builtin_prefetch (tail.from + MIN (line * PETRI_COPY_BLOCK, tail.size - 1));
}

/* Descents fill many buffers at once, and the next one to be taken lies beyond them all. */
PETRI_TEMPLATE void
petri_copying_prefetch_destination (const PetriCopying *self, const char *copy)
{
  const char *ahead = copy
                      + (self->is_descending ? (PETRI_DESCENT_COUNT + 4) * PETRI_DESCENT_BUFFER_SIZE
                                             : PETRI_DESTINATION_PREFETCH_DISTANCE);

  if (self->is_descending)
    __builtin_prefetch (copy + (gsize) 2 * PETRI_COPY_BLOCK, 1);
  __builtin_prefetch (ahead, 1);
  __builtin_prefetch (ahead + PETRI_COPY_BLOCK, 1);
}

/* Returns the copy of @object's first block, or NULL if another worker came first. */
PETRI_TEMPLATE PetriObject *
petri_copying_evacuate (PetriCopying *self, PetriObject *object, guint64 header, gsize *size)
{
  PetriCopyWorker *worker = self->worker;
  guint age = petri_header_get_age (header);
  gsize stays_young = age < worker->threshold;
  PetriCopyBuffer *buffer = &self->buffers[PETRI_TO_OLD - stays_young];
  PetriObject *copy = (PetriObject *) buffer->cursor;
  PetriRef ref = petri_object_get_direct_ref (copy);

  if (G_UNLIKELY ((guintptr) copy + *size > (guintptr) buffer->fast_limit))
    {
      copy =
          petri_copier_evacuate_slowly (self->copier, worker, self->buffers, object, header, *size);
      *size = 0; /* nothing is left to copy */
      return copy;
    }

  /* An atomic operation waits for all earlier stores, so those had better hit the cache. */
  if (self->shared
      && !petri_object_claim (object, header, petri_header_forwarded_to (header, ref), TRUE))
    return NULL;
  petri_copying_prefetch_destination (self, (char *) copy);
  petri_copy_block ((char *) copy, (const char *) object);
  if (!self->shared)
    object->header = petri_header_forwarded_to (header, ref);
  buffer->cursor = (char *) copy + *size;
  copy->header = header + (stays_young << PETRI_HEADER_AGE_SHIFT);
  worker->bytes[PETRI_TO_OLD - stays_young][age] += *size;
  petri_copier_count_if_old (self->copier, worker, self->policy.by_region,
                             petri_object_get_direct_ref (object), *size);
  if (self->policy.records_starts)
    petri_bitmap_set (&self->copier->starts, ref);
  return copy;
}

/* Pushes the condemned among the eight slots at @offset that are in @map. It reads the original,
 * since reading the copy would wait for the stores that made it. */
PETRI_TEMPLATE void
petri_copying_scan_group (PetriCopying *self, PetriTail object, gsize offset, guint map)
{
  guint mask = petri_filter_slots ((const PetriRef *) (object.from + offset), map, self->condemned,
                                   self->vectors);

  self->top = petri_push_slots (self->top, (PetriRef *) (object.to + offset), mask, self->vectors);
}

/* Short arrays and objects of up to sixteen words, which are still common, need no call. */
PETRI_TEMPLATE void
petri_copying_scan_unusual (PetriCopying *self, PetriTail object, PetriShape shape)
{
  gboolean is_array = shape.flags == PETRI_SHAPE_REFERENCE_ARRAY;
  guint32 length = MIN (petri_peek_length ((const PetriObject *) object.from), 31);
  guint map = is_array ? (1u << length) - 1 : shape.reference_map;
  gsize offset = is_array ? PETRI_ARRAY_ELEMENTS_OFFSET : PETRI_FIELDS_OFFSET;

  if ((shape.flags & ~PETRI_SHAPE_REFERENCE_ARRAY) == 0 && map >> PETRI_MOST_INLINE_SLOTS == 0)
    {
      guint rest = map >> PETRI_FILTER_WIDTH;

      /* An empty second group is not read where it lies, which might miss the cache. */
      petri_copying_scan_group (
          self, object, offset + (rest != 0) * sizeof (PetriRef) * PETRI_FILTER_WIDTH, rest);
      petri_copying_scan_group (self, object, offset, map & 0xff);
      return;
    }
  petri_copying_save_stack (self);
  petri_copier_scan_slowly (self->copier, &self->worker->worker, self->stack,
                            (PetriObject *) object.to);
  petri_copying_load_stack (self);
}

/* Finishes the @copy of @object, or leaves its tail for later, and pushes its condemned slots. */
PETRI_TEMPLATE void
petri_copying_scan (PetriCopying *self, PetriCopyProgress *progress, PetriTail object,
                    PetriShape shape)
{
  guint is_long = object.size > PETRI_COPY_BLOCK;

  if (G_UNLIKELY (
          shape.flags
          | (shape.reference_map & (is_long ? G_MAXUINT32 : G_MAXUINT32 << PETRI_FILTER_WIDTH))))
    {
      if (is_long)
        petri_copy_tail (object);
      petri_copying_scan_unusual (self, object, shape);
      return;
    }
  *progress->tail = object;
  progress->tail += is_long;
  petri_copying_scan_group (self, object, PETRI_FIELDS_OFFSET, shape.reference_map);
}

PETRI_TEMPLATE void
petri_copy_tails (const PetriTail *first, const PetriTail *end)
{
  for (const PetriTail *tail = first; tail < end; tail++)
    petri_copy_tail (*tail);
}

/* Returns whether an @entry from a stack is a slot to trace, and then prefetches its object. The
 * rest of an array is pushed on the worker's stack. */
PETRI_TEMPLATE gboolean
petri_copying_accept (PetriCopying *self, guint64 entry)
{
  PetriRef *slot = (PetriRef *) entry;

  if (G_UNLIKELY (entry & PETRI_COPIER_ARRAY_TAG))
    {
      if (!self->is_descending)
        petri_copying_save_stack (self);
      petri_copier_continue_array (self->copier, &self->worker->worker, entry);
      if (!self->is_descending)
        petri_copying_load_stack (self);
      return FALSE;
    }
  if (petri_copying_passes_over (self, slot, *slot))
    return FALSE;
  petri_prefetch_object (petri_direct_ref_get_object (*slot), TRUE);
  /* A descent's next object often follows this one. */
  if (self->is_descending)
    __builtin_prefetch (petri_ref_get_address (*slot) + (gsize) 2 * PETRI_COPY_BLOCK, 1);
  if (self->shared)
    __builtin_prefetch (slot, 1);
  return TRUE;
}

PETRI_TEMPLATE void
petri_copying_trace_slot (PetriCopying *self, PetriCopyProgress *progress, const PetriShape *shapes,
                          PetriRef *slot)
{
  PetriRef ref = *slot;
  PetriObject *object = petri_direct_ref_get_object (ref);

  if (petri_copying_passes_over (self, slot, ref))
    return;

  guint64 header = petri_object_get_header (object);
  PetriShape shape = shapes[petri_header_get_class_id (header)];
  gsize size = petri_shape_get_size (shape, petri_peek_length (object));
  PetriObject *copy = petri_header_is_evacuated (header)
                          ? NULL
                          : petri_copying_evacuate (self, object, header, &size);

  if (copy == NULL)
    {
      petri_copying_update (self, slot,
                            petri_header_get_survivor (petri_object_get_header (object), ref));
      return;
    }
  if (self->policy.keeps_classes)
    petri_copier_keep_class (self->copier, self->worker, petri_header_get_class_id (header));
  petri_copying_update (self, slot, petri_object_get_direct_ref (copy));
  petri_copying_scan (self, progress, (PetriTail){ (char *) copy, (const char *) object, size },
                      shape);
  progress->streak = (progress->streak + 1)
                     & -(guint) (petri_header_get_class_id (header ^ progress->header) == 0);
  progress->header = header;
}
