/* JNI's functions on classes and reflected members. */
#include "jni/functions.h"
#include "parts.h"

/* The loader of the native method's class. While a library is being loaded, that of the class that
 * asked for it; with no native method, the system class loader. */
static PetriLoader *
get_context_loader (PetriThread *thread)
{
  static PetriKnownMethod get_system_loader = { "java/lang/ClassLoader", "getSystemClassLoader",
                                                "()Ljava/lang/ClassLoader;" };
  static PetriKnownMethod get_loading_class = { "jdk/internal/loader/NativeLibraries",
                                                "getFromClass", "()Ljava/lang/Class;" };
  const PetriMethod *method = petri_jni_get_native_method ();

  if (method == NULL)
    return petri_loader_from_object (thread,
                                     petri_call_known (thread, &get_system_loader, NULL).ref);
  if (!g_str_equal (method->owner->name, get_loading_class.class_name))
    return method->owner->loader;

  PetriRef mirror = petri_call_known (thread, &get_loading_class, NULL).ref;
  return mirror != PETRI_NULL ? petri_class_from_mirror (mirror)->loader : petri_boot_loader;
}

static PetriClass *
find_and_initialise (PetriThread *thread, const char *name)
{
  if (name == NULL)
    {
      petri_throw (thread, "java/lang/NoClassDefFoundError", "No class name given");
      return NULL;
    }

  /* HotSpot takes a class's descriptor for its name, and native code has come to rely on that. */
  g_autofree char *inner = name[0] == 'L' && g_str_has_suffix (name, ";")
                               ? g_strndup (name + 1, strlen (name) - 2)
                               : NULL;
  PetriLoader *loader = get_context_loader (thread);
  PetriClass *klass =
      petri_has_exception (thread) ? NULL : petri_loader_require (thread, loader, inner ?: name);
  return klass != NULL && petri_class_initialise (thread, klass, "JNI") ? klass : NULL;
}

/* The JDK's own libraries call it with an exception pending, to throw another. */
static jclass
find_class (JNIEnv *env, const char *name)
{
  PETRI_ENTER (thread);
  jobject earlier = petri_jni_new_local (thread, petri_take_exception (thread));
  PetriClass *klass = find_and_initialise (thread, name);

  if (klass != NULL)
    thread->exception = petri_jni_get_ref (thread, earlier);
  return petri_jni_new_local_class (thread, klass);
}

static jclass
define_class (JNIEnv *env, const char *name, jobject loader, const jbyte *bytes, jsize length)
{
  PETRI_ENTER (thread);
  PetriDefinition definition = {
    .loader = petri_loader_from_object (thread, petri_jni_get_ref (thread, loader)),
    .name = name,
    .bytes = (const guint8 *) bytes,
    .length = MAX (length, 0),
  };

  return petri_jni_new_local_class (thread, petri_define_class (thread, &definition));
}

static jclass
get_superclass (JNIEnv *env, jclass mirror)
{
  PETRI_ENTER (thread);
  PetriClass *klass = petri_jni_get_class (thread, mirror);

  return petri_jni_new_local_class (thread, petri_class_is_interface (klass) ? NULL : klass->super);
}

static jboolean
is_assignable_from (JNIEnv *env, jclass from, jclass to)
{
  PETRI_ENTER (thread);
  return petri_class_is_subtype (petri_jni_get_class (thread, from),
                                 petri_jni_get_class (thread, to));
}

static jclass
get_object_class (JNIEnv *env, jobject object)
{
  PETRI_ENTER (thread);
  return petri_jni_new_local_class (thread,
                                    petri_ref_get_class (petri_jni_get_ref (thread, object)));
}

static jboolean
is_instance_of (JNIEnv *env, jobject object, jclass mirror)
{
  PETRI_ENTER (thread);
  PetriRef ref = petri_jni_get_ref (thread, object);

  return ref == PETRI_NULL
         || petri_class_is_subtype (petri_ref_get_class (ref),
                                    petri_jni_get_class (thread, mirror));
}

static jobject
get_module (JNIEnv *env, jclass object)
{
  PETRI_ENTER (thread);
  PetriRef mirror = petri_jni_get_ref (thread, object);

  if (!petri_require_object (thread, mirror))
    return NULL;
  return petri_jni_new_local (thread, petri_get_ref (thread, mirror, &petri_mirror_module));
}

static jmethodID
from_reflected_method (JNIEnv *env, jobject object)
{
  PETRI_ENTER (thread);
  PetriMethod *method = petri_method_from_reflected (thread, petri_jni_get_ref (thread, object));

  return petri_class_initialise (thread, method->owner, "JNI") ? (jmethodID) method : NULL;
}

static jfieldID
from_reflected_field (JNIEnv *env, jobject object)
{
  PETRI_ENTER (thread);
  PetriField *field = petri_field_from_reflected (thread, petri_jni_get_ref (thread, object));

  return petri_class_initialise (thread, field->owner, "JNI") ? (jfieldID) field : NULL;
}

static jobject
to_reflected_method (JNIEnv *env, jclass mirror, jmethodID id, jboolean is_static)
{
  PETRI_ENTER (thread);
  return petri_jni_new_local (thread, petri_reflect_method (thread, (PetriMethod *) id));
}

static jobject
to_reflected_field (JNIEnv *env, jclass mirror, jfieldID id, jboolean is_static)
{
  PETRI_ENTER (thread);
  return petri_jni_new_local (thread, petri_reflect_field (thread, (PetriField *) id));
}

void
petri_jni_add_classes (PetriJniTable *table)
{
  table->FindClass = find_class;
  table->DefineClass = define_class;
  table->GetSuperclass = get_superclass;
  table->IsAssignableFrom = is_assignable_from;
  table->GetObjectClass = get_object_class;
  table->IsInstanceOf = is_instance_of;
  table->GetModule = get_module;
  table->FromReflectedMethod = from_reflected_method;
  table->FromReflectedField = from_reflected_field;
  table->ToReflectedMethod = to_reflected_method;
  table->ToReflectedField = to_reflected_field;
}
