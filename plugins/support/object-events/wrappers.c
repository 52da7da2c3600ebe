/* Wraps the heap's statements. Each plugin has its own copy of this file's state, so the wrappers
 * of several observers nest. */
#include <petri/object-events.h>

#include <petri/events.h>

static PetriObjectListener listener;

/* What was there before. */
static PetriCollector collector;
static PetriBarriers barriers;
static PetriHost host;

static gpointer
allocate (PetriCollector *self, PetriMutator *mutator, gsize size, const char **failure)
{
  listener.will_allocate ((PetriThread *) mutator);
  return collector.allocate (self, mutator, size, failure);
}

static PetriRef
register_object (PetriCollector *self, PetriMutator *mutator, PetriObject *object, gsize size)
{
  PetriRef ref = collector.register_object != NULL
                     ? collector.register_object (self, mutator, object, size)
                     : petri_object_get_direct_ref (object);

  listener.allocated ((PetriThread *) mutator, ref, size);
  return ref;
}

static void
before_store (PetriAccess *access)
{
  listener.overwriting (access->old_value);
  petri_barrier_run (&barriers.before_store, &barriers, access);
}

static void
after_store (PetriAccess *access)
{
  petri_barrier_run (&barriers.after_store, &barriers, access);
  listener.stored (access->object, access->slot, &access->value, 1);
}

static void
after_stores (PetriMutator *mutator, PetriObject *object, PetriRef *slots, gsize count)
{
  if (barriers.after_store.action != PETRI_ACTION_NONE)
    barriers.after_store.range (mutator, object, slots, count);
  listener.stored (object, slots, slots, count);
}

static void
on_weak_read (PetriAccess *access)
{
  petri_barrier_run (&barriers.on_weak_read, &barriers, access);
  listener.weakly_read (access->value);
}

static void
detach_mutator (PetriCollector *self, PetriMutator *mutator)
{
  listener.thread_ended ();
  if (collector.detach_mutator != NULL)
    collector.detach_mutator (self, mutator);
}

static void
visit_followed (PetriRoots roots, PetriRootVisitor *visitor)
{
  if (roots & PETRI_ROOTS_WEAK)
    listener.visit_followed (visitor,
                             (roots & PETRI_ROOTS_ONLY_YOUNG) && collector.is_young != NULL);
}

static void
visit_roots (PetriRoots roots, PetriRootVisitor *visitor)
{
  host.visit_roots (roots, visitor);
  visit_followed (roots, visitor);
}

static gboolean
visit_root_chunk (PetriRoots roots, guint chunk, PetriRootVisitor *visitor)
{
  if (chunk == 0 && petri_heap_get_pause () != NULL)
    visit_followed (roots, visitor);
  return host.visit_root_chunk (roots, chunk, visitor);
}

typedef struct
{
  PetriRootVisitor visitor;
  PetriMutator *reader;
} Refresher;

static void
choose_reader (PetriMutator *mutator, gpointer refresher)
{
  ((Refresher *) refresher)->reader = mutator;
}

static void
refresh_slot (PetriRootVisitor *visitor, PetriRef *slot)
{
  *slot = petri_collector_resolve (petri_heap.collector, *slot);
  *slot =
      petri_access_read (PETRI_ACCESS_LOAD, &barriers, ((Refresher *) visitor)->reader, NULL, slot);
}

/* A collector that settles weak roots between pauses cannot be shown the followed slots, which
 * threads change meanwhile. So each of its pauses ends by clearing those that it has found dead,
 * and by loading the others, which moves their objects now if they are to move. */
static void
refresh_followed (const PetriEvent *event, gpointer unused)
{
  Refresher refresher = { { refresh_slot } };

  host.foreach_mutator (choose_reader, &refresher);
  if (event->pause->kind == PETRI_PAUSE_CYCLE && refresher.reader != NULL)
    listener.visit_followed (&refresher.visitor, FALSE);
}

static void
wrap_roots (void)
{
  ((PetriHost *) petri_heap.host)->visit_roots = visit_roots;
  ((PetriHost *) petri_heap.host)->visit_root_chunk = visit_root_chunk;
  if (collector.before_root_store != NULL)
    petri_events_subscribe (PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_END), refresh_followed, NULL);
}

static void
wrap_allocation (void)
{
  petri_heap.is_watched = TRUE;
  petri_heap.max_inline_size = 0;
  if (listener.allocated != NULL)
    petri_heap.collector->register_object = register_object;
  if (listener.will_allocate != NULL)
    {
      petri_heap.fast_path.kind = PETRI_FAST_PATH_NONE;
      petri_heap.collector->allocate = allocate;
    }
}

static PetriBarrier
state_call (void (*function) (PetriAccess *access))
{
  return (PetriBarrier){ .action = PETRI_ACTION_CALL, .function = function };
}

static void
wrap_barriers (void)
{
  if (listener.overwriting != NULL)
    petri_heap.barriers.before_store = state_call (before_store);
  if (listener.weakly_read != NULL)
    petri_heap.barriers.on_weak_read = state_call (on_weak_read);
  if (listener.stored == NULL)
    return;
  petri_heap.barriers.after_store = state_call (after_store);
  if (barriers.after_store.action == PETRI_ACTION_NONE || barriers.after_store.range != NULL)
    petri_heap.barriers.after_store.range = after_stores;
}

void
petri_object_events_listen (const PetriObjectListener *wanted)
{
  listener = *wanted;
  collector = *petri_heap.collector;
  barriers = petri_heap.barriers;
  host = *petri_heap.host;

  wrap_allocation ();
  wrap_barriers ();
  if (listener.thread_ended != NULL)
    petri_heap.collector->detach_mutator = detach_mutator;
  if (listener.visit_followed != NULL)
    wrap_roots ();
}
