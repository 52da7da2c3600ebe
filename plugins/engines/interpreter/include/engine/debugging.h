/* What a compiler must know of a debugger. */
#pragma once

#include <petri/method.h>

/* Settled before any Java code runs. If set, compiled code keeps every local that has a type,
 * removes no allocation, and leaves every exception to the interpreter. */
extern gboolean petri_is_debuggable;

/* Whether @method must be interpreted for now, and not inlined: it has a breakpoint, or may use a
 * watched field. That changes only while the world is stopped. */
gboolean petri_method_is_debugged (PetriMethod *method);

/* While this is set, each frame of a walk on this thread has .locals, though only until the walk's
 * function returns. */
extern __thread gboolean petri_walk_lends_locals;

/* The type of each local before each instruction, whether or not it will be used again. */
typedef struct PetriLocalTypes PetriLocalTypes;

/* Of a local that is unset on some path, or has different types, or is a second half. */
#define PETRI_NO_LOCAL_TYPE PETRI_TYPE_VOID

/* NULL for a method with jsr, or many thousands of locals. A native method has its arguments, at
 * index 0. */
PetriLocalTypes *petri_local_types_new (PetriMethod *method);
void petri_local_types_free (PetriLocalTypes *self);

/* By local, and ended by 0. Narrow integers count as int. Empty if nothing reaches @bci. */
const PetriType *petri_local_types_get (const PetriLocalTypes *self, guint bci);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriLocalTypes, petri_local_types_free)
