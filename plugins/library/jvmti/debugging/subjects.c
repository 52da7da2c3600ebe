/* Finding where a java.lang.Thread is, and what it is doing. */
#include "debugging.h"
#include "java-threads.h"
#include "stack/stack.h"

#define VIRTUAL_THREAD "java/lang/VirtualThread"

#define STATE(name) JVMTI_THREAD_STATE_##name
#define UNTIMED (STATE (ALIVE) | STATE (WAITING) | STATE (WAITING_INDEFINITELY))
#define TIMED (STATE (ALIVE) | STATE (WAITING) | STATE (WAITING_WITH_TIMEOUT))

/* Of VirtualThread.state. In those that are left out, the thread is runnable. */
enum
{
  NEW = 0,
  PARKED = 4,
  PINNED = 5,
  TIMED_PARKED = 7,
  TIMED_PINNED = 8,
  BLOCKED = 13,
  WAIT = 16,
  TIMED_WAIT = 18,
  TERMINATED = 99,
  BEING_SAMPLED = 1 << 8,
};

static gboolean
is_virtual (PetriRef object)
{
  static PetriKnownClass virtual_thread = { VIRTUAL_THREAD };

  return petri_virtual_stacks.carry != NULL && petri_is_instance (object, &virtual_thread);
}

static jint
get_virtual_state (PetriRef object)
{
  static PetriKnownField state = { VIRTUAL_THREAD, "state" };

  switch (PETRI_FIELD (gint32, object, &state) & ~BEING_SAMPLED)
    {
    case NEW:
      return 0;
    case PARKED:
    case PINNED:
      return UNTIMED | STATE (PARKED);
    case TIMED_PARKED:
    case TIMED_PINNED:
      return TIMED | STATE (PARKED);
    case BLOCKED:
      return STATE (ALIVE) | STATE (BLOCKED_ON_MONITOR_ENTER);
    case WAIT:
      return UNTIMED | STATE (IN_OBJECT_WAIT);
    case TIMED_WAIT:
      return TIMED | STATE (IN_OBJECT_WAIT);
    case TERMINATED:
      return STATE (TERMINATED);
    default:
      return STATE (ALIVE) | STATE (RUNNABLE);
    }
}

static jint
get_platform_state (PetriRef object)
{
  return petri_jdk_get_thread_state (object) != PETRI_NULL
             ? PETRI_THREAD_FIELD (gint32, object, status)
             : 0;
}

/* The depth of the carrier's newest frame, or -1 if no virtual thread is mounted. */
static gint
find_divide (const PetriThread *runner, const GArray *frames)
{
  for (guint i = frames->len; runner->carrier != PETRI_NULL && i-- > 0;)
    if (g_array_index (frames, PetriFrame, i).method == petri_virtual_stacks.carry)
      return (gint) i;
  return -1;
}

PetriRef
petri_runner_get_identity (PetriThread *runner)
{
  if (runner->carrier == PETRI_NULL)
    return runner->object;

  g_autoptr (GArray) frames = petri_stack_list_frames (runner);
  if (find_divide (runner, frames) < 0)
    return runner->carrier;
  return runner->object != runner->carrier ? runner->object : PETRI_NULL;
}

static PetriRef
get_continuation (const PetriSubject *self)
{
  static PetriKnownField continuation = { VIRTUAL_THREAD, "cont" };

  return petri_get_ref (petri_current_thread, self->object, &continuation);
}

void
petri_subject_walk_saved (gpointer self, PetriFrameFunc func, gpointer data)
{
  petri_virtual_stacks.walk_suspended_frames (petri_current_thread, get_continuation (self), func,
                                              data);
}

/* A thread that has just been mounted has yet to take its frames back. */
static void
keep_virtual_part (PetriSubject *self, gint divide)
{
  g_auto (PetriScope) scope = petri_scope_open (petri_current_thread);

  if (divide < 0)
    self->runner = NULL;
  self->is_running = divide >= 0;
  self->is_saved = divide <= 0;
  g_array_set_size (self->frames, MAX (divide, 0));
  if (!self->is_saved)
    return;
  g_array_unref (self->frames);
  self->frames =
      petri_virtual_stacks.list_suspended_frames (petri_current_thread, get_continuation (self));
}

void
petri_subject_init (PetriSubject *self, PetriRef object)
{
  PetriRef carrier = petri_jdk_get_carrier (object);

  self->object = object;
  self->is_virtual = is_virtual (object);
  self->runner = carrier != PETRI_NULL ? petri_thread_from_object (carrier) : NULL;
  self->is_alive =
      self->is_virtual ? (get_virtual_state (object) & STATE (ALIVE)) != 0 : self->runner != NULL;
  self->frames = self->runner != NULL ? petri_stack_list_frames (self->runner)
                                      : g_array_new (FALSE, FALSE, sizeof (PetriFrame));

  gint divide = self->runner != NULL ? find_divide (self->runner, self->frames) : -1;
  if (self->is_virtual)
    return keep_virtual_part (self, divide);
  self->is_running = self->runner != NULL && divide < 0;
  self->first_depth = MAX (divide, 0);
  if (self->first_depth > 0)
    g_array_remove_range (self->frames, 0, self->first_depth);
}

jvmtiError
petri_subject_open_any (PetriSubject *self, PetriThread *thread, jthread object)
{
  PetriRef ref;

  PETRI_JVMTI_TRY (petri_jvmti_get_thread_object (thread, object, &ref));
  self->has_stopped_world = ref != thread->object;
  if (self->has_stopped_world)
    petri_world_stop (thread);
  petri_subject_init (self, object != NULL ? petri_jni_get_ref (thread, object) : thread->object);
  return JVMTI_ERROR_NONE;
}

jvmtiError
petri_subject_open (PetriSubject *self, PetriThread *thread, jthread object)
{
  PETRI_JVMTI_TRY (petri_subject_open_any (self, thread, object));
  return self->is_alive ? JVMTI_ERROR_NONE : JVMTI_ERROR_THREAD_NOT_ALIVE;
}

void
petri_subject_close (PetriSubject *self)
{
  g_clear_pointer (&self->frames, g_array_unref);
  if (self->has_stopped_world)
    petri_world_resume ();
  self->has_stopped_world = FALSE;
}

jvmtiError
petri_subject_get_frame (const PetriSubject *self, jint depth, PetriFrame *frame)
{
  PETRI_JVMTI_REQUIRE (depth >= 0, ILLEGAL_ARGUMENT);
  PETRI_JVMTI_REQUIRE ((guint) depth < self->frames->len, NO_MORE_FRAMES);
  *frame = g_array_index (self->frames, PetriFrame, depth);
  return JVMTI_ERROR_NONE;
}

jvmtiError
petri_subject_require_still (const PetriSubject *self)
{
  PETRI_JVMTI_REQUIRE (self->object == petri_current_thread->object
                           || petri_subject_is_suspended (self),
                       THREAD_NOT_SUSPENDED);
  return JVMTI_ERROR_NONE;
}

/* A mounted thread's waits show in its carrier's status, while the carrier itself waits for it. */
static jint
get_activity (const PetriSubject *self)
{
  if (!self->is_virtual)
    return self->is_running || !self->is_alive ? get_platform_state (self->object) : UNTIMED;
  if (self->is_running && self->runner->activity != PETRI_ACTIVITY_RUNNABLE)
    return get_platform_state (self->runner->carrier);
  return get_virtual_state (self->object);
}

jint
petri_subject_get_state (const PetriSubject *self)
{
  static PetriKnownField interrupted = { "java/lang/Thread", "interrupted" };
  jint state = get_activity (self);

  if (!self->is_alive)
    return state & STATE (TERMINATED);
  if (PETRI_FIELD (guint8, self->object, &interrupted))
    state |= STATE (INTERRUPTED);
  if (petri_subject_is_suspended (self))
    state |= STATE (SUSPENDED);
  if (self->is_running && state & STATE (RUNNABLE) && self->frames->len > 0
      && g_array_index (self->frames, PetriFrame, 0).bci < 0)
    state |= STATE (IN_NATIVE);
  return state;
}

jvmtiError
petri_frame_result_to_error (PetriFrameResult result)
{
  static const jvmtiError errors[] = {
    [PETRI_FRAME_DONE] = JVMTI_ERROR_NONE,
    [PETRI_FRAME_OPAQUE] = JVMTI_ERROR_OPAQUE_FRAME,
    [PETRI_FRAME_NO_SUCH_LOCAL] = JVMTI_ERROR_INVALID_SLOT,
    [PETRI_FRAME_WRONG_TYPE] = JVMTI_ERROR_TYPE_MISMATCH,
  };

  return errors[result];
}
