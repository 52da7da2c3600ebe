/* What the files that describe classes and members to Java share. */
#pragma once

#include "common.h"
#include "parts.h"
#include <petri/reader.h>

/* The access flags that reflection shows. */
#define PETRI_FIELD_MODIFIERS 0x50df
#define PETRI_METHOD_MODIFIERS 0x1dff
#define PETRI_CLASS_MODIFIERS 0x763f

/* The text of the entry at @index if it has this tag, and otherwise NULL. */
static inline const char *
petri_pool_find_text (PetriClass *klass, guint index, PetriConstantTag tag)
{
  return petri_pool_get_tag (klass, index) == tag ? petri_pool_get_text (klass, index) : NULL;
}

static inline PetriRef
petri_mirror_or_null (const PetriClass *klass)
{
  return klass != NULL ? petri_class_get_mirror (klass) : PETRI_NULL;
}

/* These two store @value, whose making may have moved the object or failed, and say if it did not
 * fail; so a chain of them joined by && fills an object. */

static inline gboolean
petri_fill_field (PetriThread *thread, const PetriRef *object, PetriKnownField *field,
                  PetriRef value)
{
  petri_set_ref (thread, *object, field, value);
  return !petri_has_exception (thread);
}

static inline gboolean
petri_fill_element (PetriThread *thread, const PetriRef *array, gsize index, PetriRef value)
{
  petri_array_store (thread, *array, (gint32) index, value);
  return !petri_has_exception (thread);
}

/* Handles on a new array; NULL on failure. */
PetriRef *petri_new_array_handle (PetriThread *thread, PetriKnownClass *component, gsize length);
PetriRef *petri_new_object_array_handle (PetriThread *thread, gsize length);

/* A handle on an instance on which no constructor has run; NULL on failure. */
PetriRef *petri_new_instance_handle (PetriThread *thread, PetriKnownClass *known);

/* A Class[] of classes that something else keeps loaded. */
PetriRef petri_reflect_classes (PetriThread *thread, PetriClass *const *classes, gsize count);

/* The type of a field descriptor, as @user sees it. */
PetriRef petri_reflect_type (PetriThread *thread, PetriClass *user, const char *descriptor);

/* The parameter and return types of a method descriptor, as @user sees them. */
PetriRef petri_reflect_parameter_types (PetriThread *thread, PetriClass *user,
                                        const char *descriptor);
PetriRef petri_reflect_return_type (PetriThread *thread, PetriClass *user, const char *descriptor);

/* A byte[] of @body, that of the attribute @name in @version; null if it is absent. */
PetriRef petri_reflect_annotations (PetriThread *thread, PetriClass *version, const char *name,
                                    PetriBytes body);

/* The String that an attribute such as Signature names; null if it is absent. */
PetriRef petri_reflect_text (PetriThread *thread, PetriClass *klass, PetriBytes attribute);

/* Class.getName (). */
PetriRef petri_reflect_class_name (PetriThread *thread, PetriClass *klass);

/* The Class[] in a Method or a Constructor. No safepoint. */
PetriRef petri_executable_get_parameter_types (PetriThread *thread, PetriRef executable);

/* Whether not even reflection may change the field. */
gboolean petri_field_is_trusted_final (const PetriField *field);

/* Converts @value as a widening primitive conversion does; FALSE if there is none. */
gboolean petri_widen (PetriType from, PetriType to, PetriValue *value);
