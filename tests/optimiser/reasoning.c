/* The optimiser's reasoning about integers, held against plain evaluation on random values. */
#include "passes/passes.h"
#include "suite.h"

#define LEAVES 2

typedef struct
{
  GRand *random;
  PetriGraph *graph;
  PetriCursor here;
  PetriType type;

  /* A parameter's index is its place here. */
  PetriNode *leaves[LEAVES];
  gint64 values[LEAVES];
} Trial;

static gint64
wrap (PetriType type, guint64 bits)
{
  return type == PETRI_TYPE_INT ? (gint32) bits : (gint64) bits;
}

/* Mostly near zero or a power of two, where mistakes lie. */
static gint64
choose_number (const Trial *self)
{
  guint64 near =
      g_rand_boolean (self->random) ? 0 : (guint64) 1 << g_rand_int_range (self->random, 0, 64);

  if (g_rand_int_range (self->random, 0, 8) == 0)
    near = (guint64) g_rand_int (self->random) << 32 | g_rand_int (self->random);
  near += (guint64) (gint64) g_rand_int_range (self->random, -3, 4);
  return wrap (self->type, g_rand_boolean (self->random) ? near : -near);
}

static Trial
start_trial (guint32 seed)
{
  Trial self = { g_rand_new_with_seed (seed), petri_graph_new (NULL, NULL, PETRI_NO_OSR),
                 .type = seed % 2 ? PETRI_TYPE_INT : PETRI_TYPE_LONG };

  self.here = (PetriCursor){ self.graph, petri_block_new (self.graph) };
  for (gint i = 0; i < LEAVES; i++)
    {
      gint64 value = self.values[i] = choose_number (&self);
      gint64 low = choose_number (&self);
      gint64 high = choose_number (&self);

      self.leaves[i] = petri_emit (
          self.here, petri_node_new (self.graph, PETRI_IR_PARAMETER, self.type, 0, NULL));
      self.leaves[i]->index = i;
      self.leaves[i]->stamp = petri_stamp_for_range (MIN (low, value), MAX (high, value));
    }
  return self;
}

static void
end_trial (Trial *self)
{
  petri_graph_free (self->graph);
  g_rand_free (self->random);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Trial, end_trial)

static gboolean
holds (PetriCondition condition, gint64 a, gint64 b)
{
  const gboolean answers[] = { a == b, (a < b), (a > b), ((guint64) a < (guint64) b),
                               ((guint64) a > (guint64) b) };
  return answers[condition / 2] != (gboolean) (condition % 2);
}

static gint64
apply (PetriIrOp op, PetriType type, gint64 a, gint64 b)
{
  __int128 wide = a;
  guint width = petri_type_get_size (type) * 8;
  guint count = (guint) b % width;
  unsigned __int128 bits = type == PETRI_TYPE_INT ? (guint32) a : (guint64) a;
  const __int128 results[PETRI_IR_OP_COUNT] = {
    [PETRI_IR_ADD] = wide + b,
    [PETRI_IR_SUB] = wide - b,
    [PETRI_IR_MUL] = wide * b,
    [PETRI_IR_MUL_HIGH] = wide * b >> 64,
    [PETRI_IR_DIV] = b != 0 ? wide / b : 0,
    [PETRI_IR_REM] = b != 0 ? wide % b : 0,
    [PETRI_IR_NEG] = -wide,
    [PETRI_IR_AND] = a & b,
    [PETRI_IR_OR] = a | b,
    [PETRI_IR_XOR] = a ^ b,
    [PETRI_IR_SHL] = (__int128) (bits << count),
    [PETRI_IR_SHR] = a >> count,
    [PETRI_IR_USHR] = (__int128) (bits >> count),
    [PETRI_IR_ROTATE_LEFT] = (__int128) (bits << count | bits >> (width - count)),
    [PETRI_IR_CONVERT] = a,
  };

  return wrap (type, (guint64) results[op]);
}

static gboolean
contains (PetriStamp stamp, gint64 value)
{
  return value >= stamp.low && value <= stamp.high;
}

/* Also checks each node's stamp. */
static gint64
evaluate (const Trial *self, PetriNode *node)
{
  gint64 inputs[4] = { 0 };
  gint64 value = 0;

  node = petri_node_resolve (node);
  for (guint i = 0; i < node->input_count; i++)
    inputs[i] = evaluate (self, node->inputs[i]);
  if (node->op == PETRI_IR_CONSTANT)
    value = node->bits;
  else if (node->op == PETRI_IR_PARAMETER)
    value = self->values[node->index];
  else if (node->op == PETRI_IR_SELECT)
    value = inputs[holds (node->condition, inputs[0], inputs[1]) ? 2 : 3];
  else
    value = apply (node->op, node->type, inputs[0], inputs[1]);
  CU_ASSERT_FATAL (contains (node->stamp, value));
  return value;
}

static PetriCondition
choose_condition (const Trial *self)
{
  return (PetriCondition) g_rand_int_range (self->random, 0, PETRI_IF_SUBTYPE);
}

/* Builds a random expression through the folder, and gives what it should come to. */
static PetriNode *
build (const Trial *self, guint depth, gint64 *value)
{
  static const PetriIrOp ops[] = { PETRI_IR_ADD, PETRI_IR_SUB, PETRI_IR_MUL,  PETRI_IR_DIV,
                                   PETRI_IR_REM, PETRI_IR_AND, PETRI_IR_OR,   PETRI_IR_XOR,
                                   PETRI_IR_SHL, PETRI_IR_SHR, PETRI_IR_USHR, PETRI_IR_SELECT };
  gint leaf = g_rand_int_range (self->random, -1, LEAVES);

  if (depth == 0)
    {
      *value = leaf < 0 ? choose_number (self) : self->values[leaf];
      return leaf < 0 ? petri_constant (self->graph, self->type, *value) : self->leaves[leaf];
    }

  gint64 x = 0;
  gint64 y = 0;
  PetriNode *a = build (self, depth - 1, &x);
  PetriNode *b = build (self, g_rand_boolean (self->random) ? 0 : depth - 1, &y);
  PetriIrOp op = ops[g_rand_int_range (self->random, 0, G_N_ELEMENTS (ops))];
  if (op == PETRI_IR_SELECT || y == 0)
    {
      PetriCondition condition = choose_condition (self);
      *value = holds (condition, x, y) ? x : y;
      return petri_emit_select (self->here, (PetriRelation){ condition, a, b }, a, b);
    }
  if (op >= PETRI_IR_SHL)
    b = petri_emit_convert (self->here, PETRI_TYPE_INT, b);
  *value = apply (op, self->type, x, y);
  return petri_emit_binary (self->here, op, a, b);
}

static void
test_folding_keeps_values_within_their_stamps (void)
{
  for (guint seed = 0; seed < petri_test_count_cases (30000); seed++)
    {
      g_auto (Trial) trial = start_trial (seed);
      gint64 expected = 0;
      PetriNode *node = build (&trial, 1 + seed / 2 % 3, &expected);

      CU_ASSERT_EQUAL_FATAL (evaluate (&trial, node), expected);
      petri_expand_divisions (trial.graph);
      CU_ASSERT_EQUAL_FATAL (evaluate (&trial, node), expected);
    }
}

static void
test_stamps_decide_and_narrow_soundly (void)
{
  guint decided = 0;

  for (guint seed = 0; seed < petri_test_count_cases (30000); seed++)
    {
      g_auto (Trial) trial = start_trial (seed);
      PetriRelation test = { choose_condition (&trial), trial.leaves[0], trial.leaves[1] };
      PetriCondition other = choose_condition (&trial);

      if (!holds (test.condition, trial.values[0], trial.values[1]))
        test = petri_relation_negate (test);

      PetriAnswer answer = petri_relation_decide (test, test.a->stamp, test.b->stamp);
      decided += answer == PETRI_YES;
      CU_ASSERT_NOT_EQUAL_FATAL (answer, PETRI_NO);
      CU_ASSERT_FATAL (
          contains (petri_relation_narrow (test, test.a->stamp, test.b->stamp), trial.values[0]));
      CU_ASSERT_FATAL (
          holds (petri_condition_mirror (test.condition), trial.values[1], trial.values[0]));
      CU_ASSERT_NOT_EQUAL_FATAL (petri_condition_implies (test.condition, other),
                                 holds (other, trial.values[0], trial.values[1]) ? PETRI_NO
                                                                                 : PETRI_YES);
    }
  CU_ASSERT (decided > 1000);
}

const PetriTest petri_tests[] = {
  PETRI_TEST (test_folding_keeps_values_within_their_stamps),
  PETRI_TEST (test_stamps_decide_and_narrow_soundly),
  { NULL },
};
