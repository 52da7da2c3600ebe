/* The copying loop, as a template that each collector specialises with its policy.
 *
 * Most of a copier's time goes in waiting for memory and in mispredicted branches. So slots are
 * taken off the stack a batch ahead of their use, to be prefetched, and an ordinary object is
 * sized, copied and scanned without a branch. That order would scatter a tree or a list, so on
 * meeting one the loop hands over to the one in copy-run.h. */
#pragma once

#include <petri/toolkit/copy-run.h>

#define PETRI_LARGEST_INLINE_COPY 1024
#define PETRI_LONGEST_PATIENCE 1024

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

/* Returns the copy of @object's first block, or NULL if another worker came first. */
PETRI_TEMPLATE PetriObject *
petri_copying_evacuate (PetriCopying *self, PetriObject *object, guint64 header, gsize *size)
{
  PetriCopyWorker *worker = self->worker;
  guint age = petri_header_get_age (header);
  gsize stays_young = age < worker->threshold;
  PetriCopyBuffer *buffer = &worker->buffers[PETRI_TO_OLD - stays_young];
  PetriObject *copy = (PetriObject *) buffer->cursor;
  PetriRef ref = petri_object_get_direct_ref (copy);

  if (G_UNLIKELY ((guintptr) copy + *size > (guintptr) buffer->fast_limit))
    {
      copy = petri_copier_evacuate_slowly (self->copier, worker, object, header, *size);
      *size = 0; /* nothing is left to copy */
      return copy;
    }

  /* An atomic operation waits for all earlier stores, so those had better hit the cache. */
  if (self->shared
      && !petri_object_claim (object, header, petri_header_forwarded_to (header, ref), TRUE))
    return NULL;
  __builtin_prefetch ((char *) copy + PETRI_DESTINATION_PREFETCH_DISTANCE, 1);
  __builtin_prefetch ((char *) copy + PETRI_DESTINATION_PREFETCH_DISTANCE + PETRI_COPY_BLOCK, 1);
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
      petri_copying_save_stack (self);
      petri_copier_scan_slowly (self->copier, &self->worker->worker, (PetriObject *) object.to);
      petri_copying_load_stack (self);
      return;
    }
  *progress->tail = object;
  progress->tail += is_long;

  guint mask = petri_filter_slots ((const PetriRef *) (object.from + PETRI_FIELDS_OFFSET),
                                   shape.reference_map, self->condemned, self->vectors);
  self->top = petri_push_slots (self->top, (PetriRef *) (object.to + PETRI_FIELDS_OFFSET), mask,
                                self->vectors);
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

PETRI_TEMPLATE void
petri_copying_fetch_batch (PetriCopying *self, PetriBatch *batch)
{
  guint length = 0;

  while (length < PETRI_BATCH_LENGTH && petri_copying_has_slots (self))
    {
      guint64 entry = *--self->top;
      PetriRef *slot = (PetriRef *) entry;

      if (G_UNLIKELY (entry & PETRI_COPIER_ARRAY_TAG))
        {
          petri_copying_save_stack (self);
          petri_copier_continue_array (self->copier, &self->worker->worker, entry);
          petri_copying_load_stack (self);
        }
      else if (!petri_copying_passes_over (self, slot, *slot))
        {
          petri_prefetch_object (petri_direct_ref_get_object (*slot), TRUE);
          if (self->shared)
            __builtin_prefetch (slot, 1);
          batch->entries[length++] = entry;
        }
    }
  batch->length = length;
}

/* Runs that lead nowhere make the worker slower to try another. Returns the run's length. */
PETRI_TEMPLATE gint
petri_copying_try_run (PetriCopying *self, PetriCopyProgress *progress, PetriBatch *waiting,
                       PetriRunFunc follow_run)
{
  PetriCopyWorker *worker = self->worker;

  petri_copying_save_stack (self);
  petri_batch_return (waiting, &worker->worker.stack);
  gint length = follow_run (worker, self->copier, progress->header);
  petri_copying_load_stack (self);

  worker->patience = length >= PETRI_RUN_THRESHOLD
                         ? PETRI_RUN_THRESHOLD
                         : MIN (2 * worker->patience, PETRI_LONGEST_PATIENCE);
  progress->streak = length >= PETRI_RUN_THRESHOLD ? PETRI_RUN_THRESHOLD : 0;
  return length;
}

PETRI_TEMPLATE gsize
petri_copy_slice (PetriCopying self, PetriRunFunc follow_run)
{
  const PetriShape *shapes = self.copier->tracer.host->shapes->shapes;
  PetriBatch batches[2];
  PetriBatch *waiting = &batches[0];
  PetriTail tails[PETRI_BATCH_LENGTH + 1];
  PetriCopyProgress progress = { tails, self.worker->last_header, self.worker->streak };
  gint budget = PETRI_SLICE_LENGTH;

  for (waiting->length = 0; budget > 0;)
    {
      if (G_UNLIKELY (progress.streak >= self.worker->patience)
          && (budget -= petri_copying_try_run (&self, &progress, waiting, follow_run)) <= 0)
        break;

      PetriBatch *batch = waiting;
      waiting = &batches[batch == &batches[0]];
      petri_copying_fetch_batch (&self, waiting);
      if (batch->length + waiting->length == 0)
        break;

      for (const PetriTail *tail = tails; tail < progress.tail; tail++)
        petri_copy_tail (*tail);
      progress.tail = tails;
      for (const guint64 *entry = batch->entries, *end = entry + batch->length; entry < end;
           entry++)
        petri_copying_trace_slot (&self, &progress, shapes, (PetriRef *) *entry);
      for (const PetriTail *tail = tails; tail < progress.tail; tail++)
        petri_prefetch_tail (*tail);
      budget -= (gint) batch->length;
    }
  for (const PetriTail *tail = tails; tail < progress.tail; tail++)
    petri_copy_tail (*tail);
  petri_copying_save_stack (&self);
  petri_batch_return (waiting, &self.worker->worker.stack);
  self.worker->last_header = progress.header;
  self.worker->streak = progress.streak;
  return (gsize) (PETRI_SLICE_LENGTH - budget) * PETRI_TYPICAL_OBJECT_SIZE;
}

#define PETRI_DEFINE_COPY_SLICE(name, attributes, policy, vectors, shared)                         \
  attributes __attribute__ ((noinline)) static gint name##_run (                                   \
      PetriCopyWorker *worker, PetriCopier *copier, guint64 header)                                \
  {                                                                                                \
    return petri_copy_run (petri_copying_start (worker, copier, policy, vectors, shared), header); \
  }                                                                                                \
  attributes static gsize name (PetriTracer *tracer, PetriWorker *worker)                          \
  {                                                                                                \
    return petri_copy_slice (petri_copying_start ((PetriCopyWorker *) worker,                      \
                                                  (PetriCopier *) tracer, policy, vectors,         \
                                                  shared),                                         \
                             name##_run);                                                          \
  }

/* Defines the PetriCopyLoop @name. The other arguments initialise its PetriCopyPolicy. */
#define PETRI_DEFINE_COPY_LOOP(name, ...)                                                          \
  static const PetriCopyPolicy name##_policy = { __VA_ARGS__ };                                    \
  PETRI_DEFINE_COPY_SLICE (name##_alone, __attribute__ ((flatten)), name##_policy, FALSE, FALSE)   \
  PETRI_DEFINE_COPY_SLICE (name##_shared, __attribute__ ((flatten)), name##_policy, FALSE, TRUE)   \
  PETRI_DEFINE_COPY_SLICE (name##_alone_wide, PETRI_VECTOR_CODE, name##_policy, TRUE, FALSE)       \
  PETRI_DEFINE_COPY_SLICE (name##_shared_wide, PETRI_VECTOR_CODE, name##_policy, TRUE, TRUE)       \
  static const PetriCopyLoop name = {                                                              \
    &name##_policy, { { name##_alone, name##_shared }, { name##_alone_wide, name##_shared_wide } } \
  }
