/* A Java thread, as collectors and allocators see it. */
#pragma once

#include <petri/object.h>

#define PETRI_MUTATOR_WORDS 8

typedef struct
{
  /* The thread's own allocation buffer, zeroed; both NULL when it has none. */
  char *cursor;
  char *limit;

  /* The collector's: barrier statements can name them. Zero when the thread attaches. */
  guintptr words[PETRI_MUTATOR_WORDS];

  /* The allocator's. */
  guintptr allocator_words[2];

  /* Bytes that this thread has been given, its whole present buffer included. Whoever hands out
   * memory adds to it, and takes the unused rest of a buffer off again. */
  guint64 given_bytes;
} PetriMutator;

static inline guint64
petri_mutator_get_allocated_bytes (const PetriMutator *self)
{
  return self->given_bytes - (guint64) (self->limit - self->cursor);
}
