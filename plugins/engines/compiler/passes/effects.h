/* Which memory a node, or a loop, may change. */
#pragma once

#include "ir/folding.h"

/* A set of kinds of place: a bit for the elements of each type, and one for each field, which it
 * shares with others by a hash. */
typedef guint64 PetriEffects;

#define PETRI_ALL_EFFECTS G_MAXUINT64

/* What a load depends on: nothing, if its place never changes. */
PetriEffects petri_access_get_effects (const PetriMemoryAccess *access);
PetriEffects petri_node_get_effects (const PetriNode *node);

/* By loop. */
PetriEffects *petri_find_loop_effects (PetriGraph *graph);

/* Whether the stamp of its base rules out what a load or store accesses. Such a node lies behind a
 * test that always fails, though no pass may have seen that yet. */
gboolean petri_access_is_impossible (const PetriNode *node);

/* Indices with one root lie at fixed distances. */
typedef struct
{
  PetriNode *root; /* NULL for a constant */
  gint64 addend;
} PetriLinearIndex;

static inline gboolean
petri_node_is_access (const PetriNode *self)
{
  return self->op == PETRI_IR_LOAD || self->op == PETRI_IR_STORE;
}

PetriLinearIndex petri_index_split (PetriNode *index);

/* Whether it may be merged with others, and moved. */
static inline gboolean
petri_access_is_plain (const PetriMemoryAccess *access)
{
  return access->order == PETRI_ORDER_PLAIN
         && (access->flags & (PETRI_PLACE_UNSAFE | PETRI_PLACE_PRIVATE)) == 0;
}
