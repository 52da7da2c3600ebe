/* Calls a native method's JNI function. */
#include "jni/binding.h"
#include "jni/functions.h"
#include <ffi.h>
#include <native-calls.h>
#include <processor.h>

static ffi_type *
get_ffi_type (PetriType type)
{
  return type == PETRI_TYPE_FLOAT    ? &ffi_type_float
         : type == PETRI_TYPE_DOUBLE ? &ffi_type_double
                                     : &ffi_type_sint64;
}

static G_NO_INLINE PetriValue
call_through_libffi (PetriThread *thread, const PetriMethod *method, jobject target,
                     PetriValue *arguments)
{
  guint count = 2 + strlen ((const char *) method->parameter_types);
  PetriValue values[count];
  ffi_type *types[count];
  gpointer addresses[count];
  PetriValue result = {};
  ffi_cif interface;

  values[0] = PETRI_LONG (petri_jni_get_env (thread));
  values[1] = PETRI_LONG (target);
  for (guint i = 0; i < count; i++)
    {
      PetriType type = i < 2 ? PETRI_TYPE_LONG : method->parameter_types[i - 2];

      types[i] = get_ffi_type (type);
      addresses[i] = &values[i];
      if (i >= 2)
        {
          values[i] = petri_jni_from_argument (arguments, type);
          arguments += petri_type_get_slots (type);
        }
    }

  ffi_prep_cif (&interface, FFI_DEFAULT_ABI, count, get_ffi_type (method->return_type), types);
  petri_thread_become_safe (thread);
  ffi_call (&interface, FFI_FN (method->native_data), &result, addresses);
  petri_thread_become_running (thread);
  return result;
}

PetriValue
petri_jni_call_out (PetriThread *thread, PetriMethod *method, PetriValue *arguments)
{
  PetriLocalFrame frame;
  PetriValue result;

  petri_jni_open_frame (thread, &frame, method);
  PetriRef *target = method->access & PETRI_ACC_STATIC
                         ? petri_handle_new (thread, petri_class_get_mirror (method->owner))
                         : &(arguments++)->ref;
  if (!petri_call_native_directly (thread, method, (jobject) target, arguments, &result))
    result = call_through_libffi (thread, method, (jobject) target, arguments);
  petri_vectors_clear_upper_halves ();

  if (method->return_type != PETRI_TYPE_REFERENCE)
    result = petri_jni_widen (result, method->return_type);
  else if (!petri_has_exception (thread))
    result = PETRI_REF (petri_jni_get_ref (thread, GSIZE_TO_POINTER (result.j)));
  petri_jni_close_frame (thread, &frame);
  return result;
}
