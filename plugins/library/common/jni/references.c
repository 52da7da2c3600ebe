/* JNI's local, global and weak references. Local ones are handles. */
#include "jni/functions.h"

void
petri_jni_pop_frame (PetriThread *thread)
{
  PetriLocalFrame *frame = petri_jni_state.frame;

  thread->handle_top = frame->floor;
  petri_jni_state.frame = frame->parent;
  if (frame->is_pushed)
    g_free (frame);
}

static void
push_frame (PetriThread *thread)
{
  PetriLocalFrame *frame = g_new (PetriLocalFrame, 1);

  petri_jni_open_frame (thread, frame, petri_jni_get_native_method ());
  frame->is_pushed = TRUE;
}

void
petri_jni_attach_frames (PetriThread *thread)
{
  push_frame (thread);
}

void
petri_jni_detach_frames (PetriThread *thread)
{
  while (petri_jni_state.frame != NULL)
    petri_jni_pop_frame (thread);
}

jobject
petri_jni_new_local (PetriThread *thread, PetriRef ref)
{
  PetriLocalFrame *frame = petri_jni_state.frame;

  if (ref == PETRI_NULL)
    return NULL;
  if (G_LIKELY (frame == NULL || frame->hole_count == 0))
    return (jobject) petri_handle_new (thread, ref);

  while (*frame->hole != PETRI_NULL)
    frame->hole++;
  frame->hole_count--;
  *frame->hole = ref;
  return (jobject) frame->hole;
}

/* An argument's slot is the engine's, and is left alone. */
static void
delete_local_ref (JNIEnv *env, jobject object)
{
  PETRI_ENTER (thread);
  PetriLocalFrame *frame = petri_jni_state.frame;
  PetriRef *slot = (PetriRef *) object;

  if (slot < thread->handle_base || slot >= thread->handle_top || *slot == PETRI_NULL)
    return;
  *slot = PETRI_NULL;
  if (frame != NULL && slot >= frame->floor)
    frame->hole = frame->hole_count++ == 0 ? slot : MIN (frame->hole, slot);
}

static jobject
new_local_ref (JNIEnv *env, jobject object)
{
  PETRI_ENTER (thread);
  return petri_jni_new_local (thread, petri_jni_get_ref (thread, object));
}

static jint
ensure_local_capacity (JNIEnv *env, jint capacity)
{
  PETRI_ENTER (thread);
  if (capacity < 0)
    return JNI_ERR;
  if (petri_thread_ensure_handles (thread, (gsize) capacity))
    return JNI_OK;
  petri_throw (thread, "java/lang/OutOfMemoryError", "no room for %d more local references",
               capacity);
  return JNI_ENOMEM;
}

static jint
push_local_frame (JNIEnv *env, jint capacity)
{
  jint result = ensure_local_capacity (env, capacity);

  if (result == JNI_OK)
    push_frame (petri_current_thread);
  return result;
}

static jobject
pop_local_frame (JNIEnv *env, jobject result)
{
  PETRI_ENTER (thread);
  PetriRef ref = petri_jni_get_ref (thread, result);

  if (petri_jni_state.frame->is_pushed && petri_jni_state.frame->parent != NULL)
    petri_jni_pop_frame (thread);
  return petri_jni_new_local (thread, ref);
}

static jobject
new_root (jobject object, PetriTableKind kind, gsize tag)
{
  PETRI_ENTER (thread);
  PetriRef ref = petri_jni_get_ref (thread, object);

  return ref != PETRI_NULL ? (jobject) ((char *) petri_root_new (kind, ref) + tag) : NULL;
}

static jobject
new_global_ref (JNIEnv *env, jobject object)
{
  return new_root (object, PETRI_TABLE_NATIVE, PETRI_JNI_GLOBAL_TAG);
}

static jweak
new_weak_global_ref (JNIEnv *env, jobject object)
{
  return new_root (object, PETRI_TABLE_WEAK, PETRI_JNI_WEAK_TAG);
}

static PetriRef *
get_slot (jobject object)
{
  return (PetriRef *) ((guintptr) object & ~PETRI_JNI_TAGS);
}

static void
delete_root (JNIEnv *env, jobject object)
{
  PETRI_ENTER (thread);
  if (object != NULL)
    petri_root_free (get_slot (object));
}

/* Comparing does not keep a weak reference's object alive. */
static PetriRef
peek (PetriThread *thread, jobject object)
{
  if (((guintptr) object & PETRI_JNI_TAGS) && petri_heap.collector->before_root_store != NULL)
    return petri_access_read (PETRI_ACCESS_WEAK_COMPARE, &petri_heap.barriers, &thread->mutator,
                              NULL, get_slot (object));
  return object != NULL ? *get_slot (object) : PETRI_NULL;
}

static jboolean
is_same_object (JNIEnv *env, jobject first, jobject second)
{
  PETRI_ENTER (thread);
  return peek (thread, first) == peek (thread, second);
}

static jobjectRefType
get_object_ref_type (JNIEnv *env, jobject object)
{
  PETRI_ENTER (thread);
  if (object == NULL)
    return JNIInvalidRefType;
  if ((guintptr) object & PETRI_JNI_WEAK_TAG)
    return JNIWeakGlobalRefType;
  return (guintptr) object & PETRI_JNI_GLOBAL_TAG ? JNIGlobalRefType : JNILocalRefType;
}

void
petri_jni_add_references (PetriJniTable *table)
{
  table->NewLocalRef = new_local_ref;
  table->DeleteLocalRef = delete_local_ref;
  table->EnsureLocalCapacity = ensure_local_capacity;
  table->PushLocalFrame = push_local_frame;
  table->PopLocalFrame = pop_local_frame;
  table->NewGlobalRef = new_global_ref;
  table->DeleteGlobalRef = delete_root;
  table->NewWeakGlobalRef = new_weak_global_ref;
  table->DeleteWeakGlobalRef = delete_root;
  table->IsSameObject = is_same_object;
  table->GetObjectRefType = get_object_ref_type;
}
