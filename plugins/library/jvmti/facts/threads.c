/* What an agent may ask about threads and their groups. */
#include "facts.h"
#include "java-threads.h"

#define GROUP "java/lang/ThreadGroup"

static PetriKnownField thread_loader = { "java/lang/Thread", "contextClassLoader" };

typedef struct
{
  PetriRef group; /* null for all */
  GPtrArray *threads;
} Listing;

static PetriRef
get_group (PetriThread *thread, PetriRef object)
{
  return petri_get_ref (thread, petri_jdk_get_thread_state (object), &petri_jdk.thread_group);
}

static void
list_thread (PetriThread *subject, gpointer data)
{
  const Listing *listing = data;
  PetriThread *thread = petri_current_thread;
  PetriRef object = petri_java_thread_get_listed (subject);

  if (object != PETRI_NULL
      && (listing->group == PETRI_NULL
          || (get_group (thread, object) == listing->group
              && !petri_jvmti_is_agent_thread (object))))
    g_ptr_array_add (listing->threads, petri_jni_new_local (thread, object));
}

static jvmtiError
list_threads (PetriRef group, jint *count, jthread **threads)
{
  Listing listing = { group, g_ptr_array_new () };

  petri_threads_foreach (list_thread, &listing);
  return petri_jvmti_give_list (listing.threads, count, threads);
}

static jvmtiError
get_all_threads (jvmtiEnv *env, jint *count, jthread **threads)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  return list_threads (PETRI_NULL, count, threads);
}

static jvmtiError
get_current_thread (jvmtiEnv *env, jthread *result)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_START_OR_LIVE);
  PETRI_JVMTI_ANSWER (result, petri_jni_new_local (thread, thread->object));
}

/* Virtual threads all have the same answers, but for having no group once they have ended. */
static void
describe_virtual_thread (PetriThread *thread, PetriRef object, jvmtiThreadInfo *info)
{
  static PetriKnownClass constants = { "java/lang/Thread$Constants" };
  static PetriKnownField group = { "java/lang/Thread$Constants", "VTHREAD_GROUP" };
  static PetriKnownField state = { "java/lang/VirtualThread", "state" };
  const gint32 terminated = 99;

  info->is_daemon = JNI_TRUE;
  if (PETRI_FIELD (gint32, object, &state) != terminated
      && petri_known_class_initialise (thread, &constants) != NULL)
    info->thread_group =
        petri_jni_new_local (thread, petri_get_ref (thread, petri_known_statics (&group), &group));
}

static jvmtiError
get_thread_info (jvmtiEnv *env, jthread subject, jvmtiThreadInfo *info)
{
  static PetriKnownClass virtual_thread = { "java/lang/VirtualThread" };

  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PetriRef object;

  PETRI_JVMTI_TRY (petri_jvmti_get_thread_object (thread, subject, &object));
  PETRI_JVMTI_REQUIRE (info != NULL, NULL_POINTER);
  *info = (jvmtiThreadInfo){
    .name = petri_java_thread_dup_name (thread, object) ?: g_strdup (""),
    .priority = JVMTI_THREAD_NORM_PRIORITY,
    .context_class_loader =
        petri_jni_new_local (thread, petri_get_ref (thread, object, &thread_loader)),
  };
  if (petri_is_instance (object, &virtual_thread))
    describe_virtual_thread (thread, object, info);
  else if (petri_jdk_get_thread_state (object) != PETRI_NULL)
    {
      info->priority = PETRI_THREAD_FIELD (gint32, object, priority);
      info->is_daemon = PETRI_THREAD_FIELD (guint8, object, daemon);
      if (PETRI_THREAD_FIELD (gint32, object, status) != JVMTI_THREAD_STATE_TERMINATED)
        info->thread_group = petri_jni_new_local (thread, get_group (thread, object));
    }
  return JVMTI_ERROR_NONE;
}

/* Groups */

static jvmtiError
get_group_object (PetriThread *thread, jthreadGroup group, PetriRef *ref)
{
  static PetriKnownClass group_class = { GROUP };

  *ref = petri_jni_get_ref (thread, group);
  return petri_is_instance (*ref, &group_class) ? JVMTI_ERROR_NONE
                                                : JVMTI_ERROR_INVALID_THREAD_GROUP;
}

static jvmtiError
get_top_thread_groups (jvmtiEnv *env, jint *count, jthreadGroup **groups)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  GPtrArray *list = g_ptr_array_new ();

  g_ptr_array_add (list, petri_jni_new_local (thread, petri_java_threads_get_system_group ()));
  return petri_jvmti_give_list (list, count, groups);
}

static jvmtiError
get_thread_group_info (jvmtiEnv *env, jthreadGroup group, jvmtiThreadGroupInfo *info)
{
  static PetriKnownField parent = { GROUP, "parent" }, name = { GROUP, "name" };
  static PetriKnownField priority = { GROUP, "maxPriority" }, daemon = { GROUP, "daemon" };

  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PetriRef ref;

  PETRI_JVMTI_TRY (get_group_object (thread, group, &ref));
  PETRI_JVMTI_REQUIRE (info != NULL, NULL_POINTER);
  *info = (jvmtiThreadGroupInfo){
    .parent = petri_jni_new_local (thread, petri_get_ref (thread, ref, &parent)),
    .name = petri_string_dup_text (thread, petri_get_ref (thread, ref, &name)),
    .max_priority = PETRI_FIELD (gint32, ref, &priority),
    .is_daemon = PETRI_FIELD (guint8, ref, &daemon),
  };
  return JVMTI_ERROR_NONE;
}

/* The array's unused elements are null. */
static void
list_groups (PetriThread *thread, PetriRef array, gboolean is_weak, GPtrArray *list)
{
  for (gint32 i = 0; array != PETRI_NULL && i < petri_array_get_length (array); i++)
    {
      PetriRef group = petri_array_load (thread, array, i);

      if (is_weak && group != PETRI_NULL)
        group = petri_heap_load_referent (thread, group);
      if (group != PETRI_NULL)
        g_ptr_array_add (list, petri_jni_new_local (thread, group));
    }
}

static jvmtiError
get_thread_group_children (jvmtiEnv *env, jthreadGroup group, jint *thread_count, jthread **threads,
                           jint *group_count, jthreadGroup **groups)
{
  static PetriKnownField strong = { GROUP, "groups" }, weak = { GROUP, "weaks" };

  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PetriRef ref;

  PETRI_JVMTI_TRY (get_group_object (thread, group, &ref));
  PETRI_JVMTI_REQUIRE (group_count != NULL && groups != NULL, NULL_POINTER);
  PETRI_JVMTI_TRY (list_threads (ref, thread_count, threads));

  GPtrArray *list = g_ptr_array_new ();
  list_groups (thread, petri_get_ref (thread, ref, &strong), FALSE, list);
  if (petri_jvmti_has_virtual_threads ())
    list_groups (thread, petri_get_ref (thread, ref, &weak), TRUE, list);
  return petri_jvmti_give_list (list, group_count, groups);
}

static void
start (PetriJvmtiTable *table)
{
  table->GetAllThreads = get_all_threads;
  table->GetCurrentThread = get_current_thread;
  table->GetThreadInfo = get_thread_info;
  table->GetTopThreadGroups = get_top_thread_groups;
  table->GetThreadGroupInfo = get_thread_group_info;
  table->GetThreadGroupChildren = get_thread_group_children;
}

const PetriJvmtiArea petri_jvmti_threads_area = { start };
