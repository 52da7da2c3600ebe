/* The memory of classes: an arena for each, the count of it all, and its limit. */
#include "classes-private.h"

#include <petri/metadata.h>
#include <sys/mman.h>

typedef struct PetriChunk
{
  struct PetriChunk *next;
  char bytes[];
} PetriChunk;

typedef struct
{
  PetriRef *root;
  gsize bytes;
} CountedString;

#define CHUNK_SIZE 256
#define PERMANENT_BLOCK_SIZE ((gsize) 256 << 10)
#define START_UP_MALLOC_SIZE ((gsize) 2 << 20)
#define PERMGEN_DEFAULT_SIZE ((gsize) 82 << 20)

static GMutex lock;
static PetriMetadataUsage usage;
static gboolean is_permgen;
static GArray *strings; /* NULL unless they count */

/* Only what can be unloaded is worth a collection, so only that counts toward the threshold. */
static gsize unloadable_bytes;
static gsize least_threshold;
static gsize threshold;

/* glibc commits a thread's arena a page at a time, with a system call for each, unless one request
 * needs more. It serves the first of this size by mmap (), and only then takes such from the arena.
 */
static void
commit_malloc_arena (void)
{
  g_free (g_malloc (START_UP_MALLOC_SIZE));
  g_free (g_malloc (START_UP_MALLOC_SIZE));
}

void
petri_metadata_start (void)
{
  const char *model = petri_settings.get_text ("metadata.model");

  commit_malloc_arena ();
  is_permgen = !g_str_equal (model, "jdk8");
  if (g_str_equal (model, "jdk6"))
    strings = g_array_new (FALSE, FALSE, sizeof (CountedString));
  usage.area_name = is_permgen ? "PermGen space" : "Metaspace";
  usage.maximum = petri_settings.get_number ("metadata.max-size");
  threshold = least_threshold = petri_settings.get_number ("metadata.initial-size");
  if (is_permgen && usage.maximum == 0)
    usage.maximum = MAX (PERMGEN_DEFAULT_SIZE, threshold);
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

static void
count_locked (gssize bytes, gboolean is_unloadable)
{
  usage.used += bytes;
  usage.peak = MAX (usage.peak, usage.used);
  if (is_unloadable)
    unloadable_bytes += bytes;
  /* Classes may be unloaded long after the threshold was passed. */
  if (bytes < 0)
    threshold = MIN (threshold, MAX (least_threshold, 2 * unloadable_bytes));
}

/* HotSpot maps such classes from its shared archive, which is no part of Metaspace. */
static gboolean
is_shared (const PetriClass *klass)
{
  return !is_permgen && petri_class_is_of_library (klass)
         && !petri_class_get_record (klass)->owns_file;
}

static void
count_for_class_locked (PetriClass *klass, gssize bytes)
{
  petri_class_get_record (klass)->arena.size += bytes;
  klass->loader->metadata_bytes += bytes;
  if (!is_shared (klass))
    count_locked (bytes, (klass->flags & PETRI_CLASS_PERMANENT) == 0);
}

void
petri_metadata_count (PetriClass *klass, gssize bytes)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  count_for_class_locked (klass, bytes);
}

void
petri_metadata_adopt_file (PetriClass *klass)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  PetriClassRecord *record = petri_class_get_record (klass);
  gssize size = (gssize) record->arena.size;

  count_for_class_locked (klass, -size);
  record->owns_file = TRUE;
  count_for_class_locked (klass, size + record->file.length);
}

/* HotSpot has kept a class's text outside this area since Java 7. */
void
petri_metadata_discount_text (PetriClass *klass)
{
  gssize bytes = 0;

  if (strings != NULL || !petri_class_get_record (klass)->owns_file)
    return;
  for (guint index = 1; index < petri_pool_get_count (klass); index++)
    bytes += petri_pool_get_utf8 (klass, index).length;
  petri_metadata_count (klass, -bytes);
}

void
petri_metadata_count_loader (gssize bytes)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  count_locked (bytes, TRUE);
}

void
petri_metadata_count_class (gboolean is_loaded)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  ++*(is_loaded ? &usage.loaded_count : &usage.unloaded_count);
}

PetriMetadataUsage
petri_metadata_get_usage (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  return usage;
}

static gpointer
add_chunk (PetriClass *klass, gsize size)
{
  PetriArena *arena = &petri_class_get_record (klass)->arena;
  PetriChunk *chunk = petri_metadata_allocate (sizeof (PetriChunk) + size);

  chunk->next = arena->chunks;
  arena->chunks = chunk;
  count_for_class_locked (klass, (gssize) (sizeof (PetriChunk) + size));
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
      count_for_class_locked (self, (gssize) size);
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

  petri_metadata_count (self, -(gssize) record->arena.size);
  for (PetriChunk *chunk = record->arena.chunks, *next; chunk != NULL; chunk = next)
    {
      next = chunk->next;
      g_free (chunk);
    }
  if (record->owns_file)
    g_free ((gpointer) record->file.data);
  g_free (record);
}

static gboolean
has_room (gsize bytes)
{
  return usage.maximum == 0 || petri_metadata_get_usage ().used + bytes <= usage.maximum;
}

/* Lets the unloadable classes double before the next collection. Returns whether they had passed
 * the threshold; of several threads, one is told so. */
static gboolean
move_threshold (gboolean only_if_passed)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gboolean has_passed = unloadable_bytes > threshold;

  if (has_passed || !only_if_passed)
    threshold = MAX (least_threshold, 2 * unloadable_bytes);
  return has_passed;
}

gboolean
petri_metadata_make_room (PetriThread *thread, gsize bytes)
{
  if (has_room (bytes))
    {
      if (move_threshold (TRUE))
        petri_heap_start_cycle (thread, "Metadata GC Threshold");
      return TRUE;
    }

  petri_heap_collect (thread, PETRI_REQUEST_METADATA, "Metadata GC Threshold");
  if (!has_room (bytes))
    petri_heap_collect (thread, PETRI_REQUEST_LAST_RESORT, "Metadata GC Clear Soft References");
  move_threshold (FALSE);
  return has_room (bytes) || petri_throw_out_of_memory (thread, usage.area_name);
}

gboolean
petri_metadata_counts_strings (void)
{
  return strings != NULL;
}

gboolean
petri_metadata_count_string (PetriThread *thread, PetriRef string, gsize bytes)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  const PetriRef *handle = petri_handle_new (thread, string);

  if (!petri_metadata_make_room (thread, bytes))
    return FALSE;

  CountedString counted = { petri_root_new (PETRI_TABLE_WEAK, *handle), bytes };
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_array_append_val (strings, counted);
  count_locked ((gssize) bytes, FALSE);
  return TRUE;
}

void
petri_metadata_forget_dead_strings (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  for (guint i = strings != NULL ? strings->len : 0; i > 0; i--)
    {
      CountedString counted = g_array_index (strings, CountedString, i - 1);
      if (*counted.root == PETRI_NULL)
        {
          petri_root_free (counted.root);
          count_locked (-(gssize) counted.bytes, FALSE);
          g_array_remove_index_fast (strings, i - 1);
        }
    }
}
