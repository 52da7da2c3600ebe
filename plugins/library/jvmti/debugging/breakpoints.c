/* Setting breakpoints and watching fields. One environment at a time may do each, so the engine's
 * tables are the only ones. */
#include "debugging.h"
#include <petri/bytecode.h>

static gboolean
starts_instruction (const PetriCode *code, jlocation location)
{
  guint bci = 0;

  while (code != NULL && bci < code->length && bci < location)
    bci += petri_bytecode_get_length (code->bytes, bci);
  return code != NULL && bci < code->length && bci == location;
}

static jvmtiError
answer (gboolean has_changed, gboolean is_set)
{
  return has_changed ? JVMTI_ERROR_NONE : is_set ? JVMTI_ERROR_DUPLICATE : JVMTI_ERROR_NOT_FOUND;
}

/* With the world stopped, as the method may be redefined or unloaded until then. */
static jvmtiError
apply_breakpoint (jmethodID id, jlocation location, gboolean is_set)
{
  PetriMethod *method;

  PETRI_JVMTI_TRY (petri_jvmti_get_method (id, &method));
  PETRI_JVMTI_REQUIRE (starts_instruction (petri_method_get_code (method), location),
                       INVALID_LOCATION);
  return answer (petri_debugging->set_breakpoint (method, (guint) location, is_set), is_set);
}

static jvmtiError
change_breakpoint (jvmtiEnv *env, jmethodID id, jlocation location, gboolean is_set)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_generate_breakpoint_events);

  petri_world_stop (thread);
  jvmtiError error = apply_breakpoint (id, location, is_set);
  petri_world_resume ();
  return error;
}

static jvmtiError
set_breakpoint (jvmtiEnv *env, jmethodID id, jlocation location)
{
  return change_breakpoint (env, id, location, TRUE);
}

static jvmtiError
clear_breakpoint (jvmtiEnv *env, jmethodID id, jlocation location)
{
  return change_breakpoint (env, id, location, FALSE);
}

static PetriWatch
get_allowed_watches (const PetriJvmtiEnv *env)
{
  return (env->capabilities.named.can_generate_field_access_events ? PETRI_WATCH_READS : 0)
         | (env->capabilities.named.can_generate_field_modification_events ? PETRI_WATCH_WRITES
                                                                           : 0);
}

static jvmtiError
change_watch (jvmtiEnv *env, jclass mirror, jfieldID id, PetriWatch kind, gboolean is_set)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_REQUIRE (get_allowed_watches (self) & kind, MUST_POSSESS_CAPABILITY);
  PetriField *field = (PetriField *) id;
  PetriClass *klass;

  PETRI_JVMTI_TRY (petri_jvmti_get_class (thread, mirror, &klass));
  PETRI_JVMTI_REQUIRE (field != NULL && petri_class_is_subtype (klass, field->owner),
                       INVALID_FIELDID);
  petri_world_stop (thread);
  gboolean has_changed = petri_debugging->set_watch (field, kind, is_set);
  petri_world_resume ();
  return answer (has_changed, is_set);
}

static jvmtiError
set_field_access_watch (jvmtiEnv *env, jclass mirror, jfieldID id)
{
  return change_watch (env, mirror, id, PETRI_WATCH_READS, TRUE);
}

static jvmtiError
clear_field_access_watch (jvmtiEnv *env, jclass mirror, jfieldID id)
{
  return change_watch (env, mirror, id, PETRI_WATCH_READS, FALSE);
}

static jvmtiError
set_field_modification_watch (jvmtiEnv *env, jclass mirror, jfieldID id)
{
  return change_watch (env, mirror, id, PETRI_WATCH_WRITES, TRUE);
}

static jvmtiError
clear_field_modification_watch (jvmtiEnv *env, jclass mirror, jfieldID id)
{
  return change_watch (env, mirror, id, PETRI_WATCH_WRITES, FALSE);
}

/* Drops what no environment has the capability for any longer. */
static void
drop_orphans (PetriThread *thread, PetriJvmtiEnv *changed)
{
  PetriWatch watches = 0;
  gboolean has_breakpoints = FALSE;

  if (petri_debugging == NULL || petri_jvmti_phase != PETRI_PHASE_LIVE)
    return;
  petri_world_stop (thread);
  for (PetriJvmtiEnv *env = NULL; (env = petri_jvmti_next_env (env)) != NULL;)
    {
      watches |= get_allowed_watches (env);
      has_breakpoints |= env->capabilities.named.can_generate_breakpoint_events;
    }
  petri_debugging->clear_watches ((PETRI_WATCH_READS | PETRI_WATCH_WRITES) & ~watches);
  if (!has_breakpoints)
    petri_debugging->clear_breakpoints ();
  petri_world_resume ();
}

static void
start (PetriJvmtiTable *table)
{
  table->SetBreakpoint = set_breakpoint;
  table->ClearBreakpoint = clear_breakpoint;
  table->SetFieldAccessWatch = set_field_access_watch;
  table->ClearFieldAccessWatch = clear_field_access_watch;
  table->SetFieldModificationWatch = set_field_modification_watch;
  table->ClearFieldModificationWatch = clear_field_modification_watch;
}

const PetriJvmtiArea petri_jvmti_breakpoints_area = {
  start,
  .solo_capabilities = { .named = { .can_generate_breakpoint_events = 1,
                                    .can_generate_field_access_events = 1,
                                    .can_generate_field_modification_events = 1 } },
  .capabilities_changed = drop_orphans,
  .env_disposed = drop_orphans,
};
