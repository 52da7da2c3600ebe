/* The table is keyed by reference. That needs no identity hash, and costs little when objects move,
 * because a collection first deflates all but the few monitors in use. */
#include "monitor-table.h"
#include "private.h"

/* Monitors are made in batches, each on a cache line of its own. */
#define BATCH_SIZE 32
#define CACHE_LINE_SIZE 64

#define DEFLATED_AT_A_TIME 256

static GMutex mutex;
static GHashTable *by_object;
static GPtrArray *monitors; /* the first used_count are in use, and the rest are spare */
static guint used_count;
static gboolean may_have_moved; /* in the present pause */
static GHashTable *wanted; /* looked up since a concurrent deflation began; NULL before the first */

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

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);
  monitor = monitor_find_or_add (object);
  if (wanted != NULL)
    g_hash_table_add (wanted, monitor);
  __atomic_store_n (entry, monitor, __ATOMIC_RELEASE);
  return monitor;
}

/* The counts come first: a thread takes the lock before it leaves either. In a pause, one that is
 * held but names no owner needs nothing more than a thin lock. */
static void
deflate_if_idle (guint index, gboolean is_stopped)
{
  PetriMonitor *monitor = monitors->pdata[index];

  if (g_atomic_int_get (&monitor->blocked_count) + g_atomic_int_get (&monitor->waiting_count) > 0)
    return;

  guint32 state = g_atomic_int_get (&monitor->lock.state);
  if (is_stopped ? monitor->owner != NULL || state == PETRI_LOCK_CONTENDED
                 : state != PETRI_LOCK_FREE || g_hash_table_contains (wanted, monitor))
    return;
  petri_object_change_lock_bits (petri_ref_get_object (monitor->object), PETRI_HEADER_INFLATED,
                                 state == PETRI_LOCK_FREE ? PETRI_HEADER_UNLOCKED
                                                          : PETRI_HEADER_THIN_LOCKED);
  g_hash_table_remove (by_object, GUINT_TO_POINTER (monitor->object));
  monitor->object = PETRI_NULL;
  monitors->pdata[index] = monitors->pdata[--used_count];
  monitors->pdata[used_count] = monitor;
}

/* After the handshake, a thread that has a monitor in hand has either looked it up anew, or shows
 * in its state or its counts. */
void
petri_monitors_deflate (void)
{
  g_mutex_lock (&mutex);
  g_autoptr (GHashTable) last_wanted = wanted;
  guint end = used_count;
  wanted = g_hash_table_new (NULL, NULL);
  for (guint i = 0; end > 0 && i < PETRI_RECENT_MONITOR_COUNT; i++)
    __atomic_store_n (&petri_recent_monitors[i], NULL, __ATOMIC_RELAXED);
  g_mutex_unlock (&mutex);

  for (petri_world_handshake (NULL, NULL); end > 0; petri_world_unlock ())
    {
      petri_world_lock (NULL);
      g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);
      end = MIN (end, used_count);
      for (guint first = end - MIN (end, DEFLATED_AT_A_TIME); end > first;)
        deflate_if_idle (--end, FALSE);
    }
}

void
petri_monitors_begin_pause (const PetriPause *pause)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);

  may_have_moved = FALSE;
  for (guint i = used_count; (wanted == NULL || pause->kind != PETRI_PAUSE_CYCLE) && i-- > 0;)
    deflate_if_idle (i, TRUE);
}

gboolean
petri_monitors_visit_roots (gsize first, gsize count, PetriRootVisitor *visitor)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);

  may_have_moved |= petri_heap_get_pause () != NULL;
  for (gsize i = first; i < MIN (first + count, used_count); i++)
    visitor->visit (visitor, &((PetriMonitor *) monitors->pdata[i])->object);
  return first < used_count;
}

gboolean
petri_monitor_forward (PetriObject *object, guint64 *header, guint64 forwarded)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);
  PetriMonitor *monitor;

  if (!__atomic_compare_exchange_n (&object->header, header, forwarded, FALSE, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
    return FALSE;
  g_hash_table_steal_extended (by_object, GUINT_TO_POINTER (petri_object_get_direct_ref (object)),
                               NULL, (gpointer *) &monitor);
  __atomic_store_n (&monitor->object, petri_header_get_forwardee (forwarded), __ATOMIC_RELEASE);
  g_hash_table_insert (by_object, GUINT_TO_POINTER (monitor->object), monitor);
  return TRUE;
}

void
petri_monitors_end_pause (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);

  if (used_count == 0 || !may_have_moved)
    return;
  g_hash_table_remove_all (by_object);
  for (guint i = 0; i < used_count; i++)
    {
      PetriMonitor *monitor = monitors->pdata[i];
      g_hash_table_insert (by_object, GUINT_TO_POINTER (monitor->object), monitor);
    }
}
