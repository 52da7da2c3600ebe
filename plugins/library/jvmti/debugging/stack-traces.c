/* The frames of threads, as lists of methods and locations. */
#include "debugging.h"
#include "java-threads.h"

static jint
copy_frames (const PetriSubject *subject, guint first, jint limit, jvmtiFrameInfo *buffer)
{
  jint count = (jint) MIN (subject->frames->len - first, (guint) limit);

  for (jint i = 0; i < count; i++)
    {
      PetriFrame frame = g_array_index (subject->frames, PetriFrame, first + i);

      buffer[i] = (jvmtiFrameInfo){ (jmethodID) frame.method, frame.bci };
    }
  return count;
}

/* A negative @first counts from the oldest frame. */
static jvmtiError
get_stack_trace (jvmtiEnv *env, jthread object, jint first, jint limit, jvmtiFrameInfo *buffer,
                 jint *count)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_OPEN (subject, thread);
  jint total = (jint) subject.frames->len;

  PETRI_JVMTI_REQUIRE (limit >= 0, ILLEGAL_ARGUMENT);
  PETRI_JVMTI_REQUIRE (buffer != NULL, NULL_POINTER);
  PETRI_JVMTI_REQUIRE (first == 0 || (first >= -total && first < total), ILLEGAL_ARGUMENT);
  PETRI_JVMTI_ANSWER (count,
                      copy_frames (&subject, first < 0 ? total + first : first, limit, buffer));
}

static jvmtiError
get_frame_count (jvmtiEnv *env, jthread object, jint *count)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_OPEN (subject, thread);
  PETRI_JVMTI_ANSWER (count, (jint) subject.frames->len);
}

static jvmtiError
get_frame_location (jvmtiEnv *env, jthread object, jint depth, jmethodID *method,
                    jlocation *location)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_OPEN (subject, thread);
  PetriFrame frame;

  PETRI_JVMTI_TRY (petri_subject_get_frame (&subject, depth, &frame));
  PETRI_JVMTI_REQUIRE (method != NULL, NULL_POINTER);
  *method = (jmethodID) frame.method;
  PETRI_JVMTI_ANSWER (location, frame.bci);
}

/* With the world stopped. The agent frees it all at once, so the frames follow in the same block.
 */
static jvmtiStackInfo *
describe_stacks (PetriThread *thread, const jthread *objects, guint count, jint limit)
{
  g_autofree PetriSubject *subjects = g_new0 (PetriSubject, count);
  gsize frame_count = 0;

  for (guint i = 0; i < count; i++)
    {
      petri_subject_init (&subjects[i], petri_jni_get_ref (thread, objects[i]));
      frame_count += MIN (subjects[i].frames->len, (guint) limit);
    }

  jvmtiStackInfo *stacks =
      g_malloc (count * sizeof *stacks + frame_count * sizeof (jvmtiFrameInfo));
  jvmtiFrameInfo *frames = (jvmtiFrameInfo *) (stacks + count);
  for (guint i = 0; i < count; i++)
    {
      stacks[i] = (jvmtiStackInfo){ objects[i], petri_subject_get_state (&subjects[i]), frames,
                                    copy_frames (&subjects[i], 0, limit, frames) };
      frames += stacks[i].frame_count;
      petri_subject_close (&subjects[i]);
    }
  return stacks;
}

static jvmtiError
get_thread_list_stack_traces (jvmtiEnv *env, jint count, const jthread *objects, jint limit,
                              jvmtiStackInfo **stacks)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_REQUIRE (count >= 0 && limit >= 0, ILLEGAL_ARGUMENT);
  PETRI_JVMTI_REQUIRE (objects != NULL && stacks != NULL, NULL_POINTER);
  for (jint i = 0; i < count; i++)
    {
      PetriRef ref;

      PETRI_JVMTI_REQUIRE (objects[i] != NULL, INVALID_THREAD);
      PETRI_JVMTI_TRY (petri_jvmti_get_thread_object (thread, objects[i], &ref));
    }

  petri_world_stop (thread);
  *stacks = describe_stacks (thread, objects, count, limit);
  petri_world_resume ();
  return JVMTI_ERROR_NONE;
}

static void
list_thread (PetriThread *other, gpointer objects)
{
  PetriRef object = petri_java_thread_get_listed (other);

  if (object != PETRI_NULL)
    g_ptr_array_add (objects, petri_jni_new_local (petri_current_thread, object));
}

static jvmtiError
get_all_stack_traces (jvmtiEnv *env, jint limit, jvmtiStackInfo **stacks, jint *count)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_REQUIRE (limit >= 0, ILLEGAL_ARGUMENT);
  PETRI_JVMTI_REQUIRE (stacks != NULL && count != NULL, NULL_POINTER);
  g_autoptr (GPtrArray) objects = g_ptr_array_new ();

  petri_world_stop (thread);
  petri_threads_foreach (list_thread, objects);
  *stacks = describe_stacks (thread, (jthread *) objects->pdata, objects->len, limit);
  *count = (jint) objects->len;
  petri_world_resume ();
  return JVMTI_ERROR_NONE;
}

static void
start (PetriJvmtiTable *table)
{
  table->GetStackTrace = get_stack_trace;
  table->GetFrameCount = get_frame_count;
  table->GetFrameLocation = get_frame_location;
  table->GetThreadListStackTraces = get_thread_list_stack_traces;
  table->GetAllStackTraces = get_all_stack_traces;
}

const PetriJvmtiArea petri_jvmti_stack_traces_area = { start };
