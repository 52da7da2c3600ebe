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
} PetriRole;

typedef struct
{
  PetriRole role;
  gboolean is_needed;  /* as a vector */
  PetriIrOp reduction; /* of such a phi: ADD, AND, OR, XOR, MIN or MAX */
  guint uses;          /* by the loop's other nodes, not counting a select's second look */
} PetriVectorFacts;

/* An index that rises or falls by one in each iteration, as the counter does. Those with one root
 * lie at fixed distances. */
typedef struct
{
  PetriNode *root;
  gint64 addend;
} PetriLinearIndex;

typedef struct
{
  const PetriLoop *loop;
  PetriCountedLoop counted;
  PetriNode **body; /* what follows the test, in order */
  guint body_count;
  gboolean leaves_one;     /* the scalar loop must make the last iteration */
  PetriVectorFacts *facts; /* by node */
  guint fact_count;
  PetriType int_lane; /* INT, or narrower if no more of any int is ever used */
  guint lanes;
} PetriVectorPlan;

/* NULL if the loop is to be left as it is. */
PetriVectorPlan *petri_plan_vectors (PetriGraph *graph, const PetriLoop *loop);

static inline PetriRole
petri_plan_get_role (const PetriVectorPlan *self, const PetriNode *node)
{
  return node->id < self->fact_count ? self->facts[node->id].role : PETRI_ROLE_UNIFORM;
}

static inline PetriType
petri_plan_get_lane (const PetriVectorPlan *self, PetriType type)
{
  return type == PETRI_TYPE_INT ? self->int_lane : type;
}

static inline gboolean
petri_node_is_access (const PetriNode *self)
{
  return self->op == PETRI_IR_LOAD || self->op == PETRI_IR_STORE;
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

/* As a direct buffer's accesses are. Its base is an address. */
static inline gboolean
petri_access_is_off_heap (const PetriNode *access)
{
  return access->access.flags == (PETRI_PLACE_UNSAFE | PETRI_PLACE_PRIVATE);
}

static inline guint
petri_access_get_element_scale (const PetriNode *access)
{
  return __builtin_ctz (petri_type_get_size (access->access.type));
}

/* The int that says how many elements past its base @access lies; NULL if there is none. Off the
 * heap, it is right only while its product with the element's size fits an int. */
PetriNode *petri_access_count_elements (const PetriNode *access);

PetriLinearIndex petri_access_get_index (const PetriNode *access);

/* Whether one of two accesses writes elements of the type that the other touches. */
gboolean petri_accesses_may_conflict (const PetriNode *first, const PetriNode *second);

/* MIN or MAX if @node is a select that gives one of the two that it compares; otherwise its op. */
PetriIrOp petri_node_get_vector_op (const PetriNode *node);

/* The inputs that the vector form of @node takes as vectors, from *@first up to the result. */
guint petri_node_get_vector_inputs (const PetriNode *node, guint *first);
