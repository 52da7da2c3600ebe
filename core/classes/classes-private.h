/* What the files of the class subsystem share. */
#pragma once

#include <petri/class-events.h>
#include <petri/exceptions.h>
#include <petri/reader.h>
#include <petri/verifier.h>
#include <petri/vm.h>

#pragma GCC visibility push(hidden)

#define PETRI_ABSTRACT_METHOD_ERROR "java/lang/AbstractMethodError"
#define PETRI_CLASS_CHANGE_ERROR "java/lang/IncompatibleClassChangeError"
#define PETRI_CLASS_FORMAT_ERROR "java/lang/ClassFormatError"
#define PETRI_ILLEGAL_ACCESS_ERROR "java/lang/IllegalAccessError"
#define PETRI_LINKAGE_ERROR "java/lang/LinkageError"
#define PETRI_NO_CLASS_ERROR "java/lang/NoClassDefFoundError"

/* A class's memory, which is freed all at once. */
typedef struct
{
  struct PetriChunk *chunks;
  char *next;
  char *end;
  gsize size;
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
  gboolean owns_file;
  gboolean owns_name; /* it is not a symbol of its pool */
  guint16 pool_count;
  guint16 this_index;
  guint32 *pool_offsets; /* of each entry's tag; 0 for an unusable entry */
  gpointer *resolved;    /* by entry: its symbol, or whatever resolution gave */
  guint32 supertypes_offset;
  guint32 attributes_offset;
  const guint8 **bootstrap_methods;

  guint16 *method_index; /* a hash table of method numbers, counted from 1 */
  guint32 method_index_mask;
  guint32 itable_length; /* of an interface: how many of its methods an itable holds */

  PetriFieldSpace field_space;
  PetriClassId holder_id;
  GSList *roots; /* to free with the class */
  PetriClass *nest_host;

  GQueue subtypes;
  GList *subtype_links; /* its nodes in the queues of its superclass and interfaces */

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
  const char *finalize;
  const char *no_arguments; /* "()V" */
} PetriSymbols;

extern PetriSymbols petri_symbols;

void petri_symbols_start (void);

/* metadata.c */

void petri_metadata_start (void);
gpointer petri_metadata_allocate (gsize size);
gpointer petri_metadata_allocate_permanent (gsize size); /* never freed, and far cheaper */
void petri_metadata_count (PetriClass *klass, gssize bytes);
void petri_metadata_adopt_file (PetriClass *klass);    /* it is freed with the class */
void petri_metadata_discount_text (PetriClass *klass); /* once its pool is parsed */
void petri_metadata_count_class (gboolean is_loaded);
void petri_metadata_count_loader (gssize bytes);
void petri_metadata_forget_dead_strings (void);
gboolean petri_metadata_make_room (PetriThread *thread, gsize bytes);

/* Zeroed memory that lives as long as @self. Any thread may ask, and it cannot fail. */
gpointer petri_class_allocate (PetriClass *self, gsize size);
#define PETRI_CLASS_NEW(klass, Type, count) \
  ((Type *) petri_class_allocate (klass, sizeof (Type) * (count)))
void petri_class_free_memory (PetriClass *self);

/* lifetime.c */

PetriClass *petri_class_new (PetriLoader *loader, gboolean is_permanent);
gboolean petri_class_assign_ids (PetriThread *thread, PetriClass *self, gboolean has_statics);

/* Each new class meets one of these ends. Publishing needs petri_classes_lock. */
void petri_class_publish (PetriClass *self);
void petri_class_abandon (PetriClass *self);

/* parser.c */

gboolean petri_class_parse (PetriThread *thread, PetriClass *self, const char *expected_name);
gboolean petri_method_set_descriptor (PetriMethod *self, const char *descriptor);

/* constant-pool.c */

gboolean petri_pool_parse (PetriClass *klass, PetriReader *reader);
PetriBytes petri_pool_get_utf8 (const PetriClass *klass, guint index);
void petri_pool_release_symbols (PetriClass *klass);
const char *petri_pool_get_symbol (PetriClass *klass, guint index);
const char *petri_pool_get_class_name (PetriClass *klass, guint index); /* NULL for no Class */
guint petri_pool_get_operand (const PetriClass *klass, guint index);

/* attributes.c */

/* Passes over a member's attributes, and returns what its annotations say. */
PetriMarks petri_attributes_skip (const PetriClass *klass, PetriReader *reader);

/* Whether the attribute, a list of classes, names @member. */
gboolean petri_attribute_lists_class (PetriClass *klass, PetriBytes attribute,
                                      const PetriClass *member);

/* layout.c */

gboolean petri_class_lay_out (PetriThread *thread, PetriClass *self);

/* hierarchy.c */

gboolean petri_class_check_supertypes (PetriThread *thread, PetriClass *self);
void petri_class_fill_supertypes (PetriClass *self, const PetriClass *parent,
                                  PetriClass *const *others, guint other_count,
                                  gboolean may_be_primary);
void petri_hierarchy_add (PetriClass *klass);
void petri_hierarchy_remove (PetriClass *klass);

/* members.c: names and descriptors are symbols. */

void petri_class_index_methods (PetriClass *self);
PetriField *petri_class_look_up_field (PetriClass *self, const char *name, const char *descriptor);
PetriMethod *petri_class_look_up_method (PetriClass *self, const char *name,
                                         const char *descriptor);

/* A maximally specific method among the superinterfaces, one with a body if there is any. @rival
 * gets a second one with a body, or NULL. */
PetriMethod *petri_class_look_up_in_interfaces (const PetriClass *self, const char *name,
                                                const char *descriptor, PetriMethod **rival);

/* tables.c */

gboolean petri_class_fill_tables (PetriThread *thread, PetriClass *self);
gboolean petri_method_can_override (const PetriMethod *self, const PetriMethod *other);
gboolean petri_throw_conflict (PetriThread *thread, PetriMethod *first, PetriMethod *second);

/* mirrors.c */

const PetriInjectedField *petri_mirrors_get_injected_fields (const char *class_name);
void petri_mirrors_start (void);
gboolean petri_class_create_mirror (PetriThread *thread, PetriClass *self,
                                    const PetriDefinition *definition);
const PetriRef *petri_class_keep_exception (PetriThread *thread, PetriClass *self);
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

/* Each makes two loaders agree on the classes in a member's descriptor: those of its user and its
 * owner, or those of a method and of the one that @klass selects for it. */
gboolean petri_constrain_field_use (PetriThread *thread, PetriClass *user, PetriField *field);
gboolean petri_constrain_call (PetriThread *thread, PetriClass *user, PetriClass *named_class,
                               PetriMethod *method);
gboolean petri_constrain_selection (PetriThread *thread, PetriClass *klass, PetriMethod *selected,
                                    PetriMethod *resolved);

/* linking.c */

gboolean petri_verifier_start (GError **error);

/* NULL if the classes of @loader are trusted. */
const PetriVerifier *petri_get_verifier (const PetriLoader *loader);

/* access.c */

gboolean petri_check_field_access (PetriThread *thread, PetriClass *user, PetriClass *named_class,
                                   PetriField *field);
gboolean petri_check_method_access (PetriThread *thread, PetriClass *user, PetriClass *named_class,
                                    PetriMethod *method);

/* polymorphic.c */

PetriMethod *petri_find_polymorphic_method (PetriClass *klass, const char *name);
gboolean petri_link_polymorphic_call (PetriThread *thread, PetriClass *user, PetriMethod *declared,
                                      const char *descriptor, PetriCall *call);
gboolean petri_call_set_adapter (PetriThread *thread, PetriClass *user, PetriMethod *adapter,
                                 PetriRef appendix, PetriCall *call);

/* link-members.c */

/* Whether @opcode, in @user or in unknown code for NULL, may be applied to @field. It throws unless
 * @thread is NULL. */
gboolean petri_check_field_use (PetriThread *thread, PetriMethod *user, PetriField *field,
                                guint8 opcode);

/* names.c */

char *petri_dup_method_name (const PetriClass *owner, const char *name, const char *descriptor);
void petri_class_take_name (PetriClass *self, char *name);
const char *petri_type_get_name (PetriType type);
const char *petri_class_get_kind (const PetriClass *self); /* "abstract class" */

/* Throws with a message made from @format, whose two %s are the Java names of the classes. */
gboolean petri_throw_about (PetriThread *thread, const char *error, const char *format,
                            const PetriClass *first, const PetriClass *second);

/* Whether the pending exception is of the boot class @name. */
static inline gboolean
petri_exception_is (PetriThread *thread, const char *name)
{
  return petri_has_exception (thread)
         && petri_class_extends_boot_class (petri_ref_get_class (thread->exception), name);
}

#pragma GCC visibility pop
