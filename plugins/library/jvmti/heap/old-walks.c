/* The heap functions of JVMTI 1.0, as callbacks of the newer ones. */
#include "walk.h"

typedef struct
{
  jvmtiHeapObjectCallback object;
  jvmtiHeapRootCallback root;
  jvmtiStackReferenceCallback local;
  jvmtiObjectReferenceCallback reference;
  gpointer data;
} OldCallbacks;

static jint
translate (jvmtiIterationControl control)
{
  if (control == JVMTI_ITERATION_ABORT)
    return JVMTI_VISIT_ABORT;
  return control == JVMTI_ITERATION_CONTINUE ? JVMTI_VISIT_OBJECTS : 0;
}

static jint
pass_object (jlong class_tag, jlong size, jlong *tag, jint length, void *data)
{
  const OldCallbacks *old = data;

  return translate (old->object (class_tag, size, tag, old->data));
}

static jvmtiIterationControl
pass_root (const OldCallbacks *old, jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
           jlong class_tag, jlong size, jlong *tag)
{
  /* Both lists of roots have the same order. */
  jvmtiHeapRootKind old_kind =
      JVMTI_HEAP_ROOT_JNI_GLOBAL + (kind - JVMTI_HEAP_REFERENCE_JNI_GLOBAL);

  if (info == NULL)
    return old->root != NULL ? old->root (old_kind, class_tag, size, tag, old->data)
                             : JVMTI_ITERATION_CONTINUE;
  if (old->local == NULL)
    return JVMTI_ITERATION_CONTINUE;

  /* A JNI local's information is the start of a stack local's. */
  const jvmtiHeapReferenceInfoStackLocal *place = &info->stack_local;
  return old->local (old_kind, class_tag, size, tag, place->thread_tag, place->depth, place->method,
                     kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL ? place->slot : -1, old->data);
}

static jint
pass_reference (jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                jlong referrer_class_tag, jlong size, jlong *tag, jlong *referrer_tag, jint length,
                void *data)
{
  const OldCallbacks *old = data;

  if (referrer_tag == NULL)
    return translate (pass_root (old, kind, info, class_tag, size, tag))
           & ~(old->reference == NULL ? JVMTI_VISIT_OBJECTS : 0);
  return translate (old->reference (
      kind == JVMTI_HEAP_REFERENCE_SUPERCLASS ? JVMTI_REFERENCE_CLASS
                                              : (jvmtiObjectReferenceKind) kind,
      class_tag, size, tag, *referrer_tag, info != NULL ? info->field.index : -1, old->data));
}

static jvmtiError
iterate (jvmtiEnv *env, jclass mirror, jvmtiHeapObjectFilter filter,
         jvmtiHeapObjectCallback callback, const void *data)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_tag_objects);
  PETRI_JVMTI_REQUIRE (callback != NULL, NULL_POINTER);
  PETRI_JVMTI_REQUIRE (filter >= JVMTI_HEAP_OBJECT_TAGGED && filter <= JVMTI_HEAP_OBJECT_EITHER,
                       ILLEGAL_ARGUMENT);
  PetriWalk walk = {
    thread,
    self,
    { .heap_iteration_callback = pass_object },
    &(OldCallbacks){ .object = callback, .data = (gpointer) data },
    .heap_filter = (filter & JVMTI_HEAP_OBJECT_TAGGED ? 0 : JVMTI_HEAP_FILTER_TAGGED)
                   | (filter & JVMTI_HEAP_OBJECT_UNTAGGED ? 0 : JVMTI_HEAP_FILTER_UNTAGGED),
    .includes_subclasses = TRUE,
  };

  PETRI_JVMTI_TRY (petri_walk_set_class (&walk, mirror));
  petri_walk_iterate (&walk);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
iterate_over_heap (jvmtiEnv *env, jvmtiHeapObjectFilter filter, jvmtiHeapObjectCallback callback,
                   const void *data)
{
  return iterate (env, NULL, filter, callback, data);
}

static jvmtiError
iterate_over_instances_of_class (jvmtiEnv *env, jclass mirror, jvmtiHeapObjectFilter filter,
                                 jvmtiHeapObjectCallback callback, const void *data)
{
  PETRI_JVMTI_REQUIRE (mirror != NULL, INVALID_CLASS);
  return iterate (env, mirror, filter, callback, data);
}

static jvmtiError
follow (jvmtiEnv *env, jobject start, OldCallbacks callbacks)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_tag_objects);
  petri_walk_follow (
      &(PetriWalk){ thread, self, { .heap_reference_callback = pass_reference }, &callbacks },
      start);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
iterate_over_reachable_objects (jvmtiEnv *env, jvmtiHeapRootCallback root,
                                jvmtiStackReferenceCallback local,
                                jvmtiObjectReferenceCallback reference, const void *data)
{
  return follow (env, NULL, (OldCallbacks){ NULL, root, local, reference, (gpointer) data });
}

static jvmtiError
iterate_over_objects_reachable_from_object (jvmtiEnv *env, jobject start,
                                            jvmtiObjectReferenceCallback reference,
                                            const void *data)
{
  PETRI_JVMTI_REQUIRE (start != NULL, INVALID_OBJECT);
  PETRI_JVMTI_REQUIRE (reference != NULL, NULL_POINTER);
  return follow (env, start, (OldCallbacks){ .reference = reference, .data = (gpointer) data });
}

static void
start (PetriJvmtiTable *table)
{
  table->IterateOverHeap = iterate_over_heap;
  table->IterateOverInstancesOfClass = iterate_over_instances_of_class;
  table->IterateOverReachableObjects = iterate_over_reachable_objects;
  table->IterateOverObjectsReachableFromObject = iterate_over_objects_reachable_from_object;
}

const PetriJvmtiArea petri_jvmti_old_walks_area = { start };
