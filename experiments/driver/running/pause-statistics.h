/* The statistics of one run's pauses. Where there are too few values, the result is NAN. */
#pragma once

#include <glib.h>

/* Interpolates between the two nearest values. It sorts @values. */
double petri_percentile (double *values, gsize count, double percent);

/* The least share of any window of this length that lies outside the pauses, which are in order. */
double petri_minimum_utilisation (const double *starts, const double *durations, gsize count,
                                  double window);

/* Sorts the intervals, and makes one of those that overlap. Returns how many are left. */
gsize petri_merge_intervals (double *starts, double *durations, gsize count);
