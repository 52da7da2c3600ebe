/* The emitter's main loop, and the operands that every family of instructions uses. */
#include "x86-64/emitter.h"

#include <string.h>

#define LOOP_ALIGNMENT 32
#define MAX_LOOP_PADDING 20

/* A frame this small may reach past the stack limit, like the C code that it calls. */
#define SMALL_FRAME_SIZE 512

PetriX86Operand
petri_emit_literal (PetriEmitter *self, gint64 bits, guint size)
{
  PetriLiteral *literal = &self->literals[g_int64_hash (&bits) % G_N_ELEMENTS (self->literals)];

  if (literal->label == 0 || literal->bits != bits)
    {
      PetriSection previous = petri_assembler_switch (self->assembler, PETRI_SECTION_DATA);

      *literal = (PetriLiteral){ bits, petri_assembler_mark (self->assembler) };
      petri_assembler_emit_bytes (self->assembler, &bits, sizeof bits);
      petri_assembler_switch (self->assembler, previous);
    }
  return x86_at_label (literal->label, size);
}

static PetriX86Operand
emit_constant (PetriEmitter *self, const PetriNode *node)
{
  if (node->op == PETRI_IR_THREAD)
    return x86_r64 (PETRI_THREAD_REGISTER);
  if (node->op == PETRI_IR_OBJECT)
    return x86_absolute (node->root, sizeof (PetriRef));
  if (!petri_type_is_floating (node->type) && x86_fits_immediate (node->bits))
    return x86_immediate (node->bits);
  return petri_emit_literal (self, node->bits, petri_type_get_width (node->type));
}

PetriX86Operand
petri_emit_use (PetriEmitter *self, const PetriUse *use)
{
  return use->variable != NULL ? petri_variable_locate (use->variable, use->number)
                               : emit_constant (self, use->constant);
}

PetriX86Operand
petri_emit_operand (PetriEmitter *self, guint position)
{
  return self->instruction->selection.folded == position
             ? petri_emit_checked_address (self)
             : petri_emit_use (self, &self->instruction->uses[position]);
}

void
petri_emit_cold_start (PetriEmitter *self, PetriLabel entry)
{
  petri_assembler_switch (self->assembler, PETRI_SECTION_COLD);
  petri_assembler_bind (self->assembler, entry);
}

void
petri_emit_cold_end (PetriEmitter *self, PetriLabel resume)
{
  if (resume != 0)
    petri_assembler_branch (self->assembler, PETRI_CC_ALWAYS, resume);
  petri_assembler_switch (self->assembler, PETRI_SECTION_MAIN);
}

void
petri_emit_note (PetriEmitter *self, const char *text)
{
  if (self->options->notes == NULL)
    return;

  PetriNote note = { petri_assembler_mark (self->assembler), 0,
                     text != NULL ? petri_arena_copy (self->lir->arena, text, strlen (text) + 1)
                                  : NULL };
  g_array_append_val (self->options->notes, note);
}

PetriSite *
petri_emit_site (PetriEmitter *self, PetriSiteKind kind)
{
  return petri_metadata_add_site (self->metadata, self->instruction, kind,
                                  petri_assembler_mark (self->assembler));
}

void
petri_emit_trap_site (PetriEmitter *self, PetriSiteKind kind, PetriTrap trap)
{
  PetriSite *site = petri_emit_site (self, kind);

  site->subject = trap.method;
  site->trap_bci = trap.bci;
  site->trap_reason = trap.reason;
}

static void
note_block (PetriEmitter *self, const PetriBlock *block)
{
  g_autofree char *text = g_strdup_printf ("block %u, frequency %.3g%s", block->id,
                                           block->frequency, block->loop ? ", in a loop" : "");
  petri_emit_note (self, text);
}

static void
note_instruction (PetriEmitter *self, const PetriLirInstruction *instruction)
{
  g_autoptr (GString) text = g_string_new (NULL);

  petri_node_describe (instruction->node, text);
  if (instruction->null_check != NULL)
    g_string_append (text, ", checking for null by faulting");
  petri_emit_note (self, text->str);
}

static void
emit_constant_load (PetriEmitter *self)
{
  const PetriNode *node = self->instruction->node;
  gboolean is_direct =
      petri_node_is_constant (node) && (!petri_type_is_floating (node->type) || node->bits == 0);

  petri_emit_move (self->assembler, petri_emitter_get_result (self),
                   is_direct ? x86_immediate (node->bits) : emit_constant (self, node));
}

static void
emit_parameter (PetriEmitter *self)
{
  const PetriLirInstruction *instruction = self->instruction;
  PetriX86Operand result = petri_emitter_get_result (self);
  guint caller_slot = instruction->access.offset;

  if (self->lir->graph->osr_bci != PETRI_NO_OSR)
    petri_emit_move (
        self->assembler, result,
        x86_memory (PETRI_SCRATCH, (gint64) sizeof (PetriValue) * instruction->node->index, 0));
  else if (caller_slot != 0)
    petri_emit_move (
        self->assembler, result,
        petri_frame_slot (self->lir->frame_size / PETRI_SLOT_SIZE + 1 + caller_slot, 0));
}

static PetriEmitFunc
find_emitter (const PetriEmitter *self, PetriIrOp op)
{
  static const PetriEmitFunc own[PETRI_IR_OP_COUNT] = {
    [PETRI_IR_CONSTANT] = emit_constant_load,
    [PETRI_IR_OBJECT] = emit_constant_load,
    [PETRI_IR_PARAMETER] = emit_parameter,
  };
  static const PetriEmitFunc *const families[] = {
    petri_control_emitters,    petri_memory_emitters,
    petri_arithmetic_emitters, own,
    petri_call_emitters,       petri_object_emitters,
    petri_lock_emitters,       petri_intrinsic_emitters
  };

  for (guint i = 0; i < G_N_ELEMENTS (families); i++)
    if (families[i][op] != NULL)
      return families[i][op];
  petri_graph_give_up (self->lir->graph, "it has an operation that the back end lacks");
}

static void
store_definition (PetriEmitter *self, const PetriVariable *variable, PetriRegister number)
{
  petri_emit_move (self->assembler, petri_variable_locate (variable, PETRI_NO_REGISTER),
                   petri_variable_locate (variable, number));
}

static void
emit_instruction (PetriEmitter *self, const PetriLirInstruction *instruction)
{
  self->instruction = instruction;
  if (self->options->notes != NULL && instruction->node->op != PETRI_IR_BARRIER)
    note_instruction (self, instruction);
  for (const PetriMove *move = instruction->moves; move != NULL; move = move->next)
    if (!petri_move_is_redundant (move))
      petri_emit_move (self->assembler, petri_variable_locate (move->variable, move->number),
                       petri_emit_use (self, &move->source));

  if (instruction->node->lanes != 0)
    petri_emit_vector (self);
  else
    find_emitter (self, instruction->node->op) (self);
  if (instruction->result != NULL && instruction->result->is_stored_at_definition)
    store_definition (self, instruction->result, instruction->result_register);
}

static void
emit_block (PetriEmitter *self, const PetriLirBlock *block)
{
  self->block = block;
  if (block->is_aligned)
    petri_assembler_align (self->assembler, LOOP_ALIGNMENT, MAX_LOOP_PADDING);
  petri_assembler_bind (self->assembler, block->label);
  if (self->options->notes != NULL)
    note_block (self, block->source);

  for (guint i = 0; i < block->phi_count; i++)
    if (petri_phi_is_stored (&block->phis[i]))
      store_definition (self, block->phis[i].variable, block->phis[i].number);
  for (const PetriLirInstruction *each = block->first; each != NULL; each = each->next)
    emit_instruction (self, each);
}

/* The check comes before the frame exists, so the caller's call is what throws. Code for a loop has
 * none, since it holds locks already; it is only entered with room to spare. */
static void
emit_prologue (PetriEmitter *self)
{
  gboolean is_large = self->lir->frame_size > SMALL_FRAME_SIZE;

  if (self->lir->graph->osr_bci == PETRI_NO_OSR && (is_large || self->lir->calls_java))
    {
      petri_emit_note (self, "stack check");
      if (is_large)
        EMIT (LEA, SCRATCH64, x86_memory (RSP, -(gint64) self->lir->frame_size, 8));
      EMIT (CMP, is_large ? SCRATCH64 : x86_r64 (RSP), PETRI_THREAD_FIELD (stack_limit));
      petri_assembler_branch_out (self->assembler, PETRI_CC_BELOW, petri_stubs.overflow);
    }
  petri_emit_frame_open (self->assembler, self->lir->frame_size);
}

void
petri_target_emit (PetriLir *lir, PetriAssembler *assembler, PetriMetadata *metadata,
                   const PetriBackendOptions *options)
{
  PetriEmitter *self = &(PetriEmitter){ lir, assembler, metadata, options };

  petri_assembler_switch (self->assembler, PETRI_SECTION_DATA);
  petri_emit_note (self, NULL);
  petri_assembler_align (self->assembler, sizeof (gint64), sizeof (gint64));
  petri_assembler_switch (self->assembler, PETRI_SECTION_COLD);
  petri_emit_note (self, "slow paths");
  petri_assembler_switch (self->assembler, PETRI_SECTION_MAIN);

  for (guint i = 0; i < lir->layout_count; i++)
    lir->layout[i]->label = petri_assembler_new_label (self->assembler);
  emit_prologue (self);
  for (guint i = 0; i < lir->layout_count; i++)
    {
      petri_lir_poll (lir);
      self->next_block = i + 1 < lir->layout_count ? lir->layout[i + 1] : NULL;
      emit_block (self, lir->layout[i]);
    }
}
