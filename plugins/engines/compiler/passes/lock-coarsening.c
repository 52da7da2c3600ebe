/* Lock coarsening. Where every way to a lock has just released that same object, both go, and the
 * lock is held in between. Whatever leaves that stretch by another way releases it first. */
#include "passes/passes.h"

/* Other threads wait for no more than this many nodes, none of which can stop. */
#define MAX_NODES 48
#define FAILURE_SHARE 0.0001F

typedef struct
{
  PetriGraph *graph;
  PetriNode *object;
  guint32 entered; /* the mark of the blocks whose start lies in the stretch */
  guint32 left;    /* and of those of which only the end does */

  /* The unlocks, guards and ends of blocks that lie in it. */
  PetriNode *found[MAX_NODES];
  guint found_count;
  guint node_count;
} Stretch;

static gboolean
may_run_locked (const PetriNode *node)
{
  return !petri_node_has (node, PETRI_TRAIT_SAFEPOINT | PETRI_TRAIT_KILLS)
         && node->op != PETRI_IR_UNLOCK && node->op != PETRI_IR_CALL_LEAF;
}

/* Goes backwards from @node, which is NULL at the start of @block. */
static gboolean
reaches_unlocks (Stretch *self, PetriBlock *block, PetriNode *node)
{
  for (; node != NULL; node = node->previous)
    {
      gboolean is_unlock = node->op == PETRI_IR_UNLOCK && node->inputs[0] == self->object;

      if (self->node_count++ == MAX_NODES || !(is_unlock || may_run_locked (node)))
        return FALSE;
      if (is_unlock || node->op == PETRI_IR_GUARD || node == block->last)
        self->found[self->found_count++] = node;
      if (is_unlock)
        {
          block->mark = self->left;
          return TRUE;
        }
    }

  block->mark = self->entered;
  for (guint i = 0; i < block->predecessor_count; i++)
    {
      PetriBlock *from = block->predecessors[i];

      if (from->mark != self->entered && from->mark != self->left
          && !reaches_unlocks (self, from, from->last))
        return FALSE;
    }
  return block->predecessor_count > 0 && !petri_block_is_loop_header (block);
}

static void
unlock_at_start (const Stretch *self, PetriBlock *block)
{
  petri_node_insert (
      petri_node_new (self->graph, PETRI_IR_UNLOCK, PETRI_TYPE_VOID, 1, &self->object), block,
      block->first);
}

/* Its state does not have the lock, so it becomes a branch to a block that releases it. */
static void
unlock_on_failure (const Stretch *self, PetriNode *guard)
{
  PetriBlock *block = guard->block;
  PetriBlock *failed = petri_block_new (self->graph);
  PetriNode *trap = petri_node_new (self->graph, PETRI_IR_DEOPTIMISE, PETRI_TYPE_VOID, 0, NULL);

  trap->trap = guard->trap;
  trap->state = g_steal_pointer (&guard->state);
  petri_node_insert (trap, failed, NULL);
  unlock_at_start (self, failed);

  guard->op = PETRI_IR_BRANCH;
  petri_block_link (self->graph, block, petri_block_split (self->graph, guard), 1 - FAILURE_SHARE);
  petri_block_link (self->graph, block, failed, FAILURE_SHARE);
}

static gboolean
coarsen (PetriGraph *graph, PetriNode *lock)
{
  Stretch self = { graph, lock->inputs[0], petri_graph_new_mark (graph),
                   petri_graph_new_mark (graph) };

  if (!reaches_unlocks (&self, lock->block, lock->previous))
    return FALSE;

  /* The marks are read before any block is split. */
  for (guint i = 0; i < self.found_count; i++)
    {
      const PetriBlock *block = self.found[i]->block;

      for (guint j = 0; self.found[i] == block->last && j < block->successor_count; j++)
        if (block->successors[j]->mark != self.entered)
          unlock_at_start (&self, block->successors[j]);
    }
  for (guint i = 0; i < self.found_count; i++)
    if (self.found[i]->op == PETRI_IR_UNLOCK)
      petri_node_remove (self.found[i]);
    else if (self.found[i]->op == PETRI_IR_GUARD)
      unlock_on_failure (&self, self.found[i]);
  petri_node_remove (lock);
  return TRUE;
}

gboolean
petri_coarsen_locks (PetriGraph *graph)
{
  PetriNode **locks = NULL;
  guint count = 0;
  gboolean changed = FALSE;

  for (guint i = 0; i < graph->block_count; i++)
    for (PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
      if (node->op == PETRI_IR_LOCK)
        petri_arena_append (&graph->arena, locks, count, node);
  for (guint i = 0; i < count; i++)
    changed |= coarsen (graph, locks[i]);
  return changed;
}
