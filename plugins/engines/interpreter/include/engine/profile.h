/* What the interpreter has seen a method do, by bytecode index. A method gets a profile once it is
 * warm, and only when a compiler is listening. Threads update it without synchronising, so every
 * figure is a hint, and may change while it is read. */
#pragma once

#include <engine/frames.h>
#include <petri/class.h>

#define PETRI_PROFILE_CLASSES 2

typedef struct
{
  guint32 taken;
  guint32 not_taken;
} PetriBranchProfile;

/* The first classes met. An id is 0 while unused; it is cleared when its class is unloaded. */
typedef struct
{
  PetriClassId ids[PETRI_PROFILE_CLASSES];
  guint32 counts[PETRI_PROFILE_CLASSES];
  guint32 other_count;
  guint32 null_count;
} PetriClassProfile;

typedef enum
{
  PETRI_SEEN_THROW = 1 << 0, /* the instruction threw, or passed on its callee's exception */
  PETRI_SEEN_CATCH = 1 << 1, /* the handler that starts here was entered */
} PetriSeen;

typedef struct PetriProfile PetriProfile;
struct PetriProfile
{
  PetriMethod *method;
  guint32 invocations;
  guint32 iterations; /* of all its loops */

  /* The compiler is told that the method is hot when either count passes its limit. It may change
   * the limits, to hear again sooner or later. */
  guint32 invocation_limit;
  guint32 iteration_limit;

  guint8 *seen;            /* by bci: PetriSeen */
  guint8 *deoptimisations; /* by bci: the compiler's, to count or flag as it likes; at first 0 */

  guint32 *cell_indices; /* by bci: where the instruction's counts start in .cells */
  guint32 *cells;
};

/* NULL until the method is warm. */
static inline PetriProfile *
petri_method_peek_profile (const PetriMethod *method)
{
  return __atomic_load_n (&method->engine_words[PETRI_METHOD_WORD_PROFILE], __ATOMIC_ACQUIRE);
}

/* Makes an empty one if need be. @method has code. Any thread; no safepoint. */
PetriProfile *petri_method_get_profile (PetriMethod *method);

/* For a conditional branch. One with no counts at all has not run since the method became warm. */
static inline PetriBranchProfile *
petri_profile_get_branch (const PetriProfile *self, guint bci)
{
  return (PetriBranchProfile *) (self->cells + self->cell_indices[bci]);
}

/* For a switch: the default's count, and then each case's, in the order of the bytecode. */
static inline guint32 *
petri_profile_get_switch (const PetriProfile *self, guint bci)
{
  return self->cells + self->cell_indices[bci];
}

/* The receiver of invokevirtual or invokeinterface, the operand of checkcast or instanceof, or the
 * value that aastore stores. */
static inline PetriClassProfile *
petri_profile_get_classes (const PetriProfile *self, guint bci)
{
  return (PetriClassProfile *) (self->cells + self->cell_indices[bci]);
}
