/* What agents keep for each thread, and the threads that they start for themselves. */
#include "facts.h"
#include "java-threads.h"

/* For the environments' thread_storage, and for the set below. Both are keyed by thread ids. */
static GMutex lock;
static GHashTable *agent_threads;

/* A thread that is still attaching has no id, and goes by its record's serial. */
static gpointer
get_own_key (const PetriThread *thread)
{
  return (gpointer) (petri_jvmti_get_thread_id (thread->object) ?: -(gint64) thread->serial);
}

static jvmtiError
get_key (PetriThread *thread, jthread subject, gpointer *key)
{
  PetriRef object;

  if (subject == NULL)
    PETRI_JVMTI_ANSWER (key, get_own_key (thread));
  PETRI_JVMTI_TRY (petri_jvmti_get_thread_object (thread, subject, &object));
  /* A virtual thread has neither a state nor a record of its own. */
  PETRI_JVMTI_REQUIRE (petri_jdk_get_thread_state (object) == PETRI_NULL
                           || petri_thread_from_object (object) != NULL,
                       THREAD_NOT_ALIVE);
  PETRI_JVMTI_ANSWER (key, (gpointer) petri_jvmti_get_thread_id (object));
}

static jvmtiError
set_thread_local_storage (jvmtiEnv *env, jthread subject, const void *data)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_START_OR_LIVE);
  gpointer key;

  PETRI_JVMTI_TRY (get_key (thread, subject, &key));
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  self->thread_storage = self->thread_storage ?: g_hash_table_new (NULL, NULL);
  if (data != NULL)
    g_hash_table_insert (self->thread_storage, key, (gpointer) data);
  else
    g_hash_table_remove (self->thread_storage, key);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
get_thread_local_storage (jvmtiEnv *env, jthread subject, void **data)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_START_OR_LIVE);
  gpointer key;

  PETRI_JVMTI_TRY (get_key (thread, subject, &key));
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  PETRI_JVMTI_ANSWER (
      data, self->thread_storage != NULL ? g_hash_table_lookup (self->thread_storage, key) : NULL);
}

static void
thread_ended (PetriThread *thread)
{
  gpointer key = get_own_key (thread);
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  g_hash_table_remove (agent_threads, key);
  for (PetriJvmtiEnv *env = NULL; (env = petri_jvmti_next_env (env)) != NULL;)
    if (env->thread_storage != NULL)
      g_hash_table_remove (env->thread_storage, key);
}

static void
env_disposed (PetriThread *thread, PetriJvmtiEnv *env)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  g_clear_pointer (&env->thread_storage, g_hash_table_unref);
}

gboolean
petri_jvmti_is_agent_thread (PetriRef object)
{
  gpointer key = (gpointer) petri_jvmti_get_thread_id (object);
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  return g_hash_table_contains (agent_threads, key);
}

typedef struct
{
  jvmtiEnv *env;
  jvmtiStartFunction function;
  gpointer argument;
} Body;

static void
run_body (PetriThread *thread, gpointer data)
{
  g_autofree Body *body = data;
  PetriLocalFrame frame;

  petri_jni_open_frame (thread, &frame, NULL);
  petri_thread_become_safe (thread);
  body->function (body->env, petri_jni_get_env (thread), body->argument);
  petri_entry_begin ();
  petri_jni_close_frame (thread, &frame);
}

static jvmtiError
run_agent_thread (jvmtiEnv *env, jthread subject, jvmtiStartFunction function, const void *argument,
                  jint priority)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PetriRef object;

  PETRI_JVMTI_REQUIRE (function != NULL, NULL_POINTER);
  PETRI_JVMTI_TRY (petri_jvmti_get_thread_object (thread, subject, &object));
  if (petri_jdk_get_thread_state (object) == PETRI_NULL)
    return PETRI_JVMTI_ERROR_UNSUPPORTED_OPERATION;
  PETRI_JVMTI_REQUIRE (petri_thread_from_object (object) == NULL, INVALID_THREAD);
  PETRI_JVMTI_REQUIRE (priority >= JVMTI_THREAD_MIN_PRIORITY
                           && priority <= JVMTI_THREAD_MAX_PRIORITY,
                       INVALID_PRIORITY);

  PETRI_THREAD_FIELD (gint32, object, priority) = priority;
  PETRI_THREAD_FIELD (guint8, object, daemon) = TRUE;
  g_mutex_lock (&lock);
  g_hash_table_add (agent_threads, (gpointer) petri_jvmti_get_thread_id (object));
  g_mutex_unlock (&lock);

  Body *body = g_memdup2 (&(Body){ env, function, (gpointer) argument }, sizeof *body);
  if (petri_java_thread_start (thread, object, run_body, body))
    return JVMTI_ERROR_NONE;
  g_free (body);
  return JVMTI_ERROR_OUT_OF_MEMORY;
}

static void
start (PetriJvmtiTable *table)
{
  agent_threads = g_hash_table_new (NULL, NULL);
  petri_agent_hooks.is_agent_thread = petri_jvmti_is_agent_thread;
  table->SetThreadLocalStorage = set_thread_local_storage;
  table->GetThreadLocalStorage = get_thread_local_storage;
  table->RunAgentThread = run_agent_thread;
}

const PetriJvmtiArea petri_jvmti_agent_threads_area = { start, .thread_ended = thread_ended,
                                                        .env_disposed = env_disposed };
