/* The C functions that compiled instructions call. */
#include "builder/routines.h"

#include <engine/runtime.h>
#include <math.h>
#include <petri/compound-objects.h>
#include <petri/vm.h>
#include <string.h>

static void
throw_object (PetriThread *thread, PetriRef exception)
{
  thread->exception = exception;
}

static void
throw_negative_length (PetriThread *thread, gint32 length)
{
  petri_throw (thread, "java/lang/NegativeArraySizeException", "%d", length);
}

static void
throw_array_store (PetriThread *thread, PetriRef value)
{
  petri_throw_array_store (thread, petri_ref_get_class (value));
}

static void
throw_class_cast (PetriThread *thread, PetriRef object, PetriClass *klass)
{
  petri_throw_class_cast (thread, petri_ref_get_class (object), klass);
}

static void
throw_not_implemented (PetriThread *thread, PetriRef receiver, PetriClass *interface)
{
  petri_throw_wrong_receiver (thread, petri_ref_get_class (receiver), interface, FALSE);
}

static void
throw_wrong_special (PetriThread *thread, PetriRef receiver, PetriClass *interface)
{
  petri_throw_wrong_receiver (thread, petri_ref_get_class (receiver), interface, TRUE);
}

static void
initialise (PetriThread *thread, PetriClass *klass)
{
  petri_class_initialise (thread, klass, "compiled code");
}

static PetriRef
new_multi_array (PetriThread *thread, PetriClass *klass, PetriRef length_array)
{
  gint32 lengths[G_MAXUINT8];
  guint dimensions = (guint) petri_array_get_length (length_array);

  memcpy (lengths, petri_array_get_elements (length_array), dimensions * sizeof (gint32));
  return petri_heap_new_multi_array (thread, klass, lengths, dimensions);
}

/* Programs mostly take remainders of whole numbers, for which fmod () is slow. */
static double
take_remainder (double a, double b)
{
  if (!(fabs (a) < 0x1p62 && fabs (b) < 0x1p62 && b != 0) || a != (double) (gint64) a
      || b != (double) (gint64) b)
    return fmod (a, b);
  return copysign ((double) ((gint64) a % (gint64) b), a);
}

#define ROUTINE(name, function, result) \
  const PetriRoutine petri_routine_##name = { #name, function, PETRI_TYPE_##result }

#define THROWER(name, function, exception) \
  const PetriRoutine petri_routine_##name = { #name, function, PETRI_TYPE_VOID, 0, exception }

ROUTINE (throw, throw_object, VOID);
THROWER (throw_null_pointer, petri_throw_null_pointer, "java/lang/NullPointerException");
THROWER (throw_division_by_zero, petri_throw_division_by_zero, "java/lang/ArithmeticException");
THROWER (throw_array_index, petri_throw_array_index, "java/lang/ArrayIndexOutOfBoundsException");
ROUTINE (throw_negative_length, throw_negative_length, VOID);
THROWER (throw_array_store, throw_array_store, "java/lang/ArrayStoreException");
THROWER (throw_class_cast, throw_class_cast, "java/lang/ClassCastException");
ROUTINE (throw_not_implemented, throw_not_implemented, VOID);
ROUTINE (throw_wrong_special, throw_wrong_special, VOID);
ROUTINE (initialise, initialise, VOID);
ROUTINE (new_multi_array, new_multi_array, REFERENCE);
ROUTINE (float_remainder, fmodf, FLOAT);
ROUTINE (double_remainder, take_remainder, DOUBLE);
