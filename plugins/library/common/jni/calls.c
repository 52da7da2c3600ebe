/* JNI's calls of Java methods and constructors. */
#include "jni/functions.h"
#include "objects.h"

typedef enum
{
  CALL_STATIC,
  CALL_VIRTUAL,
  CALL_NONVIRTUAL,
} CallKind;

/* Arguments in either of the forms that JNI takes. */
typedef struct
{
  const jvalue *array;
  va_list *list;
} Source;

static jvalue
take_argument (Source *source, PetriType type)
{
  if (source->list == NULL)
    return *source->array++;
  switch (type)
    {
    case PETRI_TYPE_REFERENCE:
      return (jvalue){ .l = va_arg (*source->list, jobject) };
    case PETRI_TYPE_LONG:
      return (jvalue){ .j = va_arg (*source->list, jlong) };
    case PETRI_TYPE_FLOAT:
      return (jvalue){ .f = (jfloat) va_arg (*source->list, jdouble) };
    case PETRI_TYPE_DOUBLE:
      return (jvalue){ .d = va_arg (*source->list, jdouble) };
    default:
      return (jvalue){ .i = va_arg (*source->list, jint) };
    }
}

static void
take_arguments (PetriThread *thread, const PetriMethod *method, Source source, PetriValue *slots)
{
  for (const PetriType *type = method->parameter_types; *type != 0; type++)
    {
      jvalue value = take_argument (&source, *type);

      *slots = *type == PETRI_TYPE_REFERENCE ? PETRI_REF (petri_jni_get_ref (thread, value.l))
                                             : petri_jni_widen (PETRI_LONG (value.j), *type);
      slots += petri_type_get_slots (*type);
    }
}

static PetriValue
call_running (PetriThread *thread, CallKind kind, jobject object, PetriMethod *method,
              Source source)
{
  PetriValue slots[method->argument_slots + 1];

  if (kind != CALL_STATIC)
    {
      slots[0] = PETRI_REF (petri_jni_get_ref (thread, object));
      if (!petri_require_object (thread, slots[0].ref))
        return PETRI_VOID;
    }
  if (kind == CALL_VIRTUAL && (method = petri_select_method (thread, slots[0].ref, method)) == NULL)
    return PETRI_VOID;
  if (method->access & PETRI_ACC_ABSTRACT)
    return PETRI_THROW ("java/lang/AbstractMethodError", "%s", method->name);

  take_arguments (thread, method, source, slots + (kind != CALL_STATIC));
  PetriValue result = petri_call (thread, method, slots);
  return petri_has_exception (thread) ? PETRI_VOID : result;
}

/* A reference comes back as a local one. An exception that the caller has left pending, against the
 * rules, is pending afterwards too. */
static jvalue
call (CallKind kind, jobject object, jmethodID id, Source source)
{
  PETRI_ENTER (thread);
  PetriMethod *method = (PetriMethod *) id;
  jobject earlier = petri_jni_new_local (thread, petri_take_exception (thread));
  PetriValue result = call_running (thread, kind, object, method, source);

  if (G_UNLIKELY (earlier != NULL) && !petri_has_exception (thread))
    thread->exception = petri_jni_get_ref (thread, earlier);
  return method->return_type == PETRI_TYPE_REFERENCE
             ? (jvalue){ .l = petri_jni_new_local (thread, result.ref) }
             : (jvalue){ .j = result.j };
}

static jvalue
call_with_list (CallKind kind, jobject object, jmethodID id, va_list arguments)
{
  va_list copy;

  va_copy (copy, arguments);
  jvalue result = call (kind, object, id, (Source){ .list = &copy });
  va_end (copy);
  return result;
}

/* A function's three forms. @finish turns the jvalue called result into what it returns. */
#define DEFINE_FORMS(name, type, finish, kind, ...)                                 \
  static type name##A (JNIEnv *env, __VA_ARGS__, jmethodID id, const jvalue *array) \
  {                                                                                 \
    jvalue result = call (kind, target, id, (Source){ .array = array });            \
    finish;                                                                         \
  }                                                                                 \
  static type name##V (JNIEnv *env, __VA_ARGS__, jmethodID id, va_list list)        \
  {                                                                                 \
    jvalue result = call_with_list (kind, target, id, list);                        \
    finish;                                                                         \
  }                                                                                 \
  static type name (JNIEnv *env, __VA_ARGS__, jmethodID id, ...)                    \
  {                                                                                 \
    va_list list;                                                                   \
    va_start (list, id);                                                            \
    jvalue result = call_with_list (kind, target, id, list);                        \
    va_end (list);                                                                  \
    finish;                                                                         \
  }

#define DEFINE_CALLS(Name, type, finish)                                                     \
  DEFINE_FORMS (Call##Name##Method, type, finish, CALL_VIRTUAL, jobject target)              \
  DEFINE_FORMS (CallStatic##Name##Method, type, finish, CALL_STATIC, jclass target)          \
  DEFINE_FORMS (CallNonvirtual##Name##Method, type, finish, CALL_NONVIRTUAL, jobject target, \
                jclass mirror)

#define DEFINE_PRIMITIVE_CALLS(Name, type, tag, member) \
  DEFINE_CALLS (Name, type, return (type) result.member)

PETRI_JNI_FOR_PRIMITIVES (DEFINE_PRIMITIVE_CALLS)
DEFINE_CALLS (Object, jobject, return result.l)
DEFINE_CALLS (Void, void, (void) result)

static jobject
alloc_object (JNIEnv *env, jclass mirror)
{
  PETRI_ENTER (thread);
  return petri_jni_new_local (thread,
                              petri_object_allocate (thread, petri_jni_get_class (thread, mirror)));
}

static jobject
keep_if_constructed (JNIEnv *env, jobject object)
{
  if (!(*env)->ExceptionCheck (env))
    return object;
  (*env)->DeleteLocalRef (env, object);
  return NULL;
}

static jobject
NewObjectA (JNIEnv *env, jclass mirror, jmethodID id, const jvalue *array)
{
  jobject object = alloc_object (env, mirror);

  if (object != NULL)
    CallNonvirtualVoidMethodA (env, object, mirror, id, array);
  return keep_if_constructed (env, object);
}

static jobject
NewObjectV (JNIEnv *env, jclass mirror, jmethodID id, va_list list)
{
  jobject object = alloc_object (env, mirror);

  if (object != NULL)
    CallNonvirtualVoidMethodV (env, object, mirror, id, list);
  return keep_if_constructed (env, object);
}

static jobject
NewObject (JNIEnv *env, jclass mirror, jmethodID id, ...)
{
  va_list list;

  va_start (list, id);
  jobject object = NewObjectV (env, mirror, id, list);
  va_end (list);
  return object;
}

static jmethodID
find_method (jclass mirror, const char *name, const char *descriptor, guint16 static_flag)
{
  PETRI_ENTER (thread);
  PetriClass *klass = petri_jni_get_class (thread, mirror);

  if (!petri_class_initialise (thread, klass, "JNI"))
    return NULL;

  PetriMethod *method = petri_class_find_method (klass, name, descriptor);
  if (method != NULL && (method->access & PETRI_ACC_STATIC) == static_flag
      && (name[0] != '<' || method->owner == klass))
    return (jmethodID) method;
  petri_throw (thread, "java/lang/NoSuchMethodError", "%s", name);
  return NULL;
}

static jmethodID
get_method_id (JNIEnv *env, jclass mirror, const char *name, const char *descriptor)
{
  return find_method (mirror, name, descriptor, 0);
}

static jmethodID
get_static_method_id (JNIEnv *env, jclass mirror, const char *name, const char *descriptor)
{
  return find_method (mirror, name, descriptor, PETRI_ACC_STATIC);
}

#define ADD_FORMS(name)     \
  table->name = name;       \
  table->name##A = name##A; \
  table->name##V = name##V;

#define ADD_CALLS(Name, ...)           \
  ADD_FORMS (Call##Name##Method)       \
  ADD_FORMS (CallStatic##Name##Method) \
  ADD_FORMS (CallNonvirtual##Name##Method)

void
petri_jni_add_calls (PetriJniTable *table)
{
  table->GetMethodID = get_method_id;
  table->GetStaticMethodID = get_static_method_id;
  table->AllocObject = alloc_object;
  ADD_FORMS (NewObject)
  ADD_CALLS (Object)
  ADD_CALLS (Void)
  PETRI_JNI_FOR_PRIMITIVES (ADD_CALLS)
}
