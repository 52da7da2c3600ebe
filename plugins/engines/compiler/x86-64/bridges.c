/* The code of a bridge; see runtime/bridges.h. */
#include "runtime/code.h"
#include "x86-64/frames.h"
#include "x86-64/moves.h"
#include "x86-64/stubs.h"

static void
emit_return (PetriAssembler *assembler, const PetriCompiledCode *code, PetriX86Operand result)
{
  PetriType type = code->method->return_type;
  PetriX86Operand destination =
      x86_register (petri_type_get_result_register (type), petri_type_get_width (type));

  if (type != PETRI_TYPE_VOID)
    petri_emit_extension (assembler, destination, result, type);
  petri_emit_frame_close (assembler, code->frame_size);
  petri_assembler_emit (assembler, ZYDIS_MNEMONIC_RET, NULL, 0);
  petri_note_depth (assembler, code->frame_size);
}

static void
try_leaf (PetriAssembler *assembler, const PetriCompiledCode *code, gconstpointer leaf)
{
  PetriX86Operand locals = petri_frame_slot (PETRI_FIRST_ARGUMENT_SLOT, 8);
  PetriLabel declined = petri_assembler_new_label (assembler);

  X86 (assembler, MOV, x86_r64 (petri_c_arguments[0]), x86_r64 (PETRI_THREAD_REGISTER));
  X86 (assembler, LEA, x86_r64 (petri_c_arguments[1]), locals);
  X86 (assembler, LEA, x86_r64 (petri_c_arguments[2]), locals);
  petri_emit_move (assembler, x86_r64 (RAX), x86_immediate ((gint64) leaf));
  X86 (assembler, CALL, x86_r64 (RAX));
  X86 (assembler, TEST, x86_r32 (RAX), x86_r32 (RAX));
  petri_assembler_branch (assembler, PETRI_CC_EQUAL, declined);
  emit_return (assembler, code, locals);
  petri_assembler_bind (assembler, declined);
}

PetriLabel
petri_target_emit_bridge (PetriAssembler *assembler, const PetriCompiledCode *code,
                          gconstpointer leaf, gconstpointer function)
{
  PetriMethod *method = code->method;
  guint caller_frame = code->frame_size / PETRI_SLOT_SIZE + 1;

  petri_emit_frame_open (assembler, code->frame_size);
  for (PetriArgument each = { method }; petri_argument_advance (&each);)
    petri_emit_move (assembler, petri_frame_slot (PETRI_FIRST_ARGUMENT_SLOT + each.local, 8),
                     each.place.number != PETRI_NO_REGISTER
                         ? x86_r64 (each.place.number)
                         : petri_frame_slot (caller_frame + each.place.slot, 8));
  if (leaf != NULL)
    try_leaf (assembler, code, leaf);

  petri_emit_move (assembler, x86_r64 (petri_c_arguments[1]), x86_immediate ((gint64) method));
  X86 (assembler, LEA, x86_r64 (petri_c_arguments[2]),
       petri_frame_slot (PETRI_FIRST_ARGUMENT_SLOT, 8));
  petri_emit_move (assembler, x86_r64 (RAX), x86_immediate ((gint64) function));
  petri_assembler_call (assembler, petri_x86_stubs.call_runtime);

  PetriLabel site = petri_assembler_mark (assembler);
  emit_return (assembler, code, x86_r64 (RAX));
  return site;
}
