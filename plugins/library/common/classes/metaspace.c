/* Counts the memory of classes as HotSpot counts its Metaspace, or once its PermGen, and keeps it
 * within its limit. */
#include "classes/classes.h"
#include "common.h"
#include <petri/metadata.h>

typedef struct
{
  PetriRef *root;
  gsize bytes;
} CountedString;

#define PERMGEN_DEFAULT_SIZE ((gsize) 82 << 20)

/* About what a loader's record and its empty tables take. */
#define LOADER_SIZE 512

static GMutex lock;
static PetriMetadataUsage usage;
static gboolean is_permgen;
static GArray *strings; /* NULL unless they count */

/* Only what can be unloaded is worth a collection, so only that counts toward the threshold. */
static gsize unloadable_bytes;
static gsize least_threshold;
static gsize threshold;

void
petri_metadata_start (void)
{
  const char *model = petri_settings.get_text ("metadata.model");

  is_permgen = !g_str_equal (model, "jdk8");
  if (g_str_equal (model, "jdk6"))
    strings = g_array_new (FALSE, FALSE, sizeof (CountedString));
  usage.area_name = is_permgen ? "PermGen space" : "Metaspace";
  usage.maximum = petri_settings.get_number ("metadata.max-size");
  threshold = least_threshold = petri_settings.get_number ("metadata.initial-size");
  if (is_permgen && usage.maximum == 0)
    usage.maximum = MAX (PERMGEN_DEFAULT_SIZE, threshold);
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
  return !is_permgen && klass->loader == petri_boot_loader && (klass->flags & PETRI_CLASS_PERMANENT)
         && !(klass->flags & PETRI_CLASS_OWNS_FILE);
}

static void
count_for_class_locked (PetriClass *klass, gssize bytes)
{
  klass->metadata_bytes += bytes;
  klass->loader->metadata_bytes += bytes;
  if (!is_shared (klass))
    count_locked (bytes, (klass->flags & PETRI_CLASS_PERMANENT) == 0);
}

static void
count (PetriClass *klass, gssize bytes)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  count_for_class_locked (klass, bytes);
}

/* HotSpot has kept a class's text outside this area since Java 7. */
void
petri_metadata_discount_text (PetriClass *klass)
{
  gssize bytes = 0;

  if (strings != NULL || !(klass->flags & PETRI_CLASS_OWNS_FILE))
    return;
  for (guint index = 1; index < petri_pool_get_count (klass); index++)
    bytes += petri_pool_get_utf8 (klass, index).length;
  count (klass, -bytes);
}

void
petri_metadata_count_loader (gboolean is_new)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  count_locked (is_new ? LOADER_SIZE : -LOADER_SIZE, TRUE);
}

static void
count_class (gboolean is_loaded)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  ++*(is_loaded ? &usage.loaded_count : &usage.unloaded_count);
}

static PetriMetadataUsage
get_usage (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  return usage;
}

static gboolean
has_room (gsize bytes)
{
  return usage.maximum == 0 || get_usage ().used + bytes <= usage.maximum;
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

static gboolean
make_room (PetriThread *thread, gsize bytes)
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

  if (!make_room (thread, bytes))
    return FALSE;

  CountedString counted = { petri_root_new (PETRI_TABLE_WEAK, *handle), bytes };
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_array_append_val (strings, counted);
  count_locked ((gssize) bytes, FALSE);
  return TRUE;
}

static void
forget_dead_strings (void)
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

const PetriMetadataHooks petri_metadata_hooks = { count, count_class, make_room,
                                                  forget_dead_strings, get_usage };
