/* A graph's life, and its blocks. */
#include "ir/edit.h"

#include <string.h>

PetriGraph *
petri_graph_new (PetriThread *thread, PetriMethod *method, gint osr_bci)
{
  PetriGraph *self = g_new0 (PetriGraph, 1);

  self->thread = thread;
  self->method = method;
  self->osr_bci = osr_bci;
  return self;
}

void
petri_graph_free (PetriGraph *self)
{
  for (guint i = 0; i < self->root_count; i++)
    petri_root_free (self->roots[i]);
  petri_arena_clear (&self->arena);
  g_free (self);
}

void
petri_graph_give_up (PetriGraph *self, const char *why)
{
  self->failure = why;
  longjmp (*self->escape, 1);
}

void
petri_graph_mention (PetriGraph *self, PetriClass *klass)
{
  if (klass->flags & PETRI_CLASS_PERMANENT)
    return;
  for (guint i = 0; i < self->class_count; i++)
    if (self->classes[i] == klass)
      return;
  petri_arena_append (&self->arena, self->classes, self->class_count, klass);
}

void
petri_graph_include (PetriGraph *self, PetriMethod *method)
{
  for (guint i = 0; i < self->method_count; i++)
    if (self->methods[i] == method)
      return;
  petri_arena_append (&self->arena, self->methods, self->method_count, method);
}

void
petri_graph_assume (PetriGraph *self, PetriAssumption assumption)
{
  for (guint i = 0; i < self->assumption_count; i++)
    {
      const PetriAssumption *made = &self->assumptions[i];
      if (made->method == assumption.method && made->call_site == assumption.call_site
          && made->handle == assumption.handle)
        return;
    }
  petri_arena_append (&self->arena, self->assumptions, self->assumption_count, assumption);
}

gboolean
petri_assumption_holds (PetriThread *thread, const PetriAssumption *self)
{
  if (self->kind == PETRI_ASSUME_NOT_OVERRIDDEN)
    return !__atomic_load_n (&self->method->is_overridden, __ATOMIC_ACQUIRE);
  return *self->call_site != PETRI_NULL
         && petri_heap_load (thread, *self->call_site, self->offset) == *self->handle;
}

PetriBlock *
petri_block_new (PetriGraph *graph)
{
  PetriBlock *self = petri_graph_allocate (graph, PetriBlock, 1);

  if (graph->block_count == 0)
    petri_arena_append (&graph->arena, graph->blocks, graph->block_count, self);
  return self;
}

void
petri_block_link (PetriGraph *graph, PetriBlock *self, PetriBlock *successor, float probability)
{
  guint count = self->successor_count;

  petri_arena_append (&graph->arena, self->probabilities, count, probability);
  petri_arena_append (&graph->arena, self->successors, self->successor_count, successor);
  petri_arena_append (&graph->arena, successor->predecessors, successor->predecessor_count, self);
}

void
petri_block_jump (PetriGraph *graph, PetriBlock *self, PetriBlock *target)
{
  petri_node_insert (petri_node_new (graph, PETRI_IR_JUMP, PETRI_TYPE_VOID, 0, NULL), self, NULL);
  petri_block_link (graph, self, target, 1);
}

PetriBlock *
petri_block_split (PetriGraph *graph, PetriNode *last)
{
  PetriBlock *head = last->block;
  PetriBlock *rest = petri_block_new (graph);

  for (PetriNode *node; (node = last->next) != NULL;)
    {
      petri_node_remove (node);
      petri_node_insert (node, rest, NULL);
    }
  rest->successors = g_steal_pointer (&head->successors);
  rest->probabilities = g_steal_pointer (&head->probabilities);
  rest->loop_entry_state = g_steal_pointer (&head->loop_entry_state);
  rest->successor_count = head->successor_count;
  head->successor_count = 0;
  for (guint i = 0; i < rest->successor_count; i++)
    {
      PetriBlock *successor = rest->successors[i];
      successor->predecessors[petri_block_get_predecessor_index (successor, head)] = rest;
    }
  return rest;
}

guint
petri_block_get_predecessor_index (const PetriBlock *self, const PetriBlock *predecessor)
{
  for (guint i = 0; i < self->predecessor_count; i++)
    if (self->predecessors[i] == predecessor)
      return i;
  g_assert_not_reached ();
}

void
petri_block_remove_predecessor (PetriBlock *self, guint index)
{
  guint last = --self->predecessor_count;

  self->predecessors[index] = self->predecessors[last];
  for (PetriNode *phi = self->first; phi != NULL && phi->op == PETRI_IR_PHI; phi = phi->next)
    {
      phi->inputs[index] = phi->inputs[last];
      phi->input_count = last;
    }
}

void
petri_block_unlink (PetriBlock *self, PetriBlock *kept)
{
  for (guint i = 0; i < self->successor_count; i++)
    {
      PetriBlock *successor = self->successors[i];
      if (successor != kept)
        petri_block_remove_predecessor (successor,
                                        petri_block_get_predecessor_index (successor, self));
    }
  self->successor_count = kept != NULL;
  if (kept != NULL)
    {
      self->successors[0] = kept;
      self->probabilities[0] = 1;
    }
}

void
petri_block_keep_successor (PetriBlock *self, PetriBlock *kept)
{
  petri_block_unlink (self, kept);
  self->last->op = PETRI_IR_JUMP;
  self->last->input_count = 0;
  self->last->state = NULL;
}

PetriNode *
petri_block_add_phi (PetriGraph *graph, PetriBlock *self, PetriType type, guint count)
{
  PetriNode *phi = petri_node_new (graph, PETRI_IR_PHI, type, count, NULL);

  petri_node_insert (phi, self, self->first);
  return phi;
}

gboolean
petri_block_dominates (const PetriBlock *self, const PetriBlock *other)
{
  while (other->dominator_depth > self->dominator_depth)
    other = other->dominator;
  return other == self;
}
