/* Resolution (JVMS 5.4.3): from a name in an instruction or a constant pool to what it stands for,
 * with the checks that the opcode calls for. It initialises no class. A class or a constant that
 * fails to resolve fails the same way ever after. Link with the helper "resolution". */
#pragma once

#include <petri/bytecode.h>
#include <petri/constant-pool.h>

#define PETRI_FIRST_VERSION_WITH_STRICT_FINALS 53 /* only initialisers may set them */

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

/* NULL only if the VM runs out of something. */
PetriClass *petri_class_get_nest_host (PetriThread *thread, PetriClass *self);

/* The declaration, if @name is a signature-polymorphic method's in @klass (JVMS 2.9.3). */
PetriMethod *petri_find_polymorphic_method (PetriClass *klass, const char *name);

typedef struct
{
  guint16 method_handle_index;
  guint16 argument_count;
  const guint8 *arguments; /* big-endian 16-bit indices */
} PetriBootstrapMethod;

PetriBootstrapMethod petri_pool_get_bootstrap_method (PetriClass *klass, guint number);
