/* Work on objects that JNI and the natives share. */
#include "objects.h"
#include "common.h"

void
petri_throw_naming_class (PetriThread *thread, const char *exception, const PetriClass *klass)
{
  g_autofree char *name = petri_class_dup_java_name (klass);

  petri_throw (thread, exception, "%s", name);
}

PetriRef
petri_object_allocate (PetriThread *thread, PetriClass *klass)
{
  if (klass == petri_base_classes.class)
    petri_throw_naming_class (thread, "java/lang/IllegalAccessException", klass);
  else if (klass->instance_size == 0 || klass->access & (PETRI_ACC_ABSTRACT | PETRI_ACC_INTERFACE))
    petri_throw_naming_class (thread, "java/lang/InstantiationException", klass);
  else if (petri_class_is_initialised (klass) || petri_class_initialise (thread, klass, "new"))
    return petri_heap_new_instance (thread, klass);
  return PETRI_NULL;
}

gboolean
petri_object_throw_not_owner (PetriThread *thread)
{
  return petri_throw (thread, "java/lang/IllegalMonitorStateException",
                      "current thread is not owner");
}
