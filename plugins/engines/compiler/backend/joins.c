/* Where paths meet: what the registers should hold on entering a block, and the moves that make
 * each predecessor agree. */
#include "backend/lir.h"

#include <stdlib.h>

/* A variable keeps its register past a join unless this share of arrivals would have to load it. */
#define MAX_RELOAD_SHARE 0.3f

typedef struct
{
  PetriVariable *variable;
  PetriPhi *phi;          /* NULL if it does not change in the loop */
  PetriRegister previous; /* where it, or its first value, is before the loop */
  float weight;
} Candidate;

static PetriVariable *
get_input (const PetriLir *lir, const PetriPhi *phi, guint edge)
{
  return lir->by_node[phi->node->inputs[edge]->id];
}

static const PetriRegisterFile *
get_arrival (const PetriLir *lir, const PetriLirBlock *block, guint edge)
{
  return &petri_lir_get_block (lir, block->source->predecessors[edge])->exit;
}

static void
place_phi (PetriPhi *phi, PetriRegisterFile *registers, PetriRegister number)
{
  phi->number = phi->variable->preferred = number;
  petri_register_file_put (registers, number, phi->variable, TRUE);
}

static void
inherit (const PetriLir *lir, const PetriLirBlock *block, guint edge, PetriRegisterFile *registers)
{
  *registers = *get_arrival (lir, block, edge);
  for (PetriRegisterSet rest = registers->occupied; rest != 0;)
    {
      PetriRegister number = petri_registers_take (&rest);
      if (!petri_set_contains (block->live_in, registers->holders[number]))
        petri_register_file_clear (registers, number);
    }
}

/* Plain joins. */

static gboolean
is_worth_keeping (const PetriLir *lir, const PetriLirBlock *block, PetriVariable *variable)
{
  const PetriBlock *source = block->source;
  const PetriUsePosition *use = petri_variable_get_uses_from (variable, block->start);
  float reloads = 0;

  if (use != NULL && use->position < block->end)
    return TRUE;
  for (guint i = 0; i < source->predecessor_count; i++)
    if (petri_register_file_find (get_arrival (lir, block, i), variable) == PETRI_NO_REGISTER)
      reloads += source->predecessors[i]->frequency;
  return reloads <= MAX_RELOAD_SHARE * source->frequency;
}

static void
place_phis (const PetriLir *lir, PetriLirBlock *block, guint edge, PetriRegisterFile *registers)
{
  for (guint i = 0; i < block->phi_count; i++)
    {
      PetriPhi *phi = &block->phis[i];
      PetriRegister number =
          petri_register_file_find (get_arrival (lir, block, edge), get_input (lir, phi, edge));

      if (number != PETRI_NO_REGISTER && !(registers->occupied & PETRI_REGISTER_BIT (number)))
        place_phi (phi, registers, number);
    }
  for (guint i = 0; i < block->phi_count; i++)
    {
      PetriPhi *phi = &block->phis[i];
      PetriRegisterSet vacant = petri_variable_get_registers (phi->variable) & ~registers->occupied;
      const PetriUsePosition *use = phi->variable->uses;
      const PetriVariable *input = get_input (lir, phi, edge);
      gboolean is_stored =
          input != NULL
          && petri_register_file_find (get_arrival (lir, block, edge), input) == PETRI_NO_REGISTER;

      if (phi->number == PETRI_NO_REGISTER && vacant != 0
          && (!is_stored || (use != NULL && use->position < block->end)))
        place_phi (phi, registers,
                   petri_variable_choose_register (phi->variable, vacant, PETRI_NO_REGISTER));
    }
}

static void
enter_join (const PetriLir *lir, PetriLirBlock *block, PetriRegisterFile *registers)
{
  const PetriBlock *source = block->source;
  guint hottest = 0;

  for (guint i = 1; i < source->predecessor_count; i++)
    if (source->predecessors[i]->frequency > source->predecessors[hottest]->frequency)
      hottest = i;

  inherit (lir, block, hottest, registers);
  for (PetriRegisterSet rest = registers->occupied; rest != 0;)
    {
      PetriRegister number = petri_registers_take (&rest);
      if (!is_worth_keeping (lir, block, registers->holders[number]))
        petri_register_file_clear (registers, number);
    }
  place_phis (lir, block, hottest, registers);
}

/* Loops. Loading and spilling happen before the loop: it starts with the variables that it uses
 * most in registers, and with enough left over for its own. */

static Candidate
weigh (const PetriLir *lir, const PetriLirBlock *header, PetriVariable *variable, PetriPhi *phi)
{
  const PetriLirLoop *loop = &lir->loops[header->source->loop->id];
  const PetriVariable *before = phi != NULL ? get_input (lir, phi, 0) : variable;
  Candidate candidate = { variable, phi,
                          petri_register_file_find (get_arrival (lir, header, 0), before) };

  for (const PetriUsePosition *use = petri_variable_get_uses_from (variable, loop->start);
       use != NULL && use->position <= loop->end; use = use->next)
    candidate.weight += use->frequency;

  /* One that changes would need storing as well as loading. */
  if (phi != NULL)
    candidate.weight *= 2;
  return candidate;
}

static int
compare_weights (const void *a, const void *b)
{
  const Candidate *first = a;
  const Candidate *second = b;

  if (first->weight != second->weight)
    return first->weight > second->weight ? -1 : 1;
  return (int) first->variable->id - (int) second->variable->id;
}

static Candidate *
list_candidates (const PetriLir *lir, PetriLirBlock *header, guint *count)
{
  Candidate *candidates = NULL;

  for (guint i = 0; i < header->phi_count; i++)
    petri_arena_append (lir->arena, candidates, *count,
                        weigh (lir, header, header->phis[i].variable, &header->phis[i]));
  for (guint i = 0; i < lir->set_words; i++)
    for (guint64 rest = header->live_in[i]; rest != 0; rest &= rest - 1)
      petri_arena_append (
          lir->arena, candidates, *count,
          weigh (lir, header, lir->variables[i * 64 + __builtin_ctzll (rest)], NULL));
  if (*count > 0)
    qsort (candidates, *count, sizeof *candidates, compare_weights);
  return candidates;
}

/* The registers that the loop destroys seldom enough for @candidate to gain by having one. */
static PetriRegisterSet
find_quiet_registers (const PetriLirLoop *loop, const Candidate *candidate, float frequency)
{
  PetriRegisterSet all = petri_variable_get_registers (candidate->variable);
  PetriRegisterSet quiet = 0;

  if (candidate->weight == 0 && candidate->previous == PETRI_NO_REGISTER)
    return 0;
  for (PetriRegisterSet rest = all; rest != 0;)
    {
      PetriRegister number = petri_registers_take (&rest);
      if (3 * loop->destruction[number] <= MIN (candidate->weight, frequency))
        quiet |= PETRI_REGISTER_BIT (number);
    }
  return quiet == 0 && candidate->phi != NULL && candidate->weight >= frequency ? all : quiet;
}

static void
place_candidate (const PetriRegisterFile *arrival, const Candidate *candidate,
                 PetriRegisterFile *registers, PetriRegister number)
{
  if (candidate->phi != NULL)
    place_phi (candidate->phi, registers, number);
  else
    {
      candidate->variable->preferred = number;
      petri_register_file_put (registers, number, candidate->variable,
                               petri_register_file_is_unsaved (arrival, candidate->previous));
    }
}

static void
enter_loop (const PetriLir *lir, PetriLirBlock *header, PetriRegisterFile *registers)
{
  const PetriLirLoop *loop = &lir->loops[header->source->loop->id];
  const PetriRegisterFile *arrival = get_arrival (lir, header, 0);
  guint count = 0;
  Candidate *candidates = list_candidates (lir, header, &count);
  gint totals[2] = { __builtin_popcount (PETRI_GENERAL_REGISTERS),
                     __builtin_popcount (PETRI_VECTOR_REGISTERS) };
  gint room[2] = { totals[0] - (gint) loop->pressure[0], totals[1] - (gint) loop->pressure[1] };

  for (guint i = 0; i < count; i++)
    room[petri_type_needs_vector_register (candidates[i].variable->type)]++;
  for (guint kind = 0; kind < 2; kind++)
    room[kind] = CLAMP (room[kind], totals[kind] / 2, totals[kind] - 1);

  for (guint i = 0; i < count; i++)
    {
      const Candidate *candidate = &candidates[i];
      gint *left = &room[petri_type_needs_vector_register (candidate->variable->type)];
      PetriRegisterSet vacant =
          find_quiet_registers (loop, candidate, header->source->frequency) & ~registers->occupied;
      PetriRegisterSet unclaimed = vacant & ~arrival->occupied;
      PetriRegister number = candidate->previous;

      if (*left == 0 || vacant == 0)
        continue;
      if (number == PETRI_NO_REGISTER || !(vacant & PETRI_REGISTER_BIT (number)))
        number = petri_variable_choose_register (
            candidate->variable, unclaimed != 0 ? unclaimed : vacant, PETRI_NO_REGISTER);
      place_candidate (arrival, candidate, registers, number);
      --*left;
    }
}

void
petri_lir_enter_block (PetriLir *lir, PetriLirBlock *block, PetriRegisterFile *registers)
{
  const PetriBlock *source = block->source;

  if (source->predecessor_count == 0)
    return;
  if (source->predecessor_count == 1 && block->phi_count == 0)
    return inherit (lir, block, 0, registers);

  if (petri_block_is_loop_header (source))
    enter_loop (lir, block, registers);
  else
    enter_join (lir, block, registers);
  block->entry = petri_arena_copy (lir->arena, registers, sizeof *registers);
}

/* Edges. */

static void
add_edge_move (const PetriLir *lir, PetriLirBlock *from, PetriUse source, PetriVariable *variable,
               PetriRegister number)
{
  PetriMove *move = petri_arena_new (lir->arena, PetriMove, 1);

  *move = (PetriMove){ from->edge_moves, source, variable, number };
  from->edge_moves = move;
  variable->needs_slot |= number == PETRI_NO_REGISTER;
}

static void
connect (const PetriLir *lir, const PetriLirBlock *block, guint edge)
{
  PetriLirBlock *from = petri_lir_get_block (lir, block->source->predecessors[edge]);

  for (guint i = 0; i < block->phi_count; i++)
    {
      const PetriPhi *phi = &block->phis[i];
      PetriVariable *input = get_input (lir, phi, edge);
      PetriUse source = { input, input == NULL ? phi->node->inputs[edge] : NULL,
                          .number = petri_register_file_find (&from->exit, input) };

      add_edge_move (lir, from, source, phi->variable, phi->number);
    }

  for (PetriRegisterSet rest = block->entry->occupied; rest != 0;)
    {
      PetriRegister number = petri_registers_take (&rest);
      PetriVariable *variable = block->entry->holders[number];
      PetriUse source = { variable, .number = petri_register_file_find (&from->exit, variable) };

      if (petri_set_contains (block->live_in, variable) && source.number != number)
        add_edge_move (lir, from, source, variable, number);
    }

  for (PetriRegisterSet rest = from->exit.unsaved; rest != 0;)
    {
      PetriRegister number = petri_registers_take (&rest);
      PetriVariable *variable = from->exit.holders[number];

      if (!petri_set_contains (block->live_in, variable)
          || petri_register_file_is_unsaved (block->entry,
                                             petri_register_file_find (block->entry, variable)))
        continue;
      add_edge_move (lir, from, (PetriUse){ variable, .number = number }, variable,
                     PETRI_NO_REGISTER);
      variable->spill_cost += from->source->frequency;
    }
}

void
petri_lir_connect_blocks (PetriLir *lir)
{
  for (guint i = 0; i < lir->graph->block_count; i++)
    if (lir->blocks[i].entry != NULL)
      for (guint edge = 0; edge < lir->blocks[i].source->predecessor_count; edge++)
        connect (lir, &lir->blocks[i], edge);
}
