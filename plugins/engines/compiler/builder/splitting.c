/* Splitting. A call may give a new object on one path and something else on another, as one that
 * returns an Optional does. Merging them would make the object escape, so each path parses the
 * next few instructions, which mostly use it up, by itself. */
#include "builder/parser.h"

#include <petri/linking.h>

#define MAX_PATHS 3
#define MAX_NESTED_SPLITS 2
#define MIN_FREQUENCY 0.1F

/* Bytes of bytecode that each path repeats, with those of the methods that they call. */
#define MAX_COPIED_SIZE 100
#define GUESSED_CALLEE_SIZE 30

static const PetriNode *
get_new_result (const PetriParser *self, const PetriPath *path)
{
  PetriNode *top =
      path->stack_count > 0 ? path->values[self->code->max_locals + path->stack_count - 1] : NULL;

  top = top != NULL ? petri_node_strip (top) : NULL;
  return top != NULL && (top->op == PETRI_IR_NEW || top->op == PETRI_IR_BOX) ? top : NULL;
}

/* Escape analysis can merge new objects of one class. */
static gboolean
would_let_escape (const PetriParser *self, const PetriJoin *join)
{
  const PetriNode *first = get_new_result (self, &join->paths[0]);
  gboolean are_alike = TRUE;
  float frequency = 0;

  for (guint i = 0; i < join->count; i++)
    {
      const PetriNode *result = get_new_result (self, &join->paths[i]);

      are_alike &= result != NULL && first != NULL && result->stamp.klass == first->stamp.klass;
      frequency += result != NULL ? join->paths[i].frequency : 0;
    }
  return !are_alike && frequency >= MIN_FREQUENCY;
}

static guint
get_callee_size (const PetriParser *self, guint bci)
{
  guint8 opcode = self->code->bytes[bci];

  if (opcode < PETRI_OP_INVOKEVIRTUAL || opcode > PETRI_OP_INVOKEDYNAMIC)
    return 0;

  const PetriCall *site = petri_peek_call (self->method, bci);
  const PetriCode *code = site != NULL ? petri_method_get_code (site->method) : NULL;
  return code != NULL ? code->length : GUESSED_CALLEE_SIZE;
}

/* Where the paths are to meet: within the block, or at its end. */
static guint
find_end (const PetriParser *self)
{
  guint bci = self->next_bci;

  for (guint size = 0; bci <= self->block->last && bci != self->split_end;)
    {
      guint length = petri_bytecode_get_length (self->code->bytes, bci);

      size += length + get_callee_size (self, bci);
      if (size > MAX_COPIED_SIZE)
        break;
      bci += length;
    }
  return bci;
}

gboolean
petri_parser_split (PetriParser *self, const PetriJoin *join)
{
  if (join->count < 2 || join->count > MAX_PATHS || self->builder->split_depth == MAX_NESTED_SPLITS
      || !petri_graph_may (self->graph, PETRI_OPTIMISE_SPLITTING) || !would_let_escape (self, join))
    return FALSE;

  guint start = self->next_bci;
  guint outer_end = self->split_end;
  guint end = self->split_end = find_end (self);
  PetriJoin arrivals = { 0 };

  self->builder->split_depth++;
  for (guint i = 0; i < join->count; i++)
    {
      self->path = join->paths[i];
      petri_parse_instructions (self, start, end);
      petri_parser_wait (self, &arrivals);
    }
  self->builder->split_depth--;
  self->split_end = outer_end;
  self->next_bci = end;
  petri_parser_merge (self, &arrivals, end);
  return TRUE;
}
