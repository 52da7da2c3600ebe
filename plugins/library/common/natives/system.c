/* Time, memory, properties and halting: what System, Runtime and Shutdown ask of the VM. */
#include "common.h"
#include "entry.h"
#include "jni/binding.h"
#include "jni/invocation.h"
#include "options/options.h"
#include <dlfcn.h>
#include <petri/launcher.h>

#define NANOSECONDS_PER_SECOND G_GINT64_CONSTANT (1000000000)

/* For libnet's timeouts. */
PETRI_EXPORT jlong
JVM_NanoTime (JNIEnv *env, jclass unused)
{
  return petri_clock_now ();
}

PETRI_NATIVE (nano_time)
{
  return PETRI_LONG (petri_clock_now ());
}

PETRI_NATIVE (current_time_millis)
{
  return PETRI_LONG (petri_clock_get_date () / 1000000);
}

PETRI_NATIVES (system, "java/lang/System", { "nanoTime", nano_time },
               { "currentTimeMillis", current_time_millis });

/* The nanoseconds since the given second, or -1 if that is more than 2^32 seconds away. */
PETRI_NATIVE (get_nano_time_adjustment)
{
  gint64 now = petri_clock_get_date ();
  gint64 second = arguments[0].j;
  gint64 reach = G_GINT64_CONSTANT (1) << 32;

  if (second <= now / NANOSECONDS_PER_SECOND - reach
      || second >= now / NANOSECONDS_PER_SECOND + reach)
    return PETRI_LONG (-1);
  return PETRI_LONG (now - second * NANOSECONDS_PER_SECOND);
}

PETRI_NATIVES (vm, "jdk/internal/misc/VM", { "getNanoTimeAdjustment", get_nano_time_adjustment });

PETRI_NATIVE (get_counter_frequency)
{
  return PETRI_LONG (NANOSECONDS_PER_SECOND);
}

PETRI_NATIVES (perf, "jdk/internal/perf/Perf", { "highResCounter", nano_time },
               { "highResFrequency", get_counter_frequency });

static PetriSpaceUsage
sum_spaces (void)
{
  PetriHeapUsage usage = {};
  PetriSpaceUsage sum = {};

  petri_heap.collector->get_usage (petri_heap.collector, &usage);
  for (guint i = 0; i < usage.space_count; i++)
    {
      sum.used += usage.spaces[i].used;
      sum.committed += usage.spaces[i].committed;
      sum.maximum += usage.spaces[i].maximum;
    }
  return sum;
}

PETRI_EXPORT jlong
JVM_TotalMemory (void)
{
  return (jlong) sum_spaces ().committed;
}

PETRI_EXPORT jlong
JVM_FreeMemory (void)
{
  PetriSpaceUsage sum = sum_spaces ();

  return (jlong) (sum.committed - MIN (sum.used, sum.committed));
}

/* Spaces that share regions may each be able to take the whole heap. */
PETRI_EXPORT jlong
JVM_MaxMemory (void)
{
  PetriSpaceUsage sum = sum_spaces ();

  return (jlong) MAX (MIN (sum.maximum, petri_heap.host->maximum_size), sum.committed);
}

PETRI_EXPORT void
JVM_GC (void)
{
  PETRI_ENTER (thread);
  petri_heap_collect (thread, PETRI_REQUEST_EXPLICIT, "System.gc()");
}

PETRI_EXPORT jint
JVM_ActiveProcessorCount (void)
{
  return (jint) petri_scheduler_get_processor_count ();
}

PETRI_EXPORT jboolean
JVM_IsUseContainerSupport (void)
{
  return !petri_scheduler_is_deterministic () && petri_settings.get_boolean ("vm.container-limits");
}

PETRI_NATIVE (halt)
{
  petri_invocation_finish (thread, arguments[0].i);
  petri_launcher.exit (arguments[0].i);
  g_assert_not_reached ();
}

PETRI_NATIVES (shutdown, "java/lang/Shutdown", { "halt0", halt },
               { "beforeHalt", petri_native_nothing });

/* Options are in the locale's encoding, which libjava knows how to read. */
static jobjectArray
new_platform_strings (JNIEnv *env, const char *const *texts)
{
  jstring (*new_string) (JNIEnv * env, const char *text) =
      dlsym (petri_libjava, "JNU_NewStringPlatform");
  jsize count = (jsize) g_strv_length ((char **) texts);
  jobjectArray array =
      (*env)->NewObjectArray (env, count, (*env)->FindClass (env, "java/lang/String"), NULL);

  for (jsize i = 0; i < count && !(*env)->ExceptionCheck (env); i++)
    (*env)->SetObjectArrayElement (env, array, i, new_string (env, texts[i]));
  return array;
}

PETRI_EXPORT jobjectArray
JVM_GetProperties (JNIEnv *env)
{
  g_autofree const char **properties = petri_options_list_properties ();

  return new_platform_strings (env, properties);
}

PETRI_EXPORT jobjectArray
JVM_GetVmArguments (JNIEnv *env)
{
  return new_platform_strings (env, petri_options_get_vm_arguments ());
}

PETRI_EXPORT jstring
JVM_GetTemporaryDirectory (JNIEnv *env)
{
  return (*env)->NewStringUTF (env, "/tmp");
}
