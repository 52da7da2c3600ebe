/* Addresses, loads, stores, atomic operations and fences. */
#include "x86-64/emitter.h"

PetriRegister
petri_emit_direct_reference (PetriEmitter *self, PetriRegister reference)
{
  const PetriRef *table = petri_heap.barriers.handle_table;

  if (table == NULL)
    return reference;
  petri_emit_move (self->assembler, SCRATCH64, x86_immediate ((gint64) table));
  EMIT (MOV, SCRATCH32, x86_indexed (PETRI_SCRATCH, reference, 2, 0, sizeof (PetriRef)));
  return PETRI_SCRATCH;
}

PetriX86Operand
petri_emit_address (PetriEmitter *self)
{
  const PetriLirInstruction *instruction = self->instruction;
  const PetriUse *base = &instruction->uses[PETRI_USE_BASE];
  PetriRegister index = instruction->uses[PETRI_USE_INDEX].number;
  PetriMemoryAccess access = instruction->access;
  guint size = petri_type_get_size (access.type);

  if (base->variable == NULL || base->variable->type != PETRI_TYPE_REFERENCE)
    return x86_indexed (petri_emit_use (self, base).base, index, access.scale, access.offset, size);

  /* An address can scale one register: the reference, unless the index needs it. */
  PetriRegister object = petri_emit_direct_reference (self, base->number);
  if (index == PETRI_NO_REGISTER || access.scale == 0)
    return x86_indexed (index, object, PETRI_REF_SHIFT, access.offset, size);
  EMIT (LEA, SCRATCH64, petri_object_memory (object, 0, 8));
  return x86_indexed (PETRI_SCRATCH, index, access.scale, access.offset, size);
}

PetriX86Operand
petri_emit_checked_address (PetriEmitter *self)
{
  PetriX86Operand address = petri_emit_address (self);

  if (self->instruction->null_check != NULL)
    petri_emit_trap_site (self, PETRI_SITE_FAULT, self->instruction->null_check->trap);
  return address;
}

static void
emit_load (PetriEmitter *self)
{
  const PetriNode *node = self->instruction->node;
  PetriX86Operand result = petri_emitter_get_result (self);

  petri_emit_extension (self->assembler, result, petri_emit_checked_address (self),
                        self->instruction->access.type);
  if (node->op == PETRI_IR_CLASS_ID)
    EMIT (SHR, result, x86_immediate (PETRI_HEADER_CLASS_SHIFT - 32));
}

static void
emit_store (PetriEmitter *self)
{
  PetriX86Operand value = petri_emit_operand (self, PETRI_USE_FIRST);

  petri_emit_move (self->assembler, petri_emit_checked_address (self), value);
}

static void
emit_barrier (PetriEmitter *self)
{
  const PetriNode *node = self->instruction->node;
  PetriBarrierValues values = { x86_immediate (0), petri_emit_operand (self, PETRI_USE_FIRST) };

  if (node->type != PETRI_TYPE_VOID)
    {
      petri_emit_move (self->assembler, petri_emitter_get_result (self), values.value);
      values = (PetriBarrierValues){ values.old_value, petri_emitter_get_result (self), TRUE };
    }
  else if (node->input_count == 4)
    values.old_value = petri_emit_operand (self, PETRI_USE_SECOND);
  else
    values = (PetriBarrierValues){ x86_r32 (RAX), values.value, .fetches_old_value = TRUE };

  g_autofree char *name =
      self->options->notes != NULL
          ? g_strconcat ("barrier ", petri_barrier_point_names[node->access.point], NULL)
          : NULL;
  petri_emit_barrier (self, petri_barriers_find (&petri_heap.barriers, node->access.point), name,
                      values);
}

static void
emit_compare_and_swap (PetriEmitter *self)
{
  const PetriNode *node = self->instruction->node;
  PetriX86Operand expected = petri_emit_operand (self, PETRI_USE_FIRST);
  PetriX86Operand value = petri_emit_operand (self, PETRI_USE_SECOND);
  PetriX86Operand outcome = x86_register (RAX, expected.size);

  EMIT (MOV, outcome, expected);
  PetriX86Operand address = petri_emit_address (self);
  petri_assembler_lock (self->assembler);
  EMIT (CMPXCHG, address, x86_resize (value, address.size));
  if (node->op == PETRI_IR_COMPARE_AND_SET)
    EMIT (SETZ, x86_register (RAX, 1));
  petri_emit_extension (self->assembler, petri_emitter_get_result (self), outcome,
                        node->op == PETRI_IR_COMPARE_AND_SET ? PETRI_TYPE_BOOLEAN
                                                             : node->access.type);
}

static void
emit_exchange (PetriEmitter *self)
{
  PetriX86Operand value = petri_emit_operand (self, PETRI_USE_FIRST);
  PetriX86Operand outcome = x86_register (RAX, value.size);

  EMIT (MOV, outcome, value);
  PetriX86Operand address = petri_emit_address (self);
  if (self->instruction->node->op == PETRI_IR_EXCHANGE)
    EMIT (XCHG, address, outcome);
  else
    {
      petri_assembler_lock (self->assembler);
      EMIT (XADD, address, outcome);
    }
  petri_emit_move (self->assembler, petri_emitter_get_result (self), outcome);
}

/* A locked instruction orders as mfence does, and is faster. Below the stack pointer, nothing
 * else is waiting for its word. */
static void
emit_fence (PetriEmitter *self)
{
  petri_emit_note (self, "full fence");
  petri_assembler_lock (self->assembler);
  EMIT (ADD, x86_memory (RSP, -64, 4), x86_immediate (0));
}

static void
emit_spin_wait (PetriEmitter *self)
{
  petri_assembler_emit (self->assembler, ZYDIS_MNEMONIC_PAUSE, NULL, 0);
}

static void
emit_thread_address (PetriEmitter *self)
{
  EMIT (LEA, petri_emitter_get_result (self),
        x86_memory (PETRI_THREAD_REGISTER, self->instruction->node->index, 8));
}

static void
emit_object_address (PetriEmitter *self)
{
  PetriRegister object = self->instruction->uses[PETRI_USE_FIRST].number;

  EMIT (LEA, petri_emitter_get_result (self),
        petri_object_memory (petri_emit_direct_reference (self, object), 0, 8));
}

/* SSE instructions are slow while the upper halves of the registers hold anything. */
static void
emit_end_of_vectors (PetriEmitter *self)
{
  petri_assembler_emit (self->assembler, ZYDIS_MNEMONIC_VZEROUPPER, NULL, 0);
}

static void
emit_nothing (PetriEmitter *self)
{
}

const PetriEmitFunc petri_memory_emitters[PETRI_IR_OP_COUNT] = {
  [PETRI_IR_CLASS_ID] = emit_load,
  [PETRI_IR_ARRAY_LENGTH] = emit_load,
  [PETRI_IR_LOAD] = emit_load,
  [PETRI_IR_STORE] = emit_store,
  [PETRI_IR_COMPARE_AND_SET] = emit_compare_and_swap,
  [PETRI_IR_COMPARE_AND_EXCHANGE] = emit_compare_and_swap,
  [PETRI_IR_FETCH_AND_ADD] = emit_exchange,
  [PETRI_IR_EXCHANGE] = emit_exchange,
  [PETRI_IR_FENCE] = emit_fence,
  [PETRI_IR_SPIN_WAIT] = emit_spin_wait,
  [PETRI_IR_BARRIER] = emit_barrier,
  [PETRI_IR_ADDRESS] = emit_object_address,
  [PETRI_IR_THREAD_ADDRESS] = emit_thread_address,
  [PETRI_IR_END_VECTORS] = emit_end_of_vectors,
  [PETRI_IR_KEEP_ALIVE] = emit_nothing,
};
