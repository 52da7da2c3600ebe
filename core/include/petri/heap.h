/* The heap as the runtime uses it: allocation, and reference access through the collector's
 * barriers. Only allocation and collection reach a safepoint. */
#pragma once

#include <petri/access.h>
#include <petri/collector.h>
#include <petri/thread.h>

/* Fixed before the first thread runs. Engines derive their code from it. */
typedef struct
{
  PetriBarriers barriers;

  /* An engine may allocate an object of up to max_inline_size bytes by fast_path, write its header
   * (the class id and new_header_bits) and its length, and use its direct reference. The size is
   * zero when every allocation must call petri_heap_new_instance () or petri_heap_new_array (). */
  PetriFastPath fast_path;
  gsize max_inline_size;
  guint64 new_header_bits;

  PetriCollector *collector;
  const PetriHost *host;

  /* An observer may wrap any of the above as it starts, and set these. */
  gboolean is_watched;              /* engines must make every allocation that the bytecode does */
  void (*root_lost) (PetriRef ref); /* a global root is about to stop holding @ref */

  /* Hears of each object that is not made inline. It may reach a safepoint, and returns @ref. */
  PetriRef (*allocated) (PetriThread *thread, PetriRef ref);

  gboolean may_unload; /* since the last pause, a class may have lost its mirror or a constant */
} PetriHeap;

extern PetriHeap petri_heap;
extern PetriShapeTable petri_shapes;

/* The class library fills this. */
extern PetriReferenceLayout petri_reference_layout;

#define PETRI_MAX_ARRAY_LENGTH (G_MAXINT32 - 2)

static inline PetriObject *
petri_ref_get_object (PetriRef ref)
{
  return petri_barriers_get_object (&petri_heap.barriers, ref);
}

/* The address of a primitive field, or of a slot. */
static inline gpointer
petri_ref_get_field (PetriRef ref, gsize offset)
{
  return petri_object_get_field (petri_ref_get_object (ref), offset);
}

static inline gint32
petri_array_get_length (PetriRef array)
{
  return petri_object_get_length (petri_ref_get_object (array));
}

static inline gpointer
petri_array_get_elements (PetriRef array)
{
  return petri_object_get_elements (petri_ref_get_object (array));
}

/* Allocation. Each throws OutOfMemoryError; the array ones, NegativeArraySizeException. */

/* Fills in zeroed memory. The header comes last: a concurrent collector that sees it may ask for
 * the size. @length is 0 unless it is an array's. */
static inline void
petri_object_initialise (PetriObject *self, guint64 header, gint32 length)
{
  if (length != 0)
    *(gint32 *) petri_object_get_field (self, PETRI_ARRAY_LENGTH_OFFSET) = length;
  __atomic_store_n (&self->header, header, __ATOMIC_RELEASE);
}

/* A zeroed object, and nothing more. @length is ignored unless the class is an array's. */
PetriRef petri_heap_allocate (PetriThread *thread, PetriClassId id, gint32 length);

/* Initialising @klass, and refusing an abstract one, is the caller's. Object's constructor is what
 * registers a finalizer. */
PetriRef petri_heap_new_instance (PetriThread *thread, PetriClass *klass);
PetriRef petri_heap_new_array (PetriThread *thread, PetriClass *array_class, gint32 length);

/* Reference access, as access.h states it. */

PETRI_ACCESS_INLINE PetriRef
petri_heap_read (PetriThread *thread, PetriAccessKind kind, PetriRef ref, gsize offset)
{
  PetriObject *object = petri_ref_get_object (ref);
  return petri_access_read (kind, &petri_heap.barriers, &thread->mutator, object,
                            petri_object_get_slot (object, offset));
}

PETRI_ACCESS_INLINE void
petri_heap_write (PetriThread *thread, PetriAccessKind kind, PetriRef ref, gsize offset,
                  PetriRef value)
{
  PetriObject *object = petri_ref_get_object (ref);
  petri_access_write (kind, &petri_heap.barriers, &thread->mutator, object,
                      petri_object_get_slot (object, offset), value);
}

static inline PetriRef
petri_heap_load (PetriThread *thread, PetriRef ref, gsize offset)
{
  return petri_heap_read (thread, PETRI_ACCESS_LOAD, ref, offset);
}

void petri_heap_store (PetriThread *thread, PetriRef ref, gsize offset, PetriRef value);

static inline PetriRef
petri_array_load (PetriThread *thread, PetriRef array, gint32 index)
{
  return petri_heap_load (thread, array, PETRI_ARRAY_ELEMENTS_OFFSET + sizeof (PetriRef) * index);
}

/* Checks neither the index nor the value's class. */
static inline void
petri_array_store (PetriThread *thread, PetriRef array, gint32 index, PetriRef value)
{
  petri_heap_store (thread, array, PETRI_ARRAY_ELEMENTS_OFFSET + sizeof (PetriRef) * index, value);
}

/* Returns what the slot held: @expected if it was changed. */
PetriRef petri_heap_compare_and_exchange (PetriThread *thread, PetriRef ref, gsize offset,
                                          PetriRef expected, PetriRef value);

/* Reference.get (). Any read of a referent is this kind of access. */
PetriRef petri_heap_load_referent (PetriThread *thread, PetriRef reference);

/* Reads a slot of a weak table, keeping its object alive. */
PetriRef petri_heap_read_weak (PetriThread *thread, PetriRef *slot);

/* Object.hashCode (): never zero. */
gint32 petri_heap_get_identity_hash (PetriThread *thread, PetriRef ref);

/* Collection. */

void petri_heap_collect (PetriThread *thread, PetriRequest request, const char *cause);

/* Has unused classes unloaded soon: by a concurrent cycle, or by a full collection if need be. */
void petri_heap_start_cycle (PetriThread *thread, const char *cause);

/* Between these two no object moves, even while the thread is safe. They nest. Entering may reach a
 * safepoint, and inside the thread must not allocate. */
void petri_heap_enter_critical (PetriThread *thread);
void petri_heap_leave_critical (PetriThread *thread);

/* The pause under way, or NULL. */
const PetriPause *petri_heap_get_pause (void);

/* With the world stopped by petri_world_stop (): retires the allocator, so that the collector's
 * walk () may be called. Following references from the roots needs no such step, and unlike this
 * one, changes nothing about the next collection. */
void petri_heap_make_walkable (void);

/* That of the latest concurrent cycle, or else of the latest pause. */
guint petri_heap_get_cycle_number (void);

/* By all threads, ever. */
guint64 petri_heap_get_allocated_bytes (void);
