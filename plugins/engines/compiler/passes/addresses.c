/* Sharing arrays' addresses. A reference must be scaled before an index can be, which costs each
 * access an instruction. Where no safepoint can move the array, one such address serves several. */
#include "passes/loops.h"

#define MIN_FREQUENCY 8.0F
#define MAX_ARRAYS 5 /* each takes a register */

typedef struct
{
  PetriGraph *graph;
  PetriNode *arrays[MAX_ARRAYS];
  PetriNode *first_uses[MAX_ARRAYS];
  PetriNode *addresses[MAX_ARRAYS]; /* NULL until they are needed */
  guint count;
} Sharing;

/* References stay with their object, for the barriers. Bytes need no scaling. */
static gboolean
would_scale_twice (const PetriNode *node)
{
  return (node->op == PETRI_IR_LOAD || node->op == PETRI_IR_STORE)
         && node->inputs[0]->type == PETRI_TYPE_REFERENCE && node->access.scale != 0
         && node->access.flags == PETRI_PLACE_ELEMENT && node->access.type != PETRI_TYPE_REFERENCE
         && !petri_node_is_constant (node->inputs[1]);
}

/* MAX_ARRAYS if there is no room for it. */
static guint
find_array (Sharing *self, PetriNode *access)
{
  guint i = 0;

  while (i < self->count && self->arrays[i] != access->inputs[0])
    i++;
  if (i == self->count && i < MAX_ARRAYS)
    {
      self->arrays[self->count++] = access->inputs[0];
      self->first_uses[i] = access;
      self->addresses[i] = NULL;
    }
  return i;
}

static void
use_address (Sharing *self, guint number, PetriNode *access, PetriNode *place)
{
  if (self->addresses[number] == NULL)
    {
      self->addresses[number] =
          petri_node_new (self->graph, PETRI_IR_ADDRESS, PETRI_TYPE_LONG, 1, &self->arrays[number]);
      petri_node_insert (self->addresses[number], place->block, place);
    }
  access->inputs[0] = self->addresses[number];
}

static void
share_in_block (PetriGraph *graph, const PetriBlock *block)
{
  Sharing self = { graph };

  for (PetriNode *node = block->first; node != NULL; node = node->next)
    if (petri_node_has (node, PETRI_TRAIT_SAFEPOINT) || node->op == PETRI_IR_CALL_LEAF)
      self.count = 0;
    else if (would_scale_twice (node))
      {
        guint number = find_array (&self, node);

        if (number < MAX_ARRAYS && self.first_uses[number] != node)
          {
            use_address (&self, number, self.first_uses[number], self.first_uses[number]);
            use_address (&self, number, node, NULL);
          }
      }
}

static gboolean
has_safepoint (const PetriGraph *graph, const PetriLoop *loop)
{
  for (guint i = loop->header->id; i < loop->end; i++)
    for (const PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
      if (petri_node_has (node, PETRI_TRAIT_SAFEPOINT))
        return TRUE;
  return FALSE;
}

/* The address of null is harmless, since it is never used. */
static void
share_in_loop (PetriGraph *graph, const PetriLoop *loop)
{
  Sharing self = { graph };

  for (guint i = loop->header->id; i < loop->end; i++)
    for (PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
      if (would_scale_twice (node) && petri_loop_is_invariant (loop, node->inputs[0])
          && node->block->frequency >= loop->header->frequency / 2)
        {
          guint number = find_array (&self, node);
          if (number < MAX_ARRAYS)
            use_address (&self, number, node, petri_loop_get_entry (loop)->last);
        }
}

gboolean
petri_share_addresses (PetriGraph *graph)
{
  for (guint i = 0; i < graph->loop_count; i++)
    if (graph->loops[i]->header->frequency >= MIN_FREQUENCY && !graph->loops[i]->has_inner_loops
        && !has_safepoint (graph, graph->loops[i]))
      share_in_loop (graph, graph->loops[i]);
  for (guint i = 0; i < graph->block_count; i++)
    if (graph->blocks[i]->frequency >= MIN_FREQUENCY)
      share_in_block (graph, graph->blocks[i]);
  return TRUE;
}
