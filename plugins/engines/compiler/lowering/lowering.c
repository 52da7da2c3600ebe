/* Barriers and fences for loads, stores, compare-and-swaps and new objects. */
#include "lowering/lowering.h"
#include "ir/folding.h"
#include "lowering/allocation.h"

#define SWAP_SUCCESS_SHARE 0.95F

typedef struct
{
  PetriGraph *graph;
  PetriNode *fresh; /* the latest allocation, if no safepoint can have passed since */
  gboolean has_added_blocks;
} Lowering;

static PetriNode *
add (PetriCursor at, PetriIrOp op, PetriType type, guint input_count, PetriNode *const *inputs)
{
  PetriNode *node = petri_node_new (at.graph, op, type, input_count, inputs);

  for (guint i = 0; i < input_count; i++)
    inputs[i]->use_count++;
  petri_node_insert (node, at.block, at.next);
  return node;
}

static PetriCursor
before (const Lowering *self, PetriNode *node)
{
  return (PetriCursor){ self->graph, node->block, node };
}

static PetriCursor
after (const Lowering *self, const PetriNode *node)
{
  return (PetriCursor){ self->graph, node->block, node->next };
}

static void
add_fence (PetriCursor at, PetriFence fence)
{
  if (fence != PETRI_FENCE_NONE)
    add (at, PETRI_IR_FENCE, PETRI_TYPE_VOID, 0, NULL)->index = (gint32) fence;
}

/* Memory outside the heap has no barriers. */
static const PetriBarrier *
find_barrier (const PetriNode *access, PetriBarrierPoint point)
{
  return access->access.type == PETRI_TYPE_REFERENCE
                 && access->inputs[0]->type == PETRI_TYPE_REFERENCE
             ? petri_barriers_find (&petri_heap.barriers, point)
             : NULL;
}

/* @old_value is NULL where the barrier is to read it from the slot, should it need it. */
static void
add_write_barrier (Lowering *self, PetriCursor at, const PetriNode *write, PetriBarrierPoint point,
                   PetriNode *old_value)
{
  const PetriBarrier *statement = find_barrier (write, point);
  PetriNode *inputs[] = { write->inputs[0], write->inputs[1], write->inputs[write->input_count - 1],
                          old_value };

  if (statement == NULL)
    return;
  if (statement->skip_on_fresh_object && write->inputs[0] == self->fresh)
    {
      self->fresh->must_be_fresh = TRUE;
      return;
    }

  PetriNode *barrier =
      add (at, PETRI_IR_BARRIER, PETRI_TYPE_VOID, old_value != NULL ? 4 : 3, inputs);
  barrier->access = write->access;
  barrier->access.point = point;
}

/* The node itself becomes the barrier, so that its users get the barrier's value. */
static void
lower_load (const Lowering *self, PetriNode *load)
{
  PetriBarrierPoint point = petri_access_rules[load->access.kind].on_read;
  PetriFence fence = petri_order_fences[load->access.order].after_load;

  if (find_barrier (load, point) == NULL)
    return add_fence (after (self, load), fence);

  PetriNode *raw = add (before (self, load), PETRI_IR_LOAD, load->type, 2, load->inputs);
  PetriNode *inputs[] = { load->inputs[0], load->inputs[1], raw };
  raw->access = load->access;
  raw->use_count = 1;
  add_fence (before (self, load), fence);
  load->op = PETRI_IR_BARRIER;
  load->access.point = point;
  load->input_count = G_N_ELEMENTS (inputs);
  load->inputs = petri_arena_copy (&self->graph->arena, inputs, sizeof inputs);
}

static void
lower_store (Lowering *self, PetriNode *store)
{
  const PetriAccessRule *rule = &petri_access_rules[PETRI_ACCESS_STORE];
  PetriCursor next = after (self, store);

  add_write_barrier (self, before (self, store), store, rule->before_write, NULL);
  add_fence (before (self, store), petri_order_fences[store->access.order].before_store);
  add_write_barrier (self, next, store, rule->after_write, petri_constant_null (self->graph));
  add_fence (next, petri_order_fences[store->access.order].after_store);
}

/* The slot may hold the expected object under an old address. The runtime sees to that. */
static PetriNode *
retry_in_runtime (PetriCursor at, const PetriNode *swap)
{
  static const PetriRoutine routine = { "compare_and_exchange", petri_heap_compare_and_exchange,
                                        PETRI_TYPE_REFERENCE, PETRI_TYPE_VOID };
  PetriNode *inputs[] = { add (at, PETRI_IR_THREAD, PETRI_TYPE_LONG, 0, NULL), swap->inputs[0],
                          swap->inputs[1], swap->inputs[2], swap->inputs[3] };
  PetriNode *found = add (at, PETRI_IR_CALL_LEAF, PETRI_TYPE_REFERENCE, 5, inputs);

  g_assert (swap->access.offset == 0 && swap->access.scale == 0);
  found->function = &routine;
  if (swap->op == PETRI_IR_COMPARE_AND_EXCHANGE)
    return found;
  return petri_emit_select (at, (PetriRelation){ PETRI_IF_EQUAL, found, swap->inputs[2] },
                            petri_constant_int (at.graph, 1), petri_constant_int (at.graph, 0));
}

/* Returns the node to go on with. */
static PetriNode *
lower_compare_and_swap (Lowering *self, PetriNode *node)
{
  const PetriAccessRule *rule = &petri_access_rules[PETRI_ACCESS_COMPARE_AND_SWAP];
  PetriGraph *graph = self->graph;

  add_write_barrier (self, before (self, node), node, rule->before_write, node->inputs[2]);
  if (find_barrier (node, rule->after_write) == NULL && find_barrier (node, rule->on_read) == NULL)
    return node->next;

  PetriNode *swap = petri_node_copy (graph, node);
  PetriBlock *head = node->block;
  PetriBlock *rest = petri_block_split (graph, node);
  PetriCursor success = { graph, petri_block_new (graph) };
  PetriCursor failure = { graph, petri_block_new (graph) };
  PetriNode *wanted =
      swap->op == PETRI_IR_COMPARE_AND_SET ? petri_constant_int (graph, 1) : swap->inputs[2];

  petri_node_insert (swap, head, node);
  add ((PetriCursor){ graph, head }, PETRI_IR_BRANCH, PETRI_TYPE_VOID, 2,
       (PetriNode *[]){ swap, wanted })
      ->condition = PETRI_IF_EQUAL;
  petri_block_link (graph, head, success.block, SWAP_SUCCESS_SHARE);
  petri_block_link (graph, head, failure.block, 1 - SWAP_SUCCESS_SHARE);
  add_write_barrier (self, success, swap, rule->after_write, petri_constant_null (graph));

  PetriNode *next = rest->first;
  PetriNode *result = petri_block_add_phi (graph, rest, swap->type, 2);
  result->inputs[0] = swap;
  result->inputs[1] =
      find_barrier (swap, rule->on_read) != NULL ? retry_in_runtime (failure, swap) : swap;
  petri_block_jump (graph, success.block, rest);
  petri_block_jump (graph, failure.block, rest);
  petri_node_replace (node, result);
  self->has_added_blocks = TRUE;
  return next;
}

/* Returns the next node that was there before. */
static PetriNode *
lower_node (Lowering *self, PetriNode *node)
{
  PetriNode *next = node->next;

  if (petri_node_has (node, PETRI_TRAIT_SAFEPOINT))
    self->fresh = petri_is_small_allocation (node) ? node : NULL;
  switch (node->op)
    {
    case PETRI_IR_LOAD:
      lower_load (self, node);
      break;
    case PETRI_IR_STORE:
      lower_store (self, node);
      break;
    case PETRI_IR_COMPARE_AND_SET:
    case PETRI_IR_COMPARE_AND_EXCHANGE:
      return lower_compare_and_swap (self, node);
    case PETRI_IR_NEW: /* no thread may see the object without its header */
    case PETRI_IR_NEW_ARRAY:
      add_fence (after (self, node), PETRI_FENCE_RELEASE);
      break;
    case PETRI_IR_PUBLISH:
      add_fence (before (self, node), PETRI_FENCE_RELEASE);
      node->inputs[0]->use_count--;
      petri_node_remove (node);
      break;
    default:
      break;
    }
  return next;
}

/* What is fresh on every way into @block. A loop's latch has not been seen yet, and so has none. */
static PetriNode *
merge_fresh (const PetriBlock *block, PetriNode *const *fresh_after)
{
  PetriNode *fresh = NULL;

  for (guint i = 0; i < block->predecessor_count; i++)
    {
      PetriNode *arriving = fresh_after[block->predecessors[i]->id];
      if (i > 0 && arriving != fresh)
        return NULL;
      fresh = arriving;
    }
  return fresh;
}

gboolean
petri_lower (PetriGraph *graph)
{
  PetriNode **fresh_after = petri_graph_allocate (graph, PetriNode *, graph->block_count);
  Lowering self = { graph };

  for (guint i = 0; i < graph->block_count; i++)
    {
      PetriNode *last = graph->blocks[i]->last;

      self.fresh = merge_fresh (graph->blocks[i], fresh_after);
      for (PetriNode *node = graph->blocks[i]->first; node != NULL;)
        node = lower_node (&self, node);

      /* The successors know the part of a split block that has its end. */
      last->block->id = i;
      fresh_after[i] = self.fresh;
    }
  return self.has_added_blocks;
}
