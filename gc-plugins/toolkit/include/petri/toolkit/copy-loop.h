/* The copying loop, as a template that each collector specialises with its policy.
 *
 * Most of a copier's time goes in waiting for memory. So slots are taken off the stack a batch
 * ahead of their use, to be prefetched. That order scatters objects which the program will use
 * together, so the loop hands a tree or a list to copy-run.h, and other deep structures to
 * copy-descents.h. */
#pragma once

#include <petri/toolkit/copy-descents.h>
#include <petri/toolkit/copy-run.h>

#define PETRI_LONGEST_PATIENCE 1024

PETRI_TEMPLATE void
petri_copying_fetch_batch (PetriCopying *self, PetriBatch *batch)
{
  guint length = 0;

  while (length < PETRI_BATCH_LENGTH && petri_copying_has_slots (self))
    {
      guint64 entry = *--self->top;

      if (petri_copying_accept (self, entry))
        batch->entries[length++] = entry;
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

      petri_copy_tails (tails, progress.tail);
      progress.tail = tails;
      for (const guint64 *entry = batch->entries, *end = entry + batch->length; entry < end;
           entry++)
        petri_copying_trace_slot (&self, &progress, shapes, (PetriRef *) *entry);
      for (const PetriTail *tail = tails; tail < progress.tail; tail++)
        petri_prefetch_tail (*tail);
      budget -= (gint) batch->length;
    }
  petri_copy_tails (tails, progress.tail);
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
  attributes __attribute__ ((noinline)) static gsize name##_descents (PetriCopyWorker *worker,     \
                                                                      PetriCopier *copier)         \
  {                                                                                                \
    return petri_copy_descents (petri_copying_start (worker, copier, policy, vectors, shared));    \
  }                                                                                                \
  attributes static gsize name (PetriTracer *tracer, PetriWorker *worker)                          \
  {                                                                                                \
    if ((policy).descends && petri_descents_are_due ((PetriCopyWorker *) worker))                  \
      return name##_descents ((PetriCopyWorker *) worker, (PetriCopier *) tracer);                 \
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
