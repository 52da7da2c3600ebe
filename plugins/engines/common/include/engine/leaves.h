/* Leaf functions: the common cases of hot library methods, in C, for any engine to call without a
 * frame. */
#pragma once

#include <petri/class.h>

/* Does the method's work and sets @result, or returns FALSE having done nothing, when the method
 * itself must be called. It neither throws nor reaches a safepoint. The receiver is not null, and
 * @result may be @arguments. */
typedef gboolean (*PetriLeaf) (PetriThread *thread, const PetriValue *arguments,
                               PetriValue *result);

typedef struct
{
  const char *name;
  const char *descriptor;
  PetriLeaf function;
  gboolean suits_compiler; /* otherwise compiled code does better by itself */
  PetriType writes; /* the type of array elements that it changes: VOID for any, 0 for none */
} PetriLeafMethod;

/* NULL if @method has none. Any thread; no safepoint. */
const PetriLeafMethod *petri_leaf_find (const PetriMethod *method);
