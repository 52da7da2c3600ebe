/* Survival curves, by Turnbull's estimator for lifetimes that are known only to lie in intervals
 * (1976). Each round shares out every interval's bytes among its steps, in proportion to what the
 * round before gave them. */
#include "census.h"

#define ROUNDS 1000
#define CLASS_CURVES 5

static void
improve (const PetriLifetimes *lifetimes, double *deaths)
{
  double next[PETRI_AGE_STEPS] = { 0 };

  for (guint first = 0; first < PETRI_AGE_STEPS; first++)
    {
      double within = 0;

      for (guint last = first; last < PETRI_AGE_STEPS; last++)
        {
          double share = (double) lifetimes->bytes[first][last] / (double) lifetimes->total_bytes;

          within += deaths[last];
          for (guint step = first; share > 0 && step <= last; step++)
            next[step] += share * deaths[step] / within;
        }
    }
  memcpy (deaths, next, sizeof next);
}

static void
include_age (PetriSurvivalCurve *curve, guint step)
{
  if (step >= PETRI_AGE_STEPS - 1)
    return;
  curve->first = MIN (curve->first, step);
  curve->last = MAX (curve->last, step);
}

static void
add_curve (GArray *curves, const PetriLifetimes *lifetimes)
{
  PetriSurvivalCurve curve = { lifetimes->name, .first = PETRI_AGE_STEPS };
  double deaths[PETRI_AGE_STEPS];

  if (lifetimes->total_bytes == 0)
    return;
  for (guint first = 0; first < PETRI_AGE_STEPS; first++)
    {
      deaths[first] = 1.0 / PETRI_AGE_STEPS;
      for (guint last = first; last < PETRI_AGE_STEPS; last++)
        if (lifetimes->bytes[first][last] > 0)
          {
            include_age (&curve, first - 1);
            include_age (&curve, last);
          }
    }
  for (guint round = 0; round < ROUNDS; round++)
    improve (lifetimes, deaths);
  for (guint step = PETRI_AGE_STEPS - 1; step-- > 0;)
    curve.shares[step] = curve.shares[step + 1] + deaths[step + 1];
  g_array_append_val (curves, curve);
}

static gint
compare_bytes (gconstpointer a, gconstpointer b)
{
  const PetriLifetimes *first = a, *second = b;

  if (first->total_bytes == second->total_bytes)
    return strcmp (first->name, second->name);
  return first->total_bytes > second->total_bytes ? -1 : 1;
}

GArray *
petri_estimate_survival (const PetriCensus *census)
{
  GArray *curves = g_array_new (FALSE, FALSE, sizeof (PetriSurvivalCurve));
  g_autoptr (GList) classes =
      g_list_sort (g_hash_table_get_values (census->classes), compare_bytes);
  g_autofree PetriLifetimes *all = g_new0 (PetriLifetimes, 1);

  all->name = "(all)";
  for (GList *each = classes; each != NULL; each = each->next)
    {
      const PetriLifetimes *lifetimes = each->data;

      all->total_bytes += lifetimes->total_bytes;
      for (guint first = 0; first < PETRI_AGE_STEPS; first++)
        for (guint last = first; last < PETRI_AGE_STEPS; last++)
          all->bytes[first][last] += lifetimes->bytes[first][last];
    }
  add_curve (curves, all);
  for (GList *each = classes; each != NULL && curves->len <= CLASS_CURVES; each = each->next)
    add_curve (curves, each->data);
  return curves;
}
