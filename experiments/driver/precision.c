/* Adds runs round by round, as the planned ones were done, so that drift falls on all alike. */
#include "precision.h"

#include "reporting/statistics.h"

#include <math.h>
#include <stdio.h>

/* A few runs may agree by luck, and stopping then would make the interval too narrow. */
#define FEWEST_RUNS 5

typedef struct
{
  GArray *values; /* of the runs that are ok */
  guint runs;
  double spent_ms;
} Tally;

static void
clear_tally (gpointer data)
{
  g_array_unref (((Tally *) data)->values);
}

/* One for each combination. */
static GArray *
tally_runs (const PetriSession *self)
{
  const PetriExperiment *experiment = self->experiment;
  int figure = petri_figure_from_name (
      petri_config_get (experiment->config, "experiment.precision-of")->text);
  GArray *tallies = g_array_new (FALSE, FALSE, sizeof (Tally));

  g_array_set_clear_func (tallies, clear_tally);
  for (guint i = 0; i < experiment->cell_count; i++)
    g_array_append_vals (tallies, &(Tally){ g_array_new (FALSE, FALSE, sizeof (double)) }, 1);
  for (guint i = 0; i < self->results->rows->len; i++)
    {
      const PetriRow *row = self->results->rows->pdata[i];
      Tally *tally = &g_array_index (
          tallies, Tally, petri_run_parse_id (experiment, row->id) / experiment->run_limit);
      double value = petri_row_get (row, figure);

      tally->runs++;
      tally->spent_ms += fmax (row->figures[PETRI_FIGURE_PROCESS], 0);
      if (row->status == PETRI_STATUS_OK && isfinite (value))
        g_array_append_val (tally->values, value);
    }
  return tallies;
}

static gboolean
is_too_wide (const Tally *tally, double precision)
{
  PetriEstimate mean = petri_estimate_mean ((double *) tally->values->data, tally->values->len);

  return tally->values->len > 0
         && (tally->values->len < FEWEST_RUNS
             || mean.high - mean.value > precision * fabs (mean.value));
}

static guint
find_next_run (const PetriSession *self, guint cell, const Tally *tally)
{
  guint first = cell * self->experiment->run_limit;
  guint run = first + tally->runs;

  /* If that one is done, somebody has deleted an earlier one. */
  while (run > first && petri_run_is_done (self->experiment, self->folder, run))
    run--;
  return run;
}

/* The budget is held against the recorded times, so the same command adds nothing a second time. */
static GArray *
plan_round (const PetriSession *self, guint *too_wide)
{
  const PetriExperiment *experiment = self->experiment;
  g_autoptr (GArray) tallies = tally_runs (self);
  g_autoptr (GRand) random = g_rand_new_with_seed (
      petri_config_get (experiment->config, "experiment.seed")->number + self->results->rows->len);
  GArray *round = g_array_new (FALSE, FALSE, sizeof (guint));
  double expected_ms = 0;

  *too_wide = 0;
  for (guint cell = 0; cell < tallies->len; cell++)
    {
      const Tally *tally = &g_array_index (tallies, Tally, cell);
      gboolean wants_more = is_too_wide (tally, experiment->precision);

      *too_wide += wants_more;
      expected_ms += tally->spent_ms;
      if (wants_more && tally->runs < experiment->run_limit)
        {
          guint run = find_next_run (self, cell, tally);
          g_array_insert_val (round, g_rand_int_range (random, 0, (gint32) round->len + 1), run);
          expected_ms += tally->spent_ms / tally->runs;
        }
    }
  if (expected_ms * 1e6
      > (double) petri_config_get (experiment->config, "experiment.budget")->number)
    g_array_set_size (round, 0);
  return round;
}

static gboolean
refine (PetriSession *self, GError **error)
{
  double percent = self->experiment->precision * 100;

  while (TRUE)
    {
      guint too_wide;
      g_autoptr (GArray) round = plan_round (self, &too_wide);

      if (too_wide > 0)
        fprintf (stderr, "%u of the combinations are not known to within %g%%%s\n", too_wide,
                 percent,
                 round->len > 0 ? " yet"
                                : ", and no more runs fit experiment.budget or the limit on runs.");
      if (round->len == 0)
        return TRUE;
      if (!petri_session_perform (self, round, error))
        return FALSE;
    }
}

static void
print_cautions (const PetriResults *results)
{
  guint busy = 0;
  double worst = 0;

  for (guint i = 0; i < results->rows->len; i++)
    {
      const PetriRow *row = results->rows->pdata[i];
      if (petri_row_was_crowded (row))
        {
          busy++;
          worst = fmax (worst, row->figures[PETRI_FIGURE_OTHER_LOAD]);
        }
    }
  if (busy > 0)
    fprintf (stderr,
             "The machine was busy during %u of the runs: other programs had up to %.0f%% of its "
             "processors' time. See other_load in runs.csv.\n",
             busy, worst * 100);
  if (petri_results_have_unlike_processors (results))
    fprintf (stderr, "The runs were done on unlike processors, whose times are never combined. See "
                     "host_cpu in runs.csv.\n");
}

gboolean
petri_session_conduct (PetriSession *self, GError **error)
{
  if (!petri_session_complete (self, error)
      || (self->experiment->precision > 0 && !refine (self, error)))
    return FALSE;

  g_autoptr (GArray) pending = petri_session_gather (self, error);
  print_cautions (self->results);
  return pending != NULL;
}
