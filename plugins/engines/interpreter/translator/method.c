/* Translates a whole method: finds its blocks, and takes them in an order in which the depth of
 * the stack is always known. Code that nothing reaches is left out. */
#include "translator.h"

#include "debugging/probes.h"
#include <engine/runtime.h>

/* What a frame needs above its deepest stack: the start of a callee's frame. */
#define EXTRA_SLOTS (PETRI_HEADER_SLOTS + PETRI_COPIED_ARGUMENTS)

#define WIDE_LENGTH 4

static void
mark_target (PetriTranslator *self, guint bci, guint target)
{
  self->labels[target].flags |=
      PETRI_LABEL_STARTS_BLOCK | (target <= bci ? PETRI_LABEL_STARTS_LOOP : 0);
}

static void
find_blocks (PetriTranslator *self)
{
  const guint8 *code = self->code->bytes;

  for (guint bci = 0; bci < self->code->length; bci += petri_bytecode_get_length (code, bci))
    {
      guint8 opcode = code[bci];

      if (self->kind >= PETRI_TRANSLATION_STEPWISE)
        self->labels[bci].flags |= PETRI_LABEL_STARTS_BLOCK;
      if (petri_opcode_is_switch (opcode))
        for (guint i = 0; i < petri_switch_get_entry_count (code, bci); i++)
          mark_target (self, bci, petri_switch_get_target (code, bci, i));
      else if ((opcode >= PETRI_OP_IFEQ && opcode <= PETRI_OP_JSR) || opcode >= PETRI_OP_IFNULL)
        {
          mark_target (self, bci, petri_instruction_get_target (code, bci));
          if ((opcode == PETRI_OP_JSR || opcode == PETRI_OP_JSR_W) && self->subroutines == NULL)
            self->subroutines = petri_subroutines_new (self->code);
        }
    }

  for (guint i = 0; i < self->code->handler_count; i++)
    {
      const PetriExceptionHandler *row = &self->code->handlers[i];

      self->labels[row->start].flags |= PETRI_LABEL_STARTS_BLOCK;
      self->labels[row->end].flags |= PETRI_LABEL_STARTS_BLOCK;
      self->labels[row->handler].flags |= PETRI_LABEL_STARTS_BLOCK;
    }
}

static void
emit_loop_head (PetriTranslator *self)
{
  if (petri_scheduler_is_deterministic ())
    petri_emit (self, PETRI_DO_BURN_FUEL, 0, 0, 0);
  if (self->kind == PETRI_TRANSLATION_PROFILING
      || (self->kind == PETRI_TRANSLATION_PROBED && self->is_counted))
    petri_emit (self, PETRI_DO_COUNT_ITERATION, 0, 0, (gint32) self->depth);
  else if (self->is_counted)
    petri_emit (self, PETRI_DO_WARM_UP_LOOP, 0, 0, 0);
}

static void
start_block (PetriTranslator *self)
{
  PetriLabel *label = &self->labels[self->bci];

  label->flags |= PETRI_LABEL_TRANSLATED;
  label->unit = self->unit_count;
  self->waiting_labels--;
  petri_stack_reset (self, label->depth);
  if (G_UNLIKELY (self->subroutines != NULL))
    petri_subroutines_start_block (self->subroutines, self->bci);

  for (guint i = 0; i < self->code->handler_count; i++)
    {
      const PetriExceptionHandler *row = &self->code->handlers[i];

      if (self->bci >= row->start && self->bci < row->end)
        petri_translator_reach (self, row->handler, 1);
    }
  if (label->flags & PETRI_LABEL_STARTS_LOOP)
    emit_loop_head (self);
  if (self->kind == PETRI_TRANSLATION_PROBED)
    petri_emit (self, PETRI_DO_PROBE, 0, self->stack_base + self->depth, 0);
}

/* Leaves self->bci at the block that this one falls into, if it does and that is still to come. */
static void
translate_block (PetriTranslator *self)
{
  start_block (self);
  for (self->falls_through = TRUE;; self->bci = self->next_bci)
    {
      self->next_bci = self->bci + petri_bytecode_get_length (self->code->bytes, self->bci);
      self->deepest = MAX (self->deepest, self->depth);
      petri_translate_bytecode (self);
      if (!self->falls_through)
        return;
      if (!petri_translator_can_fuse (self))
        break;
    }

  petri_stack_flush (self);
  self->bci = self->next_bci;
  if (self->labels[self->bci].flags & PETRI_LABEL_TRANSLATED)
    petri_emit_jump (self, PETRI_DO_GOTO, 0, 0, self->bci, NULL);
  else
    petri_translator_reach (self, self->bci, self->depth);
}

static void
translate_blocks (PetriTranslator *self)
{
  petri_translator_reach (self, 0, 0);
  while (self->waiting_labels > 0)
    {
      while ((self->labels[self->bci].flags & (PETRI_LABEL_REACHED | PETRI_LABEL_TRANSLATED))
             != PETRI_LABEL_REACHED)
        self->bci = self->bci + 1 < self->code->length ? self->bci + 1 : 0;
      translate_block (self);
    }
  petri_translator_link_jumps (self);
}

/* Moves the arguments that are no references to slots of their own, and clears every other slot
 * that is kept for references: all of those are roots throughout. */
static void
emit_separation_of_locals (PetriTranslator *self)
{
  guint local = self->method->access & PETRI_ACC_STATIC ? 0 : 1;

  for (const PetriType *type = self->method->parameter_types; *type != 0; type++)
    for (guint half = 0; half < petri_type_get_slots (*type); half++, local++)
      if (*type != PETRI_TYPE_REFERENCE)
        {
          petri_emit (self, PETRI_DO_MOVE, petri_translator_get_local_slot (self, local, *type),
                      local, 0);
          petri_emit (self, PETRI_DO_CONSTANT, local, 0, PETRI_NULL);
        }
  for (; local < self->local_count; local++)
    petri_emit (self, PETRI_DO_CONSTANT, local, 0, PETRI_NULL);
}

static void
emit_lock (PetriTranslator *self)
{
  guint lock = self->local_count;

  if (self->method->access & PETRI_ACC_STATIC)
    petri_emit (self, PETRI_DO_CONSTANT_MIRROR, lock, 0, (gint32) self->method->owner->id);
  else
    petri_emit (self, PETRI_DO_MOVE_REFERENCE, lock, 0, 0);
  petri_emit (self, PETRI_DO_MONITOR_ENTER, lock, 0, 0);
}

static void
emit_prologue (PetriTranslator *self)
{
  PetriMethod *method = self->method;
  gboolean has_leaf = petri_leaf_is_wanted (self->leaf, self->is_counted);

  if (self->kind == PETRI_TRANSLATION_PROBED)
    petri_emit (self, PETRI_DO_BYPASS, 0, has_leaf + self->is_counted, 0);
  if (has_leaf)
    petri_emit (self, PETRI_DO_TRY_LEAF, 0, 0, 0);
  if (self->is_counted)
    petri_emit (self, self->profile != NULL ? PETRI_DO_COUNT_INVOCATION : PETRI_DO_WARM_UP, 0, 0,
                0);
  if (petri_scheduler_is_deterministic ())
    petri_emit (self, PETRI_DO_BURN_FUEL, 0, 0, 0);
  if (method->marks & PETRI_MARK_WATCHED)
    petri_emit (self, PETRI_DO_REPORT_ENTRY, 0, 0, 0);
  if (method->access & PETRI_ACC_SYNCHRONIZED)
    emit_lock (self);
  if (self->subroutines != NULL)
    emit_separation_of_locals (self);
  if (petri_method_is_object_constructor (method))
    petri_emit (self, PETRI_DO_REGISTER_FINALIZER, 0, 0, 0);
}

void
petri_emit_return (PetriTranslator *self, guint slot)
{
  PetriType type = self->method->return_type;

  if (self->kind == PETRI_TRANSLATION_PROBED)
    petri_emit (self, PETRI_DO_PROBE_EXIT, slot, 0, 0);
  if (self->method->access & PETRI_ACC_SYNCHRONIZED)
    petri_emit (self, PETRI_DO_MONITOR_EXIT, self->local_count, 0, 0);
  if (self->method->marks & PETRI_MARK_WATCHED)
    petri_emit (self, PETRI_DO_REPORT_EXIT, slot, 0, 0);
  petri_emit (self,
              type == PETRI_TYPE_VOID        ? PETRI_DO_RETURN_VOID
              : type == PETRI_TYPE_REFERENCE ? PETRI_DO_RETURN_REFERENCE
              : type == PETRI_TYPE_BOOLEAN   ? PETRI_DO_RETURN_BOOLEAN
                                             : PETRI_DO_RETURN,
              slot, 0, 0);
  self->falls_through = FALSE;
}

static void
emit_body (PetriTranslator *self)
{
  if (self->kind == PETRI_TRANSLATION_PROBED)
    petri_emit (self, PETRI_DO_PROBE_ENTRY, 0, 0, 0);
  if (self->code->length > 0)
    {
      translate_blocks (self);
      return;
    }
  petri_emit (self, self->method->linker ? PETRI_DO_RUN_LINKER : PETRI_DO_RUN_NATIVE,
              self->stack_base, 0, 0);
  petri_emit_return (self, self->stack_base);
}

/* Packs the code and its tables into one block. */
static PetriTranslation *
finish (const PetriTranslator *self, guint body_start, guint frame_size)
{
  const PetriCode *code = self->code;
  guint entry_count = self->kind != PETRI_TRANSLATION_QUICK ? code->length : 0;
  gsize code_size = self->unit_count * sizeof (PetriInstruction);
  gsize sites_size = self->unit_count * sizeof (PetriSite);
  PetriTranslation *result = g_malloc (sizeof *result + code_size + sites_size
                                       + (code->handler_count + entry_count) * sizeof (guint32));

  *result = (PetriTranslation){
    .method = self->method,
    .profile = self->profile,
    .cells = self->profile != NULL ? self->profile->cells : NULL,
    .leaf = self->leaf,
    .unit_count = self->unit_count,
    .body_start = body_start,
    .local_count = (guint16) self->local_count,
    .stack_base = (guint16) self->stack_base,
    .frame_size = (guint16) frame_size,
    .has_subroutines = self->subroutines != NULL,
    .sites = (PetriSite *) (result->code + self->unit_count),
  };
  memcpy (result->code, self->units, code_size);
  memcpy (result->sites, self->sites, sites_size);

  result->handler_units = (guint32 *) (result->sites + self->unit_count);
  for (guint i = 0; i < code->handler_count; i++)
    result->handler_units[i] = self->labels[code->handlers[i].handler].unit;
  if (entry_count > 0)
    result->entry_units = result->handler_units + code->handler_count;
  for (guint bci = 0; bci < entry_count; bci++)
    result->entry_units[bci] = self->labels[bci].unit;
  return result;
}

/* A method may declare up to 65,535 locals and as deep a stack, though no code could use them all.
 * Packing its locals keeps the frame within reach of 16-bit operands. */
static void
lay_out_frame (PetriTranslator *self)
{
  self->local_count = self->code->max_locals;
  if (self->local_count > PETRI_MAX_NAMED_LOCALS)
    {
      self->local_numbers = g_new0 (guint16, self->local_count);
      self->local_count = PETRI_FIRST_WIDE_LOCAL + self->code->length / WIDE_LENGTH;
    }
  self->stack_base = self->local_count * (self->subroutines != NULL ? 2 : 1) + 1;
  self->stack = g_new0 (PetriStackOperand, self->code->max_stack + 2);
}

static gboolean
suits_compiler (const PetriTranslator *self)
{
  return self->code->length > 0 && self->subroutines == NULL
         && !(self->method->marks & PETRI_MARK_WATCHED)
         && !petri_method_is_object_constructor (self->method)
         && self->code->max_locals + self->code->max_stack <= PETRI_MAX_NAMED_LOCALS;
}

PetriTranslation *
petri_translation_new (PetriMethod *method, PetriTranslationKind kind)
{
  const PetriCode no_code = { .max_locals = method->argument_slots };
  const PetriCode *code = method->linker ? NULL : petri_method_get_code (method);
  PetriTranslator self = { .method = method, .code = code != NULL ? code : &no_code, .kind = kind };

  if (petri_is_debuggable && !method->linker)
    self.kind = PETRI_TRANSLATION_PROBED;
  self.leaf = petri_vm.library->intrinsics->find_leaf (method);
  self.labels = g_new0 (PetriLabel, self.code->length + 1);
  find_blocks (&self);
  lay_out_frame (&self);
  self.is_counted = petri_tier != NULL && suits_compiler (&self);
  if (self.kind != PETRI_TRANSLATION_QUICK && petri_tier != NULL && code != NULL)
    self.profile = petri_method_get_profile (method);

  emit_prologue (&self);
  guint body_start = self.unit_count;
  emit_body (&self);

  guint frame_size = self.stack_base + self.deepest + EXTRA_SLOTS;
  PetriTranslation *result =
      frame_size <= G_MAXUINT16 ? finish (&self, body_start, frame_size) : NULL;

  if (result != NULL && self.kind == PETRI_TRANSLATION_PROBED)
    petri_translation_arm (result);
  g_clear_pointer (&self.subroutines, petri_subroutines_free);
  g_free (self.labels);
  g_free (self.local_numbers);
  g_free (self.stack);
  g_free (self.jumps);
  g_free (self.units);
  g_free (self.sites);
  return result;
}
