/* The calls from the VM into the library whose parameters differ in later versions. */
#include "common.h"

gpointer
petri_jdk_find_native (PetriThread *thread, const PetriMethod *method, const char *name)
{
  static PetriKnownMethod find = { "java/lang/ClassLoader", "findNative",
                                   "(Ljava/lang/ClassLoader;Ljava/lang/String;)J" };
  PetriRef text = petri_string_new (thread, name);

  if (text == PETRI_NULL)
    return NULL;

  PetriRef loader = petri_loader_get_object (method->owner->loader);
  return GSIZE_TO_POINTER (
      petri_call_known (thread, &find, PETRI_ARGUMENTS ({ .ref = loader }, { .ref = text })).j);
}
