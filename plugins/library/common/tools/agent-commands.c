/* Loading agents into a running VM: the attach protocol's "load", and jcmd's JVMTI commands. */
#include "agents.h"
#include "common.h"
#include "entry.h"
#include "tools.h"
#include <petri/launcher.h>

#define INSTRUMENT "instrument"
#define FIRST_VERSION_THAT_WARNS 65 /* of class files: JDK 21 */

/* -XX:+EnableDynamicAgentLoading. */
static gboolean
is_loading_enabled (gboolean *is_default)
{
  PetriFlag flag = {};

  petri_launcher.find_flag ("EnableDynamicAgentLoading", &flag);
  g_autofree char *value = flag.value;
  *is_default = g_str_equal (flag.origin, "default");
  return g_str_equal (value, "true");
}

PETRI_EXPORT jboolean
JVM_PrintWarningAtDynamicAgentLoad (void)
{
  gboolean is_default;

  return is_loading_enabled (&is_default) && is_default;
}

static gboolean
load_instrument_module (PetriThread *thread, GError **error)
{
  static PetriKnownMethod load_module = { "jdk/internal/module/Modules", "loadModule",
                                          "(Ljava/lang/String;)Ljava/lang/Module;" };
  PetriRef name = petri_string_new (thread, "java.instrument");

  if (name != PETRI_NULL)
    petri_call_known (thread, &load_module, PETRI_ARGUMENTS ({ .ref = name }));
  return petri_tools_check (thread, error);
}

static gboolean
load (const PetriCommandCall *call, const char *name, gboolean is_path, const char *options,
      GError **error)
{
  gboolean is_instrument = !is_path && g_str_equal (name, INSTRUMENT);
  gboolean is_default;
  jint result;

  if (!is_loading_enabled (&is_default))
    return PETRI_COMMAND_FAIL (error, "Dynamic agent loading is not enabled. Use "
                                      "-XX:+EnableDynamicAgentLoading to launch target VM.");
  if ((is_instrument && !load_instrument_module (call->thread, error))
      || !petri_agents_attach (call->thread, name, is_path, options, &result, error))
    return FALSE;

  /* The library warns of an agent in Java itself. */
  if (is_default && !is_instrument && petri_jdk.class_file_version >= FIRST_VERSION_THAT_WARNS)
    g_printerr ("WARNING: A JVM TI agent has been loaded dynamically (%s)\n"
                "WARNING: Run with -XX:+EnableDynamicAgentLoading to hide this warning\n",
                name);
  g_string_append_printf (call->output, "return code: %d\n", result);
  return TRUE;
}

static gboolean
load_for_tool (const PetriCommandCall *call, GError **error)
{
  return load (call, call->values[0], g_str_equal (call->values[1], "true"), call->values[2],
               error);
}

static gboolean
load_for_jcmd (const PetriCommandCall *call, GError **error)
{
  const char *path = call->values[0], *options = call->values[1];

  if (!g_str_has_suffix (path, ".jar"))
    return load (call, path, TRUE, options, error);

  g_autofree char *jar_and_options = g_strjoin ("=", path, options, NULL);
  return load (call, INSTRUMENT, FALSE, jar_and_options, error);
}

static gboolean
request_data_dump (const PetriCommandCall *call, GError **error)
{
  PETRI_TELL_AGENTS (data_dump_requested, call->thread);
  return TRUE;
}

const PetriCommand petri_agent_commands[] = {
  { "JVMTI.agent_load", PETRI_NEEDS_JAVA, load_for_jcmd, "Loads an agent.",
    PETRI_PARAMETERS ({ "library", PETRI_PARAMETER_REQUIRED, "The path of its library or jar" },
                      { "options", PETRI_PARAMETER_OPTIONAL, "What it is given" }) },
  { "JVMTI.data_dump", PETRI_NEEDS_JAVA, request_data_dump, "Asks agents to write their data." },
  {},
};

const PetriCommand petri_agent_operations[] = {
  { "load", PETRI_NEEDS_JAVA, load_for_tool },
  {},
};
