/* The class-library interface: all that depends on one library's classes. It may change with core.
 */
#pragma once

#include <petri/host.h>
#include <petri/loader.h>

/* These two are for engines. */
typedef struct PetriLinkingHooks PetriLinkingHooks; /* see linking.h */
typedef struct PetriIntrinsics PetriIntrinsics;     /* see intrinsics.h */

typedef struct PetriMetadataUsage PetriMetadataUsage; /* see metadata.h */

/* The library counts metadata, the memory that classes take outside the heap, and limits it. */
typedef struct
{
  /* Adds to the class's and its loader's metadata_bytes. These two reach no safepoint. */
  void (*count) (PetriClass *klass, gssize bytes);
  void (*count_class) (gboolean is_loaded);

  /* Before a class other than the boot loader's own is made. It may collect, or throw. */
  gboolean (*make_room) (PetriThread *thread, gsize bytes);

  /* With the world stopped, after each pause that could unload classes. */
  void (*unloaded) (void);

  PetriMetadataUsage (*get_usage) (void);
} PetriMetadataHooks;

typedef struct
{
  /* The launcher calls this after petri_vm_create (), with the options that are the library's,
   * ended by NULL. It attaches the calling thread and boots; it fills in the JavaVM and the JNIEnv.
   */
  gboolean (*create_java_vm) (const char *const *options, gpointer *java_vm, gpointer *jni_env,
                              GError **error);

  const PetriLoadingHooks *loading;
  const PetriMetadataHooks *metadata;
  const PetriLinkingHooks *linking;
  const PetriIntrinsics *intrinsics;

  /* Leaves a new exception pending. @message is modified UTF-8 or NULL, and @cause may be null. */
  void (*throw_new) (PetriThread *thread, const char *class_name, const char *message,
                     PetriRef cause);
  void (*throw_out_of_memory) (PetriThread *thread, const char *message);
  void (*throw_stack_overflow) (PetriThread *thread);

  gboolean (*register_finalizer) (PetriThread *thread, PetriRef object);

  /* References on their way from the collector to the program; as in PetriHost. */
  gboolean (*keeps_soft_referent) (const PetriObject *reference);
  void (*enqueue_references) (const PetriRef *references, gsize count);
  gboolean (*visit_enqueued) (guint chunk, PetriRootVisitor *visitor);

  /* At the end of each collector's pause, with the world stopped and the root tables up to date. */
  void (*collected) (const PetriPause *pause);

  /* These two run on the thread itself, which is running, and reach no safepoint. */
  gboolean (*is_interrupted) (PetriThread *thread);
  void (*activity_changed) (PetriThread *thread);
} PetriLibrary;
