/* A broken rule of loading or linking. The specification says which error it raises; the class
 * library words the message. */
#pragma once

#include <petri/class.h>

#define PETRI_ABSTRACT_METHOD_ERROR "java/lang/AbstractMethodError"
#define PETRI_CLASS_CHANGE_ERROR "java/lang/IncompatibleClassChangeError"
#define PETRI_CLASS_FORMAT_ERROR "java/lang/ClassFormatError"
#define PETRI_ILLEGAL_ACCESS_ERROR "java/lang/IllegalAccessError"
#define PETRI_LINKAGE_ERROR "java/lang/LinkageError"
#define PETRI_NO_CLASS_ERROR "java/lang/NoClassDefFoundError"

/* Each names the fields that it sets besides .klass, which is the class at fault. */
typedef enum
{
  PETRI_VIOLATION_DUPLICATE_CLASS,     /* .loader */
  PETRI_VIOLATION_SUPERCLASS,          /* .other is an interface, or final */
  PETRI_VIOLATION_SUPERINTERFACE,      /* .other is a class */
  PETRI_VIOLATION_SEALED,              /* .other */
  PETRI_VIOLATION_FINAL_METHOD,        /* .method overrides .other_method */
  PETRI_VIOLATION_CLASS_ACCESS,        /* .other; .text is what modules have against it, or NULL */
  PETRI_VIOLATION_SUPERTYPE_ACCESS,    /* the same */
  PETRI_VIOLATION_MEMBER_ACCESS,       /* .field or .method */
  PETRI_VIOLATION_NO_MEMBER,           /* .text and .descriptor */
  PETRI_VIOLATION_KIND_OF_CLASS,       /* an interface where a class must be, or the reverse */
  PETRI_VIOLATION_KIND_OF_CONSTANT,    /* .text and .descriptor */
  PETRI_VIOLATION_STATICNESS,          /* .field, or .method and .opcode */
  PETRI_VIOLATION_FINAL_FIELD,         /* .method sets .field */
  PETRI_VIOLATION_INDIRECT_INTERFACE,  /* .method */
  PETRI_VIOLATION_NOT_IMPLEMENTED,     /* .other */
  PETRI_VIOLATION_CONFLICTING_METHODS, /* .method and .other_method */
  PETRI_VIOLATION_UNCALLABLE_METHOD,   /* .method is selected, but abstract or not public */
  PETRI_VIOLATION_NO_IMPLEMENTATION,   /* .method */

  /* Loader constraints. In all but the first, .text is the disputed type. */
  PETRI_VIOLATION_LOADING_CONSTRAINT, /* .loader has agreed on .other */
  PETRI_VIOLATION_FIELD_CONSTRAINT,   /* .field */
  PETRI_VIOLATION_CALL_CONSTRAINT,    /* .method, named as a member of .other */
  PETRI_VIOLATION_VTABLE_CONSTRAINT,  /* .method is selected for .other_method */
  PETRI_VIOLATION_ITABLE_CONSTRAINT,  /* the same */
} PetriViolationKind;

typedef struct
{
  PetriViolationKind kind;
  PetriClass *klass;
  PetriClass *other;
  PetriLoader *loader;
  PetriField *field;
  PetriMethod *method;
  PetriMethod *other_method;
  const char *text;
  const char *descriptor;
  guint8 opcode;
} PetriViolation;

/* Returns FALSE. */
gboolean petri_throw_violation (PetriThread *thread, const char *error, PetriViolation violation);
