/* Mark-compact with handles: a reference is an index into a pool that holds the addresses.
 *
 * Invariant: each object has exactly one handle, which is the only place that holds its address.
 * Moving an object changes that handle and no slot or root; the price is one more load on every
 * access. A free handle holds null. The pool counts against the size of the heap. */
#include <petri/toolkit/single-space.h>

/* Threads share the pool out in blocks, and each searches its own block for free handles. */
#define BLOCK_SIZE 256
#define BLOCKS_FOR_THREADS 65536

/* The words of a mutator. */
enum
{
  NEXT_HANDLE,
  BLOCK_END,
};

typedef struct
{
  PetriSingleSpace heap;
  PetriCompactor compactor;
  PetriRangeSource source; /* the space, less what the pool takes */
  PetriRef *pool;
  gsize pool_size; /* in handles: enough for a heap full of the smallest objects */
  gsize committed_handles;

  GMutex lock;
  gsize next_block;     /* its first handle */
  gsize high_water;     /* no handle from here on is in use */
  PetriStack leftovers; /* where threads that have ended stopped in their blocks */
} Handles;

/* What the objects and the pool leave of the heap's maximum size. */
static gsize
count_spare_bytes (Handles *self)
{
  gsize used = petri_space_get_used (&self->heap.space)
               + __atomic_load_n (&self->high_water, __ATOMIC_RELAXED) * sizeof (PetriRef);

  return self->heap.plan.host->maximum_size - MIN (used, self->heap.plan.host->maximum_size);
}

/* A buffer full of the smallest objects needs half its size in handles. */
static PetriRange
take_range (PetriRangeSource *source, gsize minimum, gsize wanted)
{
  Handles *self = (Handles *) ((char *) source - offsetof (Handles, source));
  PetriRangeSource *space = &self->heap.space.source;
  gsize spare = count_spare_bytes (self);

  if (minimum > spare)
    return (PetriRange){ 0 };
  return space->take (space, minimum,
                      MIN (wanted, petri_align_down (spare / 3 * 2, PETRI_OBJECT_ALIGNMENT)));
}

static void
take_block (Handles *self, PetriMutator *mutator)
{
  g_mutex_lock (&self->lock);
  gsize first = petri_stack_is_empty (&self->leftovers) ? self->next_block
                                                        : petri_stack_pop (&self->leftovers);
  gsize end = petri_align_up (first + 1, BLOCK_SIZE);

  g_assert (end <= self->pool_size);
  if (end > self->committed_handles)
    self->committed_handles =
        petri_table_commit (self->pool, MIN (end + end / 8, self->pool_size) * sizeof (PetriRef))
        / sizeof (PetriRef);
  self->next_block = MAX (self->next_block, end);
  __atomic_store_n (&self->high_water, MAX (self->high_water, end), __ATOMIC_RELAXED);
  g_mutex_unlock (&self->lock);
  mutator->words[NEXT_HANDLE] = first;
  mutator->words[BLOCK_END] = end;
}

static PetriRef
register_object (PetriCollector *collector, PetriMutator *mutator, PetriObject *object, gsize size)
{
  Handles *self = (Handles *) collector;
  PetriRef handle;

  do
    {
      if (mutator->words[NEXT_HANDLE] == mutator->words[BLOCK_END])
        take_block (self, mutator);
      handle = (PetriRef) mutator->words[NEXT_HANDLE]++;
    }
  while (self->pool[handle] != PETRI_NULL);
  self->pool[handle] = petri_object_get_direct_ref (object);
  return handle;
}

static void
detach_mutator (PetriCollector *collector, PetriMutator *mutator)
{
  Handles *self = (Handles *) collector;

  g_mutex_lock (&self->lock);
  if (mutator->words[NEXT_HANDLE] != mutator->words[BLOCK_END])
    petri_stack_push (&self->leftovers, mutator->words[NEXT_HANDLE]);
  g_mutex_unlock (&self->lock);
}

static void
forget_block (PetriMutator *mutator, gpointer data)
{
  mutator->words[NEXT_HANDLE] = mutator->words[BLOCK_END] = 0;
}

/* Points the handles of the living at their new places, and frees those of the dead. */
static void
sweep_pool (Handles *self)
{
  gsize last = 0;

  for (gsize handle = 1; handle < self->high_water; handle++)
    {
      PetriRef address = self->pool[handle];
      gboolean is_live =
          address != PETRI_NULL && petri_bitmap_test (&self->heap.marker.marks, address);

      self->pool[handle] =
          is_live ? petri_compactor_forward (&self->compactor, address) : PETRI_NULL;
      last = is_live ? handle : last;
    }
  self->high_water = last + 1;
  self->next_block = 1; /* handle 0 is null */
  petri_stack_clear (&self->leftovers);
  self->heap.plan.host->foreach_mutator (forget_block, NULL);
}

static gboolean
collect (PetriPlan *plan, PetriCollection *collection)
{
  Handles *self = (Handles *) plan;
  PetriSingleSpace *heap = &self->heap;
  PetriRange objects = petri_space_get_objects (&heap->space);

  petri_marker_mark_heap (&heap->marker, collection->clear_soft);
  petri_single_space_slide (heap, &self->compactor, collection->pause);

  gint64 start = plan->host->now ();
  sweep_pool (self);
  petri_report_phase (plan->host, "Update handles", &start);

  petri_single_space_unmark (heap, objects);
  gboolean has_room =
      petri_single_space_resize (heap, petri_space_get_used (&heap->space), collection->needed);
  self->source.capacity = heap->space.source.capacity;
  return has_room && collection->needed <= count_spare_bytes (self);
}

static void
walk (PetriCollector *collector, PetriObjectFunc func, gpointer data)
{
  Handles *self = (Handles *) collector;

  for (gsize handle = 1; handle < self->high_water; handle++)
    if (self->pool[handle] != PETRI_NULL)
      func ((PetriRef) handle, petri_direct_ref_get_object (self->pool[handle]), data);
}

static void
destroy (PetriCollector *collector)
{
  Handles *self = (Handles *) collector;

  petri_table_free (self->pool, self->pool_size * sizeof (PetriRef));
  petri_stack_clear (&self->leftovers);
  petri_compactor_clear (&self->compactor);
  petri_single_space_clear (&self->heap);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static PetriCollector *
create (const PetriHost *host, GError **error)
{
  g_autofree Handles *self = g_new0 (Handles, 1);
  PetriCollector *collector = &self->heap.plan.collector;

  self->heap.commits_on_demand = TRUE;
  self->source = (PetriRangeSource){ take_range, host->initial_size };
  if (!petri_single_space_init (&self->heap, host, "Handles", &self->source, error))
    return NULL;
  petri_compactor_init (&self->compactor, &self->heap.marker, NULL);
  g_mutex_init (&self->lock);
  self->pool_size =
      MIN (host->maximum_size / sizeof (PetriObject) + (gsize) BLOCKS_FOR_THREADS * BLOCK_SIZE,
           G_MAXUINT32);
  self->pool = petri_table_new_uncommitted (self->pool_size * sizeof (PetriRef), TRUE);
  self->next_block = 1;
  petri_marker_use_handles (&self->heap.marker, self->pool);

  self->heap.plan.collect = collect;
  collector->barriers.handle_table = self->pool;
  collector->register_object = register_object;
  collector->detach_mutator = detach_mutator;
  collector->walk = walk;
  collector->destroy = destroy;
  return (PetriCollector *) g_steal_pointer (&self);
}

PETRI_DEFINE_COLLECTOR ("handles", create, NULL,
                        "Mark-compact in which references go through a pool of handles")
