/* The events of collections: their pauses, the tagged objects that they free, and their failure.
 *
 * The debugger's agent uses JNI when it hears of a freed object. So those events come after the
 * pause, from a thread that programs do not see. */
#include "jni/functions.h"
#include "posting.h"
#include "tags.h"
#include <petri/events.h>

static guint32 pause_count;   /* what that thread sleeps on */
static guint32 is_announcing; /* it has tags in hand */
static guint forcing_count;   /* threads in ForceGarbageCollection (), which announce their own */
static __thread gboolean is_announcer;

/* What this area wraps. */
static void (*reach_stage) (PetriThread *thread, PetriVmStage stage);
static typeof (((PetriJvmtiTable *) NULL)->SetEventNotificationMode) set_mode;

static void
announce_freed (PetriThread *thread)
{
  PETRI_JVMTI_FOR_LISTENERS (post, thread, JVMTI_EVENT_OBJECT_FREE)
    {
      g_autoptr (GArray) freed = petri_tags_take_freed (post.env);

      for (guint i = 0; i < freed->len; i++)
        PETRI_JVMTI_CALL (&post, jvmtiEventObjectFree, g_array_index (freed, jlong, i));
    }
}

static void
run_announcer (PetriThread *thread, gpointer unused)
{
  is_announcer = TRUE;
  petri_jni_attach_frames (thread);
  for (;;)
    {
      guint32 seen = g_atomic_int_get (&pause_count);

      g_atomic_int_set (&is_announcing, TRUE);
      if (g_atomic_int_get (&forcing_count) == 0)
        announce_freed (thread);
      g_atomic_int_set (&is_announcing, FALSE);
      petri_scheduler_wake (&is_announcing, G_MAXINT);
      petri_thread_wait (thread, &pause_count, seen, PETRI_FOREVER);
    }
}

static void
wake_announcer (void)
{
  g_atomic_int_inc (&pause_count);
  if (petri_jvmti_is_wanted (JVMTI_EVENT_OBJECT_FREE))
    petri_scheduler_wake (&pause_count, 1);
}

static void
listeners_changed (PetriThread *thread)
{
  static gint has_started;

  if (!petri_jvmti_is_wanted (JVMTI_EVENT_OBJECT_FREE)
      || !g_atomic_int_compare_and_exchange (&has_started, FALSE, TRUE))
    return;

  PetriThread *announcer = petri_thread_new (PETRI_NULL, 0);
  if (announcer == NULL || !petri_thread_start (announcer, "Object Free", run_announcer, NULL))
    petri_vm_fail ("Cannot start the thread that tells agents of freed objects");
}

/* An agent hears of all that has been freed before it stops listening, and before the VM dies. */
static void
flush (PetriThread *thread)
{
  if (thread == NULL || is_announcer || !petri_jvmti_is_wanted (JVMTI_EVENT_OBJECT_FREE))
    return;
  announce_freed (thread);
  while (g_atomic_int_get (&is_announcing))
    petri_thread_wait (thread, &is_announcing, TRUE, PETRI_FOREVER);
}

static void
flush_and_reach_stage (PetriThread *thread, PetriVmStage stage)
{
  if (stage == PETRI_STAGE_ENDED)
    flush (thread);
  reach_stage (thread, stage);
}

static jvmtiError
flush_and_set_mode (jvmtiEnv *env, jvmtiEventMode mode, jvmtiEvent event, jthread object, ...)
{
  if (event == JVMTI_EVENT_OBJECT_FREE && mode == JVMTI_DISABLE)
    {
      g_auto (PetriJvmtiEntry) entry = petri_jvmti_entry_begin ();

      flush (entry.thread);
    }
  return set_mode (env, mode, event, object);
}

static jvmtiError
force_garbage_collection (jvmtiEnv *env)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  g_atomic_int_inc (&forcing_count);
  /* As System.gc (), but no setting turns it off. */
  petri_heap_collect (thread, PETRI_REQUEST_METADATA, "JvmtiEnv ForceGarbageCollection");
  announce_freed (thread);
  g_atomic_int_add (&forcing_count, -1);
  wake_announcer ();
  return JVMTI_ERROR_NONE;
}

static void
hear_pause (const PetriEvent *event, gpointer unused)
{
  if (event->kind == PETRI_EVENT_PAUSE_DONE)
    wake_announcer ();
  else
    PETRI_JVMTI_FOR_LISTENERS (post, NULL,
                               event->kind == PETRI_EVENT_PAUSE_BEGIN
                                   ? JVMTI_EVENT_GARBAGE_COLLECTION_START
                                   : JVMTI_EVENT_GARBAGE_COLLECTION_FINISH)
      PETRI_JVMTI_CALL (&post, jvmtiEventGarbageCollectionStart);
}

/* Core publishes this where it may reach a safepoint. An agent that then allocates may run out
 * again, and is not told of that. */
static void
hear_exhaustion (const PetriEvent *event, gpointer unused)
{
  static __thread gboolean is_posting;
  const char *message = event->message;
  jint flags = JVMTI_RESOURCE_EXHAUSTED_OOM_ERROR;

  if (is_posting)
    return;
  if (g_str_equal (message, "Java heap space") || g_str_has_prefix (message, "GC overhead"))
    flags |= JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP;
  else if (g_str_has_prefix (message, "unable to create native thread"))
    flags |= JVMTI_RESOURCE_EXHAUSTED_THREADS;

  is_posting = TRUE;
  PETRI_JVMTI_FOR_LISTENERS (post, event->thread, JVMTI_EVENT_RESOURCE_EXHAUSTED)
    PETRI_JVMTI_CALL (&post, jvmtiEventResourceExhausted, post.jni, flags, NULL, message);
  is_posting = FALSE;
}

static void
start (PetriJvmtiTable *table)
{
  petri_events_subscribe (PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_BEGIN)
                              | PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_END)
                              | PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_DONE),
                          hear_pause, NULL);
  petri_events_subscribe (PETRI_EVENT_BIT (PETRI_EVENT_OUT_OF_MEMORY), hear_exhaustion, NULL);
  reach_stage = petri_agent_hooks.stage_reached;
  petri_agent_hooks.stage_reached = flush_and_reach_stage;
  set_mode = table->SetEventNotificationMode;
  table->SetEventNotificationMode = flush_and_set_mode;
  table->ForceGarbageCollection = force_garbage_collection;
}

const PetriJvmtiArea petri_jvmti_collections_area = {
  start,
  { .named = { .can_generate_garbage_collection_events = 1,
               .can_generate_object_free_events = 1,
               .can_generate_resource_exhaustion_heap_events = 1,
               .can_generate_resource_exhaustion_threads_events = 1 } },
  .listeners_changed = listeners_changed,
};
