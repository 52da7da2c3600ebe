/* The statistics of reports. Where there are too few values, the result is NAN. */
#pragma once

#include "running/pause-statistics.h"

/* A value, and its 95% confidence interval. */
typedef struct
{
  double value;
  double low;
  double high;
} PetriEstimate;

/* The arithmetic mean, with Student's interval. */
PetriEstimate petri_estimate_mean (const double *values, gsize count);

/* The ratio of the means, with Welch's interval on its logarithm. */
PetriEstimate petri_estimate_ratio (const double *values, gsize count, const double *baseline,
                                    gsize baseline_count);

/* Whether its interval includes 1. */
gboolean petri_ratio_is_within_noise (PetriEstimate ratio);

PetriEstimate petri_estimate_scale (PetriEstimate estimate, double factor);

/* A product of powers of the means of independent samples, such as a ratio or a geometric mean of
 * ratios. Zeroed, it is 1. */
typedef struct
{
  double logarithm;
  double variance; /* of the logarithm */
  double doubt;    /* the sum of each factor's variance squared over its degrees of freedom */
} PetriProduct;

void petri_product_multiply (PetriProduct *self, const double *values, gsize count, double power);

/* The interval is on the logarithm, with Welch and Satterthwaite's degrees of freedom. It is
 * widened by Bonferroni's rule to hold for so many @comparisons at once. */
PetriEstimate petri_product_estimate (const PetriProduct *self, guint comparisons);
