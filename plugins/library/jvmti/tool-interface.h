/* JVMTI, the interface for agents. It is a library of its own, which common/boot/agents.c opens
 * when an agent or GetEnv () first asks for it. It may call all of common/; common/ calls back only
 * through petri_agent_hooks, in common/agents.h.
 *
 * The functions are divided into *areas*. To add one, define a PetriJvmtiArea in a new file, and
 * name it in areas.def. A function looks like this:
 *
 *   static jvmtiError
 *   is_interface (jvmtiEnv *env, jclass mirror, jboolean *result)
 *   {
 *     PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_START | PETRI_PHASE_LIVE);
 *     PetriClass *klass;
 *
 *     PETRI_JVMTI_TRY (petri_jvmti_get_class (thread, mirror, &klass));
 *     PETRI_JVMTI_REQUIRE (result != NULL, NULL_POINTER);
 *     *result = petri_class_is_interface (klass);
 *     return JVMTI_ERROR_NONE;
 *   }
 *
 * As in JNI (see entry.h), handles last as long as local references, a jmethodID is a PetriMethod
 * and a jfieldID a PetriField. Deallocate () is g_free (), so whatever GLib allocates may be handed
 * to an agent. posting.h says how to send events. A class may have been redefined, so read its
 * attributes and constants through <petri/versions.h>, and a method's constants through
 * petri_method_get_version (). */
#pragma once

#include "agents.h"
#include "common.h"
#include "entry.h"
#include <jvmti.h>

typedef struct jvmtiInterface_1_ PetriJvmtiTable;

/* What JDK 21 and 25 added goes by number, since Petri may be compiled with an older jvmti.h. */
enum
{
  PETRI_JVMTI_CLEAR_ALL_FRAME_POPS = 67,
  PETRI_JVMTI_SUSPEND_ALL_VIRTUAL_THREADS = 118,
  PETRI_JVMTI_RESUME_ALL_VIRTUAL_THREADS = 119,
};

#define PETRI_JVMTI_EVENT_VIRTUAL_THREAD_START ((jvmtiEvent) 87)
#define PETRI_JVMTI_EVENT_VIRTUAL_THREAD_END ((jvmtiEvent) 88)
#define PETRI_JVMTI_EVENT_COUNT (PETRI_JVMTI_EVENT_VIRTUAL_THREAD_END - JVMTI_EVENT_VM_INIT + 1)
#define PETRI_JVMTI_ERROR_UNSUPPORTED_OPERATION ((jvmtiError) 73)
#define PETRI_JVMTI_CAN_SUPPORT_VIRTUAL_THREADS (G_GUINT64_CONSTANT (1) << 44)

static inline void
petri_jvmti_table_set (PetriJvmtiTable *table, guint number, gpointer function)
{
  ((gpointer *) table)[number - 1] = function;
}

/* Every capability lies in the first 64 bits. */
typedef union
{
  jvmtiCapabilities named;
  guint64 bits;
} PetriCapabilities;

/* Environments */

/* What a jvmtiEnv points to. It is never freed, so the list is read without a lock. */
typedef struct PetriJvmtiEnv
{
  jvmtiEnv functions;
  guint32 magic; /* PETRI_JVMTI_MAGIC until it is disposed of */
  jint version;  /* as given to GetEnv () */
  struct PetriJvmtiEnv *next;
  const char *agent; /* the agent that was starting when it was made, for users to read */
  PetriCapabilities capabilities;
  gconstpointer local_storage;

  /* These three belong to events.c. */
  gpointer callbacks[PETRI_JVMTI_EVENT_COUNT];
  guint64 global_events;
  GHashTable *thread_events;

  char **native_prefixes; /* native-methods.c's */

  /* An area that keeps something for each environment adds a field here. */
  GHashTable *thread_storage;
  struct PetriTags *tags;
} PetriJvmtiEnv;

#define PETRI_JVMTI_MAGIC 0x71ee

/* The oldest environment that is in use if @self is NULL, and otherwise the next. */
PetriJvmtiEnv *petri_jvmti_next_env (PetriJvmtiEnv *self);

/* Those that any environment has now, or has had. */
extern PetriCapabilities petri_jvmti_acquired;

/* For an area's start (): with these settings, some of its capabilities are among the OnLoad ones.
 */
void petri_jvmti_offer_only_on_load (PetriCapabilities capabilities);

/* Phases */

typedef enum
{
  PETRI_PHASE_ONLOAD = 1 << 0,     /* Agent_OnLoad () runs; there is no thread and no class yet */
  PETRI_PHASE_PRIMORDIAL = 1 << 1, /* the class library is starting */
  PETRI_PHASE_START = 1 << 2,      /* the modules are defined */
  PETRI_PHASE_LIVE = 1 << 3,
  PETRI_PHASE_DEAD = 1 << 4,
  PETRI_PHASE_ANY = (1 << 5) - 1,
} PetriPhase;

extern PetriPhase petri_jvmti_phase;

/* Areas */

/* Any member may be left out. In the callbacks, @thread is the running caller, or NULL in the
 * OnLoad phase; they hold no lock, and may reach a safepoint. */
typedef struct
{
  /* Runs once, perhaps before the VM has a thread. It fills in its functions, and may set members
   * of petri_agent_hooks. A function that no area fills answers JVMTI_ERROR_NOT_AVAILABLE. */
  void (*start) (PetriJvmtiTable *table);

  PetriCapabilities capabilities; /* { .named = { .can_tag_objects = 1 } } */

  /* Further ones, which can be had only in the OnLoad phase, or if some agent took them then. */
  PetriCapabilities onload_capabilities;

  /* Those of the above that only one environment may have at a time. */
  PetriCapabilities solo_capabilities;

  void (*capabilities_changed) (PetriThread *thread, PetriJvmtiEnv *env);

  /* A callback, a notification mode or the phase has changed: see petri_jvmti_is_wanted (). */
  void (*listeners_changed) (PetriThread *thread);

  /* Before any event of the new phase. */
  void (*phase_changed) (PetriThread *thread);

  /* On the thread itself, before its ThreadStart event and after its ThreadEnd event. */
  void (*thread_started) (PetriThread *thread);
  void (*thread_ended) (PetriThread *thread);

  /* With the world stopped, just before the methods of @klass get new bodies. */
  void (*class_redefining) (PetriThread *thread, PetriClass *klass);

  /* @env is no longer listed, and has no events or capabilities. @thread is NULL also if the caller
   * is not attached. */
  void (*env_disposed) (PetriThread *thread, PetriJvmtiEnv *env);
} PetriJvmtiArea;

#define PETRI_JVMTI_AREA(name) extern const PetriJvmtiArea petri_jvmti_##name##_area;
#include "areas.def"
#undef PETRI_JVMTI_AREA

extern const PetriJvmtiArea *const petri_jvmti_areas[]; /* ended by NULL */

#define PETRI_JVMTI_TELL_AREAS(callback, ...)                                        \
  for (const PetriJvmtiArea *const *area = petri_jvmti_areas; *area != NULL; area++) \
    if ((*area)->callback != NULL)                                                   \
  (*area)->callback (__VA_ARGS__)

/* Entering and leaving a function. These macros return from it on failure. */

#define PETRI_JVMTI_TRY(expression)  \
  G_STMT_START                       \
  {                                  \
    jvmtiError tried = (expression); \
    if (tried != JVMTI_ERROR_NONE)   \
      return tried;                  \
  }                                  \
  G_STMT_END

#define PETRI_JVMTI_REQUIRE(condition, error) \
  PETRI_JVMTI_TRY ((condition) ? JVMTI_ERROR_NONE : JVMTI_ERROR_##error)

#define PETRI_JVMTI_NEED(self, capability) \
  PETRI_JVMTI_REQUIRE ((self)->capabilities.named.capability, MUST_POSSESS_CAPABILITY)

/* Declares @self from the parameter `env`, and checks it and the phase. The thread's state is left
 * alone, so this suits functions that any thread may call, even during a pause. */
#define PETRI_JVMTI_CHECK(self, phases)                            \
  PetriJvmtiEnv *const self G_GNUC_UNUSED = (PetriJvmtiEnv *) env; \
  PETRI_JVMTI_TRY (petri_jvmti_check (self, phases))

/* Also declares @thread, which is running until the block ends. It is NULL only before the start
 * phase, if @phases allow that. An exception that was pending is put aside meanwhile, and any
 * other is dropped at the end. */
#define PETRI_JVMTI_ENTER(self, thread, phases)                                               \
  PETRI_JVMTI_CHECK (self, phases);                                                           \
  PETRI_JVMTI_REQUIRE (petri_current_thread != NULL || petri_jvmti_phase < PETRI_PHASE_START, \
                       UNATTACHED_THREAD);                                                    \
  g_auto (PetriJvmtiEntry) jvmti_entry = petri_jvmti_entry_begin ();                          \
  PetriThread *const thread G_GNUC_UNUSED = jvmti_entry.thread

typedef struct
{
  PetriThread *thread;
  gboolean was_safe;
  PetriRef *exception; /* a global root, or NULL */
} PetriJvmtiEntry;

jvmtiError petri_jvmti_check (const PetriJvmtiEnv *self, PetriPhase phases);
PetriJvmtiEntry petri_jvmti_entry_begin (void);
void petri_jvmti_entry_end (PetriJvmtiEntry *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PetriJvmtiEntry, petri_jvmti_entry_end)

/* Checking arguments. None reaches a safepoint. */

/* JVMTI_ERROR_INVALID_OBJECT for null. */
jvmtiError petri_jvmti_get_object (PetriThread *thread, jobject object, PetriRef *ref);

/* JVMTI_ERROR_INVALID_CLASS unless it is a Class, perhaps of an array or a primitive. */
jvmtiError petri_jvmti_get_class (PetriThread *thread, jclass mirror, PetriClass **klass);

/* A java.lang.Thread, alive or not, virtual or not. NULL means the caller's. */
jvmtiError petri_jvmti_get_thread_object (PetriThread *thread, jthread object, PetriRef *ref);

/* The same for a live platform thread, or the caller itself. Another thread may end at the next
 * safepoint, so ask again once the world is stopped. */
jvmtiError petri_jvmti_get_thread (PetriThread *thread, jthread object, PetriThread **subject);

/* Thread.getId (), which is never used twice; 0 for null. */
gint64 petri_jvmti_get_thread_id (PetriRef object);

/* 17, 21 or 25, which is also the major version of JVMTI. */
static inline jint
petri_jvmti_get_jdk_version (void)
{
  return (jint) petri_jdk.class_file_version - 44;
}

static inline gboolean
petri_jvmti_has_virtual_threads (void)
{
  return petri_jvmti_get_jdk_version () >= 21;
}
