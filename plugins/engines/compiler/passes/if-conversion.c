/* If-conversion: a branch that goes both ways, and only chooses between cheap values, becomes
 * selects, which cannot be mispredicted. */
#include "passes/passes.h"
#include "target/target.h"

#define MIN_PROBABILITY 0.1F
#define MAX_ARM_NODES 2
#define MAX_PHIS 2
#define BLOCKS_WITH_ONE_CHOICE 5 /* of a loop: its header, the test, two arms and their merge */

static gboolean
is_cheap_arm (const PetriBlock *arm)
{
  guint count = 0;

  for (const PetriNode *node = arm->first; node != arm->last; node = node->next)
    if (++count > MAX_ARM_NODES || !petri_node_is_harmless (node) || node->op == PETRI_IR_CALL_PURE
        || node->op == PETRI_IR_DIV || node->op == PETRI_IR_REM)
      return FALSE;
  return arm->last->op == PETRI_IR_JUMP;
}

/* Floating-point numbers are chosen as lanes are, by a mask from comparing others of their type. */
static gboolean
can_choose (const PetriGraph *graph, const PetriNode *branch, PetriType type)
{
  return !petri_type_is_floating (type)
         || (branch->inputs[0]->type == type && petri_graph_may (graph, PETRI_OPTIMISE_VECTORISING)
             && petri_target_get_vector_size () != 0);
}

static gboolean
has_few_choices (const PetriGraph *graph, const PetriNode *branch, const PetriBlock *merge,
                 guint first, guint second)
{
  guint count = 0;

  for (const PetriNode *phi = merge->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    if (phi->inputs[first] != phi->inputs[second]
        && (++count > MAX_PHIS || !can_choose (graph, branch, phi->type)))
      return FALSE;
  return TRUE;
}

static void
empty_arm (const PetriBlock *arm, PetriCursor to)
{
  while (arm->first != arm->last)
    {
      PetriNode *node = arm->first;
      petri_node_remove (node);
      petri_node_insert (node, to.block, to.next);
    }
}

static gboolean
adds_to_total (const PetriNode *sum, const PetriNode *total)
{
  return sum->op == PETRI_IR_ADD && petri_type_is_integer (sum->type)
         && (sum->inputs[0] == total || sum->inputs[1] == total) && total->op == PETRI_IR_PHI
         && petri_block_is_loop_header (total->block);
}

/* A long that counts ints is chosen as an int, so that its lanes match those of the test. */
static PetriNode *
select_term (PetriCursor at, PetriRelation test, PetriNode **terms)
{
  PetriStamp ints = petri_stamp_for_type (PETRI_TYPE_INT);

  if (terms[0]->type != PETRI_TYPE_LONG || petri_type_get_size (test.a->type) == sizeof (gint64)
      || !petri_stamp_is_within (terms[0]->stamp, ints)
      || !petri_stamp_is_within (terms[1]->stamp, ints))
    return petri_emit_select (at, test, terms[0], terms[1]);
  return petri_emit_convert (at, PETRI_TYPE_LONG,
                             petri_emit_select (at, test,
                                                petri_emit_convert (at, PETRI_TYPE_INT, terms[0]),
                                                petri_emit_convert (at, PETRI_TYPE_INT, terms[1])));
}

/* `if (…) total += x` adds either x or zero, so that the total is a reduction. */
static PetriNode *
choose (PetriCursor at, PetriRelation test, PetriNode *if_so, PetriNode *if_not)
{
  PetriNode *values[] = { if_so, if_not };

  for (guint i = 0; i < 2; i++)
    if (adds_to_total (values[i], values[!i]))
      {
        PetriNode *total = values[!i];

        values[i] = values[i]->inputs[values[i]->inputs[0] == total];
        values[!i] = petri_constant (at.graph, total->type, 0);
        return petri_emit_binary (at, PETRI_IR_ADD, total, select_term (at, test, values));
      }
  return petri_emit_select (at, test, if_so, if_not);
}

/* `if (x > most) most = x` and `if (x == wanted) count++` seldom hold, but would keep their loop
 * from being vectorised. */
static gboolean
only_gathers_total (const PetriNode *branch, const PetriBlock *merge)
{
  const PetriLoop *loop = merge->loop;
  const PetriNode *phi = merge->first;

  if (loop == NULL || loop->end - loop->header->id != BLOCKS_WITH_ONE_CHOICE
      || phi->op != PETRI_IR_PHI || phi->next->op == PETRI_IR_PHI
      || !petri_type_is_integer (phi->type))
    return FALSE;
  for (guint i = 0; i < 2; i++)
    if ((phi->inputs[i] == branch->inputs[0] && phi->inputs[!i] == branch->inputs[1])
        || adds_to_total (phi->inputs[i], phi->inputs[!i]))
      return TRUE;
  return FALSE;
}

static gboolean
convert (PetriGraph *graph, PetriBlock *block)
{
  PetriNode *branch = block->last;

  if (branch->op != PETRI_IR_BRANCH || petri_condition_is_subtype_test (branch->condition))
    return FALSE;

  PetriBlock *if_so = block->successors[0];
  PetriBlock *if_not = block->successors[1];
  if (!is_cheap_arm (if_so) || !is_cheap_arm (if_not)
      || if_so->successors[0] != if_not->successors[0])
    return FALSE;

  PetriBlock *merge = if_so->successors[0];
  guint first = petri_block_get_predecessor_index (merge, if_so);
  guint second = petri_block_get_predecessor_index (merge, if_not);
  gboolean is_predictable =
      MIN (block->probabilities[0], block->probabilities[1]) < MIN_PROBABILITY;
  if (!has_few_choices (graph, branch, merge, first, second)
      || (is_predictable && !only_gathers_total (branch, merge)))
    return FALSE;

  PetriCursor here = { graph, block, branch };
  empty_arm (if_so, here);
  empty_arm (if_not, here);
  for (PetriNode *phi = merge->first; phi->op == PETRI_IR_PHI; phi = phi->next)
    if (phi->inputs[first] != phi->inputs[second])
      phi->inputs[first] =
          choose (here, petri_node_get_test (branch), phi->inputs[first], phi->inputs[second]);
  petri_block_keep_successor (block, if_so);
  return TRUE;
}

gboolean
petri_convert_branches (PetriGraph *graph)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < graph->block_count; i++)
    changed |= convert (graph, graph->blocks[i]);
  return changed;
}
