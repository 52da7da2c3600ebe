/* What the copying loops, in copy-loop.h, copy-run.h and copy-descents.h, are made of. */
#pragma once

#include <petri/toolkit/copier.h>
#include <petri/toolkit/filter.h>

/* Objects are copied in whole blocks of this size. The excess lands in the worker's own buffer. */
#define PETRI_COPY_BLOCK 64
#define PETRI_DESTINATION_PREFETCH_DISTANCE 1024

/* The most slots that a loop pushes by itself for one object. */
#define PETRI_MOST_INLINE_SLOTS (2 * PETRI_FILTER_WIDTH)

#define PETRI_COPY_HEADROOM \
  ((gsize) (PETRI_SLICE_LENGTH + 2 * PETRI_BATCH_LENGTH) * PETRI_MOST_INLINE_SLOTS)

/* The loop's variables, which the compiler keeps in registers. */
typedef struct
{
  PetriCopyPolicy policy;
  gboolean vectors;
  gboolean shared;
  PetriCopier *copier;
  PetriCopyWorker *worker;
  PetriRefRange condemned;
  PetriStack *stack;        /* the worker's, or a descent's */
  PetriCopyBuffer *buffers; /* likewise */
  gboolean is_descending;
  guint64 *top; /* of that stack */
} PetriCopying;

PETRI_TEMPLATE void
petri_copying_save_stack (PetriCopying *self)
{
  self->stack->top = self->top;
}

PETRI_TEMPLATE void
petri_copying_load_stack (PetriCopying *self)
{
  petri_stack_reserve (self->stack,
                       self->is_descending ? PETRI_MOST_INLINE_SLOTS : PETRI_COPY_HEADROOM);
  self->top = self->stack->top;
}

PETRI_TEMPLATE gboolean
petri_copying_has_slots (const PetriCopying *self)
{
  return self->top != self->stack->base;
}

PETRI_TEMPLATE void
petri_copying_update (const PetriCopying *self, PetriRef *slot, PetriRef value)
{
  *slot = value;
  /* Another worker may have made the copy, in a region whose role it has only just set. */
  if (self->shared && self->policy.by_region)
    __atomic_thread_fence (__ATOMIC_ACQUIRE);
  if (self->policy.note_slot != NULL)
    self->policy.note_slot (self->copier, slot, value);
}

/* When copying by region, the range is only a first sieve: this is the second. */
PETRI_TEMPLATE gboolean
petri_copying_passes_over (const PetriCopying *self, PetriRef *slot, PetriRef value)
{
  if (!self->policy.by_region || petri_copier_is_condemned (self->copier, TRUE, value))
    return FALSE;
  if (self->policy.note_slot != NULL && value != PETRI_NULL)
    self->policy.note_slot (self->copier, slot, value);
  return TRUE;
}

PETRI_TEMPLATE PetriCopying
petri_copying_start (PetriCopyWorker *worker, PetriCopier *copier, PetriCopyPolicy policy,
                     gboolean vectors, gboolean shared)
{
  PetriCopying self = {
    policy,         vectors, shared, copier, worker, copier->condemned, &worker->worker.stack,
    worker->buffers
  };

  petri_copying_load_stack (&self);
  return self;
}

PETRI_TEMPLATE void
petri_copy_half_block (char *to, const char *from)
{
  typedef char Half __attribute__ ((vector_size (PETRI_COPY_BLOCK / 2), aligned (1)));

  *(Half *) to = *(const Half *) from;
}

PETRI_TEMPLATE void
petri_copy_block (char *to, const char *from)
{
  petri_copy_half_block (to, from);
  petri_copy_half_block (to + PETRI_COPY_BLOCK / 2, from + PETRI_COPY_BLOCK / 2);
}

/* Replaces the @header of @object with @forwarded, unless another worker came first. This
 * publishes where the copy lies, and not its contents: only the winner may read those. */
PETRI_TEMPLATE gboolean
petri_object_claim (PetriObject *object, guint64 header, guint64 forwarded, gboolean shared)
{
  if (shared)
    return __atomic_compare_exchange_n (&object->header, &header, forwarded, FALSE,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED);
  object->header = forwarded;
  return TRUE;
}
