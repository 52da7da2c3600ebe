/* Removing a counted loop that does nothing but count: where it would end is worked out at once. */
#include "passes/loops.h"

/* The invariant that each iteration adds to @phi, or NULL if it does anything else. */
static PetriNode *
find_step (const PetriLoop *loop, const PetriNode *phi)
{
  const PetriNode *next = phi->inputs[1];

  if (next->op != PETRI_IR_ADD || !petri_type_is_integer (phi->type))
    return NULL;
  for (guint i = 0; i < 2; i++)
    if (next->inputs[i] == phi && petri_loop_is_invariant (loop, next->inputs[1 - i]))
      return next->inputs[1 - i];
  return NULL;
}

static gboolean
only_counts (const PetriLoop *loop, const PetriBlock *block)
{
  for (const PetriNode *node = block->first; node != block->last; node = node->next)
    if (node->op == PETRI_IR_PHI
            ? find_step (loop, node) == NULL
            : !petri_node_has (node, PETRI_TRAIT_PURE) && node->op != PETRI_IR_POLL)
      return FALSE;
  return TRUE;
}

/* As a long, since there may be more than an int holds. */
static PetriNode *
count_iterations (PetriCursor at, const PetriCountedLoop *counted)
{
  PetriNode *distance = petri_counted_loop_emit_distance (at, counted);
  gint64 stride = ABS (counted->stride);
  PetriNode *rounded =
      petri_emit_immediate (at, PETRI_IR_ADD, distance, stride - !counted->reaches_limit);
  PetriNode *count = petri_emit_immediate (at, PETRI_IR_DIV, rounded, stride);
  PetriNode *zero = petri_constant_long (at.graph, 0);

  return petri_emit_select (at, (PetriRelation){ PETRI_IF_GREATER, count, zero }, count, zero);
}

/* The header stays, and is entered once, with the values that its last run would have had. */
static void
skip_to_end (PetriGraph *graph, const PetriLoop *loop, const PetriCountedLoop *counted)
{
  PetriCursor at = petri_loop_get_entry_cursor (graph, loop);
  PetriNode *count = count_iterations (at, counted);
  PetriBlock *header = loop->header;

  for (PetriNode *phi = header->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    {
      PetriNode *gain = petri_emit_binary (
          at, PETRI_IR_MUL, petri_emit_convert (at, phi->type, count), find_step (loop, phi));

      phi->inputs[0] = petri_emit_binary (at, PETRI_IR_ADD, phi->inputs[0], gain);
    }
  petri_loop_get_entry (loop)->loop_entry_state = NULL;
  petri_block_keep_successor (
      header, header->successors[petri_loop_contains (loop, header->successors[0])]);
}

gboolean
petri_remove_empty_loops (PetriGraph *graph)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < graph->loop_count; i++)
    {
      const PetriLoop *loop = graph->loops[i];
      PetriCountedLoop counted;

      if (loop->end - loop->header->id == 2 && petri_loop_find_counter (loop, &counted)
          && counted.test == loop->header->last && !counted.is_tested_last
          && petri_counted_loop_cannot_overflow (&counted) && only_counts (loop, loop->header)
          && only_counts (loop, petri_loop_get_latch (loop)))
        {
          skip_to_end (graph, loop, &counted);
          changed = TRUE;
        }
    }
  return changed;
}
