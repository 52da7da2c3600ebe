/* Copying loops. */
#include "passes/loop-copies.h"

static PetriNode **
copy_values (PetriGraph *graph, PetriNode *const *values, guint count)
{
  PetriNode **copies = petri_graph_allocate (graph, PetriNode *, count);

  for (guint i = 0; i < count; i++)
    copies[i] = petri_node_get_copy (values[i]);
  return copies;
}

static gboolean
names_copied_node (const PetriState *state)
{
  for (guint i = 0; i < petri_state_get_size (state); i++)
    if (petri_node_get_copy (state->values[i]) != state->values[i])
      return TRUE;
  return FALSE;
}

/* The frames that were there before the loop are still shared. */
static PetriState *
copy_state (PetriGraph *graph, PetriState *state)
{
  if (state == NULL)
    return NULL;

  PetriState *caller = copy_state (graph, state->caller);
  if (caller == state->caller && state->object_count == 0 && !names_copied_node (state))
    return state;

  PetriState *copy = petri_arena_copy (&graph->arena, state, sizeof *state);
  copy->mark = 0;
  copy->caller = caller;
  copy->values = copy_values (graph, state->values, petri_state_get_size (state));
  copy->objects = petri_graph_allocate (graph, PetriVirtualObject, state->object_count);
  for (guint i = 0; i < state->object_count; i++)
    {
      copy->objects[i] = state->objects[i];
      copy->objects[i].values =
          copy_values (graph, state->objects[i].values, state->objects[i].field_count);
    }
  return copy;
}

PetriNode *
petri_node_copy_in_loop (PetriGraph *graph, PetriNode *self)
{
  PetriNode *copy = petri_node_copy (graph, self);

  copy->inputs = copy_values (graph, self->inputs, self->input_count);
  copy->state = copy_state (graph, self->state);
  copy->note = NULL;
  return self->note = copy;
}

PetriBlock *
petri_loop_find_sole_exit (const PetriGraph *graph, const PetriLoop *loop, guint max_nodes)
{
  PetriBlock *exit = NULL;
  guint count = 0;

  for (guint i = loop->header->id; i < loop->end; i++)
    {
      const PetriBlock *block = graph->blocks[i];

      for (const PetriNode *node = block->first; node != NULL; node = node->next)
        count++;
      for (guint j = 0; j < block->successor_count; j++)
        if (!petri_loop_contains (loop, block->successors[j]))
          {
            if (exit != NULL || block->last->op != PETRI_IR_BRANCH)
              return NULL;
            exit = block->successors[j];
          }
    }
  return count <= max_nodes && !loop->has_inner_loops ? exit : NULL;
}

PetriNode **
petri_block_list_phi_inputs (PetriGraph *graph, const PetriBlock *block, guint edge)
{
  PetriNode **values = NULL;
  guint count = 0;

  for (const PetriNode *phi = block->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    petri_arena_append (&graph->arena, values, count, phi->inputs[edge]);
  return values;
}

/* Each block gets its predecessors in their old order, for its phis' sake. */
static void
copy_edges (PetriGraph *graph, const PetriLoop *loop, PetriBlock **copies, guint id,
            PetriBlock *exit)
{
  const PetriBlock *block = graph->blocks[id];
  guint first = loop->header->id;
  PetriBlock *copy = copies[id - first];

  for (guint i = id == first; i < block->predecessor_count; i++)
    petri_arena_append (&graph->arena, copy->predecessors, copy->predecessor_count,
                        copies[block->predecessors[i]->id - first]);
  for (guint i = 0; i < block->successor_count; i++)
    if (block->successors[i] == exit)
      {
        PetriBlock *way_out = petri_block_new (graph);

        petri_block_link (graph, copy, way_out, block->probabilities[i]);
        petri_block_jump (graph, way_out, exit);
      }
    else
      {
        guint count = copy->successor_count;

        petri_arena_append (&graph->arena, copy->probabilities, count, block->probabilities[i]);
        petri_arena_append (&graph->arena, copy->successors, copy->successor_count,
                            copies[block->successors[i]->id - first]);
      }
}

static PetriLoopCopy
copy_loop (PetriGraph *graph, const PetriLoop *loop, PetriBlock *exit)
{
  guint first = loop->header->id;
  PetriBlock **blocks = petri_graph_allocate (graph, PetriBlock *, loop->end - first);

  for (guint i = first; i < loop->end; i++)
    {
      blocks[i - first] = petri_block_new (graph);
      for (PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
        petri_node_insert (petri_node_copy_in_loop (graph, node), blocks[i - first], NULL);
    }
  for (guint i = first; i < loop->end; i++)
    copy_edges (graph, loop, blocks, i, exit);
  for (const PetriNode *phi = loop->header->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    {
      PetriNode *copy = phi->note;

      copy->inputs[0] = petri_node_get_copy (phi->inputs[1]);
      copy->input_count = 1;
    }
  return (PetriLoopCopy){ blocks, blocks[0] };
}

/* A value that can be seen after the loop gives way to a phi of its copies. */
static void
merge_values (PetriGraph *graph, const PetriBlock *block, const PetriLoopCopy *copies, guint index,
              PetriBlock *exit)
{
  for (PetriNode *node = block->first; node != NULL; node = node->next)
    if (node->type != PETRI_TYPE_VOID)
      {
        node->replacement = petri_block_add_phi (graph, exit, node->type, exit->predecessor_count);
        node->replacement->stamp = node->stamp;
      }
  for (guint i = 0; i < exit->predecessor_count; i++)
    for (PetriNode *node = block->first, *copy = copies[i].blocks[index]->first; node != NULL;
         node = node->next, copy = copy->next)
      if (node->type != PETRI_TYPE_VOID)
        node->replacement->inputs[i] = copy;
}

void
petri_loop_make_copies (PetriGraph *graph, const PetriLoop *loop, PetriLoopCopy *copies,
                        guint count)
{
  PetriBlock *exit = petri_loop_find_sole_exit (graph, loop, G_MAXUINT);
  const PetriBlock *last = exit->predecessors[0];
  PetriBlock *entry = petri_loop_get_entry (loop);

  exit->predecessor_count = 0;
  for (guint i = 0; i < count; i++)
    copies[i] = copy_loop (graph, loop, exit);
  for (; petri_loop_contains (loop, last); last = last->dominator)
    merge_values (graph, last, copies, last->id - loop->header->id, exit);
  petri_node_remove (entry->last);
  entry->successor_count = 0;
}

void
petri_loop_copy_enter (PetriGraph *graph, const PetriLoopCopy *self, PetriBlock *from,
                       PetriNode *const *values)
{
  PetriBlock *header = self->header;

  petri_block_jump (graph, from, header);
  header->predecessors[1] = header->predecessors[0];
  header->predecessors[0] = from;
  for (PetriNode *phi = header->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    {
      phi->inputs[1] = phi->inputs[0];
      phi->inputs[0] = *values++;
      phi->input_count = 2;
    }
}

/* Cuts the copy's back edge, and returns the block from which that came. */
static PetriBlock *
open_latch (const PetriLoopCopy *copy)
{
  PetriBlock *latch = copy->header->predecessors[1];

  petri_block_unlink (latch, NULL);
  petri_node_remove (latch->last);
  return latch;
}

void
petri_loop_peel (PetriGraph *graph, const PetriLoop *loop, PetriLoopCopy *copies, guint iterations)
{
  PetriBlock *entry = petri_loop_get_entry (loop);
  PetriNode **values = petri_block_list_phi_inputs (graph, loop->header, 0);

  petri_loop_make_copies (graph, loop, copies, iterations + 1);
  for (guint i = 0; i < iterations; i++)
    {
      petri_loop_copy_enter (graph, &copies[i], entry, values);
      entry->loop_entry_state = NULL;
      values = petri_block_list_phi_inputs (graph, copies[i].header, 1);
      entry = open_latch (&copies[i]);
      if (entry->last != NULL && entry->last->op == PETRI_IR_POLL)
        {
          entry->loop_entry_state = entry->last->state;
          petri_node_remove (entry->last);
        }
    }
  petri_loop_copy_enter (graph, &copies[iterations], entry, values);
}
