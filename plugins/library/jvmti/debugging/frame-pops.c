/* Requests to hear of one frame's exit. */
#include "debugging.h"

typedef struct
{
  PetriJvmtiEnv *env;
  guint height;
  const char *name; /* of the method: most exits need not count their frames */
} Request;

static GMutex lock;
static GHashTable *requests; /* by thread id: a GArray of Request, never empty */

static GArray *
get_requests (PetriRef object)
{
  return g_hash_table_lookup (requests, (gpointer) petri_jvmti_get_thread_id (object));
}

gboolean
petri_frame_pops_exist (PetriRef object)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  return get_requests (object) != NULL;
}

/* Those of @env, or of any for NULL. */
static void
drop (PetriRef object, const PetriJvmtiEnv *env, guint lowest_height)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  GArray *list = get_requests (object);

  for (guint i = list != NULL ? list->len : 0; i-- > 0;)
    if (g_array_index (list, Request, i).height >= lowest_height
        && (env == NULL || g_array_index (list, Request, i).env == env))
      g_array_remove_index_fast (list, i);
  if (list != NULL && list->len == 0)
    g_hash_table_remove (requests, (gpointer) petri_jvmti_get_thread_id (object));
}

void
petri_frame_pops_drop (PetriRef object, guint lowest_height)
{
  drop (object, NULL, lowest_height);
}

/* The environments with a request for the method @name at @height, or at any for 0. */
static GSList *
find (PetriRef object, const char *name, guint height)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  const GArray *list = get_requests (object);
  GSList *found = NULL;

  for (guint i = 0; list != NULL && i < list->len; i++)
    {
      Request request = g_array_index (list, Request, i);

      if (request.name == name && (height == 0 || request.height == height))
        found = g_slist_prepend (found, request.env);
    }
  return found;
}

GSList *
petri_frame_pops_find (PetriThread *thread, const PetriFrame *frame, gboolean is_leaving)
{
  g_autoptr (GSList) possible = find (thread->object, frame->method->name, 0);
  g_auto (PetriSubject) subject = {};

  if (possible == NULL)
    return NULL;
  petri_subject_init (&subject, thread->object);

  GSList *found = find (thread->object, frame->method->name, subject.frames->len);
  if (is_leaving)
    petri_frame_pops_drop (thread->object, subject.frames->len);
  if (!petri_frame_pops_exist (thread->object))
    petri_following_update (thread, thread->object);
  return found;
}

static void
add (PetriRef object, Request request)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  if (get_requests (object) == NULL)
    g_hash_table_insert (requests, (gpointer) petri_jvmti_get_thread_id (object),
                         g_array_new (FALSE, FALSE, sizeof (Request)));
  g_array_append_val (get_requests (object), request);
}

static jvmtiError
notify_frame_pop (jvmtiEnv *env, jthread object, jint depth)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_generate_frame_pop_events);
  PETRI_JVMTI_OPEN (subject, thread);
  PetriFrame frame;

  PETRI_JVMTI_TRY (petri_subject_require_still (&subject));
  PETRI_JVMTI_TRY (petri_subject_get_frame (&subject, depth, &frame));
  PETRI_JVMTI_REQUIRE (frame.bci >= 0, OPAQUE_FRAME);

  Request request = { self, subject.frames->len - depth, frame.method->name };
  g_autoptr (GSList) earlier = find (subject.object, request.name, request.height);
  if (g_slist_find (earlier, self) == NULL)
    add (subject.object, request);
  if (subject.is_running)
    petri_following_update (subject.runner, subject.object);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
clear_all_frame_pops (jvmtiEnv *env, jthread object)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_generate_frame_pop_events);
  PETRI_JVMTI_OPEN (subject, thread);

  PETRI_JVMTI_TRY (petri_subject_require_still (&subject));
  drop (subject.object, self, 0);
  if (subject.is_running)
    petri_following_update (subject.runner, subject.object);
  return JVMTI_ERROR_NONE;
}

static void
thread_ended (PetriThread *thread)
{
  petri_frame_pops_drop (thread->object, 0);
}

static void
start (PetriJvmtiTable *table)
{
  requests = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  table->NotifyFramePop = notify_frame_pop;
  if (petri_jvmti_get_jdk_version () >= 25)
    petri_jvmti_table_set (table, PETRI_JVMTI_CLEAR_ALL_FRAME_POPS, clear_all_frame_pops);
}

const PetriJvmtiArea petri_jvmti_frame_pops_area = { start, .thread_ended = thread_ended };
