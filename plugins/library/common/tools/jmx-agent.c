/* The commands that start and stop the JDK's JMX agent, through which jconsole and VisualVM look.
 */
#include "common.h"
#include "tools.h"

#define AGENT "jdk/internal/agent/Agent"

static PetriValue
call_agent (PetriThread *thread, PetriKnownMethod *method, const char *argument)
{
  static PetriKnownMethod load_module = { "jdk/internal/module/Modules", "loadModule",
                                          "(Ljava/lang/String;)Ljava/lang/Module;" };
  PetriRef text = petri_string_new (thread, "jdk.management.agent");

  if (!petri_has_exception (thread))
    petri_call_known (thread, &load_module, PETRI_ARGUMENTS (PETRI_REF (text)));
  if (!petri_has_exception (thread))
    text = petri_string_new (thread, argument);
  return petri_has_exception (thread)
             ? PETRI_VOID
             : petri_call_known (thread, method, PETRI_ARGUMENTS (PETRI_REF (text)));
}

static gboolean
start_local (const PetriCommandCall *call, GError **error)
{
  static PetriKnownMethod method = { AGENT, "startLocalManagementAgent", "()V" };

  call_agent (call->thread, &method, NULL);
  return petri_tools_check (call->thread, error);
}

#define PROPERTY(name)                                            \
  {                                                               \
    name, PETRI_PARAMETER_OPTION, "Sets com.sun.management." name \
  }

static const PetriParameter properties[] = {
  PROPERTY ("config.file"),
  PROPERTY ("jmxremote.host"),
  PROPERTY ("jmxremote.port"),
  PROPERTY ("jmxremote.rmi.port"),
  PROPERTY ("jmxremote.local.port"),
  PROPERTY ("jmxremote.ssl"),
  PROPERTY ("jmxremote.registry.ssl"),
  PROPERTY ("jmxremote.authenticate"),
  PROPERTY ("jmxremote.password.file"),
  PROPERTY ("jmxremote.access.file"),
  PROPERTY ("jmxremote.login.config"),
  PROPERTY ("jmxremote.ssl.enabled.cipher.suites"),
  PROPERTY ("jmxremote.ssl.enabled.protocols"),
  PROPERTY ("jmxremote.ssl.need.client.auth"),
  PROPERTY ("jmxremote.ssl.config.file"),
  PROPERTY ("jmxremote.autodiscovery"),
  PROPERTY ("jdp.port"),
  PROPERTY ("jdp.address"),
  PROPERTY ("jdp.source_addr"),
  PROPERTY ("jdp.ttl"),
  PROPERTY ("jdp.pause"),
  PROPERTY ("jdp.name"),
  {},
};

static gboolean
start_remote (const PetriCommandCall *call, GError **error)
{
  static PetriKnownMethod method = { AGENT, "startRemoteManagementAgent", "(Ljava/lang/String;)V" };
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; properties[i].name != NULL; i++)
    if (call->values[i] != NULL)
      g_string_append_printf (list, "%scom.sun.management.%s=%s", list->len > 0 ? "," : "",
                              properties[i].name, call->values[i]);
  call_agent (call->thread, &method, list->str);
  return petri_tools_check (call->thread, error);
}

static gboolean
stop_remote (const PetriCommandCall *call, GError **error)
{
  static PetriKnownMethod method = { AGENT, "stopRemoteManagementAgent", "()V" };

  call_agent (call->thread, &method, NULL);
  return petri_tools_check (call->thread, error);
}

static gboolean
print_status (const PetriCommandCall *call, GError **error)
{
  static PetriKnownMethod method = { AGENT, "getManagementAgentStatus", "()Ljava/lang/String;" };
  g_autofree char *status =
      petri_string_dup_text (call->thread, call_agent (call->thread, &method, NULL).ref);

  if (status != NULL)
    g_string_append_printf (call->output, "%s\n", status);
  return petri_tools_check (call->thread, error);
}

const PetriCommand petri_jmx_commands[] = {
  { "ManagementAgent.start", PETRI_NEEDS_JAVA, start_remote, "Starts the JMX agent on a port.",
    properties },
  { "ManagementAgent.start_local", PETRI_NEEDS_JAVA, start_local,
    "Starts the JMX agent for clients on this machine." },
  { "ManagementAgent.status", PETRI_NEEDS_JAVA, print_status, "Prints the JMX agent's addresses." },
  { "ManagementAgent.stop", PETRI_NEEDS_JAVA, stop_remote, "Closes the JMX agent's port." },
  {},
};
