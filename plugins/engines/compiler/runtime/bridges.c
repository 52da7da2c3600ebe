/* Generates bridges. Their frames stand for no method and hold no references: the interpreter
 * takes the arguments in before any safepoint. */
#include "runtime/bridges.h"

#include "backend/moves.h"
#include "runtime/stubs.h"

#include <engine/interpreter.h>

#define CALLS_BEFORE_BRIDGING 50

/* Returns the label of its one site. */
static PetriLabel
emit_bridge (PetriAssembler *assembler, PetriMethod *method, guint frame_size)
{
  PetriType type = method->return_type;

  X86 (assembler, SUB, x86_r64 (RSP), x86_immediate (frame_size));
  for (PetriArgument each = { method }; petri_argument_advance (&each);)
    petri_emit_move (
        assembler, petri_frame_slot (PETRI_FIRST_ARGUMENT_SLOT + each.local, 8),
        each.place.number != PETRI_NO_REGISTER
            ? x86_r64 (each.place.number)
            : petri_frame_slot (frame_size / PETRI_SLOT_SIZE + 1 + each.place.slot, 8));
  petri_emit_move (assembler, x86_r64 (petri_c_arguments[1]), x86_immediate ((gint64) method));
  X86 (assembler, LEA, x86_r64 (petri_c_arguments[2]),
       petri_frame_slot (PETRI_FIRST_ARGUMENT_SLOT, 8));
  petri_emit_move (assembler, x86_r64 (RAX), x86_immediate ((gint64) petri_interpreter_call));
  petri_assembler_call (assembler, petri_stubs.call_runtime);

  PetriLabel site = petri_assembler_mark (assembler);
  if (petri_type_is_floating (type))
    petri_emit_move (assembler, x86_r64 (XMM0), x86_r64 (RAX));
  else if (type != PETRI_TYPE_LONG)
    X86 (assembler, MOV, x86_r32 (RAX), x86_r32 (RAX));
  X86 (assembler, ADD, x86_r64 (RSP), x86_immediate (frame_size));
  petri_assembler_emit (assembler, ZYDIS_MNEMONIC_RET, NULL, 0);
  return site;
}

static void
build_bridge (PetriThread *thread, PetriMethod *method)
{
  g_autoptr (PetriAssembler) assembler = petri_assembler_new ();
  PetriCompiledCode *code = g_new0 (PetriCompiledCode, 1);

  code->method = method;
  code->osr_bci = PETRI_NO_OSR;
  code->is_bridge = TRUE;
  code->frame_size = petri_frame_get_size (PETRI_FIRST_ARGUMENT_SLOT + method->argument_slots);

  PetriLabel site = emit_bridge (assembler, method, code->frame_size);
  if (!petri_code_place (code, assembler, petri_assembler_finish (assembler)))
    return g_free (code);
  code->site_count = 1;
  code->sites = g_new0 (PetriSite, 1);
  code->sites->offset = petri_assembler_get_offset (assembler, site);
  code->sites->kind = PETRI_SITE_RUNTIME;
  code->words = g_new0 (guint16, 3);
  if (!petri_code_install (thread, code))
    petri_code_free (code);
}

void
petri_bridge_count_call (PetriThread *thread, PetriMethod *method)
{
  PetriMethodRecord *record = petri_method_get_record (method);

  if ((record->is_refused || petri_method_get_code (method) == NULL)
      && ++record->interpreted_calls == CALLS_BEFORE_BRIDGING)
    build_bridge (thread, method);
}
