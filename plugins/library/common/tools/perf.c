/* jdk.internal.perf.Perf: the library's own counters, and how jps and jstat read those of others.
 */
#include "common.h"
#include "tools.h"
#include <sys/mman.h>
#include <unistd.h>

/* @arguments are the receiver, the name, the variability and the units. A counter that cannot be
 * shared still works. */
static gpointer
add_counter (PetriThread *thread, const PetriValue *arguments, gsize length)
{
  g_autofree char *name = petri_string_dup_text (thread, arguments[1].ref);
  PetriPerfCounter counter = { name, arguments[3].i, arguments[2].i };

  if (!petri_require_object (thread, arguments[1].ref))
    return NULL;
  if (counter.variability < PETRI_PERF_CONSTANT || counter.variability > PETRI_PERF_VARIABLE
      || counter.units < PETRI_PERF_NONE || counter.units > PETRI_PERF_HERTZ
      || (length > 0 && counter.units != PETRI_PERF_STRING))
    {
      petri_throw (thread, "java/lang/IllegalArgumentException", "%s has no such units", name);
      return NULL;
    }
  return petri_perf_add (counter, length) ?: g_malloc0 (MAX (length, sizeof (gint64)));
}

PETRI_NATIVE (create_long)
{
  gint64 *value = add_counter (thread, arguments, 0);

  if (value == NULL)
    return PETRI_VOID;
  *value = arguments[4].j;
  return PETRI_REF (petri_jdk_new_direct_buffer (thread, value, sizeof *value));
}

PETRI_NATIVE (create_bytes)
{
  gint32 capacity = MAX (arguments[5].i, 0);
  gpointer bytes = petri_require_object (thread, arguments[4].ref)
                       ? add_counter (thread, arguments, capacity + 1UL)
                       : NULL;

  if (bytes == NULL)
    return PETRI_VOID;
  memcpy (bytes, petri_array_get_elements (arguments[4].ref),
          MIN (capacity, petri_array_get_length (arguments[4].ref)));
  return PETRI_REF (petri_jdk_new_direct_buffer (thread, bytes, capacity));
}

static GMutex lock;
static GHashTable *mappings; /* their sizes, by address */

/* (String user, int process, int mode) in 17, and later just the process. 0 is this one. */
PETRI_NATIVE (attach)
{
  gboolean has_mode = method->parameter_types[0] == PETRI_TYPE_REFERENCE;
  int process = arguments[has_mode ? 2 : 1].i ?: getpid ();
  g_autoptr (GError) error = NULL;
  gsize size = 0;
  gpointer start = petri_perf_map_other (process, has_mode && arguments[3].i, &size, &error);

  if (start == NULL)
    return PETRI_THROW ("java/lang/IllegalArgumentException", "%s", error->message);

  g_mutex_lock (&lock);
  mappings = mappings ?: g_hash_table_new (NULL, NULL);
  g_hash_table_insert (mappings, start, GSIZE_TO_POINTER (size));
  g_mutex_unlock (&lock);
  return PETRI_REF (petri_jdk_new_direct_buffer (thread, start, (gint64) size));
}

PETRI_NATIVE (detach)
{
  static PetriKnownField address = { "java/nio/Buffer", "address" };
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gpointer start, size;

  if (mappings != NULL && arguments[1].ref != PETRI_NULL
      && g_hash_table_steal_extended (mappings, PETRI_FIELD (gpointer, arguments[1].ref, &address),
                                      &start, &size))
    (void) munmap (start, GPOINTER_TO_SIZE (size));
  return PETRI_VOID;
}

PETRI_NATIVES (perf, "jdk/internal/perf/Perf", { "createLong", create_long },
               { "createByteArray", create_bytes }, { "attach", attach }, { "attach0", attach },
               { "detach", detach });
