/* What engines and resolution need from the class library. It may change with core. */
#pragma once

#include <petri/resolution.h>
#include <petri/vm.h>

/* Where an engine finds a method handle's target. Valid once MethodHandle is initialised. */
typedef struct
{
  guint32 form_offset;    /* in a method handle: its form */
  guint32 vmentry_offset; /* in a form: the member that is its code */
  guint32 target_offset;  /* in a member: its PetriMethod pointer, resolved but not selected */
} PetriMethodHandleLayout;

struct PetriLinkingHooks
{
  const PetriMethodHandleLayout *layout;

  /* The InvokeDynamic entry at @index, for one instruction. */
  gboolean (*link_call_site) (PetriThread *thread, PetriClass *caller, guint index,
                              PetriCall *call);

  /* Completes the @call of a signature-polymorphic method. @caller is NULL for native code. */
  gboolean (*link_polymorphic) (PetriThread *thread, PetriClass *caller, const char *descriptor,
                                PetriCall *call);

  /* A MethodType, MethodHandle or Dynamic entry, into the handle @result. */
  gboolean (*link_constant) (PetriThread *thread, PetriClass *caller, guint index,
                             PetriRef *result);

  /* Stores a native method's body in the method, or throws UnsatisfiedLinkError. */
  gboolean (*bind_native) (PetriThread *thread, PetriMethod *method);

  /* For the errors that resolution remembers. Detaching stops an error's stack trace from keeping
   * its classes loaded, and throws nothing. Repeating throws a copy, with the present stack. */
  void (*detach_error) (PetriThread *thread, PetriRef error);
  void (*repeat_error) (PetriThread *thread, PetriRef error);

  /* "java.lang.String is in module java.base of loader 'bootstrap'", to be freed. With @other,
   * which may be NULL, it describes both, as a ClassCastException does. No safepoint. */
  char *(*describe_origin) (PetriClass *klass, PetriClass *other);

  /* Engines call these around a method marked as watched. Neither reaches a safepoint. An exit by
   * exception has it pending; otherwise @result is the method's. */
  void (*method_entered) (PetriThread *thread, PetriMethod *method, const PetriValue *arguments);
  void (*method_left) (PetriThread *thread, PetriMethod *method, PetriValue result);
};
