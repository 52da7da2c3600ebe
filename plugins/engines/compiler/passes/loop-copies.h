/* Copying loops, and the frame states in them. While nodes are being copied, the note of each leads
 * to its newest copy. */
#pragma once

#include "passes/loops.h"

static inline PetriNode *
petri_node_get_copy (PetriNode *self)
{
  return self == NULL || self->note == NULL ? self : self->note;
}

/* A node in no block, whose inputs and state name the newest copies. It becomes the newest copy. */
PetriNode *petri_node_copy_in_loop (PetriGraph *graph, PetriNode *self);

/* The block that the only way out of @loop leads to; NULL if there is not just one, or if the loop
 * has inner ones or over @max_nodes. Such a loop can be replaced by copies. */
PetriBlock *petri_loop_find_sole_exit (const PetriGraph *graph, const PetriLoop *loop,
                                       guint max_nodes);

typedef struct
{
  PetriBlock **blocks; /* by id, less the header's */
  PetriBlock *header;  /* its one predecessor is its latch, and so its phis have one input */
} PetriLoopCopy;

/* Makes @count copies, which all lead to the loop's exit, and cuts the loop off from its entry. The
 * graph is to be tidied once they have been entered. */
void petri_loop_make_copies (PetriGraph *graph, const PetriLoop *loop, PetriLoopCopy *copies,
                             guint count);

/* Replaces the loop by a copy for each of its first @iterations, and one more that is still a loop.
 */
void petri_loop_peel (PetriGraph *graph, const PetriLoop *loop, PetriLoopCopy *copies,
                      guint iterations);

/* Ends @from with a jump into the copy. @values are for its phis, in their order. */
void petri_loop_copy_enter (PetriGraph *graph, const PetriLoopCopy *self, PetriBlock *from,
                            PetriNode *const *values);

/* The inputs at @edge of the phis that lead @block. */
PetriNode **petri_block_list_phi_inputs (PetriGraph *graph, const PetriBlock *block, guint edge);
