/* How an intrinsic is declared, and what its builder may use. */
#pragma once

#include "intrinsics/intrinsics.h"
#include "runtime/convention.h"

#include <petri/intrinsics.h>
#include <petri/vm.h>

typedef struct PetriRecipe PetriRecipe;

/* How to build one intrinsic. */
struct PetriRecipe
{
  /* As petri_intrinsic_apply (). A receiver has been checked for null. */
  gboolean (*build) (PetriParser *parser, PetriInvocation call, const PetriRecipe *recipe);
  gint variant;
  gconstpointer function;
};

/* By PetriIntrinsic. Each has those of one subject. */
extern const PetriRecipe petri_number_recipes[PETRI_INTRINSIC_COUNT];
extern const PetriRecipe petri_object_recipes[PETRI_INTRINSIC_COUNT];
extern const PetriRecipe petri_thread_recipes[PETRI_INTRINSIC_COUNT];
extern const PetriRecipe petri_array_recipes[PETRI_INTRINSIC_COUNT];
extern const PetriRecipe petri_comparison_recipes[PETRI_INTRINSIC_COUNT];
extern const PetriRecipe petri_memory_recipes[PETRI_INTRINSIC_COUNT];
extern const PetriRecipe petri_foreign_recipes[PETRI_INTRINSIC_COUNT];

/* Each thread has a few slots, through which compiled code passes values to C. */
void petri_intrinsic_fill_slot (PetriParser *parser, guint slot, PetriNode *value);
PetriNode *petri_intrinsic_get_slots (PetriParser *parser);

/* For Object.clone (), on what is known to be Cloneable, and on what is known to be an array. */
void petri_intrinsic_clone (PetriParser *parser, PetriInvocation call);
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

/* A C function that writes no memory, as a routine that stands for @call. */
const PetriRoutine *petri_intrinsic_get_routine (PetriParser *parser, PetriInvocation call,
                                                 gconstpointer function);
