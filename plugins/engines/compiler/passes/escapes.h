/* Partial escape analysis. An object stays *virtual*, with its fields in SSA values and no locks,
 * for as long as it is only read, written, locked and compared. It becomes *real* at the start of
 * the first block, on each path, that needs more. So a path on which it never escapes allocates
 * nothing.
 *
 * An object stored in another counts as escaping. Once that other is virtual, the next round can
 * take it too. */
#pragma once

#include "passes/passes.h"

#define PETRI_MAX_CANDIDATES 64 /* in a round, so that a set of them is one word */

typedef guint64 PetriCandidateSet;

/* An allocation, or a phi of candidates that is the only name left for each of them. Its node's
 * note leads here. */
typedef struct PetriCandidate
{
  PetriNode *node;
  const PetriNode *model; /* an allocation of its class and length */
  guint number;
  gboolean changes_in_loop; /* one that does not hold its node */
  guint first_slot;         /* the rewriting's */

  /* Those that phis connect are a family, and one of them keeps what they share. */
  struct PetriCandidate *family;
  PetriMemoryAccess *fields; /* an element's offset includes its index */
  guint field_count;
} PetriCandidate;

typedef struct
{
  PetriCandidateSet live_in;
  PetriCandidateSet real; /* throughout the block */
} PetriBlockEscapes;

typedef struct
{
  PetriGraph *graph;
  PetriCandidate *candidates[PETRI_MAX_CANDIDATES]; /* by number */
  PetriCandidateSet chosen;
  PetriBlockEscapes *blocks;
  guint32 mark; /* of the states whose notes are the candidates in their frames */
} PetriEscapes;

/* candidates.c: numbers the nodes that may become virtual, and makes their families. */
void petri_escapes_find_candidates (PetriEscapes *self);

/* Whether @user can take the virtual @candidate as this input. */
gboolean petri_candidate_allows (const PetriCandidate *self, const PetriNode *user, guint input);

/* Where the field that @access touches lies in the family's list; .field_count if it is not there.
 */
guint petri_candidate_find_field (const PetriCandidate *self, const PetriNode *access);

/* Makes room for that field. Returns FALSE if the object has too many. */
gboolean petri_candidate_add_field (PetriCandidate *self, PetriGraph *graph,
                                    const PetriNode *access);

/* The candidates that a state's frames mention; and those with its virtual objects' fields. */
PetriCandidateSet petri_escapes_find_in_frames (const PetriEscapes *self, PetriState *state);
PetriCandidateSet petri_escapes_find_in_state (const PetriEscapes *self, PetriState *state);

/* escape-analysis.c: decides where each is real, and keeps those that gain by it. */
void petri_escapes_analyse (PetriEscapes *escapes);

static inline PetriCandidate *
petri_node_get_candidate (const PetriNode *node)
{
  return node != NULL ? node->note : NULL;
}

static inline PetriCandidateSet
petri_node_get_candidate_set (const PetriNode *node)
{
  const PetriCandidate *candidate = petri_node_get_candidate (node);

  return candidate != NULL ? (PetriCandidateSet) 1 << candidate->number : 0;
}

static inline PetriCandidateSet
petri_find_candidates_in (PetriNode *const *values, guint count)
{
  PetriCandidateSet found = 0;

  for (guint i = 0; i < count; i++)
    found |= petri_node_get_candidate_set (values[i]);
  return found;
}

/* Removes the first candidate from a set that has one. */
static inline PetriCandidate *
petri_escapes_take (const PetriEscapes *self, PetriCandidateSet *set)
{
  PetriCandidate *first = self->candidates[__builtin_ctzll (*set)];

  *set &= *set - 1;
  return first;
}

/* Those that are allocated at the start of @block. */
static inline PetriCandidateSet
petri_escapes_get_materialised (const PetriEscapes *self, const PetriBlock *block)
{
  const PetriBlockEscapes *sets = &self->blocks[block->id];

  return block->predecessor_count != 1
             ? 0
             : sets->real & sets->live_in & ~self->blocks[block->predecessors[0]->id].real;
}

static inline gint32
petri_allocation_get_length (const PetriNode *self)
{
  return self->op == PETRI_IR_NEW_ARRAY ? (gint32) self->inputs[0]->bits : 0;
}
