/* The loads and stores of a loop that may get vectors. */
#pragma once

#include "passes/effects.h"
#include "passes/vector-plan.h"

/* The most bytes of a table in which a vector of indices is looked up. It is held in registers. */
#define PETRI_MAX_VECTOR_TABLE 256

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

static inline PetriLinearIndex
petri_access_get_index (const PetriNode *access)
{
  return petri_index_split (petri_access_count_elements (access));
}

/* Whether one of two accesses writes elements of the type that the other touches. */
gboolean petri_accesses_may_conflict (const PetriNode *first, const PetriNode *second);

/* Whether it is a plain access to an array of primitives, or to a direct buffer. */
gboolean petri_node_is_element_access (const PetriNode *self);

/* The elements by which each iteration moves @access; 0 if that is not fixed. */
static inline gint32
petri_plan_get_access_step (const PetriVectorPlan *self, const PetriNode *access)
{
  return petri_plan_get_step (self, petri_access_count_elements (access));
}

/* The elements from one of its lanes to the next. */
static inline gint32
petri_plan_get_spread (const PetriVectorPlan *self, const PetriNode *access)
{
  return petri_plan_get_access_step (self, access) * self->direction / (gint32) self->copies;
}

/* Whether it is a load whose index varies, but by no fixed step. */
static inline gboolean
petri_plan_is_look_up (const PetriVectorPlan *self, const PetriNode *node)
{
  return node->op == PETRI_IR_LOAD && petri_plan_get_role (self, node) == PETRI_ROLE_VARYING
         && petri_plan_get_access_step (self, node) == 0;
}

/* The elements that the table of a look-up is taken to have: a power of two; 0 if too many. */
guint petri_look_up_get_length (const PetriNode *load);

/* The most lanes that @access can have; 0 if it can have none. */
guint petri_plan_get_most_lanes (const PetriVectorPlan *self, const PetriNode *access);

/* Whether the two are sure to lie in one array, at a fixed distance. */
gboolean petri_accesses_move_together (const PetriNode *first, const PetriNode *second);

/* A vector step makes an earlier access for all its iterations before a later one for any. That is
 * wrong if the later one runs a little ahead, as in a[i + 1] = a[i]. Where that cannot be told yet,
 * vector-limits.c tests for it.
 */
gboolean petri_plan_has_known_overlap (const PetriVectorPlan *self);
