/* Starts the counters and the attach service, and lets that service into the VM. */
#include "tools.h"
#include "common.h"
#include "entry.h"
#include "java-threads.h"
#include "jni/invocation.h"
#include "loaders/watching.h"
#include "modules/modules.h"
#include "options/options.h"
#include "throwing.h"
#include <petri/registry.h>
#include <unistd.h>

char *
petri_tools_dup_vm_arguments (void)
{
  return g_strjoinv (" ", (char **) petri_options_get_vm_arguments ());
}

gboolean
petri_tools_check (PetriThread *thread, GError **error)
{
  if (!petri_has_exception (thread))
    return TRUE;

  g_autofree char *reason = petri_throwing_describe (thread, petri_take_exception (thread));
  return PETRI_COMMAND_FAIL (error, "%s", reason);
}

static PetriThread *
enter (PetriCommandNeeds needs, GError **error)
{
  if (needs == PETRI_NEEDS_THREAD)
    return petri_thread_attach (error);
  if (petri_invocation_attach (&(JavaVMAttachArgs){ JNI_VERSION_10, "Attach Listener" }, TRUE)
      == JNI_OK)
    return petri_entry_begin ();
  (void) PETRI_COMMAND_FAIL (error, "This command runs Java code, and there is no memory for that");
  return NULL;
}

static void
leave (PetriThread *thread)
{
  if (thread->object == PETRI_NULL)
    petri_thread_detach (thread);
  else
    {
      petri_thread_become_safe (thread);
      petri_invocation_detach ();
    }
}

static void
append_module (GString *text, const PetriClass *klass)
{
  const PetriClass *element = petri_class_get_element_class (klass);
  const PetriModule *module = petri_class_get_module (
      petri_class_is_primitive (element) ? petri_base_classes.object : element);

  if (module != NULL && module->name != NULL)
    g_string_append_printf (text, " (%s%s%s)", module->name, module->version != NULL ? "@" : "",
                            module->version ?: "");
}

/* So that jstat shows what jcmd has just done. */
static void
answered (void)
{
  petri_perf_sample ();
}

const PetriAttach *
petri_tools_load_attach (GError **error)
{
  static const PetriAttachHost host = { enter, leave, append_module, answered,
                                        petri_watching_start_late };
  static gsize has_started;
  const PetriPlugin *plugin = petri_registry_load (PETRI_PLUGIN_SERVICE, "attach", error);
  const PetriAttach *attach = plugin != NULL ? plugin->interface : NULL;

  if (attach != NULL && g_once_init_enter (&has_started))
    {
      attach->start (&host);
      attach->add_commands (petri_library_commands);
      attach->add_commands (petri_jdk_commands);
      attach->add_commands (petri_jmx_commands);
      attach->add_commands (petri_agent_commands);
      attach->add_operations (petri_library_operations);
      attach->add_operations (petri_agent_operations);
      g_once_init_leave (&has_started, TRUE);
    }
  return attach;
}

static const PetriAttach *
load_attach_if_allowed (void)
{
  g_autoptr (GError) error = NULL;
  const PetriAttach *attach =
      petri_settings.get_boolean ("tools.attach") ? petri_tools_load_attach (&error) : NULL;

  if (error != NULL)
    g_printerr ("petri: no tool can attach: %s\n", error->message);
  return attach;
}

gboolean
petri_tools_answer_signal (void)
{
  const PetriAttach *attach = load_attach_if_allowed ();

  return attach != NULL && attach->answer_signal ();
}

void
petri_tools_prepare (void)
{
  if (petri_settings.get_boolean ("tools.counters"))
    petri_perf_start ();
}

#define THREAD_COUNTER(field)                      \
  static gint64 count_##field (void)               \
  {                                                \
    return petri_java_threads_get_counts ().field; \
  }

THREAD_COUNTER (started)
THREAD_COUNTER (live)
THREAD_COUNTER (daemons)
THREAD_COUNTER (peak)

static void
count_threads (const char *name, gint64 (*count) (void))
{
  petri_perf_add_sampled ((PetriPerfCounter){ name, PETRI_PERF_EVENTS, PETRI_PERF_VARIABLE },
                          count);
}

static void
describe_program (void)
{
  static const char *const properties[] = {
    "java.home",    "java.class.path", "java.library.path", "java.vm.name",
    "java.vm.info", "java.vm.version", "java.vm.vendor",    "java.vm.specification.version",
  };
  g_autofree char *arguments = petri_tools_dup_vm_arguments ();

  petri_perf_add_text ("sun.rt.javaCommand", petri_options_get_property ("sun.java.command") ?: "");
  petri_perf_add_text ("java.rt.vmArgs", arguments);
  petri_perf_add_text ("java.rt.vmFlags", "");

  /* A digit for each capability, of which the first is attaching. */
  petri_perf_add_text ("sun.rt.jvmCapabilities",
                       petri_settings.get_boolean ("tools.attach") ? "10" : "00");
  for (gsize i = 0; i < G_N_ELEMENTS (properties); i++)
    {
      g_autofree char *name = g_strconcat ("java.property.", properties[i], NULL);

      petri_perf_add_text (name, petri_options_get_property (properties[i]) ?: "");
    }
}

void
petri_tools_start (void)
{
  g_autofree char *socket = g_strdup_printf (PETRI_ATTACH_SOCKET, getpid ());

  /* An earlier process with this id may have left one, and a tool would take it for ours. */
  (void) unlink (socket);
  if (petri_settings.get_boolean ("tools.counters"))
    {
      describe_program ();
      count_threads ("java.threads.started", count_started);
      count_threads ("java.threads.live", count_live);
      count_threads ("java.threads.daemon", count_daemons);
      count_threads ("java.threads.livePeak", count_peak);
      petri_perf_share ();
    }

  /* Under -Xrs a tool's SIGQUIT would end the process. */
  if (petri_settings.get_boolean ("tools.listen") || petri_options_reduces_signal_use ())
    {
      const PetriAttach *attach = load_attach_if_allowed ();

      if (attach != NULL)
        attach->listen ();
    }
}
