/* The parts of the JNI function table. A jmethodID is a PetriMethod, and a jfieldID a PetriField.
 */
#pragma once

#include "common.h"
#include "entry.h"

typedef struct JNINativeInterface_ PetriJniTable;

/* The newest functions are set by number, since Petri may be compiled with an older jni.h. */
enum
{
  PETRI_JNI_IS_VIRTUAL_THREAD = 234,
  PETRI_JNI_GET_UTF_LENGTH_AS_LONG,
  PETRI_JNI_FUNCTION_COUNT,
};

typedef union
{
  PetriJniTable table;
  gpointer numbered[PETRI_JNI_FUNCTION_COUNT];
} PetriJniFunctions;

/* Each primitive type: its name in functions, its C type, its PetriType and its PetriValue member.
 */
#define PETRI_JNI_FOR_PRIMITIVES(apply)                                                    \
  apply (Boolean, jboolean, PETRI_TYPE_BOOLEAN, i) apply (Byte, jbyte, PETRI_TYPE_BYTE, i) \
      apply (Char, jchar, PETRI_TYPE_CHAR, i) apply (Short, jshort, PETRI_TYPE_SHORT, i)   \
          apply (Int, jint, PETRI_TYPE_INT, i) apply (Long, jlong, PETRI_TYPE_LONG, j)     \
              apply (Float, jfloat, PETRI_TYPE_FLOAT, f)                                   \
                  apply (Double, jdouble, PETRI_TYPE_DOUBLE, d)

void petri_jni_add_arrays (PetriJniTable *table);
void petri_jni_add_binding (PetriJniTable *table);
void petri_jni_add_calls (PetriJniTable *table);
void petri_jni_add_classes (PetriJniTable *table);
void petri_jni_add_fields (PetriJniTable *table);
void petri_jni_add_objects (PetriJniTable *table);
void petri_jni_add_references (PetriJniTable *table);
void petri_jni_add_strings (PetriJniTable *table);

/* Sets up and drops the frame of a thread that native code has attached. */
void petri_jni_attach_frames (PetriThread *thread);
void petri_jni_detach_frames (PetriThread *thread);

/* Widens what native code gives as a value of a narrow type, whose upper bits mean nothing. */
static inline PetriValue
petri_jni_widen (PetriValue value, PetriType type)
{
  return petri_load_primitive (&value, type);
}

/* Whether @count items from @start lie within @length. */
static inline gboolean
petri_jni_is_in_range (jsize start, jsize count, jsize length)
{
  return start >= 0 && count >= 0 && start <= length - count;
}

/* Memory for a copy that native code will hand back, to be freed with g_free (); NULL, with
 * OutOfMemoryError pending, if there is none. The thread is safe. */
gpointer petri_jni_allocate_copy (gsize size, jboolean *is_copy);
