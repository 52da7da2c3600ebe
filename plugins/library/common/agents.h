/* Agents: native libraries that watch or change the program through JVMTI. That interface is in
 * ../jvmti/, which is not loaded until an agent asks for it. */
#pragma once

#include <jni.h>
#include <petri/loader.h>

typedef enum
{
  PETRI_STAGE_LOADING_AGENTS,
  PETRI_STAGE_BOOTING,
  PETRI_STAGE_HAS_MODULES,
  PETRI_STAGE_RUNNING,
  PETRI_STAGE_ENDED,
} PetriVmStage;

/* What the rest of the library tells JVMTI. Each is NULL until that is loaded. @thread is the
 * running caller, and they may reach a safepoint. */
typedef struct
{
  jint (*new_env) (gpointer *env, jint version);                   /* the thread is safe, if any */
  void (*stage_reached) (PetriThread *thread, PetriVmStage stage); /* no thread for booting */

  /* The thread has its java.lang.Thread. */
  void (*thread_started) (PetriThread *thread);
  void (*thread_ended) (PetriThread *thread);

  /* Whether the Thread is an agent's own, and so left out of the program's lists. No safepoint. */
  gboolean (*is_agent_thread) (PetriRef object);

  /* Object.wait () has been called on the object in a handle. */
  void (*will_wait) (PetriThread *thread, const PetriRef *object, gint64 milliseconds);
} PetriAgentHooks;

extern PetriAgentHooks petri_agent_hooks;

#define PETRI_TELL_AGENTS(hook, ...) \
  (G_UNLIKELY (petri_agent_hooks.hook != NULL) ? petri_agent_hooks.hook (__VA_ARGS__) : (void) 0)

extern PetriVmStage petri_agents_stage;

/* Notes an option that names an agent. Returns FALSE for any other. */
gboolean petri_agents_parse_option (const char *text);

/* Whether one of them is -javaagent. */
gboolean petri_agents_need_instrument (void);

/* Runs Agent_OnLoad () for each of those, once the system properties are set. */
gboolean petri_agents_load (GError **error);

/* The function @name in an agent's library, which serves the classes of every loader; or NULL. */
gpointer petri_agents_find_native (PetriThread *thread, const PetriMethod *method,
                                   const char *name);

/* Moves on to @stage, and tells the agents. */
void petri_agents_reach (PetriThread *thread, PetriVmStage stage);

/* Loads JVMTI if need be. Fails the VM without it. */
void petri_agents_require_jvmti (void);

/* The agent whose start-up function this thread is in, as the user named it; it lasts. Outside
 * one, "a native library". */
const char *petri_agents_get_starting (void);
