/* The walk that petri_simplify () makes, down the dominator tree, and the passes that ride on it.
 */
#pragma once

#include "passes/effects.h"

#define PETRI_MAX_KNOWN_VALUES 24

/* What a place in memory holds. */
typedef struct
{
  const PetriNode *access; /* a load or store of the place */
  PetriNode *value;
} PetriKnownValue;

typedef struct
{
  PetriKnownValue *values;
  guint count;
} PetriKnownMemory;

typedef struct
{
  PetriGraph *graph;
  PetriBlock *block;
  PetriBlock **dominators; /* of the present block, by depth */

  PetriNode **numbered; /* a hash table of pure nodes */
  guint numbered_mask;

  PetriKnownMemory memory;
  PetriKnownMemory *memory_after; /* by block */
  const PetriEffects *loop_effects;
} PetriWalk;

/* Whether what happened in @block, which the walk has reached, has happened on the way here. Once
 * it is false of a block, it stays false. */
static inline gboolean
petri_walk_has_passed (const PetriWalk *self, const PetriBlock *block)
{
  return block->dominator_depth <= self->block->dominator_depth
         && self->dominators[block->dominator_depth] == block;
}

/* value-numbering.c */

void petri_numbering_start (PetriWalk *walk);

/* An earlier node that computes the same as the pure @node, or else @node. */
PetriNode *petri_numbering_find (PetriWalk *walk, PetriNode *node);

PetriNode *petri_numbering_find_phi (PetriWalk *walk, PetriNode *phi);

/* conditions.c */

void petri_conditions_learn (PetriWalk *walk, PetriRelation test);
PetriAnswer petri_conditions_decide (PetriWalk *walk, PetriRelation test);

/* A simpler node, given the tests on the way here, or else @node. */
PetriNode *petri_conditions_simplify (PetriWalk *walk, PetriNode *node);

/* loads.c */

void petri_loads_start (PetriWalk *walk);
void petri_loads_enter_block (PetriWalk *walk);
void petri_loads_leave_block (PetriWalk *walk);

/* Follows what @node does to memory. For a load whose value is known, returns that; else @node. */
PetriNode *petri_loads_visit (PetriWalk *walk, PetriNode *node);
