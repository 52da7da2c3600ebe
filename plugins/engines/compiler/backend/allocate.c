/* Register allocation: a linear scan in the manner of second-chance binpacking.
 *
 * It goes through the instructions once, knowing what each register holds. When none is free, the
 * variable that is needed least soon goes to its slot, which splits its lifetime: its next use
 * loads it into whichever register is free then. Each block starts from the registers of its
 * hottest predecessor (see joins.c), so a cold path never costs a hot one a register. */
#include "backend/lir.h"

/* How many coming uses, and how many phis, to consult. */
#define USE_LOOKAHEAD 6
#define PARTNER_LOOKAHEAD 3

/* Added to every distance, so that how often a use runs matters more than whether it is next. */
#define DISTANCE_BIAS 8.0f

typedef struct
{
  PetriLir *lir;
  const PetriBlock *block;
  PetriRegisterFile registers;
  PetriLirInstruction *instruction;
  PetriMove **last_move;
  PetriRegisterSet pinned; /* in use by the instruction */
} Allocator;

PetriRegister
petri_variable_choose_register (const PetriVariable *self, PetriRegisterSet candidates,
                                PetriRegister fallback)
{
  const PetriVariable *hinted = self;
  PetriRegister best = fallback;

  for (guint i = 0; hinted != NULL && i <= PARTNER_LOOKAHEAD; i++, hinted = hinted->partner)
    if (hinted->preferred != PETRI_NO_REGISTER
        && (candidates & PETRI_REGISTER_BIT (hinted->preferred)))
      {
        best = hinted->preferred;
        if (i > 0)
          break;
      }
  if (best != PETRI_NO_REGISTER && (candidates & PETRI_REGISTER_BIT (best)))
    return best;
  for (guint i = 0; i < G_N_ELEMENTS (petri_allocation_order); i++)
    if (candidates & PETRI_REGISTER_BIT (petri_allocation_order[i]))
      return petri_allocation_order[i];
  return petri_registers_take (&candidates);
}

static void
add_move (Allocator *self, PetriVariable *variable, PetriRegister from, PetriRegister to)
{
  PetriMove *move = petri_arena_new (self->lir->arena, PetriMove, 1);

  *move = (PetriMove){ NULL, { variable, .number = from }, variable, to };
  *self->last_move = move;
  self->last_move = &move->next;
}

static void
occupy (Allocator *self, PetriVariable *variable, PetriRegister number, gboolean is_unsaved)
{
  petri_register_file_put (&self->registers, number, variable, is_unsaved);
  variable->current = number;
}

static void
release (Allocator *self, PetriVariable *variable)
{
  if (variable->current != PETRI_NO_REGISTER)
    petri_register_file_clear (&self->registers, variable->current);
  variable->current = PETRI_NO_REGISTER;
}

static void
spill (Allocator *self, PetriVariable *variable)
{
  if (petri_register_file_is_unsaved (&self->registers, variable->current))
    {
      add_move (self, variable, variable->current, PETRI_NO_REGISTER);
      variable->needs_slot = TRUE;
      variable->spill_cost += self->block->frequency;
    }
  release (self, variable);
}

static float
rate_use (const Allocator *self, const PetriUsePosition *use, guint32 distance)
{
  return MIN (use->frequency, self->block->frequency) / ((float) distance + DISTANCE_BIAS);
}

/* How much it is worth to keep @variable in its register. */
static float
rate (const Allocator *self, PetriVariable *variable)
{
  guint32 position = self->instruction->position;
  const PetriUsePosition *use = petri_variable_get_uses_from (variable, position);
  float worth = 0;

  for (guint i = 0; use != NULL && i < USE_LOOKAHEAD; i++, use = use->next)
    worth = MAX (worth, rate_use (self, use, use->position - position));

  /* A use that has been passed comes again in the next iteration of a loop. */
  use = variable->last_use;
  for (const PetriLoop *each = self->block->loop; each != NULL && use != NULL; each = each->parent)
    {
      const PetriLirLoop *loop = &self->lir->loops[each->id];
      if (variable->start < loop->start && use->position >= loop->start)
        return MAX (worth,
                    rate_use (self, use, loop->end - position + use->position - loop->start));
    }
  return petri_register_file_is_unsaved (&self->registers, variable->current) ? worth * 1.5f
                                                                              : worth;
}

static PetriRegister
evict (Allocator *self, PetriRegisterSet candidates)
{
  PetriRegister victim = PETRI_NO_REGISTER;
  float lowest = 0;

  while (candidates != 0)
    {
      PetriRegister number = petri_registers_take (&candidates);
      float worth = rate (self, self->registers.holders[number]);

      if (victim == PETRI_NO_REGISTER || worth < lowest)
        {
          victim = number;
          lowest = worth;
        }
    }
  spill (self, self->registers.holders[victim]);
  return victim;
}

static PetriRegister
find_register (Allocator *self, const PetriVariable *variable, PetriRegisterSet forbidden,
               PetriRegister fallback)
{
  PetriRegisterSet candidates = petri_variable_get_registers (variable) & ~forbidden;
  PetriRegisterSet vacant = candidates & ~self->registers.occupied;

  if (vacant == 0)
    return evict (self, candidates & ~self->pinned);
  return petri_variable_choose_register (variable, vacant, fallback);
}

/* Moves the variables in the registers that the instruction destroys to others, or spills them. */
static void
vacate (Allocator *self)
{
  PetriRegisterSet destroyed = self->instruction->destroys;

  for (PetriRegisterSet rest = destroyed & self->registers.occupied; rest != 0;)
    {
      PetriRegister from = petri_registers_take (&rest);
      PetriVariable *variable = self->registers.holders[from];
      PetriRegisterSet vacant = petri_variable_get_registers (variable) & ~destroyed
                                & ~self->registers.occupied & ~self->pinned;

      if (vacant == 0)
        {
          spill (self, variable);
          continue;
        }
      PetriRegister to = petri_variable_choose_register (variable, vacant, PETRI_NO_REGISTER);
      gboolean is_unsaved = petri_register_file_is_unsaved (&self->registers, from);
      add_move (self, variable, from, to);
      release (self, variable);
      occupy (self, variable, to, is_unsaved);
    }
}

static void
locate_operands (Allocator *self)
{
  PetriLirInstruction *instruction = self->instruction;

  for (guint i = 0; i < instruction->use_count; i++)
    {
      PetriUse *use = &instruction->uses[i];

      use->number = use->variable != NULL ? use->variable->current : PETRI_NO_REGISTER;
      if (use->number != PETRI_NO_REGISTER)
        self->pinned |= PETRI_REGISTER_BIT (use->number);
    }
}

static void
load_operands (Allocator *self)
{
  PetriLirInstruction *instruction = self->instruction;

  locate_operands (self);
  for (guint i = 0; i < instruction->use_count; i++)
    {
      PetriVariable *variable = instruction->uses[i].variable;

      if (!instruction->uses[i].needs_register || variable->current != PETRI_NO_REGISTER)
        continue;
      PetriRegister number =
          find_register (self, variable, instruction->destroys, PETRI_NO_REGISTER);
      add_move (self, variable, PETRI_NO_REGISTER, number);
      occupy (self, variable, number, FALSE);
      locate_operands (self);
    }
}

static void
release_dying (Allocator *self)
{
  for (const PetriVariableList *item = self->instruction->dying; item != NULL; item = item->next)
    release (self, item->variable);
}

static void
record_registers (Allocator *self)
{
  if (self->instruction->state != NULL && self->registers.occupied != 0)
    self->instruction->registers =
        petri_arena_copy (self->lir->arena, &self->registers, sizeof self->registers);
}

static void
allocate_call (Allocator *self)
{
  PetriLirInstruction *instruction = self->instruction;

  locate_operands (self);

  /* An argument that dies here needs no saving, unless the frame state has it too. */
  const PetriVariableList *item = instruction->dying;
  for (guint i = 0; i < instruction->dying_operand_count; i++, item = item->next)
    release (self, item->variable);
  vacate (self);
  release_dying (self);
}

/* The register of an operand that dies here, which a two-address instruction overwrites for
 * nothing. */
static PetriRegister
find_reusable_register (const PetriLirInstruction *instruction, PetriRegisterSet vacant)
{
  static const guint8 order[] = { PETRI_USE_FOURTH, PETRI_USE_THIRD, PETRI_USE_FIRST,
                                  PETRI_USE_SECOND, PETRI_USE_BASE };

  for (guint i = 0; i < G_N_ELEMENTS (order); i++)
    if (order[i] < instruction->use_count)
      {
        PetriRegister number = instruction->uses[order[i]].number;
        if (number != PETRI_NO_REGISTER && (vacant & PETRI_REGISTER_BIT (number)))
          return number;
      }
  return PETRI_NO_REGISTER;
}

static PetriRegisterSet
get_dying_registers (const PetriLirInstruction *instruction)
{
  PetriRegisterSet dying = 0;

  for (const PetriVariableList *item = instruction->dying; item != NULL; item = item->next)
    if (item->variable->current != PETRI_NO_REGISTER)
      dying |= PETRI_REGISTER_BIT (item->variable->current);
  return dying;
}

static PetriRegister
choose_result_register (Allocator *self)
{
  const PetriLirInstruction *instruction = self->instruction;
  const PetriVariable *result = instruction->result;

  if (instruction->is_result_early)
    return find_register (self, result, instruction->destroys, PETRI_NO_REGISTER);

  PetriRegisterSet candidates = petri_variable_get_registers (result);
  PetriRegisterSet vacant =
      candidates & (~self->registers.occupied | get_dying_registers (instruction));
  if (vacant == 0)
    return evict (self, candidates & ~self->pinned);
  return petri_variable_choose_register (result, vacant,
                                         find_reusable_register (instruction, vacant));
}

static void
allocate_instruction (Allocator *self, PetriLirInstruction *instruction)
{
  PetriVariable *result = instruction->result;

  self->instruction = instruction;
  self->last_move = &instruction->moves;
  self->pinned = 0;
  if (instruction->is_call)
    allocate_call (self);
  else
    {
      vacate (self);
      load_operands (self);
      if (result != NULL && instruction->result_register == PETRI_NO_REGISTER)
        instruction->result_register = choose_result_register (self);
      record_registers (self);
      release_dying (self);
    }

  if (result == NULL || instruction->is_result_unused)
    return;
  occupy (self, result, instruction->result_register, TRUE);
  if (result->partner != NULL && result->partner->preferred == PETRI_NO_REGISTER)
    result->partner->preferred = instruction->result_register;
}

static void
set_current (const PetriRegisterFile *registers, gboolean is_held)
{
  for (PetriRegisterSet rest = registers->occupied; rest != 0;)
    {
      PetriRegister number = petri_registers_take (&rest);
      registers->holders[number]->current = is_held ? number : PETRI_NO_REGISTER;
    }
}

void
petri_lir_allocate_registers (PetriLir *lir)
{
  for (guint i = 0; i < lir->graph->block_count; i++)
    {
      PetriLirBlock *block = &lir->blocks[i];
      Allocator self = { lir, block->source };

      petri_lir_poll (lir);
      petri_lir_enter_block (lir, block, &self.registers);
      set_current (&self.registers, TRUE);
      for (PetriLirInstruction *each = block->first; each != NULL; each = each->next)
        allocate_instruction (&self, each);
      set_current (&self.registers, FALSE);
      block->exit = self.registers;
    }
}
