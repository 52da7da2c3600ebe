/* What the allocator's statement of its fast path means for a node. */
#pragma once

#include "ir/node.h"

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
