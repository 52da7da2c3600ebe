/* The foreign linker, which is an incubator in this version, and which Petri lacks. */
#include "common.h"
#include "jdk.h"

gboolean
petri_jdk_plan_foreign_call (PetriRef entry_point, PetriForeignCall *plan)
{
  return FALSE;
}

PETRI_NATIVE (refuse_foreign_call)
{
  return PETRI_THROW ("java/lang/UnsupportedOperationException",
                      "Petri does not support the incubating CLinker; use JNI");
}

PETRI_NATIVES (downcalls, "jdk/internal/foreign/abi/ProgrammableInvoker",
               { "registerNatives", refuse_foreign_call });
PETRI_NATIVES (upcalls, "jdk/internal/foreign/abi/ProgrammableUpcallHandler",
               { "registerNatives", refuse_foreign_call });
PETRI_NATIVES (entry_point, "jdk/internal/invoke/NativeEntryPoint",
               { "vmStorageToVMReg", refuse_foreign_call });
