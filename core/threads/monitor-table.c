/* The table is keyed by reference. That needs no identity hash, and costs little when objects move,
 * because each pause first deflates all but the few monitors in use. */
#include "monitor-table.h"
#include "private.h"

/* Monitors are made in batches, each on a cache line of its own. */
#define BATCH_SIZE 32
#define CACHE_LINE_SIZE 64

static GMutex mutex;
static GHashTable *by_object;
static GPtrArray *monitors; /* the first used_count are in use, and the rest are spare */
static guint used_count;

PetriMonitor *petri_recent_monitors[PETRI_RECENT_MONITOR_COUNT]; /* read without the mutex */

G_STATIC_ASSERT (sizeof (PetriMonitor) <= CACHE_LINE_SIZE);

static PetriMonitor *
monitor_take (void)
{
  if (monitors == NULL)
    {
      monitors = g_ptr_array_new ();
      by_object = g_hash_table_new (NULL, NULL);
    }
  if (used_count == monitors->len)
    {
      char *lines = g_aligned_alloc0 (BATCH_SIZE, CACHE_LINE_SIZE, CACHE_LINE_SIZE);

      for (gsize i = 0; i < BATCH_SIZE; i++)
        g_ptr_array_add (monitors, lines + i * CACHE_LINE_SIZE);
    }
  return monitors->pdata[used_count++];
}

static PetriMonitor *
monitor_find_or_add (PetriRef ref)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);
  PetriObject *object = petri_ref_get_object (ref);
  guint bits = petri_object_get_lock_bits (object);

  if (bits == PETRI_HEADER_INFLATED)
    return g_hash_table_lookup (by_object, GUINT_TO_POINTER (ref));

  while (!petri_object_change_lock_bits (object, bits, PETRI_HEADER_INFLATED))
    bits = petri_object_get_lock_bits (object);

  PetriMonitor *monitor = monitor_take ();
  monitor->lock.state = bits == PETRI_HEADER_THIN_LOCKED ? PETRI_LOCK_HELD : PETRI_LOCK_FREE;
  __atomic_store_n (&monitor->object, ref, __ATOMIC_RELEASE);
  g_hash_table_insert (by_object, GUINT_TO_POINTER (ref), monitor);
  return monitor;
}

PetriMonitor *
petri_monitor_inflate (PetriRef object)
{
  PetriMonitor **entry = &petri_recent_monitors[object % PETRI_RECENT_MONITOR_COUNT];
  PetriMonitor *monitor = __atomic_load_n (entry, __ATOMIC_ACQUIRE);

  if (monitor != NULL && __atomic_load_n (&monitor->object, __ATOMIC_ACQUIRE) == object)
    return monitor;
  monitor = monitor_find_or_add (object);
  __atomic_store_n (entry, monitor, __ATOMIC_RELEASE);
  return monitor;
}

void
petri_monitors_deflate_idle (void)
{
  for (guint i = used_count; i-- > 0;)
    {
      PetriMonitor *monitor = monitors->pdata[i];
      gboolean is_free = monitor->lock.state == PETRI_LOCK_FREE;

      /* One that is held but names no owner needs nothing more than a thin lock. */
      if (monitor->owner != NULL || monitor->lock.state == PETRI_LOCK_CONTENDED
          || monitor->blocked_count + monitor->waiting_count > 0)
        continue;
      petri_object_change_lock_bits (petri_ref_get_object (monitor->object), PETRI_HEADER_INFLATED,
                                     is_free ? PETRI_HEADER_UNLOCKED : PETRI_HEADER_THIN_LOCKED);
      monitor->object = PETRI_NULL;
      monitors->pdata[i] = monitors->pdata[--used_count];
      monitors->pdata[used_count] = monitor;
    }
}

void
petri_monitors_visit_roots (PetriRootVisitor *visitor)
{
  for (guint i = 0; i < used_count; i++)
    visitor->visit (visitor, &((PetriMonitor *) monitors->pdata[i])->object);
}

void
petri_monitors_rehash (void)
{
  if (by_object == NULL)
    return;
  g_hash_table_remove_all (by_object);
  for (guint i = 0; i < used_count; i++)
    {
      PetriMonitor *monitor = monitors->pdata[i];
      g_hash_table_insert (by_object, GUINT_TO_POINTER (monitor->object), monitor);
    }
}
