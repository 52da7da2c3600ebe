/* The bean for threads: what they are doing, what they have used, and deadlocks among them. */
#include "java-threads.h"
#include "management.h"
#include "stack/thread-snapshots.h"

#include <petri/compound-objects.h>

#define INFO "java/lang/management/ThreadInfo"
#define UNKNOWN_TIME (-1)

static PetriKnownClass thread_class = { "java/lang/Thread" };
static PetriKnownField thread_id = { "java/lang/Thread", "tid" };

/* The threads with the ids in a long[], with null for one that is gone; for null, all of them. */
static PetriRef
find_threads (PetriThread *thread, const PetriRef *ids)
{
  PetriRef *all = petri_handle_new (thread, petri_java_threads_list (thread));

  if (*ids == PETRI_NULL || *all == PETRI_NULL)
    return *all;

  PetriRef found = petri_known_new_array (thread, &thread_class, petri_array_get_length (*ids));
  g_autoptr (GHashTable) by_id = g_hash_table_new (NULL, NULL);
  for (gint32 i = 0; i < petri_array_get_length (*all); i++)
    {
      PetriRef object = petri_array_load (thread, *all, i);

      g_hash_table_insert (by_id, GSIZE_TO_POINTER (PETRI_FIELD (gint64, object, &thread_id)),
                           GUINT_TO_POINTER (object));
    }
  for (gint32 i = 0; found != PETRI_NULL && i < petri_array_get_length (found); i++)
    {
      gint64 id = ((gint64 *) petri_array_get_elements (*ids))[i];

      petri_array_store (thread, found, i,
                         GPOINTER_TO_UINT (g_hash_table_lookup (by_id, GSIZE_TO_POINTER (id))));
    }
  return found;
}

typedef struct
{
  gint32 max_depth; /* negative for no limit */
  gboolean wants_monitors;
  GPtrArray *synchronizers; /* roots: each lock that is held, and then its owner */
} Query;

static PetriRef
new_array_from_handles (PetriThread *thread, PetriKnownClass *component, const GPtrArray *handles)
{
  PetriRef array = petri_known_new_array (thread, component, (gint32) handles->len);

  for (guint i = 0; array != PETRI_NULL && i < handles->len; i++)
    petri_array_store (thread, array, (gint32) i, *(PetriRef *) handles->pdata[i]);
  return array;
}

/* Fills @parts with the last four arguments of ThreadInfo's constructor. */
static gboolean
make_parts (PetriThread *thread, const PetriThreadSnapshot *snapshot, const Query *query,
            const PetriRef *parts)
{
  static PetriKnownClass object_class = { "java/lang/Object" };
  guint depth = MIN (snapshot->frames->len, (guint) query->max_depth);
  g_autoptr (GPtrArray) monitors = g_ptr_array_new ();
  g_autoptr (GPtrArray) synchronizers = g_ptr_array_new ();
  g_autofree gint32 *depths = g_new (gint32, snapshot->monitors->len + 1);

  for (guint i = 0; query->wants_monitors && i < snapshot->monitors->len; i++)
    {
      PetriHeldMonitor monitor = g_array_index (snapshot->monitors, PetriHeldMonitor, i);

      depths[monitors->len] = monitor.depth;
      if (monitor.depth < (gint) depth)
        g_ptr_array_add (monitors, monitor.object);
    }
  for (guint i = 0; query->synchronizers != NULL && i < query->synchronizers->len; i += 2)
    if (*(PetriRef *) query->synchronizers->pdata[i + 1] == *snapshot->object)
      g_ptr_array_add (synchronizers, query->synchronizers->pdata[i]);

  if (!petri_fill_element (
          thread, parts, 0,
          petri_stack_trace_new (thread, (PetriFrame *) snapshot->frames->data, depth))
      || !petri_fill_element (thread, parts, 1,
                              new_array_from_handles (thread, &object_class, monitors))
      || !petri_fill_element (
          thread, parts, 2,
          petri_new_primitive_array (thread, PETRI_TYPE_INT, (gint32) monitors->len)))
    return FALSE;
  memcpy (petri_array_get_elements (petri_array_load (thread, *parts, 2)), depths,
          monitors->len * sizeof *depths);
  return petri_fill_element (thread, parts, 3,
                             new_array_from_handles (thread, &object_class, synchronizers));
}

static PetriRef
new_thread_info (PetriThread *thread, const PetriThreadSnapshot *snapshot, const Query *query)
{
  static PetriKnownMethod constructor = {
    INFO, "<init>",
    "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;"
    "[Ljava/lang/Object;[I[Ljava/lang/Object;)V"
  };
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *parts = petri_new_object_array_handle (thread, 4);

  if (parts == NULL || !make_parts (thread, snapshot, query, parts))
    return PETRI_NULL;
  return petri_construct (
      thread, &constructor,
      PETRI_ARGUMENTS (
          PETRI_REF (*snapshot->object), PETRI_INT (snapshot->status), PETRI_REF (*snapshot->lock),
          PETRI_REF (*snapshot->lock_owner), PETRI_LONG (snapshot->blocked_count), PETRI_VOID,
          PETRI_LONG (UNKNOWN_TIME), PETRI_VOID, PETRI_LONG (snapshot->waited_count), PETRI_VOID,
          PETRI_LONG (UNKNOWN_TIME), PETRI_VOID, PETRI_REF (petri_array_load (thread, *parts, 0)),
          PETRI_REF (petri_array_load (thread, *parts, 1)),
          PETRI_REF (petri_array_load (thread, *parts, 2)),
          PETRI_REF (petri_array_load (thread, *parts, 3))));
}

static PetriRef
describe_threads (PetriThread *thread, const PetriRef *ids, const Query *query)
{
  static PetriKnownClass info_class = { INFO };
  PetriRef threads = find_threads (thread, ids);

  if (threads == PETRI_NULL)
    return PETRI_NULL;

  g_autoptr (GPtrArray) snapshots = petri_thread_snapshots_take (
      thread, threads, query->synchronizers != NULL ? petri_synchronizers_find : NULL,
      query->synchronizers);
  PetriRef *infos = petri_new_array_handle (thread, &info_class, snapshots->len);
  if (infos == NULL)
    return PETRI_NULL;
  for (guint i = 0; i < snapshots->len; i++)
    if (snapshots->pdata[i] != NULL
        && !petri_fill_element (thread, infos, i,
                                new_thread_info (thread, snapshots->pdata[i], query)))
      return PETRI_NULL;
  return *infos;
}

/* (long[] ids, int maxDepth, ThreadInfo[] result) */
PETRI_NATIVE (get_thread_info)
{
  PetriRef infos = describe_threads (thread, &arguments[0].ref, &(Query){ arguments[1].i });

  if (infos != PETRI_NULL)
    petri_heap_copy_elements (thread, infos, 0, arguments[2].ref, 0,
                              petri_array_get_length (infos));
  return PETRI_VOID;
}

/* (long[] ids, boolean lockedMonitors, boolean lockedSynchronizers, int maxDepth) */
PETRI_NATIVE (dump_threads)
{
  g_autoptr (GPtrArray) synchronizers =
      arguments[2].i ? g_ptr_array_new_with_free_func ((GDestroyNotify) petri_root_free) : NULL;
  Query query = { arguments[3].i, arguments[1].i, synchronizers };

  return PETRI_REF (describe_threads (thread, &arguments[0].ref, &query));
}

static PetriValue
find_deadlocked (PetriThread *thread, gboolean only_monitors)
{
  PetriRef threads = petri_java_threads_list (thread);

  if (threads == PETRI_NULL)
    return PETRI_VOID;

  g_autoptr (GPtrArray) snapshots = petri_thread_snapshots_take (thread, threads, NULL, NULL);
  g_autoptr (GPtrArray) cycles = petri_thread_snapshots_find_deadlocks (snapshots, only_monitors);
  g_autoptr (GPtrArray) handles = g_ptr_array_new ();
  for (guint i = 0; i < cycles->len; i++)
    {
      const GPtrArray *cycle = cycles->pdata[i];

      for (guint j = 0; j < cycle->len; j++)
        g_ptr_array_add (handles, ((PetriThreadSnapshot *) cycle->pdata[j])->object);
    }
  return handles->len > 0 ? PETRI_REF (new_array_from_handles (thread, &thread_class, handles))
                          : PETRI_VOID;
}

PETRI_NATIVE (find_monitor_deadlocks)
{
  return find_deadlocked (thread, TRUE);
}

PETRI_NATIVE (find_deadlocks)
{
  return find_deadlocked (thread, FALSE);
}

typedef struct
{
  gint64 (*measure) (PetriThread *subject);
  gint64 id;
  gint64 result;
} Measurement;

static void
measure_if_wanted (PetriThread *subject, gpointer data)
{
  Measurement *self = data;

  PetriRef object = petri_jdk_get_carrier (subject->object);

  if (object != PETRI_NULL && PETRI_FIELD (gint64, object, &thread_id) == self->id)
    self->result = self->measure (subject);
}

/* The id 0 means the present thread. */
static gint64
measure_one (PetriThread *thread, gint64 (*measure) (PetriThread *), gint64 id)
{
  Measurement self = { measure, id, -1 };

  if (id == 0)
    return measure (thread);
  petri_threads_foreach (measure_if_wanted, &self);
  return self.result;
}

/* Each figure has two natives: (long id), and (long[] ids, long[] result). */
static PetriValue
answer (PetriThread *thread, const PetriMethod *method, const PetriValue *arguments,
        gint64 (*measure) (PetriThread *))
{
  if (method->return_type == PETRI_TYPE_LONG)
    return PETRI_LONG (measure_one (thread, measure, arguments[0].j));

  const gint64 *ids = petri_array_get_elements (arguments[0].ref);
  gint64 *results = petri_array_get_elements (arguments[1].ref);
  for (gint32 i = 0; i < petri_array_get_length (arguments[0].ref); i++)
    results[i] = measure_one (thread, measure, ids[i]);
  return PETRI_VOID;
}

static gint64
measure_allocation (PetriThread *subject)
{
  return (gint64) petri_mutator_get_allocated_bytes (&subject->mutator);
}

PETRI_NATIVE (get_cpu_time)
{
  return answer (thread, method, arguments, petri_thread_get_cpu_time);
}

PETRI_NATIVE (get_user_time)
{
  return answer (thread, method, arguments, petri_thread_get_user_time);
}

PETRI_NATIVE (get_allocated_bytes)
{
  return answer (thread, method, arguments, measure_allocation);
}

PETRI_NUMBER_NATIVE (get_total_allocated_bytes, petri_heap_get_allocated_bytes ())

PETRI_NATIVE (get_threads)
{
  return PETRI_REF (petri_java_threads_list (thread));
}

PETRI_NATIVE (reset_peak)
{
  petri_java_threads_reset_peak ();
  return PETRI_VOID;
}

PETRI_NATIVES (threads, "sun/management/ThreadImpl", { "getThreads", get_threads },
               { "getThreadInfo1", get_thread_info }, { "dumpThreads0", dump_threads },
               { "findMonitorDeadlockedThreads0", find_monitor_deadlocks },
               { "findDeadlockedThreads0", find_deadlocks },
               { "getThreadTotalCpuTime0", get_cpu_time },
               { "getThreadTotalCpuTime1", get_cpu_time },
               { "getThreadUserCpuTime0", get_user_time },
               { "getThreadUserCpuTime1", get_user_time },
               { "getThreadAllocatedMemory0", get_allocated_bytes },
               { "getThreadAllocatedMemory1", get_allocated_bytes },
               { "getTotalThreadAllocatedMemory", get_total_allocated_bytes },
               { "resetPeakThreadCount0", reset_peak },
               { "setThreadCpuTimeEnabled0", petri_native_nothing },
               { "setThreadAllocatedMemoryEnabled0", petri_native_nothing });
