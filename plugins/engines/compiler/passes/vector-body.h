/* Writes the vector form of a loop's body. */
#pragma once

#include "passes/vector-accesses.h"

typedef struct
{
  const PetriVectorPlan *plan;
  PetriCursor before; /* ahead of the vector loops, and after the last safepoint */
  PetriCursor here;
  PetriNode **vectors; /* by node: its value in the present step */
  PetriNode **scalars; /* by node: its value where the vector loops start */
  struct PetriStream *streams;
  guint stream_count;
  PetriBlock **exits; /* where a step goes if one of its lanes would leave the loop */
  guint exit_count;
} PetriVectorWriter;

/* A long, made ahead of the loop: see vector-limits.c. It may be negative. */
PetriNode *petri_vector_count_iterations (PetriGraph *graph, const PetriVectorPlan *plan);

/* Ends the cursor's block, and gives the two that follow. */
void petri_vector_branch (PetriCursor at, PetriRelation test, float probability,
                          PetriBlock **successors);

/* An operation on the plan's number of lanes, at the cursor. */
PetriNode *petri_vector_add (const PetriVectorWriter *self, PetriCursor at, PetriIrOp op,
                             PetriType lane, guint input_count, PetriNode *const *inputs);

/* @scalar in every lane, made ahead of the loops. */
PetriNode *petri_vector_broadcast (const PetriVectorWriter *self, PetriType lane,
                                   PetriNode *scalar);

/* Writes one step, @further iterations after the long @moved, which counts them in the plan's
 * direction. */
void petri_vector_write_step (PetriVectorWriter *self, PetriNode *moved, guint further);

/* A copy at the cursor of what the loop computes as @node, given the phis' values in @scalars. */
PetriNode *petri_vector_evaluate (const PetriLoop *loop, PetriCursor at, PetriNode **scalars,
                                  PetriNode *node);

/* Likewise the address of an @access, less its offset. It is good until a safepoint. */
PetriNode *petri_vector_locate (const PetriLoop *loop, PetriCursor at, PetriNode **scalars,
                                const PetriNode *access);
