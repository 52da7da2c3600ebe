/* Counted loops, and checks made before a loop. */
#include "passes/loops.h"
#include "ir/traps.h"

PetriNode *
petri_loop_find_poll (const PetriLoop *loop)
{
  PetriNode *node = petri_loop_get_latch (loop)->last->previous;

  return node != NULL && node->op == PETRI_IR_POLL ? node : NULL;
}

gint64
petri_phi_get_addend (const PetriNode *phi)
{
  const PetriNode *step = phi->inputs[1];

  return step->op == PETRI_IR_ADD && step->inputs[0] == phi
                 && petri_node_is_constant (step->inputs[1])
             ? step->inputs[1]->bits
             : 0;
}

gboolean
petri_loop_may_leave_at (const PetriLoop *loop, const PetriNode *node)
{
  PetriBlock *const *successors = node->block->successors;

  return (node->op == PETRI_IR_GUARD
          || (node->op == PETRI_IR_BRANCH
              && !(petri_loop_contains (loop, successors[0])
                   && petri_loop_contains (loop, successors[1]))))
         && node->inputs[0]->type != PETRI_TYPE_REFERENCE
         && !petri_condition_is_subtype_test (node->condition);
}

PetriRelation
petri_loop_get_test (const PetriLoop *loop, const PetriNode *node)
{
  PetriRelation test = petri_node_get_test (node);

  if (node->op == PETRI_IR_BRANCH && !petri_loop_contains (loop, node->block->successors[0]))
    test = petri_relation_negate (test);
  return petri_loop_is_invariant (loop, test.a) ? petri_relation_mirror (test) : test;
}

gint64
petri_loop_match_stride (const PetriLoop *loop, const PetriNode *counter, PetriRelation test)
{
  if (counter->op != PETRI_IR_PHI || counter->block != loop->header
      || !petri_loop_is_invariant (loop, test.b) || test.condition < PETRI_IF_LESS
      || test.condition > PETRI_IF_LESS_OR_EQUAL)
    return 0;

  gint64 stride = petri_phi_get_addend (counter);
  gboolean ascends = test.condition == PETRI_IF_LESS || test.condition == PETRI_IF_LESS_OR_EQUAL;
  gboolean is_small = stride >= -PETRI_MAX_STRIDE && stride <= PETRI_MAX_STRIDE;
  return is_small && ascends == (stride > 0) ? stride : 0;
}

/* Whether only a poll follows it. */
static gboolean
ends_iteration (const PetriLoop *loop, const PetriNode *node)
{
  PetriBlock *const *successors = node->block->successors;
  const PetriBlock *latch = petri_loop_get_latch (loop);

  return node->op == PETRI_IR_BRANCH && (successors[0] == latch || successors[1] == latch)
         && (latch->first == latch->last || latch->first == petri_loop_find_poll (loop));
}

static gboolean
match_counter (const PetriLoop *loop, const PetriNode *node, PetriCountedLoop *counted)
{
  PetriRelation test = petri_loop_get_test (loop, node);
  PetriNode *counter =
      ends_iteration (loop, node) && test.a->op == PETRI_IR_ADD ? test.a->inputs[0] : test.a;
  gint64 stride =
      test.a->type == PETRI_TYPE_INT ? petri_loop_match_stride (loop, counter, test) : 0;

  if (stride == 0 || (test.a != counter && test.a != counter->inputs[1]))
    return FALSE;
  *counted =
      (PetriCountedLoop){ counter, stride, test.b,
                          test.condition != PETRI_IF_LESS && test.condition != PETRI_IF_GREATER,
                          .is_tested_last = test.a != counter };
  return TRUE;
}

/* Goes backwards, so that the earliest such test wins. */
gboolean
petri_loop_find_counter (const PetriLoop *loop, PetriCountedLoop *counted)
{
  gboolean found = FALSE;

  for (const PetriBlock *block = petri_loop_get_latch (loop); petri_loop_contains (loop, block);
       block = block->dominator)
    for (PetriNode *node = block->last; block->loop == loop && node != NULL; node = node->previous)
      if (petri_loop_may_leave_at (loop, node) && match_counter (loop, node, counted))
        {
          counted->test = node;
          found = TRUE;
        }
  return found;
}

gint64
petri_counted_loop_get_safe_limit (const PetriCountedLoop *self)
{
  gint64 slack = !self->reaches_limit;
  return self->stride > 0 ? G_MAXINT32 - self->stride + slack : G_MININT32 - self->stride - slack;
}

gboolean
petri_counted_loop_cannot_overflow (const PetriCountedLoop *self)
{
  gint64 safe = petri_counted_loop_get_safe_limit (self);
  return self->stride > 0 ? self->limit->stamp.high <= safe : self->limit->stamp.low >= safe;
}

PetriNode *
petri_counted_loop_emit_distance (PetriCursor at, const PetriCountedLoop *self)
{
  PetriNode *first = petri_emit_convert (at, PETRI_TYPE_LONG, self->counter->inputs[0]);
  PetriNode *limit = petri_emit_convert (at, PETRI_TYPE_LONG, self->limit);

  return self->stride > 0 ? petri_emit_binary (at, PETRI_IR_SUB, limit, first)
                          : petri_emit_binary (at, PETRI_IR_SUB, first, limit);
}

guint32
petri_loop_mark_spine (PetriGraph *graph, const PetriLoop *loop)
{
  guint32 mark = petri_graph_new_mark (graph);

  for (PetriBlock *block = petri_loop_get_latch (loop); petri_loop_contains (loop, block);
       block = block->dominator)
    block->mark = mark;
  return mark;
}

static PetriTrap
get_trap (const PetriLoop *loop, PetriReason reason)
{
  const PetriState *state = petri_loop_get_entry (loop)->loop_entry_state;
  return (PetriTrap){ state->method, state->bci, reason };
}

gboolean
petri_loop_may_predicate (const PetriGraph *graph, const PetriLoop *loop, PetriReason reason)
{
  return petri_loop_get_entry (loop)->loop_entry_state != NULL
         && petri_graph_may_speculate (graph, get_trap (loop, reason));
}

void
petri_loop_add_predicate (PetriGraph *graph, const PetriLoop *loop, PetriRelation test,
                          PetriReason reason)
{
  PetriBlock *entry = petri_loop_get_entry (loop);
  PetriNode *guard = petri_node_new (graph, PETRI_IR_GUARD, PETRI_TYPE_VOID, 2, NULL);

  petri_node_set_test (guard, petri_relation_simplify (graph, test));
  guard->state = entry->loop_entry_state;
  guard->trap = get_trap (loop, reason);
  petri_node_insert (guard, entry, entry->last);
}

void
petri_counted_loop_require_entry (PetriGraph *graph, const PetriLoop *loop,
                                  const PetriCountedLoop *counted, PetriReason reason)
{
  PetriCondition past = counted->reaches_limit ? PETRI_IF_GREATER : PETRI_IF_GREATER_OR_EQUAL;
  PetriCondition condition =
      petri_condition_negate (counted->stride > 0 ? past : petri_condition_mirror (past));

  if (counted->is_tested_last)
    petri_loop_add_predicate (
        graph, loop, (PetriRelation){ condition, counted->counter->inputs[0], counted->limit },
        reason);
}
