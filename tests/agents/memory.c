/* The natives of Memory.java: tags, walks of the heap, and the events of allocation and collection.
 * What they print names objects by their tags. */
#include "asking.h"

static long freed_sum, pause_starts, pause_ends, samples, sampled_bytes, made_by_vm;
static jint exhaustion;

JNIEXPORT jlong
Java_Memory_tag (JNIEnv *jni, jclass unused, jobject object, jlong tag)
{
  jlong old = -1;

  ASK (GetTag, object, &old);
  if (tag >= 0)
    ASK (SetTag, object, tag);
  return old;
}

JNIEXPORT jobject
Java_Memory_find (JNIEnv *jni, jclass unused, jlong tag)
{
  jobject *objects;
  jint count = 0;

  return ASK (GetObjectsWithTags, 1, &tag, &count, &objects, NULL) && count == 1 ? *objects : NULL;
}

/* The indices of constants depend on which a VM has resolved. */
static jint
on_reference (jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
              jlong referrer_class_tag, jlong size, jlong *tag, jlong *referrer_tag, jint length,
              void *data)
{
  if (kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL)
    SAY ("local %ld of thread %ld, depth %d slot %d\n", *tag, info->stack_local.thread_tag,
         info->stack_local.depth, info->stack_local.slot);
  else if (referrer_tag == NULL && *tag < 100)
    SAY ("root %ld, kind %d\n", *tag, kind);
  else if (referrer_tag != NULL && *referrer_tag != 0 && kind != JVMTI_HEAP_REFERENCE_CONSTANT_POOL)
    SAY ("%ld of %ld -> %ld of %ld, kind %d index %d length %d\n", *referrer_tag,
         referrer_class_tag, *tag, class_tag, kind, info != NULL ? info->field.index : -1, length);
  return JVMTI_VISIT_OBJECTS;
}

static jint
on_object (jlong class_tag, jlong size, jlong *tag, jint length, void *data)
{
  SAY ("object %ld of %ld, length %d\n", *tag, class_tag, length);
  return 0;
}

static jint
on_field (jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
          jlong *tag, jvalue value, jvmtiPrimitiveType type, void *data)
{
  if (*tag != 3 && *tag != 9)
    SAY ("field of %ld, kind %d index %d: %c %ld\n", *tag, kind, info->field.index, type,
         type == 'J' ? value.j : value.i);
  return 0;
}

static jint
on_array (jlong class_tag, jlong size, jlong *tag, jint count, jvmtiPrimitiveType type,
          const void *elements, void *data)
{
  SAY ("array %ld: %d of %c, ending %d\n", *tag, count, type, ((jshort *) elements)[count - 1]);
  return 0;
}

static jint
on_string (jlong class_tag, jlong size, jlong *tag, const jchar *chars, jint count, void *data)
{
  SAY ("string %ld: %d chars, ending %x\n", *tag, count, chars[count - 1]);
  return 0;
}

static jvmtiIterationControl
on_old_reference (jvmtiObjectReferenceKind kind, jlong class_tag, jlong size, jlong *tag,
                  jlong referrer_tag, jint index, void *data)
{
  if (*tag == 0 || kind == JVMTI_REFERENCE_CONSTANT_POOL)
    return JVMTI_ITERATION_IGNORE;
  SAY ("old %ld -> %ld, kind %d index %d\n", referrer_tag, *tag, kind, index);
  return JVMTI_ITERATION_CONTINUE;
}

static jvmtiIterationControl
on_old_object (jlong class_tag, jlong size, jlong *tag, void *data)
{
  SAY ("instance %ld of %ld\n", *tag, class_tag);
  return JVMTI_ITERATION_CONTINUE;
}

JNIEXPORT void
Java_Memory_walk (JNIEnv *jni, jclass unused, jclass base)
{
  jvmtiHeapCallbacks callbacks = { on_object, on_reference, on_field, on_array, on_string };
  jobject local = Java_Memory_find (jni, NULL, 1);
  jobject global = (*jni)->NewGlobalRef (jni, local);

  (*jni)->DeleteLocalRef (jni, local);
  ASK (FollowReferences, JVMTI_HEAP_FILTER_UNTAGGED, NULL, NULL, &callbacks, NULL);
  ASK (IterateThroughHeap, JVMTI_HEAP_FILTER_UNTAGGED, NULL, &callbacks, NULL);
  ASK (IterateThroughHeap, 0, base, &callbacks, NULL);
  ASK (IterateOverInstancesOfClass, base, JVMTI_HEAP_OBJECT_EITHER, on_old_object, NULL);
  ASK (IterateOverObjectsReachableFromObject, global, on_old_reference, NULL);
  (*jni)->DeleteGlobalRef (jni, global);
}

static jint
count_object (jlong class_tag, jlong size, jlong *tag, jint length, void *count)
{
  ++*(jint *) count;
  ++*tag;
  return 0;
}

static jint
count_reference (jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                 jlong referrer_class_tag, jlong size, jlong *tag, jlong *referrer_tag, jint length,
                 void *count)
{
  if (kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT)
    count_object (class_tag, size, tag, length, count);
  return JVMTI_VISIT_OBJECTS;
}

/* Adds one to the tag of each instance that the walk meets. */
JNIEXPORT jint
Java_Memory_count (JNIEnv *jni, jclass unused, jclass klass, jboolean follows)
{
  jvmtiHeapCallbacks callbacks = { count_object, count_reference };
  jint count = 0;

  if (follows)
    ASK (FollowReferences, 0, klass, NULL, &callbacks, &count);
  else
    ASK (IterateThroughHeap, 0, klass, &callbacks, &count);
  return count;
}

static jint
note_reference (jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                jlong referrer_class_tag, jlong size, jlong *tag, jlong *referrer_tag, jint length,
                void *kinds)
{
  *(jint *) kinds |= 1 << kind;
  return JVMTI_VISIT_OBJECTS;
}

/* A bit for each kind of reference that leads to an instance. */
JNIEXPORT jint
Java_Memory_findHolders (JNIEnv *jni, jclass unused, jclass klass)
{
  jvmtiHeapCallbacks callbacks = { .heap_reference_callback = note_reference };
  jint kinds = 0;

  if (klass != NULL)
    ASK (FollowReferences, 0, klass, NULL, &callbacks, &kinds);
  return kinds;
}

static void
on_free (jvmtiEnv *env, jlong tag)
{
  __atomic_add_fetch (&freed_sum, tag, __ATOMIC_RELAXED);
}

static void
on_pause_start (jvmtiEnv *env)
{
  pause_starts++;
}

static void
on_pause_end (jvmtiEnv *env)
{
  pause_ends++;
}

static void
on_exhaustion (jvmtiEnv *env, JNIEnv *jni, jint flags, const void *reserved, const char *message)
{
  exhaustion |= flags;
}

static void
on_sample (jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object, jclass klass, jlong size)
{
  if (strcmp (name_class (klass), "[J") != 0)
    return;
  /* What the agent allocates and collects must not harm the program's new object. */
  (*jni)->NewByteArray (jni, 100);
  if (++samples % 500 == 0)
    ASK (ForceGarbageCollection);
  sampled_bytes += size;
}

static void
on_vm_object (jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object, jclass klass, jlong size)
{
  made_by_vm += strcmp (name_class (klass), "[LMemory$Item;") == 0;
}

JNIEXPORT void
Java_Memory_sample (JNIEnv *jni, jclass unused, jint interval)
{
  samples = sampled_bytes = 0;
  ASK (SetHeapSamplingInterval, interval);
  ASK (SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, NULL);
}

JNIEXPORT void
Java_Memory_collect (JNIEnv *jni, jclass unused)
{
  ASK (ForceGarbageCollection);
  ASK (SetEventNotificationMode, JVMTI_DISABLE, JVMTI_EVENT_OBJECT_FREE, NULL);
  ASK (SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_OBJECT_FREE, NULL);
}

JNIEXPORT jlong
Java_Memory_read (JNIEnv *jni, jclass unused, jint number)
{
  return (long[]){ freed_sum,     pause_starts, pause_ends, samples,
                   sampled_bytes, made_by_vm,   exhaustion }[number];
}

JNIEXPORT jint
Agent_OnLoad (JavaVM *vm, char *options, void *reserved)
{
  jvmtiEventCallbacks callbacks = { .ObjectFree = on_free,
                                    .GarbageCollectionStart = on_pause_start,
                                    .GarbageCollectionFinish = on_pause_end,
                                    .ResourceExhausted = on_exhaustion,
                                    .SampledObjectAlloc = on_sample,
                                    .VMObjectAlloc = on_vm_object };
  jvmtiCapabilities wanted = { .can_tag_objects = 1,
                               .can_generate_object_free_events = 1,
                               .can_generate_garbage_collection_events = 1,
                               .can_generate_resource_exhaustion_heap_events = 1,
                               .can_generate_sampled_object_alloc_events = 1,
                               .can_generate_vm_object_alloc_events = 1 };

  (*vm)->GetEnv (vm, (void **) &own, JVMTI_VERSION_11);
  ASK (AddCapabilities, &wanted);
  ASK (SetEventCallbacks, &callbacks, sizeof callbacks);
  for (jvmtiEvent event = JVMTI_EVENT_RESOURCE_EXHAUSTED; event <= JVMTI_EVENT_VM_OBJECT_ALLOC;
       event++)
    ASK (SetEventNotificationMode, JVMTI_ENABLE, event, NULL);
  return JNI_OK;
}
