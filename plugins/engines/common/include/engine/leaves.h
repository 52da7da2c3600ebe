/* Leaf functions: the common cases of hot library methods, in C, for any engine to call without a
 * frame. */
#pragma once

#include <petri/class.h>

/* Does the method's work and sets @result, or returns FALSE having done nothing, when the method
 * itself must be called. It neither throws nor reaches a safepoint. The receiver is not null, and
 * @result may be @arguments. */
typedef gboolean (*PetriLeaf) (PetriThread *thread, const PetriValue *arguments,
                               PetriValue *result);

/* NULL if @method has none. Any thread; no safepoint. */
PetriLeaf petri_leaf_find (const PetriMethod *method);
