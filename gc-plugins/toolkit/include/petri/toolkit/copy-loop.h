/* The copying loop, as a template that each collector specialises with its policy.
 *
 * Most of a copier's time goes in waiting for memory and in mispredicted branches. So slots wait in
 * a prefetch queue, and an ordinary object is sized, copied and scanned without a branch. That
 * order would scatter a tree or a list, so where objects of one class lie side by side the loop
 * follows them depth first instead, and they stay together. */
#pragma once

#include <petri/toolkit/copier.h>
#include <petri/toolkit/filter.h>

/* Objects are copied in whole blocks of this size. The excess lands in the worker's own buffer. */
#define PETRI_COPY_BLOCK 64
#define PETRI_LARGEST_INLINE_COPY 1024

/* A run starts after this many objects of one class, and ends at one that is not near the last. */
#define PETRI_RUN_THRESHOLD 8
#define PETRI_RUN_REACH (2048 / PETRI_OBJECT_ALIGNMENT)

#define PETRI_COPY_HEADROOM ((gsize) (PETRI_SLICE_LENGTH + 1) * PETRI_FILTER_WIDTH)

/* The loop's variables, which the compiler keeps in registers. */
typedef struct
{
  PetriCopyPolicy policy;
  gboolean vectors;
  gboolean shared;
  PetriCopier *copier;
  PetriCopyWorker *worker;
  const PetriShape *shapes;
  PetriRefRange condemned;
  guint64 *top; /* of the worker's stack */
  gint budget;
} PetriCopying;

PETRI_TEMPLATE void
petri_copying_save_stack (PetriCopying *self)
{
  self->worker->worker.stack.top = self->top;
}

PETRI_TEMPLATE void
petri_copying_load_stack (PetriCopying *self)
{
  petri_stack_reserve (&self->worker->worker.stack, PETRI_COPY_HEADROOM);
  self->top = self->worker->worker.stack.top;
}

PETRI_TEMPLATE gboolean
petri_copying_has_slots (const PetriCopying *self)
{
  return self->top != self->worker->worker.stack.base;
}

PETRI_TEMPLATE gboolean
petri_copying_is_condemned (const PetriCopying *self, PetriRef ref)
{
  return self->policy.by_region ? petri_copier_is_condemned (self->copier, TRUE, ref)
                                : petri_ref_range_contains (self->condemned, ref);
}

PETRI_TEMPLATE void
petri_copying_update (const PetriCopying *self, PetriRef *slot, PetriRef value)
{
  *slot = value;
  if (self->policy.note_slot != NULL)
    self->policy.note_slot (self->copier, slot, value);
}

PETRI_TEMPLATE void
petri_copying_pass_over (const PetriCopying *self, PetriRef *slot, PetriRef value)
{
  if (self->policy.by_region && self->policy.note_slot != NULL && value != PETRI_NULL)
    self->policy.note_slot (self->copier, slot, value);
}

PETRI_TEMPLATE void
petri_copy_block (char *to, const char *from)
{
  typedef char Half __attribute__ ((vector_size (PETRI_COPY_BLOCK / 2), aligned (1)));

  ((Half *) to)[0] = ((const Half *) from)[0];
  ((Half *) to)[1] = ((const Half *) from)[1];
}

PETRI_TEMPLATE void
petri_copy_blocks (char *to, const char *from, gsize size)
{
  petri_copy_block (to, from);
  if (G_LIKELY (size <= PETRI_COPY_BLOCK))
    return;
  if (size > PETRI_LARGEST_INLINE_COPY)
    memcpy (to, from, size);
  else
    for (gsize done = PETRI_COPY_BLOCK; done < size; done += PETRI_COPY_BLOCK)
      petri_copy_block (to + done, from + done);
}

/* Replaces the @header of @object with @forwarded, unless another worker came first. */
PETRI_TEMPLATE gboolean
petri_object_claim (PetriObject *object, guint64 header, guint64 forwarded, gboolean shared)
{
  if (shared)
    return __atomic_compare_exchange_n (&object->header, &header, forwarded, FALSE,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  object->header = forwarded;
  return TRUE;
}

/* Returns the copy of @object, or NULL if another worker came first. */
PETRI_TEMPLATE PetriObject *
petri_copying_evacuate (PetriCopying *self, PetriObject *object, guint64 header, gsize size)
{
  PetriCopyWorker *worker = self->worker;
  guint age = petri_header_get_age (header);
  gsize stays_young = age < worker->threshold;
  PetriCopyBuffer *buffer = &worker->buffers[PETRI_TO_OLD - stays_young];
  PetriObject *copy = (PetriObject *) buffer->cursor;
  PetriRef ref = petri_object_get_direct_ref (copy);

  if (G_UNLIKELY ((guintptr) copy + size > (guintptr) buffer->fast_limit))
    return petri_copier_evacuate_slowly (self->copier, worker, object, header, size);

  guint64 forwarded = petri_header_forwarded_to (header, ref);
  if (self->shared && !petri_object_claim (object, header, forwarded, TRUE))
    return NULL;
  buffer->cursor = (char *) copy + size;
  petri_copy_blocks ((char *) copy, (const char *) object, size);
  if (!self->shared)
    object->header = forwarded;
  copy->header = header + (stays_young << PETRI_HEADER_AGE_SHIFT);
  worker->bytes[PETRI_TO_OLD - stays_young][age] += size;
  if (self->policy.records_starts)
    petri_bitmap_set (&self->copier->starts, ref);
  return copy;
}

/* Whether an object's slots are all among its first eight words. */
PETRI_TEMPLATE gboolean
petri_shape_is_plain (PetriShape shape)
{
  return (shape.flags | shape.reference_map >> PETRI_FILTER_WIDTH) == 0;
}

PETRI_TEMPLATE void
petri_copying_scan (PetriCopying *self, const PetriObject *original, PetriObject *copy,
                    PetriShape shape)
{
  const PetriRef *values = petri_object_get_slot (original, PETRI_FIELDS_OFFSET);
  PetriRef *slots = petri_object_get_slot (copy, PETRI_FIELDS_OFFSET);
  guint mask = 0;

  if (G_UNLIKELY (!petri_shape_is_plain (shape)))
    {
      petri_copying_save_stack (self);
      petri_copier_scan_slowly (self->copier, &self->worker->worker, copy);
      petri_copying_load_stack (self);
      return;
    }

  if (!self->policy.by_region)
    mask = petri_filter_slots (values, shape.reference_map, self->condemned, self->vectors);
  else
    for (guint map = shape.reference_map; map != 0; map &= map - 1)
      {
        guint index = (guint) __builtin_ctz (map);

        if (petri_copying_is_condemned (self, values[index]))
          mask |= 1u << index;
        else
          petri_copying_pass_over (self, slots + index, values[index]);
      }
  self->top = petri_push_slots (self->top, slots, mask, self->vectors);
}

/* Goes on depth first from the top of the stack, for as long as the objects are of the class @id
 * and each lies near the @last. Here branches are predictable, and let the processor run ahead.
 * Returns how many objects it copied. */
PETRI_TEMPLATE gint
petri_copying_follow_run (PetriCopying *self, PetriClassId id, PetriShape shape, PetriRef last)
{
  gsize size = petri_shape_get_size (shape, 0);
  gint budget = self->budget;
  PetriRef *slot = NULL;
  PetriRef ref = PETRI_NULL;

  for (; self->budget > 0; self->budget--)
    {
      if (slot == NULL)
        {
          if (!petri_copying_has_slots (self) || (self->top[-1] & PETRI_COPIER_ARRAY_TAG))
            break;
          slot = (PetriRef *) *--self->top;
          ref = *slot;
        }
      if (ref - last + PETRI_RUN_REACH > 2 * PETRI_RUN_REACH
          || (self->policy.by_region && !petri_copying_is_condemned (self, ref)))
        break;

      PetriObject *object = petri_direct_ref_get_object (ref);
      guint64 header = petri_object_get_header (object);
      if (petri_header_get_class_id (header) != id || petri_header_is_evacuated (header))
        break;
      PetriObject *copy = petri_copying_evacuate (self, object, header, size);
      if (copy == NULL)
        break;
      petri_copying_update (self, slot, petri_object_get_direct_ref (copy));
      last = ref;

      /* The first condemned slot comes next, without a trip through the stack. */
      slot = NULL;
      for (guint map = shape.reference_map; map != 0;)
        {
          guint index = g_bit_storage (map) - 1;
          gsize offset = PETRI_FIELDS_OFFSET + index * sizeof (PetriRef);
          PetriRef value = *petri_object_get_slot (object, offset);

          map ^= 1u << index;
          if (!petri_copying_is_condemned (self, value))
            {
              petri_copying_pass_over (self, petri_object_get_slot (copy, offset), value);
              continue;
            }
          if (slot != NULL)
            *self->top++ = (guint64) slot;
          slot = petri_object_get_slot (copy, offset);
          ref = value;
        }
    }
  if (slot != NULL)
    *self->top++ = (guint64) slot;
  return budget - self->budget;
}

PETRI_TEMPLATE void
petri_copying_fill_queue (PetriCopying *self, PetriPrefetchQueue *queue)
{
  while (petri_prefetch_queue_has_room (queue) && petri_copying_has_slots (self))
    {
      guint64 entry = *--self->top;

      if (G_LIKELY (!(entry & PETRI_COPIER_ARRAY_TAG)))
        {
          petri_prefetch_queue_put (queue, entry,
                                    petri_direct_ref_get_object (*(PetriRef *) entry));
          continue;
        }
      petri_copying_save_stack (self);
      petri_copier_continue_array (self->copier, &self->worker->worker, entry);
      petri_copying_load_stack (self);
    }
}

PETRI_TEMPLATE gsize
petri_copy_slice (PetriTracer *tracer, PetriWorker *worker, PetriCopyPolicy policy,
                  gboolean vectors, gboolean shared)
{
  PetriCopier *copier = (PetriCopier *) tracer;
  PetriCopying self = { .policy = policy,
                        .vectors = vectors,
                        .shared = shared,
                        .copier = copier,
                        .worker = (PetriCopyWorker *) worker,
                        .shapes = tracer->host->shapes->shapes,
                        .condemned = copier->condemned,
                        .budget = PETRI_SLICE_LENGTH };
  guint64 entries[PETRI_QUEUE_DEPTH];
  PetriPrefetchQueue queue = { entries };
  PetriClassId last_id = 0;
  guint streak = 0;

  petri_copying_load_stack (&self);
  for (; self.budget > 0; self.budget--)
    {
      petri_copying_fill_queue (&self, &queue);
      if (petri_prefetch_queue_is_empty (&queue))
        break;

      PetriRef *slot = (PetriRef *) petri_prefetch_queue_get (&queue);
      PetriRef ref = *slot;
      if (policy.by_region && !petri_copying_is_condemned (&self, ref))
        {
          petri_copying_pass_over (&self, slot, ref);
          continue;
        }

      PetriObject *object = petri_direct_ref_get_object (ref);
      guint64 header = petri_object_get_header (object);
      PetriClassId id = petri_header_get_class_id (header);
      PetriShape shape = self.shapes[id];
      gsize size = petri_shape_get_size (shape, (guint32) petri_object_get_length (object));
      PetriObject *copy = petri_header_is_evacuated (header)
                              ? NULL
                              : petri_copying_evacuate (&self, object, header, size);
      if (copy == NULL)
        {
          petri_copying_update (&self, slot,
                                petri_header_get_survivor (petri_object_get_header (object), ref));
          continue;
        }
      petri_copying_update (&self, slot, petri_object_get_direct_ref (copy));
      petri_copying_scan (&self, object, copy, shape);

      streak = (streak + 1) & -(guint) (id == last_id);
      last_id = id;
      if (G_UNLIKELY (streak >= PETRI_RUN_THRESHOLD)
          && (!petri_shape_is_plain (shape) || shape.reference_map == 0
              || petri_copying_follow_run (&self, id, shape, ref) == 0))
        streak = 0;
    }
  petri_copying_save_stack (&self);
  petri_prefetch_queue_return (&queue, &worker->stack);
  return (gsize) (PETRI_SLICE_LENGTH - self.budget) * PETRI_TYPICAL_OBJECT_SIZE;
}

#define PETRI_DEFINE_COPY_SLICE(name, attributes, policy, vectors, shared) \
  attributes static gsize name (PetriTracer *tracer, PetriWorker *worker)  \
  {                                                                        \
    return petri_copy_slice (tracer, worker, policy, vectors, shared);     \
  }

/* Defines the PetriCopyLoop @name. The other arguments initialise its PetriCopyPolicy. */
#define PETRI_DEFINE_COPY_LOOP(name, ...)                                                          \
  static const PetriCopyPolicy name##_policy = { __VA_ARGS__ };                                    \
  PETRI_DEFINE_COPY_SLICE (name##_alone, __attribute__ ((flatten)), name##_policy, FALSE, FALSE)   \
  PETRI_DEFINE_COPY_SLICE (name##_shared, __attribute__ ((flatten)), name##_policy, FALSE, TRUE)   \
  PETRI_DEFINE_COPY_SLICE (name##_alone_avx2, PETRI_VECTOR_CODE, name##_policy, TRUE, FALSE)       \
  PETRI_DEFINE_COPY_SLICE (name##_shared_avx2, PETRI_VECTOR_CODE, name##_policy, TRUE, TRUE)       \
  static const PetriCopyLoop name = {                                                              \
    &name##_policy, { { name##_alone, name##_shared }, { name##_alone_avx2, name##_shared_avx2 } } \
  }
