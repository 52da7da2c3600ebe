/* The collector interface. */
#pragma once

#include <petri/barrier.h>
#include <petri/host.h>
#include <petri/plugin.h>

/* Why the VM asks for a collection. */
typedef enum
{
  PETRI_REQUEST_EXPLICIT,    /* System.gc (): everything, finished on return */
  PETRI_REQUEST_METADATA,    /* as above, to unload classes */
  PETRI_REQUEST_LAST_RESORT, /* as above, clearing soft references */
  PETRI_REQUEST_STRESS,      /* heap.stress: whatever a full allocator would have caused */
} PetriRequest;

typedef struct
{
  guint space; /* an index into PetriHeapUsage.spaces */
  gint region; /* -1 without regions */
} PetriLocation;

typedef void (*PetriObjectFunc) (PetriRef ref, PetriObject *object, gpointer data);

/* A collector's own structure starts with this. All of it is fixed once create () returns.
 * It grows only at the end, into the reserved room. */
typedef struct PetriCollector PetriCollector;
struct PetriCollector
{
  PetriBarriers barriers;

  /* Where objects of up to max_fast_size bytes come from. Engines inline its fast path, and the
   * host retires it before each pause. */
  PetriAllocator *allocator;
  gsize max_fast_size;

  /* Collector bits that every new header gets. */
  guint64 new_header_bits;

  /* Names for the collector beans, by PetriPauseKind; NULL for a kind that never happens. Pauses
   * of a cycle count as full ones where their own name is NULL. */
  const char *bean_names[3];

  /* For the log's first line: "Serial". */
  const char *title;

  /* The slow path. Returns @size zeroed bytes, collecting as needed; the caller writes the header
   * before its next safepoint. When the heap is full it returns NULL, and may set @failure to the
   * OutOfMemoryError's message in place of "Java heap space". */
  gpointer (*allocate) (PetriCollector *self, PetriMutator *mutator, gsize size,
                        const char **failure);

  /* Called on each new object once its header and length are written; returns its reference. It
   * cannot fail and holds no safepoint. NULL when references are direct and no call is needed. */
  PetriRef (*register_object) (PetriCollector *self, PetriMutator *mutator, PetriObject *object,
                               gsize size);

  /* @cause is for the pause's record. */
  void (*collect) (PetriCollector *self, PetriMutator *mutator, PetriRequest request,
                   const char *cause);

  /* Called on the thread itself, never during a pause or a handshake. Either may be NULL. */
  void (*attach_mutator) (PetriCollector *self, PetriMutator *mutator);
  void (*detach_mutator) (PetriCollector *self, PetriMutator *mutator);

  /* Any thread may call this at any time. It holds no safepoint. */
  void (*get_usage) (PetriCollector *self, PetriHeapUsage *usage);

  /* Whether young collections may move or free this object. An old object never becomes young.
   * NULL without generations. */
  gboolean (*is_young) (PetriCollector *self, PetriRef ref);

  /* The rest are for observers and heap.verify. They are called with the world stopped and the
   * heap consistent, perhaps in a pause that the collector did not ask for, and change nothing. */

  /* Calls @func on every object but fillers. Dead objects may be among them, and the slots of
   * those may point anywhere. The allocator has been retired. */
  void (*walk) (PetriCollector *self, PetriObjectFunc func, gpointer data);

  /* NULL with a single space. */
  PetriLocation (*locate) (PetriCollector *self, PetriRef ref);

  /* Returns NULL if the barriers have recorded what they must about this slot of a live object,
   * and otherwise what is missing. NULL without barriers. */
  const char *(*check_slot) (PetriCollector *self, PetriObject *object, PetriRef *slot);

  /* Stops the collector's threads and frees it. Only tests call it. */
  void (*destroy) (PetriCollector *self);

  /* Starts a concurrent cycle that unloads classes, or asks for one after the present one, and does
   * not wait for it. NULL without such cycles: the VM then calls collect (). */
  void (*start_cycle) (PetriCollector *self, PetriMutator *mutator, const char *cause);

  /* For maps of the heap, as walk () but with no need to retire the allocator: calls @func on each
   * area, empty ones too, in an order that never changes. With NULL, maps are made from
   * get_usage (), locate () and walk (). */
  void (*map) (PetriCollector *self, PetriAreaFunc func, gpointer data);

  /* NULL gives plain lines, in the collector's own words. */
  const PetriLogStyle *log_style;

  /* Where the object lives that a slot names as @ref, which may be an old copy or even garbage.
   * Null for the dead, while weak slots are being cleared beside the program. The answer holds
   * until the world resumes. NULL if no slot names an old copy or a dead object outside a pause. */
  PetriRef (*resolve) (PetriCollector *self, PetriRef ref);

  /* Called before an entry of a root table is made, changed or freed, with the @roots that it is
   * among. @mutator is NULL in a pause of the collector's own thread. A collector that has this
   * may leave stacks, and roots that are not bare, out of date; after_load meets those with no
   * object. */
  void (*before_root_store) (PetriCollector *self, PetriMutator *mutator, PetriRef *slot,
                             PetriRoots roots);

  gpointer reserved[3];
};

static inline PetriRef
petri_collector_resolve (PetriCollector *self, PetriRef ref)
{
  return self->resolve != NULL ? self->resolve (self, ref) : ref;
}

typedef struct
{
  PetriCollector *(*create) (const PetriHost *host, GError **error);
} PetriCollectorInterface;
