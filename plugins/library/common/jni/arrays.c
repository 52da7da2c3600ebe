/* JNI's access to arrays. Elements are copied, except in a critical section, which holds off
 * collection instead. */
#include "jni/functions.h"

#define OUT_OF_BOUNDS "java/lang/ArrayIndexOutOfBoundsException"

static jsize
get_array_length (JNIEnv *env, jarray array)
{
  PETRI_ENTER (thread);
  return petri_array_get_length (petri_jni_get_ref (thread, array));
}

static jobjectArray
new_object_array (JNIEnv *env, jsize length, jclass component, jobject initial)
{
  PETRI_ENTER (thread);
  PetriClass *klass = petri_class_get_array_class (thread, petri_jni_get_class (thread, component));
  PetriRef array = klass != NULL ? petri_heap_new_array (thread, klass, length) : PETRI_NULL;

  for (jsize i = 0; array != PETRI_NULL && initial != NULL && i < length; i++)
    petri_array_store (thread, array, i, petri_jni_get_ref (thread, initial));
  return petri_jni_new_local (thread, array);
}

static gboolean
check_index (PetriThread *thread, PetriRef array, jsize index)
{
  jsize length = petri_array_get_length (array);

  return petri_jni_is_in_range (index, 1, length)
         || petri_throw (thread, OUT_OF_BOUNDS, "Index %d out of bounds for length %d", index,
                         length);
}

static jobject
get_object_array_element (JNIEnv *env, jobjectArray object, jsize index)
{
  PETRI_ENTER (thread);
  PetriRef array = petri_jni_get_ref (thread, object);

  if (!check_index (thread, array, index))
    return NULL;
  return petri_jni_new_local (thread, petri_array_load (thread, array, index));
}

static void
set_object_array_element (JNIEnv *env, jobjectArray object, jsize index, jobject element)
{
  PETRI_ENTER (thread);
  PetriRef array = petri_jni_get_ref (thread, object);
  PetriRef value = petri_jni_get_ref (thread, element);
  PetriClass *component = petri_ref_get_class (array)->component;

  if (!check_index (thread, array, index))
    return;
  if (value == PETRI_NULL || petri_class_is_subtype (petri_ref_get_class (value), component))
    {
      petri_array_store (thread, array, index, value);
      return;
    }

  g_autofree char *given = petri_class_dup_java_name (petri_ref_get_class (value));
  g_autofree char *wanted = petri_class_dup_type_name (component);
  petri_throw (thread, "java/lang/ArrayStoreException", "type mismatch: can not store %s to %s[%d]",
               given, wanted, index);
}

static jarray
new_array (PetriType type, jsize length)
{
  PETRI_ENTER (thread);
  return petri_jni_new_local (thread, petri_new_primitive_array (thread, type, length));
}

/* NULL when it is empty or out of bounds. */
static char *
find_region (PetriThread *thread, jarray object, jsize start, jsize count, gsize element_size)
{
  PetriRef array = petri_jni_get_ref (thread, object);
  jsize length = petri_array_get_length (array);

  if (count < 0)
    petri_throw (thread, OUT_OF_BOUNDS, "Length %d is negative", count);
  else if (!petri_jni_is_in_range (start, count, length))
    petri_throw (thread, OUT_OF_BOUNDS, "Array region %d..%ld out of bounds for length %d", start,
                 (long) start + count, length);
  else if (count > 0)
    return (char *) petri_array_get_elements (array) + start * element_size;
  return NULL;
}

static void
get_region (jarray array, jsize start, jsize count, gpointer buffer, gsize element_size)
{
  PETRI_ENTER (thread);
  const char *region = find_region (thread, array, start, count, element_size);

  if (region != NULL)
    memcpy (buffer, region, count * element_size);
}

static void
set_region (jarray array, jsize start, jsize count, gconstpointer buffer, gsize element_size)
{
  PETRI_ENTER (thread);
  char *region = find_region (thread, array, start, count, element_size);

  if (region != NULL)
    memcpy (region, buffer, count * element_size);
}

static gpointer
get_elements (JNIEnv *env, jarray array, jboolean *is_copy, gsize element_size)
{
  jsize length = get_array_length (env, array);
  gpointer copy = petri_jni_allocate_copy (length * element_size, is_copy);

  if (copy != NULL)
    get_region (array, 0, length, copy, element_size);
  return copy;
}

static void
release_elements (JNIEnv *env, jarray array, gpointer copy, jint mode, gsize element_size)
{
  if (mode != JNI_ABORT)
    set_region (array, 0, get_array_length (env, array), copy, element_size);
  if (mode != JNI_COMMIT)
    g_free (copy);
}

gpointer
petri_jni_allocate_copy (gsize size, jboolean *is_copy)
{
  gpointer copy = g_try_malloc (size + 1);

  if (is_copy != NULL)
    *is_copy = JNI_TRUE;
  if (copy == NULL)
    {
      PETRI_ENTER (thread);
      petri_throw (thread, "java/lang/OutOfMemoryError", "no native memory for a copy of %zu bytes",
                   size);
    }
  return copy;
}

static void *
get_critical (JNIEnv *env, jarray array, jboolean *is_copy)
{
  PETRI_ENTER (thread);
  if (is_copy != NULL)
    *is_copy = JNI_FALSE;
  petri_heap_enter_critical (thread);
  return petri_array_get_elements (petri_jni_get_ref (thread, array));
}

static void
release_critical (JNIEnv *env, jarray array, void *elements, jint mode)
{
  PETRI_ENTER (thread);
  petri_heap_leave_critical (thread);
}

#define DEFINE_ARRAY_FUNCTIONS(Name, type, tag, member)                                        \
  static jarray New##Name##Array (JNIEnv *env, jsize length)                                   \
  {                                                                                            \
    return new_array (tag, length);                                                            \
  }                                                                                            \
  static void Get##Name##ArrayRegion (JNIEnv *env, jarray array, jsize start, jsize count,     \
                                      type buffer[])                                           \
  {                                                                                            \
    get_region (array, start, count, buffer, sizeof (type));                                   \
  }                                                                                            \
  static void Set##Name##ArrayRegion (JNIEnv *env, jarray array, jsize start, jsize count,     \
                                      const type buffer[])                                     \
  {                                                                                            \
    set_region (array, start, count, buffer, sizeof (type));                                   \
  }                                                                                            \
  static type *Get##Name##ArrayElements (JNIEnv *env, jarray array, jboolean *is_copy)         \
  {                                                                                            \
    return get_elements (env, array, is_copy, sizeof (type));                                  \
  }                                                                                            \
  static void Release##Name##ArrayElements (JNIEnv *env, jarray array, type copy[], jint mode) \
  {                                                                                            \
    release_elements (env, array, copy, mode, sizeof (type));                                  \
  }

PETRI_JNI_FOR_PRIMITIVES (DEFINE_ARRAY_FUNCTIONS)

#define ADD_ARRAY_FUNCTIONS(Name, ...)                        \
  table->New##Name##Array = New##Name##Array;                 \
  table->Get##Name##ArrayRegion = Get##Name##ArrayRegion;     \
  table->Set##Name##ArrayRegion = Set##Name##ArrayRegion;     \
  table->Get##Name##ArrayElements = Get##Name##ArrayElements; \
  table->Release##Name##ArrayElements = Release##Name##ArrayElements;

void
petri_jni_add_arrays (PetriJniTable *table)
{
  table->GetArrayLength = get_array_length;
  table->NewObjectArray = new_object_array;
  table->GetObjectArrayElement = get_object_array_element;
  table->SetObjectArrayElement = set_object_array_element;
  table->GetPrimitiveArrayCritical = get_critical;
  table->ReleasePrimitiveArrayCritical = release_critical;
  PETRI_JNI_FOR_PRIMITIVES (ADD_ARRAY_FUNCTIONS)
}
