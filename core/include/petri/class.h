/* Classes. A PetriClass lives as long as its mirror, the java.lang.Class object. */
#pragma once

#include <petri/heap.h>
#include <petri/method.h>
#include <petri/roots.h>
#include <petri/thread.h>

typedef enum __attribute__ ((packed))
{
  PETRI_CLASS_LOADED, /* its layout and supertypes are known */
  PETRI_CLASS_LINKED, /* verified; its method tables are filled */
  PETRI_CLASS_INITIALISING,
  PETRI_CLASS_FAILED,
  PETRI_CLASS_INITIALISED,
} PetriClassState;

typedef enum
{
  PETRI_CLASS_HIDDEN = 1 << 0,
  PETRI_CLASS_PERMANENT = 1 << 1, /* never unloads */
  PETRI_CLASS_HAS_FINALIZER = 1 << 2,
  PETRI_CLASS_RECORD = 1 << 3,
  PETRI_CLASS_PRIVILEGED = 1 << 4, /* its VM annotations count */
  PETRI_CLASS_UNCHECKED = 1 << 5,  /* exempt from verification and access checks; inherited */
  PETRI_CLASS_OWNS_FILE = 1 << 6,  /* the bytes of its class file are freed with it */
} PetriClassFlags;

#define PETRI_DISPLAY_SIZE 8
#define PETRI_MAX_DIMENSIONS 255
#define PETRI_MODIFIERS_KNOWN 0x8000

typedef struct
{
  PetriClass *interface; /* NULL ends the table */
  PetriMethod **methods;
} PetriItableEntry;

/* What agents did to a class file before it was parsed. It is one block, freed with its class. */
typedef struct
{
  const char *agents; /* those that changed it, for observers; NULL if none did */
  PetriBytes base;    /* where retransforming starts from; absent if that is the class file */
} PetriTransformation;

struct PetriClass
{
  PetriClassId id;
  guint32 instance_size; /* bytes, header included; 0 for arrays and primitives */
  PetriClassState state;
  PetriType primitive_type; /* PETRI_TYPE_REFERENCE unless this is int.class or the like */
  PetriType element_type;   /* 0 unless an array */

  /* Subtype tests. A class whose display_index is below PETRI_DISPLAY_SIZE has its id at that index
   * in the display of each of its subtypes. Any other (an interface, an array of interfaces, a very
   * deep class) is among the secondary_supers of each subtype but itself, and has bit id % 64 set
   * in that subtype's secondary_bits. */
  guint8 display_index;
  guint16 access;
  guint16 flags;
  PetriClassId display[PETRI_DISPLAY_SIZE];
  guint64 secondary_bits;
  const PetriClassId *secondary_supers; /* ended by 0 */

  /* Filled by linking. No entry is NULL: where selection fails, it is an abstract method, and
   * engines answer a call to one with petri_throw_selection_error (). */
  PetriMethod **vtable;
  const PetriItableEntry *itable;
  guint32 vtable_length;

  /* A class keeps its first file and constant pool. Redefining it adds a version: a PetriClass with
   * the same id, for the new file and pool. The class points to its newest, and each to an older.
   */
  guint32 epoch; /* of a version: counts the VM's redefinitions from 1 */
  PetriClass *version;
  PetriTransformation *transformation; /* may be NULL */

  PetriClass *component;   /* of an array class */
  PetriClass *array_class; /* NULL until first asked for */

  /* Its statics are fields of the object in this slot. NULL when it has none. */
  const PetriRef *statics;

  const char *name; /* a symbol: "java/lang/String", "[I", "int"; a hidden class's ends "+0x..." */
  PetriLoader *loader;
  PetriClass *super;
  PetriClass *nest_host;   /* NULL until it is resolved */
  PetriClass **interfaces; /* direct ones */
  guint16 interface_count;
  guint16 field_count; /* declared ones, in class-file order, and then injected ones */
  guint16 method_count;
  guint16 major_version;
  guint16 minor_version;
  guint16 modifiers; /* 0, or once the library has worked them out, with PETRI_MODIFIERS_KNOWN */
  PetriField *fields;
  PetriMethod *methods; /* in class-file order */

  const char *source; /* where its bytes came from; may be NULL */
  gsize metadata_bytes;

  gpointer library_data;
  gpointer engine_data;
};

/* By class id. The id of a statics holder gives the class whose statics it holds. */
extern PetriClass *petri_classes[PETRI_CLASS_ID_LIMIT];

/* The classes that the JVM specification itself relies on. */
typedef struct
{
  PetriClass *object;
  PetriClass *class;
  PetriClass *string;
  PetriClass *throwable;
  PetriClass *cloneable;
  PetriClass *serializable;
  PetriClass *object_array;
  guint32 mirror_class_offset; /* where a mirror holds its PetriClass pointer */
} PetriBaseClasses;

extern PetriBaseClasses petri_base_classes;

/* Loads the base classes and gives them mirrors. The class library calls it first of all. */
gboolean petri_classes_boot (PetriThread *thread);

/* Calls @func on each class that has a mirror, with the world stopped or with no safepoint. */
void petri_classes_foreach (void (*func) (PetriClass *klass, gpointer data), gpointer data);

PetriClass *petri_class_for_primitive (PetriType type);
PetriClass *petri_class_for_primitive_array (PetriType element_type);

static inline PetriClass *
petri_ref_get_class (PetriRef ref)
{
  return petri_classes[petri_object_get_class_id (petri_ref_get_object (ref))];
}

static inline PetriRef
petri_class_get_mirror (const PetriClass *self)
{
  return petri_class_objects[self->id];
}

static inline PetriClass *
petri_class_from_mirror (PetriRef mirror)
{
  return *(PetriClass **) petri_ref_get_field (mirror, petri_base_classes.mirror_class_offset);
}

static inline gboolean
petri_class_is_array (const PetriClass *self)
{
  return self->element_type != 0;
}

static inline gboolean
petri_class_is_primitive (const PetriClass *self)
{
  return self->primitive_type != PETRI_TYPE_REFERENCE;
}

static inline gboolean
petri_class_is_interface (const PetriClass *self)
{
  return (self->access & PETRI_ACC_INTERFACE) != 0;
}

static inline gboolean
petri_class_is_subtype (const PetriClass *self, const PetriClass *super)
{
  if (super->display_index < PETRI_DISPLAY_SIZE)
    return self->display[super->display_index] == super->id;
  if (self->secondary_bits >> (super->id % 64) & 1)
    for (const PetriClassId *id = self->secondary_supers; *id != 0; id++)
      if (*id == super->id)
        return TRUE;
  return self == super;
}

static inline gboolean
petri_class_is_initialised (const PetriClass *self)
{
  return __atomic_load_n (&self->state, __ATOMIC_ACQUIRE) == PETRI_CLASS_INITIALISED;
}

/* What has the file and the constant pool that the method's code and attributes belong to. For a
 * method that is not obsolete, the answer may change at a safepoint. */
static inline PetriClass *
petri_method_get_version (const PetriMethod *self)
{
  PetriClass *version = self->owner->version;

  /* An obsolete method lies among those of the version that replaced it. */
  for (gboolean is_found = !(self->marks & PETRI_MARK_OBSOLETE); !is_found;
       version = version->version)
    is_found = self >= version->methods && self < version->methods + version->method_count;
  return version != NULL ? version : self->owner;
}

/* As Class.getName () gives it. Free with g_free (). */
char *petri_class_dup_java_name (const PetriClass *self);

/* Zeroed memory that lives as long as @self. Any thread may ask, and it cannot fail. */
gpointer petri_class_allocate (PetriClass *self, gsize size);
#define PETRI_CLASS_NEW(klass, Type, count) \
  ((Type *) petri_class_allocate (klass, sizeof (Type) * (count)))

PetriClass *petri_class_get_array_class (PetriThread *thread, PetriClass *self);
gboolean petri_class_verify (PetriThread *thread, PetriClass *klass); /* a step of linking */
gboolean petri_class_link (PetriThread *thread, PetriClass *self);

/* Also succeeds while this thread is initialising it. @trigger says why, for observers: "new". */
gboolean petri_class_initialise (PetriThread *thread, PetriClass *self, const char *trigger);

/* These look as field and method resolution do, and take plain strings. A NULL @descriptor matches
 * any. They return NULL if there is none, and reach no safepoint. */
PetriField *petri_class_find_field (PetriClass *self, const char *name, const char *descriptor);
PetriMethod *petri_class_find_method (PetriClass *self, const char *name, const char *descriptor);

/* What a virtual or interface call of @resolved runs on an instance of @self; NULL if @self does
 * not implement the interface. No safepoint. */
PetriMethod *petri_class_select_method (const PetriClass *self, PetriMethod *resolved);

/* The same, but the result has a body, or is NULL with the instruction's error thrown. Only then
 * does it reach a safepoint. */
PetriMethod *petri_class_require_method (PetriThread *thread, PetriClass *self,
                                         PetriMethod *resolved, gboolean is_invokevirtual);

/* The AbstractMethodError, IncompatibleClassChangeError or IllegalAccessError for a selection that
 * gave NULL or an abstract method. Returns FALSE. */
gboolean petri_throw_selection_error (PetriThread *thread, PetriClass *receiver,
                                      PetriMethod *resolved);

/* Keeps @object alive for as long as the class is, and returns a root slot that holds it. */
const PetriRef *petri_class_keep (PetriThread *thread, PetriClass *self, PetriRef object);

PetriBytes petri_class_get_attribute (PetriClass *self, const char *name);

/* Whether the attribute, a list of classes, names @member. */
gboolean petri_attribute_lists_class (PetriClass *klass, PetriBytes attribute,
                                      const PetriClass *member);

/* A maximally specific method among the superinterfaces, one with a body if there is any. @rival
 * gets a second one with a body, or NULL. @name and @descriptor are symbols. */
PetriMethod *petri_class_look_up_in_interfaces (const PetriClass *self, const char *name,
                                                const char *descriptor, PetriMethod **rival);

/* The method that @self itself declares; @name and @descriptor are symbols. No safepoint. */
PetriMethod *petri_class_get_declared_method (const PetriClass *self, const char *name,
                                              const char *descriptor);

/* Whether the two have one loader and one package name. */
gboolean petri_class_is_in_package_of (const PetriClass *self, const PetriClass *other);

/* The class at the bottom of an array class, or @self. */
static inline PetriClass *
petri_class_get_element_class (const PetriClass *self)
{
  while (petri_class_is_array (self))
    self = self->component;
  return (PetriClass *) self;
}

/* Whether @self is the boot class @name, or extends it. */
gboolean petri_class_extends_boot_class (const PetriClass *self, const char *name);

/* Whether the pending exception is of the boot class @name. */
static inline gboolean
petri_exception_is (PetriThread *thread, const char *name)
{
  return thread->exception != PETRI_NULL
         && petri_class_extends_boot_class (petri_ref_get_class (thread->exception), name);
}

/* The whole class file; absent for arrays and primitives. */
PetriBytes petri_class_get_file (const PetriClass *self);

/* Throws IllegalAccessError unless @user may name @klass. */
gboolean petri_check_class_access (PetriThread *thread, PetriClass *user, PetriClass *klass,
                                   gboolean as_supertype);
