/* Turns a collector's statement of a barrier into code. Whatever the statement, the scratch
 * register is the only one that it changes. */
#include "x86-64/emitter.h"

#include <petri/heap.h>

typedef struct
{
  const PetriBarrier *statement;
  PetriBarrierValues values;
  PetriLabel done;
  gboolean is_cold; /* what is being emitted is out of line */
} Barrier;

static PetriX86Operand
get_word (guint number)
{
  return x86_memory (PETRI_THREAD_REGISTER,
                     (gint64) (offsetof (PetriThread, mutator.words) + number * sizeof (guintptr)),
                     8);
}

/* For any operand but the slot. */
static PetriX86Operand
get_reference (PetriEmitter *self, const Barrier *barrier, PetriOperand operand)
{
  if (operand == PETRI_OPERAND_OBJECT)
    return x86_r32 (self->instruction->uses[PETRI_USE_BASE].number);
  return operand == PETRI_OPERAND_VALUE ? barrier->values.value : barrier->values.old_value;
}

static void
shift_scratch (PetriEmitter *self, gint right)
{
  if (right != 0)
    X86_EMIT (self->assembler, right > 0 ? ZYDIS_MNEMONIC_SHR : ZYDIS_MNEMONIC_SHL, SCRATCH64,
              x86_immediate (ABS (right)));
}

/* Counting in words for a field, or in slots for an element, makes this one short instruction. */
static void
load_slot_address (PetriEmitter *self, guint shift)
{
  const PetriLirInstruction *instruction = self->instruction;
  PetriRegister index = instruction->uses[PETRI_USE_INDEX].number;
  gint32 offset = instruction->access.offset;
  guint unit = index == PETRI_NO_REGISTER ? PETRI_REF_SHIFT : instruction->access.scale;

  if (shift < unit)
    {
      EMIT (LEA, SCRATCH64, x86_resize (petri_emit_address (self), 8));
      return shift_scratch (self, (gint) shift);
    }

  PetriRegister object =
      petri_emit_direct_reference (self, instruction->uses[PETRI_USE_BASE].number);
  EMIT (LEA, SCRATCH64,
        index == PETRI_NO_REGISTER
            ? x86_memory (object, offset >> unit, 8)
            : x86_indexed (index, object, PETRI_REF_SHIFT - unit, offset >> unit, 8));
  shift_scratch (self, (gint) (shift - unit));
}

/* Puts the operand's address, shifted right by @shift, in the scratch register. */
static void
load_address (PetriEmitter *self, const Barrier *barrier, PetriOperand operand, guint shift)
{
  if (operand == PETRI_OPERAND_SLOT)
    return load_slot_address (self, shift);

  PetriX86Operand reference = get_reference (self, barrier, operand);
  if (reference.kind == PETRI_X86_REGISTER)
    reference = x86_r32 (petri_emit_direct_reference (self, reference.base));
  petri_emit_move (self->assembler, SCRATCH32, reference);
  shift_scratch (self, (gint) shift - PETRI_REF_SHIFT);
}

static PetriX86Operand
get_number (PetriEmitter *self, guint64 value)
{
  return x86_fits_immediate ((gint64) value) ? x86_immediate ((gint64) value)
                                             : petri_emit_literal (self, (gint64) value, 8);
}

static PetriX86Operand
find_table_entry (PetriEmitter *self, const Barrier *barrier, const PetriSideTable *table,
                  PetriOperand operand)
{
  gint64 base = (gint64) table->base;

  load_address (self, barrier, operand, table->shift);
  if (base != 0 && x86_fits_immediate (base))
    return x86_memory (PETRI_SCRATCH, base, 1);
  EMIT (ADD, SCRATCH64, base != 0 ? get_number (self, base) : get_word (table->word));
  return x86_memory (PETRI_SCRATCH, 0, 1);
}

/* Puts the number of the operand's bit in the scratch register, counting from address zero. One
 * instruction can then reach that bit with no second register. */
static void
find_table_bit (PetriEmitter *self, const Barrier *barrier, const PetriSideTable *table,
                PetriOperand operand)
{
  load_address (self, barrier, operand, table->shift);
  if (table->base != NULL)
    {
      EMIT (ADD, SCRATCH64, get_number (self, (guint64) table->base * 8));
      return;
    }
  EMIT (ROR, SCRATCH64, x86_immediate (3));
  EMIT (ADD, SCRATCH64, get_word (table->word));
  EMIT (ROL, SCRATCH64, x86_immediate (3));
}

/* The register that holds an operand's address divided by eight, if one does. */
static PetriX86Operand
find_direct_reference (PetriEmitter *self, const Barrier *barrier, PetriOperand operand)
{
  if (operand == PETRI_OPERAND_SLOT || petri_heap.barriers.handle_table != NULL)
    return (PetriX86Operand){ PETRI_X86_NONE };
  return get_reference (self, barrier, operand);
}

static PetriConditionCode
test_crossing (PetriEmitter *self, const Barrier *barrier, const PetriFilter *filter)
{
  gboolean swaps = filter->other == PETRI_OPERAND_SLOT;
  PetriOperand first = swaps ? filter->other : filter->operand;
  PetriOperand second = swaps ? filter->operand : filter->other;
  PetriX86Operand reference = find_direct_reference (self, barrier, second);

  if (reference.kind == PETRI_X86_REGISTER && filter->shift > PETRI_REF_SHIFT)
    {
      load_address (self, barrier, first, PETRI_REF_SHIFT);
      EMIT (XOR, SCRATCH32, reference);
      shift_scratch (self, filter->shift - PETRI_REF_SHIFT);
    }
  else
    {
      PetriX86Operand aside = x86_memory (RSP, -8, 8);

      load_address (self, barrier, first, filter->shift);
      EMIT (MOV, aside, SCRATCH64);
      load_address (self, barrier, second, filter->shift);
      EMIT (CMP, SCRATCH64, aside);
    }
  return PETRI_CC_NOT_EQUAL;
}

static PetriConditionCode
test_bound (PetriEmitter *self, const Barrier *barrier, const PetriFilter *filter)
{
  PetriX86Operand reference = find_direct_reference (self, barrier, filter->operand);

  if (reference.kind == PETRI_X86_REGISTER && filter->value < PETRI_HEAP_ADDRESS_LIMIT
      && filter->value % PETRI_OBJECT_ALIGNMENT == 0)
    EMIT (CMP, reference, x86_immediate ((gint32) (filter->value >> PETRI_REF_SHIFT)));
  else
    {
      load_address (self, barrier, filter->operand, 0);
      EMIT (CMP, SCRATCH64, get_number (self, filter->value));
    }
  return filter->kind == PETRI_FILTER_BELOW ? PETRI_CC_BELOW : PETRI_CC_ABOVE_OR_EQUAL;
}

/* Returns the condition under which the barrier goes on. */
static PetriConditionCode
test_filter (PetriEmitter *self, const Barrier *barrier, const PetriFilter *filter)
{
  PetriX86Operand reference = get_reference (self, barrier, filter->operand);

  switch (filter->kind)
    {
    case PETRI_FILTER_NOT_NULL:
      EMIT (TEST, reference, reference);
      return PETRI_CC_NOT_EQUAL;
    case PETRI_FILTER_WORD_SET:
      EMIT (CMP, get_word (filter->word), x86_immediate (0));
      return PETRI_CC_NOT_EQUAL;
    case PETRI_FILTER_HEADER_EQUALS:
      load_address (self, barrier, filter->operand, 0);
      EMIT (MOV, SCRATCH64, x86_memory (PETRI_SCRATCH, 0, 8));
      EMIT (AND, SCRATCH64, get_number (self, filter->mask));
      if (filter->value != 0)
        EMIT (CMP, SCRATCH64, get_number (self, filter->value));
      return PETRI_CC_EQUAL;
    case PETRI_FILTER_CROSSES:
      return test_crossing (self, barrier, filter);
    case PETRI_FILTER_TABLE_EQUALS:
    case PETRI_FILTER_TABLE_DIFFERS:
      EMIT (CMP, find_table_entry (self, barrier, &filter->table, filter->operand),
            x86_immediate ((gint8) filter->value));
      return filter->kind == PETRI_FILTER_TABLE_EQUALS ? PETRI_CC_EQUAL : PETRI_CC_NOT_EQUAL;
    case PETRI_FILTER_BIT_EQUALS:
      find_table_bit (self, barrier, &filter->table, filter->operand);
      EMIT (BT, x86_absolute (NULL, 8), SCRATCH64);
      return filter->value != 0 ? PETRI_CC_BELOW : PETRI_CC_ABOVE_OR_EQUAL;
    default:
      return test_bound (self, barrier, filter);
    }
}

#define ACCESS_FIELD(field, size) x86_memory (RSP, offsetof (PetriAccess, field), size)

static void
call_function (PetriEmitter *self, const Barrier *barrier)
{
  G_STATIC_ASSERT (sizeof (PetriAccess) % 16 == 0);

  EMIT (SUB, x86_r64 (RSP), x86_immediate (sizeof (PetriAccess)));
  petri_note_depth (self->assembler, self->lir->frame_size + sizeof (PetriAccess));
  load_address (self, barrier, PETRI_OPERAND_OBJECT, 0);
  EMIT (MOV, ACCESS_FIELD (object, 8), SCRATCH64);
  load_address (self, barrier, PETRI_OPERAND_SLOT, 0);
  EMIT (MOV, ACCESS_FIELD (slot, 8), SCRATCH64);
  EMIT (MOV, ACCESS_FIELD (old_value, 4), barrier->values.old_value);
  EMIT (MOV, ACCESS_FIELD (value, 4), barrier->values.value);
  EMIT (MOV, SCRATCH64, x86_immediate ((gint64) barrier->statement->function));
  petri_assembler_call (self->assembler, petri_stubs.barrier);
  if (barrier->values.is_load)
    EMIT (MOV, barrier->values.value, ACCESS_FIELD (value, 4));
  EMIT (ADD, x86_r64 (RSP), x86_immediate (sizeof (PetriAccess)));
  petri_note_depth (self->assembler, self->lir->frame_size);
}

/* Goes on if @condition holds, and moves what follows out of line. */
static void
go_cold (PetriEmitter *self, Barrier *barrier, PetriConditionCode condition)
{
  PetriLabel rest = petri_assembler_new_label (self->assembler);

  petri_assembler_branch (self->assembler, condition, rest);
  petri_emit_cold_start (self, rest);
  barrier->is_cold = TRUE;
}

static void
fetch_old_value (PetriEmitter *self, Barrier *barrier)
{
  if (barrier->values.fetches_old_value)
    EMIT (MOV, barrier->values.old_value, petri_emit_address (self));
  barrier->values.fetches_old_value = FALSE;
}

/* The buffer's cursor is in the scratch register. */
static void
push (PetriEmitter *self, const Barrier *barrier)
{
  const PetriBarrier *statement = barrier->statement;

  EMIT (MOV, x86_memory (PETRI_SCRATCH, 0, sizeof (PetriRef)),
        statement->operand == PETRI_OPERAND_OLD_VALUE ? barrier->values.old_value
                                                      : barrier->values.value);
  EMIT (ADD, get_word (statement->word), x86_immediate (sizeof (PetriRef)));
}

static void
log_slot (PetriEmitter *self, const Barrier *barrier)
{
  const PetriBarrier *statement = barrier->statement;
  PetriX86Operand aside = x86_memory (RSP, -8, 8);

  load_slot_address (self, 0);
  EMIT (MOV, aside, x86_r64 (RAX));
  EMIT (MOV, x86_r64 (RAX), get_word (statement->word));
  EMIT (MOV, x86_memory (RAX, offsetof (PetriLoggedSlot, slot), 8), SCRATCH64);
  EMIT (MOV, SCRATCH32, x86_memory (PETRI_SCRATCH, 0, sizeof (PetriRef)));
  EMIT (MOV, x86_memory (RAX, offsetof (PetriLoggedSlot, old_value), sizeof (PetriRef)), SCRATCH32);
  EMIT (MOV, x86_r64 (RAX), aside);

  find_table_bit (self, barrier, &statement->table, PETRI_OPERAND_SLOT);
  petri_assembler_lock (self->assembler);
  EMIT (BTS, x86_absolute (NULL, 8), SCRATCH64);
  petri_assembler_branch (self->assembler, PETRI_CC_BELOW, barrier->done);
  EMIT (ADD, get_word (statement->word), x86_immediate (sizeof (PetriLoggedSlot)));
}

static void
append_or_call (PetriEmitter *self, const Barrier *barrier)
{
  const PetriBarrier *statement = barrier->statement;
  PetriLabel full = petri_assembler_new_label (self->assembler);

  EMIT (MOV, SCRATCH64, get_word (statement->word));
  EMIT (CMP, SCRATCH64, get_word (statement->word + 1));
  petri_assembler_branch (self->assembler, PETRI_CC_EQUAL, full);
  (statement->action == PETRI_ACTION_PUSH ? push : log_slot) (self, barrier);
  petri_assembler_branch (self->assembler, PETRI_CC_ALWAYS, barrier->done);
  petri_assembler_bind (self->assembler, full);
  call_function (self, barrier);
}

/* 1 or 0 if the filter's answer is known already, and otherwise -1. */
static gint
foresee (PetriEmitter *self, const Barrier *barrier, const PetriFilter *filter)
{
  gboolean is_null = get_reference (self, barrier, filter->operand).kind == PETRI_X86_IMMEDIATE;

  if (filter->operand == PETRI_OPERAND_SLOT || filter->operand == PETRI_OPERAND_OBJECT)
    return filter->kind == PETRI_FILTER_NOT_NULL ? 1 : -1;
  if (is_null && filter->kind == PETRI_FILTER_NOT_NULL)
    return 0;
  if (is_null && (filter->kind == PETRI_FILTER_BELOW || filter->kind == PETRI_FILTER_AT_OR_ABOVE))
    return (filter->value > 0) == (filter->kind == PETRI_FILTER_BELOW);
  return -1;
}

void
petri_emit_barrier (PetriEmitter *self, const PetriBarrier *statement, const char *name,
                    PetriBarrierValues values)
{
  Barrier barrier = { statement, values };
  const PetriFilter *filter;

  for (filter = statement->filters; filter->kind != PETRI_FILTER_END; filter++)
    if (foresee (self, &barrier, filter) == 0)
      return;

  barrier.done = petri_assembler_new_label (self->assembler);
  petri_emit_note (self, name);
  for (filter = statement->filters; filter->kind != PETRI_FILTER_END; filter++)
    {
      if (foresee (self, &barrier, filter) == 1)
        continue;

      if (filter->kind != PETRI_FILTER_WORD_SET
          && (filter->operand == PETRI_OPERAND_OLD_VALUE
              || filter->other == PETRI_OPERAND_OLD_VALUE))
        fetch_old_value (self, &barrier);

      /* A thread's flag is mostly clear, and a long action is mostly filtered out. */
      PetriConditionCode passes = test_filter (self, &barrier, filter);
      if (!barrier.is_cold
          && (filter->kind == PETRI_FILTER_WORD_SET
              || (filter[1].kind == PETRI_FILTER_END
                  && statement->action != PETRI_ACTION_SET_TABLE)))
        {
          go_cold (self, &barrier, passes);
          petri_emit_note (self, name);
        }
      else
        petri_assembler_branch (self->assembler, x86_negate (passes), barrier.done);
    }

  if (statement->action != PETRI_ACTION_SET_TABLE || statement->operand == PETRI_OPERAND_OLD_VALUE)
    fetch_old_value (self, &barrier);
  if (statement->action == PETRI_ACTION_SET_TABLE)
    EMIT (MOV, find_table_entry (self, &barrier, &statement->table, statement->operand),
          x86_immediate ((gint8) statement->value));
  else if (statement->action == PETRI_ACTION_CALL)
    call_function (self, &barrier);
  else
    append_or_call (self, &barrier);

  if (barrier.is_cold)
    petri_emit_cold_end (self, barrier.done);
  petri_assembler_bind (self->assembler, barrier.done);
}
