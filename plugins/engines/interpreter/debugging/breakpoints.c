/* Breakpoints and watched fields, and arming the probes for them. The tables change only while the
 * world is stopped, so running threads read them without a lock. */
#include "debugging/probes.h"

static GHashTable *breakpoints; /* by method: a set of bcis, never empty */
static GHashTable *watches;     /* by field: a PetriWatch, never 0 */

static GHashTable *
get_breakpoints (PetriMethod *method)
{
  return breakpoints != NULL ? g_hash_table_lookup (breakpoints, method) : NULL;
}

gboolean
petri_breakpoint_is_set (PetriMethod *method, guint bci)
{
  GHashTable *bcis = get_breakpoints (method);

  return bcis != NULL && g_hash_table_contains (bcis, GUINT_TO_POINTER (bci));
}

PetriWatch
petri_watch_get (const PetriField *field)
{
  return watches != NULL ? GPOINTER_TO_UINT (g_hash_table_lookup (watches, field)) : 0;
}

static gboolean
has_watches (void)
{
  return watches != NULL && g_hash_table_size (watches) > 0;
}

static gboolean
is_named (gpointer key, gpointer kinds, gpointer data)
{
  const PetriField *field = key;
  const PetriMemberReference *member = data;

  return field->name == member->name && field->descriptor == member->descriptor;
}

gboolean
petri_watch_may_apply (PetriMethod *method, guint bci)
{
  const guint8 *bytes = petri_method_get_code (method)->bytes + bci;

  if (!has_watches () || bytes[0] < PETRI_OP_GETSTATIC || bytes[0] > PETRI_OP_PUTFIELD)
    return FALSE;

  PetriMemberReference member =
      petri_pool_get_member (petri_method_get_version (method), petri_read_u16 (bytes + 1));
  return g_hash_table_find (watches, is_named, &member) != NULL;
}

gboolean
petri_method_is_debugged (PetriMethod *method)
{
  const PetriCode *code = has_watches () && !method->linker ? petri_method_get_code (method) : NULL;

  for (guint bci = 0; code != NULL && bci < code->length;
       bci += petri_bytecode_get_length (code->bytes, bci))
    if (petri_watch_may_apply (method, bci))
      return TRUE;
  return get_breakpoints (method) != NULL;
}

void
petri_translation_arm (PetriTranslation *self)
{
  gboolean is_debugged = petri_method_is_debugged (self->method);

  for (guint unit = 0; unit < self->unit_count; unit++)
    {
      PetriSite site = self->sites[unit];

      if (site.operation == PETRI_DO_BYPASS)
        self->code[unit].immediate = is_debugged;
      else if (site.operation == PETRI_DO_PROBE)
        self->code[unit].immediate = is_debugged
                                     && (petri_breakpoint_is_set (self->method, site.bci)
                                         || petri_watch_may_apply (self->method, site.bci));
    }
}

static void
rearm_translation (PetriTranslation *translation, gpointer method)
{
  if (method == NULL || translation->method == method)
    petri_translation_arm (translation);
}

static void
tell_compiler (PetriMethod *method)
{
  if (petri_tier != NULL && petri_method_is_debugged (method))
    petri_tier->now_debugged (method);
}

/* The compiler has not looked at a method whose code is still to be parsed. */
static void
tell_compiler_of_class (PetriClass *klass, gpointer unused)
{
  for (guint i = 0; i < klass->method_count; i++)
    if (klass->methods[i].code != NULL)
      tell_compiler (&klass->methods[i]);
}

gboolean
petri_breakpoint_set (PetriMethod *method, guint bci, gboolean is_set)
{
  if (petri_breakpoint_is_set (method, bci) == is_set)
    return FALSE;
  if (breakpoints == NULL)
    breakpoints = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_hash_table_unref);
  if (get_breakpoints (method) == NULL)
    g_hash_table_insert (breakpoints, method, g_hash_table_new (NULL, NULL));

  GHashTable *bcis = get_breakpoints (method);
  if (is_set)
    g_hash_table_add (bcis, GUINT_TO_POINTER (bci));
  else if (g_hash_table_remove (bcis, GUINT_TO_POINTER (bci)) && g_hash_table_size (bcis) == 0)
    g_hash_table_remove (breakpoints, method);
  petri_translations_foreach (rearm_translation, method);
  tell_compiler (method);
  return TRUE;
}

void
petri_breakpoints_clear (void)
{
  if (breakpoints == NULL)
    return;
  g_clear_pointer (&breakpoints, g_hash_table_unref);
  petri_translations_foreach (rearm_translation, NULL);
}

void
petri_breakpoints_forget_method (PetriMethod *method)
{
  if (breakpoints != NULL)
    g_hash_table_remove (breakpoints, method);
}

static void
store_watch (PetriField *field, PetriWatch kinds)
{
  if (watches == NULL)
    watches = g_hash_table_new (NULL, NULL);
  if (kinds != 0)
    g_hash_table_insert (watches, field, GUINT_TO_POINTER (kinds));
  else
    g_hash_table_remove (watches, field);
  field->marks =
      kinds != 0 ? field->marks | PETRI_MARK_WATCHED : field->marks & ~PETRI_MARK_WATCHED;
}

gboolean
petri_watch_set (PetriField *field, PetriWatch kind, gboolean is_set)
{
  PetriWatch old = petri_watch_get (field);
  PetriWatch new = is_set ? old | kind : old & ~kind;

  store_watch (field, new);
  if ((old == 0) != (new == 0))
    petri_translations_foreach (rearm_translation, NULL);
  if (old == 0 && new != 0)
    petri_classes_foreach (tell_compiler_of_class, NULL);
  return new != old;
}

void
petri_watches_clear (PetriWatch kinds)
{
  g_autoptr (GList) fields = watches != NULL ? g_hash_table_get_keys (watches) : NULL;

  for (GList *link = fields; link != NULL; link = link->next)
    store_watch (link->data, petri_watch_get (link->data) & ~kinds);
  if (fields != NULL)
    petri_translations_foreach (rearm_translation, NULL);
}

void
petri_breakpoints_forget_classes (PetriClass *const *classes, gsize count)
{
  for (gsize i = 0; i < count; i++)
    {
      for (guint j = 0; j < classes[i]->method_count; j++)
        petri_breakpoints_forget_method (&classes[i]->methods[j]);
      for (guint j = 0; watches != NULL && j < classes[i]->field_count; j++)
        g_hash_table_remove (watches, &classes[i]->fields[j]);
    }
}
