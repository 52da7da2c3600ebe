/* The host table of the mock heap. */
#include "mock-host.h"

#include <linux/futex.h>
#include <petri/events.h>
#include <petri/heap-check.h>
#include <petri/registry.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define HEAP_START ((guintptr) 1 << 30)
#define RESERVATION_STEP ((guintptr) 64 << 20)
#define PAGE_SIZE 4096
#define DEFAULT_WORKERS 3
#define CALLS_PER_YIELD 4
#define HEAD_START_MICROSECONDS 300
#define NANOSECONDS G_GINT64_CONSTANT (1000000000)

MockHost mock;

static GArray *reservations; /* of PetriRange */
static gint64 start_time;
static guint mutator_count; /* that are attached */
static gboolean was_stopped_by_collector;

/* The world is a fair lock, which the program holds whenever it runs. */
static GMutex world_mutex;
static GCond world_changed;
static guint next_ticket;
static guint served_ticket;

static __thread gboolean holds_world;

/* What the collector wants done for the stacks before the program goes on. */
static PetriMutatorFunc deferred_func;
static gpointer deferred_data;

static GMutex pending_mutex;

static void
finish_stacks (void)
{
  PetriMutatorFunc func = g_steal_pointer (&deferred_func);

  if (func != NULL)
    mock.host.foreach_mutator (func, deferred_data);
}

static void
lock_world (void)
{
  g_mutex_lock (&world_mutex);
  guint ticket = (guint) g_atomic_int_add (&next_ticket, 1);
  while (served_ticket != ticket)
    g_cond_wait (&world_changed, &world_mutex);
  g_mutex_unlock (&world_mutex);
  holds_world = TRUE;
  finish_stacks ();
}

static void
unlock_world (void)
{
  holds_world = FALSE;
  g_mutex_lock (&world_mutex);
  served_ticket++;
  g_cond_broadcast (&world_changed);
  g_mutex_unlock (&world_mutex);
}

void
mock_host_poll (void)
{
  if ((guint) g_atomic_int_get (&next_ticket) == served_ticket + 1)
    return;
  unlock_world ();
  lock_world ();
}

/* Memory. */

static gpointer
reserve (gsize size, int protection)
{
  for (guintptr start = HEAP_START; start + size < PETRI_HEAP_ADDRESS_LIMIT;
       start += RESERVATION_STEP)
    {
      char *memory =
          mmap ((gpointer) start, size + PAGE_SIZE, protection,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);

      if (memory != MAP_FAILED)
        {
          PetriRange range = { memory, memory + size + PAGE_SIZE };

          g_array_append_val (reservations, range);
          return memory;
        }
    }
  return NULL;
}

static gpointer
reserve_heap (gsize size, gsize alignment)
{
  return reserve (size, PROT_READ | PROT_WRITE);
}

static gpointer
reserve_uncommitted_heap (gsize size, gsize alignment)
{
  return reserve (size, PROT_READ);
}

static PetriAllocator *
create_allocator (const char *name, PetriRangeSource *source, GError **error)
{
  const PetriPlugin *plugin =
      petri_registry_load (PETRI_PLUGIN_ALLOCATOR,
                           name != NULL ? name : petri_settings.get_text ("heap.allocator"), error);

  return plugin != NULL
             ? ((const PetriAllocatorInterface *) plugin->interface)->create (&mock.host, source)
             : NULL;
}

/* Threads and time. */

typedef struct
{
  PetriTaskFunc func;
  gpointer data;
} Closure;

static gpointer
run_task (gpointer data)
{
  g_autofree Closure *closure = data;

  closure->func (closure->data);
  return NULL;
}

static PetriTask *
spawn (const char *name, PetriTaskFunc func, gpointer data)
{
  return (PetriTask *) g_thread_new (name, run_task,
                                     g_memdup2 (&(Closure){ func, data }, sizeof (Closure)));
}

static void
join (PetriTask *task)
{
  g_thread_join ((GThread *) task);
}

static gint64
now (void)
{
  return g_get_monotonic_time () * 1000 - start_time;
}

static void
wait_on_word (const guint32 *word, guint32 expected, gint64 deadline)
{
  gint64 rest = CLAMP (deadline - now (), 0, 60 * NANOSECONDS);
  struct timespec timeout = { rest / NANOSECONDS, rest % NANOSECONDS };

  syscall (SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, &timeout);
}

/* The mock heap's pauses are short, and would often be over before a helper had woken. */
static void
wake (const guint32 *word, guint count)
{
  if (syscall (SYS_futex, word, FUTEX_WAKE_PRIVATE, MIN (count, G_MAXINT)) > 0)
    g_usleep (HEAD_START_MICROSECONDS);
}

static void
wait_at_safepoint (PetriMutator *mutator, const guint32 *word, guint32 expected, gint64 deadline)
{
  unlock_world ();
  wait_on_word (word, expected, deadline);
  lock_world ();
}

static void
yield (void)
{
  sched_yield ();
}

/* Giving way here makes workers interleave even on one busy processor. */
static void
count_work (gsize bytes)
{
  static guint calls;

  if (g_atomic_int_add (&calls, 1) % CALLS_PER_YIELD == 0)
    sched_yield ();
}

/* Roots and weak things. */

static void
visit_slots (PetriRef *slots, gsize count, PetriRootVisitor *visitor)
{
  for (gsize i = 0; i < count; i++)
    if (__atomic_load_n (&slots[i], __ATOMIC_RELAXED) != PETRI_NULL)
      visitor->visit (visitor, &slots[i]);
}

/* The threads' roots all count as the first one's stack. */
static void
visit_stack (PetriMutator *mutator, PetriRootVisitor *visitor)
{
  if (mutator == &mock.mutators[0])
    visit_slots (mock.roots, MOCK_STRONG_ROOTS / 2, visitor);
}

static gboolean
visit_root_chunk (PetriRoots roots, guint chunk, PetriRootVisitor *visitor)
{
  if ((roots & PETRI_ROOTS_THREADS) && mock.pause == NULL)
    mock_fail ("the threads' roots were visited while the world was running");
  if (chunk == 0 && (roots & PETRI_ROOTS_GLOBAL))
    visit_slots (mock.roots + MOCK_STRONG_ROOTS / 2, MOCK_STRONG_ROOTS / 2, visitor);
  if (chunk == 1 && (roots & PETRI_ROOTS_GLOBAL) && !(roots & PETRI_ROOTS_ONLY_BARE))
    {
      g_mutex_lock (&pending_mutex);
      visit_slots ((PetriRef *) mock.pending->data, mock.pending->len, visitor);
      g_mutex_unlock (&pending_mutex);
    }
  if (chunk == 2 && (roots & PETRI_ROOTS_CLASSES))
    visit_slots (mock.class_objects, MOCK_CLASS_LIMIT, visitor);
  if (chunk == 3 && (roots & PETRI_ROOTS_WEAK) && !(roots & PETRI_ROOTS_ONLY_BARE))
    visit_slots (mock.weak_roots, MOCK_WEAK_ROOTS, visitor);
  return chunk <= 3;
}

static void
visit_roots (PetriRoots roots, PetriRootVisitor *visitor)
{
  if (mock.pause == NULL)
    mock_fail ("visit_roots () was called while the world was running");
  if (roots & PETRI_ROOTS_THREADS)
    visit_stack (&mock.mutators[0], visitor);
  for (guint chunk = 0; visit_root_chunk (roots, chunk, visitor);)
    chunk++;
}

static void
defer_stacks (PetriMutatorFunc func, gpointer data)
{
  if (mock.pause == NULL)
    mock_fail ("defer_stacks () was called while the world was running");
  finish_stacks ();
  deferred_func = func;
  deferred_data = data;
}

static gboolean
advance_stacks (void)
{
  if (holds_world)
    finish_stacks ();
  else
    {
      lock_world ();
      unlock_world ();
    }
  return FALSE;
}

void
mock_host_store_root (PetriMutator *mutator, PetriRef *slot, PetriRoots roots, PetriRef value)
{
  if (roots != PETRI_ROOTS_THREADS && mock.collector->before_root_store != NULL)
    mock.collector->before_root_store (mock.collector, mutator, slot,
                                       roots == PETRI_ROOTS_WEAK ? roots
                                                                 : roots | PETRI_ROOTS_ONLY_BARE);
  __atomic_store_n (slot, value, __ATOMIC_RELEASE);
}

static void
foreach_mutator (PetriMutatorFunc func, gpointer data)
{
  for (guint i = 0; i < mutator_count; i++)
    func (&mock.mutators[i], data);
}

static void
handshake (PetriMutatorFunc func, gpointer data)
{
  lock_world ();
  if (func != NULL)
    foreach_mutator (func, data);
  unlock_world ();
}

/* There are no monitors. */
static void
deflate_monitors (void)
{
  handshake (NULL, NULL);
}

static gboolean
forward_inflated (PetriObject *object, guint64 *header, guint64 forwarded)
{
  mock_fail ("forward_inflated () was called for an object with no monitor");
}

static void
enqueue_references (const PetriRef *references, gsize count)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pending_mutex);

  g_array_append_vals (mock.pending, references, (guint) count);
}

PetriRef
mock_host_take_pending (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pending_mutex);

  if (mock.pending->len == 0)
    return PETRI_NULL;

  PetriRef ref = g_array_index (mock.pending, PetriRef, mock.pending->len - 1);
  g_array_set_size (mock.pending, mock.pending->len - 1);
  return ref;
}

static void
release_class_ids (void)
{
  g_atomic_int_set (&mock.may_release_class_ids, TRUE);
}

static gboolean
wants_reports (void)
{
  return TRUE;
}

static void
report (const PetriReport *report)
{
  if (report->kind == PETRI_REPORT_DECISION && (report->name == NULL || report->reason == NULL))
    mock_fail ("a decision was reported without its name or its reason");
}

static void
report_stall (PetriMutator *mutator, const char *cause, gint64 start_time)
{
  if (cause == NULL)
    mock_fail ("a stall was reported without its cause");
}

/* Pauses. */

static void
retire_mutator (PetriMutator *mutator, gpointer data)
{
  PetriAllocator *allocator = mock.collector->allocator;

  if (allocator->retire_mutator != NULL)
    allocator->retire_mutator (allocator, mutator);
}

static void
check_heap (PetriHeapUsage *usage)
{
  g_autoptr (GError) error = NULL;

  mock.collector->get_usage (mock.collector, usage);
  for (const PetriSpaceUsage *space = usage->spaces; space < usage->spaces + usage->space_count;
       space++)
    if (space->used > space->committed || space->committed > mock.host.maximum_size)
      mock_fail ("the space %s claims %" G_GUINT64_FORMAT " bytes used of %" G_GUINT64_FORMAT
                 " committed, in a heap of %zu",
                 space->name, space->used, space->committed, mock.host.maximum_size);
  if (!petri_heap_check (&mock.host, mock.collector, mock.get_class_name, &error))
    mock_fail ("%s", error->message);
}

static void
open_record (PetriPause *pause)
{
  PetriAllocator *allocator = mock.collector->allocator;

  mock.pause = pause;
  pause->number = mock.pause_count;
  foreach_mutator (retire_mutator, NULL);
  if (allocator->retire != NULL)
    allocator->retire (allocator);
  check_heap (&pause->before);
  pause->start_time = now ();
}

static void
remember (const char *event)
{
  g_autofree char *entry = g_strconcat (", ", event, NULL);

  if (event != NULL && strstr (mock.history->str, entry) == NULL)
    g_string_append (mock.history, entry);
}

static void
close_record (void)
{
  mock.pause->end_time = now ();
  check_heap (&mock.pause->after);
  mock.check ();
  remember (mock.pause->name);
  remember (mock.pause->failure);
  mock.pause = NULL;
  g_atomic_int_inc (&mock.pause_count);
}

static gboolean
stop_world (PetriMutator *mutator, PetriPause *pause)
{
  guint seen_count = (guint) g_atomic_int_get (&mock.pause_count);

  if (mutator != NULL)
    mock_host_poll ();
  else
    lock_world ();
  if (mock.pause_count != seen_count)
    {
      if (mutator == NULL)
        unlock_world ();
      return FALSE;
    }
  was_stopped_by_collector = mutator == NULL;
  open_record (pause);
  return TRUE;
}

static void
continue_pause (PetriPause *pause)
{
  close_record ();
  open_record (pause);
}

static void
resume_world (void)
{
  close_record ();
  if (was_stopped_by_collector)
    unlock_world ();
  else
    finish_stacks ();
}

/* Starting and stopping. */

static void
attach (PetriMutator *mutator, gpointer data)
{
  *mutator = (PetriMutator){ 0 };
  if (mock.collector->attach_mutator != NULL)
    mock.collector->attach_mutator (mock.collector, mutator);
}

static void
detach (PetriMutator *mutator, gpointer data)
{
  retire_mutator (mutator, NULL);
  if (mock.collector->detach_mutator != NULL)
    mock.collector->detach_mutator (mock.collector, mutator);
}

void
mock_host_replace_mutator (PetriMutator *mutator)
{
  detach (mutator, NULL);
  attach (mutator, NULL);
}

static void
fill_host_table (gsize initial_size, gsize maximum_size)
{
  static const PetriReferenceLayout layout = { MOCK_REFERENT_OFFSET, MOCK_NEXT_OFFSET };
  guint workers = (guint) petri_settings.get_number ("heap.workers");

  mock.host = (PetriHost){
    .settings = &petri_settings,
    .initial_size = initial_size,
    .maximum_size = maximum_size,
    .worker_count = workers > 0 ? workers : DEFAULT_WORKERS,
    .shapes = mock.shapes,
    .class_objects = mock.class_objects,
    .reference_layout = &layout,
    .reserve_heap = reserve_heap,
    .reserve_uncommitted_heap = reserve_uncommitted_heap,
    .create_allocator = create_allocator,
    .stop_world = stop_world,
    .continue_pause = continue_pause,
    .resume_world = resume_world,
    .visit_roots = visit_roots,
    .foreach_mutator = foreach_mutator,
    .handshake = handshake,
    .keeps_soft_referent = mock.keeps_soft_referent,
    .enqueue_references = enqueue_references,
    .release_class_ids = release_class_ids,
    .wants_reports = wants_reports,
    .report = report,
    .spawn = spawn,
    .join = join,
    .wait = wait_on_word,
    .wake = wake,
    .wait_at_safepoint = wait_at_safepoint,
    .yield = yield,
    .count_work = count_work,
    .now = now,
    .declare_counter = petri_counter_declare,
    .report_stall = report_stall,
    .visit_root_chunk = visit_root_chunk,
    .visit_stack = visit_stack,
    .defer_stacks = defer_stacks,
    .advance_stacks = advance_stacks,
    .deflate_monitors = deflate_monitors,
    .forward_inflated = forward_inflated,
  };
}

void
mock_host_start (gsize initial_size, gsize maximum_size)
{
  g_autoptr (GError) error = NULL;
  const PetriPlugin *plugin = petri_registry_load (
      PETRI_PLUGIN_COLLECTOR, petri_settings.get_text ("heap.collector"), &error);

  start_time = g_get_monotonic_time () * 1000;
  reservations = g_array_new (FALSE, FALSE, sizeof (PetriRange));
  mock.pending = g_array_new (FALSE, FALSE, sizeof (PetriRef));
  mock.history = g_string_new ("");
  mock.shapes = g_new0 (PetriShapeTable, 1);
  mock.class_objects = g_new0 (PetriRef, PETRI_CLASS_ID_LIMIT);
  petri_shape_table_add_fillers (mock.shapes);
  fill_host_table (initial_size, maximum_size);

  lock_world ();
  if (plugin != NULL)
    mock.collector =
        ((const PetriCollectorInterface *) plugin->interface)->create (&mock.host, &error);
  if (mock.collector == NULL)
    mock_fail ("the collector did not start: %s",
               error != NULL ? error->message : "it gave no reason");

  const PetriCollector *collector = mock.collector;
  if (collector->allocator == NULL || collector->allocate == NULL || collector->collect == NULL
      || collector->get_usage == NULL || collector->walk == NULL || collector->destroy == NULL)
    mock_fail (
        "a collector must have an allocator, and allocate, collect, get_usage, walk and destroy");
  if (!petri_barriers_check (collector, &error))
    mock_fail ("%s", error->message);
  mutator_count = MOCK_MUTATORS;
  foreach_mutator (attach, NULL);
}

void
mock_host_stop (void)
{
  foreach_mutator (detach, NULL);
  mutator_count = 0;

  /* A collector's thread may need one more pause before it can end. */
  unlock_world ();
  mock.collector->destroy (mock.collector);

  for (guint i = 0; i < reservations->len; i++)
    {
      PetriRange range = g_array_index (reservations, PetriRange, i);
      g_assert_no_errno (munmap (range.start, (gsize) (range.end - range.start)));
    }
  deferred_func = NULL;
  g_array_unref (reservations);
  g_array_unref (mock.pending);
  g_string_free (mock.history, TRUE);
  g_free (mock.shapes);
  g_free (mock.class_objects);
  mock = (MockHost){ 0 };
}
