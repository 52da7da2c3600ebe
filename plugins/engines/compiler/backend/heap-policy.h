/* What the collector's and the allocator's statements mean for a node. */
#pragma once

#include "ir/node.h"

#include <petri/heap.h>

/* For a node that accesses memory. */
static inline gboolean
petri_is_heap_reference_access (const PetriNode *node)
{
  return node->access.type == PETRI_TYPE_REFERENCE && node->inputs[0]->type == PETRI_TYPE_REFERENCE;
}

static inline const PetriBarrier *
petri_get_load_barrier (const PetriNode *node)
{
  return node->access.flags & PETRI_ACCESS_WEAK ? &petri_heap.barriers.on_weak_read
                                                : &petri_heap.barriers.after_load;
}

static inline gboolean
petri_has_load_barrier (const PetriNode *node)
{
  return petri_is_heap_reference_access (node)
         && petri_get_load_barrier (node)->action != PETRI_ACTION_NONE;
}

static inline gboolean
petri_has_barrier_before (const PetriNode *node)
{
  return petri_is_heap_reference_access (node)
         && petri_heap.barriers.before_store.action != PETRI_ACTION_NONE;
}

static inline gboolean
petri_barriers_can_be_skipped (void)
{
  return petri_heap.barriers.before_store.skip_on_fresh_object
         || petri_heap.barriers.after_store.skip_on_fresh_object;
}

static inline gboolean
petri_can_allocate_inline (gsize size)
{
  return petri_heap.fast_path.kind != PETRI_FAST_PATH_NONE && size <= petri_heap.max_inline_size;
}

/* The bytes that a node allocates; 0 if it is no allocation, or if they vary. */
static inline gsize
petri_get_allocation_size (const PetriNode *node)
{
  if (node->op == PETRI_IR_NEW)
    return petri_shape_get_size (petri_shapes.shapes[node->klass->id], 0);
  if (node->op == PETRI_IR_NEW_ARRAY && petri_node_is_constant (node->inputs[0]))
    return petri_shape_get_size (petri_shapes.shapes[node->klass->id], node->inputs[0]->bits);
  return 0;
}

static inline gboolean
petri_is_small_allocation (const PetriNode *node)
{
  gsize size = petri_get_allocation_size (node);

  return size != 0 && petri_can_allocate_inline (size);
}
