/* Making and disposing of environments, and the functions that concern no other part of the VM. */
#include "posting.h"

#define PETRI_JVMTI_AREA(name) &petri_jvmti_##name##_area,
const PetriJvmtiArea *const petri_jvmti_areas[] = {
#include "areas.def"
  NULL,
};

static PetriJvmtiTable functions;
static PetriJvmtiEnv *first_env;

PetriJvmtiEnv *
petri_jvmti_next_env (PetriJvmtiEnv *self)
{
  do
    self = g_atomic_pointer_get (self != NULL ? &self->next : &first_env);
  while (self != NULL && self->magic != PETRI_JVMTI_MAGIC);
  return self;
}

static gboolean
is_supported (jint version)
{
  jint major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
  jint minor = (version & JVMTI_VERSION_MASK_MINOR) >> JVMTI_VERSION_SHIFT_MINOR;

  if (major == 1)
    return minor <= 2;
  if (major == 9 || major == 11)
    return minor == 0;
  return major >= 13 && major <= petri_jvmti_get_jdk_version ();
}

static jint
new_env (gpointer *result, jint version)
{
  if (!is_supported (version))
    return JNI_EVERSION;
  if (petri_jvmti_phase != PETRI_PHASE_ONLOAD
      && (petri_jvmti_phase != PETRI_PHASE_LIVE || petri_current_thread == NULL))
    return JNI_EDETACHED;

  PetriJvmtiEnv *env = g_new (PetriJvmtiEnv, 1);
  *env = (PetriJvmtiEnv){ &functions, PETRI_JVMTI_MAGIC, version,
                          .agent = petri_agents_get_starting () };
  for (PetriJvmtiEnv **link = &first_env; !g_atomic_pointer_compare_and_exchange (link, NULL, env);)
    link = &(*link)->next;
  *result = env;
  return JNI_OK;
}

static jvmtiError
dispose_environment (jvmtiEnv *env)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_ANY);
  g_auto (PetriJvmtiEntry) entry = petri_jvmti_entry_begin ();

  self->magic = 0;
  self->capabilities.bits = 0;
  petri_jvmti_silence (self);
  petri_jvmti_update_listeners (entry.thread);
  PETRI_JVMTI_TELL_AREAS (env_disposed, entry.thread, self);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
get_version_number (jvmtiEnv *env, jint *version)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_ANY);
  PETRI_JVMTI_REQUIRE (version != NULL, NULL_POINTER);
  *version =
      JVMTI_VERSION_INTERFACE_JVMTI | petri_jvmti_get_jdk_version () << JVMTI_VERSION_SHIFT_MAJOR;
  return JVMTI_ERROR_NONE;
}

static jvmtiError
set_environment_local_storage (jvmtiEnv *env, const void *data)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_ANY);
  self->local_storage = data;
  return JVMTI_ERROR_NONE;
}

static jvmtiError
get_environment_local_storage (jvmtiEnv *env, void **data)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_ANY);
  PETRI_JVMTI_REQUIRE (data != NULL, NULL_POINTER);
  *data = (gpointer) self->local_storage;
  return JVMTI_ERROR_NONE;
}

static jvmtiError
allocate (jvmtiEnv *env, jlong size, unsigned char **memory)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_ANY);
  PETRI_JVMTI_REQUIRE (memory != NULL, NULL_POINTER);
  PETRI_JVMTI_REQUIRE (size >= 0, ILLEGAL_ARGUMENT);
  *memory = g_try_malloc (size);
  return *memory != NULL || size == 0 ? JVMTI_ERROR_NONE : JVMTI_ERROR_OUT_OF_MEMORY;
}

static jvmtiError
deallocate (jvmtiEnv *env, unsigned char *memory)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_ANY);
  g_free (memory);
  return JVMTI_ERROR_NONE;
}

static void
start (PetriJvmtiTable *table)
{
  petri_agent_hooks.new_env = new_env;
  table->DisposeEnvironment = dispose_environment;
  table->GetVersionNumber = get_version_number;
  table->SetEnvironmentLocalStorage = set_environment_local_storage;
  table->GetEnvironmentLocalStorage = get_environment_local_storage;
  table->Allocate = allocate;
  table->Deallocate = deallocate;
}

const PetriJvmtiArea petri_jvmti_environments_area = { start };

static jvmtiError
be_unavailable (jvmtiEnv *env)
{
  return JVMTI_ERROR_NOT_AVAILABLE;
}

/* The library's one entry point. */
PETRI_EXPORT void
petri_jvmti_start (void)
{
  for (guint number = 1; number <= sizeof functions / sizeof (gpointer); number++)
    petri_jvmti_table_set (&functions, number, be_unavailable);
  PETRI_JVMTI_TELL_AREAS (start, &functions);
}
