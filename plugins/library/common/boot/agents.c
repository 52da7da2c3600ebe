/* Finds the agents' libraries, and starts and ends them. */
#include "agents.h"
#include "boot/home.h"
#include "common.h"
#include "entry.h"
#include "jni/binding.h"
#include "jni/invocation.h"
#include <dlfcn.h>
#include <petri/registry.h>

#define INSTRUMENT "instrument"

typedef jint (*StartFunction) (JavaVM *vm, char *options, void *reserved);

typedef struct Agent
{
  struct Agent *next;
  char *name;
  char *options; /* may be NULL */
  gboolean is_path;
  gboolean is_xrun;
  gpointer library;
  StartFunction late_start; /* JVM_OnLoad (), which runs once the VM does */
} Agent;

PetriAgentHooks petri_agent_hooks;
PetriVmStage petri_agents_stage;
guint32 petri_redefinition_epoch;

static Agent *agents;
static __thread const char *starting;

static void
enlist (Agent *agent)
{
  for (Agent **link = &agents; !g_atomic_pointer_compare_and_exchange (link, NULL, agent);)
    link = &(*link)->next;
}

static Agent *
new_agent (const char *text, char separator)
{
  const char *end = strchrnul (text, separator);
  Agent *agent = g_new0 (Agent, 1);

  agent->name = g_strndup (text, end - text);
  agent->options = *end != '\0' ? g_strdup (end + 1) : NULL;
  return agent;
}

gboolean
petri_agents_parse_option (const char *text)
{
  Agent *agent;

  if (g_str_has_prefix (text, "-javaagent:"))
    {
      agent = new_agent (INSTRUMENT, '=');
      agent->options = g_strdup (strchr (text, ':') + 1);
    }
  else if (g_str_has_prefix (text, "-agentlib:") || g_str_has_prefix (text, "-agentpath:"))
    agent = new_agent (strchr (text, ':') + 1, '=');
  else if (g_str_has_prefix (text, "-Xrun"))
    agent = new_agent (text + strlen ("-Xrun"), ':');
  else
    return FALSE;
  agent->is_path = g_str_has_prefix (text, "-agentpath:");
  agent->is_xrun = g_str_has_prefix (text, "-Xrun");
  enlist (agent);
  return TRUE;
}

static gboolean
is_instrument (const Agent *agent)
{
  return !agent->is_path && g_str_equal (agent->name, INSTRUMENT);
}

gboolean
petri_agents_need_instrument (void)
{
  for (const Agent *agent = agents; agent != NULL; agent = agent->next)
    if (is_instrument (agent))
      return TRUE;
  return FALSE;
}

/* The JDK's own libraries come before those on the system's path. */
static gboolean
open_library (Agent *agent, GError **error)
{
  g_autofree char *file = g_strconcat ("lib", agent->name, ".so", NULL);
  g_autofree char *in_jdk = petri_home_dup_library_path (file);

  agent->library = petri_binding_open_library (agent->is_path ? agent->name : in_jdk);
  if (agent->library == NULL && !agent->is_path)
    agent->library = petri_binding_open_library (file);
  if (agent->library == NULL)
    g_set_error (error, PETRI_VM_ERROR, 0, "Could not find agent library %s %s, with error: %s",
                 agent->name, agent->is_path ? "in absolute path" : "on the library path",
                 dlerror ());
  return agent->library != NULL;
}

/* An agent in Java is known by its jar. */
static jint
run (const Agent *agent, StartFunction function)
{
  const char *outer = starting;
  gboolean has_jar = is_instrument (agent) && agent->options != NULL;
  g_autofree char *name =
      has_jar ? g_strndup (agent->options, strcspn (agent->options, "=")) : g_strdup (agent->name);

  starting = g_intern_string (name);
  jint result = function (petri_invocation_get_vm (), agent->options, NULL);
  starting = outer;
  return result;
}

const char *
petri_agents_get_starting (void)
{
  return starting ?: "a native library";
}

/* The debugger's agent would wait on its socket while it has the turn. If it did not, each command
 * would change the schedule. */
static gboolean
check_repeatable (const Agent *agent, GError **error)
{
  g_autofree char *file = g_path_get_basename (agent->name);

  if (!petri_settings.get_boolean ("vm.deterministic")
      || !g_str_equal (file, agent->is_path ? "libjdwp.so" : "jdwp"))
    return TRUE;
  g_set_error (error, PETRI_VM_ERROR, 0,
               "a debugger would change a deterministic run: leave out jdwp or vm.deterministic");
  return FALSE;
}

static gboolean
load (Agent *agent, GError **error)
{
  if (!check_repeatable (agent, error) || !open_library (agent, error))
    return FALSE;
  if (agent->is_xrun && (agent->late_start = dlsym (agent->library, "JVM_OnLoad")) != NULL)
    return TRUE;

  StartFunction function = dlsym (agent->library, "Agent_OnLoad");
  if (function == NULL)
    g_set_error (error, PETRI_VM_ERROR, 0,
                 "Could not find Agent_OnLoad function in the agent library: %s", agent->name);
  else if (run (agent, function) != JNI_OK)
    g_set_error (error, PETRI_VM_ERROR, 0, "agent library failed to init: %s", agent->name);
  else
    return TRUE;
  return FALSE;
}

gboolean
petri_agents_load (GError **error)
{
  for (Agent *agent = agents; agent != NULL; agent = agent->next)
    if (!load (agent, error))
      return FALSE;
  petri_agents_reach (NULL, PETRI_STAGE_BOOTING);
  return TRUE;
}

gpointer
petri_agents_find_native (PetriThread *thread, const PetriMethod *method, const char *name)
{
  gpointer function = NULL;

  for (const Agent *agent = agents; agent != NULL && function == NULL; agent = agent->next)
    function = agent->library != NULL ? dlsym (agent->library, name) : NULL;
  return function;
}

static void
free_agent (Agent *self)
{
  g_free (self->name);
  g_free (self->options);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Agent, free_agent)

static gboolean
start_attached (Agent *agent, jint *result, GError **error)
{
  if (!open_library (agent, error))
    return FALSE;

  StartFunction function = dlsym (agent->library, "Agent_OnAttach");
  if (function == NULL)
    g_set_error (error, PETRI_VM_ERROR, 0, "Agent_OnAttach is not available in %s", agent->name);
  else
    *result = run (agent, function);
  return function != NULL;
}

gboolean
petri_agents_attach (PetriThread *thread, const char *name, gboolean is_path, const char *options,
                     jint *result, GError **error)
{
  g_autoptr (Agent) agent = g_new (Agent, 1);
  PetriLocalFrame frame;

  *agent = (Agent){ NULL, g_strdup (name), g_strdup (options), is_path };
  petri_jni_open_frame (thread, &frame, NULL);
  petri_thread_become_safe (thread);
  gboolean has_run = start_attached (agent, result, error);
  petri_entry_begin ();
  petri_jni_close_frame (thread, &frame);
  thread->exception = PETRI_NULL;
  if (has_run && *result == JNI_OK)
    enlist (g_steal_pointer (&agent));
  return has_run;
}

static void
start_late (void)
{
  for (const Agent *agent = agents; agent != NULL; agent = agent->next)
    if (agent->late_start != NULL && run (agent, agent->late_start) != JNI_OK)
      petri_vm_fail ("-Xrun library failed to init: %s", agent->name);
}

static void
unload_all (void)
{
  for (const Agent *agent = agents; agent != NULL; agent = agent->next)
    {
      void (*function) (JavaVM * vm) = dlsym (agent->library, "Agent_OnUnload");

      if (function != NULL)
        function (petri_invocation_get_vm ());
    }
}

void
petri_agents_reach (PetriThread *thread, PetriVmStage stage)
{
  if (__atomic_exchange_n (&petri_agents_stage, stage, __ATOMIC_SEQ_CST) == stage)
    return;
  PETRI_TELL_AGENTS (stage_reached, thread, stage);
  if (agents == NULL || stage < PETRI_STAGE_RUNNING)
    return;
  petri_thread_become_safe (thread);
  if (stage == PETRI_STAGE_RUNNING)
    start_late ();
  else
    unload_all ();
  petri_entry_begin ();
}

void
petri_agents_require_jvmti (void)
{
  static gsize has_started;

  if (g_once_init_enter (&has_started))
    {
      g_autofree char *path =
          g_build_filename (petri_registry_get_installation (), "lib/libpetri-jvmti.so", NULL);
      gpointer library = dlopen (path, RTLD_NOW);
      void (*start) (void) = library != NULL ? dlsym (library, "petri_jvmti_start") : NULL;

      if (start == NULL)
        petri_vm_fail ("JVMTI cannot be loaded: %s", dlerror ());
      start ();
      g_once_init_leave (&has_started, TRUE);
    }
}
