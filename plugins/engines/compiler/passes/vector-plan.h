/* Whether a loop can do several iterations at once, and how. */
#pragma once

#include "passes/loops.h"

/* How a value of the loop goes from one iteration to the next. */
typedef enum
{
  PETRI_ROLE_UNIFORM,     /* it stays the same */
  PETRI_ROLE_INDUCTION,   /* a phi that steps by a constant */
  PETRI_ROLE_REDUCTION,   /* a phi or a step of one, which only gathers a total */
  PETRI_ROLE_ORDERED_SUM, /* a phi of floats, to which lanes are added in turn, to round alike */
  PETRI_ROLE_VARYING,
  PETRI_ROLE_BOUND, /* a test, of which it can be told beforehand how many iterations pass it */
  PETRI_ROLE_EXIT,  /* a test that is made on every lane */
} PetriRole;

typedef struct
{
  PetriRole role;
  gboolean is_needed;  /* as a vector */
  PetriIrOp reduction; /* of such a phi: ADD, AND, OR, XOR, MIN or MAX */
  gint32 step;         /* what each iteration adds to it; 0 if that is not fixed */
  guint uses;          /* by the loop's other nodes, not counting a select's second look */
} PetriVectorFacts;

typedef struct
{
  const PetriLoop *loop;
  gint direction;   /* 1, or -1 if the first lane is a step's last iteration */
  PetriNode **body; /* in order, with the tests */
  guint body_count;
  gboolean leaves_one; /* the scalar loop must make the last iteration */
  gboolean has_exits;
  PetriVectorFacts *facts; /* by node */
  guint fact_count;
  PetriType int_lane; /* INT, or narrower if no more of any int is ever used */
  guint lanes;
  guint copies; /* the lanes that one iteration fills: see vector-copies.c */
} PetriVectorPlan;

/* NULL if the loop is to be left as it is. */
PetriVectorPlan *petri_plan_vectors (PetriGraph *graph, const PetriLoop *loop);

static inline PetriRole
petri_plan_get_role (const PetriVectorPlan *self, const PetriNode *node)
{
  return node->id < self->fact_count ? self->facts[node->id].role : PETRI_ROLE_UNIFORM;
}

static inline guint
petri_plan_count_step_iterations (const PetriVectorPlan *self)
{
  return self->lanes / self->copies;
}

/* If the loop's stores are all copies of its first, sets .copies and returns that one. */
const PetriNode *petri_plan_find_copied_store (PetriVectorPlan *self);

static inline gint32
petri_plan_get_step (const PetriVectorPlan *self, const PetriNode *node)
{
  return node->id < self->fact_count ? self->facts[node->id].step : 0;
}

static inline PetriType
petri_plan_get_lane (const PetriVectorPlan *self, PetriType type)
{
  return type == PETRI_TYPE_INT ? self->int_lane : type;
}

/* What each iteration adds to an ordered sum. */
static inline PetriNode *
petri_sum_get_term (const PetriNode *phi)
{
  return phi->inputs[1]->inputs[phi->inputs[1]->inputs[0] == phi];
}

/* No instruction divides lanes of ints, but doubles hold them exactly. Powers of two are shifts. */
static inline gboolean
petri_node_divides_as_doubles (const PetriNode *self)
{
  return (self->op == PETRI_IR_DIV || self->op == PETRI_IR_REM) && self->type == PETRI_TYPE_INT
         && !(petri_node_is_constant (self->inputs[1]) && self->inputs[1]->bits > 1
              && __builtin_popcountll (self->inputs[1]->bits) == 1);
}

/* MIN or MAX if @node is a select that gives one of the two that it compares; otherwise its op. */
PetriIrOp petri_node_get_vector_op (const PetriNode *node);

/* The inputs that the vector form of @node takes as vectors, from *@first up to the result. */
guint petri_node_get_vector_inputs (const PetriNode *node, guint *first);
