/* The calls from the VM into the library whose parameters differ in other versions. */
#include "common.h"

#define NATIVES "java/lang/invoke/MethodHandleNatives"
#define OBJECT "Ljava/lang/Object;"

/* The two take the same parameters, but for the call site's last. */
PetriRef
petri_jdk_run_bootstrap (PetriThread *thread, PetriBootstrap bootstrap)
{
  static PetriKnownMethod link_call_site = { NATIVES, "linkCallSite",
                                             "(" OBJECT "I" OBJECT OBJECT OBJECT OBJECT "[" OBJECT
                                             ")Ljava/lang/invoke/MemberName;" };
  static PetriKnownMethod link_constant = { NATIVES, "linkDynamicConstant",
                                            "(" OBJECT "I" OBJECT OBJECT OBJECT OBJECT ")" OBJECT };
  gboolean is_call_site = bootstrap.appendix_box != NULL;
  const PetriValue arguments[] = {
    PETRI_REF (petri_class_get_mirror (bootstrap.caller)),
    PETRI_INT (bootstrap.index),
    PETRI_REF (*bootstrap.method_handle),
    PETRI_REF (*bootstrap.name),
    PETRI_REF (*bootstrap.type),
    PETRI_REF (*bootstrap.static_arguments),
    PETRI_REF (is_call_site ? *bootstrap.appendix_box : PETRI_NULL),
  };

  return petri_call_known (thread, is_call_site ? &link_call_site : &link_constant, arguments).ref;
}

PetriRef
petri_jdk_new_direct_buffer (PetriThread *thread, gpointer address, gint64 capacity)
{
  static PetriKnownMethod constructor = { "java/nio/DirectByteBuffer", "<init>", "(JI)V" };

  if (capacity > G_MAXINT32)
    return PETRI_THROW ("java/lang/IllegalArgumentException", "capacity > Integer.MAX_VALUE").ref;
  return petri_construct (thread, &constructor,
                          PETRI_ARGUMENTS (PETRI_LONG (address), {}, PETRI_INT (capacity)));
}
