/* The order in which OpenJDK 17 expects its classes to start. */
#include "boot/boot.h"
#include "common.h"
#include "java-threads.h"
#include "natives/reference.h"
#include "natives/unsafe.h"
#include "parts.h"
#include "throwing.h"

static gboolean
start_core_classes (PetriThread *thread)
{
  return petri_classes_boot (thread) && petri_reference_prepare (thread)
         && petri_boot_initialise_classes (thread,
                                           PETRI_NAMES ("java/lang/String", "java/lang/System",
                                                        "java/lang/Class", "java/lang/ThreadGroup"))
         && petri_java_thread_adopt_main (thread) && petri_unsafe_prepare (thread)
         && petri_throwing_prepare (thread)
         && petri_boot_initialise_classes (thread, PETRI_NAMES ("java/lang/Module",
                                                                "java/lang/reflect/Method",
                                                                "java/lang/ref/Finalizer"));
}

static gboolean
start_system (PetriThread *thread)
{
  static PetriKnownMethod first_phase = { "java/lang/System", "initPhase1", "()V" };

  petri_call_known (thread, &first_phase, NULL);
  return !petri_has_exception (thread)
         && petri_boot_initialise_classes (
             thread, PETRI_NAMES ("java/lang/invoke/MethodHandle", "java/lang/invoke/MemberName",
                                  "java/lang/invoke/MethodHandleNatives"))
         && petri_invoke_start (thread);
}

gboolean
petri_jdk_start (PetriThread *thread)
{
  return start_core_classes (thread) && start_system (thread) && petri_boot_start_modules (thread)
         && petri_boot_start_system_loader (thread);
}
