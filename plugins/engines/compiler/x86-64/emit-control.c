/* Conditions, guards, polls, and the instructions that end blocks. */
#include "x86-64/emitter.h"

/* A run of switch cases gets a jump table if it has this many, and is not too sparse. */
#define MIN_TABLE_CASES 4
#define MAX_TABLE_SLOTS_PER_CASE 8

/* A case that takes this share of what is left is tested before the others. */
#define DOMINANT_SHARE 0.6f

void
petri_emit_comparison (PetriEmitter *self)
{
  const PetriLirInstruction *instruction = self->instruction;
  PetriType type = instruction->node->inputs[0]->type;

  if (instruction->node->condition >= PETRI_IF_SUBTYPE)
    return petri_emit_subtype_test (self);

  PetriX86Operand first = petri_emit_operand (self, PETRI_USE_FIRST);
  PetriX86Operand second = petri_emit_operand (self, PETRI_USE_SECOND);
  if (petri_type_is_floating (type))
    X86_EMIT (self->assembler,
              type == PETRI_TYPE_FLOAT ? ZYDIS_MNEMONIC_UCOMISS : ZYDIS_MNEMONIC_UCOMISD, first,
              second);
  else if (instruction->selection.is_bit_test)
    EMIT (TEST, first, second);
  else if (first.kind == PETRI_X86_REGISTER && second.kind == PETRI_X86_IMMEDIATE
           && second.value == 0)
    EMIT (TEST, first, first);
  else
    EMIT (CMP, first, second);
}

/* Goes to @target if the condition comes out as @outcome. */
static void
branch_on (PetriEmitter *self, gboolean outcome, PetriLabel target)
{
  const PetriLirInstruction *instruction = self->instruction;
  PetriLabel onward = 0;

  if (instruction->selection.parity != PETRI_PARITY_IGNORED)
    {
      if ((instruction->selection.parity == PETRI_PARITY_HOLDS) != outcome)
        onward = petri_assembler_new_label (self->assembler);
      petri_assembler_branch (self->assembler, PETRI_CC_PARITY, onward != 0 ? onward : target);
    }
  petri_assembler_branch (self->assembler,
                          outcome ? instruction->selection.condition
                                  : x86_negate (instruction->selection.condition),
                          target);
  if (onward != 0)
    petri_assembler_bind (self->assembler, onward);
}

static void
emit_trap (PetriEmitter *self)
{
  petri_assembler_call (self->assembler, petri_stubs.trap);
  petri_emit_trap_site (self, PETRI_SITE_TRAP, self->instruction->node->trap);
}

static void
emit_stress (PetriEmitter *self)
{
  if (!self->options->is_stressed)
    return;

  PetriLabel slow = petri_assembler_new_label (self->assembler);
  EMIT (SUB, PETRI_THREAD_FIELD (engine_words[PETRI_THREAD_WORD_COUNTDOWN]), x86_immediate (1));
  petri_assembler_branch (self->assembler, PETRI_CC_SIGN, slow);
  petri_emit_cold_start (self, slow);
  petri_assembler_call (self->assembler, petri_stubs.stress);
  petri_emit_site (self, PETRI_SITE_TRAP);
  petri_emit_cold_end (self, 0);
}

static void
emit_guard (PetriEmitter *self)
{
  PetriLabel failure = petri_assembler_new_label (self->assembler);

  if (!self->instruction->node->assumes_failure)
    emit_stress (self);
  petri_emit_comparison (self);
  branch_on (self, FALSE, failure);
  petri_emit_cold_start (self, failure);
  emit_trap (self);
  petri_emit_cold_end (self, 0);
}

/* Goes to the label @slow or, if that is 0, to @stub. */
static void
test_for_poll (PetriEmitter *self, PetriLabel slow, gconstpointer stub)
{
  for (guint pass = self->options->counts_fuel ? 0 : 1; pass < 2; pass++)
    {
      PetriConditionCode condition = pass == 0 ? PETRI_CC_SIGN : PETRI_CC_NOT_EQUAL;

      if (pass == 0)
        EMIT (SUB, PETRI_THREAD_FIELD (fuel), x86_immediate (1));
      else
        EMIT (CMP, PETRI_THREAD_FIELD (poll_requested), x86_immediate (0));
      if (slow != 0)
        petri_assembler_branch (self->assembler, condition, slow);
      else
        petri_assembler_branch_out (self->assembler, condition, stub);
    }
}

static void
emit_poll (PetriEmitter *self)
{
  PetriLabel slow = petri_assembler_new_label (self->assembler);

  emit_stress (self);
  test_for_poll (self, slow, NULL);
  PetriLabel resume = petri_assembler_mark (self->assembler);
  petri_emit_cold_start (self, slow);
  petri_assembler_call (self->assembler, petri_stubs.poll);
  petri_emit_site (self, PETRI_SITE_RUNTIME);
  petri_emit_cold_end (self, resume);
}

static const PetriLirBlock *
get_successor (const PetriEmitter *self, guint index)
{
  return petri_lir_get_block (self->lir, self->block->source->successors[index])->destination;
}

static void
jump_to (PetriEmitter *self, const PetriLirBlock *target)
{
  if (target != self->next_block)
    petri_assembler_branch (self->assembler, PETRI_CC_ALWAYS, target->label);
}

static void
emit_jump (PetriEmitter *self)
{
  PetriTransfer *transfers = NULL;
  guint count = 0;

  for (const PetriMove *move = self->block->edge_moves; move != NULL; move = move->next)
    if (!petri_move_is_redundant (move))
      petri_arena_append (self->lir->arena, transfers, count,
                          ((PetriTransfer){ petri_variable_locate (move->variable, move->number),
                                            petri_emit_use (self, &move->source) }));
  petri_emit_transfers (self->assembler, transfers, count);
  jump_to (self, get_successor (self, 0));
}

static void
emit_branch (PetriEmitter *self)
{
  const float *probabilities = self->block->source->probabilities;
  guint taken = get_successor (self, 0) == self->next_block   ? 1
                : get_successor (self, 1) == self->next_block ? 0
                                                              : probabilities[1] > probabilities[0];

  petri_emit_comparison (self);
  branch_on (self, taken == 0, get_successor (self, taken)->label);
  jump_to (self, get_successor (self, !taken));
}

/* Switches. */

static void
emit_jump_table (PetriEmitter *self, PetriRegister key, const PetriCase *cases, guint count)
{
  gint32 low = cases[0].key;
  guint32 span = (guint32) cases[count - 1].key - (guint32) low;
  PetriLabel otherwise = get_successor (self, 0)->label;
  PetriX86Operand entry = x86_at_label (petri_assembler_new_label (self->assembler), 8);

  entry.index = low != 0 ? PETRI_SCRATCH : key;
  entry.shift = 3;
  if (low != 0)
    EMIT (LEA, SCRATCH32, x86_memory (key, (gint32) (0u - (guint32) low), 8));
  EMIT (CMP, x86_r32 (entry.index), x86_immediate (span));
  petri_assembler_branch (self->assembler, PETRI_CC_ABOVE, otherwise);
  EMIT (JMP, entry);

  petri_assembler_switch (self->assembler, PETRI_SECTION_DATA);
  petri_assembler_bind (self->assembler, entry.label);
  for (guint32 i = 0; i <= span; i++)
    petri_assembler_emit_address (self->assembler,
                                  (guint32) cases->key - (guint32) low == i
                                      ? get_successor (self, cases++->successor)->label
                                      : otherwise);
  petri_assembler_switch (self->assembler, PETRI_SECTION_MAIN);
}

static void
test_case (PetriEmitter *self, PetriRegister key, const PetriCase *item)
{
  EMIT (CMP, x86_r32 (key), x86_immediate (item->key));
  petri_assembler_branch (self->assembler, PETRI_CC_EQUAL,
                          get_successor (self, item->successor)->label);
}

static void
emit_search (PetriEmitter *self, PetriRegister key, const PetriCase *cases, guint count)
{
  if (count < MIN_TABLE_CASES)
    {
      for (guint i = 0; i < count; i++)
        test_case (self, key, &cases[i]);
      petri_assembler_branch (self->assembler, PETRI_CC_ALWAYS, get_successor (self, 0)->label);
      return;
    }
  if ((gint64) cases[count - 1].key - cases[0].key < (gint64) count * MAX_TABLE_SLOTS_PER_CASE)
    return emit_jump_table (self, key, cases, count);

  guint middle = count / 2;
  PetriLabel above = petri_assembler_new_label (self->assembler);
  test_case (self, key, &cases[middle]);
  petri_assembler_branch (self->assembler, PETRI_CC_GREATER, above);
  emit_search (self, key, cases, middle);
  petri_assembler_bind (self->assembler, above);
  emit_search (self, key, cases + middle + 1, count - middle - 1);
}

/* The one case that leads to a dominant successor, or NULL. */
static const PetriCase *
find_dominant_case (const PetriNode *node, const float *probabilities)
{
  const PetriCase *found = NULL;

  for (guint i = 0; i < node->cases.count; i++)
    if (probabilities[node->cases.items[i].successor] >= DOMINANT_SHARE)
      {
        if (found != NULL)
          return NULL;
        found = &node->cases.items[i];
      }
  return found;
}

static void
emit_switch (PetriEmitter *self)
{
  const PetriNode *node = self->instruction->node;
  PetriRegister key = self->instruction->uses[PETRI_USE_FIRST].number;
  const PetriCase *dominant = find_dominant_case (node, self->block->source->probabilities);

  if (dominant != NULL && node->cases.count >= MIN_TABLE_CASES)
    test_case (self, key, dominant);
  emit_search (self, key, node->cases.items, node->cases.count);
}

/* Leaving. */

/* The poll comes once the frame has gone, so it needs no stack map. */
static void
emit_return (PetriEmitter *self)
{
  const PetriNode *node = self->instruction->node;
  PetriType type = node->input_count > 0 ? node->inputs[0]->type : PETRI_TYPE_VOID;

  if (type != PETRI_TYPE_VOID)
    petri_emit_move (
        self->assembler,
        x86_register (petri_type_get_result_register (type), petri_type_get_width (type)),
        petri_emit_operand (self, PETRI_USE_FIRST));
  petri_emit_frame_close (self->assembler, self->lir->frame_size);
  if (self->lir->calls_java)
    test_for_poll (
        self, 0, type == PETRI_TYPE_REFERENCE ? petri_stubs.poll_keeping_result : petri_stubs.poll);
  petri_assembler_emit (self->assembler, ZYDIS_MNEMONIC_RET, NULL, 0);
  petri_note_depth (self->assembler, self->lir->frame_size);
}

static void
emit_unwind (PetriEmitter *self)
{
  petri_emit_move (self->assembler, PETRI_THREAD_FIELD (exception),
                   petri_emit_operand (self, PETRI_USE_FIRST));
  petri_emit_frame_close (self->assembler, self->lir->frame_size);
  petri_assembler_branch_out (self->assembler, PETRI_CC_ALWAYS, petri_stubs.unwind);
  petri_note_depth (self->assembler, self->lir->frame_size);
}

static void
emit_caught (PetriEmitter *self)
{
  if (self->instruction->result != NULL)
    EMIT (MOV, petri_emitter_get_result (self), PETRI_THREAD_FIELD (exception));
  EMIT (MOV, PETRI_THREAD_FIELD (exception), x86_immediate (PETRI_NULL));
}

static void
emit_try (PetriEmitter *self)
{
  jump_to (self, get_successor (self, 0));
}

static void
emit_unreachable (PetriEmitter *self)
{
  petri_assembler_emit (self->assembler, ZYDIS_MNEMONIC_UD2, NULL, 0);
}

const PetriEmitFunc petri_control_emitters[PETRI_IR_OP_COUNT] = {
  [PETRI_IR_GUARD] = emit_guard,
  [PETRI_IR_POLL] = emit_poll,
  [PETRI_IR_JUMP] = emit_jump,
  [PETRI_IR_BRANCH] = emit_branch,
  [PETRI_IR_SWITCH] = emit_switch,
  [PETRI_IR_TRY] = emit_try,
  [PETRI_IR_CAUGHT] = emit_caught,
  [PETRI_IR_RETURN] = emit_return,
  [PETRI_IR_UNWIND] = emit_unwind,
  [PETRI_IR_DEOPTIMISE] = emit_trap,
  [PETRI_IR_UNREACHABLE] = emit_unreachable,
};
