/* Follows the redefinition of methods. A frame keeps its translation, which becomes that of the
 * obsolete method; later calls translate the new body. */
#include "debugging/probes.h"
#include "resolve.h"

/* Such a call does its target's work without entering it: see choose_shortcut (). */
static gboolean
is_shortcut (const PetriInstruction *call)
{
  static const PetriOperation shortcuts[] = {
    PETRI_DO_CALL_EMPTY,
    PETRI_DO_CALL_DIRECT_LEAF,
    PETRI_DO_CALL_STATIC_LEAF,
    PETRI_DO_CALL_BYTE_GETTER,
    PETRI_DO_CALL_INT_GETTER,
    PETRI_DO_CALL_LONG_GETTER,
    PETRI_DO_CALL_REFERENCE_GETTER,
    PETRI_DO_CALL_VIRTUAL_BYTE_GETTER,
    PETRI_DO_CALL_VIRTUAL_INT_GETTER,
    PETRI_DO_CALL_VIRTUAL_LONG_GETTER,
    PETRI_DO_CALL_VIRTUAL_REFERENCE_GETTER,
  };

  for (gsize i = 0; i < G_N_ELEMENTS (shortcuts); i++)
    if (call->handler == petri_handlers[shortcuts[i]])
      return TRUE;
  return FALSE;
}

static void
update_translation (PetriTranslation *self, gpointer replaced)
{
  self->method = g_hash_table_lookup (replaced, self->method) ?: self->method;
  for (guint unit = 0; unit < self->unit_count; unit++)
    if (self->sites[unit].operation == PETRI_DO_CALL_STATIC && is_shortcut (&self->code[unit])
        && g_hash_table_contains (replaced, ((PetriCallInstruction *) &self->code[unit])->method))
      petri_instruction_quicken (&self->code[unit], PETRI_DO_RESOLVE);
}

/* Even an unchanged method is translated anew, since the compiler reads what its instructions have
 * resolved from the new constant pool. */
static void
update_method (gpointer key, gpointer value, gpointer unused)
{
  PetriMethod *method = key, *obsolete = value;
  PetriProfile *profile = petri_method_peek_profile (method);

  petri_method_retire_translations (method);
  petri_breakpoints_forget_method (method);
  if (obsolete == NULL || profile == NULL)
    return;
  profile->method = obsolete;
  obsolete->engine_words[PETRI_METHOD_WORD_PROFILE] =
      g_steal_pointer (&method->engine_words[PETRI_METHOD_WORD_PROFILE]);
}

void
petri_interpreter_redefined (GHashTable *replaced)
{
  petri_translations_foreach (update_translation, replaced);
  g_hash_table_foreach (replaced, update_method, NULL);
}
