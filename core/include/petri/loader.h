/* Class loaders as the VM sees them, and what it needs from the class library to load and link. */
#pragma once

#include <petri/constant-pool.h>
#include <petri/violation.h>

struct PetriLoader
{
  const PetriRef *object; /* a root slot holding the ClassLoader; NULL for the boot loader */
  const char *name;       /* for messages and observers: "'app'", "com.example.Loader @1b6d3586" */
  gboolean is_permanent;
  gboolean is_privileged; /* boot and platform */
  guint class_count;      /* defined, and not unloaded */
  gsize metadata_bytes;
  gpointer library_data;
  PetriLoader *parent; /* for observers, set by the class library; NULL for the boot loader */
  guint64 serial;      /* counts loaders from the boot loader's 0 */
};

extern PetriLoader *const petri_boot_loader;

/* The record for a ClassLoader. It is freed when @object dies. No safepoint. */
PetriLoader *petri_loader_new (PetriRef object, const char *name, gboolean is_permanent,
                               gboolean is_privileged);

/* Calls @func on each loader, oldest first. No safepoint, in @func either. */
void petri_loaders_foreach (void (*func) (PetriLoader *loader, gpointer data), gpointer data);

/* @name is in internal form, and may be an array's. If the boot loader has no such class, NULL is
 * returned with no exception; other loaders leave theirs pending, usually ClassNotFoundException.
 */
PetriClass *petri_loader_load (PetriThread *thread, PetriLoader *self, const char *name);

/* As petri_loader_load (), but failing with NoClassDefFoundError, as resolution does. */
PetriClass *petri_loader_require (PetriThread *thread, PetriLoader *self, const char *name);

/* The same, telling observers what needs the class: "verification". */
PetriClass *petri_loader_require_for (PetriThread *thread, PetriLoader *self, const char *name,
                                      const char *reason);

/* The class that @self is recorded as having loaded under @name, or NULL. No safepoint. */
PetriClass *petri_loader_find_loaded (PetriLoader *self, const char *name);

/* Imposes loader constraints: makes the two classes' loaders agree on each class in @descriptor.
 * Returns the first type on which they cannot, spelt as a class file does, to be freed, or NULL. */
char *petri_loaders_constrain (const PetriClass *first, const PetriClass *second,
                               const char *descriptor);

typedef struct
{
  PetriLoader *loader;
  const char *name;    /* expected, or given to a hidden class; may be NULL */
  const guint8 *bytes; /* copied */
  gsize length;
  const char *source; /* where it came from, for observers; may be NULL */

  gboolean is_hidden;
  gboolean is_strong;     /* a hidden class that lives as long as its loader */
  gboolean is_privileged; /* its VM annotations count */
  PetriClass *nest_host;  /* the nest that a hidden class joins, or NULL */

  gpointer library_data; /* for complete_mirror () */

  /* Set by read_boot_class () for bytes that stay for ever, to be neither copied nor freed. */
  gboolean bytes_are_permanent;

  PetriClass *redefined; /* makes a version of this, which lives until it dies or its id is 0 */
} PetriDefinition;

/* Nothing but its mirror keeps a weak hidden class alive, so take a handle on that at once. */
PetriClass *petri_define_class (PetriThread *thread, const PetriDefinition *definition);

typedef struct
{
  const char *name; /* NULL ends a list */
  const char *descriptor;
} PetriInjectedField;

/* The class library's part in loading. */
typedef struct
{
  /* Fills the bytes (freed with g_free ()) and source (copied) of the boot class definition->name,
   * or returns FALSE, with no exception, if there is none. */
  gboolean (*read_boot_class) (PetriThread *thread, PetriDefinition *definition);

  /* Lets agents replace the definition's bytes, which are as read_boot_class () gives them. */
  PetriTransformation *(*transform) (PetriThread *thread, PetriDefinition *definition);

  /* Runs ClassLoader.loadClass (), holding the loader's lock unless it is parallel capable. */
  PetriClass *(*load_class) (PetriThread *thread, PetriLoader *loader, const char *name);

  /* Throws UnsupportedClassVersionError unless the library goes with this class file's version. */
  gboolean (*check_version) (PetriThread *thread, const char *name, guint major, guint minor);

  /* Sets a class's flags and its members' marks, once its supertypes are loaded and before its
   * fields are laid out. No safepoint. */
  void (*amend_class) (PetriClass *klass);

  /* The strength that @klass gives its own instances and its subclasses', if they inherit none. */
  PetriStrength (*get_strength) (const PetriClass *klass);

  /* Instance fields to add to the boot class @name; NULL for none. */
  const PetriInjectedField *(*get_injected_fields) (const char *name);

  /* Sets the library's fields in a new class's mirror, before anything else can see the class.
   * @definition is NULL for arrays and primitives, and for the classes of petri_classes_boot (). */
  gboolean (*complete_mirror) (PetriThread *thread, PetriClass *klass,
                               const PetriDefinition *definition);

  /* Makes the loader's object hold the class's mirror. Called for each class that a loader other
   * than boot defines, weak hidden ones aside. */
  gboolean (*add_class) (PetriThread *thread, PetriClass *klass);

  /* NULL if modules let @user reach the public class @klass; otherwise the message for the
   * IllegalAccessError, to be freed. No safepoint. */
  char *(*check_module_access) (PetriClass *user, PetriClass *klass);

  /* The message of a linkage error, to be freed. No safepoint. */
  char *(*describe_violation) (const PetriViolation *violation);

  gboolean (*share_module) (const PetriClass *klass, const PetriClass *other);

  /* The interned String for @text, which is modified UTF-8. */
  PetriRef (*intern_string) (PetriThread *thread, const char *text);

  /* Runs with the world stopped, just before the loader's record is freed. */
  void (*forget_loader) (PetriLoader *loader);

  /* What a class whose initialiser threw @error gives as the cause from then on; null if that
   * cannot be made. It keeps no class loaded, and nothing is thrown. */
  PetriRef (*summarise_error) (PetriThread *thread, PetriRef error);
} PetriLoadingHooks;
