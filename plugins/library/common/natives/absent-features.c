/* The answers about features of HotSpot that Petri lacks: class-data sharing and vector
 * intrinsics. */
#include "common.h"

PETRI_NATIVE (refuse)
{
  g_autofree char *name = petri_class_dup_java_name (method->owner);

  return PETRI_THROW ("java/lang/UnsupportedOperationException", "Petri does not support %s.%s",
                      name, method->name);
}

/* Unless this is nonzero, the order of Set.of () and Map.of () depends on the clock. */
PETRI_NATIVE (get_random_seed)
{
  return PETRI_LONG (petri_scheduler_is_deterministic () ? petri_settings.get_number ("vm.seed") + 1
                                                         : 0);
}

PETRI_NATIVES (sharing, "jdk/internal/misc/CDS", { "isDumpingClassList0", petri_native_nothing },
               { "isDumpingArchive0", petri_native_nothing },
               { "isSharingEnabled0", petri_native_nothing },
               { "getCDSConfigStatus", petri_native_nothing },
               { "needsClassInitBarrier0", petri_native_nothing },
               { "initializeFromArchive", petri_native_nothing },
               { "logLambdaFormInvoker", petri_native_nothing },
               { "getRandomSeedForDumping", get_random_seed }, { "defineArchivedModules", refuse },
               { "dumpClassList", refuse }, { "dumpDynamicArchive", refuse });

PETRI_NATIVES (lambda_archive, "java/lang/invoke/LambdaProxyClassArchive",
               { "addToArchive", petri_native_nothing },
               { "findFromArchive", petri_native_nothing });

/* With no lanes in hardware, the vector classes fall back on their Java code. */
PETRI_NATIVE (get_max_lane_count)
{
  return PETRI_INT (-1);
}

PETRI_NATIVE (get_no_features)
{
  return PETRI_REF (petri_string_new (thread, ""));
}

PETRI_NATIVES (vectors, "jdk/internal/vm/vector/VectorSupport",
               { "getMaxLaneCount", get_max_lane_count }, { "getCPUFeatures", get_no_features });

/* The JDK's own bodies for these would call past the end of JVM_GetManagement ()'s table. */
PETRI_NATIVES (contention, "sun/management/ThreadImpl",
               { "setThreadContentionMonitoringEnabled0", refuse },
               { "resetContentionTimes0", refuse });
PETRI_NATIVES (flags, "com/sun/management/internal/Flag", { "setLongValue", refuse },
               { "setDoubleValue", refuse }, { "setBooleanValue", refuse },
               { "setStringValue", refuse });
