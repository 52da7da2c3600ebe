/* What differs between versions of the JDK. The folders of each version, beside this one, define
 * all that is declared here, and list the natives that are its own (see natives.h). */
#pragma once

#include "known.h"
#include <petri/intrinsics.h>

typedef struct
{
  const char *name; /* "17" */
  const char *plugin_name;
  const char *summary;
  guint class_file_version; /* the newest */
  gint32 jni_version;
  gboolean describes_missing_fields; /* a NoSuchFieldError has more than the field's name */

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

/* Amends a new class of the boot loader, before anything can run its methods. */
void petri_jdk_amend_class (PetriClass *klass);

/* Fills the fields of a new mirror that only this version has. No safepoint. */
void petri_jdk_complete_mirror (PetriClass *klass);

/* Threads */

/* The platform thread on which the virtual thread @object is mounted; for any other, itself. No
 * safepoint. */
PetriRef petri_jdk_get_carrier (PetriRef object);

/* The object that holds the state of the platform thread @object: itself, or another, which is null
 * early in its constructor. No safepoint. */
PetriRef petri_jdk_get_thread_state (PetriRef object);

/* The ThreadGroup "main", whose name and parent are given. */
PetriRef petri_jdk_new_main_group (PetriThread *thread, PetriRef parent, PetriRef name);

/* The VM is about to throw an error that may cut the library's own clean-up short. No safepoint. */
void petri_jdk_note_exhaustion (PetriThread *thread);

/* As PETRI_FIELD (): PETRI_THREAD_FIELD (guint8, object, daemon) = TRUE. */
#define PETRI_THREAD_FIELD(type, object, name) \
  PETRI_FIELD (type, petri_jdk_get_thread_state (object), &petri_jdk.thread_##name)

/* Before the constructor of thread->object, which is the current thread already. */
void petri_jdk_prepare_own_thread (PetriThread *thread);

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

/* Foreign functions */

/* As in PetriIntrinsics. */
gboolean petri_jdk_plan_foreign_call (PetriRef entry_point, PetriForeignCall *plan);
