/* The statistics of reports. */
#include "statistics.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#define UPPER_QUANTILE 0.975

static double
get_variance_of_mean (const double *values, gsize count)
{
  return gsl_stats_variance (values, 1, count) / (double) count;
}

PetriEstimate
petri_estimate_mean (const double *values, gsize count)
{
  double mean = count > 0 ? gsl_stats_mean (values, 1, count) : NAN;
  if (count < 2)
    return (PetriEstimate){ mean, NAN, NAN };

  double margin = gsl_cdf_tdist_Pinv (UPPER_QUANTILE, (double) count - 1)
                  * sqrt (get_variance_of_mean (values, count));
  return (PetriEstimate){ mean, mean - margin, mean + margin };
}

PetriEstimate
petri_estimate_ratio (const double *values, gsize count, const double *baseline,
                      gsize baseline_count)
{
  PetriProduct product = { 0 };

  petri_product_multiply (&product, baseline, baseline_count, -1);
  if (count > 0 && isfinite (product.logarithm) && gsl_stats_mean (values, 1, count) == 0)
    return (PetriEstimate){ 0, NAN, NAN };
  petri_product_multiply (&product, values, count, 1);
  return petri_product_estimate (&product, 1);
}

gboolean
petri_ratio_is_within_noise (PetriEstimate ratio)
{
  return ratio.low <= 1 && 1 <= ratio.high;
}

PetriEstimate
petri_estimate_scale (PetriEstimate estimate, double factor)
{
  return (PetriEstimate){ estimate.value * factor, estimate.low * factor, estimate.high * factor };
}

void
petri_product_multiply (PetriProduct *self, const double *values, gsize count, double power)
{
  double mean = count > 0 ? gsl_stats_mean (values, 1, count) : NAN;
  /* To first order, the variance of a mean's logarithm is its variance over its square. */
  double variance =
      count > 1 ? power * power * get_variance_of_mean (values, count) / (mean * mean) : NAN;

  self->logarithm += mean > 0 ? power * log (mean) : NAN;
  self->variance += variance;
  self->doubt += variance * variance / ((double) count - 1);
}

PetriEstimate
petri_product_estimate (const PetriProduct *self, guint comparisons)
{
  double freedom = self->variance * self->variance / self->doubt;
  double margin = sqrt (self->variance);

  if (isfinite (freedom))
    margin *= gsl_cdf_tdist_Pinv (1 - (1 - UPPER_QUANTILE) / comparisons, freedom);
  return (PetriEstimate){ exp (self->logarithm), exp (self->logarithm - margin),
                          exp (self->logarithm + margin) };
}
