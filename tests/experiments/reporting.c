/* The arithmetic of reports: intervals by simulation, and the ticks of axes. */
#include "suite.h"

#include "reporting/axis-scale.h"
#include "reporting/statistics.h"

#include <math.h>

#define RUNS 3
#define ROUNDS 4000

/* Runs around @mean, nearly normal, with a standard deviation of this share of it. */
static void
multiply_by_sample (PetriProduct *product, GRand *random, double mean, double noise, double power)
{
  double values[RUNS];

  for (guint run = 0; run < RUNS; run++)
    {
      double deviation = -6;
      for (guint i = 0; i < 12; i++)
        deviation += g_rand_double (random);
      values[run] = mean * (1 + noise * deviation);
    }
  petri_product_multiply (product, values, RUNS, power);
}

static void
test_the_interval_of_a_geometric_mean_holds_the_truth_95_times_in_100 (void)
{
  static const double ratios[] = { 0.5, 1, 2, 16 }, noises[] = { 0.02, 0.05, 0.05, 0.1 };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  guint hits = 0;

  for (guint round = 0; round < ROUNDS; round++)
    {
      PetriProduct product = { 0 };
      for (guint i = 0; i < G_N_ELEMENTS (ratios); i++)
        {
          multiply_by_sample (&product, random, 100 * ratios[i], noises[i], 0.25);
          multiply_by_sample (&product, random, 100, noises[i], -0.25);
        }
      PetriEstimate mean = petri_product_estimate (&product, 1);
      hits += mean.low <= 2 && 2 <= mean.high;
    }
  CU_ASSERT (0.94 * ROUNDS < hits && hits < 0.97 * ROUNDS);
}

static void
test_every_axis_has_a_few_ticks_within_its_range (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint round = 0; round < petri_test_count_cases (2000); round++)
    {
      double low = pow (10, g_rand_double_range (random, -6, 12));
      PetriScale scale = { low, low * (1 + pow (10, g_rand_double_range (random, -3, 8))),
                           g_rand_boolean (random) };
      guint room = g_rand_int_range (random, 3, 9);
      g_autoptr (GArray) ticks = petri_scale_choose_ticks (&scale, room);

      CU_ASSERT (ticks->len >= 1 && ticks->len <= room + 3);
      for (guint i = 0; i < ticks->len; i++)
        CU_ASSERT (fabs (petri_scale_locate (&scale, g_array_index (ticks, double, i)) - 0.5)
                   < 0.501);
    }
}

const PetriTest petri_tests[] = {
  PETRI_TEST (test_the_interval_of_a_geometric_mean_holds_the_truth_95_times_in_100),
  PETRI_TEST (test_every_axis_has_a_few_ticks_within_its_range),
  { NULL },
};
