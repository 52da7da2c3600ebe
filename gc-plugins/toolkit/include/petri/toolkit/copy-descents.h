/* Copying depth first, which keeps what an object leads to beside it, and so in the cache when the
 * program comes for it.
 *
 * A single descent would wait for memory at each object. So many take turns, each with a stack and
 * buffers of its own, and one that has finished takes the next slot from the worker's stack. This
 * is slower than copy-loop.h, and worth it only where the descents are long. */
#pragma once

#include <petri/toolkit/copy-step.h>

/* One group is traced while memory answers for the other. */
#define PETRI_DESCENT_GROUP (PETRI_DESCENT_COUNT / 2)

/* Descents start afresh with each slice, so theirs is longer. */
#define PETRI_DESCENT_SLICE_LENGTH (8 * PETRI_SLICE_LENGTH)

/* In slots, on average. */
#define PETRI_SHORTEST_WORTHWHILE_DESCENT 8

/* In slices. */
#define PETRI_LONGEST_DESCENT_PENALTY 1024

typedef struct
{
  guint slots;  /* fetched */
  guint starts; /* those from the worker's stack */
} PetriDescentCounts;

/* Returns NULL if no work is left for @descent. */
PETRI_TEMPLATE PetriRef *
petri_descent_fetch (PetriCopying *self, PetriDescent *descent, PetriDescentCounts *counts)
{
  PetriWorker *worker = &self->worker->worker;

  for (;;)
    {
      gboolean has_ended = petri_stack_is_empty (&descent->stack);
      PetriStack *stack = has_ended ? &worker->stack : &descent->stack;

      /* Hides the choice from the compiler, which would make it an unpredictable branch. */
      __asm__("" : "+r"(stack));
      if (petri_stack_is_empty (stack))
        return NULL;

      guint64 entry = petri_stack_pop (stack);
      if (petri_copying_accept (self, entry))
        {
          counts->slots++;
          counts->starts += (guint) has_ended;
          return (PetriRef *) entry;
        }
    }
}

/* Returns whether enough of @group have work. */
PETRI_TEMPLATE gboolean
petri_descents_fetch (PetriCopying *self, PetriDescent *group, PetriDescentCounts *counts)
{
  guint before = counts->slots;

  for (PetriDescent *descent = group; descent < group + PETRI_DESCENT_GROUP; descent++)
    descent->slot = petri_descent_fetch (self, descent, counts);
  return counts->slots - before > PETRI_DESCENT_GROUP / 2;
}

PETRI_TEMPLATE void
petri_descents_trace (PetriCopying self, PetriDescent *group, PetriCopyProgress *progress)
{
  const PetriShape *shapes = self.copier->tracer.host->shapes->shapes;

  for (PetriDescent *descent = group; descent < group + PETRI_DESCENT_GROUP; descent++)
    if (descent->slot != NULL)
      {
        self.stack = &descent->stack;
        self.buffers = descent->buffers;
        petri_copying_load_stack (&self);
        petri_copying_trace_slot (&self, progress, shapes, g_steal_pointer (&descent->slot));
        petri_copying_save_stack (&self);
      }
}

/* Puts their work back where the tracer and thieves can see it. */
static inline void
petri_descents_stop (PetriCopyWorker *worker)
{
  for (PetriDescent *descent = worker->descents; descent < worker->descents + PETRI_DESCENT_COUNT;
       descent++)
    {
      if (descent->slot != NULL)
        petri_stack_push (&descent->stack, (guint64) g_steal_pointer (&descent->slot));
      petri_stack_move (&descent->stack, &worker->worker.stack,
                        petri_stack_get_size (&descent->stack));
    }
}

/* Short descents make the worker slower to try again. */
static inline void
petri_descents_review (PetriCopyWorker *worker, PetriDescentCounts counts)
{
  if (counts.slots >= PETRI_SHORTEST_WORTHWHILE_DESCENT * counts.starts)
    worker->descent_penalty /= 2;
  else
    worker->descent_delay = worker->descent_penalty =
        CLAMP (2 * worker->descent_penalty, 1, PETRI_LONGEST_DESCENT_PENALTY);
}

/* Whether the next slice is one for petri_copy_descents (). */
static inline gboolean
petri_descents_are_due (PetriCopyWorker *worker)
{
  if (worker->descent_delay > 0)
    {
      worker->descent_delay--;
      return FALSE;
    }
  return worker->streak < worker->patience
         && petri_stack_get_size (&worker->worker.stack) >= PETRI_DESCENT_GROUP;
}

PETRI_TEMPLATE gsize
petri_copy_descents (PetriCopying self)
{
  PetriCopyWorker *worker = self.worker;
  PetriTail tails[PETRI_DESCENT_GROUP + 1];
  PetriCopyProgress progress = { tails, worker->last_header, worker->streak };
  PetriDescentCounts counts = { 0 };
  guint first = 0;

  self.is_descending = TRUE;
  for (gboolean has_work = petri_descents_fetch (&self, worker->descents, &counts);
       has_work && counts.slots < PETRI_DESCENT_SLICE_LENGTH && progress.streak < worker->patience;
       first ^= PETRI_DESCENT_GROUP)
    {
      has_work =
          petri_descents_fetch (&self, worker->descents + (first ^ PETRI_DESCENT_GROUP), &counts);
      petri_copy_tails (tails, progress.tail);
      progress.tail = tails;
      petri_descents_trace (self, worker->descents + first, &progress);
      for (const PetriTail *tail = tails; tail < progress.tail; tail++)
        petri_prefetch_tail (*tail);
    }
  petri_copy_tails (tails, progress.tail);
  petri_descents_stop (worker);
  petri_descents_review (worker, counts);
  worker->last_header = progress.header;
  worker->streak = progress.streak;
  return (gsize) counts.slots * PETRI_TYPICAL_OBJECT_SIZE;
}
