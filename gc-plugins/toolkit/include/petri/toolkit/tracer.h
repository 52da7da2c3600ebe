/* What copying and marking share: work stacks, stealing, and knowing when all is done.
 *
 * Each worker has a private stack, and between two slices of work it puts some in its steal
 * queue, for others to take. Worker 0 starts alone and needs no atomic operations until a helper
 * has arrived, so a short pause or a long list costs no more than in a serial collector. */
#pragma once

#include <petri/toolkit/background.h>
#include <petri/toolkit/gang.h>
#include <petri/toolkit/references.h>
#include <petri/toolkit/staffing.h>

/* A slice handles at most this many entries. */
#define PETRI_SLICE_LENGTH 1024

/* What an entry counts for, in bytes of work. */
#define PETRI_TYPICAL_OBJECT_SIZE 32

/* An array is scanned this many elements at a time. */
#define PETRI_ARRAY_STRIDE 256

/* A copier's or marker's own worker starts with this. */
typedef struct
{
  PetriStack stack;
  PetriDiscovered discovered;
  guint index;
  gboolean is_shared; /* whether others may be working too, in the present slice */

  gint queue_state __attribute__ ((aligned (64)));
  PetriStack steal_queue;
} PetriWorker;

/* Further roots, such as dirty cards, that workers fetch a little at a time. */
typedef struct PetriWorkSource PetriWorkSource;
struct PetriWorkSource
{
  /* Does one helping, pushing what it finds on @worker's stack; FALSE if none was left. Several
   * workers may call at once. */
  gboolean (*produce) (PetriWorkSource *self, PetriWorker *worker);
};

typedef struct PetriTracer PetriTracer;

/* Handles one slice of @worker's stack, and returns about how many bytes of heap that was. */
typedef gsize (*PetriSliceFunc) (PetriTracer *tracer, PetriWorker *worker);

struct PetriTracer
{
  PetriLiveness liveness;
  const PetriHost *host;
  PetriGang *gang;
  guint worker_count;
  PetriWorker **workers;
  PetriSliceFunc trace_alone;
  PetriSliceFunc trace_shared;
  PetriWorkSource *source;
  gboolean has_dynamic_staffing;
  const PetriBackground *background; /* whose step this is; NULL in a pause */

  char apart[64]; /* keeps what changes off the cache line of what does not */
  guint busy_count;
  gboolean is_sharing;
  gboolean leader_is_idle;
  gboolean wants_no_help;
  guint64 helpers_bytes; /* of work that worker 0 has not counted yet */
  char apart_too[64];
  PetriStaffing staffing;
};

/* Makes one zeroed worker of @worker_size bytes for each member of @gang. */
void petri_tracer_init (PetriTracer *self, const PetriHost *host, PetriGang *gang,
                        gsize worker_size);
void petri_tracer_clear (PetriTracer *self);

/* Works until every stack is empty and @source, which may be NULL, has no more. */
void petri_tracer_drain (PetriTracer *self, PetriWorkSource *source);

/* A step of @background on @gang, which may be smaller than the tracer's own. It ends after about a
 * millisecond, or when a pause waits, and leaves what remains with worker 0. */
void petri_tracer_share_step (PetriTracer *self, PetriGang *gang,
                              const PetriBackground *background);

/* Exhausts @source without tracing anything, and leaves what it gave for a later drain. */
void petri_tracer_gather (PetriTracer *self, PetriWorkSource *source);

/* After helpers have been given work outside a drain: one of these leaves it for the next drain,
 * and the other for worker 0 alone. */
void petri_tracer_offer_all (PetriTracer *self);
void petri_tracer_take_back_all (PetriTracer *self);

/* Entries wait in a batch between a stack and the loop that uses them, so that memory has time to
 * answer, and so that the loop does not depend on what it has just pushed. */
#define PETRI_BATCH_LENGTH 32

typedef struct
{
  guint length;
  guint64 entries[PETRI_BATCH_LENGTH];
} PetriBatch;

/* The length of @object if it is an array. Else any value will do, even a word of its neighbour. */
static inline guint32
petri_peek_length (const PetriObject *object)
{
  return (guint32) petri_object_get_length (object);
}

/* Asks for the first 64 bytes of @object, whose header may be about to change. */
PETRI_TEMPLATE void
petri_prefetch_object (const PetriObject *object, gboolean will_change)
{
  if (will_change)
    __builtin_prefetch (object, 1);
  else
    __builtin_prefetch (object);
  __builtin_prefetch ((const char *) object + 63);
}

/* Puts a batch that will not be used back on @stack. */
static inline void
petri_batch_return (PetriBatch *self, PetriStack *stack)
{
  while (self->length > 0)
    petri_stack_push (stack, self->entries[--self->length]);
}
