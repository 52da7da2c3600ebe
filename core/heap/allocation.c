/* Making objects, and each thread's standing with the allocator. */
#include "heap-private.h"

#include <petri/exceptions.h>

#define BYTES_PER_FUEL 32

static gsize max_fast_size;
static guint64 stress_interval;
static guint64 stress_bytes;
static guint64 departed_bytes; /* allocated by threads that have ended */

void
petri_heap_start_allocation (void)
{
  PetriCollector *collector = petri_heap.collector;

  stress_interval = (guint64) petri_settings.get_number ("heap.stress");
  max_fast_size = stress_interval == 0 ? collector->max_fast_size : 0;

  petri_heap.fast_path = collector->allocator->fast_path;
  petri_heap.new_header_bits = collector->new_header_bits;
  if (collector->register_object == NULL && petri_heap.fast_path.kind != PETRI_FAST_PATH_NONE)
    petri_heap.max_inline_size = max_fast_size;
}

static void
retire_mutator (PetriMutator *mutator, gpointer unused)
{
  PetriAllocator *allocator = petri_heap.collector->allocator;

  if (allocator->retire_mutator != NULL)
    allocator->retire_mutator (allocator, mutator);
}

void
petri_heap_make_walkable (void)
{
  PetriAllocator *allocator = petri_heap.collector->allocator;

  petri_heap_foreach_mutator (retire_mutator, NULL);
  if (allocator->retire != NULL)
    allocator->retire (allocator);
}

void
petri_heap_attach_thread (PetriThread *thread)
{
  PetriThreadRecord *record = petri_thread_get_record (thread);
  PetriCollector *collector = petri_heap.collector;

  record->hash_state =
      (guint64) petri_settings.get_number ("vm.seed") << 32 ^ thread->serial << 52 ^ thread->serial;
  if (collector->attach_mutator != NULL)
    collector->attach_mutator (collector, &thread->mutator);
  record->is_mutator = TRUE;
}

void
petri_heap_detach_thread (PetriThread *thread)
{
  PetriCollector *collector = petri_heap.collector;

  retire_mutator (&thread->mutator, NULL);
  if (collector->detach_mutator != NULL)
    collector->detach_mutator (collector, &thread->mutator);
  petri_thread_get_record (thread)->is_mutator = FALSE;
  __atomic_add_fetch (&departed_bytes, thread->mutator.given_bytes, __ATOMIC_RELAXED);
  thread->mutator.given_bytes = 0;
}

static void
add_allocated_bytes (PetriThread *thread, gpointer total)
{
  *(guint64 *) total += petri_mutator_get_allocated_bytes (&thread->mutator);
}

guint64
petri_heap_get_allocated_bytes (void)
{
  guint64 total = __atomic_load_n (&departed_bytes, __ATOMIC_RELAXED);

  petri_threads_foreach (add_allocated_bytes, &total);
  return total;
}

static void
apply_stress (PetriThread *thread, gsize size)
{
  guint64 before = __atomic_fetch_add (&stress_bytes, size, __ATOMIC_RELAXED);

  if (before / stress_interval != (before + size) / stress_interval)
    petri_heap_collect (thread, PETRI_REQUEST_STRESS, "heap.stress");
}

static G_GNUC_NO_INLINE PetriObject *
allocate_slowly (PetriThread *thread, PetriClassId id, gsize size)
{
  PetriCollector *collector = petri_heap.collector;
  const char *failure = "Java heap space";
  guint64 given_bytes = thread->mutator.given_bytes;
  PetriClassPin pin;

  petri_thread_push_class_pin (thread, &pin, id);
  if (stress_interval != 0)
    apply_stress (thread, size);
  PetriObject *object = collector->allocate (collector, &thread->mutator, size, &failure);
  petri_thread_pop_class_pin (thread);

  if (object == NULL)
    petri_throw_out_of_memory (thread, failure);
  /* Or a thread could fill the heap within one turn, and in no virtual time. */
  else if (petri_scheduler_is_deterministic () && thread->fuel >= 0)
    thread->fuel -=
        (gint32) ((gint64) (thread->mutator.given_bytes - given_bytes) / BYTES_PER_FUEL);
  return object;
}

PetriRef
petri_heap_allocate (PetriThread *thread, PetriClassId id, gint32 length)
{
  PetriCollector *collector = petri_heap.collector;
  PetriShape shape = petri_shapes.shapes[id];
  gsize size = petri_shape_get_size (shape, (guint32) length);
  PetriObject *object = NULL;

  if (size <= max_fast_size)
    object = petri_fast_path_allocate (&petri_heap.fast_path, &thread->mutator, size);
  if (G_UNLIKELY (object == NULL) && (object = allocate_slowly (thread, id, size)) == NULL)
    return PETRI_NULL;

  petri_object_initialise (object, petri_header_for_class (id) | petri_heap.new_header_bits,
                           shape.element_size != 0 ? length : 0);

  PetriRef ref = collector->register_object == NULL
                     ? petri_object_get_direct_ref (object)
                     : collector->register_object (collector, &thread->mutator, object, size);
  return G_LIKELY (petri_heap.allocated == NULL) ? ref : petri_heap.allocated (thread, ref);
}

PetriRef
petri_heap_new_instance (PetriThread *thread, PetriClass *klass)
{
  return petri_heap_allocate (thread, klass->id, 0);
}

PetriRef
petri_heap_new_array (PetriThread *thread, PetriClass *array_class, gint32 length)
{
  if (G_LIKELY ((guint32) length <= PETRI_MAX_ARRAY_LENGTH))
    return petri_heap_allocate (thread, array_class->id, length);
  if (length < 0)
    petri_throw (thread, "java/lang/NegativeArraySizeException", "%d", length);
  else
    petri_throw_out_of_memory (thread, "Requested array size exceeds VM limit");
  return PETRI_NULL;
}
