/* The VM as a collector or an allocator sees it. The same plugin runs on the tests' mock heap,
 * which fills this table too. The table grows only at the end. */
#pragma once

#include <petri/allocator.h>
#include <petri/gc-events.h>
#include <petri/settings.h>

typedef enum
{
  PETRI_ROOTS_THREADS = 1 << 0, /* frames, handles and thin locks */
  PETRI_ROOTS_GLOBAL = 1 << 1,  /* the VM's own, JNI's, monitors, classes that never unload */

  /* Mirrors, statics and constants of classes that can unload. A young collection, or a collector
   * that never unloads, treats them as strong. Otherwise they are weak, and marking keeps a class
   * alive by marking class_objects[id] for the class id of every object it marks. Classes are
   * unloaded at the end of a pause, other than a young one, that has visited these. */
  PETRI_ROOTS_CLASSES = 1 << 2,

  /* Interned strings and weak JNI references. Visit after finalizable objects have been
   * revived, and set the slots of the dead to null. */
  PETRI_ROOTS_WEAK = 1 << 3,

  /* Leaves out table entries that were old, by the collector's is_young (), when the last pause
   * ended, and have not been set since. */
  PETRI_ROOTS_ONLY_YOUNG = 1 << 4,

  /* Leaves out the roots that may be out of date while threads run: JNI's global references and the
   * references that were enqueued, which are read through on_weak_read, and monitors. */
  PETRI_ROOTS_ONLY_BARE = 1 << 5,

  PETRI_ROOTS_STRONG = PETRI_ROOTS_THREADS | PETRI_ROOTS_GLOBAL,
  PETRI_ROOTS_ALL = PETRI_ROOTS_STRONG | PETRI_ROOTS_CLASSES | PETRI_ROOTS_WEAK,
} PetriRoots;

typedef struct PetriRootVisitor PetriRootVisitor;
struct PetriRootVisitor
{
  /* Called once for each slot that is not null. The slot stays in place until the world resumes,
   * so the visitor may update it later. */
  void (*visit) (PetriRootVisitor *self, PetriRef *slot);

  /* Called for classes that threads are running or otherwise using. NULL when classes are strong.
   */
  void (*keep_class) (PetriRootVisitor *self, PetriClassId id);
};

/* Where java.lang.ref.Reference keeps things. Set before the first Reference exists. */
typedef struct
{
  guint32 referent_offset;
  /* A collector that finds a final reference's referent dead leaves it in place, revives it, and
   * points this slot at the reference itself. While the slot is not null, the referent is strong.
   */
  guint32 next_offset;
} PetriReferenceLayout;

typedef struct PetriTask PetriTask;
typedef void (*PetriTaskFunc) (gpointer data);
typedef void (*PetriMutatorFunc) (PetriMutator *mutator, gpointer data);

#define PETRI_FOREVER G_MAXINT64

struct PetriHost
{
  const PetriSettingsReader *settings;
  gsize initial_size; /* of the heap, in bytes */
  gsize maximum_size;
  guint worker_count; /* threads for parallel work */

  const PetriShapeTable *shapes;
  const PetriRef *class_objects; /* by class id; null for some. See PETRI_ROOTS_CLASSES */
  const PetriReferenceLayout *reference_layout;

  /* Memory. */

  /* Reserves zeroed address space that direct references can reach, backed on first touch. At
   * least a page after it is readable. Returns NULL when there is no room. */
  gpointer (*reserve_heap) (gsize size, gsize alignment);

  /* Starts the allocator plugin @name, or for NULL the one that heap.allocator names. */
  PetriAllocator *(*create_allocator) (const char *name, PetriRangeSource *source, GError **error);

  /* Pauses. @mutator is the calling Java thread, or NULL on a collector's own. */

  /* Stops every Java thread and retires the collector's allocator. Returns FALSE, with the world
   * running, if another pause came first: the reason for this one may have gone. */
  gboolean (*stop_world) (PetriMutator *mutator, PetriPause *pause);

  /* Ends the present pause's record and starts @pause, with no thread running between them: a
   * young collection that failed goes on as a full one. The heap must be consistent. */
  void (*continue_pause) (PetriPause *pause);

  void (*resume_world) (void);

  /* Only in a pause, and on one thread at a time. */
  void (*visit_roots) (PetriRoots roots, PetriRootVisitor *visitor);
  void (*foreach_mutator) (PetriMutatorFunc func, gpointer data);

  /* From a collector's own thread, outside a pause: runs @func, which may be NULL, for each Java
   * thread while that is between barriers, and returns when all have had it. */
  void (*handshake) (PetriMutatorFunc func, gpointer data);

  /* Weak things. The first two may be called outside a pause too. */

  /* Whether the soft @reference was used lately enough to keep its referent. */
  gboolean (*keeps_soft_referent) (const PetriObject *reference);

  /* Hands over references that were cleared, or whose referents await finalization. From now on
   * they are global roots. */
  void (*enqueue_references) (const PetriRef *references, gsize count);

  /* No instance remains, even dead, of the classes unloaded in earlier pauses or this one, so
   * their shapes and ids may be reused. May also be called outside a pause. */
  void (*release_class_ids) (void);

  /* Events. */

  gboolean (*wants_reports) (void);
  void (*report) (const PetriReport *report);

  /* Threads and time. A collector waits, reads the clock and starts threads only through these,
   * and never spins without yield (): that is what makes deterministic runs possible. Holding a
   * GMutex is fine between two such calls, but not across one. */

  PetriTask *(*spawn) (const char *name, PetriTaskFunc func, gpointer data);
  void (*join) (PetriTask *task);

  /* Sleeps while *@word is @expected, until a wake () or the time @deadline. May return early. */
  void (*wait) (const guint32 *word, guint32 expected, gint64 deadline);
  void (*wake) (const guint32 *word, guint count);

  /* As wait (), for a Java thread: pauses may happen meanwhile. */
  void (*wait_at_safepoint) (PetriMutator *mutator, const guint32 *word, guint32 expected,
                             gint64 deadline);

  /* Lets other threads run. */
  void (*yield) (void);

  /* Counts work on about @bytes of heap. In a deterministic run this advances the clock, and
   * other threads may take their turn; call it every few tens of kilobytes. */
  void (*count_work) (gsize bytes);

  gint64 (*now) (void); /* nanoseconds since the VM started */

  /* As reserve_heap (), but read-only, so that it does not count against the process's limits. The
   * collector commits each part with mprotect () before it writes there. */
  gpointer (*reserve_uncommitted_heap) (gsize size, gsize alignment);

  /* Measurement. */

  /* The counter called @name, in small letters, digits and underscores. It starts at zero, and
   * lasts as long as the process. Plugins that declare the same name share it. */
  PetriCounter *(*declare_counter) (const char *name, PetriCounterKind kind);

  /* A Java thread calls this once the collector has kept it waiting, or made it work, since
   * @start_time: for want of memory, or to pace it. Time in pauses is taken off, and
   * @mutator may be NULL. */
  void (*report_stall) (PetriMutator *mutator, const char *cause, gint64 start_time);

  /* Roots in parts: for several workers at once, or for a thread that works beside the program. */

  /* Visits part number @chunk of @roots, stacks excepted, and returns FALSE if it has none from
   * there on. PETRI_ROOTS_THREADS needs a pause. Outside one, a slot may change at any moment, and
   * what the collector's before_root_store () is told of may be missed. */
  gboolean (*visit_root_chunk) (PetriRoots roots, guint chunk, PetriRootVisitor *visitor);

  /* Visits a thread's frames and handles, in a pause or in a handshake with that thread. */
  void (*visit_stack) (PetriMutator *mutator, PetriRootVisitor *visitor);

  /* In a pause: leaves the stacks for later. Before a thread uses any part of its stack, @func is
   * called for it, and its visit_stack () then visits just that part. Calls for different threads
   * overlap. The next stop of the world makes the calls that are left. */
  void (*defer_stacks) (PetriMutatorFunc func, gpointer data);

  /* Called as handshake () is, or in a pause: has one more part of some thread's stack visited.
   * Returns FALSE once all are done. */
  gboolean (*advance_stacks) (void);

  /* Monitors. A pause deflates the idle ones, but no PETRI_PAUSE_CYCLE once the first of these has
   * been called, as handshake () is. The second stands for the compare-and-swap that forwards an
   * object with PETRI_HEADER_INFLATED outside a pause, but not from a visitor of its monitor. */
  void (*deflate_monitors) (void);
  gboolean (*forward_inflated) (PetriObject *object, guint64 *header, guint64 forwarded);
};
