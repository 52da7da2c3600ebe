/* Ratios, normalised sweeps, lower bounds, and their geometric means. */
#include "quantity.h"

#include "distillation.h"

#include <math.h>

static double
measure_share_outside_pauses (const PetriRow *row, int unused)
{
  return petri_measure_outside_pauses (row, PETRI_FIGURE_WALL) / row->figures[PETRI_FIGURE_WALL];
}

static PetriMeasure
get_measure (const PetriQuantity *self)
{
  return self->yardstick == PETRI_OVER_WALL_TIME ? measure_share_outside_pauses
                                                 : petri_measure_figure;
}

PetriQuantity *
petri_quantity_new (const PetriSummary *summary, int figure, PetriYardstick yardstick)
{
  const GPtrArray *groups = summary->groups;
  PetriQuantity *self = g_new (PetriQuantity, 1);
  g_autofree double *best = g_new (double, summary->workload_count);

  *self = (PetriQuantity){ summary, figure, yardstick,
                           yardstick == PETRI_OVER_DISTILLED ? petri_distil (summary, figure)
                                                             : g_new (double, groups->len),
                           g_new0 (gboolean, summary->workload_count) };
  for (guint i = 0; i < summary->workload_count; i++)
    best[i] = NAN;
  for (guint i = 0; i < groups->len; i++)
    {
      const PetriGroup *group = groups->pdata[i];
      best[group->workload] = fmin (best[group->workload],
                                    petri_group_estimate (group, get_measure (self), figure).value);
    }
  for (guint i = 0; i < summary->workload_count; i++)
    self->workload_count += self->has_workload[i] = !isnan (best[i]);
  for (guint i = 0; i < groups->len && yardstick != PETRI_OVER_DISTILLED; i++)
    self->divisors[i] =
        yardstick == PETRI_OVER_BEST ? best[((PetriGroup *) groups->pdata[i])->workload] : 1;
  return self;
}

void
petri_quantity_free (PetriQuantity *self)
{
  g_free (self->divisors);
  g_free (self->has_workload);
  g_free (self);
}

GPtrArray *
petri_quantities_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) petri_quantity_free);
}

static double
get_divisor (const PetriQuantity *self, const PetriGroup *group)
{
  return self->divisors[group->index] > 0 ? self->divisors[group->index] : NAN;
}

PetriEstimate
petri_quantity_estimate (const PetriQuantity *self, const PetriGroup *group)
{
  if (self->yardstick == PETRI_OVER_BASELINE)
    return petri_group_compare (group, self->figure);
  return petri_estimate_scale (petri_group_estimate (group, get_measure (self), self->figure),
                               1 / get_divisor (self, group));
}

static void
multiply_by_group (PetriProduct *product, const PetriQuantity *self, const PetriGroup *group,
                   double power)
{
  g_autoptr (GArray) values = petri_group_collect (group, get_measure (self), self->figure);
  petri_product_multiply (product, (double *) values->data, values->len, power);
}

static void
multiply_by_mean (PetriProduct *product, const PetriQuantity *self, const PetriContender *contender,
                  double sign)
{
  double power = sign / self->workload_count;
  guint count = 0;

  for (guint i = 0; i < contender->groups->len; i++)
    {
      const PetriGroup *group = contender->groups->pdata[i];
      if (!self->has_workload[group->workload])
        continue;
      count++;
      /* A mean over itself is exactly 1, however noisy it is. */
      if (self->yardstick == PETRI_OVER_BASELINE && group->baseline == group
          && petri_group_estimate (group, petri_measure_figure, self->figure).value > 0)
        continue;
      multiply_by_group (product, self, group, power);
      product->logarithm -= power * log (get_divisor (self, group));
      if (self->yardstick == PETRI_OVER_BASELINE)
        multiply_by_group (product, self, group->baseline, -power);
    }
  if (count == 0 || count < self->workload_count)
    product->logarithm = NAN;
}

PetriEstimate
petri_quantity_average (const PetriQuantity *self, const PetriContender *contender)
{
  PetriProduct product = { 0 };
  multiply_by_mean (&product, self, contender, 1);
  return petri_product_estimate (&product, 1);
}

PetriEstimate
petri_quantity_compare (const PetriQuantity *self, const PetriContender *one,
                        const PetriContender *other, guint comparisons)
{
  PetriProduct product = { 0 };
  multiply_by_mean (&product, self, one, 1);
  multiply_by_mean (&product, self, other, -1);
  return petri_product_estimate (&product, comparisons);
}
