/* Thin locks, as petri/monitor.h describes them. Code in line only takes and leaves the kept locks
 * of runtime/kept-locks.h; the stubs do the rest. RDX holds the depth of the lock stack. */
#include "ir/edit.h"
#include "x86-64/emitter.h"

/* Below an empty stack lies its depth, which is no locked object: 0 is null. */
G_STATIC_ASSERT (offsetof (PetriThread, locks) == offsetof (PetriThread, lock_count) + 4);

static PetriX86Operand
get_lock_entry (gint index)
{
  return x86_indexed (PETRI_THREAD_REGISTER, RDX, 2,
                      (gint64) offsetof (PetriThread, locks) + index * (gint64) sizeof (PetriRef),
                      sizeof (PetriRef));
}

static void
require_room (PetriAssembler *assembler, PetriLabel otherwise)
{
  X86 (assembler, MOV, x86_r32 (RDX), PETRI_THREAD_FIELD (lock_count));
  X86 (assembler, CMP, x86_r32 (RDX), x86_immediate (PETRI_LOCK_STACK_SIZE));
  petri_assembler_branch (assembler, PETRI_CC_ABOVE_OR_EQUAL, otherwise);
}

/* Goes on if the top entry is the only hold on @object, and to @repeated if it is one of several.
 */
static void
require_last_hold (PetriAssembler *assembler, PetriX86Operand object, PetriLabel repeated,
                   PetriLabel otherwise)
{
  PetriLabel last = petri_assembler_new_label (assembler);

  X86 (assembler, MOV, x86_r32 (RDX), PETRI_THREAD_FIELD (lock_count));
  X86 (assembler, CMP, object, get_lock_entry (-1));
  petri_assembler_branch (assembler, PETRI_CC_NOT_EQUAL, otherwise);

  /* Only a handle can be 1, and so be mistaken for the depth of a stack with one entry. */
  if (petri_heap.barriers.handle_table != NULL)
    {
      X86 (assembler, CMP, x86_r32 (RDX), x86_immediate (1));
      petri_assembler_branch (assembler, PETRI_CC_EQUAL, last);
    }
  X86 (assembler, CMP, object, get_lock_entry (-2));
  petri_assembler_branch (assembler, PETRI_CC_EQUAL, repeated);
  petri_assembler_bind (assembler, last);
}

/* In the stubs, the object is in the scratch register, and at the top of the lock stack or just
 * above. Changes its lock bits and the stack's depth, and returns. Otherwise goes on, with the
 * register intact. */
static void
swap_lock_bits (PetriAssembler *assembler, gboolean locks, PetriLabel swapped)
{
  const PetriRef *table = petri_heap.barriers.handle_table;
  PetriX86Operand header = petri_object_memory (PETRI_SCRATCH, 0, 4);
  PetriLabel failed = petri_assembler_new_label (assembler);
  gint change = locks ? 1 : -1;

  G_STATIC_ASSERT (PETRI_HEADER_THIN_LOCKED == PETRI_HEADER_UNLOCKED + 1);
  if (table != NULL)
    {
      petri_emit_move (assembler, x86_r64 (RAX), x86_immediate ((gint64) table));
      X86 (assembler, MOV, SCRATCH32, x86_indexed (RAX, PETRI_SCRATCH, 2, 0, sizeof (PetriRef)));
    }
  X86 (assembler, MOV, x86_r32 (RAX), header);
  X86 (assembler, TEST, x86_register (RAX, 1),
       x86_immediate (locks ? PETRI_HEADER_LOCK_MASK : PETRI_HEADER_INFLATED));
  petri_assembler_branch (assembler, PETRI_CC_NOT_EQUAL, failed);
  X86 (assembler, LEA, x86_r32 (RDX), x86_memory (RAX, change, 8));
  petri_assembler_lock (assembler);
  X86 (assembler, CMPXCHG, header, x86_r32 (RDX));
  petri_assembler_branch (assembler, PETRI_CC_NOT_EQUAL, failed);

  petri_assembler_bind (assembler, swapped);
  X86 (assembler, ADD, PETRI_THREAD_FIELD (lock_count), x86_immediate (change));
  petri_assembler_emit (assembler, ZYDIS_MNEMONIC_RET, NULL, 0);

  petri_assembler_bind (assembler, failed);
  X86 (assembler, MOV, x86_r32 (RDX), PETRI_THREAD_FIELD (lock_count));
  X86 (assembler, MOV, SCRATCH32, get_lock_entry (locks ? 0 : -1));
}

void
petri_emit_thin_lock (PetriAssembler *assembler)
{
  PetriLabel repeated = petri_assembler_new_label (assembler);
  PetriLabel otherwise = petri_assembler_new_label (assembler);

  require_room (assembler, otherwise);
  X86 (assembler, MOV, get_lock_entry (0), SCRATCH32);
  X86 (assembler, CMP, SCRATCH32, get_lock_entry (-1));
  petri_assembler_branch (assembler, PETRI_CC_EQUAL, repeated);
  swap_lock_bits (assembler, TRUE, repeated);
  petri_assembler_bind (assembler, otherwise);
}

void
petri_emit_thin_unlock (PetriAssembler *assembler)
{
  PetriLabel repeated = petri_assembler_new_label (assembler);
  PetriLabel otherwise = petri_assembler_new_label (assembler);

  require_last_hold (assembler, SCRATCH32, repeated, otherwise);
  swap_lock_bits (assembler, FALSE, repeated);
  petri_assembler_bind (assembler, otherwise);
}

/* In line. */

/* Where @object would be kept. It leaves the activation in the scratch register. */
static PetriX86Operand
find_kept_entry (PetriEmitter *self, PetriX86Operand object)
{
  EMIT (MOV, SCRATCH64, PETRI_ACTIVATION);
  EMIT (MOV, x86_r32 (RAX), object);
  EMIT (AND, x86_r32 (RAX), x86_immediate (2L * (PETRI_KEPT_LOCK_COUNT - 1)));
  return x86_indexed (PETRI_SCRATCH, RAX, 1, offsetof (PetriCompiledActivation, kept_locks.objects),
                      sizeof (PetriRef));
}

static void
call_stub (PetriEmitter *self, PetriX86Operand object, gconstpointer stub)
{
  EMIT (MOV, SCRATCH32, object);
  petri_assembler_call (self->assembler, stub);
  if (self->instruction->state != NULL)
    petri_emit_site (self, PETRI_SITE_RUNTIME);
}

static void
call_stub_if_slow (PetriEmitter *self, PetriX86Operand object, gconstpointer stub, PetriLabel slow)
{
  PetriLabel done = petri_assembler_mark (self->assembler);

  petri_emit_cold_start (self, slow);
  call_stub (self, object, stub);
  petri_emit_cold_end (self, done);
}

static void
emit_lock (PetriEmitter *self)
{
  PetriX86Operand object = petri_emit_operand (self, PETRI_USE_FIRST);

  if (!petri_graph_may (self->lir->graph, PETRI_OPTIMISE_LAZY_UNLOCKING))
    return call_stub (self, object, petri_stubs.lock);

  PetriLabel slow = petri_assembler_new_label (self->assembler);
  PetriX86Operand entry = find_kept_entry (self, object);
  EMIT (CMP, object, entry);
  petri_assembler_branch (self->assembler, PETRI_CC_NOT_EQUAL, slow);
  require_room (self->assembler, slow);
  EMIT (MOV, entry, x86_immediate (PETRI_NULL));
  EMIT (MOV, get_lock_entry (0), object);
  EMIT (ADD, x86_r32 (RDX), x86_immediate (1));
  EMIT (MOV, PETRI_THREAD_FIELD (lock_count), x86_r32 (RDX));
  call_stub_if_slow (self, object, petri_stubs.lock, slow);
}

static void
require_unshared (PetriEmitter *self, PetriX86Operand object, PetriLabel otherwise)
{
  PetriRegister direct = petri_emit_direct_reference (self, object.base);

  EMIT (TEST, petri_object_memory (direct, 0, 1), x86_immediate (PETRI_HEADER_INFLATED));
  petri_assembler_branch (self->assembler, PETRI_CC_NOT_EQUAL, otherwise);
  EMIT (MOV, x86_r32 (RAX), petri_object_memory (direct, 4, 4));
  EMIT (SHR, x86_r32 (RAX), x86_immediate (PETRI_HEADER_CLASS_SHIFT - 32));
  EMIT (AND, x86_r32 (RAX), x86_immediate (PETRI_SHARED_CLASS_COUNT - 1));
  EMIT (CMP, x86_memory (RAX, (gint64) petri_shared_classes, 1), x86_immediate (FALSE));
  petri_assembler_branch (self->assembler, PETRI_CC_NOT_EQUAL, otherwise);
}

/* A lock that was kept in the same entry takes the object's place on the stack, and is released. */
static void
emit_unlock (PetriEmitter *self)
{
  PetriX86Operand object = petri_emit_operand (self, PETRI_USE_FIRST);

  if (!petri_graph_may (self->lir->graph, PETRI_OPTIMISE_LAZY_UNLOCKING))
    return call_stub (self, object, petri_stubs.unlock);

  PetriLabel slow = petri_assembler_new_label (self->assembler);
  PetriLabel displaced = petri_assembler_new_label (self->assembler);
  PetriLabel pop = petri_assembler_new_label (self->assembler);
  require_last_hold (self->assembler, object, pop, slow);
  require_unshared (self, object, slow);

  PetriX86Operand entry = find_kept_entry (self, object);
  EMIT (CMP, entry, x86_immediate (PETRI_NULL));
  petri_assembler_branch (self->assembler, PETRI_CC_NOT_EQUAL, displaced);
  EMIT (MOV, entry, object);
  EMIT (MOV, x86_memory (PETRI_SCRATCH, offsetof (PetriCompiledActivation, kept_locks.has_any), 4),
        x86_immediate (TRUE));
  petri_assembler_bind (self->assembler, pop);
  EMIT (SUB, x86_r32 (RDX), x86_immediate (1));
  EMIT (MOV, PETRI_THREAD_FIELD (lock_count), x86_r32 (RDX));
  PetriLabel done = petri_assembler_mark (self->assembler);
  call_stub_if_slow (self, object, petri_stubs.unlock, slow);

  petri_emit_cold_start (self, displaced);
  EMIT (LEA, SCRATCH64, x86_resize (entry, 8));
  EMIT (MOV, x86_r32 (RAX), x86_memory (PETRI_SCRATCH, 0, sizeof (PetriRef)));
  EMIT (MOV, x86_memory (PETRI_SCRATCH, 0, sizeof (PetriRef)), object);
  EMIT (MOV, get_lock_entry (-1), x86_r32 (RAX));
  call_stub (self, x86_r32 (RAX), petri_stubs.unlock);
  petri_emit_cold_end (self, done);
}

const PetriEmitFunc petri_lock_emitters[PETRI_IR_OP_COUNT] = {
  [PETRI_IR_LOCK] = emit_lock,
  [PETRI_IR_UNLOCK] = emit_unlock,
};
