/* Generates the stubs. */
#include "x86-64/stubs.h"
#include "runtime/callouts.h"
#include "runtime/dispatch.h"
#include "runtime/segments.h"
#include "runtime/symbols.h"
#include "x86-64/frames.h"
#include "x86-64/operands.h"

#include <petri/monitor.h>
#include <petri/vm.h>

#define EMIT(mnemonic, ...) X86 (assembler, mnemonic, __VA_ARGS__)

PetriStubs petri_stubs;
PetriX86Stubs petri_x86_stubs;

static GHashTable *names; /* by address */

static void
emit_return (PetriAssembler *assembler)
{
  petri_assembler_emit (assembler, ZYDIS_MNEMONIC_RET, NULL, 0);
}

/* @depth is that of the return address afterwards. */
static void
emit_push (PetriAssembler *assembler, PetriX86Operand operand, guint depth)
{
  EMIT (PUSH, operand);
  petri_note_depth (assembler, depth);
}

static void
emit_pop (PetriAssembler *assembler, PetriRegister number, guint depth)
{
  EMIT (POP, x86_r64 (number));
  petri_note_depth (assembler, depth);
}

static PetriX86Operand
get_value (PetriRegister array, guint index)
{
  return x86_memory (array, (gint64) (index * sizeof (PetriValue)), sizeof (PetriValue));
}

static void
transfer_registers (PetriAssembler *assembler, PetriRegister array, PetriRegisterSet registers,
                    gboolean saves)
{
  while (registers != 0)
    {
      PetriRegister number = petri_registers_take (&registers);
      PetriX86Operand memory = get_value (array, number);

      X86_EMIT (assembler, number >= XMM0 ? ZYDIS_MNEMONIC_MOVSD : ZYDIS_MNEMONIC_MOV,
                saves ? memory : x86_r64 (number), saves ? x86_r64 (number) : memory);
    }
}

static void
emit_enter (PetriAssembler *assembler, gconstpointer unused)
{
  static const PetriRegister kept[] = { RBP, RBX, R12, R13, R14, R15 };
  const guint kept_size = G_N_ELEMENTS (kept) * PETRI_SLOT_SIZE;
  PetriX86Operand bottom = x86_memory (R12, offsetof (PetriCompiledActivation, bottom), 8);
  PetriLabel test = petri_assembler_new_label (assembler);
  PetriRegisterSet arguments = PETRI_REGISTER_BIT (PETRI_SCRATCH);

  for (guint i = 0; i < G_N_ELEMENTS (kept); i++)
    {
      emit_push (assembler, x86_r64 (kept[i]), (i + 1) * PETRI_SLOT_SIZE);
      petri_note_saved (assembler, kept[i], (i + 1) * PETRI_SLOT_SIZE);
    }
  EMIT (MOV, x86_r64 (PETRI_THREAD_REGISTER), x86_r64 (RDI));
  EMIT (MOV, x86_r64 (R12), PETRI_ACTIVATION);
  EMIT (MOV, bottom, x86_r64 (RSP));
  EMIT (MOV, x86_r64 (R13), x86_r64 (RSP));
  petri_note_depth_from (assembler, R13, kept_size);
  if (petri_keeps_frame_pointer ())
    EMIT (LEA, x86_r64 (PETRI_FRAME_POINTER),
          x86_memory (R12, offsetof (PetriCompiledActivation, link), 8));

  EMIT (LEA, x86_r64 (RAX),
        x86_indexed (PETRI_NO_REGISTER, R8, 3, (gint64) PETRI_FIRST_ARGUMENT_SLOT * PETRI_SLOT_SIZE,
                     8));
  EMIT (SUB, x86_r64 (RSP), x86_r64 (RAX));
  EMIT (AND, x86_r64 (RSP), x86_immediate (-16));

  /* This frame is never patched, so that slot is free to show a debugger where the frame ends. */
  EMIT (MOV, petri_frame_slot (PETRI_SAVED_ADDRESS_SLOT, 8), x86_r64 (R13));
  petri_note_indirect_depth (assembler, kept_size);
  petri_assembler_branch (assembler, PETRI_CC_ALWAYS, test);
  PetriLabel copy = petri_assembler_mark (assembler);
  EMIT (MOV, x86_r64 (RAX), x86_indexed (RCX, R8, 3, 0, 8));
  EMIT (MOV, x86_indexed (RSP, R8, 3, (gint64) PETRI_FIRST_ARGUMENT_SLOT * PETRI_SLOT_SIZE, 8),
        x86_r64 (RAX));
  petri_assembler_bind (assembler, test);
  EMIT (SUB, x86_r64 (R8), x86_immediate (1));
  petri_assembler_branch (assembler, PETRI_CC_NO_SIGN, copy);

  EMIT (MOV, x86_r64 (RAX), x86_r64 (RSI));
  EMIT (MOV, x86_r64 (R12), x86_r64 (RDX));
  for (guint i = 0; i < PETRI_ARGUMENT_REGISTERS; i++)
    arguments |= PETRI_REGISTER_BIT (petri_java_arguments[i]) | PETRI_REGISTER_BIT (XMM0 + i);
  transfer_registers (assembler, R12, arguments, FALSE);
  EMIT (CALL, x86_r64 (RAX));

  EMIT (MOV, x86_r64 (R12), PETRI_ACTIVATION);
  EMIT (MOV, x86_r64 (RSP), bottom);
  petri_note_depth (assembler, kept_size);
  for (guint i = G_N_ELEMENTS (kept); i-- > 0;)
    emit_pop (assembler, kept[i], i * PETRI_SLOT_SIZE);
  emit_return (assembler);
}

static void
emit_callout (PetriAssembler *assembler, gconstpointer function)
{
  const PetriRegisterSet all =
      PETRI_ALL_REGISTERS | petri_reserved_registers | PETRI_REGISTER_BIT (PETRI_SCRATCH);
  const gint64 size = offsetof (PetriCallout, return_address);

  G_STATIC_ASSERT (sizeof (PetriCallout) % 16 == 0);
  EMIT (SUB, x86_r64 (RSP), x86_immediate (size));
  petri_note_depth (assembler, size);
  transfer_registers (assembler, RSP, all, TRUE);
  EMIT (MOV, x86_r64 (RAX), PETRI_ACTIVATION);
  EMIT (LEA, SCRATCH64, x86_memory (RSP, size, 8));
  EMIT (MOV, x86_memory (RAX, offsetof (PetriCompiledActivation, top), 8), SCRATCH64);

  EMIT (MOV, x86_r64 (RDI), x86_r64 (PETRI_THREAD_REGISTER));
  EMIT (MOV, x86_r64 (RSI), x86_r64 (RSP));
  EMIT (MOV, x86_r64 (RDX), x86_immediate ((gint64) function));
  EMIT (MOV, x86_r64 (RAX), x86_immediate ((gint64) petri_callout_run));
  EMIT (CALL, x86_r64 (RAX));

  EMIT (MOV, get_value (RSP, RSP), x86_r64 (RAX));
  transfer_registers (assembler, RSP, all, FALSE);
  EMIT (MOV, x86_r64 (RSP), get_value (RSP, RSP));
  petri_note_depth (assembler, 0);
  emit_return (assembler);
}

/* Puts back the return address that was patched, and goes on as if called from there. It starts
 * after a byte of padding, since a debugger looks up the address before a return address. */
static void
emit_invalid_return (PetriAssembler *assembler, gconstpointer function)
{
  petri_note_patched_return (assembler);
  petri_assembler_emit (assembler, ZYDIS_MNEMONIC_NOP, NULL, 0);
  emit_push (assembler, petri_frame_slot (PETRI_SAVED_ADDRESS_SLOT, 8), 0);
  petri_note_usual_return (assembler);
  emit_callout (assembler, function);
}

static void
emit_thaw (PetriAssembler *assembler, gconstpointer function)
{
  EMIT (SUB, x86_r64 (RSP), SCRATCH64);
  emit_callout (assembler, function);
}

static void
emit_call_runtime (PetriAssembler *assembler, gconstpointer unused)
{
  PetriLabel start = petri_assembler_mark (assembler);
  PetriLabel keeps_locks = petri_assembler_new_label (assembler);

  EMIT (MOV, x86_r64 (RDI), PETRI_ACTIVATION);
  EMIT (CMP, x86_memory (RDI, offsetof (PetriCompiledActivation, kept_locks.has_any), 4),
        x86_immediate (FALSE));
  petri_assembler_branch (assembler, PETRI_CC_NOT_EQUAL, keeps_locks);
  EMIT (MOV, x86_memory (RDI, offsetof (PetriCompiledActivation, top), 8), x86_r64 (RSP));
  EMIT (MOV, x86_r64 (RDI), x86_r64 (PETRI_THREAD_REGISTER));
  if (petri_keeps_frame_pointer ())
    petri_emit_frame_link (assembler);
  else
    emit_push (assembler, x86_r64 (RAX), PETRI_SLOT_SIZE);
  EMIT (CALL, x86_r64 (RAX));
  emit_pop (assembler, petri_keeps_frame_pointer () ? PETRI_FRAME_POINTER : PETRI_SCRATCH, 0);
  EMIT (CMP, PETRI_THREAD_FIELD (exception), x86_immediate (PETRI_NULL));
  petri_assembler_branch_out (assembler, PETRI_CC_NOT_EQUAL, petri_stubs.unwind);
  emit_return (assembler);

  petri_assembler_bind (assembler, keeps_locks);
  emit_push (assembler, x86_r64 (RAX), PETRI_SLOT_SIZE);
  petri_assembler_call (assembler, petri_stubs.release_locks);
  emit_pop (assembler, RAX, 0);
  petri_assembler_branch (assembler, PETRI_CC_ALWAYS, start);
}

/* The two ids differ. RDX gets the supertype's id, RAX its depth, and the scratch register the
 * subtype. */
static void
emit_test_subtype (PetriAssembler *assembler, gconstpointer unused)
{
  PetriLabel secondary = petri_assembler_new_label (assembler);
  PetriLabel done = petri_assembler_new_label (assembler);

  emit_push (assembler, x86_r64 (RAX), PETRI_SLOT_SIZE);
  emit_push (assembler, x86_r64 (RDX), 2 * PETRI_SLOT_SIZE);
  EMIT (MOVD, x86_r32 (RDX), x86_r32 (PETRI_VECTOR_SCRATCH));
  EMIT (MOV, x86_r64 (RAX), x86_immediate ((gint64) petri_classes));
  EMIT (MOV, SCRATCH64, x86_indexed (RAX, PETRI_SCRATCH, 3, 0, 8));
  EMIT (MOV, x86_r64 (RAX), x86_indexed (RAX, RDX, 3, 0, 8));
  EMIT (MOVZX, x86_r32 (RAX), x86_memory (RAX, offsetof (PetriClass, display_index), 1));
  EMIT (CMP, x86_r32 (RAX), x86_immediate (PETRI_DISPLAY_SIZE));
  petri_assembler_branch (assembler, PETRI_CC_ABOVE_OR_EQUAL, secondary);
  EMIT (CMP, x86_r32 (RDX), x86_indexed (PETRI_SCRATCH, RAX, 2, offsetof (PetriClass, display), 4));
  petri_assembler_bind (assembler, done);
  emit_pop (assembler, RDX, PETRI_SLOT_SIZE);
  emit_pop (assembler, RAX, 0);
  emit_return (assembler);
  petri_note_depth (assembler, 2 * PETRI_SLOT_SIZE);

  petri_assembler_bind (assembler, secondary);
  EMIT (MOV, SCRATCH64, x86_memory (PETRI_SCRATCH, offsetof (PetriClass, secondary_supers), 8));
  PetriLabel next = petri_assembler_mark (assembler);
  EMIT (MOV, x86_r32 (RAX), x86_memory (PETRI_SCRATCH, 0, 4));
  EMIT (ADD, SCRATCH64, x86_immediate (sizeof (PetriClassId)));
  EMIT (CMP, x86_r32 (RAX), x86_r32 (RDX));
  petri_assembler_branch (assembler, PETRI_CC_EQUAL, done);
  EMIT (CMP, x86_r32 (RAX), x86_immediate (1));
  petri_assembler_branch (assembler, PETRI_CC_ABOVE_OR_EQUAL, next);
  petri_assembler_branch (assembler, PETRI_CC_ALWAYS, done);
}

/* Takes the selector in the scratch register and the table's distance in RAX, and gives the target.
 * It runs between moving the arguments and the call, so R12 and R13 are free. */
static void
emit_probe_interface (PetriAssembler *assembler, gconstpointer unused)
{
  PetriLabel found = petri_assembler_new_label (assembler);

  EMIT (MOV, x86_r32 (R12), SCRATCH32);
  EMIT (MOV, x86_r32 (R13), SCRATCH32);
  PetriLabel next = petri_assembler_mark (assembler);
  EMIT (ADD, x86_r32 (R13), x86_immediate (1));
  EMIT (AND, x86_r32 (R13), x86_immediate (PETRI_INTERFACE_ENTRIES - 1));
  EMIT (MOV, SCRATCH64, x86_indexed (RAX, R13, 3, (gint64) petri_dispatch_tables.empty, 8));
  EMIT (CMP, SCRATCH32, x86_r32 (R12));
  petri_assembler_branch (assembler, PETRI_CC_EQUAL, found);
  EMIT (TEST, SCRATCH32, SCRATCH32);
  petri_assembler_branch (assembler, PETRI_CC_NOT_EQUAL, next);
  EMIT (MOV, SCRATCH32, x86_immediate ((gint64) petri_stubs.resolve));
  emit_return (assembler);

  petri_assembler_bind (assembler, found);
  EMIT (SHR, SCRATCH64, x86_immediate (32));
  emit_return (assembler);
}

/* Inflated monitors, as petri/monitor.h describes them. The monitor is in RDX. */

#define MONITOR_FIELD(field) \
  x86_memory (RDX, offsetof (PetriMonitor, field), sizeof ((PetriMonitor *) NULL)->field)

static void
find_recent_monitor (PetriAssembler *assembler, PetriLabel slow)
{
  EMIT (MOV, x86_r32 (RAX), SCRATCH32);
  EMIT (AND, x86_r32 (RAX), x86_immediate (PETRI_RECENT_MONITOR_COUNT - 1));
  EMIT (MOV, x86_r64 (RDX), x86_immediate ((gint64) petri_recent_monitors));
  EMIT (MOV, x86_r64 (RDX), x86_indexed (RDX, RAX, 3, 0, 8));
  EMIT (TEST, x86_r64 (RDX), x86_r64 (RDX));
  petri_assembler_branch (assembler, PETRI_CC_EQUAL, slow);
  EMIT (CMP, SCRATCH32, MONITOR_FIELD (object));
  petri_assembler_branch (assembler, PETRI_CC_NOT_EQUAL, slow);
}

/* On failure the scratch register holds the object again. */
static void
swap_monitor_state (PetriAssembler *assembler, PetriLockState from, PetriLockState to,
                    PetriLabel failed)
{
  EMIT (MOV, x86_r32 (RAX), x86_immediate (from));
  EMIT (MOV, SCRATCH32, x86_immediate (to));
  petri_assembler_lock (assembler);
  EMIT (CMPXCHG, MONITOR_FIELD (lock.state), SCRATCH32);
  EMIT (MOV, SCRATCH32, MONITOR_FIELD (object));
  petri_assembler_branch (assembler, PETRI_CC_NOT_EQUAL, failed);
}

static void
emit_lock (PetriAssembler *assembler, gconstpointer function)
{
  PetriLabel slow = petri_assembler_new_label (assembler);

  petri_emit_thin_lock (assembler);
  find_recent_monitor (assembler, slow);
  swap_monitor_state (assembler, PETRI_LOCK_FREE, PETRI_LOCK_HELD, slow);
  EMIT (MOV, MONITOR_FIELD (owner), x86_r64 (PETRI_THREAD_REGISTER));
  EMIT (MOV, MONITOR_FIELD (holds), x86_immediate (1));
  EMIT (MOV, x86_r64 (RAX), PETRI_THREAD_FIELD (monitors));
  EMIT (MOV, MONITOR_FIELD (next_owned), x86_r64 (RAX));
  EMIT (MOV, PETRI_THREAD_FIELD (monitors), x86_r64 (RDX));
  emit_return (assembler);

  petri_assembler_bind (assembler, slow);
  emit_callout (assembler, function);
}

static void
emit_unlock (PetriAssembler *assembler, gconstpointer function)
{
  PetriLabel has_sleepers = petri_assembler_new_label (assembler);
  PetriLabel slow = petri_assembler_new_label (assembler);

  petri_emit_thin_unlock (assembler);
  EMIT (MOV, x86_r64 (RDX), PETRI_THREAD_FIELD (monitors));
  EMIT (TEST, x86_r64 (RDX), x86_r64 (RDX));
  petri_assembler_branch (assembler, PETRI_CC_EQUAL, slow);
  EMIT (CMP, SCRATCH32, MONITOR_FIELD (object));
  petri_assembler_branch (assembler, PETRI_CC_NOT_EQUAL, slow);
  EMIT (CMP, MONITOR_FIELD (holds), x86_immediate (1));
  petri_assembler_branch (assembler, PETRI_CC_NOT_EQUAL, slow);
  EMIT (MOV, MONITOR_FIELD (owner), x86_immediate (0));
  EMIT (MOV, x86_r64 (RAX), MONITOR_FIELD (next_owned));
  EMIT (MOV, PETRI_THREAD_FIELD (monitors), x86_r64 (RAX));
  swap_monitor_state (assembler, PETRI_LOCK_HELD, PETRI_LOCK_FREE, has_sleepers);
  emit_return (assembler);

  petri_assembler_bind (assembler, has_sleepers);
  EMIT (MOV, MONITOR_FIELD (owner), x86_r64 (PETRI_THREAD_REGISTER));
  EMIT (MOV, PETRI_THREAD_FIELD (monitors), x86_r64 (RDX));
  petri_assembler_bind (assembler, slow);
  emit_callout (assembler, function);
}

static const guint8 *
generate (const char *name, void (*emit) (PetriAssembler *assembler, gconstpointer function),
          PetriCalloutFunc function)
{
  g_autoptr (PetriAssembler) assembler = petri_assembler_new ();

  emit (assembler, function);

  gsize size = petri_assembler_finish (assembler);
  guint8 *start = petri_code_cache_allocate (size, NULL);
  g_autofree char *symbol = g_strconcat ("petri_stub_", name, NULL);

  petri_assembler_copy (assembler, start);
  petri_symbols_add (start, size, symbol, assembler);
  g_hash_table_insert (names, start, (gpointer) name);
  return start;
}

#define GENERATE(name) petri_x86_stubs.name = generate (#name, emit_##name, NULL)
#define GENERATE_CALLOUT(name) \
  petri_stubs.name = generate (#name, emit_callout, petri_callout_##name)

void
petri_target_generate_stubs (void)
{
  names = g_hash_table_new (NULL, NULL);
  GENERATE_CALLOUT (resolve);
  GENERATE_CALLOUT (unwind);
  GENERATE_CALLOUT (overflow);
  GENERATE_CALLOUT (trap);
  GENERATE_CALLOUT (stress);
  GENERATE_CALLOUT (poll);
  GENERATE_CALLOUT (poll_keeping_result);
  GENERATE_CALLOUT (allocate);
  GENERATE_CALLOUT (barrier);
  GENERATE_CALLOUT (release_locks);
  petri_stubs.enter = generate ("enter", emit_enter, NULL);
  GENERATE (call_runtime);
  GENERATE (test_subtype);
  GENERATE (probe_interface);
  petri_stubs.lock = generate ("lock", emit_lock, petri_callout_lock);
  petri_stubs.unlock = generate ("unlock", emit_unlock, petri_callout_unlock);
  petri_stubs.thaw = generate ("thaw", emit_thaw, petri_callout_thaw);
  petri_stubs.invalid_return =
      generate ("invalid_return", emit_invalid_return, petri_callout_invalid_return) + 1;
}

const char *
petri_stubs_get_name (gconstpointer address)
{
  return g_hash_table_lookup (names, address);
}
