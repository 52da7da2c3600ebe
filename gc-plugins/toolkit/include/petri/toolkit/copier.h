/* Copies what is reachable out of a condemned part of the heap, on one thread or several.
 *
 * A collection is begin (), visit_roots (), drain (), petri_process_references () and end (). The
 * work stacks hold addresses of slots. The loop itself is in copy-loop.h. */
#pragma once

#include <petri/toolkit/bitmap.h>
#include <petri/toolkit/space.h>
#include <petri/toolkit/tracer.h>

typedef struct PetriCopier PetriCopier;

typedef enum
{
  PETRI_TO_SURVIVOR, /* younger than the threshold; ages by one */
  PETRI_TO_OLD,
  PETRI_DESTINATION_COUNT,
} PetriDestination;

/* Told of each @slot that has been pointed at a survivor, and when copying by region also of every
 * other slot of a survivor that refers into the range. The slot may be a root, outside the heap. */
typedef void (*PetriNoteSlotFunc) (PetriCopier *copier, PetriRef *slot, PetriRef value);

/* Among .condemned_regions, one whose objects are old already: copying those is no promotion. */
#define PETRI_CONDEMNED_OLD 2

/* What a collector specialises the loop by. */
typedef struct
{
  gboolean by_region;      /* the condemned are named by a table, and not by a range */
  gboolean records_starts; /* .starts gets each old copy's first word, and may get the others' */
  gboolean records_all_starts; /* with that: it surely gets the others' too */
  gboolean keeps_classes; /* each copy keeps its class, for a collector that condemns everything */
  PetriNoteSlotFunc note_slot; /* NULL for none */
  gboolean descends; /* may spend a few percent more room, to keep related objects together */
} PetriCopyPolicy;

/* Made by PETRI_DEFINE_COPY_LOOP (). */
typedef struct
{
  const PetriCopyPolicy *policy;
  PetriSliceFunc slices[2][2]; /* by whether it uses vectors, and whether others work too */
} PetriCopyLoop;

typedef struct
{
  char *cursor;
  char *fast_limit; /* an object that would end beyond it takes the slow path */
  PetriRange range;
} PetriCopyBuffer;

#define PETRI_DESCENT_COUNT 32
#define PETRI_DESCENT_BUFFER_SIZE (4 * PETRI_KB)

/* See copy-descents.h. Between slices it keeps only its buffers. */
typedef struct
{
  PetriRef *slot; /* comes next, and its object has been prefetched; or NULL */
  PetriStack stack;
  PetriCopyBuffer buffers[PETRI_DESTINATION_COUNT];
} PetriDescent;

typedef struct
{
  PetriWorker worker;
  PetriCopyBuffer buffers[PETRI_DESTINATION_COUNT];
  guint threshold; /* falls to 0 when there is no more room for survivors */
  gsize refused_sizes[PETRI_DESTINATION_COUNT]; /* the least that each source had no room for */
  guint patience; /* the streak of one class after which it tries a run */
  guint streak;
  guint64 last_header;

  guint64 bytes[PETRI_DESTINATION_COUNT][PETRI_MAX_AGE + 1]; /* by age before the copy */
  PetriStack failures;                                       /* of evacuation */
  PetriStack new_classes;                                    /* ids that it was first to meet */
  guint64 old_bytes;                                         /* copied out of old regions */

  guint descent_delay;   /* slices before it tries descents */
  guint descent_penalty; /* the delay after they last found nothing deep */
  PetriDescent descents[PETRI_DESCENT_COUNT];
} PetriCopyWorker;

struct PetriCopier
{
  PetriTracer tracer;
  const PetriCopyPolicy *policy;
  gboolean has_vectors;
  GMutex source_lock;
  char *buffer_ends[PETRI_DESTINATION_COUNT]; /* of the last taken */
  guint8 *kept_classes;                       /* by id */
  PetriRef *class_slots; /* by id: stand-ins for the host's own, which are updated as weak roots */

  /* The collector sets these before begin (). */
  PetriRefRange condemned;         /* by region: a range around them and all else worth noting */
  const guint8 *condemned_regions; /* by region: not zero at [ref >> region_shift], zero for null */
  guint region_shift;
  PetriBufferSource *sources[PETRI_DESTINATION_COUNT];
  gsize buffer_sizes[PETRI_DESTINATION_COUNT];
  guint threshold; /* the age from which objects go to the old destination */
  PetriBitmap starts;

  /* end () sets these. */
  guint64 survivor_bytes[PETRI_MAX_AGE + 1]; /* by new age */
  guint64 reached_bytes[PETRI_MAX_AGE + 1];  /* survivors and promoted, by age before the copy */
  guint64 copied_bytes;

  guint64 promoted_bytes;
  guint64 overflow_bytes; /* promoted early, for lack of room among the survivors */
  PetriStack stranded; /* evacuation failures: objects that found no room, and were left in place */

  PetriAgeTable ages; /* as petri_review_tenuring () last reported them */
  guint64 old_bytes;  /* the part of .promoted_bytes that came from PETRI_CONDEMNED_OLD regions */
};

void petri_copier_init (PetriCopier *self, const PetriHost *host, PetriGang *gang,
                        const PetriCopyLoop *loop);
void petri_copier_clear (PetriCopier *self);

void petri_copier_begin (PetriCopier *self);
void petri_copier_visit_roots (PetriCopier *self, PetriRoots roots);

/* Copies all that has been reached, and all that @source, which may be NULL, leads to. */
void petri_copier_drain (PetriCopier *self, PetriWorkSource *source);

/* Gives back the buffers and adds up the figures. Dead objects may keep forwarded headers. */
void petri_copier_end (PetriCopier *self);

static inline gboolean
petri_copier_is_condemned (const PetriCopier *self, gboolean by_region, PetriRef ref)
{
  return by_region ? self->condemned_regions[ref >> self->region_shift] != 0
                   : petri_ref_range_contains (self->condemned, ref);
}

static inline void
petri_copier_count_if_old (const PetriCopier *self, PetriCopyWorker *worker, gboolean by_region,
                           PetriRef ref, gsize size)
{
  if (by_region
      && G_UNLIKELY (self->condemned_regions[ref >> self->region_shift] == PETRI_CONDEMNED_OLD))
    worker->old_bytes += size;
}

/* Where the object @ref survives, given that its @header is forwarded, perhaps to itself. */
static inline PetriRef
petri_header_get_survivor (guint64 header, PetriRef ref)
{
  return header & PETRI_HEADER_FORWARDED ? petri_header_get_forwardee (header) : ref;
}

static inline gboolean
petri_header_is_evacuated (guint64 header)
{
  return (header & (PETRI_HEADER_FORWARDED | PETRI_HEADER_SELF_FORWARDED)) != 0;
}

static inline void
petri_copier_keep_class (PetriCopier *self, PetriCopyWorker *worker, PetriClassId id)
{
  if (G_LIKELY (self->kept_classes[id]))
    return;
  self->kept_classes[id] = TRUE;
  petri_stack_push (&worker->new_classes, id);
}

/* The rest are the loop's slow paths. */

/* Copies and forwards @object, or leaves it in place if there is no room. Returns where it is now,
 * or NULL if another worker came first. */
PetriObject *petri_copier_evacuate_slowly (PetriCopier *self, PetriCopyWorker *worker,
                                           PetriCopyBuffer *buffers, PetriObject *object,
                                           guint64 header, gsize size);

/* Pushes the condemned slots of any @object on @stack, or those of a long array on @worker's. */
void petri_copier_scan_slowly (PetriCopier *self, PetriWorker *worker, PetriStack *stack,
                               PetriObject *object);

/* A stack entry with this bit stands for the rest of a long array. */
#define PETRI_COPIER_ARRAY_TAG 1
void petri_copier_continue_array (PetriCopier *self, PetriWorker *worker, guint64 entry);
