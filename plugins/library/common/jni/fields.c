/* JNI's access to fields. */
#include "agents.h"
#include "jni/functions.h"

static jfieldID
find_field (jclass mirror, const char *name, const char *descriptor, guint16 static_flag)
{
  PETRI_ENTER (thread);
  PetriClass *klass = petri_jni_get_class (thread, mirror);

  if (!petri_class_initialise (thread, klass, "JNI"))
    return NULL;

  PetriField *field = petri_class_find_field (klass, name, descriptor);
  if (field == NULL || (field->access & PETRI_ACC_STATIC) != static_flag)
    {
      petri_throw (thread, "java/lang/NoSuchFieldError", "%s", name);
      return NULL;
    }
  return petri_class_initialise (thread, field->owner, "JNI") ? (jfieldID) field : NULL;
}

static jfieldID
get_field_id (JNIEnv *env, jclass mirror, const char *name, const char *descriptor)
{
  return find_field (mirror, name, descriptor, 0);
}

static jfieldID
get_static_field_id (JNIEnv *env, jclass mirror, const char *name, const char *descriptor)
{
  return find_field (mirror, name, descriptor, PETRI_ACC_STATIC);
}

/* For a static field @object is a class, so the same functions serve both kinds. */
static inline PetriRef
get_holder (PetriThread *thread, jobject object, const PetriField *field)
{
  return field->access & PETRI_ACC_STATIC ? *field->owner->statics
                                          : petri_jni_get_ref (thread, object);
}

/* Returns @value, which a collection may have moved. It is NULL for a load. */
static G_NO_INLINE PetriValue
report_use (PetriThread *thread, jobject object, PetriField *field, const PetriValue *value)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  gboolean is_reference = value != NULL && field->type == PETRI_TYPE_REFERENCE;
  const PetriRef *kept = petri_handle_new (thread, is_reference ? value->ref : PETRI_NULL);

  PETRI_TELL_AGENTS (
      using_field, thread, field,
      field->access & PETRI_ACC_STATIC ? PETRI_NULL : petri_jni_get_ref (thread, object), value);
  return value == NULL || is_reference ? PETRI_REF (*kept) : *value;
}

static inline PetriValue
load (PetriThread *thread, jobject object, jfieldID id, PetriType type)
{
  PetriField *field = (PetriField *) id;

  if (G_UNLIKELY (field->marks & PETRI_MARK_WATCHED))
    report_use (thread, object, field, NULL);
  return petri_load_value (thread, get_holder (thread, object, field), field->offset, type);
}

static inline void
store (PetriThread *thread, jobject object, jfieldID id, PetriType type, PetriValue value)
{
  PetriField *field = (PetriField *) id;

  if (G_UNLIKELY (field->marks & PETRI_MARK_WATCHED))
    value = report_use (thread, object, field, &value);
  petri_store_value (thread, get_holder (thread, object, field), field->offset, type, value);
  if (field->access & PETRI_ACC_VOLATILE)
    petri_fence (petri_order_fences[PETRI_ORDER_VOLATILE].after_store);
}

#define DEFINE_ACCESSORS(Name, type, tag, member)                                     \
  static type Get##Name##Field (JNIEnv *env, jobject object, jfieldID id)             \
  {                                                                                   \
    PETRI_ENTER (thread);                                                             \
    return (type) load (thread, object, id, tag).member;                              \
  }                                                                                   \
  static void Set##Name##Field (JNIEnv *env, jobject object, jfieldID id, type value) \
  {                                                                                   \
    PETRI_ENTER (thread);                                                             \
    store (thread, object, id, tag, (PetriValue){ .member = value });                 \
  }

PETRI_JNI_FOR_PRIMITIVES (DEFINE_ACCESSORS)

static jobject
GetObjectField (JNIEnv *env, jobject object, jfieldID id)
{
  PETRI_ENTER (thread);
  return petri_jni_new_local (thread, load (thread, object, id, PETRI_TYPE_REFERENCE).ref);
}

static void
SetObjectField (JNIEnv *env, jobject object, jfieldID id, jobject value)
{
  PETRI_ENTER (thread);
  store (thread, object, id, PETRI_TYPE_REFERENCE, PETRI_REF (petri_jni_get_ref (thread, value)));
}

#define ADD_ACCESSORS(Name, ...)                                              \
  table->Get##Name##Field = table->GetStatic##Name##Field = Get##Name##Field; \
  table->Set##Name##Field = table->SetStatic##Name##Field = Set##Name##Field;

void
petri_jni_add_fields (PetriJniTable *table)
{
  table->GetFieldID = get_field_id;
  table->GetStaticFieldID = get_static_field_id;
  ADD_ACCESSORS (Object)
  PETRI_JNI_FOR_PRIMITIVES (ADD_ACCESSORS)
}
