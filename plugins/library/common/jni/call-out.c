/* Calls a native method's JNI function. */
#include "jni/binding.h"
#include "jni/functions.h"
#include <ffi.h>
#include <petri/vectors.h>

/* The System V convention hands out registers to integers and to floating-point values separately,
 * and then puts integers on the stack in order. So one C prototype fits every function that has no
 * more of each than this, and libffi is needed only for the rest. */
#define DIRECT_INTEGERS 12
#define DIRECT_FLOATS 8

/* Most functions take no more integers than there are registers for, and nothing else. */
#define INTEGER_REGISTERS 6

/* Comes back in both result registers, of which the function has set one. */
typedef struct
{
  gint64 integer;
  double floating;
} DirectResult;

typedef DirectResult (*DirectFunction) (gint64, gint64, gint64, gint64, gint64, gint64, gint64,
                                        gint64, gint64, gint64, gint64, gint64, double, double,
                                        double, double, double, double, double, double);

typedef DirectResult (*ShortFunction) (gint64, gint64, gint64, gint64, gint64, gint64);

static inline gboolean
is_floating (PetriType type)
{
  return type == PETRI_TYPE_FLOAT || type == PETRI_TYPE_DOUBLE;
}

/* An argument's own slot serves as its local reference. */
static inline PetriValue
to_native (PetriValue *argument, PetriType type)
{
  if (type != PETRI_TYPE_REFERENCE)
    return *argument;
  return PETRI_LONG (argument->ref != PETRI_NULL ? (guintptr) &argument->ref : 0);
}

static inline PetriValue
choose_result (const PetriMethod *method, DirectResult registers)
{
  return is_floating (method->return_type) ? (PetriValue){ .d = registers.floating }
                                           : PETRI_LONG (registers.integer);
}

/* This and the next return FALSE, having done nothing, if the arguments do not fit. */
static inline gboolean
call_in_registers (PetriThread *thread, const PetriMethod *method, jobject target,
                   PetriValue *arguments, PetriValue *result)
{
  gint64 i[INTEGER_REGISTERS] = { (gint64) petri_jni_get_env (thread), (gint64) target };
  guint integers = 2;

  for (const PetriType *type = method->parameter_types; *type != 0; type++)
    {
      if (is_floating (*type) || integers == INTEGER_REGISTERS)
        return FALSE;
      i[integers++] = to_native (arguments, *type).j;
      arguments += petri_type_get_slots (*type);
    }

  petri_thread_become_safe (thread);
  *result = choose_result (
      method, ((ShortFunction) method->native_data) (i[0], i[1], i[2], i[3], i[4], i[5]));
  petri_thread_become_running (thread);
  return TRUE;
}

static G_NO_INLINE gboolean
call_directly (PetriThread *thread, const PetriMethod *method, jobject target,
               PetriValue *arguments, PetriValue *result)
{
  gint64 i[DIRECT_INTEGERS] = { (gint64) petri_jni_get_env (thread), (gint64) target };
  double f[DIRECT_FLOATS] = {};
  guint integers = 2;
  guint floats = 0;

  for (const PetriType *type = method->parameter_types; *type != 0; type++)
    {
      if (is_floating (*type) ? floats == DIRECT_FLOATS : integers == DIRECT_INTEGERS)
        return FALSE;
      if (is_floating (*type))
        f[floats++] = arguments->d;
      else
        i[integers++] = to_native (arguments, *type).j;
      arguments += petri_type_get_slots (*type);
    }

  petri_thread_become_safe (thread);
  DirectResult registers = ((DirectFunction) method->native_data) (
      i[0], i[1], i[2], i[3], i[4], i[5], i[6], i[7], i[8], i[9], i[10], i[11], f[0], f[1], f[2],
      f[3], f[4], f[5], f[6], f[7]);
  petri_thread_become_running (thread);
  *result = choose_result (method, registers);
  return TRUE;
}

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
          values[i] = to_native (arguments, type);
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
  if (!call_in_registers (thread, method, (jobject) target, arguments, &result)
      && !call_directly (thread, method, (jobject) target, arguments, &result))
    result = call_through_libffi (thread, method, (jobject) target, arguments);
  petri_vectors_clear_upper_halves ();

  if (method->return_type != PETRI_TYPE_REFERENCE)
    result = petri_jni_widen (result, method->return_type);
  else if (!petri_has_exception (thread))
    result = PETRI_REF (petri_jni_get_ref (thread, GSIZE_TO_POINTER (result.j)));
  petri_jni_close_frame (thread, &frame);
  return result;
}
