/* How an intrinsic is declared, and what its builder may use. */
#pragma once

#include "intrinsics/intrinsics.h"

#include <engine/leaves.h>

typedef struct PetriIntrinsic PetriIntrinsic;

/* An array of these ends with a zeroed entry. */
struct PetriIntrinsic
{
  const char *owner;
  const char *name;
  const char *descriptor;

  /* As petri_intrinsic_apply (). A receiver has been checked for null. */
  gboolean (*build) (PetriParser *parser, PetriInvocation call, const PetriIntrinsic *intrinsic);
  gint variant;
  gconstpointer function;
};

extern const PetriIntrinsic petri_number_intrinsics[];
extern const PetriIntrinsic petri_object_intrinsics[];
extern const PetriIntrinsic petri_array_intrinsics[];

/* For any method of jdk.internal.misc.Unsafe. */
gboolean petri_intrinsic_build_unsafe (PetriParser *parser, PetriInvocation call);

/* For Object.clone (), on what is known to be an array. */
gboolean petri_intrinsic_clone_array (PetriParser *parser, PetriInvocation call);

/* For a method that has a leaf function. */
gboolean petri_intrinsic_build_leaf (PetriParser *parser, PetriInvocation call,
                                     const PetriLeafMethod *leaf);

/* Delivers @result, which may be NULL. Returns TRUE. */
gboolean petri_intrinsic_finish (PetriParser *parser, PetriInvocation call, PetriNode *result);

/* Goes on where @test holds, and elsewhere leaves the call to the real method. */
void petri_intrinsic_require (PetriParser *parser, PetriInvocation call, PetriRelation test);

/* 1 where @test holds, and otherwise 0. */
PetriNode *petri_intrinsic_get_truth (PetriParser *parser, PetriRelation test);

/* The class that a constant mirror stands for; NULL if @mirror is not constant. */
PetriClass *petri_intrinsic_get_constant_class (PetriParser *parser, const PetriNode *mirror);
PetriNode *petri_intrinsic_get_thread (PetriParser *parser);

/* The intrinsic's C function, as a routine. */
const PetriRoutine *petri_intrinsic_get_routine (PetriParser *parser, const PetriIntrinsic *self,
                                                 PetriType result, PetriType writes);
