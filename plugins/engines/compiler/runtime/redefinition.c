/* Code that has a replaced body in it is invalidated. Its frames deoptimise when they are returned
 * to, and go on in the interpreter as frames of the obsolete methods. */
#include "runtime/redefinition.h"

#include "runtime/code.h"

static void
make_obsolete (PetriMethod **method, GHashTable *replaced)
{
  *method = g_hash_table_lookup (replaced, *method) ?: *method;
}

static void
rename_frames (PetriCompiledCode *code, GHashTable *replaced)
{
  for (PetriSite *site = code->sites; site < code->sites + code->site_count; site++)
    {
      if (site->kind == PETRI_SITE_TRAP || site->kind == PETRI_SITE_FAULT)
        make_obsolete ((PetriMethod **) &site->subject, replaced);
      for (guint32 scope = site->scope; scope != 0; scope = code->scopes[scope].caller)
        make_obsolete (&code->scopes[scope].method, replaced);
    }
}

/* A bridge's frame cannot deoptimise, and only finishes its native call. */
static gboolean
update_code (PetriCompiledCode *code, gpointer replaced)
{
  if (code->is_bridge && g_hash_table_lookup (replaced, code->method) != NULL)
    petri_code_retire (code, "redefined");
  for (guint i = 0; i < code->method_count; i++)
    if (g_hash_table_lookup (replaced, code->methods[i]) != NULL)
      {
        rename_frames (code, replaced);
        return TRUE;
      }
  return FALSE;
}

void
petri_code_methods_redefined (GHashTable *replaced)
{
  petri_code_invalidate_if (update_code, replaced, "redefined");
}
