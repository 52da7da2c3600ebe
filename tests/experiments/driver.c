/* The petri command's statistics, and its readers of GC logs and runs.csv. */
#include "suite.h"

#include "files.h"
#include "publishing/equivalence.h"
#include "running/gc-log.h"
#include "running/results.h"

#include <gsl/gsl_randist.h>
#include <math.h>

#define ASSERT_NEAR(actual, expected) CU_ASSERT (fabs ((actual) - (expected)) < 0.001)

/* By hand: s = 1.5811, and Student's t for 4 degrees of freedom is 2.7764. */
static void
test_interval_of_a_mean (void)
{
  PetriEstimate mean = petri_estimate_mean ((double[]){ 1, 2, 3, 4, 5 }, 5);
  ASSERT_NEAR (mean.value, 3);
  ASSERT_NEAR (mean.low, 1.0368);
  ASSERT_NEAR (mean.high, 4.9632);
  CU_ASSERT (isnan (petri_estimate_mean ((double[]){ 1 }, 1).low));
  CU_ASSERT (isnan (petri_estimate_mean (NULL, 0).value));
}

/* By hand: each squared relative error is 1/300, so there are 4 degrees of freedom, and the margin
 * is a factor of exp (2.7764 * sqrt (2 / 300)) = 1.25445. */
static void
test_interval_of_a_ratio (void)
{
  PetriEstimate ratio =
      petri_estimate_ratio ((double[]){ 18, 20, 22 }, 3, (double[]){ 9, 10, 11 }, 3);
  ASSERT_NEAR (ratio.value, 2);
  ASSERT_NEAR (ratio.low, 1.5943);
  ASSERT_NEAR (ratio.high, 2.5089);
  ASSERT_NEAR (petri_estimate_ratio ((double[]){ 4, 4 }, 2, (double[]){ 2, 2 }, 2).high, 2);
}

static void
test_percentiles (void)
{
  double values[] = { 40, 10, 30, 20 };
  ASSERT_NEAR (petri_percentile (values, 4, 50), 25);
  ASSERT_NEAR (petri_percentile (values, 4, 90), 37);
  ASSERT_NEAR (petri_percentile (values, 4, 100), 40);
}

static void
test_utilisation_equals_that_of_the_worst_window (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint round = 0; round < petri_test_count_cases (300); round++)
    {
      double starts[10], durations[10];
      gboolean is_paused[400] = { FALSE };
      int count = g_rand_int_range (random, 0, 10), window = g_rand_int_range (random, 1, 80),
          worst = 0;

      for (int i = 0, now = 0; i < count; i++)
        {
          starts[i] = now = g_rand_int_range (random, 0, 150);
          durations[i] = g_rand_int_range (random, 0, 20);
          while (now < starts[i] + durations[i])
            is_paused[now++] = TRUE;
        }
      for (int start = 0; start + window < 400; start++)
        {
          int paused = 0;
          for (int i = start; i < start + window; i++)
            paused += is_paused[i];
          worst = MAX (worst, paused);
        }

      gsize merged = petri_merge_intervals (starts, durations, count);
      ASSERT_NEAR (petri_minimum_utilisation (starts, durations, merged, window),
                   1 - (double) worst / window);
    }
}

/* How often each verdict comes for 45 ratios of ten runs each, of which some @changed by @factor.
 */
static void
simulate_repeats (double noise, double factor, guint changed, double shares[3])
{
  enum
  {
    REPEATS = 400,
    RATIOS = 45,
    RUNS = 10
  };
  gsl_rng *random = gsl_rng_alloc (gsl_rng_mt19937);

  shares[PETRI_AGREES] = shares[PETRI_UNDECIDED] = shares[PETRI_DIFFERS] = 0;
  for (guint repeat = 0; repeat < REPEATS; repeat++)
    {
      PetriAgreement verdict = PETRI_AGREES;
      for (guint ratio = 0; ratio < RATIOS; ratio++)
        {
          PetriProduct change = { 0 };
          for (guint sample = 0; sample < 4; sample++)
            {
              double times[RUNS];
              for (guint i = 0; i < RUNS; i++)
                times[i] = gsl_ran_lognormal (
                    random, sample == 0 && ratio < changed ? log (factor) : 0, noise);
              petri_product_multiply (&change, times, RUNS, sample < 2 ? 1 : -1);
            }
          PetriAgreement one = petri_equivalence_judge (&change, 0.1, RATIOS);
          verdict = MAX (verdict, one);
        }
      shares[verdict] += 1.0 / REPEATS;
    }
  gsl_rng_free (random);
}

static void
test_error_rates_of_the_verdict (void)
{
  double shares[3];

  simulate_repeats (0.02, 1, 0, shares);
  CU_ASSERT (shares[PETRI_AGREES] > 0.99);
  simulate_repeats (0.3, 1, 0, shares);
  CU_ASSERT (shares[PETRI_DIFFERS] < 0.02 && shares[PETRI_AGREES] == 0);

  /* On the margin itself, both errors are at their most likely. */
  simulate_repeats (0.02, 1.1, 1, shares);
  CU_ASSERT (shares[PETRI_AGREES] < 0.05);
  simulate_repeats (0.02, 1.1, 45, shares);
  CU_ASSERT (shares[PETRI_DIFFERS] < 0.05);

  simulate_repeats (0.02, 1.2, 1, shares);
  CU_ASSERT (shares[PETRI_DIFFERS] > 0.99);
}

static void
test_hotspots_unified_log (void)
{
  static const char text[] =
      "[0.003s][info][gc] Using Serial\n"
      "[0,204s][info][gc] GC(3) Pause Young (Allocation Failure) 9M->2M(20M) 1,250ms\n"
      "[0.300s][info][gc] GC(4) Concurrent Mark Cycle 5.000ms\n"
      "[0.400s][info][gc] GC(6) Pause Full (Allocation Failure) 9M->2M(20M) 7.000ms\n"
      "[0.400s][info][gc] GC(5) Pause Young (Allocation Failure) 9M->2M(20M) 7.500ms\n"
      "[0.500s][info][gc,phases] GC(7) y: Pause Mark End 0.010ms\n"
      "[0.700s][info][gc] GC(8) Pause You";
  g_autoptr (PetriGcLog) log = petri_gc_log_parse (text, strlen (text));
  const PetriLoggedPause *pauses = (const PetriLoggedPause *) log->pauses->data;

  CU_ASSERT_FATAL (log->pauses->len == 3 && log->is_understood);
  ASSERT_NEAR (pauses[0].start_ms, 202.75);
  ASSERT_NEAR (pauses[0].before[0], 9 << 20);
  ASSERT_NEAR (pauses[1].duration_ms, 7.5);
  CU_ASSERT (pauses[0].kind == PETRI_PAUSE_YOUNG && pauses[1].kind == PETRI_PAUSE_FULL
             && pauses[2].kind == PETRI_PAUSE_CYCLE);
  CU_ASSERT (isnan (pauses[0].copied_bytes) && log->exit.sums == NULL);
}

static void
test_hotspots_classic_log (void)
{
  static const char text[] = "0.400: [Full GC (Ergonomics)  900K->200K(2000K), 0.0025000 secs]\n"
                             "0.500: [GC pause (G1 Evacuation Pause) (young)0.501: [GC "
                             "concurrent-mark-end, 0.2800000 secs]\n"
                             " 9M->2M(20M), 0.0200000 secs]\n"
                             "0.6000.600: : [GC concurrent-cleanup-start]\n"
                             "[GC remark, 0.0010000 secs]\n";
  g_autoptr (PetriGcLog) log = petri_gc_log_parse (text, strlen (text));
  const PetriLoggedPause *pauses = (const PetriLoggedPause *) log->pauses->data;

  CU_ASSERT_FATAL (log->pauses->len == 3 && log->is_understood);
  ASSERT_NEAR (pauses[0].after[0], 200 << 10);
  ASSERT_NEAR (pauses[1].start_ms, 500);
  ASSERT_NEAR (pauses[1].duration_ms, 20);
  ASSERT_NEAR (pauses[2].start_ms, 600);
  CU_ASSERT (pauses[0].kind == PETRI_PAUSE_FULL && pauses[1].kind == PETRI_PAUSE_YOUNG
             && pauses[2].kind == PETRI_PAUSE_CYCLE);
}

static void
test_a_log_that_may_lack_pauses_is_not_trusted (void)
{
  static const char *const texts[] = {
    "", "0.100: [Pause Init Mark, 0.120 ms]\n", "0.100: [GC (Allocation Failure) 9K->",
    "[0.100s][info][gc] GC(0) Garbage Collection (Warmup) 9M(10%)->2M(3%)\n"
  };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autoptr (PetriGcLog) log = petri_gc_log_parse (texts[i], strlen (texts[i]));
      CU_ASSERT (!log->is_understood);
    }
}

static void
test_rows_survive_the_csv_file (void)
{
  char *labels[] = { "=1+1", "a,\"b\"", "'quoted'", "-Xmx1g", "@é;", NULL };
  g_autoptr (PetriResults) written = petri_results_new (g_strdupv (labels));
  PetriRow *row = petri_row_new ();
  g_autoptr (GString) text = g_string_new ("\xEF\xBB\xBF");

  row->labels = g_strdupv (labels);
  row->id = g_strdup ("1-1");
  row->figures[PETRI_FIGURE_ALLOCATED] = 123456789012345;
  row->host_cpu = g_strdup ("Z80, 4 MHz");
  petri_row_set (row, petri_figure_from_name ("error"), 0.000012345);
  petri_results_add (written, row);
  g_autofree char *formatted = petri_results_format (written);
  g_string_append (text, formatted);
  g_string_replace (text, "\n", "\r\n\r\n", 0);
  CU_ASSERT_PTR_NOT_NULL (strstr (text->str, "\n'=1+1,"));

  g_autoptr (PetriResults) read = petri_results_parse (text->str, text->len, "runs.csv", NULL);
  CU_ASSERT_FATAL (read != NULL && read->rows->len == 1);
  const PetriRow *copy = read->rows->pdata[0];
  CU_ASSERT (g_strv_equal ((const char *const *) copy->labels, (const char *const *) labels));
  CU_ASSERT (copy->figures[PETRI_FIGURE_ALLOCATED] == 123456789012345
             && isnan (copy->figures[PETRI_FIGURE_WALL]));
  CU_ASSERT_STRING_EQUAL (copy->host_cpu, "Z80, 4 MHz");
  CU_ASSERT_EQUAL_FATAL (read->extra_figures->len, 1);
  int extra = g_array_index (read->extra_figures, int, 0);
  CU_ASSERT_STRING_EQUAL (petri_figure_get_name (extra), "error");
  CU_ASSERT (petri_row_get (copy, extra) == 0.000012345);
}

static void
test_relative_paths (void)
{
  static const char *const cases[][3] = { { "/a/b/c", "/a/d", "../b/c" },
                                          { "/a", "/a", "." },
                                          { "/ab", "/a", "../ab" },
                                          { "/a/b", "/", "a/b" } };
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *relative = petri_path_make_relative (cases[i][0], cases[i][1]);
      CU_ASSERT_STRING_EQUAL (relative, cases[i][2]);
    }
}

const PetriTest petri_tests[] = {
  PETRI_TEST (test_interval_of_a_mean),
  PETRI_TEST (test_interval_of_a_ratio),
  PETRI_TEST (test_percentiles),
  PETRI_TEST (test_utilisation_equals_that_of_the_worst_window),
  PETRI_TEST (test_error_rates_of_the_verdict),
  PETRI_TEST (test_hotspots_unified_log),
  PETRI_TEST (test_hotspots_classic_log),
  PETRI_TEST (test_a_log_that_may_lack_pauses_is_not_trusted),
  PETRI_TEST (test_rows_survive_the_csv_file),
  PETRI_TEST (test_relative_paths),
  { NULL },
};
