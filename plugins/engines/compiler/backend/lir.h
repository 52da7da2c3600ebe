/* The low-level form: the graph's blocks as lists of instructions over variables.
 *
 * Selection makes it, liveness analysis annotates it, and register allocation says where each
 * operand is. Positions number the instructions in the graph's order of blocks. */
#pragma once

#include "ir/graph.h"
#include "runtime/convention.h"

typedef struct PetriLirInstruction PetriLirInstruction;
typedef struct PetriLirBlock PetriLirBlock;
typedef struct PetriVariable PetriVariable;

typedef struct PetriUsePosition
{
  struct PetriUsePosition *next;
  guint32 position;
  float frequency;
} PetriUsePosition;

/* It is assigned once, so one spill slot serves it for life, and needs writing only once. */
struct PetriVariable
{
  guint32 id;
  PetriType type;
  PetriRegister current;   /* while allocating: the register that holds it, if any */
  PetriRegister preferred; /* a hint */
  guint8 is_stored_at_definition;
  PetriVariable *partner; /* a phi that it feeds, whose register is a hint too */

  guint32 start; /* the first and last positions at which it is live */
  guint32 end;
  float frequency;                  /* of its definition */
  PetriUsePosition *uses;           /* those still to come; frame states are not among them */
  const PetriUsePosition *last_use; /* the latest that has been passed */

  guint8 needs_slot;
  guint16 slot;
  guint16 description; /* its number in the code's table of values, or 0 */
  float spill_cost;    /* of storing it at each place where it loses its register */
};

/* An operand: a variable, a constant (which the thread pointer counts as), or neither. */
typedef struct
{
  PetriVariable *variable;
  const PetriNode *constant;
  guint8 needs_register;
  PetriRegister number; /* once allocated; PETRI_NO_REGISTER is the variable's slot */
} PetriUse;

/* A copy into a register, or into the variable's slot. */
typedef struct PetriMove
{
  struct PetriMove *next;
  PetriUse source;
  PetriVariable *variable;
  PetriRegister number;
} PetriMove;

/* Any live variable that is in no register is in its slot. */
typedef struct
{
  PetriRegisterSet occupied;
  PetriRegisterSet unsaved; /* their variables are not in their slots as well */
  PetriVariable *holders[PETRI_REGISTER_COUNT];
} PetriRegisterFile;

typedef struct PetriVariableList
{
  struct PetriVariableList *next;
  PetriVariable *variable;
} PetriVariableList;

/* An instruction that touches memory has its address in the first two operands. */
enum
{
  PETRI_USE_BASE,
  PETRI_USE_INDEX,
  PETRI_USE_FIRST,
  PETRI_USE_SECOND,
  PETRI_USE_THIRD,
  PETRI_USE_FOURTH,
};

struct PetriLirInstruction
{
  PetriLirInstruction *previous;
  PetriLirInstruction *next;
  const PetriNode *node; /* says what it does */
  guint32 position;

  guint32 use_count;
  PetriUse *uses;
  PetriMemoryAccess access; /* .type is 0 if there is no address */
  PetriSelection selection;

  PetriVariable *result;
  PetriRegister result_register; /* set beforehand when there is no choice */
  guint8 is_result_early;        /* written before the operands are read, so apart from them */
  guint8 is_result_unused;
  guint8 is_call;            /* it moves its operands into place before it destroys anything */
  PetriRegisterSet destroys; /* besides the scratch registers */

  PetriState *state;           /* of the node, or of: */
  const PetriNode *null_check; /* a guard that the memory access performs by faulting */

  PetriVariableList *dying;      /* not live after it */
  guint32 dying_operand_count;   /* the first of those, which its state does not need */
  PetriVariableList *references; /* live across it, at a safepoint */
  PetriMove *moves;              /* to make first, in order */
  PetriRegisterFile *registers;  /* while it runs, if it has a state; NULL when all are empty */
};

typedef struct
{
  PetriVariable *variable;
  const PetriNode *node;
  PetriRegister number;
} PetriPhi;

struct PetriLirBlock
{
  const PetriBlock *source;
  PetriLirInstruction *first;
  PetriLirInstruction *last;
  PetriPhi *phis;
  guint32 phi_count;
  guint32 start; /* the position of its phis */
  guint32 end;

  guint64 *live_in;         /* by variable; without its phis */
  PetriRegisterFile *entry; /* kept only where paths meet */
  PetriRegisterFile exit;
  PetriMove *edge_moves; /* made all at once, on the way to its only successor */

  PetriLirBlock *destination; /* itself, or where it leads if it has no code */
  PetriLabel label;
  guint8 is_aligned;
};

typedef struct
{
  guint32 start;
  guint32 end;
  guint pressure[2]; /* the most general and vector variables live at once where it is hot */
  float destruction[PETRI_REGISTER_COUNT]; /* how often each register is destroyed in it */
} PetriLirLoop;

struct PetriLir
{
  PetriGraph *graph;
  PetriArena *arena;
  PetriLirBlock *blocks; /* by id */
  PetriLirLoop *loops;
  PetriVariable **variables;
  guint32 variable_count;
  PetriVariable **by_node; /* NULL for a constant or a virtual object */
  guint32 set_words;       /* in a set of variables */

  guint32 slot_count; /* selection counts those for arguments, and allocation the rest */
  guint32 frame_size;
  gboolean calls_java;

  PetriLirBlock **layout;
  guint32 layout_count;
};

/* The phases between selection and emission, in order. Any may give the graph up. */
void petri_lir_find_liveness (PetriLir *lir);
void petri_lir_allocate_registers (PetriLir *lir);
void petri_lir_connect_blocks (PetriLir *lir);
void petri_lir_assign_slots (PetriLir *lir);
void petri_lir_lay_out (PetriLir *lir);

/* Chooses what the registers hold where @block starts. Its forward predecessors are allocated. */
void petri_lir_enter_block (PetriLir *lir, PetriLirBlock *block, PetriRegisterFile *registers);

/* The one of @candidates, which is not empty, that suits @variable best. */
PetriRegister petri_variable_choose_register (const PetriVariable *self,
                                              PetriRegisterSet candidates, PetriRegister fallback);

/* Drops the uses before @position. */
static inline const PetriUsePosition *
petri_variable_get_uses_from (PetriVariable *self, guint32 position)
{
  for (; self->uses != NULL && self->uses->position < position; self->uses = self->uses->next)
    self->last_use = self->uses;
  return self->uses;
}

static inline PetriRegisterSet
petri_variable_get_registers (const PetriVariable *self)
{
  return petri_type_needs_vector_register (self->type) ? PETRI_VECTOR_REGISTERS
                                                       : PETRI_GENERAL_REGISTERS;
}

static inline gboolean
petri_set_contains (const guint64 *set, const PetriVariable *variable)
{
  return set[variable->id / 64] >> (variable->id % 64) & 1;
}

static inline void
petri_register_file_put (PetriRegisterFile *self, PetriRegister number, PetriVariable *variable,
                         gboolean is_unsaved)
{
  self->holders[number] = variable;
  self->occupied |= PETRI_REGISTER_BIT (number);
  self->unsaved |= is_unsaved ? PETRI_REGISTER_BIT (number) : 0;
}

static inline void
petri_register_file_clear (PetriRegisterFile *self, PetriRegister number)
{
  self->occupied &= ~PETRI_REGISTER_BIT (number);
  self->unsaved &= ~PETRI_REGISTER_BIT (number);
}

static inline gboolean
petri_register_file_is_unsaved (const PetriRegisterFile *self, PetriRegister number)
{
  return number != PETRI_NO_REGISTER && (self->unsaved & PETRI_REGISTER_BIT (number)) != 0;
}

static inline PetriRegister
petri_register_file_find (const PetriRegisterFile *self, const PetriVariable *variable)
{
  for (PetriRegisterSet rest = self->occupied; rest != 0;)
    {
      PetriRegister number = petri_registers_take (&rest);
      if (self->holders[number] == variable)
        return number;
    }
  return PETRI_NO_REGISTER;
}

static inline PetriLirBlock *
petri_lir_get_block (const PetriLir *self, const PetriBlock *block)
{
  return &self->blocks[block->id];
}

static inline void
petri_lir_poll (const PetriLir *self)
{
  if (self->graph->poll != NULL)
    self->graph->poll (self->graph);
}

static inline gboolean
petri_move_is_redundant (const PetriMove *self)
{
  const PetriVariable *source = self->source.variable;

  if (source == NULL)
    return FALSE;
  if (self->number != PETRI_NO_REGISTER)
    return self->source.number == self->number;
  if (self->source.number == PETRI_NO_REGISTER)
    return source->slot == self->variable->slot;
  return source == self->variable && source->is_stored_at_definition;
}

/* Whether its block starts by storing it. */
static inline gboolean
petri_phi_is_stored (const PetriPhi *self)
{
  return self->number != PETRI_NO_REGISTER && self->variable->is_stored_at_definition;
}
