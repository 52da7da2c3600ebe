/* The calls from the VM into the library whose parameters differ in earlier versions. */
#include "common.h"

/* The library is told whose method it is, to check that its module may use native code. */
gpointer
petri_jdk_find_native (PetriThread *thread, const PetriMethod *method, const char *name)
{
  static PetriKnownMethod find = {
    "java/lang/ClassLoader", "findNative",
    "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J"
  };
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *symbol = petri_handle_new (thread, petri_string_new (thread, name));
  PetriRef java_name = *symbol != PETRI_NULL ? petri_string_new (thread, method->name) : PETRI_NULL;

  if (java_name == PETRI_NULL)
    return NULL;
  return GSIZE_TO_POINTER (
      petri_call_known (
          thread, &find,
          PETRI_ARGUMENTS (PETRI_REF (petri_loader_get_object (method->owner->loader)),
                           PETRI_REF (petri_class_get_mirror (method->owner)), PETRI_REF (*symbol),
                           PETRI_REF (java_name)))
          .j);
}
