/* The order in which the library expects its classes to start. */
#include "agents.h"
#include "boot/boot.h"
#include "common.h"
#include "java-threads.h"
#include "loaders/loaders.h"
#include "natives/reference.h"
#include "natives/unsafe.h"
#include "parts.h"
#include "throwing.h"
#include <petri/launcher.h>

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static gboolean
initialise_classes (PetriThread *thread, const char *const *names)
{
  for (; *names != NULL; names++)
    if (petri_known_class_initialise (thread, &(PetriKnownClass){ *names }) == NULL)
      return FALSE;
  return TRUE;
}

/* A failure is the user's, such as a module that does not exist, and the library has printed it. */
static gboolean
start_modules (PetriThread *thread)
{
  static PetriKnownMethod second_phase = { "java/lang/System", "initPhase2", "(ZZ)I" };

  if (petri_call_known (thread, &second_phase, PETRI_ARGUMENTS ({ .i = FALSE }, { .i = FALSE })).i
      != 0)
    petri_launcher.give_up ();
  petri_modules_have_booted = TRUE;
  if (petri_has_exception (thread))
    return FALSE;
  petri_agents_reach (thread, PETRI_STAGE_HAS_MODULES);
  return TRUE;
}

static gboolean
start_system_loader (PetriThread *thread)
{
  static PetriKnownMethod third_phase = { "java/lang/System", "initPhase3", "()V" };

  petri_call_known (thread, &third_phase, NULL);
  return !petri_has_exception (thread) && petri_loader_support_finish (thread);
}

static gboolean
start_core_classes (PetriThread *thread)
{
  return petri_classes_boot (thread) && petri_reference_prepare (thread)
         && initialise_classes (thread, NAMES ("java/lang/String", "java/lang/System",
                                               "java/lang/Class", "java/lang/ThreadGroup"))
         && petri_java_thread_adopt_main (thread) && petri_unsafe_prepare (thread)
         && petri_throwing_prepare (thread)
         && initialise_classes (thread, NAMES ("java/lang/Module", "java/lang/reflect/Method",
                                               "java/lang/ref/Finalizer"));
}

static gboolean
start_system (PetriThread *thread)
{
  static PetriKnownMethod first_phase = { "java/lang/System", "initPhase1", "()V" };

  petri_call_known (thread, &first_phase, NULL);
  return !petri_has_exception (thread)
         && initialise_classes (thread, NAMES ("java/lang/invoke/MethodHandle",
                                               "java/lang/invoke/MemberName",
                                               "java/lang/invoke/MethodHandleNatives"))
         && petri_invoke_start (thread);
}

gboolean
petri_boot_start_classes (PetriThread *thread)
{
  return start_core_classes (thread) && start_system (thread) && start_modules (thread)
         && start_system_loader (thread);
}
