/* Spill slots. Variables whose lifetimes do not overlap share one, and a variable that would be
 * spilled more often than it is defined, as in a loop, is stored once at its definition instead. */
#include "backend/lir.h"

typedef struct
{
  PetriLir *lir;
  guint32 first;
  guint32 *busy_until; /* by slot, from the first: one past its last holder's end */
  guint32 count;
} Slots;

static guint
count_slots (const PetriVariable *variable)
{
  return (petri_type_get_width (variable->type) + PETRI_SLOT_SIZE - 1) / PETRI_SLOT_SIZE;
}

static gboolean
try_slot (Slots *self, PetriVariable *variable, guint index)
{
  guint end = index + count_slots (variable);

  for (guint i = index; i < end; i++)
    if (i >= self->count || self->busy_until[i] > variable->start)
      return FALSE;
  for (guint i = index; i < end; i++)
    self->busy_until[i] = variable->end + 1;
  variable->slot = self->first + index;
  return TRUE;
}

static void
assign (Slots *self, PetriVariable *variable)
{
  if (variable == NULL || !variable->needs_slot)
    return;
  variable->is_stored_at_definition = variable->spill_cost >= 0.9f * variable->frequency;

  for (guint i = 0; i < self->count; i++)
    if (try_slot (self, variable, i))
      return;
  if (self->first + self->count + count_slots (variable) >= PETRI_MAX_FRAME_SIZE / PETRI_SLOT_SIZE)
    petri_graph_give_up (self->lir->graph, "its frame would be too large");
  for (guint i = 0; i < count_slots (variable); i++)
    petri_arena_append (self->lir->arena, self->busy_until, self->count, 0);
  try_slot (self, variable, self->count - count_slots (variable));
}

/* A phi in the slot of one of its inputs saves a copy from memory to memory. */
static void
assign_phi (Slots *self, const PetriPhi *phi)
{
  if (phi->number == PETRI_NO_REGISTER)
    for (guint i = 0; i < phi->node->input_count; i++)
      {
        const PetriVariable *input = self->lir->by_node[phi->node->inputs[i]->id];
        if (input != NULL && input->slot != 0
            && try_slot (self, phi->variable, input->slot - self->first))
          return;
      }
  assign (self, phi->variable);
}

void
petri_lir_assign_slots (PetriLir *lir)
{
  Slots self = { lir, lir->slot_count };

  for (guint i = 0; i < lir->graph->block_count; i++)
    {
      const PetriLirBlock *block = &lir->blocks[i];

      for (guint phi = 0; phi < block->phi_count; phi++)
        assign_phi (&self, &block->phis[phi]);
      for (const PetriLirInstruction *each = block->first; each != NULL; each = each->next)
        assign (&self, each->result);
    }
  lir->slot_count += self.count;
}
