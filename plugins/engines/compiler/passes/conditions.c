/* Conditional elimination: the tests on the way to a node settle its own. This is what removes
 * repeated null checks, casts and range checks. */
#include "passes/simplify.h"

#define MAX_FACTS_SEARCHED 12

/* "This node .condition .other", which holds from a point in .block on. A node's note leads to its
 * facts, the newest first. */
typedef struct Fact
{
  struct Fact *older;
  const PetriBlock *block;
  PetriCondition condition;
  const PetriNode *other;
  PetriStamp stamp; /* the node's, given this fact and the older ones */
} Fact;

static Fact *
get_facts (const PetriWalk *walk, PetriNode *node)
{
  Fact *fact = node->note;

  while (fact != NULL && !petri_walk_has_passed (walk, fact->block))
    fact = fact->older;
  return node->note = fact;
}

static PetriStamp
get_own_stamp (const PetriWalk *walk, PetriNode *node)
{
  const Fact *fact = get_facts (walk, node);
  return fact != NULL ? fact->stamp : node->stamp;
}

/* If @node adds a constant to an int without overflow, returns that int. */
static PetriNode *
split_sum (const PetriWalk *walk, PetriNode *node, gint64 *addend)
{
  if (node->op != PETRI_IR_ADD || node->type != PETRI_TYPE_INT
      || !petri_node_is_constant (node->inputs[1]))
    return NULL;

  PetriStamp stamp = get_own_stamp (walk, node->inputs[0]);
  *addend = node->inputs[1]->bits;
  return stamp.low + *addend >= G_MININT32 && stamp.high + *addend <= G_MAXINT32 ? node->inputs[0]
                                                                                 : NULL;
}

static PetriStamp
get_stamp (const PetriWalk *walk, PetriNode *node)
{
  PetriStamp stamp = get_own_stamp (walk, node);
  gint64 addend = 0;
  PetriNode *base = split_sum (walk, node, &addend);

  if (base == NULL)
    return stamp;

  PetriStamp of_base = get_own_stamp (walk, base);
  return petri_relation_narrow (
      (PetriRelation){ PETRI_IF_EQUAL, node, node }, stamp,
      petri_stamp_for_range (of_base.low + addend, of_base.high + addend));
}

static void
add_fact (PetriWalk *walk, PetriRelation test, PetriStamp stamp)
{
  if (test.a->block == NULL)
    return;

  Fact *fact = petri_graph_allocate (walk->graph, Fact, 1);
  *fact = (Fact){ get_facts (walk, test.a), walk->block, test.condition, test.b, stamp };
  test.a->note = fact;
}

void
petri_conditions_learn (PetriWalk *walk, PetriRelation test)
{
  if (!petri_graph_may (walk->graph, PETRI_OPTIMISE_CONDITIONS)
      || petri_type_is_floating (test.a->type))
    return;

  PetriStamp a = get_stamp (walk, test.a);
  PetriStamp b = get_stamp (walk, test.b);
  if (petri_condition_is_subtype_test (test.condition))
    {
      add_fact (walk, test, a);
      return;
    }

  /* A range check leaves both sides positive, where the signed order says the same. */
  if (test.condition == PETRI_IF_BELOW && b.low >= 0)
    {
      a = petri_relation_narrow (test, a, b);
      test.condition = PETRI_IF_LESS;
    }
  add_fact (walk, test, petri_relation_narrow (test, a, b));
  test = petri_relation_mirror (test);
  add_fact (walk, test, petri_relation_narrow (test, b, a));
}

static PetriAnswer
apply_subtype_fact (const Fact *fact, const PetriNode *class_id)
{
  gboolean are_constant = petri_node_is_constant (fact->other) && petri_node_is_constant (class_id);

  if (!are_constant)
    return fact->other != class_id               ? PETRI_MAYBE
           : fact->condition == PETRI_IF_SUBTYPE ? PETRI_YES
                                                 : PETRI_NO;

  PetriClass *known = petri_classes[fact->other->bits];
  PetriClass *asked = petri_classes[class_id->bits];
  if (fact->condition == PETRI_IF_SUBTYPE)
    return petri_stamp_is_subtype (petri_stamp_for_class (known), asked);
  return petri_class_is_subtype (asked, known) ? PETRI_NO : PETRI_MAYBE;
}

static PetriAnswer
apply_fact (const Fact *fact, PetriRelation test)
{
  if (petri_condition_is_subtype_test (fact->condition)
      != petri_condition_is_subtype_test (test.condition))
    return PETRI_MAYBE;
  if (test.condition == PETRI_IF_SUBTYPE)
    return apply_subtype_fact (fact, test.b);
  if (test.condition == PETRI_IF_NOT_SUBTYPE)
    return petri_answer_negate (apply_subtype_fact (fact, test.b));
  return fact->other == test.b ? petri_condition_implies (fact->condition, test.condition)
                               : PETRI_MAYBE;
}

static PetriAnswer
decide_directly (const PetriWalk *walk, PetriRelation test)
{
  PetriAnswer answer =
      petri_relation_decide (test, get_stamp (walk, test.a), get_stamp (walk, test.b));
  const Fact *fact = get_facts (walk, test.a);

  for (guint i = 0; answer == PETRI_MAYBE && fact != NULL && i < MAX_FACTS_SEARCHED; i++)
    {
      answer = apply_fact (fact, test);
      fact = fact->older;
    }
  return answer;
}

static gboolean
holds (const PetriWalk *walk, PetriCondition condition, PetriNode *a, PetriNode *b)
{
  return decide_directly (walk, (PetriRelation){ condition, a, b }) == PETRI_YES;
}

/* Whether @index is @length minus something, and is not negative. */
static gboolean
counts_back (const PetriWalk *walk, PetriNode *index, PetriNode *length)
{
  gint64 addend = 0;
  PetriNode *base = split_sum (walk, index, &addend);

  return base != NULL && addend < 0 && get_stamp (walk, index).low >= 0
         && holds (walk, PETRI_IF_LESS_OR_EQUAL, base, length);
}

/* The usual ways in which programs keep an index in range. @length is not negative. */
static gboolean
is_in_range (const PetriWalk *walk, PetriNode *index, PetriNode *length)
{
  if (index->op == PETRI_IR_AND)
    if (counts_back (walk, index->inputs[0], length)
        || counts_back (walk, index->inputs[1], length))
      return TRUE;
  if (index->op == PETRI_IR_REM && index->inputs[1] == length)
    return get_stamp (walk, index->inputs[0]).low >= 0;
  return counts_back (walk, index, length)
         || (get_stamp (walk, index).low >= 0 && holds (walk, PETRI_IF_LESS, index, length));
}

PetriAnswer
petri_conditions_decide (PetriWalk *walk, PetriRelation test)
{
  /* Hoisting cannot tell which loads a test of two constants protects, so none may stay. */
  if (!petri_graph_may (walk->graph, PETRI_OPTIMISE_CONDITIONS))
    return test.a->block == NULL && test.b->block == NULL
               ? petri_relation_decide (test, test.a->stamp, test.b->stamp)
               : PETRI_MAYBE;

  PetriAnswer answer = decide_directly (walk, test);
  if (answer == PETRI_MAYBE
      && (test.condition == PETRI_IF_BELOW || test.condition == PETRI_IF_ABOVE_OR_EQUAL)
      && get_stamp (walk, test.b).low >= 0 && is_in_range (walk, test.a, test.b))
    return test.condition == PETRI_IF_BELOW ? PETRI_YES : PETRI_NO;
  return answer;
}

PetriNode *
petri_conditions_simplify (PetriWalk *walk, PetriNode *node)
{
  if (node->op != PETRI_IR_SELECT)
    return node;

  PetriAnswer answer = petri_conditions_decide (walk, petri_node_get_test (node));
  return answer == PETRI_MAYBE ? node : node->inputs[answer == PETRI_YES ? 2 : 3];
}
