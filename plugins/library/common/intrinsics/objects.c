/* Leaf functions for objects and threads. */
#include "leaves.h"

LEAF (get_class)
{
  const PetriObject *object = petri_ref_get_object (arguments[0].ref);

  return give (result, petri_class_objects[petri_object_get_class_id (object)]);
}

LEAF (get_identity_hash)
{
  PetriRef ref = arguments[0].ref;

  return give (result, ref == PETRI_NULL ? 0 : petri_heap_get_identity_hash (thread, ref));
}

LEAF (get_current_thread)
{
  return give (result, thread->object);
}

const PetriLeafMethod petri_object_leaves[] = {
  { "getClass", "()Ljava/lang/Class;", get_class },
  { "hashCode", "()I", get_identity_hash, TRUE },
  { 0 },
};

const PetriLeafMethod petri_system_leaves[] = {
  { "identityHashCode", "(Ljava/lang/Object;)I", get_identity_hash, TRUE },
  { 0 },
};

const PetriLeafMethod petri_thread_leaves[] = {
  { "currentThread", "()Ljava/lang/Thread;", get_current_thread },
  { 0 },
};
