/* Generates bridges. A bridge lays its arguments out as locals, tries the method's leaf function,
 * and then calls its native body or the interpreter.
 *
 * In a native call the bridge's frame is the method's, and holds the arguments. Otherwise it stands
 * for nothing: the interpreter takes the arguments in before any safepoint. */
#include "runtime/bridges.h"

#include "runtime/stubs.h"

#include <engine/debugging.h>
#include <engine/interpreter.h>
#include <petri/exceptions.h>
#include <petri/intrinsics.h>
#include <petri/linking.h>
#include <petri/vm.h>

#define CALLS_BEFORE_BRIDGING 50
#define FIRST_LOCAL PETRI_FIRST_ARGUMENT_SLOT

static gboolean
is_plain_native (const PetriMethod *method)
{
  return (method->access & (PETRI_ACC_NATIVE | PETRI_ACC_SYNCHRONIZED)) == PETRI_ACC_NATIVE
         && method->linker == PETRI_LINKER_NONE && !(method->marks & PETRI_MARK_WATCHED);
}

static const PetriLeafMethod *
find_leaf (PetriMethod *method)
{
  return method->marks & PETRI_MARK_WATCHED || petri_method_is_debugged (method)
             ? NULL
             : petri_vm.library->intrinsics->find_leaf (method);
}

static PetriValue
call_native (PetriThread *thread, PetriMethod *method, PetriValue *arguments)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);

  if (!petri_check_stack (thread)
      || (method->native == NULL && !petri_vm.library->linking->bind_native (thread, method)))
    return (PetriValue){ 0 };
  return method->native (thread, method, arguments);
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

  const PetriLeafMethod *leaf = find_leaf (method);
  PetriLabel site =
      petri_target_emit_bridge (assembler, code, leaf != NULL ? leaf->function : NULL,
                                is_plain_native (method) ? (gconstpointer) call_native
                                                         : (gconstpointer) petri_interpreter_call);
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
