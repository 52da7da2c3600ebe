/* Follows drawn objects with weak roots, which keep nothing alive. */
#include "acquaintances.h"

typedef struct
{
  const char *space; /* NULL for an object that has not been seen */
  gconstpointer address;
} Sighting;

typedef struct
{
  PetriRef *root;
  guint id;
  char *label;
  Sighting shown;  /* in the last picture that had it and was kept */
  Sighting latest; /* in the present one, or else the same */
  gboolean was_garbage_when_met;
  gboolean is_reported_dead;
} Acquaintance;

static GSList *acquaintances;
static GHashTable *by_ref; /* during a picture */
static guint last_id, last_shown_id;

void
petri_acquaintances_review (GPtrArray *deaths)
{
  by_ref = g_hash_table_new (NULL, NULL);
  for (GSList *link = acquaintances; link != NULL; link = link->next)
    {
      Acquaintance *known = link->data;

      known->is_reported_dead = *known->root == PETRI_NULL;
      if (known->is_reported_dead)
        g_ptr_array_add (deaths, g_strdup (known->label));
      else
        g_hash_table_insert (
            by_ref, GUINT_TO_POINTER (petri_collector_resolve (petri_heap.collector, *known->root)),
            known);
    }
}

gboolean
petri_acquaintances_include (PetriRef ref)
{
  return g_hash_table_contains (by_ref, GUINT_TO_POINTER (ref));
}

void
petri_acquaintances_meet (PetriRef ref, const char *kind, const char *name, gboolean may_follow,
                          PetriPlacement *placement)
{
  Acquaintance *known = g_hash_table_lookup (by_ref, GUINT_TO_POINTER (ref));

  placement->id = known != NULL ? known->id : ++last_id;
  if (known == NULL && !may_follow)
    return;
  if (known == NULL)
    {
      known = g_new (Acquaintance, 1);
      *known = (Acquaintance){ petri_root_new (PETRI_TABLE_WEAK, ref), placement->id,
                               name != NULL ? g_strdup (name)
                                            : g_strdup_printf ("%s #%u", kind, placement->id),
                               .was_garbage_when_met = placement->is_garbage };
      acquaintances = g_slist_prepend (acquaintances, known);
      g_hash_table_insert (by_ref, GUINT_TO_POINTER (ref), known);
    }
  known->latest = (Sighting){ placement->space, petri_ref_get_object (ref) };
  if (known->latest.address != known->shown.address)
    placement->moved_from = known->shown.space;
}

/* Garbage that the pause did not look at may be swept from under its root once threads run. */
static gboolean
must_forget (const Acquaintance *known, gboolean is_shown)
{
  if (!is_shown)
    return known->shown.space == NULL;
  return known->is_reported_dead || (known->was_garbage_when_met && *known->root != PETRI_NULL);
}

void
petri_acquaintances_settle (gboolean is_shown)
{
  g_clear_pointer (&by_ref, g_hash_table_unref);
  last_id = last_shown_id = is_shown ? last_id : last_shown_id;
  for (GSList **link = &acquaintances; *link != NULL;)
    {
      Acquaintance *known = (*link)->data;

      if (must_forget (known, is_shown))
        {
          petri_root_free (known->root);
          g_free (known->label);
          g_free (known);
          *link = g_slist_delete_link (*link, *link);
          continue;
        }
      known->shown = known->latest = is_shown ? known->latest : known->shown;
      link = &(*link)->next;
    }
}
