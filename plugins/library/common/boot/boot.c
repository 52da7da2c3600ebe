/* Brings the class library up. */
#include "boot/boot.h"
#include "agents.h"
#include "boot/class-path.h"
#include "boot/home.h"
#include "classes/classes.h"
#include "common.h"
#include "deterministic/deterministic.h"
#include "entry.h"
#include "jni/binding.h"
#include "jni/invocation.h"
#include "loaders/loaders.h"
#include "loaders/policies.h"
#include "natives/signal.h"
#include "options/options.h"
#include "parts.h"
#include "throwing.h"
#include "tools/tools.h"
#include <sys/resource.h>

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
  petri_home_set_properties ();
  if (!petri_agents_load (error) || !petri_class_path_open (error))
    return FALSE;
  petri_libjava = petri_home_open_library ("java");
  raise_open_file_limit ();
  petri_backtrace_start ();
  petri_signal_prepare ();
  petri_management_start ();
  petri_tools_prepare ();

  PetriThread *thread = petri_thread_attach (error);
  if (thread == NULL)
    return FALSE;

  *java_vm = petri_invocation_start (thread);
  *jni_env = petri_jni_get_env (thread);
  gboolean has_started = petri_boot_start_classes (thread);
  if (has_started)
    {
      petri_tools_start ();
      petri_signal_start ();
      petri_agents_reach (thread, PETRI_STAGE_RUNNING);
    }
  if (has_started
      && (has_started = start_jmx_agent (thread) && petri_policies_prepare_launch (thread)))
    PETRI_TELL_AGENTS (thread_started, thread);
  else
    {
      g_autofree char *reason = petri_throwing_describe (thread, petri_take_exception (thread));

      g_set_error (error, PETRI_VM_ERROR, 0, "the class library cannot start: %s", reason);
    }
  petri_thread_become_safe (thread);
  return has_started;
}
