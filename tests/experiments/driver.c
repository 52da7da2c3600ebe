/* The petri command's statistics, and its readers of GC logs and runs.csv. */
#include "suite.h"

#include "files.h"
#include "reporting/statistics.h"
#include "running/gc-log.h"
#include "running/results.h"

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
          starts[i] = now += g_rand_int_range (random, 0, 20);
          durations[i] = g_rand_int_range (random, 0, 10);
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
      ASSERT_NEAR (petri_minimum_utilisation (starts, durations, count, window),
                   1 - (double) worst / window);
    }
}

static void
test_both_forms_of_hotspots_log (void)
{
  static const char text[] =
      "[0.003s][info][gc] Using Serial\n"
      "[0,204s][info][gc] GC(3) Pause Young (Allocation Failure) 9M->2M(20M) 1,250ms\n"
      "[0.300s][info][gc] GC(4) Concurrent Mark Cycle 5.000ms\n"
      "0.400: [Full GC (Ergonomics)  900K->200K(2000K), 0.0025000 secs]\n"
      "0.500: [GC concurrent-mark-end, 0.0100000 secs]\n"
      "0.600: [GC (CMS Final Remark)  900K(2000K), 0.0010000 secs]\n"
      "[0.700s][info][gc] GC(5) Pause You";
  g_autoptr (PetriGcLog) log = petri_gc_log_parse (text, strlen (text));
  const PetriLoggedPause *pauses = (const PetriLoggedPause *) log->pauses->data;

  CU_ASSERT_EQUAL_FATAL (log->pauses->len, 3);
  ASSERT_NEAR (pauses[0].start_ms, 202.75);
  ASSERT_NEAR (pauses[0].before[0], 9 << 20);
  ASSERT_NEAR (pauses[1].duration_ms, 2.5);
  ASSERT_NEAR (pauses[1].after[0], 200 << 10);
  CU_ASSERT (pauses[0].kind == PETRI_PAUSE_YOUNG && pauses[1].kind == PETRI_PAUSE_FULL
             && pauses[2].kind == PETRI_PAUSE_CYCLE);
  CU_ASSERT (isnan (pauses[0].copied_bytes) && isnan (log->allocated_bytes));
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
  PETRI_TEST (test_both_forms_of_hotspots_log),
  PETRI_TEST (test_rows_survive_the_csv_file),
  PETRI_TEST (test_relative_paths),
  { NULL },
};
