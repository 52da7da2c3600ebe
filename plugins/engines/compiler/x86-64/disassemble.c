/* Disassembles with Zydis, naming stubs and the bytecode behind each call and trap. */
#include "runtime/code.h"

#include "x86-64/stubs.h"

#include <Zydis/Zydis.h>

static int
compare_notes (gconstpointer a, gconstpointer b)
{
  return (int) ((const PetriNote *) a)->offset - (int) ((const PetriNote *) b)->offset;
}

static void
annotate (const PetriCompiledCode *code, const ZydisDisassembledInstruction *instruction,
          GString *text)
{
  const guint8 *end = (const guint8 *) instruction->runtime_address + instruction->info.length;
  const PetriSite *site = petri_code_find_site (code, end);
  const ZydisDecodedOperand *operand = &instruction->operands[0];

  if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative
      && petri_stubs_get_name (end + operand->imm.value.s) != NULL)
    g_string_append_printf (text, "  ; %s", petri_stubs_get_name (end + operand->imm.value.s));
  if (site == NULL)
    return;

  const PetriInlinedFrame *scope = &code->scopes[site->scope];
  if (site->kind == PETRI_SITE_TRAP && site->subject != NULL)
    g_string_append_printf (text, " (%s)", petri_reason_names[site->trap_reason]);
  g_string_append_printf (text, "  ; in %s @ %u", scope->method->name, scope->bci);
}

void
petri_target_disassemble (const PetriCompiledCode *code, GArray *notes, GString *text)
{
  ZydisDisassembledInstruction instruction;

  g_array_sort (notes, compare_notes);
  const PetriNote *note = (const PetriNote *) notes->data;
  for (guint32 offset = 0;; offset += instruction.info.length)
    {
      /* The last note, which has no text, is where the data starts. */
      for (; note->offset <= offset; note++)
        {
          if (note->text == NULL)
            return;
          g_string_append_printf (text, "            ; %s\n", note->text);
        }

      const guint8 *start = code->start + offset;
      if (ZYAN_FAILED (ZydisDisassembleIntel (ZYDIS_MACHINE_MODE_LONG_64, (guintptr) start, start,
                                              code->size - offset, &instruction)))
        return;
      g_string_append_printf (text, "  %08X    %s", GPOINTER_TO_UINT (start), instruction.text);
      annotate (code, &instruction, text);
      g_string_append_c (text, '\n');
    }
}
