/* Translates jsr and ret.
 *
 * A subroutine may change the stack, so what follows a jsr is reached only by that subroutine's
 * ret, and the translator follows return addresses from slot to slot to learn whose each ret is.
 * The verifier has made sure that all paths to a ret agree, so the first one found is enough. */
#include "translator.h"

/* That a slot was given a return address. The newest entry for a slot counts; one left over after
 * the slot has been put to another use does no harm, as no ret can use that slot. */
typedef struct Address
{
  const struct Address *older;
  guint slot;
  guint subroutine; /* its bci */
} Address;

typedef struct Caller
{
  const struct Caller *next;
  const Address *addresses;
  guint return_bci;
} Caller;

typedef struct
{
  const Address *addresses; /* on the way in */

  /* Where a subroutine starts. */
  const Caller *callers;
  gboolean returns;
  guint final_depth;
  const Address *final_addresses;
} Block;

struct PetriSubroutines
{
  GPtrArray *allocations;
  const Address *addresses;
  Block blocks[]; /* by bci */
};

PetriSubroutines *
petri_subroutines_new (const PetriCode *code)
{
  PetriSubroutines *self = g_malloc0 (sizeof *self + (code->length + 1) * sizeof (Block));

  self->allocations = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
petri_subroutines_free (PetriSubroutines *self)
{
  g_ptr_array_unref (self->allocations);
  g_free (self);
}

static gpointer
keep (PetriSubroutines *self, gconstpointer node, gsize size)
{
  gpointer copy = g_memdup2 (node, size);

  g_ptr_array_add (self->allocations, copy);
  return copy;
}

static const Address *
find_address (const Address *addresses, guint slot)
{
  while (addresses != NULL && addresses->slot != slot)
    addresses = addresses->older;
  return addresses;
}

static void
add_address (PetriSubroutines *self, guint slot, guint subroutine)
{
  self->addresses = keep (self, &(Address){ self->addresses, slot, subroutine }, sizeof (Address));
}

void
petri_subroutines_note_copy (PetriSubroutines *self, guint from_slot, guint to_slot)
{
  const Address *address = find_address (self->addresses, from_slot);

  if (address != NULL)
    add_address (self, to_slot, address->subroutine);
}

void
petri_subroutines_reach_block (PetriSubroutines *self, guint bci)
{
  self->blocks[bci].addresses = self->addresses;
}

void
petri_subroutines_start_block (PetriSubroutines *self, guint bci)
{
  self->addresses = self->blocks[bci].addresses;
}

/* The caller has its own return addresses again, and those that the subroutine has moved. */
static void
return_to (PetriTranslator *self, const Block *subroutine, const Caller *caller)
{
  self->subroutines->addresses = caller->addresses;
  for (const Address *each = subroutine->final_addresses;
       each != NULL && each != subroutine->addresses; each = each->older)
    if (find_address (subroutine->final_addresses, each->slot) == each)
      add_address (self->subroutines, each->slot, each->subroutine);
  petri_translator_reach (self, caller->return_bci, subroutine->final_depth);
}

/* A ret lands on the GOTO, whose target stays untranslated if there is no ret. */
void
petri_translate_jsr (PetriTranslator *self)
{
  PetriSubroutines *subroutines = self->subroutines;
  guint target = petri_instruction_get_target (self->code->bytes, self->bci);
  guint slot = self->stack_base + self->depth;
  Block *subroutine = &subroutines->blocks[target];

  petri_stack_flush (self);
  petri_stack_reset (self, self->depth + 1);
  add_address (subroutines, slot, target);
  petri_emit_jump (self, PETRI_DO_ENTER_SUBROUTINE, slot, target, target, NULL);
  petri_emit (self, PETRI_DO_GOTO, 0, 0, 0);
  petri_translator_add_jump (self, self->unit_count - 1, offsetof (PetriInstruction, immediate),
                             self->next_bci, NULL);

  Caller caller = { subroutine->callers, subroutines->addresses, self->next_bci };
  subroutine->callers = keep (subroutines, &caller, sizeof caller);
  if (subroutine->returns)
    return_to (self, subroutine, &caller);
  self->falls_through = FALSE;
}

void
petri_translate_ret (PetriTranslator *self, guint local)
{
  guint slot = petri_translator_get_local_slot (self, local, PETRI_TYPE_REFERENCE);

  petri_stack_flush (self);
  guint start = find_address (self->subroutines->addresses, slot)->subroutine;
  petri_emit (self, PETRI_DO_LEAVE_SUBROUTINE, slot, start, 0);
  self->falls_through = FALSE;

  Block *subroutine = &self->subroutines->blocks[start];
  if (subroutine->returns)
    return;
  subroutine->returns = TRUE;
  subroutine->final_depth = self->depth;
  subroutine->final_addresses = self->subroutines->addresses;
  for (const Caller *caller = subroutine->callers; caller != NULL; caller = caller->next)
    return_to (self, subroutine, caller);
}
