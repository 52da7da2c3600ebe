/* Generates bridges. A bridge lays its arguments out as locals, tries the method's leaf function,
 * and then calls its native body or the interpreter.
 *
 * In a native call the bridge's frame is the method's, and holds the arguments. Otherwise it stands
 * for nothing: the interpreter takes the arguments in before any safepoint. */
#include "runtime/bridges.h"

#include "backend/moves.h"
#include "runtime/stubs.h"

#include <engine/interpreter.h>
#include <engine/leaves.h>
#include <petri/exceptions.h>

#define CALLS_BEFORE_BRIDGING 50
#define FIRST_LOCAL PETRI_FIRST_ARGUMENT_SLOT

static gboolean
is_plain_native (const PetriMethod *method)
{
  return (method->access & (PETRI_ACC_NATIVE | PETRI_ACC_SYNCHRONIZED)) == PETRI_ACC_NATIVE
         && method->linker == PETRI_LINKER_NONE && !(method->marks & PETRI_MARK_WATCHED);
}

static const PetriLeafMethod *
find_leaf (const PetriMethod *method)
{
  return method->marks & PETRI_MARK_WATCHED ? NULL : petri_leaf_find (method);
}

static PetriValue
call_native (PetriThread *thread, PetriMethod *method, PetriValue *arguments)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);

  if (!petri_check_stack (thread)
      || (method->native == NULL && !petri_method_bind_native (thread, method)))
    return (PetriValue){ 0 };
  return method->native (thread, method, arguments);
}

static void
emit_return (PetriAssembler *assembler, const PetriCompiledCode *code, PetriX86Operand result)
{
  PetriType type = code->method->return_type;
  PetriX86Operand destination =
      x86_register (petri_type_get_result_register (type), petri_type_get_width (type));

  if (type != PETRI_TYPE_VOID)
    petri_emit_extension (assembler, destination, result, type);
  X86 (assembler, ADD, x86_r64 (RSP), x86_immediate (code->frame_size));
  petri_assembler_emit (assembler, ZYDIS_MNEMONIC_RET, NULL, 0);
}

static void
try_leaf (PetriAssembler *assembler, const PetriCompiledCode *code, PetriLeaf leaf)
{
  PetriX86Operand locals = petri_frame_slot (FIRST_LOCAL, 8);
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

/* Returns the label of its one site. */
static PetriLabel
emit_bridge (PetriAssembler *assembler, const PetriCompiledCode *code)
{
  PetriMethod *method = code->method;
  guint caller_frame = code->frame_size / PETRI_SLOT_SIZE + 1;

  X86 (assembler, SUB, x86_r64 (RSP), x86_immediate (code->frame_size));
  for (PetriArgument each = { method }; petri_argument_advance (&each);)
    petri_emit_move (assembler, petri_frame_slot (FIRST_LOCAL + each.local, 8),
                     each.place.number != PETRI_NO_REGISTER
                         ? x86_r64 (each.place.number)
                         : petri_frame_slot (caller_frame + each.place.slot, 8));
  if (find_leaf (method) != NULL)
    try_leaf (assembler, code, find_leaf (method)->function);

  petri_emit_move (assembler, x86_r64 (petri_c_arguments[1]), x86_immediate ((gint64) method));
  X86 (assembler, LEA, x86_r64 (petri_c_arguments[2]), petri_frame_slot (FIRST_LOCAL, 8));
  petri_emit_move (assembler, x86_r64 (RAX),
                   x86_immediate (is_plain_native (method) ? (gint64) call_native
                                                           : (gint64) petri_interpreter_call));
  petri_assembler_call (assembler, petri_stubs.call_runtime);

  PetriLabel site = petri_assembler_mark (assembler);
  emit_return (assembler, code, x86_r64 (RAX));
  return site;
}

/* The words are the site's three lists, with room for the first to grow, and then the locals. */
static void
describe_frame (PetriCompiledCode *code, guint32 site_offset)
{
  PetriMethod *method = code->method;
  guint locals = 3 + method->argument_slots;

  code->site_count = 1;
  code->sites = g_new (PetriSite, 1);
  code->sites[0] = (PetriSite){ .offset = site_offset, .kind = PETRI_SITE_RUNTIME };
  code->words = g_new0 (guint16, locals + method->argument_slots);
  if (!is_plain_native (method))
    return;

  code->sites[0].scope = 1;
  code->scopes = g_new0 (PetriInlinedFrame, 2);
  code->scopes[1] =
      (PetriInlinedFrame){ method, .words = locals, .local_count = method->argument_slots };
  code->values = g_new0 (PetriValueSource, 1 + method->argument_slots);
  for (PetriArgument each = { method }; petri_argument_advance (&each);)
    if (each.type == PETRI_TYPE_REFERENCE)
      {
        guint number = ++code->words[0];

        code->words[number] = FIRST_LOCAL + each.local;
        code->words[locals + each.local] = number;
        code->values[number] =
            (PetriValueSource){ PETRI_VALUE_VARIABLE, each.type, .slot = code->words[number] };
      }
}

static void
build_bridge (PetriThread *thread, PetriMethod *method)
{
  g_autoptr (PetriAssembler) assembler = petri_assembler_new ();
  PetriCompiledCode *code = g_new0 (PetriCompiledCode, 1);

  code->method = method;
  code->osr_bci = PETRI_NO_OSR;
  code->is_bridge = TRUE;
  code->frame_size = petri_frame_get_size (FIRST_LOCAL + MAX (method->argument_slots, 1));

  PetriLabel site = emit_bridge (assembler, code);
  if (!petri_code_place (code, assembler, petri_assembler_finish (assembler)))
    return g_free (code);
  describe_frame (code, petri_assembler_get_offset (assembler, site));
  petri_code_index_sites (code);
  if (!petri_code_install (thread, code))
    petri_code_free (code);
}

void
petri_bridge_count_call (PetriThread *thread, PetriMethod *method)
{
  PetriMethodRecord *record = petri_method_get_record (method);

  if (++record->interpreted_calls % CALLS_BEFORE_BRIDGING != 0)
    return;

  const PetriLeafMethod *leaf = find_leaf (method);
  if (record->is_refused || petri_method_get_code (method) == NULL
      || (leaf != NULL && leaf->suits_compiler))
    build_bridge (thread, method);
}
