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

  void (*data_dump_requested) (PetriThread *thread);

  /* As in PetriLoadingHooks. */
  PetriTransformation *(*transform) (PetriThread *thread, PetriDefinition *definition);

  /* The library reads annotations against one constant pool for each class. The first makes the
   * body of the attribute @name, from @version, fit that pool, or returns FALSE if it is full; the
   * second finds what an index of it stands for. No safepoint. */
  gboolean (*renumber_annotations) (PetriClass *version, const char *name, guint8 *body,
                                    gsize length);
  void (*find_annotation_constant) (PetriClass **klass, guint *index);

  /* A native method that an agent has renamed with a prefix, and the method that has its old name
   * and calls it. Each finds the one from the other, or gives NULL. No safepoint. */
  PetriMethod *(*find_wrapper) (const PetriMethod *native);
  PetriMethod *(*find_wrapped) (const PetriMethod *wrapper);

  /* Agents may replace the JNI function that @method is about to be bound to. */
  void (*binding_native) (PetriThread *thread, PetriMethod *method, gpointer *function);

  /* A carrier enters the continuation of its virtual thread, and leaves it. */
  void (*mounted) (PetriThread *thread, gboolean is_new);
  void (*unmounted) (PetriThread *thread, gboolean is_done);

  /* JNI is about to use a watched field; as in PetriDebugListener. */
  void (*using_field) (PetriThread *thread, PetriField *field, PetriRef object,
                       const PetriValue *value);
} PetriAgentHooks;

extern PetriAgentHooks petri_agent_hooks;

#define PETRI_TELL_AGENTS(hook, ...) \
  (G_UNLIKELY (petri_agent_hooks.hook != NULL) ? petri_agent_hooks.hook (__VA_ARGS__) : (void) 0)

extern PetriVmStage petri_agents_stage;

/* The newest PetriClass.epoch. It changes only with the world stopped. */
extern guint32 petri_redefinition_epoch;

/* Notes an option that names an agent. Returns FALSE for any other. */
gboolean petri_agents_parse_option (const char *text);

/* Whether one of them is -javaagent. */
gboolean petri_agents_need_instrument (void);

/* Runs Agent_OnLoad () for each of those, once the system properties are set. */
gboolean petri_agents_load (GError **error);

/* The function @name in an agent's library, which serves the classes of every loader; or NULL. */
gpointer petri_agents_find_native (PetriThread *thread, const PetriMethod *method,
                                   const char *name);

/* Loads an agent into the running VM, and gives what its Agent_OnAttach () returns. @name is a path
 * or else a library's name. @options may be NULL. */
gboolean petri_agents_attach (PetriThread *thread, const char *name, gboolean is_path,
                              const char *options, jint *result, GError **error);

/* Moves on to @stage, and tells the agents. */
void petri_agents_reach (PetriThread *thread, PetriVmStage stage);

/* Loads JVMTI if need be. Fails the VM without it. */
void petri_agents_require_jvmti (void);

/* The agent whose start-up function this thread is in, as the user named it; it lasts. Outside
 * one, "a native library". */
const char *petri_agents_get_starting (void);
