/* Verification of old class files by the JDK's libverify, and the JVM_ functions through which that
 * library reads a class. It checks each constant's tag before it asks about the constant. */
#include "libverify.h"

#include "common.h"
#include "entry.h"
#include "jdk-folder.h"

#include <dlfcn.h>
#include <petri/reader.h>

#define MESSAGE_SIZE 1024
#define NOT_DECLARED_HERE (-1)

typedef enum
{
  RESULT_UNSAFE,
  RESULT_SAFE,
  RESULT_NO_MEMORY,
  RESULT_MALFORMED,
} Result;

typedef struct
{
  jint start;
  jint end;
  jint handler;
  jint class_index;
} HandlerEntry;

typedef jboolean (*VerifyFunc) (JNIEnv *env, jclass mirror, char *message, jint size, jint version);

static VerifyFunc
open_library (PetriThread *thread)
{
  static VerifyFunc function;

  if (g_atomic_pointer_get (&function) == NULL)
    {
      g_autofree char *home = petri_jdk_folder_dup ();
      g_autofree char *path = g_build_filename (home, "lib/libverify.so", NULL);
      void *library = dlopen (path, RTLD_NOW);
      if (library != NULL)
        g_atomic_pointer_set (&function, dlsym (library, "VerifyClassForMajorVersion"));
      if (function == NULL)
        petri_throw (thread, "java/lang/VerifyError", "Could not link verifier: %s", dlerror ());
    }
  return function;
}

/* libverify knows a class by its mirror, which a new version shares with its class. */
static __thread PetriClass *subject;

static PetriClass *
find_class (PetriThread *thread, jclass mirror)
{
  PetriClass *klass = petri_jni_get_class (thread, mirror);

  return klass == petri_version_get_class (subject) ? subject : klass;
}

static gboolean
verify (PetriThread *thread, PetriClass *klass)
{
  VerifyFunc function = open_library (thread);
  if (function == NULL)
    return FALSE;

  g_auto (PetriScope) scope = petri_scope_open (thread);
  JNIEnv *env = petri_jni_get_env (thread);
  char message[MESSAGE_SIZE] = "";
  PetriRef *mirror = petri_handle_new (thread, petri_class_get_mirror (klass));

  PetriClass *outer_subject = subject;

  subject = klass;
  petri_thread_become_safe (thread);
  Result result = RESULT_NO_MEMORY;
  if ((*env)->PushLocalFrame (env, 0) == JNI_OK)
    {
      result = function (env, (jclass) mirror, message, sizeof message, klass->major_version);
      (*env)->PopLocalFrame (env, NULL);
    }
  petri_thread_become_running (thread);
  subject = outer_subject;

  if (result == RESULT_SAFE || petri_has_exception (thread))
    return !petri_has_exception (thread);
  if (result == RESULT_NO_MEMORY)
    return petri_throw_out_of_memory (thread, message);
  return petri_throw (
      thread, result == RESULT_MALFORMED ? "java/lang/ClassFormatError" : "java/lang/VerifyError",
      "%s", message);
}

const PetriInferringVerifier petri_libverify = { verify };

/* The caller's reference keeps the class loaded. */
static PetriClass *
get_class (jclass mirror)
{
  PETRI_ENTER (thread);
  return find_class (thread, mirror);
}

static PetriMethod *
get_method (jclass mirror, jint number)
{
  return &get_class (mirror)->methods[number];
}

static const PetriCode *
get_code (jclass mirror, jint number)
{
  static const PetriCode none;
  PETRI_ENTER (thread);
  const PetriCode *code = petri_method_get_code (&find_class (thread, mirror)->methods[number]);

  return code != NULL ? code : &none;
}

static PetriMemberReference
get_member (jclass mirror, jint index)
{
  PETRI_ENTER (thread);
  return petri_pool_get_member (find_class (thread, mirror), index);
}

/* Classes. */

PETRI_EXPORT jclass
JVM_FindClassFromClass (JNIEnv *env, const char *name, jboolean initialise, jclass from)
{
  PETRI_ENTER (thread);
  PetriLoader *loader = petri_jni_get_class (thread, from)->loader;
  PetriClass *klass = petri_loader_require_for (thread, loader, name, "verification");

  if (klass != NULL && initialise && !petri_class_initialise (thread, klass, "native code"))
    return NULL;
  return petri_jni_new_local_class (thread, klass);
}

PETRI_EXPORT const char *
JVM_GetClassNameUTF (JNIEnv *env, jclass mirror)
{
  return get_class (mirror)->name;
}

/* Every text here is a symbol, which its class owns. */
PETRI_EXPORT void
JVM_ReleaseUTF (const char *text)
{
}

PETRI_EXPORT jboolean
JVM_IsInterface (JNIEnv *env, jclass mirror)
{
  return petri_class_is_interface (get_class (mirror));
}

PETRI_EXPORT jboolean
JVM_IsSameClassPackage (JNIEnv *env, jclass first, jclass second)
{
  return petri_class_is_in_package_of (get_class (first), get_class (second));
}

PETRI_EXPORT jint
JVM_GetClassFieldsCount (JNIEnv *env, jclass mirror)
{
  return get_class (mirror)->field_count;
}

PETRI_EXPORT jint
JVM_GetFieldIxModifiers (JNIEnv *env, jclass mirror, jint number)
{
  return get_class (mirror)->fields[number].access;
}

PETRI_EXPORT jint
JVM_GetClassMethodsCount (JNIEnv *env, jclass mirror)
{
  return get_class (mirror)->method_count;
}

/* Methods. */

PETRI_EXPORT const char *
JVM_GetMethodIxNameUTF (JNIEnv *env, jclass mirror, jint number)
{
  return get_method (mirror, number)->name;
}

PETRI_EXPORT const char *
JVM_GetMethodIxSignatureUTF (JNIEnv *env, jclass mirror, jint number)
{
  return get_method (mirror, number)->descriptor;
}

PETRI_EXPORT jint
JVM_GetMethodIxModifiers (JNIEnv *env, jclass mirror, jint number)
{
  return get_method (mirror, number)->access;
}

PETRI_EXPORT jint
JVM_GetMethodIxArgsSize (JNIEnv *env, jclass mirror, jint number)
{
  return get_method (mirror, number)->argument_slots;
}

PETRI_EXPORT jboolean
JVM_IsConstructorIx (JNIEnv *env, jclass mirror, jint number)
{
  return g_str_equal (get_method (mirror, number)->name, "<init>");
}

PETRI_EXPORT jboolean
JVM_IsVMGeneratedMethodIx (JNIEnv *env, jclass mirror, jint number)
{
  return JNI_FALSE;
}

static PetriReader
open_thrown_classes (jclass mirror, jint number)
{
  return petri_reader_open (petri_method_get_attribute (get_method (mirror, number), "Exceptions"));
}

PETRI_EXPORT jint
JVM_GetMethodIxExceptionsCount (JNIEnv *env, jclass mirror, jint number)
{
  PetriReader reader = open_thrown_classes (mirror, number);
  return petri_reader_u16 (&reader);
}

PETRI_EXPORT void
JVM_GetMethodIxExceptionIndexes (JNIEnv *env, jclass mirror, jint number, guint16 *indices)
{
  PetriReader reader = open_thrown_classes (mirror, number);

  for (guint count = petri_reader_u16 (&reader); count > 0; count--)
    *indices++ = petri_reader_u16 (&reader);
}

/* Code. */

PETRI_EXPORT jint
JVM_GetMethodIxLocalsCount (JNIEnv *env, jclass mirror, jint number)
{
  return get_code (mirror, number)->max_locals;
}

PETRI_EXPORT jint
JVM_GetMethodIxMaxStack (JNIEnv *env, jclass mirror, jint number)
{
  return get_code (mirror, number)->max_stack;
}

PETRI_EXPORT jint
JVM_GetMethodIxByteCodeLength (JNIEnv *env, jclass mirror, jint number)
{
  return (jint) get_code (mirror, number)->length;
}

PETRI_EXPORT void
JVM_GetMethodIxByteCode (JNIEnv *env, jclass mirror, jint number, guint8 *bytes)
{
  const PetriCode *code = get_code (mirror, number);

  if (code->bytes != NULL)
    memcpy (bytes, code->bytes, code->length);
}

PETRI_EXPORT jint
JVM_GetMethodIxExceptionTableLength (JNIEnv *env, jclass mirror, jint number)
{
  return get_code (mirror, number)->handler_count;
}

PETRI_EXPORT void
JVM_GetMethodIxExceptionTableEntry (JNIEnv *env, jclass mirror, jint number, jint row,
                                    HandlerEntry *entry)
{
  const PetriExceptionHandler *handler = &get_code (mirror, number)->handlers[row];
  *entry = (HandlerEntry){ handler->start, handler->end, handler->handler, handler->class_index };
}

/* The constant pool. */

PETRI_EXPORT jint
JVM_GetClassCPEntriesCount (JNIEnv *env, jclass mirror)
{
  return (jint) petri_pool_get_count (get_class (mirror));
}

PETRI_EXPORT void
JVM_GetClassCPTypes (JNIEnv *env, jclass mirror, guint8 *tags)
{
  PetriClass *klass = get_class (mirror);

  for (guint index = 0; index < petri_pool_get_count (klass); index++)
    tags[index] = petri_pool_get_tag (klass, index);
}

PETRI_EXPORT const char *
JVM_GetCPClassNameUTF (JNIEnv *env, jclass mirror, jint index)
{
  PETRI_ENTER (thread);
  return petri_pool_get_text (find_class (thread, mirror), index);
}

PETRI_EXPORT const char *
JVM_GetCPMethodClassNameUTF (JNIEnv *env, jclass mirror, jint index)
{
  return JVM_GetCPClassNameUTF (env, mirror, get_member (mirror, index).class_index);
}

PETRI_EXPORT const char *
JVM_GetCPFieldClassNameUTF (JNIEnv *env, jclass mirror, jint index)
{
  return JVM_GetCPMethodClassNameUTF (env, mirror, index);
}

PETRI_EXPORT const char *
JVM_GetCPMethodNameUTF (JNIEnv *env, jclass mirror, jint index)
{
  return get_member (mirror, index).name;
}

PETRI_EXPORT const char *
JVM_GetCPMethodSignatureUTF (JNIEnv *env, jclass mirror, jint index)
{
  return get_member (mirror, index).descriptor;
}

PETRI_EXPORT const char *
JVM_GetCPFieldSignatureUTF (JNIEnv *env, jclass mirror, jint index)
{
  return get_member (mirror, index).descriptor;
}

PETRI_EXPORT jint
JVM_GetCPMethodModifiers (JNIEnv *env, jclass mirror, jint index, jclass declarer)
{
  PetriMemberReference member = get_member (mirror, index);
  const PetriMethod *method =
      petri_class_get_declared_method (get_class (declarer), member.name, member.descriptor);

  return method != NULL ? method->access : NOT_DECLARED_HERE;
}

PETRI_EXPORT jint
JVM_GetCPFieldModifiers (JNIEnv *env, jclass mirror, jint index, jclass declarer)
{
  PetriMemberReference member = get_member (mirror, index);
  PetriClass *klass = get_class (declarer);
  const PetriField *field = petri_class_find_field (klass, member.name, member.descriptor);

  return field != NULL && field->owner == klass ? field->access : NOT_DECLARED_HERE;
}
