/* What an agent may ask about a class, and the lists of classes. */
#include "facts.h"
#include "reflection/reflection.h"

/* The magic number, the versions and the count. */
#define POOL_OFFSET 10

char *
petri_jvmti_dup_attribute_text (PetriClass *klass, PetriBytes attribute)
{
  PetriReader reader = petri_reader_open (attribute);
  PetriBytes text = petri_pool_get_utf8 (klass, petri_reader_u16 (&reader));

  return g_strndup ((const char *) text.data, text.length);
}

jvmtiError
petri_jvmti_get_loader (PetriThread *thread, jobject object, PetriLoader **loader)
{
  static PetriKnownClass loader_class = { "java/lang/ClassLoader" };
  PetriRef ref = petri_jni_get_ref (thread, object);

  PETRI_JVMTI_REQUIRE (object == NULL || petri_is_instance (ref, &loader_class), INVALID_OBJECT);
  *loader = petri_loader_from_object (thread, ref);
  return JVMTI_ERROR_NONE;
}

static gboolean
has_class_file (const PetriClass *klass)
{
  return !petri_class_is_array (klass) && !petri_class_is_primitive (klass);
}

/* Lists */

typedef struct
{
  PetriLoader *initiator; /* NULL for any */
  GPtrArray *mirrors;
} Listing;

static void
list_class (PetriClass *klass, gpointer data)
{
  const Listing *listing = data;

  if (petri_class_is_primitive (klass)
      || (listing->initiator != NULL
          && petri_loader_find_loaded (listing->initiator, klass->name) != klass))
    return;

  jclass mirror = petri_jvmti_hold_class (petri_current_thread, klass);
  if (mirror != NULL)
    g_ptr_array_add (listing->mirrors, mirror);
}

static jvmtiError
list_classes (PetriLoader *initiator, jint *count, jclass **mirrors)
{
  Listing listing = { initiator, g_ptr_array_new () };

  petri_classes_foreach (list_class, &listing);
  return petri_jvmti_give_list (listing.mirrors, count, mirrors);
}

static jvmtiError
get_loaded_classes (jvmtiEnv *env, jint *count, jclass **mirrors)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  return list_classes (NULL, count, mirrors);
}

static jvmtiError
get_class_loader_classes (jvmtiEnv *env, jobject object, jint *count, jclass **mirrors)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PetriLoader *loader;

  PETRI_JVMTI_TRY (petri_jvmti_get_loader (thread, object, &loader));
  return list_classes (loader, count, mirrors);
}

/* One class */

static char *
dup_signature (const PetriClass *klass)
{
  if (petri_class_is_primitive (klass))
    return g_strdup_printf ("%c", klass->primitive_type);

  char *signature = g_strdup_printf (petri_class_is_array (klass) ? "%s" : "L%s;", klass->name);
  if (petri_class_get_element_class (klass)->flags & PETRI_CLASS_HIDDEN)
    *strrchr (signature, '+') = '.';
  return signature;
}

static jvmtiError
get_class_signature (jvmtiEnv *env, jclass mirror, char **signature, char **generic)
{
  PETRI_JVMTI_ENTER_CLASS (self, thread, klass);
  if (signature != NULL)
    *signature = dup_signature (klass);
  klass = petri_class_get_version (klass);
  if (generic != NULL)
    *generic =
        petri_jvmti_dup_attribute_text (klass, petri_class_get_attribute (klass, "Signature"));
  return JVMTI_ERROR_NONE;
}

static jint
get_status (const PetriClass *klass)
{
  PetriClassState state = klass->state;

  if (!has_class_file (klass))
    return petri_class_is_array (klass) ? JVMTI_CLASS_STATUS_ARRAY : JVMTI_CLASS_STATUS_PRIMITIVE;
  return (state >= PETRI_CLASS_LINKED ? JVMTI_CLASS_STATUS_VERIFIED | JVMTI_CLASS_STATUS_PREPARED
                                      : 0)
         | (state == PETRI_CLASS_INITIALISED ? JVMTI_CLASS_STATUS_INITIALIZED : 0)
         | (state == PETRI_CLASS_FAILED ? JVMTI_CLASS_STATUS_ERROR : 0);
}

static jvmtiError
get_class_status (jvmtiEnv *env, jclass mirror, jint *status)
{
  PETRI_JVMTI_ENTER_CLASS (self, thread, klass);
  PETRI_JVMTI_ANSWER (status, get_status (klass));
}

static jvmtiError
get_class_modifiers (jvmtiEnv *env, jclass mirror, jint *modifiers)
{
  PETRI_JVMTI_ENTER_CLASS (self, thread, klass);
  guint super = has_class_file (klass) ? klass->access & PETRI_ACC_SUPER : 0;

  PETRI_JVMTI_ANSWER (modifiers, (jint) (petri_reflect_modifiers (klass) | super));
}

static jvmtiError
is_interface (jvmtiEnv *env, jclass mirror, jboolean *result)
{
  PETRI_JVMTI_ENTER_CLASS (self, thread, klass);
  PETRI_JVMTI_ANSWER (result, petri_class_is_interface (klass));
}

static jvmtiError
is_array_class (jvmtiEnv *env, jclass mirror, jboolean *result)
{
  PETRI_JVMTI_ENTER_CLASS (self, thread, klass);
  PETRI_JVMTI_ANSWER (result, petri_class_is_array (klass));
}

static jvmtiError
get_class_loader (jvmtiEnv *env, jclass mirror, jobject *loader)
{
  static PetriKnownField class_loader = { "java/lang/Class", "classLoader" };

  PETRI_JVMTI_ENTER_CLASS (self, thread, klass);
  PetriRef ref = petri_get_ref (thread, petri_jni_get_ref (thread, mirror), &class_loader);
  PETRI_JVMTI_ANSWER (loader, petri_jni_new_local (thread, ref));
}

/* Members, in the order of the class file */

static jvmtiError
get_class_methods (jvmtiEnv *env, jclass mirror, jint *count, jmethodID **methods)
{
  PETRI_JVMTI_ENTER_CLASS (self, thread, klass);
  PETRI_JVMTI_REQUIRE (get_status (klass) != 0, CLASS_NOT_PREPARED);
  GPtrArray *list = g_ptr_array_new ();

  for (guint i = 0; i < klass->method_count; i++)
    g_ptr_array_add (list, &klass->methods[i]);
  return petri_jvmti_give_list (list, count, methods);
}

static jvmtiError
get_class_fields (jvmtiEnv *env, jclass mirror, jint *count, jfieldID **fields)
{
  PETRI_JVMTI_ENTER_CLASS (self, thread, klass);
  PETRI_JVMTI_REQUIRE (get_status (klass) != 0, CLASS_NOT_PREPARED);
  GPtrArray *list = g_ptr_array_new ();

  for (guint i = 0; i < klass->field_count; i++)
    if (!(klass->fields[i].marks & PETRI_MARK_INJECTED))
      g_ptr_array_add (list, &klass->fields[i]);
  return petri_jvmti_give_list (list, count, fields);
}

static jvmtiError
get_implemented_interfaces (jvmtiEnv *env, jclass mirror, jint *count, jclass **interfaces)
{
  PETRI_JVMTI_ENTER_CLASS (self, thread, klass);
  PETRI_JVMTI_REQUIRE (get_status (klass) != 0, CLASS_NOT_PREPARED);
  GPtrArray *list = g_ptr_array_new ();

  for (guint i = 0; has_class_file (klass) && i < klass->interface_count; i++)
    g_ptr_array_add (list, petri_jvmti_hold_class (thread, klass->interfaces[i]));
  return petri_jvmti_give_list (list, count, interfaces);
}

/* The class file, which is the newest if the class has been redefined */

#define ENTER_VERSION(self, thread, klass)       \
  PETRI_JVMTI_ENTER_CLASS (self, thread, klass); \
  (klass) = petri_class_get_version (klass)

static jvmtiError
get_source_file_name (jvmtiEnv *env, jclass mirror, char **name)
{
  ENTER_VERSION (self, thread, klass);
  PETRI_JVMTI_NEED (self, can_get_source_file_name);
  PETRI_JVMTI_REQUIRE (name != NULL, NULL_POINTER);
  *name = petri_jvmti_dup_attribute_text (klass, petri_class_get_attribute (klass, "SourceFile"));
  return *name != NULL ? JVMTI_ERROR_NONE : JVMTI_ERROR_ABSENT_INFORMATION;
}

static jvmtiError
get_source_debug_extension (jvmtiEnv *env, jclass mirror, char **extension)
{
  ENTER_VERSION (self, thread, klass);
  PETRI_JVMTI_NEED (self, can_get_source_debug_extension);
  PETRI_JVMTI_REQUIRE (extension != NULL, NULL_POINTER);
  PetriBytes text = petri_class_get_attribute (klass, "SourceDebugExtension");

  PETRI_JVMTI_REQUIRE (text.length > 0, ABSENT_INFORMATION);
  *extension = g_strndup ((const char *) text.data, text.length);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
get_class_version_numbers (jvmtiEnv *env, jclass mirror, jint *minor, jint *major)
{
  ENTER_VERSION (self, thread, klass);
  PETRI_JVMTI_REQUIRE (minor != NULL && major != NULL, NULL_POINTER);
  PETRI_JVMTI_REQUIRE (has_class_file (klass), ABSENT_INFORMATION);
  *minor = klass->minor_version;
  *major = klass->major_version;
  return JVMTI_ERROR_NONE;
}

static jvmtiError
get_constant_pool (jvmtiEnv *env, jclass mirror, jint *count, jint *size, unsigned char **bytes)
{
  ENTER_VERSION (self, thread, klass);
  PETRI_JVMTI_NEED (self, can_get_constant_pool);
  PETRI_JVMTI_REQUIRE (count != NULL && size != NULL && bytes != NULL, NULL_POINTER);
  PETRI_JVMTI_REQUIRE (has_class_file (klass), ABSENT_INFORMATION);
  PetriBytes file = petri_class_get_file (klass);
  PetriReader reader = petri_reader_open (file);

  petri_reader_take (&reader, POOL_OFFSET - sizeof (guint16));
  *count = petri_reader_u16 (&reader);
  g_autofree guint32 *offsets = g_new0 (guint32, *count);
  PETRI_JVMTI_REQUIRE (petri_pool_scan (&reader, file.data, offsets, *count), INTERNAL);
  *size = (jint) (reader.next - file.data) - POOL_OFFSET;
  *bytes = g_memdup2 (file.data + POOL_OFFSET, *size);
  return JVMTI_ERROR_NONE;
}

static void
start (PetriJvmtiTable *table)
{
  table->GetLoadedClasses = get_loaded_classes;
  table->GetClassLoaderClasses = get_class_loader_classes;
  table->GetClassSignature = get_class_signature;
  table->GetClassStatus = get_class_status;
  table->GetClassModifiers = get_class_modifiers;
  table->IsInterface = is_interface;
  table->IsArrayClass = is_array_class;
  table->GetClassLoader = get_class_loader;
  table->GetClassMethods = get_class_methods;
  table->GetClassFields = get_class_fields;
  table->GetImplementedInterfaces = get_implemented_interfaces;
  table->GetSourceFileName = get_source_file_name;
  table->GetSourceDebugExtension = get_source_debug_extension;
  table->GetClassVersionNumbers = get_class_version_numbers;
  table->GetConstantPool = get_constant_pool;
}

const PetriJvmtiArea petri_jvmti_classes_area = {
  start,
  { .named = { .can_get_source_file_name = 1,
               .can_get_source_debug_extension = 1,
               .can_get_constant_pool = 1,
               .can_maintain_original_method_order = 1 } },
};
