/* Range checks in counted loops. The counter's stamp is narrowed, which lets conditional
 * elimination settle the plain cases. Any other index that moves in step with the counter is
 * checked before the loop, at its two ends. */
#include "passes/loops.h"

/* The checks before a loop cost about as much as this many within it. */
#define MIN_ITERATIONS 3.0F
#define MAX_INDEX_DEPTH 4
#define MAX_SCALE 1024

#define REASON PETRI_REASON_LOOP_PREDICATE

typedef struct
{
  PetriGraph *graph;
  const PetriLoop *loop;
  PetriCountedLoop counted;
  PetriCursor entry;
} Predicator;

/* By how much @index changes as the counter rises by one; 0 if that is not constant. */
static gint64
get_scale (const Predicator *self, const PetriNode *index, guint depth)
{
  if (index == self->counted.counter)
    return 1;
  if (depth == 0 || index->input_count != 2 || petri_loop_is_invariant (self->loop, index))
    return 0;

  const PetriNode *a = index->inputs[0];
  const PetriNode *b = index->inputs[1];
  gboolean a_varies = !petri_loop_is_invariant (self->loop, a);
  if (a_varies == !petri_loop_is_invariant (self->loop, b))
    return 0;

  gint64 scale = get_scale (self, a_varies ? a : b, depth - 1);
  switch (index->op)
    {
    case PETRI_IR_ADD:
      return scale;
    case PETRI_IR_SUB:
      return a_varies ? scale : -scale;
    case PETRI_IR_MUL:
    case PETRI_IR_SHL:
      if (!petri_node_is_constant (b) || (index->op == PETRI_IR_SHL && (guint64) b->bits > 31))
        return 0;
      scale *= index->op == PETRI_IR_MUL ? b->bits : (gint64) 1 << b->bits;
      return ABS (scale) <= MAX_SCALE ? scale : 0;
    default:
      return 0;
    }
}

static PetriNode *
widen (const Predicator *self, PetriNode *value)
{
  return petri_emit_convert (self->entry, PETRI_TYPE_LONG, value);
}

/* @index when the counter is @value, in longs, where it cannot overflow. */
static PetriNode *
evaluate (const Predicator *self, PetriNode *index, PetriNode *value)
{
  if (index == self->counted.counter)
    return value;
  if (petri_loop_is_invariant (self->loop, index))
    return widen (self, index);

  PetriNode *a = evaluate (self, index->inputs[0], value);
  PetriNode *b =
      index->op == PETRI_IR_SHL ? index->inputs[1] : evaluate (self, index->inputs[1], value);
  return petri_emit_binary (self->entry, index->op, a, b);
}

/* The counter's last value within the loop. */
static PetriNode *
get_last_value (const Predicator *self, PetriNode *first)
{
  gint64 stride = self->counted.stride;
  PetriNode *bound = widen (self, self->counted.limit);

  if (!self->counted.reaches_limit)
    bound = petri_emit_immediate (self->entry, PETRI_IR_ADD, bound, stride > 0 ? -1 : 1);
  if (ABS (stride) == 1)
    return bound;

  /* A loop that is not entered must come out short of its first value. */
  PetriNode *past = petri_emit_immediate (self->entry, PETRI_IR_ADD, bound, stride);
  PetriNode *excess = petri_emit_immediate (
      self->entry, PETRI_IR_REM, petri_emit_binary (self->entry, PETRI_IR_SUB, past, first),
      ABS (stride));
  return petri_emit_binary (self->entry, PETRI_IR_SUB, bound, excess);
}

static void
require (const Predicator *self, PetriCondition condition, PetriNode *value, PetriNode *bound)
{
  petri_loop_add_predicate (self->graph, self->loop,
                            (PetriRelation){ condition, value, widen (self, bound) }, REASON);
}

/* Conditional elimination settles these without a check of any kind. */
static gboolean
is_implied (const Predicator *self, PetriRelation test)
{
  const PetriCountedLoop *counted = &self->counted;

  return test.a == counted->counter && test.b == counted->limit && counted->stride > 0
         && !counted->is_tested_last && !counted->reaches_limit
         && (test.condition != PETRI_IF_BELOW || test.a->stamp.low >= 0);
}

static gboolean
predicate (const Predicator *self, PetriRelation test)
{
  if (test.a->type != PETRI_TYPE_INT || test.condition < PETRI_IF_LESS
      || test.condition > PETRI_IF_BELOW)
    return FALSE;
  if (test.condition != PETRI_IF_BELOW && petri_loop_is_invariant (self->loop, test.a))
    test = petri_relation_mirror (test);

  gint64 step = get_scale (self, test.a, MAX_INDEX_DEPTH) * self->counted.stride;
  if (step == 0 || !petri_loop_is_invariant (self->loop, test.b) || is_implied (self, test))
    return FALSE;

  PetriNode *first = widen (self, self->counted.counter->inputs[0]);
  PetriNode *last = get_last_value (self, first);
  PetriNode *lowest = evaluate (self, test.a, step > 0 ? first : last);
  PetriNode *highest = evaluate (self, test.a, step > 0 ? last : first);

  /* The end that the test leaves open must still fit an int. */
  if (test.condition == PETRI_IF_GREATER || test.condition == PETRI_IF_GREATER_OR_EQUAL)
    {
      require (self, test.condition, lowest, test.b);
      require (self, PETRI_IF_LESS_OR_EQUAL, highest, petri_constant_int (self->graph, G_MAXINT32));
    }
  else
    {
      gboolean is_unsigned = test.condition == PETRI_IF_BELOW;
      require (self, PETRI_IF_GREATER_OR_EQUAL, lowest,
               petri_constant_int (self->graph, is_unsigned ? 0 : G_MININT32));
      require (self, is_unsigned ? PETRI_IF_LESS : test.condition, highest, test.b);
    }
  return TRUE;
}

/* Only the checks that every iteration makes, once the counter is known to be within its limit. */
static void
predicate_checks (const Predicator *self)
{
  for (const PetriBlock *block = petri_loop_get_latch (self->loop);
       petri_loop_contains (self->loop, block); block = block->dominator)
    for (PetriNode *node = block->last; node != NULL; node = node->previous)
      {
        if (node == self->counted.test && !self->counted.is_tested_last)
          return;
        if (node->op == PETRI_IR_GUARD && predicate (self, petri_node_get_test (node)))
          petri_node_remove (node);
      }
}

static gboolean
rule_out_overflow (const Predicator *self)
{
  const PetriCountedLoop *counted = &self->counted;

  if (petri_counted_loop_cannot_overflow (counted))
    return TRUE;
  if (!petri_loop_may_predicate (self->graph, self->loop, REASON))
    return FALSE;

  PetriNode *safe =
      petri_constant (self->graph, PETRI_TYPE_INT, petri_counted_loop_get_safe_limit (counted));
  petri_loop_add_predicate (
      self->graph, self->loop,
      (PetriRelation){ counted->stride > 0 ? PETRI_IF_LESS_OR_EQUAL : PETRI_IF_GREATER_OR_EQUAL,
                       counted->limit, safe },
      REASON);
  return TRUE;
}

/* It moves one way from its first value, and at most a step past the limit. */
static void
narrow_counter (const PetriCountedLoop *counted)
{
  PetriStamp *stamp = &counted->counter->stamp;
  PetriStamp first = counted->counter->inputs[0]->stamp;
  PetriStamp limit = counted->limit->stamp;
  gboolean ascends = counted->stride > 0;

  stamp->low = MAX (stamp->low, ascends ? first.low : MIN (first.low, limit.low + counted->stride));
  stamp->high =
      MIN (stamp->high, ascends ? MAX (first.high, limit.high + counted->stride) : first.high);
}

static gboolean
visit_loop (PetriGraph *graph, const PetriLoop *loop)
{
  Predicator self = { graph, loop, .entry = petri_loop_get_entry_cursor (graph, loop) };
  gboolean may_predicate =
      loop->iterations >= MIN_ITERATIONS && petri_loop_may_predicate (graph, loop, REASON);

  if (!petri_loop_find_counter (loop, &self.counted)
      || (self.counted.is_tested_last && !may_predicate) || !rule_out_overflow (&self))
    return FALSE;
  petri_counted_loop_require_entry (graph, loop, &self.counted, REASON);

  narrow_counter (&self.counted);
  if (may_predicate)
    predicate_checks (&self);
  return TRUE;
}

gboolean
petri_remove_range_checks (PetriGraph *graph)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < graph->loop_count; i++)
    changed |= visit_loop (graph, graph->loops[i]);
  return changed;
}
