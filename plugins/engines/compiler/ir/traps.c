/* What earlier compilations have taught about each method. */
#include "ir/traps.h"

#include <engine/profile.h>

/* A site that has shown one class is given a second chance, with two. */
#define TYPE_PROFILE_LIMIT 2
#define MAX_COMPILATIONS_WITH_PRUNING 12
#define MAX_COMPILATIONS_WITH_TARGETS 20
#define MAX_COMPILATIONS_WITH_GUARDS 30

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
  guint compilations;
  guint compilations_with_targets;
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

static History
read_history (PetriMethod *method)
{
  G_LOCK (histories);
  const History *found = peek_history (method);
  History history = found != NULL ? *found : (History){ 0 };
  G_UNLOCK (histories);
  return history;
}

guint32
petri_method_get_spent_reasons (PetriMethod *method)
{
  guint compilations = read_history (method).compilations;

  if (compilations >= MAX_COMPILATIONS_WITH_GUARDS)
    return ~(1U << PETRI_REASON_HOT_THROW);
  return compilations >= MAX_COMPILATIONS_WITH_PRUNING ? 1U << PETRI_REASON_UNREACHED : 0;
}

gboolean
petri_method_may_assume_targets (PetriMethod *method)
{
  return read_history (method).compilations_with_targets < MAX_COMPILATIONS_WITH_TARGETS;
}

guint
petri_method_get_compiled_size (PetriMethod *method)
{
  return read_history (method).compiled_size;
}

void
petri_method_note_compilation (const PetriGraph *graph)
{
  gboolean assumes_target = FALSE;
  guint size = 0;

  for (guint i = 0; i < graph->assumption_count; i++)
    assumes_target |= graph->assumptions[i].kind == PETRI_ASSUME_CALL_SITE_TARGET;
  for (guint i = 0; i < graph->block_count; i++)
    for (const PetriNode *node = graph->blocks[i]->first; node != NULL; node = node->next)
      size++;

  G_LOCK (histories);
  History *history = get_history (graph->method);
  history->compilations++;
  history->compilations_with_targets += assumes_target;
  if (graph->osr_bci == PETRI_NO_OSR)
    history->compiled_size = size;
  G_UNLOCK (histories);
}

void
petri_traps_forget_method (PetriMethod *method)
{
  G_LOCK (histories);
  if (histories != NULL)
    g_hash_table_remove (histories, method);
  G_UNLOCK (histories);
}
