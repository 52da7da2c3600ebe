/* What the loop passes share: counted loops, and checks made before a loop. */
#pragma once

#include "passes/passes.h"

#define PETRI_MAX_STRIDE 1024

/* A loop whose int counter steps by a constant towards an invariant limit, which every iteration
 * tests. A `do` loop tests the next value at its end, so its first one may lie past the limit. */
typedef struct
{
  PetriNode *counter; /* a phi */
  gint64 stride;
  PetriNode *limit;
  gboolean reaches_limit; /* the test is <= or >= */
  PetriNode *test;        /* a branch or a guard */
  gboolean is_tested_last;
} PetriCountedLoop;

/* The constant that each iteration adds to @phi, a loop's int or long; 0 if there is none. */
gint64 petri_phi_get_addend (const PetriNode *phi);

/* Likewise, but only for an int. */
static inline gint64
petri_phi_get_stride (const PetriNode *phi)
{
  return phi->type == PETRI_TYPE_INT ? petri_phi_get_addend (phi) : 0;
}

/* Whether @node is a guard, or a branch with a way out of the loop, that compares numbers. */
gboolean petri_loop_may_leave_at (const PetriLoop *loop, const PetriNode *node);

/* What must hold at such a node for the loop to go on. If one side is invariant, the second is. */
PetriRelation petri_loop_get_test (const PetriLoop *loop, const PetriNode *node);

/* The stride of @counter, if that is a phi of the loop which steps towards the invariant limit of
 * @test; otherwise 0. */
gint64 petri_loop_match_stride (const PetriLoop *loop, const PetriNode *counter,
                                PetriRelation test);

gboolean petri_loop_find_counter (const PetriLoop *loop, PetriCountedLoop *counted);

/* Whether the stamps show that the counter cannot step past the end of the ints. */
gboolean petri_counted_loop_cannot_overflow (const PetriCountedLoop *self);

/* The furthest limit for which that is so. */
gint64 petri_counted_loop_get_safe_limit (const PetriCountedLoop *self);

/* From the first value to the limit, as a long. It is negative if the counter starts past that. */
PetriNode *petri_counted_loop_emit_distance (PetriCursor at, const PetriCountedLoop *self);

/* NULL if it has none. */
PetriNode *petri_loop_find_poll (const PetriLoop *loop);

/* Gives a new mark to the blocks that every whole iteration passes, and returns it. */
guint32 petri_loop_mark_spine (PetriGraph *graph, const PetriLoop *loop);

static inline PetriCursor
petri_loop_get_entry_cursor (PetriGraph *graph, const PetriLoop *loop)
{
  PetriBlock *entry = petri_loop_get_entry (loop);
  return (PetriCursor){ graph, entry, entry->last };
}

gboolean petri_loop_may_predicate (const PetriGraph *graph, const PetriLoop *loop,
                                   PetriReason reason);

/* Deoptimises before the loop unless @test holds. */
void petri_loop_add_predicate (PetriGraph *graph, const PetriLoop *loop, PetriRelation test,
                               PetriReason reason);

/* Likewise unless a `do` loop's first value would pass its test. */
void petri_counted_loop_require_entry (PetriGraph *graph, const PetriLoop *loop,
                                       const PetriCountedLoop *counted, PetriReason reason);
