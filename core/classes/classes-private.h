/* What the files of the class subsystem share. */
#pragma once

#include <petri/class-events.h>
#include <petri/exceptions.h>
#include <petri/reader.h>
#include <petri/verifier.h>
#include <petri/violation.h>
#include <petri/vm.h>

#pragma GCC visibility push(hidden)

/* A class's memory, which is freed all at once. */
typedef struct
{
  struct PetriChunk *chunks;
  char *next;
  char *end;
} PetriArena;

/* Where fields go: the end of those so far, and at most one gap each of 1, 2 and 4 bytes. */
typedef struct
{
  guint32 end;
  guint32 gaps[3];
} PetriFieldSpace;

/* A lock that may be held across safepoints. */
typedef struct
{
  PetriThread *owner;
  guint32 release_count; /* other threads wait on this */
  gint waiter_count;
} PetriClassLock;

typedef struct
{
  PetriClass klass;
  guint64 serial; /* unlike its id, never reused */
  PetriArena arena;

  PetriBytes file;
  gboolean owns_name; /* it is not a symbol of its pool */
  guint16 pool_count;
  guint16 this_index;
  guint32 *pool_offsets; /* of each entry's tag; 0 for an unusable entry */
  gpointer *resolved;    /* by entry: its symbol, or whatever resolution gave */
  guint32 supertypes_offset;
  guint32 attributes_offset;

  guint16 *method_index; /* a hash table of method numbers, counted from 1 */
  guint32 method_index_mask;
  guint32 itable_length; /* of an interface: how many of its methods an itable holds */

  PetriFieldSpace field_space;
  PetriClassId holder_id;
  GSList *roots; /* to free with the class */

  gboolean is_being_built; /* it has no mirror yet, but is not dead */
  gboolean is_published;
  GList unloadable_link;

  PetriClassLock linking_lock;
  PetriClassLock initialisation_lock;
  gboolean has_initialised_interfaces;
  const PetriRef *initialisation_error;
} PetriClassRecord;

typedef struct
{
  PetriLoader loader;
  GHashTable *dictionary;  /* by name, the classes that it has defined or initiated */
  GHashTable *constraints; /* by name; NULL until it has one */
  guint record_count;      /* of classes, those never published included */
  GList link;
} PetriLoaderRecord;

static inline PetriClassRecord *
petri_class_get_record (const PetriClass *self)
{
  return (PetriClassRecord *) self;
}

static inline PetriLoaderRecord *
petri_loader_get_record (const PetriLoader *self)
{
  return (PetriLoaderRecord *) self;
}

/* Such a class, and the symbols that it uses, need never be freed. */
static inline gboolean
petri_class_is_of_library (const PetriClass *self)
{
  return self->loader == petri_boot_loader && (self->flags & PETRI_CLASS_PERMANENT);
}

/* Guards dictionaries, constraints, class ids and the lists of classes and loaders. */
extern GMutex petri_classes_lock;

/* symbols.c */

const char *petri_symbol_acquire (const char *text, gsize length, gboolean is_permanent);
void petri_symbol_release (const char *text);
const char *petri_symbol_find (const char *text); /* NULL if there is none */
guint32 petri_symbol_get_hash (const char *symbol);

/* Symbols that core compares with. */
typedef struct
{
  const char *constructor;
  const char *initialiser;
  const char *no_arguments; /* "()V" */
} PetriSymbols;

extern PetriSymbols petri_symbols;

void petri_symbols_start (void);

/* arenas.c */

void petri_arenas_start (void);
gpointer petri_metadata_allocate (gsize size);
gpointer petri_metadata_allocate_permanent (gsize size); /* never freed, and far cheaper */
void petri_class_free_memory (PetriClass *self);

/* lifetime.c */

PetriClass *petri_class_new (PetriLoader *loader, PetriClassFlags flags);
gboolean petri_class_assign_ids (PetriThread *thread, PetriClass *self, gboolean has_statics);

/* Each new class meets one of these ends. Publishing needs petri_classes_lock. */
void petri_class_publish (PetriClass *self);
void petri_class_abandon (PetriClass *self);

/* parser.c */

gboolean petri_class_parse (PetriThread *thread, PetriClass *self, const char *expected_name);

/* constant-pool.c */

gboolean petri_pool_parse (PetriClass *klass, PetriReader *reader);
void petri_pool_release_symbols (PetriClass *klass);
const char *petri_pool_get_symbol (PetriClass *klass, guint index);
const char *petri_pool_get_class_name (PetriClass *klass, guint index); /* NULL for no Class */

/* attributes.c */

void petri_attributes_skip (PetriReader *reader);

/* layout.c */

gboolean petri_class_lay_out (PetriThread *thread, PetriClass *self);

/* hierarchy.c */

gboolean petri_class_check_supertypes (PetriThread *thread, PetriClass *self);
void petri_class_fill_supertypes (PetriClass *self, const PetriClass *parent,
                                  PetriClass *const *others, guint other_count,
                                  gboolean may_be_primary);

/* members.c */

void petri_class_index_methods (PetriClass *self);

/* tables.c */

gboolean petri_class_fill_tables (PetriThread *thread, PetriClass *self);
gboolean petri_method_can_override (const PetriMethod *self, const PetriMethod *other);

/* mirrors.c */

const PetriInjectedField *petri_mirrors_get_injected_fields (const char *class_name);
void petri_mirrors_start (void);
gboolean petri_class_create_mirror (PetriThread *thread, PetriClass *self,
                                    const PetriDefinition *definition);
void petri_class_drop_roots (PetriClass *self);
gboolean petri_loader_keep (PetriThread *thread, PetriLoader *self, PetriClass *klass);

/* arrays.c */

gboolean petri_primitives_create (PetriThread *thread);

/* loader.c */

void petri_loaders_start (void);
void petri_loaders_free_dead (void);

/* Enters @klass in the dictionary, publishing it if @self defines it. Returns the class that is
 * there now, which may be another, or NULL if a loader constraint forbids it. */
PetriClass *petri_loader_record (PetriThread *thread, PetriLoader *self, PetriClass *klass);
gboolean petri_throw_duplicate (PetriThread *thread, PetriLoader *loader, PetriClass *second);

/* define.c */

PetriClass *petri_define_boot_class (PetriThread *thread, const char *name);

/* constraints.c */

/* With petri_classes_lock: the other class that forbids @loader to load @klass, or NULL. */
PetriClass *petri_constraints_admit (PetriLoader *loader, PetriClass *klass);

/* Makes the loaders of a method and of the one that @klass selects for it agree. */
gboolean petri_constrain_selection (PetriThread *thread, PetriClass *klass, PetriMethod *selected,
                                    PetriMethod *resolved);

/* linking.c */

gboolean petri_verifier_start (GError **error);

/* NULL if the classes of @loader are trusted. */
const PetriVerifier *petri_get_verifier (const PetriLoader *loader);

/* names.c */

void petri_class_take_name (PetriClass *self, char *name);

#pragma GCC visibility pop
