/* The type checker's pass over a class and each of its methods (JVMS 4.10.1.6). */
#include "checker-private.h"

#define SCRATCH_BLOCK_SIZE 8192

gpointer
petri_scratch_allocate (PetriScratch *self, gsize size)
{
  size = (size + sizeof (gpointer)) & ~(sizeof (gpointer) - 1);
  if (size > self->room)
    {
      self->room = MAX (size, SCRATCH_BLOCK_SIZE);
      self->next = g_malloc (self->room);
      g_ptr_array_add (self->blocks, self->next);
    }
  self->room -= size;
  self->next += size;
  return memset (self->next - size, 0, size);
}

static void
clear_scratch (PetriScratch *scratch)
{
  g_ptr_array_set_size (scratch->blocks, 0);
  scratch->room = 0;
}

/* The length of the instruction at @bci, or 0 if it is illegal. It may run past the code's end. */
static gint64
measure (const PetriCode *code, guint bci)
{
  guint opcode = code->bytes[bci];
  guint start = petri_bytecode_get_switch_start (bci);
  const guint8 *operands = code->bytes + start;

  if (opcode == PETRI_OP_TABLESWITCH && start + 12 <= code->length)
    {
      gint64 count = (gint64) (gint32) petri_read_u32 (operands + 8)
                     - (gint32) petri_read_u32 (operands + 4) + 1;
      return count > 0 ? start - bci + 12 + 4 * count : 0;
    }
  if (opcode == PETRI_OP_LOOKUPSWITCH && start + 8 <= code->length)
    return start - bci + 8 + 8 * (gint64) petri_read_u32 (operands + 4);
  if (opcode == PETRI_OP_WIDE && bci + 1 < code->length)
    return petri_bytecode_get_length (code->bytes, bci);
  return opcode < PETRI_OPCODE_COUNT ? petri_opcodes[opcode].length : 0;
}

static gboolean
find_instructions (PetriChecker *self)
{
  for (self->bci = 0; self->bci < self->code->length; self->bci += self->offsets[self->bci].length)
    {
      gint64 length = measure (self->code, self->bci);
      if (length == 0 || self->bci + length > self->code->length)
        return petri_checker_fail (self, "Bad instruction");
      self->offsets[self->bci].length = length;
    }
  self->bci = 0;
  return TRUE;
}

static PetriVType
get_caught_type (PetriChecker *self, const PetriExceptionHandler *handler)
{
  return handler->class_index != 0 ? petri_checker_get_pool_type (self, handler->class_index)
                                   : self->throwable_type;
}

static gboolean
is_boundary (const PetriChecker *self, guint bci)
{
  return bci == self->code->length || self->offsets[bci].length != 0;
}

static void
check_variable_table (PetriChecker *self)
{
  PetriReader reader =
      petri_reader_open (petri_method_get_code_attribute (self->method, "LocalVariableTable"));

  for (guint count = petri_reader_u16 (&reader); count > 0; count--)
    {
      guint start = petri_reader_u16 (&reader);
      if (!is_boundary (self, start) || !is_boundary (self, start + petri_reader_u16 (&reader)))
        petri_checker_fail_format (self, "Illegal local variable table range");
      petri_reader_take (&reader, 6);
    }
}

static void
check_handler_table (PetriChecker *self)
{
  for (guint i = 0; i < self->code->handler_count; i++)
    {
      const PetriExceptionHandler *handler = &self->code->handlers[i];
      PetriVType caught = get_caught_type (self, handler);

      if (!is_boundary (self, handler->start) || !is_boundary (self, handler->end)
          || !is_boundary (self, handler->handler))
        petri_checker_fail_format (self, "Illegal exception table range");
      if (!petri_checker_is_assignable (self, caught, self->throwable_type))
        petri_checker_fail_type (self, "Catch type is not a subclass of Throwable", NULL, 0, caught,
                                 self->throwable_type);
      self->offsets[handler->start].starts_handler_range = TRUE;
    }
}

/* A handler sees only the locals, so it needs another look only when they have changed. */
void
petri_checker_check_handlers (PetriChecker *self)
{
  if (!self->have_locals_changed && !self->offsets[self->bci].starts_handler_range)
    return;

  for (guint i = 0; i < self->code->handler_count; i++)
    {
      const PetriExceptionHandler *handler = &self->code->handlers[i];
      if (handler->start == self->bci
          || (self->have_locals_changed && handler->start < self->bci && self->bci < handler->end))
        {
          PetriVType caught = get_caught_type (self, handler);
          petri_checker_flow (self, handler->handler, &caught, 1);
        }
    }
  self->have_locals_changed = FALSE;
}

static void
check_instruction (PetriChecker *self)
{
  const PetriStackMap *map = self->offsets[self->bci].map;

  if (map != NULL)
    {
      if (self->falls_through)
        petri_checker_flow (self, self->bci, self->stack, self->depth);
      petri_checker_adopt (self, map);
    }
  else if (!self->falls_through)
    petri_checker_fail (self, "Expecting a stack map frame");

  self->falls_through = TRUE;
  petri_checker_check_handlers (self);
  petri_checker_execute (self, self->code->bytes + self->bci);
  if (self->trace != NULL)
    petri_checker_trace_frame (self);
}

static void
check_method (PetriChecker *self, PetriMethod *method, const PetriCode *code,
              const char *const *traced)
{
  PetriScratch *scratch = &self->method_scratch;

  clear_scratch (scratch);
  self->method = method;
  self->code = code;
  self->offsets = petri_scratch_allocate (scratch, code->length * sizeof (PetriOffset));
  self->locals = petri_scratch_allocate (scratch, code->max_locals * sizeof (PetriVType));
  self->stack = petri_scratch_allocate (scratch, code->max_stack * sizeof (PetriVType));
  self->locals_used = self->depth = 0;
  self->falls_through = TRUE;
  if (!find_instructions (self))
    return;

  check_handler_table (self);
  check_variable_table (self);
  petri_checker_adopt (self, petri_checker_read_stack_maps (self));
  petri_checker_begin_trace (self, traced);
  for (guint bci = 0; bci < code->length && !self->has_failed; bci += self->offsets[bci].length)
    {
      self->bci = bci;
      check_instruction (self);
    }
  if (self->falls_through)
    petri_checker_fail (self, "Control flow falls through code end");
  petri_checker_end_trace (self);
}

PetriVerdict
petri_check_types (PetriThread *thread, PetriClass *klass, const char *const *traced)
{
  g_autoptr (GPtrArray) class_blocks = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) method_blocks = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autoptr (GHashTable) names_by_text = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) signatures = g_hash_table_new (NULL, NULL);
  g_autofree PetriVType *pool_types = g_new0 (PetriVType, petri_pool_get_count (klass));
  PetriChecker self = {
    .thread = thread,
    .klass = klass,
    .class_scratch = { class_blocks },
    .method_scratch = { method_blocks },
    .names = names,
    .names_by_text = names_by_text,
    .signatures = signatures,
    .pool_types = pool_types,
  };

  self.this_type = petri_checker_name_type (&self, klass->name);
  self.object_type = petri_checker_name_type (&self, "java/lang/Object");
  self.throwable_type = petri_checker_name_type (&self, "java/lang/Throwable");

  /* A class that is redefined meanwhile has been verified, and its methods no longer fit its pool.
   */
  for (guint i = 0; i < klass->method_count && !self.has_failed && klass->version == NULL; i++)
    {
      const PetriCode *code = petri_method_get_code (&klass->methods[i]);
      if (code != NULL)
        check_method (&self, &klass->methods[i], code, traced);
    }
  return self.verdict;
}
