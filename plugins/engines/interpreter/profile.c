/* Making profiles, and keeping unloaded classes out of them. */
#include "translation.h"

static GMutex lock;
static GPtrArray *profiles;

static gboolean
profiles_classes (guint8 opcode)
{
  return opcode == PETRI_OP_INVOKEVIRTUAL || opcode == PETRI_OP_INVOKEINTERFACE
         || opcode == PETRI_OP_CHECKCAST || opcode == PETRI_OP_INSTANCEOF
         || opcode == PETRI_OP_AASTORE;
}

static guint
count_cells (const guint8 *code, guint bci)
{
  if (petri_opcode_is_branch (code[bci]))
    return sizeof (PetriBranchProfile) / sizeof (guint32);
  if (petri_opcode_is_switch (code[bci]))
    return petri_switch_get_entry_count (code, bci);
  return profiles_classes (code[bci]) ? sizeof (PetriClassProfile) / sizeof (guint32) : 0;
}

static PetriProfile *
new_profile (PetriMethod *method)
{
  const PetriCode *code = petri_method_get_code (method);
  PetriProfile *self = g_malloc0 (sizeof *self + code->length * (sizeof (guint32) + 2));
  guint cell_count = 0;

  self->method = method;
  self->invocation_limit = petri_tier->invocation_limit;
  self->iteration_limit = petri_tier->iteration_limit;
  self->cell_indices = (guint32 *) (self + 1);
  self->seen = (guint8 *) (self->cell_indices + code->length);
  self->deoptimisations = self->seen + code->length;
  for (guint bci = 0; bci < code->length; bci += petri_bytecode_get_length (code->bytes, bci))
    {
      self->cell_indices[bci] = cell_count;
      cell_count += count_cells (code->bytes, bci);
    }
  self->cells = g_new0 (guint32, cell_count);
  return self;
}

PetriProfile *
petri_method_get_profile (PetriMethod *method)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  PetriProfile *profile = petri_method_peek_profile (method);

  if (profile != NULL)
    return profile;
  if (profiles == NULL)
    profiles = g_ptr_array_new ();
  profile = new_profile (method);
  g_ptr_array_add (profiles, profile);
  __atomic_store_n (&method->engine_words[PETRI_METHOD_WORD_PROFILE], profile, __ATOMIC_RELEASE);
  return profile;
}

static void
forget_receivers (PetriProfile *self, GHashTable *dead_ids)
{
  const PetriCode *code = petri_method_get_code (self->method);

  for (guint bci = 0; bci < code->length; bci += petri_bytecode_get_length (code->bytes, bci))
    for (guint i = 0; i < PETRI_PROFILE_CLASSES && profiles_classes (code->bytes[bci]); i++)
      {
        PetriClassProfile *classes = petri_profile_get_classes (self, bci);

        if (g_hash_table_contains (dead_ids, GUINT_TO_POINTER (classes->ids[i])))
          classes->ids[i] = classes->counts[i] = 0;
      }
}

void
petri_profiles_forget_classes (PetriClass *const *classes, gsize count)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (profiles == NULL || count == 0)
    return;

  g_autoptr (GHashTable) dead_ids = g_hash_table_new (NULL, NULL);
  for (gsize i = 0; i < count; i++)
    g_hash_table_add (dead_ids, GUINT_TO_POINTER (classes[i]->id));

  for (guint i = profiles->len; i-- > 0;)
    {
      PetriProfile *profile = profiles->pdata[i];

      if (!g_hash_table_contains (dead_ids, GUINT_TO_POINTER (profile->method->owner->id)))
        {
          forget_receivers (profile, dead_ids);
          continue;
        }
      profile->method->engine_words[PETRI_METHOD_WORD_PROFILE] = NULL;
      g_ptr_array_remove_index_fast (profiles, i);
      g_free (profile->cells);
      g_free (profile);
    }
}
