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
