/* Thread-local allocation buffers: each thread bumps a pointer through a range of its own.
 *
 * A thread's buffers start small and double, so that idle threads waste little and busy ones
 * seldom come back. */
#include <petri/allocator.h>
#include <petri/host.h>
#include <petri/plugin.h>

#define SMALLEST_BUFFER ((gsize) 2048)

/* No buffer is larger than this share of what the collector gives between two collections. */
#define BUFFERS_PER_CYCLE 128

/* A buffer is given up only when no more than this share of it is left. */
#define WASTE_SHARE 32

/* The allocator's word of a mutator that holds the size of its next buffer. */
#define NEXT_SIZE 0

typedef struct
{
  PetriAllocator allocator;
  PetriRangeSource *source;
  gsize largest_buffer;
  guint64 taken_bytes;
  guint64 wasted_bytes;
} Tlab;

static PetriRange
take (Tlab *self, PetriMutator *mutator, gsize minimum, gsize wanted)
{
  PetriRange range = self->source->take (self->source, minimum, wanted);
  gsize size = (gsize) (range.end - range.start);

  mutator->given_bytes += size;
  __atomic_fetch_add (&self->taken_bytes, size, __ATOMIC_RELAXED);
  return range;
}

static void
waste (Tlab *self, PetriMutator *mutator, char *start, const char *end)
{
  gsize size = (gsize) (end - start);

  petri_write_filler (start, size);
  mutator->given_bytes -= size;
  __atomic_fetch_add (&self->wasted_bytes, size, __ATOMIC_RELAXED);
}

static void
retire_mutator (PetriAllocator *allocator, PetriMutator *mutator)
{
  waste ((Tlab *) allocator, mutator, mutator->cursor, mutator->limit);
  mutator->cursor = mutator->limit = NULL;
  mutator->allocator_words[NEXT_SIZE] /= 2;
}

static gsize
choose_buffer_size (const Tlab *self, const PetriMutator *mutator)
{
  gsize size =
      MIN (mutator->allocator_words[NEXT_SIZE], self->source->capacity / BUFFERS_PER_CYCLE);

  size = MIN (MAX (size, SMALLEST_BUFFER), self->largest_buffer);
  return size & ~(gsize) (PETRI_OBJECT_ALIGNMENT - 1);
}

static gpointer
allocate (PetriAllocator *allocator, PetriMutator *mutator, gsize size)
{
  Tlab *self = (Tlab *) allocator;
  gpointer memory = petri_fast_path_allocate (&allocator->fast_path, mutator, size);

  if (memory != NULL)
    return memory;

  gsize buffer_size = choose_buffer_size (self, mutator);
  gsize rest = (gsize) (mutator->limit - mutator->cursor);
  gboolean keeps_buffer = rest > buffer_size / WASTE_SHARE || size > self->largest_buffer;
  PetriRange range = take (self, mutator, size, keeps_buffer ? size : size + buffer_size);

  if (range.start == range.end)
    return NULL;
  if (keeps_buffer)
    waste (self, mutator, range.start + size, range.end);
  else
    {
      waste (self, mutator, mutator->cursor, mutator->limit);
      mutator->cursor = range.start + size;
      mutator->limit = range.end;
      mutator->allocator_words[NEXT_SIZE] = 2 * buffer_size;
    }
  return range.start;
}

static void
get_statistics (PetriAllocator *allocator, PetriAllocatorStatistics *statistics)
{
  Tlab *self = (Tlab *) allocator;

  *statistics = (PetriAllocatorStatistics){
    .taken_bytes = __atomic_load_n (&self->taken_bytes, __ATOMIC_RELAXED),
    .wasted_bytes = __atomic_load_n (&self->wasted_bytes, __ATOMIC_RELAXED),
  };
}

static void
destroy (PetriAllocator *allocator)
{
  g_free (allocator);
}

static PetriAllocator *
create (const PetriHost *host, PetriRangeSource *source)
{
  Tlab *self = g_new0 (Tlab, 1);

  self->allocator = (PetriAllocator){ .fast_path.kind = PETRI_FAST_PATH_THREAD_BUMP,
                                      .allocate = allocate,
                                      .retire_mutator = retire_mutator,
                                      .get_statistics = get_statistics,
                                      .destroy = destroy };
  self->source = source;
  self->largest_buffer = (gsize) host->settings->get_number ("tlab.size");
  return &self->allocator;
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriSetting settings[] = {
    { "tlab.size", PETRI_SETTING_SIZE, "64k", "The largest buffer that a thread gets", 256,
      1 << 30 },
    { NULL },
  };
  static const PetriAllocatorInterface interface = { create };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_ALLOCATOR,
    .name = "tlab",
    .summary = "Each thread bumps a pointer through a buffer of its own",
    .settings = settings,
    .interface = &interface,
  };
  return &plugin;
}
