/* The figures and options behind the beans for the runtime and for class loading. */
#include "java-threads.h"
#include "management.h"
#include "options/options.h"

#include <petri/compile-time.h>
#include <petri/launcher.h>
#include <petri/registry.h>
#include <unistd.h>

#define VM "sun/management/VMManagementImpl"
#define ORIGIN "com/sun/management/VMOption$Origin"
#define FLAG "com/sun/management/internal/Flag"

/* The JDK's two management libraries call the VM through a table. Petri supplies their native
 * methods itself, so of that table they use only the entry that they call as they load. */
static gint32 interface_version;

static gint32
get_interface_version (gpointer env)
{
  return interface_version;
}

PETRI_EXPORT gconstpointer
JVM_GetManagement (gint32 version)
{
  static const struct
  {
    gpointer unused[2];
    gint32 (*get_version) (gpointer env);
  } table = { .get_version = get_interface_version };

  interface_version = version;
  return &table;
}

void
petri_management_start (void)
{
  /* The library has a bean for the compiler only if this property names one. */
  if (!g_str_equal (petri_settings.get_text ("vm.engine"), "interpreter"))
    petri_options_set_property ("sun.management.compiler", "Petri's compiler");
  petri_pools_start ();
}

PETRI_NATIVE (declare_support)
{
  static PetriKnownField supported[] = {
    { VM, "currentThreadCpuTimeSupport" },  { VM, "otherThreadCpuTimeSupport" },
    { VM, "objectMonitorUsageSupport" },    { VM, "synchronizerUsageSupport" },
    { VM, "threadAllocatedMemorySupport" }, { VM, "gcNotificationSupport" },
    { VM, "compTimeMonitoringSupport" },    { VM, "remoteDiagnosticCommandsSupport" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (supported); i++)
    PETRI_FIELD (guint8, petri_known_statics (&supported[i]), &supported[i]) = TRUE;
  return PETRI_VOID;
}

PETRI_NATIVE (get_compile_time)
{
  const PetriCompileTotals *totals =
      petri_registry_find_published (PETRI_COMPILE_TIME, PETRI_COMPILE_TIME_VERSION);

  return totals != NULL ? PETRI_LONG (petri_to_milliseconds (totals->nanoseconds)) : PETRI_VOID;
}

PETRI_NATIVE (get_arguments)
{
  return PETRI_REF (petri_string_array_new (thread, petri_options_get_vm_arguments ()));
}

PETRI_NUMBER_NATIVE (answer_yes, TRUE)
PETRI_NUMBER_NATIVE (get_process_id, getpid ())
PETRI_NUMBER_NATIVE (get_start_time, petri_to_milliseconds (petri_clock_get_epoch ()))
PETRI_NUMBER_NATIVE (get_uptime, petri_to_milliseconds (petri_clock_now ()))
PETRI_NUMBER_NATIVE (get_defined_classes, petri_metadata_get_usage ().loaded_count)
PETRI_NUMBER_NATIVE (get_unloaded_classes, petri_metadata_get_usage ().unloaded_count)
PETRI_NUMBER_NATIVE (get_started_threads, petri_java_threads_get_counts ().started)
PETRI_NUMBER_NATIVE (get_live_threads, petri_java_threads_get_counts ().live)
PETRI_NUMBER_NATIVE (get_daemon_threads, petri_java_threads_get_counts ().daemons)
PETRI_NUMBER_NATIVE (get_peak_threads, petri_java_threads_get_counts ().peak)

/* The library's word for a figure that the VM does not keep. */
PETRI_NUMBER_NATIVE (answer_unknown, -1)

PETRI_NATIVES (
    vm, VM, { "initOptionalSupportFields", declare_support }, { "getVmArguments0", get_arguments },
    { "getProcessId", get_process_id }, { "getStartupTime", get_start_time },
    { "getUptime0", get_uptime }, { "getTotalClassCount", get_defined_classes },
    { "getUnloadedClassCount", get_unloaded_classes },
    { "getTotalThreadCount", get_started_threads }, { "getLiveThreadCount", get_live_threads },
    { "getDaemonThreadCount", get_daemon_threads }, { "getPeakThreadCount", get_peak_threads },
    { "isThreadCpuTimeEnabled", answer_yes }, { "isThreadAllocatedMemoryEnabled", answer_yes },
    { "isThreadContentionMonitoringEnabled", petri_native_nothing },
    { "getTotalCompileTime", get_compile_time }, { "getSafepointCount", answer_unknown },
    { "getTotalSafepointTime", answer_unknown }, { "getSafepointSyncTime", answer_unknown },
    { "getTotalApplicationNonStoppedTime", answer_unknown },
    { "getLoadedClassSize", answer_unknown }, { "getUnloadedClassSize", answer_unknown },
    { "getClassLoadingTime", answer_unknown }, { "getMethodDataSize", answer_unknown },
    { "getInitializedClassCount", answer_unknown },
    { "getClassInitializationTime", answer_unknown },
    { "getClassVerificationTime", answer_unknown });

PETRI_NATIVES (internal_threads, "sun/management/HotspotThread",
               { "getInternalThreadCount", petri_native_nothing },
               { "getInternalThreadTimes0", petri_native_nothing });

/* HotSpot's options, which libraries read to work out the sizes of objects and of the heap. */

static PetriRef
box_flag (PetriThread *thread, const PetriFlag *flag)
{
  if (g_str_equal (flag->type, "ccstr"))
    return petri_string_new (thread, flag->value);
  if (g_str_equal (flag->type, "bool"))
    return petri_box (thread, PETRI_TYPE_BOOLEAN,
                      PETRI_BOOLEAN (g_str_equal (flag->value, "true")));
  if (g_str_equal (flag->type, "double"))
    return petri_box (thread, PETRI_TYPE_DOUBLE,
                      (PetriValue){ .d = g_ascii_strtod (flag->value, NULL) });
  return petri_box (thread, PETRI_TYPE_LONG, PETRI_LONG (g_ascii_strtoull (flag->value, NULL, 10)));
}

static PetriRef
new_flag (PetriThread *thread, const char *flag_name, const PetriFlag *flag)
{
  static PetriKnownMethod constructor = { FLAG, "<init>",
                                          "(Ljava/lang/String;Ljava/lang/Object;ZZL" ORIGIN ";)V" };
  static PetriKnownClass origin_class = { ORIGIN };
  static PetriKnownField usual = { ORIGIN, "DEFAULT" }, worked_out = { ORIGIN, "ERGONOMIC" },
                         given = { ORIGIN, "VM_CREATION" };
  PetriKnownField *origin = g_str_equal (flag->origin, "default")     ? &usual
                            : g_str_equal (flag->origin, "ergonomic") ? &worked_out
                                                                      : &given;
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *name = petri_handle_new (thread, petri_string_new (thread, flag_name));

  if (*name == PETRI_NULL || petri_known_class_initialise (thread, &origin_class) == NULL)
    return PETRI_NULL;

  PetriRef value = box_flag (thread, flag);
  if (value == PETRI_NULL)
    return PETRI_NULL;
  return petri_construct (
      thread, &constructor,
      PETRI_ARGUMENTS (PETRI_REF (*name), PETRI_REF (value), PETRI_BOOLEAN (FALSE),
                       PETRI_BOOLEAN (TRUE),
                       PETRI_REF (petri_get_ref (thread, petri_known_statics (origin), origin))));
}

/* (String[] names, Flag[] flags, int count): null asks for all, and otherwise there is one name. */
PETRI_NATIVE (get_flags)
{
  g_auto (GStrv) names =
      arguments[0].ref == PETRI_NULL ? petri_launcher.list_flags () : g_new0 (char *, 2);
  gint32 count = 0;

  if (arguments[0].ref != PETRI_NULL)
    names[0] = petri_string_dup_text (thread, petri_array_load (thread, arguments[0].ref, 0));
  for (char **name = names;
       *name != NULL && count < arguments[2].i && !petri_has_exception (thread); name++)
    {
      PetriFlag flag;

      if (petri_launcher.find_flag (*name, &flag))
        petri_fill_element (thread, &arguments[1].ref, count++, new_flag (thread, *name, &flag));
      g_free (flag.value);
    }
  return PETRI_INT (count);
}

PETRI_NATIVE (get_flag_names)
{
  g_auto (GStrv) names = petri_launcher.list_flags ();

  return PETRI_REF (petri_string_array_new (thread, (const char *const *) names));
}

PETRI_NATIVE (count_flags)
{
  g_auto (GStrv) names = petri_launcher.list_flags ();

  return PETRI_INT (g_strv_length (names));
}

PETRI_NATIVES (flag, FLAG, { "getFlags", get_flags }, { "getAllFlagNames", get_flag_names },
               { "getInternalFlagCount", count_flags }, { "initialize", petri_native_nothing });
