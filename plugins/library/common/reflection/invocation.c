/* Method.invoke () and Constructor.newInstance (), where the library has no faster accessor. */
#include "reflection.h"

#define ILLEGAL_ARGUMENT "java/lang/IllegalArgumentException"
#define MAX_ARGUMENT_SLOTS 256

static gboolean
convert_argument (PetriThread *thread, PetriRef argument, const PetriClass *type, PetriValue *value)
{
  gboolean fits;

  if (!petri_class_is_primitive (type))
    {
      *value = PETRI_REF (argument);
      fits =
          argument == PETRI_NULL || petri_class_is_subtype (petri_ref_get_class (argument), type);
    }
  else if (argument == PETRI_NULL)
    return petri_throw (thread, ILLEGAL_ARGUMENT, NULL);
  else
    fits = petri_widen (petri_unbox (thread, argument, value), type->primitive_type, value);
  return fits || petri_throw (thread, ILLEGAL_ARGUMENT, "argument type mismatch");
}

/* Lays the Object[] @boxed out as locals. It reaches a safepoint only by failing. */
static gboolean
convert_arguments (PetriThread *thread, PetriRef executable, PetriRef boxed, PetriValue *locals)
{
  PetriRef types = petri_executable_get_parameter_types (thread, executable);
  gint32 count = petri_array_get_length (types);

  if (count != (boxed != PETRI_NULL ? petri_array_get_length (boxed) : 0))
    return petri_throw (thread, ILLEGAL_ARGUMENT, "wrong number of arguments");
  for (gint32 i = 0; i < count; i++)
    {
      PetriClass *type = petri_class_from_mirror (petri_array_load (thread, types, i));

      if (!convert_argument (thread, petri_array_load (thread, boxed, i), type, locals))
        return FALSE;
      locals += petri_type_get_slots (type->primitive_type);
    }
  return TRUE;
}

static PetriValue
wrap_exception (PetriThread *thread)
{
  static PetriKnownMethod constructor = { "java/lang/reflect/InvocationTargetException", "<init>",
                                          "(Ljava/lang/Throwable;)V" };
  PetriRef cause = petri_take_exception (thread);
  PetriRef wrapper = petri_construct (thread, &constructor, PETRI_ARGUMENTS (PETRI_REF (cause)));

  if (wrapper != PETRI_NULL)
    thread->exception = wrapper;
  return PETRI_VOID;
}

static gboolean
check_receiver (PetriThread *thread, const PetriMethod *method, PetriRef receiver)
{
  return petri_require_object (thread, receiver)
         && (petri_class_is_subtype (petri_ref_get_class (receiver), method->owner)
             || petri_throw (thread, ILLEGAL_ARGUMENT,
                             "object is not an instance of declaring class"));
}

PETRI_NATIVE (invoke)
{
  PetriMethod *named = petri_method_from_reflected (thread, arguments[0].ref);
  gboolean has_receiver = !(named->access & PETRI_ACC_STATIC);
  PetriValue locals[MAX_ARGUMENT_SLOTS];

  if (!petri_class_initialise (thread, named->owner, "reflection")
      || (has_receiver && !check_receiver (thread, named, arguments[1].ref)))
    return PETRI_VOID;

  PetriMethod *target =
      has_receiver ? petri_select_method (thread, arguments[1].ref, named) : named;
  if (target == NULL)
    return wrap_exception (thread);

  locals[0] = arguments[1];
  if (!convert_arguments (thread, arguments[0].ref, arguments[2].ref, locals + has_receiver))
    return PETRI_VOID;

  PetriValue result = petri_call (thread, target, locals);
  if (petri_has_exception (thread))
    return wrap_exception (thread);
  return PETRI_REF (petri_box (thread, named->return_type, result));
}

PETRI_NATIVES (method_accessor, "jdk/internal/reflect/NativeMethodAccessorImpl",
               { "invoke0", invoke });
PETRI_NATIVES (method_fallback, "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor",
               { "invoke0", invoke });

PETRI_NATIVE (new_instance)
{
  PetriMethod *constructor = petri_method_from_reflected (thread, arguments[0].ref);
  PetriClass *klass = constructor->owner;
  PetriValue locals[MAX_ARGUMENT_SLOTS];

  if (!petri_class_initialise (thread, klass, "reflection"))
    return PETRI_VOID;
  if (klass->access & PETRI_ACC_ABSTRACT)
    return PETRI_THROW ("java/lang/InstantiationException", NULL);

  PetriRef *object = petri_handle_new (thread, petri_heap_new_instance (thread, klass));
  if (*object == PETRI_NULL
      || !convert_arguments (thread, arguments[0].ref, arguments[1].ref, locals + 1))
    return PETRI_VOID;

  locals[0] = PETRI_REF (*object);
  petri_call (thread, constructor, locals);
  return petri_has_exception (thread) ? wrap_exception (thread) : PETRI_REF (*object);
}

PETRI_NATIVES (constructor_accessor, "jdk/internal/reflect/NativeConstructorAccessorImpl",
               { "newInstance0", new_instance });
PETRI_NATIVES (constructor_fallback,
               "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor",
               { "newInstance0", new_instance });
