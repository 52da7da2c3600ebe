/* What an agent may ask about a field or a method. */
#include "facts.h"
#include "reflection/reflection.h"
#include <petri/class-events.h>

/* Profilers keep ids, and ask for their names when the classes may be long gone. These are the
 * addresses at which methods were, and where no class has put one since. */
static GHashTable *unloaded_methods;
static GMutex lock;

static void
hear_class_event (const PetriEvent *event, gpointer unused)
{
  PetriClassStep step = event->class_event->step;
  PetriClass *klass = event->class_event->klass;
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  for (; klass != NULL; klass = klass->version)
    for (guint i = 0; i < klass->method_count; i++)
      if (step == PETRI_CLASS_STEP_UNLOAD)
        g_hash_table_add (unloaded_methods, &klass->methods[i]);
      else if (step == PETRI_CLASS_STEP_LOAD || step == PETRI_CLASS_STEP_REDEFINE)
        g_hash_table_remove (unloaded_methods, &klass->methods[i]);
}

jvmtiError
petri_jvmti_get_method (jmethodID id, PetriMethod **method)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  PETRI_JVMTI_REQUIRE (id != NULL && !g_hash_table_contains (unloaded_methods, id),
                       INVALID_METHODID);
  *method = (PetriMethod *) id;
  return JVMTI_ERROR_NONE;
}

/* The agent may ask for any of the three. */
static jvmtiError
give_names (PetriClass *owner, const char *const names[2], PetriBytes signature, char **name,
            char **descriptor, char **generic)
{
  if (name != NULL)
    *name = g_strdup (names[0]);
  if (descriptor != NULL)
    *descriptor = g_strdup (names[1]);
  if (generic != NULL)
    *generic = petri_jvmti_dup_attribute_text (owner, signature);
  return JVMTI_ERROR_NONE;
}

/* Old compilers wrote an attribute instead of the flag. */
static jint
add_synthetic (guint access, PetriBytes attribute)
{
  return (jint) access | (attribute.data != NULL ? PETRI_ACC_SYNTHETIC : 0);
}

/* Fields */

#define ENTER_FIELD(self, thread, field)                                           \
  PETRI_JVMTI_ENTER_CLASS (self, thread, klass);                                   \
  PetriField *field = (PetriField *) id;                                           \
  PETRI_JVMTI_REQUIRE (!petri_class_is_primitive (klass), INVALID_CLASS);          \
  PETRI_JVMTI_REQUIRE ((field) != NULL                                             \
                           && (((field)->access & PETRI_ACC_STATIC)                \
                               || petri_class_is_subtype (klass, (field)->owner)), \
                       INVALID_FIELDID)

static jint
get_field_access (PetriField *field)
{
  return add_synthetic (field->access & PETRI_FIELD_MODIFIERS,
                        petri_field_get_attribute (field, "Synthetic"));
}

static jvmtiError
get_field_name (jvmtiEnv *env, jclass mirror, jfieldID id, char **name, char **descriptor,
                char **generic)
{
  ENTER_FIELD (self, thread, field);
  field = petri_field_get_newest (field);
  return give_names (field->owner, (const char *[]){ field->name, field->descriptor },
                     petri_field_get_attribute (field, "Signature"), name, descriptor, generic);
}

static jvmtiError
get_field_declaring_class (jvmtiEnv *env, jclass mirror, jfieldID id, jclass *owner)
{
  ENTER_FIELD (self, thread, field);
  PETRI_JVMTI_ANSWER (owner, petri_jvmti_hold_class (thread, field->owner));
}

static jvmtiError
get_field_modifiers (jvmtiEnv *env, jclass mirror, jfieldID id, jint *modifiers)
{
  ENTER_FIELD (self, thread, field);
  PETRI_JVMTI_ANSWER (modifiers, get_field_access (field));
}

static jvmtiError
is_field_synthetic (jvmtiEnv *env, jclass mirror, jfieldID id, jboolean *result)
{
  ENTER_FIELD (self, thread, field);
  PETRI_JVMTI_NEED (self, can_get_synthetic_attribute);
  PETRI_JVMTI_ANSWER (result, (get_field_access (field) & PETRI_ACC_SYNTHETIC) != 0);
}

/* Methods */

static jint
get_method_access (PetriMethod *method)
{
  return add_synthetic (method->access & PETRI_METHOD_MODIFIERS,
                        petri_method_get_attribute (method, "Synthetic"));
}

static jvmtiError
get_method_name (jvmtiEnv *env, jmethodID id, char **name, char **descriptor, char **generic)
{
  PETRI_JVMTI_ENTER_METHOD (self, thread, method);
  return give_names (petri_method_get_version (method),
                     (const char *[]){ method->name, method->descriptor },
                     petri_method_get_attribute (method, "Signature"), name, descriptor, generic);
}

static jvmtiError
get_method_declaring_class (jvmtiEnv *env, jmethodID id, jclass *owner)
{
  PETRI_JVMTI_ENTER_METHOD (self, thread, method);
  PETRI_JVMTI_REQUIRE (owner != NULL, NULL_POINTER);
  *owner = petri_jvmti_hold_class (thread, method->owner);
  return *owner != NULL ? JVMTI_ERROR_NONE : JVMTI_ERROR_INVALID_METHODID;
}

static jvmtiError
get_method_modifiers (jvmtiEnv *env, jmethodID id, jint *modifiers)
{
  PETRI_JVMTI_ENTER_METHOD (self, thread, method);
  PETRI_JVMTI_ANSWER (modifiers, get_method_access (method));
}

static jvmtiError
is_method_native (jvmtiEnv *env, jmethodID id, jboolean *result)
{
  PETRI_JVMTI_ENTER_METHOD (self, thread, method);
  PETRI_JVMTI_ANSWER (result, (method->access & PETRI_ACC_NATIVE) != 0);
}

static jvmtiError
is_method_synthetic (jvmtiEnv *env, jmethodID id, jboolean *result)
{
  PETRI_JVMTI_ENTER_METHOD (self, thread, method);
  PETRI_JVMTI_NEED (self, can_get_synthetic_attribute);
  PETRI_JVMTI_ANSWER (result, (get_method_access (method) & PETRI_ACC_SYNTHETIC) != 0);
}

static void
start (PetriJvmtiTable *table)
{
  unloaded_methods = g_hash_table_new (NULL, NULL);
  petri_events_subscribe (PETRI_EVENT_BIT (PETRI_EVENT_CLASS), hear_class_event, NULL);
  table->GetFieldName = get_field_name;
  table->GetFieldDeclaringClass = get_field_declaring_class;
  table->GetFieldModifiers = get_field_modifiers;
  table->IsFieldSynthetic = is_field_synthetic;
  table->GetMethodName = get_method_name;
  table->GetMethodDeclaringClass = get_method_declaring_class;
  table->GetMethodModifiers = get_method_modifiers;
  table->IsMethodNative = is_method_native;
  table->IsMethodSynthetic = is_method_synthetic;
}

const PetriJvmtiArea petri_jvmti_members_area = {
  start, { .named = { .can_get_synthetic_attribute = 1 } }
};
