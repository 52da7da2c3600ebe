/* A class's constant pool. Nothing here reaches a safepoint. */
#pragma once

#include <petri/class.h>

typedef enum
{
  PETRI_CONSTANT_UNUSABLE = 0,
  PETRI_CONSTANT_UTF8 = 1,
  PETRI_CONSTANT_INTEGER = 3,
  PETRI_CONSTANT_FLOAT = 4,
  PETRI_CONSTANT_LONG = 5,
  PETRI_CONSTANT_DOUBLE = 6,
  PETRI_CONSTANT_CLASS = 7,
  PETRI_CONSTANT_STRING = 8,
  PETRI_CONSTANT_FIELD = 9,
  PETRI_CONSTANT_METHOD = 10,
  PETRI_CONSTANT_INTERFACE_METHOD = 11,
  PETRI_CONSTANT_NAME_AND_TYPE = 12,
  PETRI_CONSTANT_METHOD_HANDLE = 15,
  PETRI_CONSTANT_METHOD_TYPE = 16,
  PETRI_CONSTANT_DYNAMIC = 17,
  PETRI_CONSTANT_INVOKE_DYNAMIC = 18,
} PetriConstantTag;

guint petri_pool_get_count (PetriClass *klass);

/* PETRI_CONSTANT_UNUSABLE for an index out of range. */
PetriConstantTag petri_pool_get_tag (PetriClass *klass, guint index);

/* The text of a Utf8, Class, String or MethodType entry, as a symbol. */
const char *petri_pool_get_text (PetriClass *klass, guint index);

/* A Utf8 entry's bytes, which cost no symbol; absent for any other entry. */
PetriBytes petri_pool_get_utf8 (const PetriClass *klass, guint index);

/* The index that a Class, String or MethodType entry holds. */
guint petri_pool_get_operand (const PetriClass *klass, guint index);

/* Where resolution keeps its outcome for an entry other than Utf8. It starts as NULL, but for the
 * class's own Class entry. */
gpointer *petri_pool_get_cache (PetriClass *klass, guint index);

/* An Integer, Float, Long or Double. */
PetriValue petri_pool_get_number (PetriClass *klass, guint index);

typedef struct
{
  guint16 class_index;   /* for a dynamic entry, the bootstrap method's number */
  guint8 reference_kind; /* of a MethodHandle */
  guint8 referent_tag;   /* of the entry that a MethodHandle refers to */
  const char *name;
  const char *descriptor;
} PetriMemberReference;

/* A field, method, NameAndType, MethodHandle, Dynamic or InvokeDynamic entry. */
PetriMemberReference petri_pool_get_member (PetriClass *klass, guint index);

/* The descriptor of a field, method, Dynamic or InvokeDynamic entry, as it lies in the class file:
 * it has no terminator, and costs no symbol. */
const char *petri_pool_peek_descriptor (PetriClass *klass, guint index);
