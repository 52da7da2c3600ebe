/* Liveness analysis. In SSA form one backward pass finds what is live into each block, given that
 * whatever is live into a loop is live throughout it. A second pass records the details. */
#include "backend/lir.h"

#include <string.h>

/* A block counts towards its loop's register pressure if it runs in this share of iterations. */
#define HOT_SHARE 0.05f

typedef struct
{
  PetriLir *lir;
  guint64 *live;
  guint64 *references; /* the set of all variables that hold one */
  guint32 state_mark;

  /* In the second pass only. */
  PetriLirInstruction *instruction;
  guint counts[2]; /* of live general and vector variables */
  guint pressure[2];
} Analysis;

static void
prepend (Analysis *self, PetriVariableList **list, PetriVariable *variable)
{
  PetriVariableList *item = petri_arena_new (self->lir->arena, PetriVariableList, 1);

  *item = (PetriVariableList){ *list, variable };
  *list = item;
}

static void
make_live (Analysis *self, PetriVariable *variable)
{
  if (variable == NULL || petri_set_contains (self->live, variable))
    return;
  self->live[variable->id / 64] |= G_GUINT64_CONSTANT (1) << (variable->id % 64);
  if (self->instruction != NULL)
    {
      prepend (self, &self->instruction->dying, variable);
      variable->end = MAX (variable->end, self->instruction->position);
      self->counts[petri_type_needs_vector_register (variable->type)]++;
    }
}

/* Returns whether it was live. */
static gboolean
make_dead (Analysis *self, const PetriVariable *variable)
{
  if (variable == NULL || !petri_set_contains (self->live, variable))
    return FALSE;
  self->live[variable->id / 64] &= ~(G_GUINT64_CONSTANT (1) << (variable->id % 64));
  self->counts[petri_type_needs_vector_register (variable->type)]--;
  return TRUE;
}

static void
make_nodes_live (Analysis *self, PetriNode *const *nodes, guint count)
{
  for (guint i = 0; i < count; i++)
    if (nodes[i] != NULL)
      make_live (self, self->lir->by_node[nodes[i]->id]);
}

static void
make_state_live (Analysis *self, PetriState *state)
{
  if (state == NULL)
    return;
  for (guint i = 0; i < state->object_count; i++)
    make_nodes_live (self, state->objects[i].values, state->objects[i].field_count);

  /* What a later instruction of this block has made live still is. */
  for (; state != NULL && state->mark != self->state_mark; state = state->caller)
    {
      state->mark = self->state_mark;
      make_nodes_live (self, state->values, petri_state_get_size (state));
    }
}

static void
note_use (Analysis *self, PetriVariable *variable, guint32 position, float frequency)
{
  PetriUsePosition *use = petri_arena_new (self->lir->arena, PetriUsePosition, 1);

  *use = (PetriUsePosition){ variable->uses, position, frequency };
  variable->uses = use;
}

static void
add_set (const PetriLir *lir, guint64 *set, const guint64 *other)
{
  for (guint i = 0; i < lir->set_words; i++)
    set[i] |= other[i];
}

static void
start_at_end (Analysis *self, const PetriLirBlock *block, gboolean notes_uses)
{
  const PetriLir *lir = self->lir;
  const PetriBlock *source = block->source;

  self->state_mark = petri_graph_new_mark (lir->graph);
  self->instruction = NULL;
  memset (self->live, 0, lir->set_words * sizeof (guint64));
  for (guint i = 0; i < source->successor_count; i++)
    add_set (lir, self->live, petri_lir_get_block (lir, source->successors[i])->live_in);
  if (source->successor_count != 1)
    return;

  const PetriLirBlock *successor = petri_lir_get_block (lir, source->successors[0]);
  guint edge = petri_block_get_predecessor_index (successor->source, source);
  for (guint i = 0; i < successor->phi_count; i++)
    {
      PetriVariable *input = lir->by_node[successor->phis[i].node->inputs[edge]->id];

      make_live (self, input);
      if (notes_uses && input != NULL && input != successor->phis[i].variable)
        note_use (self, input, block->end, source->frequency / 2);
    }
}

static void
find_live_in (Analysis *self, PetriLirBlock *block)
{
  const PetriLir *lir = self->lir;

  start_at_end (self, block, FALSE);
  for (const PetriLirInstruction *each = block->last; each != NULL; each = each->previous)
    {
      make_dead (self, each->result);
      make_state_live (self, each->state);
      for (guint i = 0; i < each->use_count; i++)
        make_live (self, each->uses[i].variable);
    }
  for (guint i = 0; i < block->phi_count; i++)
    make_dead (self, block->phis[i].variable);

  guint32 end =
      petri_block_is_loop_header (block->source) ? block->source->loop->end : block->source->id + 1;
  for (guint32 id = block->source->id; id < end; id++)
    add_set (lir, lir->blocks[id].live_in, self->live);
}

static void
list_references (Analysis *self, PetriLirInstruction *instruction)
{
  for (guint i = 0; i < self->lir->set_words; i++)
    for (guint64 rest = self->live[i] & self->references[i]; rest != 0; rest &= rest - 1)
      prepend (self, &instruction->references,
               self->lir->variables[i * 64 + __builtin_ctzll (rest)]);
}

static void
note_destruction (const PetriLir *lir, const PetriBlock *block, PetriRegisterSet destroyed)
{
  for (const PetriLoop *loop = block->loop; loop != NULL; loop = loop->parent)
    for (PetriRegisterSet rest = destroyed; rest != 0;)
      lir->loops[loop->id].destruction[petri_registers_take (&rest)] += block->frequency;
}

static void
define (PetriVariable *variable, guint32 position, float frequency)
{
  variable->start = position;
  variable->end = MAX (variable->end, position);
  variable->frequency = frequency;
}

static void
annotate_instruction (Analysis *self, const PetriBlock *block, PetriLirInstruction *instruction)
{
  self->instruction = instruction;
  if (instruction->result != NULL)
    {
      instruction->is_result_unused = !make_dead (self, instruction->result);
      define (instruction->result, instruction->position, block->frequency);
    }
  make_state_live (self, instruction->state);
  if (petri_node_has (instruction->node, PETRI_TRAIT_SAFEPOINT))
    list_references (self, instruction);

  for (guint i = 0; i < instruction->use_count; i++)
    if (instruction->uses[i].variable != NULL)
      {
        instruction->dying_operand_count +=
            !petri_set_contains (self->live, instruction->uses[i].variable);
        make_live (self, instruction->uses[i].variable);
        note_use (self, instruction->uses[i].variable, instruction->position, block->frequency);
      }

  guint temporaries = instruction->is_call ? 0 : __builtin_popcount (instruction->destroys);
  self->pressure[0] = MAX (self->pressure[0], self->counts[0] + temporaries);
  self->pressure[1] = MAX (self->pressure[1], self->counts[1]);
  if (instruction->destroys != 0)
    note_destruction (self->lir, block, instruction->destroys);
}

static void
annotate_block (Analysis *self, PetriLirBlock *block)
{
  const PetriLir *lir = self->lir;
  const PetriBlock *source = block->source;

  start_at_end (self, block, TRUE);
  self->counts[0] = self->counts[1] = self->pressure[0] = self->pressure[1] = 0;
  for (guint i = 0; i < lir->set_words; i++)
    for (guint64 rest = self->live[i]; rest != 0; rest &= rest - 1)
      {
        PetriVariable *variable = lir->variables[i * 64 + __builtin_ctzll (rest)];
        variable->end = MAX (variable->end, block->end);
        self->counts[petri_type_needs_vector_register (variable->type)]++;
      }

  for (PetriLirInstruction *each = block->last; each != NULL; each = each->previous)
    annotate_instruction (self, source, each);
  for (guint i = 0; i < block->phi_count; i++)
    define (block->phis[i].variable, block->start, source->frequency);

  for (const PetriLoop *loop = source->loop; loop != NULL; loop = loop->parent)
    if (source->frequency >= HOT_SHARE * loop->header->frequency)
      for (guint kind = 0; kind < 2; kind++)
        lir->loops[loop->id].pressure[kind] =
            MAX (lir->loops[loop->id].pressure[kind], self->pressure[kind]);
}

static void
number_instructions (PetriLir *lir)
{
  const PetriGraph *graph = lir->graph;
  guint32 position = 0;

  for (guint i = 0; i < graph->block_count; i++)
    {
      PetriLirBlock *block = &lir->blocks[i];

      block->live_in = petri_arena_new (lir->arena, guint64, lir->set_words);
      block->start = position++;
      for (PetriLirInstruction *each = block->first; each != NULL; each = each->next)
        each->position = position++;
      block->end = position++;
    }

  lir->loops = petri_arena_new (lir->arena, PetriLirLoop, graph->loop_count);
  for (guint i = 0; i < graph->loop_count; i++)
    {
      lir->loops[i].start = lir->blocks[graph->loops[i]->header->id].start;
      lir->loops[i].end = lir->blocks[graph->loops[i]->end - 1].end;
    }
}

void
petri_lir_find_liveness (PetriLir *lir)
{
  lir->set_words = lir->variable_count / 64 + 1;
  number_instructions (lir);

  Analysis self = { lir, petri_arena_new (lir->arena, guint64, lir->set_words),
                    petri_arena_new (lir->arena, guint64, lir->set_words) };
  for (guint i = 0; i < lir->variable_count; i++)
    if (lir->variables[i]->type == PETRI_TYPE_REFERENCE)
      self.references[i / 64] |= G_GUINT64_CONSTANT (1) << (i % 64);

  for (guint i = lir->graph->block_count; i-- > 0;)
    {
      petri_lir_poll (lir);
      find_live_in (&self, &lir->blocks[i]);
    }
  for (guint i = lir->graph->block_count; i-- > 0;)
    {
      petri_lir_poll (lir);
      annotate_block (&self, &lir->blocks[i]);
    }
}
