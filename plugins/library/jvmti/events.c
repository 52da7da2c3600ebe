/* Which environment listens to which event, and on which threads. */
#include "posting.h"

#define BIT(name) PETRI_JVMTI_EVENT_BIT (JVMTI_EVENT_##name)

#define PRIMORDIAL_EVENTS \
  (BIT (CLASS_FILE_LOAD_HOOK) | BIT (NATIVE_METHOD_BIND) | BIT (DYNAMIC_CODE_GENERATED))

#define START_EVENTS                                                                             \
  (PRIMORDIAL_EVENTS | BIT (VM_START) | BIT (THREAD_START) | BIT (THREAD_END) | BIT (CLASS_LOAD) \
   | BIT (CLASS_PREPARE) | BIT (COMPILED_METHOD_LOAD) | BIT (COMPILED_METHOD_UNLOAD))

/* Those that cannot be enabled for one thread. */
#define GLOBAL_EVENTS                                                                             \
  (BIT (VM_INIT) | BIT (VM_START) | BIT (VM_DEATH) | BIT (THREAD_START) | BIT (DATA_DUMP_REQUEST) \
   | BIT (COMPILED_METHOD_LOAD) | BIT (COMPILED_METHOD_UNLOAD) | BIT (DYNAMIC_CODE_GENERATED)     \
   | PETRI_JVMTI_EVENT_BIT (PETRI_JVMTI_EVENT_VIRTUAL_THREAD_START))

#define NEEDS(capability)                      \
  {                                            \
    .named = {.can_generate_##capability = 1 } \
  }

static const struct
{
  guint64 events;
  PetriCapabilities needed;
} requirements[] = {
  { BIT (EXCEPTION) | BIT (EXCEPTION_CATCH), NEEDS (exception_events) },
  { BIT (SINGLE_STEP), NEEDS (single_step_events) },
  { BIT (FRAME_POP), NEEDS (frame_pop_events) },
  { BIT (BREAKPOINT), NEEDS (breakpoint_events) },
  { BIT (FIELD_ACCESS), NEEDS (field_access_events) },
  { BIT (FIELD_MODIFICATION), NEEDS (field_modification_events) },
  { BIT (METHOD_ENTRY), NEEDS (method_entry_events) },
  { BIT (METHOD_EXIT), NEEDS (method_exit_events) },
  { BIT (NATIVE_METHOD_BIND), NEEDS (native_method_bind_events) },
  { BIT (COMPILED_METHOD_LOAD) | BIT (COMPILED_METHOD_UNLOAD),
    NEEDS (compiled_method_load_events) },
  { BIT (MONITOR_WAIT) | BIT (MONITOR_WAITED) | BIT (MONITOR_CONTENDED_ENTER)
        | BIT (MONITOR_CONTENDED_ENTERED),
    NEEDS (monitor_events) },
  { BIT (GARBAGE_COLLECTION_START) | BIT (GARBAGE_COLLECTION_FINISH),
    NEEDS (garbage_collection_events) },
  { BIT (OBJECT_FREE), NEEDS (object_free_events) },
  { BIT (VM_OBJECT_ALLOC), NEEDS (vm_object_alloc_events) },
  { BIT (SAMPLED_OBJECT_ALLOC), NEEDS (sampled_object_alloc_events) },
  { PETRI_JVMTI_EVENT_BIT (PETRI_JVMTI_EVENT_VIRTUAL_THREAD_START)
        | PETRI_JVMTI_EVENT_BIT (PETRI_JVMTI_EVENT_VIRTUAL_THREAD_END),
    { .bits = PETRI_JVMTI_CAN_SUPPORT_VIRTUAL_THREADS } },
};

/* An entry of PetriJvmtiEnv.thread_events, and its own key. */
typedef struct
{
  gint64 thread_id;
  guint64 events;
} ThreadEvents;

guint64 petri_jvmti_wanted_events;

/* For the environments' callbacks and modes. Nothing reaches a safepoint under it. */
static GMutex lock;

static guint64
get_events_of_phase (void)
{
  switch (petri_jvmti_phase)
    {
    case PETRI_PHASE_PRIMORDIAL:
      return PRIMORDIAL_EVENTS;
    case PETRI_PHASE_START:
      return START_EVENTS;
    case PETRI_PHASE_LIVE:
      return G_MAXUINT64;
    default:
      return 0;
    }
}

/* Those of @events that have a callback, and may be sent now. */
static guint64
keep_deliverable (const PetriJvmtiEnv *env, guint64 events)
{
  for (guint64 left = events; left != 0; left &= left - 1)
    if (env->callbacks[__builtin_ctzll (left)] == NULL)
      events &= ~(left & -left);
  return events & get_events_of_phase ();
}

static guint64
get_own_events (PetriJvmtiEnv *env, gint64 thread_id)
{
  const ThreadEvents *entry =
      env->thread_events != NULL ? g_hash_table_lookup (env->thread_events, &thread_id) : NULL;

  return keep_deliverable (env, env->global_events | (entry != NULL ? entry->events : 0));
}

guint64
petri_jvmti_get_events_for (PetriJvmtiEnv *env, PetriRef object)
{
  gint64 thread_id = petri_jvmti_get_thread_id (object);
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  guint64 events = 0;

  if (env != NULL)
    return get_own_events (env, thread_id);
  while ((env = petri_jvmti_next_env (env)) != NULL)
    events |= get_own_events (env, thread_id);
  return events;
}

static void
gather_events (gpointer key, gpointer entry, gpointer events)
{
  *(guint64 *) events |= ((ThreadEvents *) entry)->events;
}

void
petri_jvmti_update_listeners (PetriThread *thread)
{
  guint64 wanted = 0;

  g_mutex_lock (&lock);
  for (PetriJvmtiEnv *env = NULL; (env = petri_jvmti_next_env (env)) != NULL;)
    {
      guint64 events = env->global_events;

      if (env->thread_events != NULL)
        g_hash_table_foreach (env->thread_events, gather_events, &events);
      wanted |= keep_deliverable (env, events);
    }
  __atomic_store_n (&petri_jvmti_wanted_events, wanted, __ATOMIC_RELAXED);
  g_mutex_unlock (&lock);
  PETRI_JVMTI_TELL_AREAS (listeners_changed, thread);
}

void
petri_jvmti_forget_thread (PetriRef object)
{
  gint64 thread_id = petri_jvmti_get_thread_id (object);
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  for (PetriJvmtiEnv *env = NULL; (env = petri_jvmti_next_env (env)) != NULL;)
    if (env->thread_events != NULL)
      g_hash_table_remove (env->thread_events, &thread_id);
}

void
petri_jvmti_silence (PetriJvmtiEnv *env)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  env->global_events = 0;
  g_clear_pointer (&env->thread_events, g_hash_table_unref);
}

static jvmtiError
set_event_callbacks (jvmtiEnv *env, const jvmtiEventCallbacks *callbacks, jint size)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_ONLOAD | PETRI_PHASE_LIVE);
  PETRI_JVMTI_REQUIRE (size >= 0, ILLEGAL_ARGUMENT);
  gsize count = callbacks != NULL ? size / sizeof (gpointer) : 0;

  g_mutex_lock (&lock);
  for (gsize i = 0; i < G_N_ELEMENTS (self->callbacks); i++)
    g_atomic_pointer_set (&self->callbacks[i], i < count ? ((gpointer *) callbacks)[i] : NULL);
  g_mutex_unlock (&lock);
  petri_jvmti_update_listeners (thread);
  return JVMTI_ERROR_NONE;
}

static gboolean
is_event (jvmtiEvent event)
{
  return event >= JVMTI_EVENT_VM_INIT
         && event <= (petri_jvmti_has_virtual_threads () ? PETRI_JVMTI_EVENT_VIRTUAL_THREAD_END
                                                         : JVMTI_EVENT_SAMPLED_OBJECT_ALLOC);
}

static gboolean
may_enable (const PetriJvmtiEnv *self, jvmtiEvent event)
{
  for (gsize i = 0; i < G_N_ELEMENTS (requirements); i++)
    if (requirements[i].events & PETRI_JVMTI_EVENT_BIT (event))
      return (self->capabilities.bits & requirements[i].needed.bits) != 0;
  return TRUE;
}

static guint64 *
find_modes (PetriJvmtiEnv *self, PetriRef object)
{
  if (object == PETRI_NULL)
    return &self->global_events;
  if (self->thread_events == NULL)
    self->thread_events = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);

  ThreadEvents fresh = { petri_jvmti_get_thread_id (object) };
  ThreadEvents *entry = g_hash_table_lookup (self->thread_events, &fresh);
  if (entry == NULL)
    g_hash_table_add (self->thread_events, entry = g_memdup2 (&fresh, sizeof fresh));
  return &entry->events;
}

/* A virtual thread has no record of its own to show that it is alive. */
static jvmtiError
get_event_thread (PetriThread *thread, jthread object, PetriRef *ref)
{
  static PetriKnownClass virtual_thread = { "java/lang/VirtualThread" };

  PETRI_JVMTI_REQUIRE (thread != NULL, INVALID_THREAD);
  PETRI_JVMTI_TRY (petri_jvmti_get_thread_object (thread, object, ref));
  PETRI_JVMTI_REQUIRE (petri_thread_from_object (*ref) != NULL
                           || petri_is_instance (*ref, &virtual_thread),
                       THREAD_NOT_ALIVE);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
set_event_notification_mode (jvmtiEnv *env, jvmtiEventMode mode, jvmtiEvent event, jthread object,
                             ...)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_ONLOAD | PETRI_PHASE_LIVE);
  PetriRef ref = PETRI_NULL;

  if (object != NULL)
    PETRI_JVMTI_TRY (get_event_thread (thread, object, &ref));
  PETRI_JVMTI_REQUIRE (is_event (event), INVALID_EVENT_TYPE);
  guint64 bit = PETRI_JVMTI_EVENT_BIT (event);
  PETRI_JVMTI_REQUIRE (object == NULL || !(bit & GLOBAL_EVENTS), ILLEGAL_ARGUMENT);
  PETRI_JVMTI_REQUIRE (mode != JVMTI_ENABLE || may_enable (self, event), MUST_POSSESS_CAPABILITY);

  g_mutex_lock (&lock);
  guint64 *modes = find_modes (self, ref);
  *modes = mode == JVMTI_ENABLE ? *modes | bit : *modes & ~bit;
  g_mutex_unlock (&lock);
  petri_jvmti_update_listeners (thread);
  return JVMTI_ERROR_NONE;
}

static void
start (PetriJvmtiTable *table)
{
  table->SetEventCallbacks = set_event_callbacks;
  table->SetEventNotificationMode = set_event_notification_mode;
}

const PetriJvmtiArea petri_jvmti_events_area = { start };
