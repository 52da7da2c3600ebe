/* Division by a constant, as multiplication by its reciprocal (Granlund and Montgomery, 1994). It
 * comes last, since the other passes understand a division better than its expansion. */
#include "passes/passes.h"

static guint
get_width (const PetriNode *node)
{
  return petri_type_get_size (node->type) * 8;
}

/* All ones if @value is negative, and otherwise zero. */
static PetriNode *
get_sign (PetriCursor at, PetriNode *value)
{
  return petri_emit_immediate (at, PETRI_IR_SHR, value, get_width (value) - 1);
}

/* A shift rounds down, so a negative dividend is first raised by the divisor less one. */
static PetriNode *
divide_by_shifting (PetriCursor at, PetriNode *dividend, guint shift)
{
  PetriNode *bias =
      petri_emit_immediate (at, PETRI_IR_USHR, shift == 1 ? dividend : get_sign (at, dividend),
                            get_width (dividend) - shift);

  return petri_emit_immediate (at, PETRI_IR_SHR,
                               petri_emit_binary (at, PETRI_IR_ADD, dividend, bias), shift);
}

static PetriNode *
divide_by_multiplying (PetriCursor at, PetriNode *dividend, guint64 divisor)
{
  guint bits = g_bit_storage (divisor);
  guint shift = get_width (dividend) - 1 + bits;
  gint64 reciprocal = (gint64) (guint64) (((unsigned __int128) 1 << shift) / divisor + 1);
  PetriNode *floor = NULL;

  if (dividend->type == PETRI_TYPE_INT)
    {
      PetriNode *product = petri_emit_immediate (
          at, PETRI_IR_MUL, petri_emit_convert (at, PETRI_TYPE_LONG, dividend), reciprocal);
      floor = petri_emit_convert (at, PETRI_TYPE_INT,
                                  petri_emit_immediate (at, PETRI_IR_SHR, product, shift));
    }
  else
    {
      /* The reciprocal has its top bit set, so the signed product is short by the dividend. */
      PetriNode *high = petri_emit_immediate (at, PETRI_IR_MUL_HIGH, dividend, reciprocal);
      floor = petri_emit_immediate (at, PETRI_IR_SHR,
                                    petri_emit_binary (at, PETRI_IR_ADD, high, dividend), bits - 1);
    }
  return petri_emit_binary (at, PETRI_IR_SUB, floor, get_sign (at, dividend));
}

static PetriNode *
expand (PetriCursor at, const PetriNode *node, gint64 divisor)
{
  PetriNode *dividend = petri_node_resolve (node->inputs[0]);
  gint64 size = ABS (divisor);
  gboolean is_power_of_two = (size & (size - 1)) == 0;

  if (node->op == PETRI_IR_REM && is_power_of_two && dividend->stamp.low >= 0)
    return petri_emit_immediate (at, PETRI_IR_AND, dividend, size - 1);

  PetriNode *quotient = is_power_of_two ? divide_by_shifting (at, dividend, __builtin_ctzll (size))
                                        : divide_by_multiplying (at, dividend, (guint64) size);
  if (node->op == PETRI_IR_REM)
    return petri_emit_binary (at, PETRI_IR_SUB, dividend,
                              petri_emit_immediate (at, PETRI_IR_MUL, quotient, size));
  return divisor > 0 ? quotient : petri_emit_unary (at, PETRI_IR_NEG, node->type, quotient);
}

static gboolean
can_expand (const PetriNode *node)
{
  if ((node->op != PETRI_IR_DIV && node->op != PETRI_IR_REM) || !petri_type_is_integer (node->type)
      || !petri_node_is_constant (node->inputs[1]))
    return FALSE;

  gint64 divisor = node->inputs[1]->bits;
  return divisor > 1 || (divisor < -1 && divisor != petri_stamp_for_type (node->type).low);
}

/* In `x % 8 == 0`, the sign of x does not matter. */
static void
simplify_divisibility (PetriGraph *graph, PetriNode *test)
{
  const PetriNode *rest = test->inputs[0];

  if (test->condition <= PETRI_IF_NOT_EQUAL && rest->op == PETRI_IR_REM && can_expand (rest)
      && __builtin_popcountll (rest->inputs[1]->bits) == 1 && petri_node_is (test->inputs[1], 0))
    test->inputs[0] = petri_emit_immediate ((PetriCursor){ graph, test->block, test }, PETRI_IR_AND,
                                            rest->inputs[0], rest->inputs[1]->bits - 1);
}

gboolean
petri_expand_divisions (PetriGraph *graph)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < graph->block_count; i++)
    for (PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
      if (node->op == PETRI_IR_BRANCH || node->op == PETRI_IR_GUARD
          || (node->op == PETRI_IR_SELECT && node->lanes == 0))
        simplify_divisibility (graph, node);
  for (guint i = 0; i < graph->block_count; i++)
    for (PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
      if (can_expand (node))
        {
          PetriCursor here = { graph, node->block, node };
          petri_node_replace (node, expand (here, node, node->inputs[1]->bits));
          changed = TRUE;
        }
  return changed;
}
