/* The numbers that an agent has put on objects. Nothing here reaches a safepoint. */
#pragma once

#include "tool-interface.h"

/* 0 stands for no tag. */
jlong petri_tags_get (PetriThread *thread, PetriJvmtiEnv *env, PetriRef ref);
void petri_tags_set (PetriThread *thread, PetriJvmtiEnv *env, PetriRef ref, jlong tag);

typedef struct
{
  PetriRef ref;
  jlong tag;
} PetriTagged;

/* The PetriTagged objects that have not been freed, and have one of @count @tags, or any tag if
 * @tags is NULL. They will survive the collection that is under way. */
GArray *petri_tags_list (PetriThread *thread, PetriJvmtiEnv *env, const jlong *tags, gsize count);

/* The jlong tags of the objects that have been freed since the last call, while @env listened. */
GArray *petri_tags_take_freed (PetriJvmtiEnv *env);

/* In bytes. A class's statics count as part of its mirror. */
jlong petri_jvmti_get_object_size (PetriRef ref);

/* The class that @ref is the mirror of; NULL for any other object, or a mirror not yet filled in.
 */
static inline PetriClass *
petri_jvmti_find_mirrored (PetriRef ref)
{
  return petri_ref_get_class (ref) == petri_base_classes.class ? petri_class_from_mirror (ref)
                                                               : NULL;
}
