/* What differs between versions of the JDK. The folder of each version, beside this one, defines
 * all that is declared here, and lists the natives that are its own (see natives.h). */
#pragma once

#include "known.h"

typedef struct
{
  const char *name;         /* "17" */
  guint class_file_version; /* the newest */
  gint32 jni_version;

  /* The class whose subclasses are exempt from verification and access checks, or NULL. */
  const char *unchecked_class;

  PetriKnownField protection_domain; /* of a Class */

  /* Of the object that petri_jdk_get_thread_state () gives. */
  PetriKnownField thread_status;
  PetriKnownField thread_priority;
  PetriKnownField thread_daemon;
  PetriKnownField thread_group;
  PetriKnownField thread_stack_size;
} PetriJdk;

extern PetriJdk petri_jdk;

/* Loads and initialises the library's first classes, in the order that it expects, up to and
 * including the system class loader. */
gboolean petri_jdk_start (PetriThread *thread);

/* Threads */

/* The object that holds the state of the Thread @object: itself, or another. No safepoint. */
PetriRef petri_jdk_get_thread_state (PetriRef object);

/* As PETRI_FIELD (): PETRI_THREAD_FIELD (guint8, object, daemon) = TRUE. */
#define PETRI_THREAD_FIELD(type, object, name) \
  PETRI_FIELD (type, petri_jdk_get_thread_state (object), &petri_jdk.thread_##name)

/* Runs the constructor of thread->object, which is the current thread already. @name may be NULL.
 */
void petri_jdk_construct_own_thread (PetriThread *thread, const char *name, const PetriRef *group);

/* Does for a thread of the VM's making what Thread.start () does for its group. */
void petri_jdk_add_to_group (PetriThread *thread, PetriRef group, PetriRef object);

/* Runs Thread.run () on a thread that has just started. */
void petri_jdk_run_thread (PetriThread *thread);

/* Calls into the library whose parameters differ */

/* The arguments of a bootstrap. Each reference is a handle. */
typedef struct
{
  PetriClass *caller;
  guint index; /* in the caller's constant pool */
  const PetriRef *method_handle;
  const PetriRef *name;
  const PetriRef *type;
  const PetriRef *static_arguments;
  const PetriRef *appendix_box; /* NULL for a dynamic constant */
} PetriBootstrap;

/* Returns the MemberName for a call site, or a dynamic constant's value. */
PetriRef petri_jdk_run_bootstrap (PetriThread *thread, PetriBootstrap bootstrap);

/* The function @name in the libraries that the loader of the native @method has loaded, or NULL. */
gpointer petri_jdk_find_native (PetriThread *thread, const PetriMethod *method, const char *name);

/* A ByteBuffer over memory that stays the caller's. */
PetriRef petri_jdk_new_direct_buffer (PetriThread *thread, gpointer address, gint64 capacity);
