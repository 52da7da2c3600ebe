/* Simplifying and deciding the tests of branches, guards and selects. */
#include "ir/stamp.h"

#include <math.h>

/* A condition is the set of orders in which it holds. Two unequal integers have a signed order and
 * an unsigned one. */
enum
{
  SAME = 1,
  LESS_BELOW = 2,
  LESS_ABOVE = 4,
  GREATER_BELOW = 8,
  GREATER_ABOVE = 16,
  LESS = LESS_BELOW | LESS_ABOVE,
  GREATER = GREATER_BELOW | GREATER_ABOVE,
  ANY_ORDER = SAME | LESS | GREATER,
};

static guint
get_orders (PetriCondition condition)
{
  static const guint8 orders[] = {
    SAME, LESS, GREATER, LESS_BELOW | GREATER_BELOW, LESS_ABOVE | GREATER_ABOVE,
  };

  g_assert (!petri_condition_is_subtype_test (condition));
  return orders[condition / 2] ^ (condition % 2 ? ANY_ORDER : 0);
}

static PetriAnswer
decide_by_orders (guint possible, PetriCondition asked)
{
  guint wanted = get_orders (asked);
  return (possible & ~wanted) == 0 ? PETRI_YES : (possible & wanted) == 0 ? PETRI_NO : PETRI_MAYBE;
}

PetriAnswer
petri_condition_implies (PetriCondition known, PetriCondition asked)
{
  return decide_by_orders (get_orders (known), asked);
}

static guint
get_possible_orders (PetriStamp a, PetriStamp b)
{
  guint possible = 0;

  if (a.low <= b.high && b.low <= a.high)
    possible |= SAME;
  /* The two orders disagree exactly when the signs differ. */
  if (a.low < 0 && b.high >= 0)
    possible |= LESS_ABOVE;
  if (b.low < 0 && a.high >= 0)
    possible |= GREATER_BELOW;

  gboolean both_positive = a.high >= 0 && b.high >= 0;
  gboolean both_negative = a.low < 0 && b.low < 0;
  if ((both_positive && MAX (a.low, 0) < b.high) || (both_negative && a.low < MIN (b.high, -1)))
    possible |= LESS_BELOW;
  if ((both_positive && MAX (b.low, 0) < a.high) || (both_negative && b.low < MIN (a.high, -1)))
    possible |= GREATER_ABOVE;
  return possible;
}

static gboolean
is_allocation (const PetriNode *node)
{
  return node->op == PETRI_IR_NEW || node->op == PETRI_IR_NEW_ARRAY;
}

static gboolean
is_older_or_fresh (const PetriNode *node)
{
  return is_allocation (node) || node->op == PETRI_IR_OBJECT || node->op == PETRI_IR_PARAMETER;
}

/* For two different nodes. */
static gboolean
references_differ (const PetriNode *a, const PetriNode *b, PetriStamp a_stamp, PetriStamp b_stamp)
{
  if (petri_node_is_constant (b))
    return a_stamp.is_non_null;
  if (a->op == PETRI_IR_OBJECT && b->op == PETRI_IR_OBJECT)
    return TRUE;
  if ((is_allocation (a) && is_older_or_fresh (b)) || (is_allocation (b) && is_older_or_fresh (a)))
    return TRUE;
  return (a_stamp.is_non_null || b_stamp.is_non_null) && b_stamp.klass != NULL
         && !petri_class_is_interface (b_stamp.klass) && (a_stamp.is_exact || b_stamp.is_exact)
         && petri_stamp_is_subtype (a_stamp, b_stamp.klass) == PETRI_NO;
}

static PetriAnswer
decide_floating (PetriRelation self)
{
  if (!petri_node_is_constant (self.a) || !petri_node_is_constant (self.b))
    return PETRI_MAYBE;

  double a = petri_constant_get_floating (self.a);
  double b = petri_constant_get_floating (self.b);
  if (isunordered (a, b))
    return self.holds_if_unordered ? PETRI_YES : PETRI_NO;
  return decide_by_orders (a < b ? LESS : a > b ? GREATER : SAME, self.condition);
}

static PetriAnswer
decide_subtype (PetriRelation self, PetriStamp a, PetriStamp b)
{
  if (self.a == self.b)
    return PETRI_YES;
  if (b.low != b.high)
    return PETRI_MAYBE;

  if (a.low == a.high)
    return petri_class_is_subtype (petri_classes[a.low], petri_classes[b.low]) ? PETRI_YES
                                                                               : PETRI_NO;

  /* An id that is not an object's may be a primitive type's, which is not even an Object. */
  return self.a->op == PETRI_IR_CLASS_ID
             ? petri_stamp_is_subtype (self.a->inputs[0]->stamp, petri_classes[b.low])
             : PETRI_MAYBE;
}

PetriAnswer
petri_relation_decide (PetriRelation self, PetriStamp a, PetriStamp b)
{
  self.a = petri_node_strip (self.a);
  self.b = petri_node_strip (self.b);
  if (self.condition == PETRI_IF_SUBTYPE)
    return decide_subtype (self, a, b);
  if (self.condition == PETRI_IF_NOT_SUBTYPE)
    return petri_answer_negate (decide_subtype (self, a, b));
  if (petri_type_is_floating (self.a->type))
    return decide_floating (self);
  if (self.a == self.b)
    return decide_by_orders (SAME, self.condition);
  if (self.a->type != PETRI_TYPE_REFERENCE)
    return decide_by_orders (get_possible_orders (a, b), self.condition);
  return references_differ (self.a, self.b, a, b)
             ? decide_by_orders (LESS | GREATER, self.condition)
             : PETRI_MAYBE;
}

static PetriStamp
narrow_range (PetriCondition condition, PetriStamp a, PetriStamp b)
{
  gint64 below_b = b.high - (b.high > G_MININT64);
  gint64 above_b = b.low + (b.low < G_MAXINT64);

  switch (condition)
    {
    case PETRI_IF_EQUAL:
      return b;
    case PETRI_IF_NOT_EQUAL:
      if (b.low != b.high)
        return a;
      return petri_stamp_for_range (a.low == b.low ? above_b : a.low,
                                    a.high == b.low ? below_b : a.high);
    case PETRI_IF_LESS:
      return petri_stamp_for_range (a.low, below_b);
    case PETRI_IF_LESS_OR_EQUAL:
      return petri_stamp_for_range (a.low, b.high);
    case PETRI_IF_GREATER:
      return petri_stamp_for_range (above_b, a.high);
    case PETRI_IF_GREATER_OR_EQUAL:
      return petri_stamp_for_range (b.low, a.high);
    case PETRI_IF_BELOW:
      return b.low >= 0 ? petri_stamp_for_range (0, below_b) : a;
    case PETRI_IF_BELOW_OR_EQUAL:
      return b.low >= 0 ? petri_stamp_for_range (0, b.high) : a;
    case PETRI_IF_ABOVE:
      return a.low >= 0 ? petri_stamp_for_range (MAX (above_b, 1), a.high) : a;
    default:
      return a;
    }
}

PetriStamp
petri_relation_narrow (PetriRelation self, PetriStamp a, PetriStamp b)
{
  if (self.a->type == PETRI_TYPE_REFERENCE)
    {
      if (self.condition == PETRI_IF_EQUAL ? b.is_non_null : petri_node_is_constant (self.b))
        a.is_non_null = TRUE;
      return a;
    }

  PetriStamp bounds = narrow_range (self.condition, a, b);
  PetriStamp both = petri_stamp_for_range (MAX (a.low, bounds.low), MIN (a.high, bounds.high));
  return both.low <= both.high ? both : a;
}

static gboolean
holds_for (PetriCondition condition, gint64 a, gint64 b)
{
  guint order = get_possible_orders (petri_stamp_for_range (a, a), petri_stamp_for_range (b, b));
  return decide_by_orders (order, condition) == PETRI_YES;
}

/* The class id behind a mirror that getClass () gave, or NULL. */
static PetriNode *
get_mirrored_id (const PetriNode *mirror)
{
  gboolean is_from_table = mirror->op == PETRI_IR_LOAD
                           && petri_node_is (mirror->inputs[0], (gintptr) petri_class_objects);
  return is_from_table ? petri_node_resolve (mirror->inputs[1]) : NULL;
}

static PetriRelation
simplify_mirrors (PetriGraph *graph, PetriRelation self)
{
  PetriNode *a = get_mirrored_id (petri_node_strip (self.a));
  PetriNode *other = petri_node_strip (self.b);
  PetriNode *b = get_mirrored_id (other);

  if (a != NULL && other->op == PETRI_IR_OBJECT && other->stamp.klass == petri_base_classes.class)
    b = petri_constant_class_id (graph, petri_class_from_mirror (*other->root));
  return a != NULL && b != NULL ? (PetriRelation){ self.condition, a, b } : self;
}

static PetriRelation
simplify_against_constant (PetriGraph *graph, PetriRelation self)
{
  PetriNode *a = petri_node_strip (self.a);
  gint64 b = self.b->bits;

  petri_node_resolve_inputs (a);
  if (a->op == PETRI_IR_COMPARE && b == 0 && self.condition < PETRI_IF_BELOW)
    return petri_relation_simplify (graph,
                                    (PetriRelation){ self.condition, a->inputs[0], a->inputs[1],
                                                     holds_for (self.condition, a->index, 0) });

  if (a->op == PETRI_IR_SELECT && petri_node_is_constant (a->inputs[2])
      && petri_node_is_constant (a->inputs[3]))
    {
      gboolean if_chosen = holds_for (self.condition, a->inputs[2]->bits, b);
      if (if_chosen != holds_for (self.condition, a->inputs[3]->bits, b))
        return if_chosen ? petri_node_get_test (a)
                         : petri_relation_negate (petri_node_get_test (a));
    }
  return self;
}

PetriRelation
petri_relation_simplify (PetriGraph *graph, PetriRelation self)
{
  if (petri_condition_is_subtype_test (self.condition))
    return self;
  if (petri_node_is_constant (self.a)
      || (self.a->op == PETRI_IR_OBJECT && !petri_node_is_constant (self.b)))
    self = petri_relation_mirror (self);

  if (!petri_graph_may (graph, PETRI_OPTIMISE_FOLDING))
    return self;
  if (self.a->type == PETRI_TYPE_REFERENCE)
    return simplify_mirrors (graph, self);
  if (petri_type_is_integer (self.a->type) && petri_node_is_constant (self.b))
    return simplify_against_constant (graph, self);
  return self;
}
