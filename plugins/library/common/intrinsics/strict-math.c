/* Leaf functions for the native methods of StrictMath, in a library that has them. Those use
 * neither their environment nor their class, so they need nothing of a JNI call. */
#include "jni/binding.h"
#include "leaves.h"

#include <dlfcn.h>

#define FUNCTIONS(X) \
  X (sin)            \
  X (cos)            \
  X (tan)            \
  X (asin) X (acos) X (atan) X (log) X (log10) X (sinh) X (cosh) X (tanh) X (expm1) X (log1p)

#define DEFINE_LEAF(name)                                      \
  static double (*native_##name) (gpointer, gpointer, double); \
  LEAF (strict_##name)                                         \
  {                                                            \
    result->d = native_##name (NULL, NULL, arguments[0].d);    \
    return TRUE;                                               \
  }

FUNCTIONS (DEFINE_LEAF)

static double (*native_atan2) (gpointer, gpointer, double, double);

LEAF (strict_atan2)
{
  result->d = native_atan2 (NULL, NULL, arguments[0].d, arguments[2].d);
  return TRUE;
}

PetriLeafMethod petri_strict_math_leaves[15];

#define ADD_LEAF(name, descriptor)                                                         \
  if ((native_##name = dlsym (petri_libjava, "Java_java_lang_StrictMath_" #name)) != NULL) \
    *next++ = (PetriLeafMethod){ #name, descriptor, strict_##name, TRUE };
#define ADD_UNARY_LEAF(name) ADD_LEAF (name, "(D)D")

void
petri_strict_math_prepare (PetriClass *klass)
{
  PetriLeafMethod *next = petri_strict_math_leaves;

  FUNCTIONS (ADD_UNARY_LEAF)
  ADD_LEAF (atan2, "(DD)D")
}
