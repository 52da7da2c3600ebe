/* The memory of classes: an arena for each. The class library counts it, and sets its limit. */
#include "classes-private.h"

#include <sys/mman.h>

typedef struct PetriChunk
{
  struct PetriChunk *next;
  char bytes[];
} PetriChunk;

#define CHUNK_SIZE 256
#define PERMANENT_BLOCK_SIZE ((gsize) 256 << 10)
#define START_UP_MALLOC_SIZE ((gsize) 2 << 20)

static GMutex lock;

/* glibc commits a thread's arena a page at a time, with a system call for each, unless one request
 * needs more. It serves the first of this size by mmap (), and only then takes such from the arena.
 */
void
petri_arenas_start (void)
{
  g_free (g_malloc (START_UP_MALLOC_SIZE));
  g_free (g_malloc (START_UP_MALLOC_SIZE));
}

static G_NORETURN void
fail_to_allocate (gsize size)
{
  petri_vm_fail ("out of native memory: cannot allocate %zu bytes for class metadata", size);
}

gpointer
petri_metadata_allocate (gsize size)
{
  gpointer memory = g_try_malloc0 (size);

  if (memory == NULL)
    fail_to_allocate (size);
  return memory;
}

static gsize
align (gsize size)
{
  return (size + sizeof (gpointer) - 1) & ~(sizeof (gpointer) - 1);
}

/* All of it is about to be written, and one call is cheaper than a fault for each page. */
static gpointer
map_block (gsize size)
{
  gpointer block =
      mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

  if (block == MAP_FAILED)
    fail_to_allocate (size);
  return block;
}

static gpointer
allocate_permanent_locked (gsize size)
{
  static char *next;
  static gsize room;

  if (size >= room)
    {
      if (size > PERMANENT_BLOCK_SIZE / 8)
        return map_block (size);
      room = PERMANENT_BLOCK_SIZE;
      next = map_block (room);
    }
  room -= size;
  next += size;
  return next - size;
}

gpointer
petri_metadata_allocate_permanent (gsize size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  return allocate_permanent_locked (align (size));
}

static gpointer
add_chunk (PetriClass *klass, gsize size)
{
  PetriArena *arena = &petri_class_get_record (klass)->arena;
  PetriChunk *chunk = petri_metadata_allocate (sizeof (PetriChunk) + size);

  chunk->next = arena->chunks;
  arena->chunks = chunk;
  petri_vm.library->metadata->count (klass, (gssize) (sizeof (PetriChunk) + size));
  return chunk->bytes;
}

gpointer
petri_class_allocate (PetriClass *self, gsize size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  PetriArena *arena = &petri_class_get_record (self)->arena;

  size = align (size);
  if (petri_class_is_of_library (self))
    {
      petri_vm.library->metadata->count (self, (gssize) size);
      return allocate_permanent_locked (size);
    }
  if (arena->next == NULL || size > (gsize) (arena->end - arena->next))
    {
      if (size > CHUNK_SIZE / 4)
        return add_chunk (self, size);
      arena->next = add_chunk (self, CHUNK_SIZE);
      arena->end = arena->next + CHUNK_SIZE;
    }
  arena->next += size;
  return arena->next - size;
}

void
petri_class_free_memory (PetriClass *self)
{
  PetriClassRecord *record = petri_class_get_record (self);

  petri_vm.library->metadata->count (self, -(gssize) self->metadata_bytes);
  for (PetriChunk *chunk = record->arena.chunks, *next; chunk != NULL; chunk = next)
    {
      next = chunk->next;
      g_free (chunk);
    }
  if (self->flags & PETRI_CLASS_OWNS_FILE)
    g_free ((gpointer) record->file.data);
  g_free (self->transformation);
  g_free (record);
}
