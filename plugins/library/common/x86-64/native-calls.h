/* Calls a JNI function without libffi, where the calling convention allows it. */
#pragma once

#include "entry.h"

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

/* Returns FALSE, having done nothing, if the arguments do not fit. */
static inline gboolean
petri_call_native_directly (PetriThread *thread, const PetriMethod *method, jobject target,
                            PetriValue *arguments, PetriValue *result)
{
  gint64 i[DIRECT_INTEGERS] = { (gint64) petri_jni_get_env (thread), (gint64) target };
  double f[DIRECT_FLOATS] = {};
  guint integers = 2;
  guint floats = 0;
  DirectResult registers;

  for (const PetriType *type = method->parameter_types; *type != 0; type++)
    {
      if (is_floating (*type) ? floats == DIRECT_FLOATS : integers == DIRECT_INTEGERS)
        return FALSE;
      if (is_floating (*type))
        f[floats++] = arguments->d;
      else
        i[integers++] = petri_jni_from_argument (arguments, *type).j;
      arguments += petri_type_get_slots (*type);
    }

  petri_thread_become_safe (thread);
  if (integers <= INTEGER_REGISTERS && floats == 0)
    registers = ((ShortFunction) method->native_data) (i[0], i[1], i[2], i[3], i[4], i[5]);
  else
    registers = ((DirectFunction) method->native_data) (i[0], i[1], i[2], i[3], i[4], i[5], i[6],
                                                        i[7], i[8], i[9], i[10], i[11], f[0], f[1],
                                                        f[2], f[3], f[4], f[5], f[6], f[7]);
  petri_thread_become_running (thread);
  *result = is_floating (method->return_type) ? (PetriValue){ .d = registers.floating }
                                              : (PetriValue){ .j = registers.integer };
  return TRUE;
}
