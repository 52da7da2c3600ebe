/* Survival curves, by Turnbull's estimator for lifetimes that are known only to lie in intervals:
 * the shares of deaths by step under which those intervals are most likely.
 *
 * It is found by moving shares between two steps at a time. The usual iteration would take millions
 * of rounds to settle the low ages, since few objects are that young when a collection comes. */
#include "census.h"

#define SWEEPS 12
#define HALVINGS 16
#define CLASS_CURVES 5

/* Too few objects are younger than this step's age when a collection comes. */
#define FIRST_STEP_SHOWN 4

typedef struct
{
  double bytes;
  double share; /* of deaths within it */
  double sign;  /* 1 if it has the step that gains, and -1 if it has the one that loses */
} Interval;

/* The intervals that have just one of two steps. */
static guint
list_intervals (const PetriLifetimes *lifetimes, const double *deaths, guint low, guint high,
                Interval *intervals)
{
  guint count = 0;

  for (guint first = 0; first <= high; first++)
    {
      double share = 0;

      for (guint last = first; last < (first <= low ? high : PETRI_AGE_STEPS); last++)
        {
          share += deaths[last];
          if (lifetimes->bytes[first][last] > 0 && last >= (first <= low ? low : high))
            intervals[count++] =
                (Interval){ (double) lifetimes->bytes[first][last], share, first <= low ? 1 : -1 };
        }
    }
  return count;
}

/* Moves the best amount from step @high to step @low, or back. The likelihood is concave in it. */
static void
exchange (const PetriLifetimes *lifetimes, double *deaths, guint low, guint high)
{
  Interval intervals[PETRI_AGE_STEPS * PETRI_AGE_STEPS / 2];
  guint count = list_intervals (lifetimes, deaths, low, high, intervals);
  double least = -deaths[low], most = deaths[high];

  for (guint halving = 0; halving < HALVINGS; halving++)
    {
      double amount = (least + most) / 2, slope = 0;

      for (const Interval *each = intervals; each < intervals + count; each++)
        slope += each->sign * each->bytes / MAX (each->share + each->sign * amount, DBL_EPSILON);
      *(slope > 0 ? &least : &most) = amount;
    }
  deaths[low] += (least + most) / 2;
  deaths[high] -= (least + most) / 2;
}

static void
include_age (PetriSurvivalCurve *curve, guint step)
{
  if (step < FIRST_STEP_SHOWN || step >= PETRI_AGE_STEPS - 1)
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
  for (guint sweep = 0; sweep < SWEEPS; sweep++)
    for (guint high = 1; high < PETRI_AGE_STEPS; high++)
      for (guint low = 0; low < high; low++)
        exchange (lifetimes, deaths, low, high);
  for (guint step = PETRI_AGE_STEPS - 1; step-- > 0;)
    curve.shares[step] = curve.shares[step + 1] + deaths[step + 1];
  g_array_append_vals (curves, &curve, curve.first <= curve.last);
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
