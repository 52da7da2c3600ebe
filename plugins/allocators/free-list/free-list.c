/* A free list: each object is cut from the free block that the chosen fit picks.
 *
 * The blocks are the ranges that the collector has handed over, and what is left of them. Under a
 * collector that sweeps they are holes of all sizes, which is where the fits differ. */
#include <petri/allocator.h>
#include <petri/host.h>
#include <petri/plugin.h>

/* When no block fits, the list takes this many more, to have a choice. */
#define BLOCKS_PER_REFILL 16
#define LARGEST_BLOCK ((gsize) 32 * 1024)
#define SMALLEST_BLOCK ((gsize) 16)

/* A list longer than this drops its oldest block, which bounds the cost of a search. */
#define LONGEST_LIST 64

/* Segregated fit keeps a list for each power of two. The other fits use only the first list. */
#define SIZE_CLASSES 64

typedef enum
{
  FIT_FIRST,
  FIT_BEST,
  FIT_SEGREGATED,
} Fit;

typedef struct
{
  guint length;
  PetriRange blocks[LONGEST_LIST]; /* oldest first */
} List;

typedef struct
{
  PetriAllocator allocator;
  PetriRangeSource *source;
  Fit fit;
  GMutex lock;
  List lists[SIZE_CLASSES];
  guint64 occupied; /* bit N: list N has a block */
  PetriAllocatorStatistics statistics;
} FreeList;

static gsize
get_size (PetriRange block)
{
  return (gsize) (block.end - block.start);
}

static guint
get_class (const FreeList *self, gsize size)
{
  return self->fit == FIT_SEGREGATED ? g_bit_storage (size) : 0;
}

static void
waste (FreeList *self, PetriRange block)
{
  petri_write_filler (block.start, get_size (block));
  self->statistics.wasted_bytes += get_size (block);
}

static PetriRange
remove_block (FreeList *self, guint size_class, guint index)
{
  List *list = &self->lists[size_class];
  PetriRange block = list->blocks[index];

  list->length--;
  memmove (&list->blocks[index], &list->blocks[index + 1], (list->length - index) * sizeof block);
  if (list->length == 0)
    self->occupied &= ~(G_GUINT64_CONSTANT (1) << size_class);
  return block;
}

static void
add_block (FreeList *self, PetriRange block)
{
  if (get_size (block) < SMALLEST_BLOCK)
    {
      waste (self, block);
      return;
    }

  guint size_class = get_class (self, get_size (block));
  List *list = &self->lists[size_class];

  if (list->length == LONGEST_LIST)
    waste (self, remove_block (self, size_class, 0));
  list->blocks[list->length++] = block;
  self->occupied |= G_GUINT64_CONSTANT (1) << size_class;
}

/* The index of the block of @list to cut @size bytes from, or -1. */
static gint
find_block (const FreeList *self, const List *list, gsize size)
{
  gint best = -1;

  for (gint i = 0; i < (gint) list->length; i++)
    {
      gsize block_size = get_size (list->blocks[i]);

      if (block_size < size)
        continue;
      if (self->fit != FIT_BEST || block_size == size)
        return i;
      if (best < 0 || block_size < get_size (list->blocks[best]))
        best = i;
    }
  return best;
}

static gpointer
cut (FreeList *self, guint size_class, guint index, gsize size)
{
  PetriRange *block = &self->lists[size_class].blocks[index];
  char *memory = block->start;

  block->start += size;
  if (get_size (*block) < SMALLEST_BLOCK || get_class (self, get_size (*block)) != size_class)
    add_block (self, remove_block (self, size_class, index));
  return memory;
}

static gpointer
search (FreeList *self, gsize size)
{
  guint64 classes = self->occupied & (G_MAXUINT64 << get_class (self, size));

  for (; classes != 0; classes &= classes - 1)
    {
      guint size_class = (guint) __builtin_ctzll (classes);
      gint index = find_block (self, &self->lists[size_class], size);

      if (index >= 0)
        return cut (self, size_class, (guint) index, size);
    }
  return NULL;
}

static PetriRange
take (FreeList *self, gsize minimum, gsize wanted)
{
  PetriRange block = self->source->take (self->source, minimum, wanted);

  self->statistics.taken_bytes += get_size (block);
  return block;
}

static gpointer
refill (FreeList *self, gsize size)
{
  PetriRange fitting = take (self, size, MAX (size, LARGEST_BLOCK));

  if (fitting.start == fitting.end)
    return NULL;
  add_block (self, (PetriRange){ fitting.start + size, fitting.end });

  /* A large object says nothing about whether the blocks for small ones have run out. */
  for (guint i = 1; i < BLOCKS_PER_REFILL && size < LARGEST_BLOCK / BLOCKS_PER_REFILL; i++)
    add_block (self, take (self, SMALLEST_BLOCK, LARGEST_BLOCK));
  return fitting.start;
}

static gpointer
allocate (PetriAllocator *allocator, PetriMutator *mutator, gsize size)
{
  FreeList *self = (FreeList *) allocator;

  g_mutex_lock (&self->lock);
  gpointer memory = search (self, size);
  if (memory == NULL)
    memory = refill (self, size);
  g_mutex_unlock (&self->lock);

  if (memory != NULL)
    mutator->given_bytes += size;
  return memory;
}

static void
retire (PetriAllocator *allocator)
{
  FreeList *self = (FreeList *) allocator;

  for (guint size_class = 0; size_class < SIZE_CLASSES; size_class++)
    while (self->lists[size_class].length > 0)
      waste (self, remove_block (self, size_class, self->lists[size_class].length - 1));
}

static void
get_statistics (PetriAllocator *allocator, PetriAllocatorStatistics *statistics)
{
  FreeList *self = (FreeList *) allocator;

  g_mutex_lock (&self->lock);
  *statistics = self->statistics;
  for (const List *list = self->lists; list < self->lists + SIZE_CLASSES; list++)
    for (guint i = 0; i < list->length; i++)
      {
        gsize size = get_size (list->blocks[i]);

        statistics->free_bytes += size;
        statistics->largest_free_bytes = MAX (statistics->largest_free_bytes, size);
      }
  g_mutex_unlock (&self->lock);
}

static void
destroy (PetriAllocator *allocator)
{
  g_mutex_clear (&((FreeList *) allocator)->lock);
  g_free (allocator);
}

static PetriAllocator *
create (const PetriHost *host, PetriRangeSource *source)
{
  FreeList *self = g_new0 (FreeList, 1);
  const char *fit = host->settings->get_text ("free-list.fit");

  self->allocator = (PetriAllocator){
    .allocate = allocate, .retire = retire, .get_statistics = get_statistics, .destroy = destroy
  };
  self->source = source;
  self->fit = FIT_SEGREGATED;
  if (g_str_equal (fit, "first"))
    self->fit = FIT_FIRST;
  else if (g_str_equal (fit, "best"))
    self->fit = FIT_BEST;
  g_mutex_init (&self->lock);
  return &self->allocator;
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriSetting settings[] = {
    { "free-list.fit", PETRI_SETTING_CHOICE, "segregated", "How a free block is picked",
      .choices = "first best segregated" },
    { NULL },
  };
  static const PetriAllocatorInterface interface = { create };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_ALLOCATOR,
    .name = "free-list",
    .summary = "Cuts each object from a free block, by first, best or segregated fit",
    .settings = settings,
    .interface = &interface,
  };
  return &plugin;
}
