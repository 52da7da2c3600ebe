/* The statistics of one run's pauses. */
#include "pause-statistics.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

double
petri_percentile (double *values, gsize count, double percent)
{
  if (count == 0)
    return NAN;
  gsl_sort (values, 1, count);
  return gsl_stats_quantile_from_sorted_data (values, 1, count, percent / 100);
}

gsize
petri_merge_intervals (double *starts, double *durations, gsize count)
{
  gsize kept = 0;

  if (count > 0)
    gsl_sort2 (starts, 1, durations, 1, count);
  for (gsize i = 0; i < count; i++)
    if (kept > 0 && starts[i] <= starts[kept - 1] + durations[kept - 1])
      durations[kept - 1] = fmax (durations[kept - 1], starts[i] + durations[i] - starts[kept - 1]);
    else
      {
        starts[kept] = starts[i];
        durations[kept++] = durations[i];
      }
  return kept;
}

/* Some worst window starts where a pause does, so only those are tried. */
double
petri_minimum_utilisation (const double *starts, const double *durations, gsize count,
                           double window)
{
  double worst = 0;
  double paused = 0; /* by the pauses from first up to next */

  for (gsize first = 0, next = 0; first < count; paused -= durations[first++])
    {
      double end = starts[first] + window;
      while (next < count && (next <= first || starts[next] < end))
        paused += durations[next++];
      worst = fmax (worst, paused - fmax (0, starts[next - 1] + durations[next - 1] - end));
    }
  return fmax (0, 1 - worst / window);
}
