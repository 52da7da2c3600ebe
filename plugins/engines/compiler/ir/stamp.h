/* Reasoning about values: their stamps, and the tests that stamps decide. */
#pragma once

#include "ir/edit.h"

typedef enum
{
  PETRI_NO,
  PETRI_YES,
  PETRI_MAYBE,
} PetriAnswer;

/* What a branch, guard or select tests. */
typedef struct
{
  PetriCondition condition;
  PetriNode *a;
  PetriNode *b;
  gboolean holds_if_unordered;
} PetriRelation;

static inline PetriAnswer
petri_answer_negate (PetriAnswer self)
{
  return self == PETRI_MAYBE ? self : self == PETRI_NO ? PETRI_YES : PETRI_NO;
}

/* The value behind a NARROWED node. */
static inline PetriNode *
petri_node_strip (PetriNode *self)
{
  return self->op == PETRI_IR_NARROWED ? self->inputs[0] : self;
}

static inline PetriStamp
petri_stamp_for_range (gint64 low, gint64 high)
{
  return (PetriStamp){ .low = low, .high = high };
}

/* Any value of @type, which may be narrower than int. */
static inline PetriStamp
petri_stamp_for_type (PetriType type)
{
  switch (type)
    {
    case PETRI_TYPE_BOOLEAN:
      return petri_stamp_for_range (0, 1);
    case PETRI_TYPE_BYTE:
      return petri_stamp_for_range (G_MININT8, G_MAXINT8);
    case PETRI_TYPE_CHAR:
      return petri_stamp_for_range (0, G_MAXUINT16);
    case PETRI_TYPE_SHORT:
      return petri_stamp_for_range (G_MININT16, G_MAXINT16);
    case PETRI_TYPE_INT:
      return petri_stamp_for_range (G_MININT32, G_MAXINT32);
    case PETRI_TYPE_LONG:
      return petri_stamp_for_range (G_MININT64, G_MAXINT64);
    default:
      return petri_stamp_for_range (0, 0);
    }
}

static inline gboolean
petri_stamp_is_within (PetriStamp self, PetriStamp bounds)
{
  return self.low >= bounds.low && self.high <= bounds.high;
}

/* Null, or an instance of @klass, which may be NULL for any. */
PetriStamp petri_stamp_for_class (PetriClass *klass);

/* An instance of exactly @klass. */
PetriStamp petri_stamp_for_instance (PetriClass *klass);

/* What holds of a value that may be any of these nodes. */
PetriStamp petri_stamp_merge (PetriNode *const *nodes, guint count);

/* Narrows a node's stamp to what follows from its inputs'. */
void petri_node_infer_stamp (PetriNode *self);

/* Whether an object with this stamp, if it is not null, is an instance of @klass. */
PetriAnswer petri_stamp_is_subtype (PetriStamp self, const PetriClass *klass);

static inline PetriRelation
petri_node_get_test (const PetriNode *self)
{
  return (PetriRelation){ self->condition, self->inputs[0], self->inputs[1],
                          self->holds_if_unordered };
}

static inline void
petri_node_set_test (PetriNode *self, PetriRelation test)
{
  self->condition = test.condition;
  self->inputs[0] = petri_node_strip (test.a);
  self->inputs[1] = petri_node_strip (test.b);
  self->holds_if_unordered = test.holds_if_unordered && petri_type_is_floating (test.a->type);
}

static inline PetriRelation
petri_relation_negate (PetriRelation self)
{
  return (PetriRelation){ petri_condition_negate (self.condition), self.a, self.b,
                          !self.holds_if_unordered };
}

/* Not for subtype tests. */
static inline PetriRelation
petri_relation_mirror (PetriRelation self)
{
  return (PetriRelation){ petri_condition_mirror (self.condition), self.b, self.a,
                          self.holds_if_unordered };
}

static inline gboolean
petri_condition_is_subtype_test (PetriCondition self)
{
  return self >= PETRI_IF_SUBTYPE;
}

/* The same test, on simpler inputs if there are any, and with a constant last. */
PetriRelation petri_relation_simplify (PetriGraph *graph, PetriRelation self);

/* Whether it holds, given these stamps for its inputs. */
PetriAnswer petri_relation_decide (PetriRelation self, PetriStamp a, PetriStamp b);

/* The stamp of input a, once a test on integers or references is known to hold. */
PetriStamp petri_relation_narrow (PetriRelation self, PetriStamp a, PetriStamp b);

/* Whether @asked holds between two integers or references, when @known does. */
PetriAnswer petri_condition_implies (PetriCondition known, PetriCondition asked);
