/* Tells listeners of collections and of crossed thresholds. Listeners are Java code, so they run on
 * a thread of their own, which starts when the first one asks. */
#include "java-threads.h"
#include "management.h"

#define COLLECTOR "com/sun/management/internal/GarbageCollectorExtImpl"
#define SENSOR "sun/management/Sensor"

/* A pool can also fill between collections, by large objects. */
#define POLL_INTERVAL 100000000

/* Past this, a listener that never returns would make the queue a leak. */
#define MAX_QUEUED 10000

typedef struct
{
  PetriRef *object; /* a root, or NULL */
  gint64 threshold; /* 0 for none */
  gboolean is_on;
} Sensor;

static Sensor usage_sensors[PETRI_MAX_POOLS];
static Sensor collection_sensors[PETRI_MAX_POOLS];
static gboolean is_enabled[PETRI_PAUSE_CYCLE + 1];
static GAsyncQueue *collections;
static guint32 news;

static void
wake_thread (void)
{
  __atomic_add_fetch (&news, 1, __ATOMIC_RELEASE);
  petri_scheduler_wake (&news, 1);
}

void
petri_notifications_post (const PetriCollection *collection)
{
  GAsyncQueue *queue = g_atomic_pointer_get (&collections);

  if (queue == NULL || g_async_queue_length (queue) >= MAX_QUEUED)
    return;
  g_async_queue_push (queue, g_memdup2 (collection, sizeof *collection));
  wake_thread ();
}

/* A sensor of usage fires once as its threshold is crossed; one of collections, each time. */
static void
check_sensor (PetriThread *thread, Sensor *self, const PetriPools *pools, guint pool,
              gboolean repeats)
{
  static PetriKnownMethod trigger = { SENSOR, "trigger", "(ILjava/lang/management/MemoryUsage;)V" };
  static PetriKnownMethod clear = { SENSOR, "clear", "()V" };
  gboolean was_on = self->is_on;

  if (self->object == NULL)
    return;
  self->is_on = self->threshold > 0 && pools->pools[pool].used >= (guint64) self->threshold;
  if (self->is_on && (repeats || !was_on))
    {
      PetriRef usage = petri_memory_usage_new (thread, pools, pool);

      if (usage != PETRI_NULL)
        petri_call_known (
            thread, &trigger,
            PETRI_ARGUMENTS (PETRI_REF (*self->object), PETRI_INT (1), PETRI_REF (usage)));
    }
  else if (was_on && !self->is_on)
    petri_call_known (thread, &clear, PETRI_ARGUMENTS (PETRI_REF (*self->object)));
  petri_take_exception (thread);
}

/* Returns whether any pool has a threshold. */
static gboolean
check_usage (PetriThread *thread, const PetriPools *pools)
{
  gboolean has_threshold = FALSE;

  for (guint pool = 0; pool < pools->count; pool++)
    {
      check_sensor (thread, &usage_sensors[pool], pools, pool, FALSE);
      has_threshold |= usage_sensors[pool].threshold > 0;
    }
  return has_threshold;
}

static void
announce (PetriThread *thread, const PetriCollection *collection)
{
  static PetriKnownMethod get_builder = { COLLECTOR, "getGcInfoBuilder",
                                          "()Lcom/sun/management/internal/GcInfoBuilder;" };
  static PetriKnownMethod notify = {
    COLLECTOR, "createGCNotification",
    "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V"
  };
  g_auto (PetriScope) scope = petri_scope_open (thread);
  const char *texts[] = { petri_heap.collector->bean_names[collection->bean], collection->action,
                          collection->cause, NULL };
  PetriRef *bean = petri_handle_new (thread, petri_collector_get_bean (collection->bean));
  PetriRef *strings = petri_handle_new (thread, petri_string_array_new (thread, texts));

  if (*strings == PETRI_NULL)
    return;

  PetriRef builder =
      petri_call_known (thread, &get_builder, PETRI_ARGUMENTS (PETRI_REF (*bean))).ref;
  PetriRef info =
      builder != PETRI_NULL ? petri_gc_info_new (thread, builder, collection) : PETRI_NULL;
  if (info != PETRI_NULL)
    petri_call_known (
        thread, &notify,
        PETRI_ARGUMENTS (
            PETRI_REF (*bean),
            PETRI_LONG (petri_to_milliseconds (petri_clock_get_epoch () + collection->end_time)),
            PETRI_VOID, PETRI_REF (petri_array_load (thread, *strings, 0)),
            PETRI_REF (petri_array_load (thread, *strings, 1)),
            PETRI_REF (petri_array_load (thread, *strings, 2)), PETRI_REF (info)));
}

static void
report_collection (PetriThread *thread, const PetriCollection *collection)
{
  /* The usage before may be older than the last poll, so it can only turn a sensor on. */
  for (guint pool = 0; pool < collection->before.count; pool++)
    if (!usage_sensors[pool].is_on)
      check_sensor (thread, &usage_sensors[pool], &collection->before, pool, FALSE);
  check_usage (thread, &collection->after);
  for (guint pool = 0; pool < collection->after.count; pool++)
    if (collection->bean != PETRI_PAUSE_CYCLE
        && petri_bean_collects (collection->bean, &collection->after, pool))
      check_sensor (thread, &collection_sensors[pool], &collection->after, pool, TRUE);
  if (is_enabled[collection->bean])
    announce (thread, collection);
  petri_take_exception (thread);
}

static void
run_thread (PetriThread *thread, gpointer data)
{
  for (;;)
    {
      guint32 seen = __atomic_load_n (&news, __ATOMIC_ACQUIRE);
      g_autofree PetriCollection *collection = g_async_queue_try_pop (collections);

      if (collection != NULL)
        report_collection (thread, collection);
      else
        {
          PetriPools now = petri_pools_measure ();

          petri_thread_wait (thread, &news, seen,
                             check_usage (thread, &now) ? petri_clock_get_deadline (POLL_INTERVAL)
                                                        : PETRI_FOREVER);
        }
    }
}

static PetriValue
require_thread (PetriThread *thread)
{
  GAsyncQueue *queue = g_async_queue_new ();

  if (g_atomic_pointer_compare_and_exchange (&collections, NULL, queue))
    petri_java_thread_start_service (thread, "Notification Thread", run_thread, NULL);
  else
    g_async_queue_unref (queue);
  wake_thread ();
  return PETRI_VOID;
}

PETRI_NATIVE (set_enabled)
{
  is_enabled[petri_collector_from_bean (arguments[1].ref)] = arguments[2].i;
  return require_thread (thread);
}

PETRI_NATIVES (collector, COLLECTOR, { "setNotificationEnabled", set_enabled });

/* The pool's natives come in pairs, told apart by "Usage" and "Collection" in their names. */
static Sensor *
get_sensor (const PetriMethod *method, PetriRef pool)
{
  Sensor *sensors = strstr (method->name, "Usage") != NULL ? usage_sensors : collection_sensors;

  return &sensors[petri_pool_from_bean (pool)];
}

PETRI_NATIVE (set_sensor)
{
  get_sensor (method, arguments[0].ref)->object =
      petri_root_new (PETRI_TABLE_GLOBAL, arguments[1].ref);
  return PETRI_VOID;
}

/* (long current, long newThreshold) */
PETRI_NATIVE (set_threshold)
{
  get_sensor (method, arguments[0].ref)->threshold = arguments[3].j;
  return require_thread (thread);
}

PETRI_NATIVES (pool, "sun/management/MemoryPoolImpl", { "setPoolUsageSensor", set_sensor },
               { "setPoolCollectionSensor", set_sensor }, { "setUsageThreshold0", set_threshold },
               { "setCollectionThreshold0", set_threshold });
