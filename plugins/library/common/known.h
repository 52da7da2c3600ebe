/* Boot classes, fields and methods that C code knows by name. Each is a static variable of the file
 * that needs it, and is looked up at its first use:
 *
 *   static PetriKnownField thread_name = { "java/lang/Thread", "name" };
 *   PetriRef name = petri_get_ref (thread, object, &thread_name);
 */
#pragma once

#include <petri/loader.h>

typedef struct
{
  const char *name; /* may be an array's */
  PetriClass *klass;
} PetriKnownClass;

typedef struct
{
  const char *class_name;
  const char *name;
  guint32 offset;
} PetriKnownField;

typedef struct
{
  const char *class_name;
  const char *name;
  const char *descriptor;
  PetriMethod *method;
} PetriKnownMethod;

/* These fail the VM if the member is missing, as does the first use of a known one. A NULL
 * @descriptor matches any. */
PetriField *petri_require_field (PetriClass *klass, const char *name);
PetriMethod *petri_require_method (PetriClass *klass, const char *name, const char *descriptor);

/* Loads the class, and does not initialise it. */
PetriClass *petri_known_class (PetriThread *thread, PetriKnownClass *known);

/* Loads and initialises the class. */
PetriClass *petri_known_class_initialise (PetriThread *thread, PetriKnownClass *known);

/* Whether @object is an instance; FALSE for null. No safepoint. */
gboolean petri_is_instance (PetriRef object, PetriKnownClass *known);

/* An instance on which no constructor has run. */
PetriRef petri_known_new (PetriThread *thread, PetriKnownClass *known);

/* An array whose elements are of the known class. */
PetriRef petri_known_new_array (PetriThread *thread, PetriKnownClass *component, gint32 length);

PetriRef petri_new_primitive_array (PetriThread *thread, PetriType element_type, gint32 length);

/* A byte[] copied from memory outside the heap. */
PetriRef petri_new_byte_array (PetriThread *thread, gconstpointer bytes, gsize length);

/* Fields. The class must be loaded, as it is when an instance exists. No safepoint. */

guint32 petri_known_field_resolve (PetriKnownField *field);

static inline guint32
petri_known_offset (PetriKnownField *field)
{
  return G_LIKELY (field->offset != 0) ? field->offset : petri_known_field_resolve (field);
}

/* A primitive field, to read or assign: PETRI_FIELD (gint32, object, &thread_priority) = 5. What is
 * assigned must be computed without a safepoint. */
#define PETRI_FIELD(type, object, field) \
  (*(type *) petri_ref_get_field ((object), petri_known_offset (field)))

static inline PetriRef
petri_get_ref (PetriThread *thread, PetriRef object, PetriKnownField *field)
{
  return petri_heap_load (thread, object, petri_known_offset (field));
}

static inline void
petri_set_ref (PetriThread *thread, PetriRef object, PetriKnownField *field, PetriRef value)
{
  petri_heap_store (thread, object, petri_known_offset (field), value);
}

/* The object to give the above for a static field. */
PetriRef petri_known_statics (PetriKnownField *field);

/* A field or element of any type, at a byte offset. Loads acquire and stores release. */
PetriValue petri_load_value (PetriThread *thread, PetriRef object, gsize offset, PetriType type);
void petri_store_value (PetriThread *thread, PetriRef object, gsize offset, PetriType type,
                        PetriValue value);

/* Calls. Arguments are laid out as locals: a long or a double takes two. */

#define PETRI_ARGUMENTS(...) ((const PetriValue[]){ __VA_ARGS__ })

/* Initialises the class of a static method, and selects an instance method by its receiver, which
 * must not be null. The references among @arguments are protected meanwhile. With an exception
 * pending afterwards, the result is zero. */
PetriValue petri_call_known (PetriThread *thread, PetriKnownMethod *known,
                             const PetriValue *arguments);

/* What a virtual call of @resolved runs on @receiver. No safepoint unless it fails. */
PetriMethod *petri_select_method (PetriThread *thread, PetriRef receiver, PetriMethod *resolved);

/* Makes an object with the known constructor. @arguments leave out the receiver. */
PetriRef petri_construct (PetriThread *thread, PetriKnownMethod *constructor,
                          const PetriValue *arguments);
