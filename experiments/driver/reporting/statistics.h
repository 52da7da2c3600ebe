/* The statistics of reports. Where there are too few values, the result is NAN. */
#pragma once

#include <glib.h>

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

/* Interpolates between the two nearest values. It sorts @values. */
double petri_percentile (double *values, gsize count, double percent);

/* The least share of any window of this length that lies outside the pauses, which are in order. */
double petri_minimum_utilisation (const double *starts, const double *durations, gsize count,
                                  double window);
