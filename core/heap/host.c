/* The host table, and starting the collector on it. */
#include "heap-private.h"

#include <errno.h>
#include <petri/events.h>
#include <petri/launcher.h>
#include <petri/registry.h>

#define CHUNK_SIZE 512 /* roots */

PetriHeap petri_heap;
PetriShapeTable petri_shapes PETRI_PAGE_ALIGNED;
PetriReferenceLayout petri_reference_layout;

static PetriAllocator *
create_allocator (const char *name, PetriRangeSource *source, GError **error)
{
  const PetriPlugin *plugin =
      petri_registry_load (PETRI_PLUGIN_ALLOCATOR,
                           name != NULL ? name : petri_settings.get_text ("heap.allocator"), error);

  if (plugin == NULL)
    return NULL;
  return ((const PetriAllocatorInterface *) plugin->interface)->create (petri_heap.host, source);
}

/* Returns whether any of them has a chunk from number @first on. */
static gboolean
visit_chunks (PetriRoots roots, gsize first, gsize count, PetriRootVisitor *visitor)
{
  gboolean found = FALSE;

  if ((roots & PETRI_ROOTS_GLOBAL) && !(roots & PETRI_ROOTS_ONLY_BARE))
    {
      found = petri_monitors_visit_roots (first * CHUNK_SIZE, count * CHUNK_SIZE, visitor);
      for (gsize i = first; i < first + count && petri_vm.library->visit_enqueued (i, visitor); i++)
        found = TRUE;
    }
  return petri_roots_visit_tables (roots, first * CHUNK_SIZE, count * CHUNK_SIZE, visitor) || found;
}

static void
visit_roots (PetriRoots roots, PetriRootVisitor *visitor)
{
  if (roots & PETRI_ROOTS_THREADS)
    petri_threads_foreach_stopped ((PetriThreadFunc) petri_thread_visit_roots, visitor);
  visit_chunks (roots, 0, G_MAXUINT, visitor);
}

static gboolean
visit_root_chunk (PetriRoots roots, guint chunk, PetriRootVisitor *visitor)
{
  if (chunk == 0 && (roots & PETRI_ROOTS_THREADS))
    petri_threads_foreach_stopped ((PetriThreadFunc) petri_thread_visit_record, visitor);
  return visit_chunks (roots, chunk, 1, visitor) || chunk == 0;
}

typedef struct
{
  PetriMutatorFunc func;
  gpointer data;
} MutatorClosure;

static void
call_if_mutator (PetriThread *thread, gpointer data)
{
  MutatorClosure *closure = data;

  if (petri_thread_get_record (thread)->is_mutator)
    closure->func (&thread->mutator, closure->data);
}

void
petri_heap_foreach_mutator (PetriMutatorFunc func, gpointer data)
{
  petri_threads_foreach_stopped (call_if_mutator, &(MutatorClosure){ func, data });
}

static gboolean
wants_reports (void)
{
  return petri_events_are_wanted (PETRI_EVENT_REPORT);
}

static void
publish_report (const PetriReport *report)
{
  if (report->kind == PETRI_REPORT_CYCLE_BEGIN)
    petri_pause_number_cycle ();
  petri_events_publish ((PetriEvent){ .kind = PETRI_EVENT_REPORT, .report = report });
}

static void
report_stall (PetriMutator *mutator, const char *cause, gint64 start_time)
{
  petri_publish_stall (cause, start_time);
}

static PetriTask *
spawn (const char *name, PetriTaskFunc func, gpointer data)
{
  PetriTask *task = petri_task_spawn (name, 0, func, data);

  if (task == NULL)
    petri_vm_fail ("Cannot start the collector's thread \"%s\": %s", name, g_strerror (errno));
  return task;
}

static void
wait_at_safepoint (PetriMutator *mutator, const guint32 *word, guint32 expected, gint64 deadline)
{
  petri_thread_wait ((PetriThread *) mutator, word, expected, deadline);
}

static PetriHost host = {
  .settings = &petri_settings,
  .shapes = &petri_shapes,
  .reference_layout = &petri_reference_layout,
  .reserve_heap = petri_reserve_heap,
  .create_allocator = create_allocator,
  .stop_world = petri_pause_begin,
  .continue_pause = petri_pause_continue,
  .resume_world = petri_pause_end,
  .visit_roots = visit_roots,
  .foreach_mutator = petri_heap_foreach_mutator,
  .handshake = petri_world_handshake,
  .release_class_ids = petri_pause_release_class_ids,
  .wants_reports = wants_reports,
  .report = publish_report,
  .spawn = spawn,
  .join = petri_task_join,
  .wait = petri_scheduler_wait,
  .wake = petri_scheduler_wake,
  .wait_at_safepoint = wait_at_safepoint,
  .yield = petri_scheduler_yield,
  .count_work = petri_scheduler_count_work,
  .now = petri_clock_now,
  .reserve_uncommitted_heap = petri_reserve_uncommitted_heap,
  .declare_counter = petri_counter_declare,
  .report_stall = report_stall,
  .visit_root_chunk = visit_root_chunk,
  .visit_stack = petri_stack_visit,
  .defer_stacks = petri_stacks_defer,
  .advance_stacks = petri_stacks_advance,
  .deflate_monitors = petri_monitors_deflate,
  .forward_inflated = petri_monitor_forward,
};

gboolean
petri_heap_start (GError **error)
{
  const PetriPlugin *plugin = petri_registry_load (
      PETRI_PLUGIN_COLLECTOR, petri_settings.get_text ("heap.collector"), error);

  if (plugin == NULL)
    return FALSE;

  host.initial_size = petri_launcher.initial_heap_size;
  host.maximum_size = petri_launcher.maximum_heap_size;
  host.worker_count = petri_launcher.worker_count;
  petri_shape_table_add_fillers (&petri_shapes);
  host.class_objects = petri_class_objects;
  host.keeps_soft_referent = petri_vm.library->keeps_soft_referent;
  host.enqueue_references = petri_vm.library->enqueue_references;
  petri_heap.host = &host;

  PetriCollector *collector =
      ((const PetriCollectorInterface *) plugin->interface)->create (&host, error);
  if (collector == NULL)
    return FALSE;

  petri_heap.collector = collector;
  petri_heap.barriers = collector->barriers;
  petri_heap_start_allocation ();
  return TRUE;
}
