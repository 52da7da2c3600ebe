/* An agent may turn on the logs of -verbose:gc and -verbose:class. */
#include "management/management.h"
#include "tool-interface.h"

/* Changing the log takes a thread, so what is asked for before there is one has to wait. */
static struct
{
  void (*apply) (PetriThread *thread, gboolean is_on);
  gboolean is_waiting;
  gboolean is_on;
} logs[] = {
  [JVMTI_VERBOSE_GC] = { petri_management_log_collections },
  [JVMTI_VERBOSE_CLASS] = { petri_management_log_classes },
};

static jvmtiError
set_verbose_flag (jvmtiEnv *env, jvmtiVerboseFlag flag, jboolean is_on)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_ANY);
  if (flag == JVMTI_VERBOSE_JNI || flag == JVMTI_VERBOSE_OTHER)
    return is_on ? JVMTI_ERROR_NOT_AVAILABLE : JVMTI_ERROR_NONE;
  PETRI_JVMTI_REQUIRE (flag == JVMTI_VERBOSE_GC || flag == JVMTI_VERBOSE_CLASS, ILLEGAL_ARGUMENT);

  logs[flag].is_on = is_on;
  logs[flag].is_waiting = thread == NULL;
  if (thread != NULL)
    logs[flag].apply (thread, is_on);
  return JVMTI_ERROR_NONE;
}

static void
phase_changed (PetriThread *thread)
{
  for (gsize i = 0; thread != NULL && i < G_N_ELEMENTS (logs); i++)
    if (logs[i].is_waiting)
      {
        logs[i].is_waiting = FALSE;
        logs[i].apply (thread, logs[i].is_on);
      }
}

static void
start (PetriJvmtiTable *table)
{
  table->SetVerboseFlag = set_verbose_flag;
}

const PetriJvmtiArea petri_jvmti_verbosity_area = { start, .phase_changed = phase_changed };
