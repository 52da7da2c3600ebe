/* The beans for memory, its pools and the collectors. */
#include "management.h"

#define HELPER "sun/management/ManagementFactoryHelper"
#define POOL "java/lang/management/MemoryPoolMXBean"
#define MANAGER "java/lang/management/MemoryManagerMXBean"
#define USAGE "java/lang/management/MemoryUsage"
#define STRING "Ljava/lang/String;"

/* The managers are the collector's beans, and then the metaspace's. */
#define METASPACE_MANAGER (PETRI_PAUSE_CYCLE + 1)
#define MANAGER_COUNT (METASPACE_MANAGER + 1)

static PetriKnownClass pool_class = { POOL };
static PetriKnownClass manager_class = { MANAGER };
static PetriKnownClass usage_class = { USAGE };

/* Roots, each set once. */
static PetriRef *pool_beans[PETRI_MAX_POOLS];
static PetriRef *manager_beans[MANAGER_COUNT];

static GMutex lock;
static PetriPools initial, peak, after_collection;
static PetriMetadataUsage classes_before_pause;
static struct
{
  gint64 total_time;
  PetriCollection last;
} collectors[METASPACE_MANAGER];

static PetriPools
list_pools (const PetriHeapUsage *heap, PetriMetadataUsage classes)
{
  PetriPools self = { heap->space_count + 1 };

  memcpy (self.pools, heap->spaces, heap->space_count * sizeof *heap->spaces);
  self.pools[heap->space_count] = (PetriSpaceUsage){
    .pool_name = g_str_equal (classes.area_name, "Metaspace") ? "Metaspace" : "Perm Gen",
    .used = classes.used,
    .committed = classes.used,
    .maximum = classes.maximum != 0 ? classes.maximum : PETRI_NO_LIMIT,
  };
  return self;
}

static void
raise_peaks (const PetriPools *pools)
{
  for (guint i = 0; i < pools->count; i++)
    {
      PetriSpaceUsage *highest = &peak.pools[i];

      highest->used = MAX (highest->used, pools->pools[i].used);
      highest->committed = MAX (highest->committed, pools->pools[i].committed);
      highest->maximum = MAX (highest->maximum, pools->pools[i].maximum);
    }
}

PetriPools
petri_pools_measure (void)
{
  PetriHeapUsage heap;

  petri_heap.collector->get_usage (petri_heap.collector, &heap);
  return list_pools (&heap, petri_metadata_get_usage ());
}

static gboolean
is_in_heap (guint pool)
{
  return pool < initial.count - 1;
}

gboolean
petri_bean_collects (PetriPauseKind bean, const PetriPools *pools, guint pool)
{
  return is_in_heap (pool)
         && (bean != PETRI_PAUSE_YOUNG || pools->pools[pool].role != PETRI_SPACE_OLD);
}

static void
record_collection (const PetriPause *pause, PetriMetadataUsage classes_before, const char *action)
{
  static const char *const actions[] = { "end of minor GC", "end of major GC",
                                         "end of concurrent GC pause" };
  const char *const *names = petri_heap.collector->bean_names;
  PetriPauseKind bean = names[pause->kind] != NULL ? pause->kind : PETRI_PAUSE_FULL;
  PetriCollection *last = &collectors[bean].last;

  *last = (PetriCollection){
    .bean = bean,
    .action = action ?: actions[bean],
    .number = last->number + 1,
    .start_time = pause->start_time,
    .end_time = pause->end_time,
    .before = list_pools (&pause->before, classes_before),
    .after = list_pools (&pause->after, petri_metadata_get_usage ()),
  };
  g_strlcpy (last->cause, pause->cause != NULL ? pause->cause : "No GC", sizeof last->cause);
  collectors[bean].total_time += pause->end_time - pause->start_time;
  raise_peaks (&last->before);
  raise_peaks (&last->after);
  for (guint i = 0; i < last->after.count; i++)
    if (pause->kind != PETRI_PAUSE_CYCLE && petri_bean_collects (bean, &last->after, i))
      after_collection.pools[i] = last->after.pools[i];
  petri_notifications_post (last);
}

/* Where there are no young collections, cycles do all the work. Each then counts as a collection of
 * the whole heap, unless a pause ends it, which counts by itself. */
static void
follow_cycles (const PetriEvent *event, gpointer data)
{
  static PetriPause cycle = { .kind = PETRI_PAUSE_FULL };
  static PetriMetadataUsage classes_before_cycle;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (event->kind == PETRI_EVENT_PAUSE_BEGIN)
    cycle.cause = cycle.cause ?: g_intern_string (event->pause->cause);
  else if (event->report->kind == PETRI_REPORT_CYCLE_BEGIN)
    {
      cycle.cause = NULL;
      cycle.start_time = event->time;
      petri_heap.collector->get_usage (petri_heap.collector, &cycle.before);
      classes_before_cycle = petri_metadata_get_usage ();
    }
  else if (event->report->kind == PETRI_REPORT_CYCLE_END && petri_heap_get_pause () == NULL
           && cycle.before.space_count > 0)
    {
      cycle.end_time = event->time;
      petri_heap.collector->get_usage (petri_heap.collector, &cycle.after);
      record_collection (&cycle, classes_before_cycle, "end of GC cycle");
    }
}

static void
listen (const PetriEvent *event, gpointer data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (event->kind == PETRI_EVENT_PAUSE_BEGIN)
    classes_before_pause = petri_metadata_get_usage ();
  else
    record_collection (event->pause, classes_before_pause, NULL);
}

void
petri_pools_start (void)
{
  initial = peak = after_collection = petri_pools_measure ();
  for (guint i = 0; i < initial.count; i++)
    after_collection.pools[i].used = after_collection.pools[i].committed = 0;
  petri_events_subscribe (PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_BEGIN)
                              | PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_DONE),
                          listen, NULL);
  if (petri_heap.collector->start_cycle != NULL
      && petri_heap.collector->bean_names[PETRI_PAUSE_YOUNG] == NULL)
    petri_events_subscribe (PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_BEGIN)
                                | PETRI_EVENT_BIT (PETRI_EVENT_REPORT),
                            follow_cycles, NULL);
}

static PetriRef
new_usage (PetriThread *thread, guint64 initial_size, PetriSpaceUsage usage)
{
  static PetriKnownMethod constructor = { USAGE, "<init>", "(JJJJ)V" };

  /* The figures were not read at one instant, and the constructor insists on their order. */
  guint64 committed = MAX (usage.used, usage.committed);
  guint64 maximum = usage.maximum != 0 ? MAX (committed, usage.maximum) : PETRI_NO_LIMIT;
  return petri_construct (
      thread, &constructor,
      PETRI_ARGUMENTS (PETRI_LONG (initial_size), PETRI_VOID, PETRI_LONG (usage.used), PETRI_VOID,
                       PETRI_LONG (committed), PETRI_VOID, PETRI_LONG (maximum), PETRI_VOID));
}

PetriRef
petri_memory_usage_new (PetriThread *thread, const PetriPools *pools, guint pool)
{
  return new_usage (thread, initial.pools[pool].committed, pools->pools[pool]);
}

/* Of the threads that race to make a bean, the first to finish wins. */
static gboolean
keep_bean (PetriRef **root, PetriValue bean)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (*root == NULL && bean.ref != PETRI_NULL)
    *root = petri_root_new (PETRI_TABLE_GLOBAL, bean.ref);
  return bean.ref != PETRI_NULL;
}

static gboolean
make_pool (PetriThread *thread, guint pool)
{
  static PetriKnownMethod create = { HELPER, "createMemoryPool", "(" STRING "ZJJ)L" POOL ";" };
  PetriSpaceRole role = initial.pools[pool].role;
  gboolean has_usage_threshold = role != PETRI_SPACE_EDEN && role != PETRI_SPACE_SURVIVOR;
  PetriRef name = petri_string_new (thread, initial.pools[pool].pool_name);

  return name != PETRI_NULL
         && keep_bean (&pool_beans[pool],
                       petri_call_known (
                           thread, &create,
                           PETRI_ARGUMENTS (PETRI_REF (name), PETRI_BOOLEAN (is_in_heap (pool)),
                                            PETRI_LONG (has_usage_threshold ? 0 : -1), PETRI_VOID,
                                            PETRI_LONG (is_in_heap (pool) ? 0 : -1), PETRI_VOID)));
}

static const char *
get_manager_name (guint manager)
{
  return manager == METASPACE_MANAGER ? "Metaspace Manager"
                                      : petri_heap.collector->bean_names[manager];
}

static gboolean
make_manager (PetriThread *thread, guint manager)
{
  static PetriKnownMethod create = { HELPER, "createMemoryManager", "(" STRING ")L" MANAGER ";" };
  static PetriKnownMethod create_collector = {
    "com/sun/management/internal/GarbageCollectorExtImpl", "createGarbageCollector",
    "(" STRING STRING ")Ljava/lang/management/GarbageCollectorMXBean;"
  };
  static PetriKnownMethod create_basic_collector = {
    HELPER, "createGarbageCollector",
    "(" STRING STRING ")Ljava/lang/management/GarbageCollectorMXBean;"
  };
  PetriKnownMethod *factory = &create;

  /* A program may run without the module jdk.management. */
  if (manager != METASPACE_MANAGER)
    factory = petri_modules_find_boot_module ("com/sun/management/internal") != NULL
                  ? &create_collector
                  : &create_basic_collector;

  PetriRef name = petri_string_new (thread, get_manager_name (manager));
  return name != PETRI_NULL
         && keep_bean (
             &manager_beans[manager],
             petri_call_known (thread, factory, PETRI_ARGUMENTS (PETRI_REF (name), PETRI_VOID)));
}

static gboolean
make_beans (PetriThread *thread)
{
  for (guint pool = 0; pool < initial.count; pool++)
    if (pool_beans[pool] == NULL && !make_pool (thread, pool))
      return FALSE;
  for (guint manager = 0; manager < MANAGER_COUNT; manager++)
    if (manager_beans[manager] == NULL && get_manager_name (manager) != NULL
        && !make_manager (thread, manager))
      return FALSE;
  return TRUE;
}

static guint
find_bean (PetriRef *const *beans, PetriRef bean)
{
  guint index = 0;

  while (beans[index] == NULL || *beans[index] != bean)
    index++;
  return index;
}

guint
petri_pool_from_bean (PetriRef bean)
{
  return find_bean (pool_beans, bean);
}

PetriPauseKind
petri_collector_from_bean (PetriRef bean)
{
  return find_bean (manager_beans, bean);
}

PetriRef
petri_collector_get_bean (PetriPauseKind bean)
{
  return *manager_beans[bean];
}

/* An array of those of @beans whose bits are set in @wanted. */
static PetriValue
list_beans (PetriThread *thread, PetriKnownClass *klass, PetriRef *const *beans, guint count,
            guint wanted)
{
  if (!make_beans (thread))
    return PETRI_VOID;
  for (guint i = 0; i < count; i++)
    if (beans[i] == NULL)
      wanted &= ~(1u << i);
  wanted &= (1u << count) - 1;

  PetriRef array = petri_known_new_array (thread, klass, __builtin_popcount (wanted));
  for (gint32 i = 0; array != PETRI_NULL && wanted != 0; wanted &= wanted - 1)
    petri_array_store (thread, array, i++, *beans[__builtin_ctz (wanted)]);
  return PETRI_REF (array);
}

static gboolean
manages (guint manager, guint pool)
{
  return manager == METASPACE_MANAGER ? !is_in_heap (pool)
                                      : petri_bean_collects (manager, &initial, pool);
}

/* All of them, or for an instance method those of its manager. */
PETRI_NATIVE (get_pools)
{
  guint wanted = 0;

  for (guint pool = 0; pool < initial.count; pool++)
    if ((method->access & PETRI_ACC_STATIC)
        || manages (find_bean (manager_beans, arguments[0].ref), pool))
      wanted |= 1u << pool;
  return list_beans (thread, &pool_class, pool_beans, initial.count, wanted);
}

PETRI_NATIVE (get_managers)
{
  guint wanted = 0;

  for (guint manager = 0; manager < MANAGER_COUNT; manager++)
    if ((method->access & PETRI_ACC_STATIC)
        || manages (manager, petri_pool_from_bean (arguments[0].ref)))
      wanted |= 1u << manager;
  return list_beans (thread, &manager_class, manager_beans, MANAGER_COUNT, wanted);
}

PETRI_NATIVE (get_memory_usage)
{
  PetriPools now = petri_pools_measure ();
  PetriSpaceUsage heap = { 0 };

  if (!arguments[1].i)
    return PETRI_REF (petri_memory_usage_new (thread, &now, now.count - 1));
  for (guint pool = 0; is_in_heap (pool); pool++)
    {
      heap.used += now.pools[pool].used;
      heap.committed += now.pools[pool].committed;
      heap.maximum += MIN (now.pools[pool].maximum, petri_heap.host->maximum_size);
    }
  heap.maximum = MIN (heap.maximum, petri_heap.host->maximum_size);
  return PETRI_REF (new_usage (thread, petri_heap.host->initial_size, heap));
}

PETRI_NATIVES (memory, "sun/management/MemoryImpl", { "getMemoryPools0", get_pools },
               { "getMemoryManagers0", get_managers }, { "getMemoryUsage0", get_memory_usage });
PETRI_NATIVES (manager, "sun/management/MemoryManagerImpl", { "getMemoryPools0", get_pools });

/* @recorded is NULL for the present usage. */
static PetriValue
report_usage (PetriThread *thread, PetriRef bean, const PetriPools *recorded)
{
  PetriPools pools = petri_pools_measure ();

  g_mutex_lock (&lock);
  raise_peaks (&pools);
  if (recorded != NULL)
    pools = *recorded;
  g_mutex_unlock (&lock);
  return PETRI_REF (petri_memory_usage_new (thread, &pools, petri_pool_from_bean (bean)));
}

PETRI_NATIVE (get_usage)
{
  return report_usage (thread, arguments[0].ref, NULL);
}

PETRI_NATIVE (get_peak_usage)
{
  return report_usage (thread, arguments[0].ref, &peak);
}

PETRI_NATIVE (get_collection_usage)
{
  return is_in_heap (petri_pool_from_bean (arguments[0].ref))
             ? report_usage (thread, arguments[0].ref, &after_collection)
             : PETRI_VOID;
}

PETRI_NATIVE (reset_peak_usage)
{
  guint pool = petri_pool_from_bean (arguments[0].ref);
  PetriPools now = petri_pools_measure ();
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  peak.pools[pool] = now.pools[pool];
  return PETRI_VOID;
}

PETRI_NATIVES (pool, "sun/management/MemoryPoolImpl", { "getUsage0", get_usage },
               { "getPeakUsage0", get_peak_usage }, { "getCollectionUsage0", get_collection_usage },
               { "resetPeakUsage0", reset_peak_usage }, { "getMemoryManagers0", get_managers });

PETRI_NUMBER_NATIVE (get_collection_count,
                     collectors[petri_collector_from_bean (arguments[0].ref)].last.number)
PETRI_NUMBER_NATIVE (
    get_collection_time,
    petri_to_milliseconds (collectors[petri_collector_from_bean (arguments[0].ref)].total_time))

PETRI_NATIVES (collector, "sun/management/GarbageCollectorImpl",
               { "getCollectionCount", get_collection_count },
               { "getCollectionTime", get_collection_time });

static PetriRef *
new_usages (PetriThread *thread, const PetriPools *pools)
{
  PetriRef *array = petri_new_array_handle (thread, &usage_class, pools->count);

  for (guint pool = 0; array != NULL && pool < pools->count; pool++)
    if (!petri_fill_element (thread, array, pool, petri_memory_usage_new (thread, pools, pool)))
      return NULL;
  return array;
}

PetriRef
petri_gc_info_new (PetriThread *thread, PetriRef builder, const PetriCollection *collection)
{
  static PetriKnownMethod constructor = { "com/sun/management/GcInfo", "<init>",
                                          "(Lcom/sun/management/internal/GcInfoBuilder;JJJ[L" USAGE
                                          ";[L" USAGE ";[Ljava/lang/Object;)V" };
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *held_builder = petri_handle_new (thread, builder);
  PetriRef *before = new_usages (thread, &collection->before);
  PetriRef *after = before != NULL ? new_usages (thread, &collection->after) : NULL;
  PetriRef *extras = after != NULL ? petri_new_object_array_handle (thread, 0) : NULL;

  if (extras == NULL)
    return PETRI_NULL;
  return petri_construct (
      thread, &constructor,
      PETRI_ARGUMENTS (PETRI_REF (*held_builder), PETRI_LONG (collection->number), PETRI_VOID,
                       PETRI_LONG (petri_to_milliseconds (collection->start_time)), PETRI_VOID,
                       PETRI_LONG (petri_to_milliseconds (collection->end_time)), PETRI_VOID,
                       PETRI_REF (*before), PETRI_REF (*after), PETRI_REF (*extras)));
}

PETRI_NATIVE (get_last_gc_info)
{
  g_mutex_lock (&lock);
  PetriCollection last = collectors[petri_collector_from_bean (arguments[1].ref)].last;
  g_mutex_unlock (&lock);

  return last.number > 0 ? PETRI_REF (petri_gc_info_new (thread, arguments[0].ref, &last))
                         : PETRI_VOID;
}

PETRI_NATIVES (info_builder, "com/sun/management/internal/GcInfoBuilder",
               { "getLastGcInfo0", get_last_gc_info },
               { "getNumGcExtAttributes", petri_native_nothing },
               { "fillGcAttributeInfo", petri_native_nothing });
