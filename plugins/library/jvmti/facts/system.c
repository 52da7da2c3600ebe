/* What an agent may ask about the VM as a whole: properties, clocks, errors and extensions. */
#include "facts.h"
#include "options/options.h"

#define ONLOAD_OR_LIVE (PETRI_PHASE_ONLOAD | PETRI_PHASE_LIVE)

/* Properties: those that the VM gave the library, whatever the program has done to them since. */

static jvmtiError
get_system_properties (jvmtiEnv *env, jint *count, char ***names)
{
  PETRI_JVMTI_CHECK (self, ONLOAD_OR_LIVE);
  PETRI_JVMTI_REQUIRE (count != NULL && names != NULL, NULL_POINTER);
  g_autofree const char **pairs = petri_options_list_properties ();
  GPtrArray *list = g_ptr_array_new ();

  for (const char **pair = pairs; *pair != NULL; pair += 2)
    g_ptr_array_add (list, g_strdup (*pair));
  return petri_jvmti_give_list (list, count, names);
}

static jvmtiError
get_system_property (jvmtiEnv *env, const char *name, char **value)
{
  PETRI_JVMTI_CHECK (self, ONLOAD_OR_LIVE);
  PETRI_JVMTI_REQUIRE (name != NULL && value != NULL, NULL_POINTER);
  *value = g_strdup (petri_options_get_property (name));
  return *value != NULL ? JVMTI_ERROR_NONE : JVMTI_ERROR_NOT_AVAILABLE;
}

static jvmtiError
set_system_property (jvmtiEnv *env, const char *name, const char *value)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_ONLOAD);
  PETRI_JVMTI_REQUIRE (name != NULL, NULL_POINTER);
  PETRI_JVMTI_REQUIRE (petri_options_get_property (name) != NULL
                           && !g_str_has_prefix (name, "java.vm."),
                       NOT_AVAILABLE);
  if (value != NULL)
    petri_options_set_property (name, value);
  return JVMTI_ERROR_NONE;
}

/* Clocks. Each counts nanoseconds in 64 bits. */

static jvmtiError
get_timer_info (jvmtiEnv *env, jvmtiTimerInfo *info)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_ANY);
  PETRI_JVMTI_ANSWER (info, ((jvmtiTimerInfo){ -1, .kind = JVMTI_TIMER_ELAPSED }));
}

static jvmtiError
get_time (jvmtiEnv *env, jlong *time)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_ANY);
  PETRI_JVMTI_ANSWER (time, petri_clock_now ());
}

static jvmtiError
get_current_thread_cpu_timer_info (jvmtiEnv *env, jvmtiTimerInfo *info)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_START_OR_LIVE);
  PETRI_JVMTI_NEED (self, can_get_current_thread_cpu_time);
  PETRI_JVMTI_ANSWER (info, ((jvmtiTimerInfo){ -1, .kind = JVMTI_TIMER_TOTAL_CPU }));
}

static jvmtiError
get_current_thread_cpu_time (jvmtiEnv *env, jlong *time)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_START_OR_LIVE);
  PETRI_JVMTI_NEED (self, can_get_current_thread_cpu_time);
  PETRI_JVMTI_REQUIRE (petri_current_thread != NULL, UNATTACHED_THREAD);
  PETRI_JVMTI_ANSWER (time, petri_thread_get_cpu_time (petri_current_thread));
}

static jvmtiError
get_thread_cpu_timer_info (jvmtiEnv *env, jvmtiTimerInfo *info)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_get_thread_cpu_time);
  PETRI_JVMTI_ANSWER (info, ((jvmtiTimerInfo){ -1, .kind = JVMTI_TIMER_TOTAL_CPU }));
}

typedef struct
{
  const PetriThread *subject;
  gint64 time;
} Reading;

static void
read_clock (PetriThread *thread, gpointer data)
{
  Reading *reading = data;

  if (thread == reading->subject)
    reading->time = MAX (petri_thread_get_cpu_time (thread), 0);
}

static jvmtiError
get_thread_cpu_time (jvmtiEnv *env, jthread object, jlong *time)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_get_thread_cpu_time);
  PetriThread *subject;

  PETRI_JVMTI_TRY (petri_jvmti_get_thread (thread, object, &subject));
  Reading reading = { subject, -1 };
  petri_threads_foreach (read_clock, &reading);
  PETRI_JVMTI_REQUIRE (reading.time >= 0, THREAD_NOT_ALIVE);
  PETRI_JVMTI_ANSWER (time, reading.time);
}

static jvmtiError
get_available_processors (jvmtiEnv *env, jint *count)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_ANY);
  PETRI_JVMTI_ANSWER (count, (jint) petri_scheduler_get_processor_count ());
}

/* The interface itself */

static jvmtiError
get_jlocation_format (jvmtiEnv *env, jvmtiJlocationFormat *format)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_ANY);
  PETRI_JVMTI_ANSWER (format, JVMTI_JLOCATION_JVMBCI);
}

#define NAMED(error) [JVMTI_ERROR_##error] = #error

static const char *const error_names[] = {
  NAMED (NONE),
  NAMED (INVALID_THREAD),
  NAMED (INVALID_THREAD_GROUP),
  NAMED (INVALID_PRIORITY),
  NAMED (THREAD_NOT_SUSPENDED),
  NAMED (THREAD_SUSPENDED),
  NAMED (THREAD_NOT_ALIVE),
  NAMED (INVALID_OBJECT),
  NAMED (INVALID_CLASS),
  NAMED (CLASS_NOT_PREPARED),
  NAMED (INVALID_METHODID),
  NAMED (INVALID_LOCATION),
  NAMED (INVALID_FIELDID),
  NAMED (INVALID_MODULE),
  NAMED (NO_MORE_FRAMES),
  NAMED (OPAQUE_FRAME),
  NAMED (TYPE_MISMATCH),
  NAMED (INVALID_SLOT),
  NAMED (DUPLICATE),
  NAMED (NOT_FOUND),
  NAMED (INVALID_MONITOR),
  NAMED (NOT_MONITOR_OWNER),
  NAMED (INTERRUPT),
  NAMED (INVALID_CLASS_FORMAT),
  NAMED (CIRCULAR_CLASS_DEFINITION),
  NAMED (FAILS_VERIFICATION),
  NAMED (UNSUPPORTED_REDEFINITION_METHOD_ADDED),
  NAMED (UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED),
  NAMED (INVALID_TYPESTATE),
  NAMED (UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED),
  NAMED (UNSUPPORTED_REDEFINITION_METHOD_DELETED),
  NAMED (UNSUPPORTED_VERSION),
  NAMED (NAMES_DONT_MATCH),
  NAMED (UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED),
  NAMED (UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED),
  NAMED (UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED),
  NAMED (UNMODIFIABLE_CLASS),
  NAMED (UNMODIFIABLE_MODULE),
  NAMED (NOT_AVAILABLE),
  NAMED (MUST_POSSESS_CAPABILITY),
  NAMED (NULL_POINTER),
  NAMED (ABSENT_INFORMATION),
  NAMED (INVALID_EVENT_TYPE),
  NAMED (ILLEGAL_ARGUMENT),
  NAMED (NATIVE_METHOD),
  NAMED (CLASS_LOADER_UNSUPPORTED),
  NAMED (OUT_OF_MEMORY),
  NAMED (ACCESS_DENIED),
  NAMED (WRONG_PHASE),
  NAMED (INTERNAL),
  NAMED (UNATTACHED_THREAD),
  NAMED (INVALID_ENVIRONMENT),
  [PETRI_JVMTI_ERROR_UNSUPPORTED_OPERATION] = "UNSUPPORTED_OPERATION",
};

static jvmtiError
get_error_name (jvmtiEnv *env, jvmtiError error, char **name)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_ANY);
  PETRI_JVMTI_REQUIRE ((gsize) error < G_N_ELEMENTS (error_names) && error_names[error] != NULL,
                       ILLEGAL_ARGUMENT);
  PETRI_JVMTI_ANSWER (name, g_strconcat ("JVMTI_ERROR_", error_names[error], NULL));
}

/* Petri has no functions or events of its own. */
static jvmtiError
list_extensions (jvmtiEnv *env, jint *count, gpointer extensions)
{
  PETRI_JVMTI_CHECK (self, ONLOAD_OR_LIVE);
  return petri_jvmti_give_list (g_ptr_array_new (), count, extensions);
}

static jvmtiError
set_extension_event_callback (jvmtiEnv *env, jint index, jvmtiExtensionEvent callback)
{
  PETRI_JVMTI_CHECK (self, ONLOAD_OR_LIVE);
  return JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

static void
start (PetriJvmtiTable *table)
{
  table->GetSystemProperties = get_system_properties;
  table->GetSystemProperty = get_system_property;
  table->SetSystemProperty = set_system_property;
  table->GetTimerInfo = get_timer_info;
  table->GetTime = get_time;
  table->GetCurrentThreadCpuTimerInfo = get_current_thread_cpu_timer_info;
  table->GetCurrentThreadCpuTime = get_current_thread_cpu_time;
  table->GetThreadCpuTimerInfo = get_thread_cpu_timer_info;
  table->GetThreadCpuTime = get_thread_cpu_time;
  table->GetAvailableProcessors = get_available_processors;
  table->GetJLocationFormat = get_jlocation_format;
  table->GetErrorName = get_error_name;
  table->GetExtensionFunctions = (gpointer) list_extensions;
  table->GetExtensionEvents = (gpointer) list_extensions;
  table->SetExtensionEventCallback = set_extension_event_callback;
}

const PetriJvmtiArea petri_jvmti_system_area = {
  start, { .named = { .can_get_current_thread_cpu_time = 1, .can_get_thread_cpu_time = 1 } }
};
