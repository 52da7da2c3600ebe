/* java.lang.invoke.MemberName: the library's name for a method or a field, which the VM resolves.
 */
#pragma once

#include "reflection/reflection.h"

/* The kinds of method handle, as in the JVM specification. */
typedef enum
{
  PETRI_REF_GET_FIELD = 1,
  PETRI_REF_GET_STATIC,
  PETRI_REF_PUT_FIELD,
  PETRI_REF_PUT_STATIC,
  PETRI_REF_INVOKE_VIRTUAL,
  PETRI_REF_INVOKE_STATIC,
  PETRI_REF_INVOKE_SPECIAL,
  PETRI_REF_NEW_INVOKE_SPECIAL,
  PETRI_REF_INVOKE_INTERFACE,
} PetriReferenceKind;

/* The injected field with the PetriMethod or PetriField. The "clazz" field keeps that loaded. */
extern PetriKnownField petri_member_name_target;

static inline PetriMethod *
petri_member_name_get_method (PetriRef self)
{
  return PETRI_FIELD (PetriMethod *, self, &petri_member_name_target);
}

/* Makes @self stand for @method, called with dispatch where that is possible. No safepoint. */
void petri_member_name_set_method (PetriThread *thread, PetriRef self, PetriMethod *method);

/* Throws what resolving the member of a MethodHandle constant throws. It loads none of the classes
 * in the member's type, whose errors come second (JVMS 5.4.3.5). */
gboolean petri_member_check_reference (PetriThread *thread, PetriClass *user,
                                       PetriClass *named_class, PetriMemberReference member);

/* NULL unless @name is a linker's. No safepoint. */
PetriMethod *petri_find_linker_method (PetriClass *owner, const char *name, const char *descriptor);
