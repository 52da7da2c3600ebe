/* The phases, and the events that mark the lives of the VM, its threads and its classes. */
#include "posting.h"
#include <petri/class-events.h>

PetriPhase petri_jvmti_phase;

static PetriPhase
get_phase_of (PetriVmStage stage)
{
  static const PetriPhase phases[] = {
    [PETRI_STAGE_LOADING_AGENTS] = PETRI_PHASE_ONLOAD,
    [PETRI_STAGE_BOOTING] = PETRI_PHASE_PRIMORDIAL,
    [PETRI_STAGE_HAS_MODULES] = PETRI_PHASE_START,
    [PETRI_STAGE_RUNNING] = PETRI_PHASE_LIVE,
    [PETRI_STAGE_ENDED] = PETRI_PHASE_DEAD,
  };

  return phases[stage];
}

static void
post_thread_event (PetriThread *thread, jvmtiEvent event)
{
  PETRI_JVMTI_FOR_LISTENERS (post, thread, event)
    PETRI_JVMTI_CALL (&post, jvmtiEventThreadStart, post.jni, post.thread_object);
}

static void
post_vm_event (PetriThread *thread, jvmtiEvent event)
{
  PETRI_JVMTI_FOR_LISTENERS (post, thread, event)
    PETRI_JVMTI_CALL (&post, jvmtiEventVMStart, post.jni);
}

static void
thread_started (PetriThread *thread)
{
  PETRI_JVMTI_TELL_AREAS (thread_started, thread);
  post_thread_event (thread, JVMTI_EVENT_THREAD_START);
}

static void
thread_ended (PetriThread *thread)
{
  post_thread_event (thread, JVMTI_EVENT_THREAD_END);
  PETRI_JVMTI_TELL_AREAS (thread_ended, thread);
  petri_jvmti_forget_thread (thread->object);
}

static void
stage_reached (PetriThread *thread, PetriVmStage stage)
{
  if (stage == PETRI_STAGE_ENDED)
    {
      if (thread->object != PETRI_NULL)
        post_thread_event (thread, JVMTI_EVENT_THREAD_END);
      post_vm_event (thread, JVMTI_EVENT_VM_DEATH);
    }
  petri_jvmti_phase = get_phase_of (stage);
  PETRI_JVMTI_TELL_AREAS (phase_changed, thread);
  petri_jvmti_update_listeners (thread);
  if (stage == PETRI_STAGE_HAS_MODULES)
    post_vm_event (thread, JVMTI_EVENT_VM_START);
  else if (stage == PETRI_STAGE_RUNNING)
    post_thread_event (thread, JVMTI_EVENT_VM_INIT);
}

/* Core publishes these two steps where it may reach a safepoint, and holds the mirror. */
static void
hear_class_event (const PetriEvent *event, gpointer unused)
{
  PetriClassStep step = event->class_event->step;
  PetriThread *thread = event->thread;

  if ((step != PETRI_CLASS_STEP_LOAD && step != PETRI_CLASS_STEP_PREPARE)
      || thread->object == PETRI_NULL)
    return;
  PETRI_JVMTI_FOR_LISTENERS (post, thread,
                             step == PETRI_CLASS_STEP_LOAD ? JVMTI_EVENT_CLASS_LOAD
                                                           : JVMTI_EVENT_CLASS_PREPARE)
    {
      jclass mirror = petri_jni_new_local_class (thread, event->class_event->klass);

      PETRI_JVMTI_CALL (&post, jvmtiEventClassLoad, post.jni, post.thread_object, mirror);
    }
}

static void
data_dump_requested (PetriThread *thread)
{
  PETRI_JVMTI_FOR_LISTENERS (post, thread, JVMTI_EVENT_DATA_DUMP_REQUEST)
    PETRI_JVMTI_CALL (&post, jvmtiEventDataDumpRequest);
}

static jvmtiError
get_phase (jvmtiEnv *env, jvmtiPhase *phase)
{
  static const jvmtiPhase phases[] = { JVMTI_PHASE_ONLOAD, JVMTI_PHASE_PRIMORDIAL,
                                       JVMTI_PHASE_START, JVMTI_PHASE_LIVE, JVMTI_PHASE_DEAD };

  PETRI_JVMTI_CHECK (self, PETRI_PHASE_ANY);
  PETRI_JVMTI_REQUIRE (phase != NULL, NULL_POINTER);
  *phase = phases[__builtin_ctz (petri_jvmti_phase)];
  return JVMTI_ERROR_NONE;
}

static void
start (PetriJvmtiTable *table)
{
  petri_jvmti_phase = get_phase_of (petri_agents_stage);
  petri_agent_hooks.stage_reached = stage_reached;
  petri_agent_hooks.thread_started = thread_started;
  petri_agent_hooks.thread_ended = thread_ended;
  petri_agent_hooks.data_dump_requested = data_dump_requested;
  petri_events_subscribe (PETRI_EVENT_BIT (PETRI_EVENT_CLASS), hear_class_event, NULL);
  table->GetPhase = get_phase;
}

const PetriJvmtiArea petri_jvmti_life_cycle_area = { start };
