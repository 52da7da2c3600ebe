/* The allocator interface. An allocator carves objects out of the free ranges that a collector
 * hands it, so every allocator works under every collector. */
#pragma once

#include <petri/mutator.h>

typedef struct PetriHost PetriHost;

typedef struct
{
  char *start;
  char *end;
} PetriRange;

/* Where an allocator gets memory: the collector's side of the bargain. */
typedef struct PetriRangeSource PetriRangeSource;
struct PetriRangeSource
{
  /* Gives a zeroed range of at least @minimum bytes, near @wanted if it can; an empty range when
   * it has none. Any thread may call at any time. It never collects and holds no safepoint. */
  PetriRange (*take) (PetriRangeSource *self, gsize minimum, gsize wanted);

  /* About how many bytes it gives between two collections, to size buffers by. */
  gsize capacity;
};

/* The fast path that engines inline. When it fails they call the collector's allocate (). */
typedef enum
{
  PETRI_FAST_PATH_NONE,
  PETRI_FAST_PATH_THREAD_BUMP, /* advance the mutator's cursor, up to its limit */
  /* Read *shared_range, which holds two direct references, the cursor in its low half and the
   * limit in its high half; advance the cursor by compare-and-swap on the whole; add the size to
   * the mutator's given_bytes. */
  PETRI_FAST_PATH_SHARED_BUMP,
} PetriFastPathKind;

typedef struct
{
  PetriFastPathKind kind;
  guint64 *shared_range;
} PetriFastPath;

typedef struct
{
  guint64 taken_bytes;  /* from the source, ever */
  guint64 wasted_bytes; /* of those, plugged with fillers */
  guint64 free_bytes;   /* held now, and not yet given to a thread */
  guint64 largest_free_bytes;
} PetriAllocatorStatistics;

/* An allocator's own structure starts with this. */
typedef struct PetriAllocator PetriAllocator;
struct PetriAllocator
{
  PetriFastPath fast_path;

  /* Returns @size zeroed bytes, or NULL when the source has none. It holds no safepoint, and the
   * fast path may not have been tried. @mutator is the calling thread, or a stand-in that a
   * collector keeps for one of its own. */
  gpointer (*allocate) (PetriAllocator *self, PetriMutator *mutator, gsize size);

  /* Gives up what @mutator holds, plugging the unused rest with a filler. NULL: it holds nothing.
   */
  void (*retire_mutator) (PetriAllocator *self, PetriMutator *mutator);

  /* Gives up every shared range likewise, while nobody allocates. NULL: it has none. */
  void (*retire) (PetriAllocator *self);

  void (*get_statistics) (PetriAllocator *self, PetriAllocatorStatistics *statistics);
  void (*destroy) (PetriAllocator *self);
};

typedef struct
{
  PetriAllocator *(*create) (const PetriHost *host, PetriRangeSource *source);
} PetriAllocatorInterface;

/* The meaning of a fast path, in C. Returns NULL when it fails. */
static inline gpointer
petri_fast_path_allocate (const PetriFastPath *self, PetriMutator *mutator, gsize size)
{
  if (G_LIKELY (self->kind == PETRI_FAST_PATH_THREAD_BUMP))
    {
      char *start = mutator->cursor;
      if (G_UNLIKELY (size > (gsize) (mutator->limit - start)))
        return NULL;
      mutator->cursor = start + size;
      return start;
    }
  if (self->kind == PETRI_FAST_PATH_NONE)
    return NULL;

  gsize words = size >> PETRI_REF_SHIFT;
  guint64 range = __atomic_load_n (self->shared_range, __ATOMIC_ACQUIRE);
  do
    if (words > (range >> 32) - (PetriRef) range)
      return NULL;
  while (!__atomic_compare_exchange_n (self->shared_range, &range, range + words, TRUE,
                                       __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE));
  mutator->given_bytes += size;
  return petri_direct_ref_get_object ((PetriRef) range);
}
