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
  if (count == 0 || baseline_count == 0)
    return (PetriEstimate){ NAN, NAN, NAN };
  double mean = gsl_stats_mean (values, 1, count);
  double baseline_mean = gsl_stats_mean (baseline, 1, baseline_count);
  double ratio = baseline_mean > 0 ? mean / baseline_mean : NAN;
  if (count < 2 || baseline_count < 2 || !(ratio > 0))
    return (PetriEstimate){ ratio, NAN, NAN };

  /* To first order, the variance of a mean's logarithm is its variance over its square. */
  double one = get_variance_of_mean (values, count) / (mean * mean);
  double other = get_variance_of_mean (baseline, baseline_count) / (baseline_mean * baseline_mean);
  double freedom =
      pow (one + other, 2)
      / (one * one / ((double) count - 1) + other * other / ((double) baseline_count - 1));
  double margin =
      isfinite (freedom) ? gsl_cdf_tdist_Pinv (UPPER_QUANTILE, freedom) * sqrt (one + other) : 0;
  return (PetriEstimate){ ratio, ratio * exp (-margin), ratio * exp (margin) };
}
