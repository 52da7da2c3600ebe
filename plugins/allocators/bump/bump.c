/* One pointer that all threads advance by compare-and-swap. */
#include <petri/allocator.h>
#include <petri/plugin.h>

/* The source zeroes what it gives, so small helpings stay in the cache until they are used. */
#define HELPING ((gsize) 64 * 1024)

typedef struct
{
  PetriAllocator allocator;
  PetriRangeSource *source;
  guint64 range; /* as PETRI_FAST_PATH_SHARED_BUMP describes it */
  GMutex lock;   /* held to change to another range */
  PetriAllocatorStatistics statistics;
} Bump;

static PetriRange
unpack (guint64 range)
{
  return (PetriRange){ (char *) petri_direct_ref_get_object ((PetriRef) range),
                       (char *) petri_direct_ref_get_object ((PetriRef) (range >> 32)) };
}

static guint64
pack (PetriRange range)
{
  return petri_object_get_direct_ref ((PetriObject *) range.start)
         | (guint64) petri_object_get_direct_ref ((PetriObject *) range.end) << 32;
}

static PetriRange
withdraw_range (Bump *self)
{
  return unpack (__atomic_exchange_n (&self->range, 0, __ATOMIC_ACQ_REL));
}

static void
waste (Bump *self, PetriRange range)
{
  petri_write_filler (range.start, (gsize) (range.end - range.start));
  self->statistics.wasted_bytes += (gsize) (range.end - range.start);
}

static gpointer
refill (Bump *self, PetriMutator *mutator, gsize size)
{
  PetriRange range = self->source->take (self->source, size, MAX (size, HELPING));

  if (range.start == range.end)
    return NULL;
  self->statistics.taken_bytes += (gsize) (range.end - range.start);
  mutator->given_bytes += size;

  /* In a contiguous space the new range continues the old one, and nothing is lost. */
  PetriRange rest = withdraw_range (self);
  if (rest.end == range.start)
    range.start = rest.start;
  else
    waste (self, rest);
  __atomic_store_n (&self->range, pack ((PetriRange){ range.start + size, range.end }),
                    __ATOMIC_RELEASE);
  return range.start;
}

static gpointer
allocate (PetriAllocator *allocator, PetriMutator *mutator, gsize size)
{
  Bump *self = (Bump *) allocator;

  g_mutex_lock (&self->lock);
  gpointer memory = petri_fast_path_allocate (&allocator->fast_path, mutator, size);
  if (memory == NULL)
    memory = refill (self, mutator, size);
  g_mutex_unlock (&self->lock);
  return memory;
}

static void
retire (PetriAllocator *allocator)
{
  Bump *self = (Bump *) allocator;

  waste (self, withdraw_range (self));
}

static void
get_statistics (PetriAllocator *allocator, PetriAllocatorStatistics *statistics)
{
  Bump *self = (Bump *) allocator;

  g_mutex_lock (&self->lock);
  PetriRange rest = unpack (__atomic_load_n (&self->range, __ATOMIC_RELAXED));
  *statistics = self->statistics;
  statistics->free_bytes = statistics->largest_free_bytes = (gsize) (rest.end - rest.start);
  g_mutex_unlock (&self->lock);
}

static void
destroy (PetriAllocator *allocator)
{
  g_mutex_clear (&((Bump *) allocator)->lock);
  g_free (allocator);
}

static PetriAllocator *
create (const PetriHost *host, PetriRangeSource *source)
{
  Bump *self = g_new0 (Bump, 1);

  self->allocator = (PetriAllocator){ .fast_path = { PETRI_FAST_PATH_SHARED_BUMP, &self->range },
                                      .allocate = allocate,
                                      .retire = retire,
                                      .get_statistics = get_statistics,
                                      .destroy = destroy };
  self->source = source;
  g_mutex_init (&self->lock);
  return &self->allocator;
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriAllocatorInterface interface = { create };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_ALLOCATOR,
    .name = "bump",
    .summary = "All threads advance one shared pointer by compare-and-swap",
    .interface = &interface,
  };
  return &plugin;
}
