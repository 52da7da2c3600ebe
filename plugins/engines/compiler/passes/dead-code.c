/* Dead code: whatever no effect depends on. Cycles of phis that feed only each other go too. */
#include "passes/passes.h"

typedef struct
{
  PetriNode *pending; /* live, with inputs not yet visited; linked by .note */
  guint32 mark;
} Marker;

static gboolean
is_needed_anyway (const PetriNode *node)
{
  return petri_node_has (node, PETRI_TRAIT_EFFECT | PETRI_TRAIT_SAFEPOINT | PETRI_TRAIT_ENDS_BLOCK)
         || petri_node_synchronises (node);
}

static void
use (Marker *self, PetriNode **place)
{
  PetriNode *node = *place = petri_node_resolve (*place);

  if (node->use_count++ == 0 && node->input_count > 0 && !is_needed_anyway (node))
    {
      node->note = self->pending;
      self->pending = node;
    }
}

static void
use_state (Marker *self, PetriState *state)
{
  for (; state != NULL && state->mark != self->mark; state = state->caller)
    {
      state->mark = self->mark;
      for (guint i = petri_state_get_size (state); i-- > 0;)
        if (state->values[i] != NULL)
          use (self, &state->values[i]);
      for (guint i = 0; i < state->object_count; i++)
        for (guint j = 0; j < state->objects[i].field_count; j++)
          use (self, &state->objects[i].values[j]);
    }
}

static void
use_inputs (Marker *self, PetriNode *node)
{
  for (guint i = 0; i < node->input_count; i++)
    use (self, &node->inputs[i]);
  use_state (self, node->state);
}

static void
count_uses (PetriGraph *graph)
{
  Marker marker = { .mark = petri_graph_new_mark (graph) };

  for (guint i = 0; i < graph->object_count; i++)
    graph->objects[i]->use_count = 0;
  for (guint i = 0; i < graph->block_count; i++)
    for (PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
      node->use_count = 0;

  for (guint i = 0; i < graph->block_count; i++)
    {
      for (PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
        if (is_needed_anyway (node))
          use_inputs (&marker, node);
      use_state (&marker, graph->blocks[i]->loop_entry_state);
    }
  while (marker.pending != NULL)
    {
      PetriNode *node = marker.pending;
      marker.pending = node->note;
      use_inputs (&marker, node);
    }
}

static gboolean
remove_trivial_phis (PetriGraph *graph)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < graph->block_count; i++)
    for (PetriNode *phi = graph->blocks[i]->first; phi->op == PETRI_IR_PHI; phi = phi->next)
      {
        PetriNode *sole = petri_phi_get_sole_input (phi);
        if (sole != NULL)
          petri_node_replace (phi, sole);
        changed |= sole != NULL;
      }
  return changed;
}

void
petri_graph_tidy (PetriGraph *graph)
{
  petri_graph_order (graph);

  /* Only a back edge can bring news to a phi that has been passed. */
  while (remove_trivial_phis (graph) && graph->loop_count > 0)
    continue;

  count_uses (graph);
  for (guint i = 0; i < graph->block_count; i++)
    for (PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
      {
        node->note = NULL;
        if (node->use_count == 0 && !is_needed_anyway (node))
          petri_node_remove (node);
      }
}
