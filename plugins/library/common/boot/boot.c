/* Brings the class library up, in the order that it expects. */
#include "boot/boot.h"
#include "boot/class-path.h"
#include "boot/options.h"
#include "classes/classes.h"
#include "deterministic/deterministic.h"
#include "entry.h"
#include "java-threads.h"
#include "jni/binding.h"
#include "jni/invocation.h"
#include "loaders/loaders.h"
#include "natives/reference.h"
#include "natives/signal.h"
#include "natives/unsafe.h"
#include "openjdk17.h"
#include "parts.h"
#include "throwing.h"
#include <dlfcn.h>
#include <petri/launcher.h>
#include <sys/resource.h>

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static gboolean has_modules;
static gboolean has_finished;
static gpointer libjava;

gboolean
petri_boot_has_modules (void)
{
  return has_modules;
}

gpointer
petri_boot_open_library (const char *name)
{
  g_autofree char *file = g_strconcat ("lib", name, ".so", NULL);
  g_autofree char *path = petri_options_dup_library_path (file);
  gpointer library = petri_binding_open_library (path);

  if (library == NULL)
    petri_vm_fail ("%s: install openjdk-17-jdk-headless, and build again", dlerror ());
  return library;
}

gpointer
petri_boot_get_libjava (void)
{
  return libjava;
}

static gboolean
initialise_classes (PetriThread *thread, const char *const *names)
{
  for (; *names != NULL; names++)
    if (petri_known_class_initialise (thread, &(PetriKnownClass){ *names }) == NULL)
      return FALSE;
  return TRUE;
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

/* A failure is the user's, such as a module that does not exist, and the library has printed it. */
static gboolean
start_modules (PetriThread *thread)
{
  static PetriKnownMethod second_phase = { "java/lang/System", "initPhase2", "(ZZ)I" };

  if (petri_call_known (thread, &second_phase, PETRI_ARGUMENTS ({ .i = FALSE }, { .i = FALSE })).i
      != 0)
    petri_launcher.give_up ();
  has_modules = TRUE;
  return !petri_has_exception (thread);
}

static gboolean
start_system_loader (PetriThread *thread)
{
  static PetriKnownMethod third_phase = { "java/lang/System", "initPhase3", "()V" };

  petri_call_known (thread, &third_phase, NULL);
  return !petri_has_exception (thread) && petri_loader_support_finish (thread);
}

static gboolean
start_jmx_agent (PetriThread *thread)
{
  static PetriKnownMethod start = { "jdk/internal/agent/Agent", "startAgent", "()V" };

  if (petri_options_wants_jmx_agent ())
    petri_call_known (thread, &start, NULL);
  return !petri_has_exception (thread);
}

/* As HotSpot does: servers count on more than the usual soft limit of 1,024. Where the system
 * refuses, that limit stays. */
static void
raise_open_file_limit (void)
{
  struct rlimit limit;

  if (getrlimit (RLIMIT_NOFILE, &limit) == 0)
    (void) setrlimit (RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

gboolean
petri_boot (const char *const *options, gpointer *java_vm, gpointer *jni_env, GError **error)
{
  petri_metadata_start ();
  if (!petri_options_parse (options, error) || !petri_loader_support_start (error)
      || !petri_deterministic_start (error))
    return FALSE;
  petri_options_add_defaults ();
  if (!petri_class_path_open (error))
    return FALSE;
  libjava = petri_boot_open_library ("java");
  raise_open_file_limit ();
  petri_backtrace_start ();
  petri_signal_prepare ();
  petri_management_start ();

  PetriThread *thread = petri_thread_attach (error);
  if (thread == NULL)
    return FALSE;

  *java_vm = petri_invocation_start (thread);
  *jni_env = petri_jni_get_env (thread);
  gboolean has_started = start_core_classes (thread) && start_system (thread)
                         && start_modules (thread) && start_system_loader (thread)
                         && start_jmx_agent (thread);
  if (has_started)
    petri_signal_start ();
  else
    {
      g_autofree char *reason = petri_throwing_describe (thread, petri_take_exception (thread));

      g_set_error (error, PETRI_VM_ERROR, 0, "the class library cannot start: %s", reason);
    }
  petri_thread_become_safe (thread);
  return has_started;
}

void
petri_boot_finish (PetriThread *thread, int status)
{
  petri_vm_finish (status);
  petri_world_stop (thread);
  g_atomic_int_set (&has_finished, TRUE);
  petri_deterministic_finish ();
}

gboolean
petri_boot_has_finished (void)
{
  return g_atomic_int_get (&has_finished);
}
