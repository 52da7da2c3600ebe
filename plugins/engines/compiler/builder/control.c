/* Branches and switches. A way that the profile has never seen taken is left out. */
#include "builder/parser.h"

/* Fewer runs than this are no evidence that a way is never taken. */
#define MIN_SAMPLES 12

static PetriBranchProfile
get_counts (const PetriParser *self, guint bci)
{
  return self->profile != NULL ? *petri_profile_get_branch (self->profile, bci)
                               : (PetriBranchProfile){ 0 };
}

float
petri_parser_get_taken_share (const PetriParser *self, guint bci)
{
  PetriBranchProfile counts = get_counts (self, bci);
  return ((float) counts.taken + 0.5F) / ((float) counts.taken + (float) counts.not_taken + 1);
}

/* The guess at how often a loop runs is poor, so its branches' counts put the frequency right. */
static void
correct_frequency (PetriParser *self, guint64 runs)
{
  if (self->flow->has_loops && runs >= MIN_SAMPLES)
    self->path.frequency =
        self->entry_frequency * (float) runs / (float) MAX (self->profile->invocations, 1);
}

static PetriCondition
get_condition (guint8 opcode)
{
  if (opcode >= PETRI_OP_IFNULL)
    return PETRI_IF_EQUAL + opcode - PETRI_OP_IFNULL;
  return PETRI_IF_EQUAL + (opcode - PETRI_OP_IFEQ) % 6;
}

static PetriRelation
make_unary_test (PetriParser *self, guint8 opcode, PetriNode *operand)
{
  return (PetriRelation){ get_condition (opcode), operand,
                          petri_constant (self->graph, operand->type, 0) };
}

static PetriRelation
pop_test (PetriParser *self, guint8 opcode)
{
  PetriNode *last = petri_parser_pop (self);

  return petri_opcode_is_unary_branch (opcode)
             ? make_unary_test (self, opcode, last)
             : (PetriRelation){ get_condition (opcode), petri_parser_pop (self), last };
}

PetriAnswer
petri_parser_decide_branch (PetriParser *self, guint8 opcode)
{
  PetriRelation test = petri_relation_simplify (self->graph, pop_test (self, opcode));
  return petri_relation_decide (test, test.a->stamp, test.b->stamp);
}

/* Goes to @bci on a path where @test holds. */
static void
take (PetriParser *self, PetriRelation test, guint bci)
{
  if (test.condition == PETRI_IF_NOT_EQUAL && test.a->type == PETRI_TYPE_REFERENCE
      && petri_node_is_constant (test.b))
    petri_parser_narrow_to_non_null (self, test.a);
  else if (test.condition == PETRI_IF_EQUAL && test.a->type == PETRI_TYPE_REFERENCE
           && test.b->stamp.is_non_null)
    petri_parser_narrow (self, test.a, test.b->stamp);
  else if (test.condition == PETRI_IF_EQUAL && test.a->op == PETRI_IR_CLASS_ID
           && petri_node_is_constant (test.b))
    petri_parser_narrow (self, test.a->inputs[0],
                         petri_stamp_for_instance (petri_classes[test.b->bits]));
  petri_parser_go_to (self, bci);
}

/* The branch at @bci ends the present instruction, and jumps if @test holds. */
static void
branch (PetriParser *self, PetriRelation test, guint bci)
{
  PetriBranchProfile counts = get_counts (self, bci);
  guint64 runs = (guint64) counts.taken + counts.not_taken;
  guint target = petri_instruction_get_target (self->code->bytes, bci);

  test = petri_relation_simplify (self->graph, test);
  correct_frequency (self, runs);
  /* A way that this caller is sure to take is compiled, whatever other callers have done. */
  gboolean is_sure = !self->is_threading
                     && petri_relation_decide (test, test.a->stamp, test.b->stamp) != PETRI_MAYBE;
  if (runs >= MIN_SAMPLES && (counts.taken == 0 || counts.not_taken == 0) && !is_sure
      && petri_parser_may_speculate (self, PETRI_REASON_UNREACHED))
    {
      test = counts.taken != 0 ? test : petri_relation_negate (test);
      petri_parser_guard (self, test, PETRI_REASON_UNREACHED);
      take (self, test, counts.taken != 0 ? target : self->next_bci);
      return;
    }

  PetriPath other =
      petri_parser_branch_at_start (self, test, petri_parser_get_taken_share (self, bci));
  take (self, test, target);
  self->path = other;
  take (self, petri_relation_negate (test), self->next_bci);
}

void
petri_parse_branch (PetriParser *self)
{
  branch (self, pop_test (self, *petri_parser_get_instruction (self)), self->bci);
}

void
petri_parse_comparison (PetriParser *self, gint result_for_nan)
{
  PetriNode *b = petri_parser_pop (self);
  PetriNode *a = petri_parser_pop (self);
  PetriNode *node =
      petri_node_new (self->graph, PETRI_IR_COMPARE, PETRI_TYPE_INT, 2, (PetriNode *[]){ a, b });
  guint next = self->next_bci;
  guint8 opcode = self->code->bytes[next];

  node->index = result_for_nan;
  node = petri_emit (petri_parser_here (self), node);
  if (self->flow->is_leader[next] || !petri_opcode_is_unary_branch (opcode)
      || opcode >= PETRI_OP_IFNULL)
    {
      petri_parser_push (self, node);
      return;
    }

  /* Parsed as one instruction with its branch, the comparison is in no state, and so can go. */
  self->next_bci += petri_opcodes[opcode].length;
  branch (self, make_unary_test (self, opcode, node), next);
}

/* A successor of a switch. */
typedef struct
{
  gint bci; /* -1 for the entries that are left out */
  float count;
} Arm;

typedef struct
{
  Arm *arms;
  guint arm_count;
  guint16 *arm_numbers; /* by bci + 1; 0 for none yet */
} Arms;

static guint
add_to_arm (Arms *self, gint bci, float count)
{
  guint16 *number = &self->arm_numbers[bci + 1];

  if (*number == 0)
    {
      self->arms[self->arm_count++].bci = bci;
      *number = (guint16) self->arm_count;
    }
  self->arms[*number - 1].count += count;
  return *number - 1U;
}

static guint
find_entry (const guint8 *code, guint bci, gint64 key)
{
  guint entry = petri_switch_get_entry_count (code, bci) - 1;

  while (entry > 0 && petri_switch_get_key (code, bci, entry) != key)
    entry--;
  return entry;
}

/* Fills in the cases of @node, and returns its arms, the default first. */
static Arms
sort_cases (PetriParser *self, PetriNode *node)
{
  const guint8 *code = self->code->bytes;
  guint entry_count = petri_switch_get_entry_count (code, self->bci);
  guint32 *counts = petri_graph_allocate (self->graph, guint32, entry_count);
  Arms arms = { petri_graph_allocate (self->graph, Arm, entry_count), 0,
                petri_graph_allocate (self->graph, guint16, self->code->length + 1) };
  guint64 runs = 0;

  for (guint i = 0; self->profile != NULL && i < entry_count; i++)
    runs += counts[i] = petri_profile_get_switch (self->profile, self->bci)[i];
  correct_frequency (self, runs);

  gboolean prunes = runs >= (guint64) MIN_SAMPLES * 4
                    && petri_parser_may_speculate (self, PETRI_REASON_UNREACHED);
  node->cases.items = petri_graph_allocate (self->graph, PetriCase, entry_count);
  for (guint i = 0; i < entry_count; i++)
    {
      gboolean is_left_out = prunes && counts[i] == 0;
      guint arm =
          add_to_arm (&arms, is_left_out ? -1 : (gint) petri_switch_get_target (code, self->bci, i),
                      is_left_out ? PETRI_RARELY : (float) counts[i] + 0.5F);
      if (arm != 0)
        node->cases.items[node->cases.count++] =
            (PetriCase){ petri_switch_get_key (code, self->bci, i), arm };
    }
  return arms;
}

static void
take_arm (PetriParser *self, Arm arm)
{
  if (arm.bci < 0)
    petri_parser_deoptimise (self, PETRI_REASON_UNREACHED);
  else
    petri_parser_go_to (self, (guint) arm.bci);
}

/* A switch with a single case is a test. */
static void
compare_with_case (PetriParser *self, PetriNode *key, gint32 value, const Arm *arms)
{
  PetriRelation test = { PETRI_IF_EQUAL, key, petri_constant_int (self->graph, value) };

  if (arms[0].bci < 0)
    {
      petri_parser_guard (self, test, PETRI_REASON_UNREACHED);
      take_arm (self, arms[1]);
      return;
    }

  PetriPath other =
      petri_parser_branch_at_start (self, test, arms[1].count / (arms[0].count + arms[1].count));
  take_arm (self, arms[1]);
  self->path = other;
  take_arm (self, arms[0]);
}

void
petri_parse_switch (PetriParser *self)
{
  const guint8 *code = self->code->bytes;
  PetriNode *key = petri_parser_pop (self);

  if (petri_node_is_constant (key))
    {
      petri_parser_go_to (
          self, petri_switch_get_target (code, self->bci, find_entry (code, self->bci, key->bits)));
      return;
    }

  PetriNode *node = petri_node_new (self->graph, PETRI_IR_SWITCH, PETRI_TYPE_VOID, 1, &key);
  Arms arms = sort_cases (self, node);
  if (node->cases.count == 0)
    take_arm (self, arms.arms[0]);
  else if (node->cases.count == 1)
    compare_with_case (self, key, node->cases.items[0].key, arms.arms);
  else
    {
      PetriPath before = self->path;
      float total = 0;

      petri_node_insert (node, before.block, NULL);
      petri_parser_lend_state (self, node);
      for (guint i = 0; i < arms.arm_count; i++)
        total += arms.arms[i].count;
      for (guint i = 0; i < arms.arm_count; i++)
        {
          self->path = before;
          self->path = petri_parser_fork (self, arms.arms[i].count / total);
          take_arm (self, arms.arms[i]);
        }
    }
}
