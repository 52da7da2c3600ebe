/* Making, placing and replacing nodes. */
#include "ir/stamp.h"

#define FLOATING PETRI_TRAIT_FLOATING
#define PURE PETRI_TRAIT_PURE
#define PINNED PETRI_TRAIT_PINNED
#define EFFECT PETRI_TRAIT_EFFECT
#define COMMUTES PETRI_TRAIT_COMMUTES
#define KILLS PETRI_TRAIT_KILLS
#define SAFEPOINT PETRI_TRAIT_SAFEPOINT
#define THROWS PETRI_TRAIT_THROWS
#define ENDS_BLOCK PETRI_TRAIT_ENDS_BLOCK

const PetriIrOpInfo petri_ir_ops[PETRI_IR_OP_COUNT] = {
#define PETRI_IR_OP(NAME, name, traits) { name, traits },
#include "ir/ops.def"
#undef PETRI_IR_OP
};

const char *const petri_condition_names[] = {
  "==", "!=", "<", ">=", ">", "<=", "u<", "u>=", "u>", "u<=", "subtype", "not-subtype",
};

const char *const petri_barrier_point_names[] = {
  [PETRI_BEFORE_STORE] = "before the store",
  [PETRI_AFTER_STORE] = "after the store",
  [PETRI_AFTER_LOAD] = "after the load",
  [PETRI_ON_WEAK_READ] = "on a weak read",
};

const char *const petri_reason_names[PETRI_REASON_COUNT] = {
  "null-check", "range-check",  "cast",           "division",  "unresolved",
  "unreached",  "type-profile", "loop-predicate", "intrinsic", "exception",
  "hot-throw",  "long-loop",    "merged-check",
};

PetriCondition
petri_condition_mirror (PetriCondition self)
{
  static const PetriCondition mirrors[] = {
    PETRI_IF_EQUAL, PETRI_IF_NOT_EQUAL,        PETRI_IF_GREATER, PETRI_IF_LESS_OR_EQUAL,
    PETRI_IF_LESS,  PETRI_IF_GREATER_OR_EQUAL, PETRI_IF_ABOVE,   PETRI_IF_BELOW_OR_EQUAL,
    PETRI_IF_BELOW, PETRI_IF_ABOVE_OR_EQUAL,
  };

  g_assert (self < G_N_ELEMENTS (mirrors));
  return mirrors[self];
}

PetriNode *
petri_node_new (PetriGraph *graph, PetriIrOp op, PetriType type, guint input_count,
                PetriNode *const *inputs)
{
  PetriNode *self =
      petri_arena_allocate (&graph->arena, sizeof (PetriNode) + input_count * sizeof (PetriNode *));

  self->op = op;
  self->type = type;
  self->id = graph->node_count++;
  self->stamp = petri_stamp_for_type (type);
  self->input_count = input_count;
  self->inputs = (PetriNode **) (self + 1);
  for (guint i = 0; inputs != NULL && i < input_count; i++)
    self->inputs[i] = petri_node_strip (inputs[i]);
  return self;
}

PetriNode *
petri_node_copy (PetriGraph *graph, const PetriNode *self)
{
  PetriNode *copy = petri_arena_copy (&graph->arena, self, sizeof *self);

  copy->id = graph->node_count++;
  copy->block = NULL;
  copy->inputs =
      petri_arena_copy (&graph->arena, self->inputs, self->input_count * sizeof (PetriNode *));
  return copy;
}

void
petri_node_insert (PetriNode *self, PetriBlock *block, PetriNode *next)
{
  self->block = block;
  self->next = next;
  self->previous = next != NULL ? next->previous : block->last;
  *(self->previous != NULL ? &self->previous->next : &block->first) = self;
  *(next != NULL ? &next->previous : &block->last) = self;
}

void
petri_node_remove (PetriNode *self)
{
  *(self->previous != NULL ? &self->previous->next : &self->block->first) = self->next;
  *(self->next != NULL ? &self->next->previous : &self->block->last) = self->previous;
  self->block = NULL;
}

void
petri_node_replace (PetriNode *self, PetriNode *replacement)
{
  petri_node_remove (self);
  self->replacement = replacement;
}

PetriNode *
petri_phi_get_sole_input (PetriNode *self)
{
  PetriNode *sole = NULL;

  for (guint i = 0; i < self->input_count; i++)
    {
      PetriNode *input = petri_node_resolve (self->inputs[i]);
      if (input == self)
        continue;
      if (sole != NULL && sole != input)
        return NULL;
      sole = input;
    }
  return sole;
}

gboolean
petri_node_is_harmless (const PetriNode *self)
{
  switch (self->op)
    {
    case PETRI_IR_CLASS_ID:
    case PETRI_IR_ARRAY_LENGTH:
      return FALSE;
    case PETRI_IR_DIV:
    case PETRI_IR_REM:
      return petri_type_is_floating (self->type) || self->inputs[1]->stamp.low > 0;
    default:
      return petri_node_has (self, PETRI_TRAIT_PURE);
    }
}

PetriState *
petri_state_copy (PetriGraph *graph, const PetriState *self)
{
  PetriState *copy = petri_arena_copy (&graph->arena, self, sizeof *self);

  copy->mark = 0;
  copy->values = petri_arena_copy (&graph->arena, self->values,
                                   petri_state_get_size (self) * sizeof (PetriNode *));
  return copy;
}
