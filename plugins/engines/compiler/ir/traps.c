/* What earlier compilations have taught about each method. */
#include "ir/traps.h"

#include <engine/profile.h>

/* A site that has shown one class is given a second chance, with two. */
#define TYPE_PROFILE_LIMIT 2

typedef struct
{
  guint16 bci;
  PetriReason reason;
  guint count;
} Failures;

typedef struct
{
  GArray *failures;
  guint compiled_size;
} History;

/* No safepoint comes while the lock is held. */
G_LOCK_DEFINE_STATIC (histories);
static GHashTable *histories; /* by method */

static void
free_history (gpointer data)
{
  History *history = data;

  if (history->failures != NULL)
    g_array_unref (history->failures);
  g_free (history);
}

static History *
peek_history (PetriMethod *method)
{
  return histories != NULL ? g_hash_table_lookup (histories, method) : NULL;
}

static History *
get_history (PetriMethod *method)
{
  History *history = peek_history (method);

  if (histories == NULL)
    histories = g_hash_table_new_full (NULL, NULL, NULL, free_history);
  if (history == NULL)
    {
      history = g_new0 (History, 1);
      g_hash_table_insert (histories, method, history);
    }
  return history;
}

static guint
add_failures (PetriTrap trap, guint added)
{
  G_LOCK (histories);
  History *history = get_history (trap.method);
  Failures *found = NULL;

  if (history->failures == NULL)
    history->failures = g_array_new (FALSE, FALSE, sizeof (Failures));
  for (guint i = 0; i < history->failures->len && found == NULL; i++)
    {
      Failures *failures = &g_array_index (history->failures, Failures, i);
      if (failures->bci == trap.bci && failures->reason == trap.reason)
        found = failures;
    }
  if (found == NULL)
    {
      g_array_append_vals (history->failures, &(Failures){ trap.bci, trap.reason }, 1);
      found = &g_array_index (history->failures, Failures, history->failures->len - 1);
    }

  guint count = found->count += added;
  G_UNLOCK (histories);
  return count;
}

gboolean
petri_trap_record (PetriTrap trap)
{
  guint count = add_failures (trap, 1);

  petri_method_get_profile (trap.method)->deoptimisations[trap.bci] = TRUE;

  /* Compiling again may not cure these, so it is tried ever more rarely. */
  if (trap.reason == PETRI_REASON_UNRESOLVED || trap.reason == PETRI_REASON_EXCEPTION)
    return (count & (count - 1)) == 0;
  return TRUE;
}

gboolean
petri_trap_is_spent (PetriTrap trap)
{
  const PetriProfile *profile = petri_method_peek_profile (trap.method);

  if (profile == NULL || !profile->deoptimisations[trap.bci])
    return FALSE;
  return add_failures (trap, 0)
         >= (trap.reason == PETRI_REASON_TYPE_PROFILE ? TYPE_PROFILE_LIMIT : 1);
}

guint
petri_method_get_compiled_size (PetriMethod *method)
{
  G_LOCK (histories);
  const History *history = peek_history (method);
  guint size = history != NULL ? history->compiled_size : 0;
  G_UNLOCK (histories);
  return size;
}

void
petri_method_set_compiled_size (PetriMethod *method, guint nodes)
{
  G_LOCK (histories);
  get_history (method)->compiled_size = nodes;
  G_UNLOCK (histories);
}

void
petri_traps_forget_class (PetriClass *klass)
{
  G_LOCK (histories);
  for (guint i = 0; histories != NULL && i < klass->method_count; i++)
    g_hash_table_remove (histories, &klass->methods[i]);
  G_UNLOCK (histories);
}
