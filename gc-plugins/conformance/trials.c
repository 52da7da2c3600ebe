/* The trials. The model checks after every pause that nothing live was lost; these add that what
 * is dead does go. */
#include "trials.h"

#define THREAD_COUNT 4
#define OBJECTS_PER_THREAD 10000

static void
require (gboolean condition, const char *fault)
{
  if (!condition)
    mock_fail ("%s", fault);
}

static Value
require_value (Value value)
{
  require (value.node != NULL, "out of memory in a heap that is nearly empty");
  return value;
}

static void
try_allocation (GRand *dice)
{
  churn (dice, MB, 4 * MB, FALSE);
}

typedef struct
{
  PetriMutator mutator;
  guint64 stamp;
  guint64 *arrays[OBJECTS_PER_THREAD];
} Racer;

/* It stops when the allocator is empty, since only the program's own thread may collect. */
static gpointer
race (gpointer data)
{
  Racer *self = data;
  PetriAllocator *allocator = mock.collector->allocator;

  for (guint i = 0; i < OBJECTS_PER_THREAD; i++)
    {
      gsize size = PETRI_ARRAY_ELEMENTS_OFFSET + 8 * (gsize) (1 + i % 9);
      guint64 *array = petri_fast_path_allocate (&allocator->fast_path, &self->mutator, size);

      if (array == NULL && (array = allocator->allocate (allocator, &self->mutator, size)) == NULL)
        break;
      petri_write_filler (array, size);
      array[2] = self->stamp + i;
      self->arrays[i] = array;
    }
  if (allocator->retire_mutator != NULL)
    allocator->retire_mutator (allocator, &self->mutator);
  return NULL;
}

static void
try_threads (GRand *dice)
{
  g_autofree Racer *racers = g_new0 (Racer, THREAD_COUNT);
  GThread *threads[THREAD_COUNT];

  for (guint i = 0; i < THREAD_COUNT; i++)
    {
      racers[i].stamp = (guint64) (i + 1) << 48;
      threads[i] = g_thread_new ("racer", race, &racers[i]);
    }
  for (guint i = 0; i < THREAD_COUNT; i++)
    g_thread_join (threads[i]);
  for (const Racer *racer = racers; racer < racers + THREAD_COUNT; racer++)
    for (guint i = 0; i < OBJECTS_PER_THREAD && racer->arrays[i] != NULL; i++)
      require (racer->arrays[i][2] == racer->stamp + i,
               "two threads were given the same memory; likely cause: shared state that changes "
               "without a lock or a compare-and-swap");
  model_collect (PETRI_REQUEST_EXPLICIT);
}

static void
try_random_graphs (GRand *dice)
{
  churn (dice, MB, 32 * MB, FALSE);
}

static void
try_growth (GRand *dice)
{
  churn (dice, 3 * MB, 16 * MB, FALSE);
}

/* Leaves in root @depth a tree that deep, some of whose nodes also refer to root 0's object. */
static void
grow_tree (GRand *dice, guint depth)
{
  static const PetriClassId classes[] = { CLASS_PAIR, CLASS_RECORD, CLASS_WIDE, CLASS_OBJECTS };
  PetriClassId id = depth == 1 ? CLASS_BYTES : classes[g_rand_int_range (dice, 0, 4)];
  guint32 length = id == CLASS_BYTES || id == CLASS_OBJECTS ? g_rand_int_range (dice, 1, 40) : 0;

  model_set_root (depth, require_value (model_new (id, length * (depth == 1 ? 8 : 1))));

  guint count = model_get_root (depth).node->slot_count;
  for (guint i = 0; i < 3 && count > 0; i++)
    {
      if (i > 0)
        grow_tree (dice, depth - 1);
      model_store (model_get_root (depth), (guint) g_rand_int_range (dice, 0, (gint32) count),
                   model_get_root (i > 0 ? depth - 1 : 0));
    }
}

/* Enough survives at once for a collector to use the loops that it keeps for large jobs. */
static void
try_forest (GRand *dice)
{
  const guint depth = 6;
  const guint32 count = 4000;

  model_set_root (depth + 1, require_value (model_new (CLASS_OBJECTS, count)));
  for (guint i = 0; i < count; i++)
    {
      grow_tree (dice, depth);
      model_store (model_get_root (depth + 1), i, model_get_root (depth));
      model_set_root (0, model_get_root ((guint) g_rand_int_range (dice, 1, (gint32) depth)));
    }
  for (gsize bytes = 0; bytes < mock.host.maximum_size && model_litter (4096);)
    bytes += 4096;
}

/* Adds a chain of about @bytes to root @root, and returns how many it got. */
static gsize
hoard (GRand *dice, guint root, gsize bytes)
{
  gsize held = 0;

  while (held < bytes)
    {
      Value link = model_new (CLASS_OBJECTS, (guint32) g_rand_int_range (dice, 1, 200));

      if (link.node == NULL)
        break;
      model_store (link, 0, model_get_root (root));
      model_set_root (root, link);
      held += petri_object_get_size (mock.shapes, model_get_object (link.ref));
    }
  return held;
}

static gsize
get_usable_size (void)
{
  PetriHeapUsage usage = { 0 };
  gsize size = 0;

  mock.collector->get_usage (mock.collector, &usage);
  for (guint i = 0; i < usage.space_count; i++)
    size += usage.spaces[i].maximum;
  return MIN (size, mock.host.maximum_size);
}

/* Calm spells make a collector hopeful, and then everything survives. */
static void
try_pressure (GRand *dice)
{
  const guint root = MOCK_STRONG_ROOTS - 1;

  for (guint round = 0; round < 2; round++)
    {
      hoard (dice, root, get_usable_size () * 6 / 10);
      for (gsize bytes = 0; bytes < 2 * mock.host.maximum_size && model_litter (4096);)
        bytes += 4096;
      hoard (dice, root, get_usable_size () * 3 / 10);
      model_set_root (0, model_get_root (root));
      churn (dice, get_usable_size (), 3 * MB, TRUE);
      for (guint i = 0; i < MOCK_STRONG_ROOTS; i++)
        model_set_root (i, NO_VALUE);
    }
}

static void
try_exhaustion (GRand *dice)
{
  model_set_root (1, require_value (model_new (CLASS_LONGS, 100)));
  model_set_root (1, require_value (model_new_reference (CLASS_SOFT_REFERENCE, 1)));
  model_get_root (1).node->is_recently_used = TRUE;

  for (guint round = 0; round < 2; round++)
    {
      gsize held = hoard (dice, 0, 2 * mock.host.maximum_size);

      require (held <= mock.host.maximum_size, "the heap held more than its maximum size");
      require (held >= get_usable_size () * 4 / 10,
               round == 0 ? "memory ran out with under 40% of the heap in use"
                          : "memory was not reclaimed after running out");
      require (model_get_root (1).node->referent == NULL,
               "memory ran out before soft references were cleared");
      model_set_root (0, NO_VALUE);
    }
  require (model_new (CLASS_LONGS, (guint32) (mock.host.maximum_size / 8)).node == NULL,
           "an array larger than the heap was allocated");
}

/* Leaves in @root a Reference of class @id to what root 0 holds. */
static Node *
refer (guint root, PetriClassId id)
{
  model_set_root (root, require_value (model_new_reference (id, 0)));
  return model_get_root (root).node;
}

static void
try_references (GRand *dice)
{
  model_set_root (0, require_value (model_new (CLASS_PAIR, 0)));
  Node *recent = refer (1, CLASS_SOFT_REFERENCE);
  Node *weak_of_soft = refer (2, CLASS_WEAK_REFERENCE);
  recent->is_recently_used = TRUE;

  model_set_root (0, require_value (model_new (CLASS_PAIR, 0)));
  Node *stale = refer (3, CLASS_SOFT_REFERENCE);
  Node *weak = refer (4, CLASS_WEAK_REFERENCE);
  Node *final = refer (5, CLASS_FINAL_REFERENCE);
  Node *phantom = refer (6, CLASS_PHANTOM_REFERENCE);
  model_set_weak_root (0, model_get_root (0));

  model_collect (PETRI_REQUEST_EXPLICIT);
  require (mock.pending->len == 0, "a reference was enqueued while its referent was reachable");

  model_set_root (0, NO_VALUE);
  model_collect (PETRI_REQUEST_EXPLICIT);
  require (weak_of_soft->referent != NULL, "a weak reference lost an object that a soft one keeps");
  require (stale->referent == NULL, "a soft reference that was long unused was not cleared");
  require (weak->referent == NULL, "a weak reference to a dead object was not cleared");
  require (final->is_enqueued, "a dead object's final reference was not enqueued");
  require (phantom->referent != NULL && model_graph.weak_roots[0] != NULL,
           "a phantom reference or a weak root was cleared before its object was finalized");

  model_collect (PETRI_REQUEST_EXPLICIT);
  require (mock.pending->len == 3, "a reference was enqueued twice");

  model_finalize (model_get_root (5));
  model_collect (PETRI_REQUEST_EXPLICIT);
  require (phantom->referent == NULL, "a phantom reference to a dead object was not cleared");
  require (model_graph.weak_roots[0] == NULL, "a weak root to a dead object was not cleared");

  model_collect (PETRI_REQUEST_LAST_RESORT);
  require (recent->referent == NULL, "the last resort did not clear a soft reference");
}

const Trial trials[] = {
  { "allocation", try_allocation, FALSE, 32 * MB, 32 * MB },
  { "threads", try_threads, FALSE, 32 * MB, 32 * MB },
  { "graphs", try_random_graphs, TRUE, 12 * MB, 12 * MB },
  { "references", try_references, TRUE, 8 * MB, 8 * MB },
  { "growth", try_growth, TRUE, 2 * MB, 48 * MB },
  { "forest", try_forest, TRUE, 96 * MB, 96 * MB },
  { "pressure", try_pressure, TRUE, 8 * MB, 8 * MB },
  { "exhaustion", try_exhaustion, TRUE, 4 * MB, 8 * MB },
  { NULL },
};
