/* Binds native methods to the VM's own bodies or to JNI functions, and loads their libraries. */
#include "jni/binding.h"
#include "agents.h"
#include "deterministic/deterministic.h"
#include "jni/functions.h"
#include "string-contents.h"
#include <dlfcn.h>
#include <petri/events.h>

gpointer petri_libjava;

gpointer
petri_binding_open_library (const char *path)
{
  g_autofree char *real = petri_names_dup_real (path);

  return petri_deterministic_open_library (real);
}

/* FileOutputStream.writeBytes (byte[], int, int, boolean), for observers of what is printed. */
static PetriValue
publish_and_write (PetriThread *thread, PetriMethod *method, PetriValue *arguments)
{
  static PetriKnownField stream_file = { "java/io/FileOutputStream", "fd" };
  static PetriKnownField file_number = { "java/io/FileDescriptor", "fd" };
  PetriRef file = petri_get_ref (thread, arguments[0].ref, &stream_file);
  PetriRef array = arguments[1].ref;
  gint32 descriptor = file != PETRI_NULL ? PETRI_FIELD (gint32, file, &file_number) : -1;
  gint32 start = arguments[2].i;
  gint32 length = arguments[3].i;

  if ((descriptor == 1 || descriptor == 2) && array != PETRI_NULL && start >= 0 && length > 0
      && length <= petri_array_get_length (array) - start)
    {
      PetriOutputEvent output = { descriptor, (char *) petri_array_get_elements (array) + start,
                                  length };
      petri_events_publish ((PetriEvent){ .kind = PETRI_EVENT_OUTPUT, .output = &output });
    }
  return petri_jni_call_out (thread, method, arguments);
}

static void
bind_function (PetriThread *thread, PetriMethod *method, gpointer function)
{
  gboolean is_watched = petri_events_are_wanted (PETRI_EVENT_OUTPUT)
                        && g_str_equal (method->owner->name, "java/io/FileOutputStream")
                        && g_str_equal (method->name, "writeBytes");

  PETRI_TELL_AGENTS (binding_native, thread, method, &function);
  method->native_data = function;
  g_atomic_pointer_set (&method->native, is_watched ? publish_and_write : petri_jni_call_out);
}

/* Appends @text as far as a closing parenthesis, escaped as JNI's function names are. */
static void
append_escaped (GString *name, const char *text, gboolean is_descriptor)
{
  g_autofree gpointer buffer = NULL;
  PetriStringContents contents = petri_string_decode (text, &buffer);

  for (gint32 i = 0; i < petri_string_contents_get_length (contents); i++)
    {
      gunichar2 value = petri_string_contents_get_char (contents, i);

      if (is_descriptor && value == ')')
        return;
      if (value < 0x80 && g_ascii_isalnum (value))
        g_string_append_c (name, (char) value);
      else if (value == '/')
        g_string_append_c (name, '_');
      else if (value == '_' || value == ';' || value == '[')
        g_string_append (name, value == '_' ? "_1" : value == ';' ? "_2" : "_3");
      else
        g_string_append_printf (name, "_0%04x", value);
    }
}

static gpointer
find_in_libjava (PetriThread *thread, const PetriMethod *method, const char *name)
{
  return method->owner->loader == petri_boot_loader ? dlsym (petri_libjava, name) : NULL;
}

/* The short name comes first, and then the one that tells overloaded methods apart. */
static gpointer
find_function (PetriThread *thread, const PetriMethod *method,
               gpointer (*find) (PetriThread *thread, const PetriMethod *method, const char *name))
{
  g_autoptr (GString) name = g_string_new ("Java_");

  append_escaped (name, method->owner->name, FALSE);
  g_string_append_c (name, '_');
  append_escaped (name, method->name, FALSE);
  gpointer function = find (thread, method, name->str);
  if (function != NULL || petri_has_exception (thread))
    return function;

  g_string_append (name, "__");
  append_escaped (name, method->descriptor + 1, TRUE);
  return find (thread, method, name->str);
}

/* Gives @method the body that goes by the name of @named, if there is one. */
static gboolean
bind_by_name (PetriThread *thread, PetriMethod *method, const PetriMethod *named)
{
  PetriNative body = petri_natives_find (named);

  if (body != NULL)
    {
      g_atomic_pointer_set (&method->native, body);
      return TRUE;
    }

  gpointer function = find_function (thread, named, find_in_libjava);
  if (function == NULL)
    function = find_function (thread, named, petri_jdk_find_native);
  if (function == NULL && !petri_has_exception (thread))
    function = find_function (thread, named, petri_agents_find_native);
  if (function != NULL)
    bind_function (thread, method, function);
  return function != NULL;
}

gboolean
petri_binding_bind (PetriThread *thread, PetriMethod *method)
{
  const PetriMethod *wrapper =
      petri_agent_hooks.find_wrapper != NULL ? petri_agent_hooks.find_wrapper (method) : NULL;

  if (bind_by_name (thread, method, method)
      || (wrapper != NULL && !petri_has_exception (thread)
          && bind_by_name (thread, method, wrapper)))
    return TRUE;
  if (petri_has_exception (thread))
    return FALSE;

  g_autofree char *name = petri_method_dup_java_name (method);
  return petri_throw (thread, "java/lang/UnsatisfiedLinkError", "'%s'", name);
}

static jint
register_natives (JNIEnv *env, jclass mirror, const JNINativeMethod *entries, jint count)
{
  PETRI_ENTER (thread);
  PetriClass *klass = petri_jni_get_class (thread, mirror);

  for (const JNINativeMethod *entry = entries; entry < entries + count; entry++)
    {
      PetriMethod *named = petri_class_find_method (klass, entry->name, entry->signature);
      PetriMethod *method = named;

      if (named != NULL && petri_agent_hooks.find_wrapped != NULL)
        method = petri_agent_hooks.find_wrapped (named) ?: named;
      if (method == NULL || !(method->access & PETRI_ACC_NATIVE))
        {
          petri_throw (thread, "java/lang/NoSuchMethodError", "Method '%s.%s%s' %s", klass->name,
                       entry->name, entry->signature,
                       method == NULL ? "name or signature does not match"
                                      : "is not declared as native");
          return JNI_ERR;
        }
      if (entry->fnPtr == NULL)
        method->native = NULL;
      else if (petri_natives_find (named) == NULL)
        bind_function (thread, method, entry->fnPtr);
    }
  return JNI_OK;
}

static jint
unregister_natives (JNIEnv *env, jclass mirror)
{
  PETRI_ENTER (thread);
  PetriClass *klass = petri_jni_get_class (thread, mirror);

  for (guint i = 0; i < klass->method_count; i++)
    if (klass->methods[i].native == petri_jni_call_out)
      klass->methods[i].native = NULL;
  return JNI_OK;
}

void
petri_jni_add_binding (PetriJniTable *table)
{
  table->RegisterNatives = register_natives;
  table->UnregisterNatives = unregister_natives;
}

PETRI_EXPORT void *
JVM_LoadLibrary (const char *path, jboolean should_throw)
{
  gpointer library = petri_binding_open_library (path);

  if (library == NULL && should_throw)
    {
      g_autofree char *reason = g_strdup (dlerror ());
      PETRI_ENTER (thread);

      petri_throw (thread, "java/lang/UnsatisfiedLinkError", "%s: %s", path, reason);
    }
  return library;
}

PETRI_EXPORT void
JVM_UnloadLibrary (void *library)
{
  dlclose (library);
}

PETRI_EXPORT void *
JVM_FindLibraryEntry (void *library, const char *name)
{
  return dlsym (library, name);
}
