/* A class's constant pool: its symbolic contents, and their lazy resolution. A failed resolution
 * fails the same way ever after. */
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

/* Symbolic contents. None of these reaches a safepoint. */

guint petri_pool_get_count (PetriClass *klass);

/* PETRI_CONSTANT_UNUSABLE for an index out of range. */
PetriConstantTag petri_pool_get_tag (PetriClass *klass, guint index);

/* The text of a Utf8, Class, String or MethodType entry, as a symbol. */
const char *petri_pool_get_text (PetriClass *klass, guint index);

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

typedef struct
{
  guint16 method_handle_index;
  guint16 argument_count;
  const guint8 *arguments; /* big-endian 16-bit indices */
} PetriBootstrapMethod;

PetriBootstrapMethod petri_pool_get_bootstrap_method (PetriClass *klass, guint number);

/* Resolution, with the checks that @opcode calls for. It initialises no class. */

typedef enum
{
  PETRI_CALL_STATIC,    /* initialise method->owner first */
  PETRI_CALL_DIRECT,    /* check the receiver for null; there is nothing to select */
  PETRI_CALL_VIRTUAL,   /* the receiver's vtable[method->table_index] */
  PETRI_CALL_INTERFACE, /* petri_class_select_method () */
} PetriCallKind;

typedef struct
{
  PetriCallKind kind;
  PetriMethod *method;

  /* The class that the instruction names. For invokeinterface the receiver must be a subtype of
   * it, whatever the kind. So it must for an invokespecial in an interface, unless that calls a
   * constructor, and then this is that interface. */
  PetriClass *named_class;

  /* If not NULL, the reference in this slot is passed as an extra last argument. invokedynamic and
   * calls of MethodHandle.invoke and its kin are static calls, usually with an appendix. */
  const PetriRef *appendix;
} PetriCall;

PetriClass *petri_resolve_class (PetriThread *thread, PetriClass *klass, guint index);
PetriField *petri_resolve_field (PetriThread *thread, PetriMethod *user, guint index,
                                 guint8 opcode);

/* The invoke instruction at @bci, invokedynamic included. The result lives as long as the class. */
const PetriCall *petri_resolve_call (PetriThread *thread, PetriMethod *caller, guint bci);

/* A String, Class, MethodType, MethodHandle or Dynamic entry, as a root slot that lives as long as
 * the class. A dynamic constant may be null, and a primitive one is boxed. */
const PetriRef *petri_resolve_constant (PetriThread *thread, PetriClass *klass, guint index);

/* For compilers: the result if resolution has already succeeded, and otherwise NULL. No safepoint.
 */
PetriClass *petri_peek_class (PetriClass *klass, guint index);
PetriField *petri_peek_field (PetriMethod *user, guint index, guint8 opcode);
const PetriCall *petri_peek_call (PetriMethod *caller, guint bci);
const PetriRef *petri_peek_constant (PetriClass *klass, guint index);

/* For method handles and JNI: resolution of a member of @named_class on behalf of @user, with
 * access checks and loader constraints unless @user is NULL. @opcode is the instruction to mimic.
 */
PetriField *petri_link_field (PetriThread *thread, PetriClass *user, PetriClass *named_class,
                              const char *name, const char *descriptor, guint8 opcode);
gboolean petri_link_call (PetriThread *thread, PetriClass *user, PetriClass *named_class,
                          const char *name, const char *descriptor, guint8 opcode, PetriCall *call);

/* The one method for this linker and descriptor. No safepoint. */
PetriMethod *petri_get_linker_method (PetriClass *method_handle_class, PetriLinker linker,
                                      const char *descriptor);
