/* Compares a repeated experiment with the published one. */
#include "verdict.h"

#include "running/lock.h"

#include <math.h>
#include <stdio.h>

static const PetriFigure counts[] = { PETRI_FIGURE_COLLECTIONS, PETRI_FIGURE_ALLOCATED,
                                      PETRI_FIGURE_COPIED, PETRI_FIGURE_PROMOTED };

static const char *const judgements[] = { "agrees", "undecided", "differs" };

/* A timed figure, before it is known how many there are. */
typedef struct
{
  const PetriGroup *group;
  const char *subject;
  PetriProduct was;
  PetriProduct is;
  gboolean must_agree; /* or else it only must not differ */
} Comparison;

typedef struct
{
  const PetriSummary *published;
  gboolean is_same_vm;
  PetriTable *findings;
  GHashTable *by_id; /* the repeated groups */
  GArray *comparisons;
  guint finding_count;
  guint tally[PETRI_DIFFERS + 1];
  guint exact_runs;
  guint timed_groups; /* with a run that is ok */
  guint other_groups; /* timed, with none */
} Judge;

/* Groups are matched by the ids of their runs, since a label that is a path may have changed. */
static GHashTable *
index_by_id (const PetriSummary *summary)
{
  GHashTable *groups = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; i < summary->results->rows->len; i++)
    {
      const PetriRow *row = summary->results->rows->pdata[i];
      g_hash_table_insert (groups, row->id, (gpointer) petri_summary_find (summary, row->labels));
    }
  return groups;
}

static const PetriGroup *
find_counterpart (GHashTable *by_id, const PetriGroup *group)
{
  const char *id = group != NULL ? ((PetriRow *) group->rows->pdata[0])->id : NULL;
  return id != NULL ? g_hash_table_lookup (by_id, id) : NULL;
}

static void
add_finding (Judge *self, const PetriGroup *group, const char *subject, char *was, char *now,
             const char *judgement)
{
  g_autofree char *name = g_strjoinv (", ", group->labels);
  const char *cells[] = { name, subject, was, now, judgement };

  for (gsize i = 0; i < G_N_ELEMENTS (cells); i++)
    petri_table_add (self->findings, "%s", cells[i]);
  self->finding_count++;
  for (gsize i = 0; i < G_N_ELEMENTS (judgements); i++)
    self->tally[i] += g_str_equal (judgement, judgements[i]);
  g_free (was);
  g_free (now);
}

static char *
format_count (double count)
{
  return isfinite (count) ? g_strdup_printf ("%.0f", count) : g_strdup ("-");
}

static gboolean
are_equal (double one, double other)
{
  return one == other || (isnan (one) && isnan (other));
}

static gboolean
lock_matches (const PetriConfig *lock, const char *pattern)
{
  const GPtrArray *entries = petri_config_get_entries (lock);

  for (guint i = 0; i < entries->len; i++)
    {
      const PetriConfigEntry *entry = entries->pdata[i];
      g_autofree char *line = g_strconcat (entry->name, "=", entry->text, NULL);
      if (g_regex_match_simple (pattern, line, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return TRUE;
    }
  return FALSE;
}

/* Format 1 counted part of the warm-up's allocation, and too few bytes as promoted by full pauses
 * and by G1's mixed ones. */
static gboolean
was_counted_otherwise (const Judge *self, const PetriRow *old, PetriFigure figure)
{
  const PetriConfig *lock = self->published->lock;

  if (petri_lock_get_format (lock) != 1)
    return FALSE;
  if (figure == PETRI_FIGURE_ALLOCATED)
    return lock_matches (lock, "warm-up=.*[1-9]");
  return figure == PETRI_FIGURE_PROMOTED
         && (old->figures[PETRI_FIGURE_FULL_COLLECTIONS] > 0
             || lock_matches (lock, "(collector|options)=.*g1"));
}

/* Returns whether the runs agree. Where a timeout cut a run is not repeatable. */
static gboolean
compare_run (Judge *self, const PetriGroup *group, const PetriRow *old, const PetriRow *now)
{
  guint before = self->finding_count;

  if (old->status != now->status)
    add_finding (self, group, "status", g_strdup (petri_status_names[old->status]),
                 g_strdup (petri_status_names[now->status]), "differs");
  if (old->status != now->status || old->status == PETRI_STATUS_TIMEOUT
      || old->status == PETRI_STATUS_CRASHED)
    return old->status == now->status;

  for (gsize i = 0; i < G_N_ELEMENTS (counts); i++)
    if (!are_equal (old->figures[counts[i]], now->figures[counts[i]]))
      add_finding (self, group, petri_figure_names[counts[i]],
                   format_count (old->figures[counts[i]]), format_count (now->figures[counts[i]]),
                   was_counted_otherwise (self, old, counts[i]) ? "format 1 counted it otherwise"
                                                                : "differs");
  if (old->output_hash != NULL && g_strcmp0 (old->output_hash, now->output_hash) != 0)
    add_finding (self, group, "stdout_sha256", g_strndup (old->output_hash, 12),
                 g_strndup (now->output_hash, 12), "differs");
  return self->finding_count == before;
}

/* The repetitions of a deterministic run are all alike, so any one of the new ones will do. */
static void
compare_runs (Judge *self, const PetriGroup *old, const PetriGroup *now)
{
  self->exact_runs += old->rows->len;
  for (guint i = 0; i < old->rows->len; i++)
    if (!compare_run (self, old, old->rows->pdata[i],
                      now->rows->pdata[MIN (i, now->rows->len - 1)]))
      return;
}

static char *
describe_statuses (const PetriGroup *group)
{
  g_autofree char *failures = petri_group_describe_failures (group);
  return g_strdup_printf ("%u ok%s%s", group->counts[PETRI_STATUS_OK],
                          *failures != '\0' ? ", " : "", failures);
}

/* A timed run may fail only now and then, so groups agree if they share an outcome. */
static void
compare_statuses (Judge *self, const PetriGroup *old, const PetriGroup *now)
{
  gboolean share_one = FALSE, share_all = TRUE;
  for (guint status = 0; status < PETRI_STATUS_COUNT; status++)
    {
      share_one |= old->counts[status] > 0 && now->counts[status] > 0;
      share_all &= (old->counts[status] > 0) == (now->counts[status] > 0);
    }
  if (!share_all)
    add_finding (self, old, "runs", describe_statuses (old), describe_statuses (now),
                 share_one ? "moved" : "differs");
}

static char *
format_product (const PetriProduct *product)
{
  PetriEstimate estimate = petri_product_estimate (product, 1);
  return isfinite (estimate.low)
             ? g_strdup_printf ("%.2f (%.2f to %.2f)", estimate.value, estimate.low, estimate.high)
             : g_strdup_printf ("%.2f", estimate.value);
}

static void
multiply (PetriProduct *product, const PetriGroup *group, PetriFigure figure, double power)
{
  g_autoptr (GArray) values = petri_group_collect (group, petri_measure_figure, figure);
  petri_product_multiply (product, (double *) values->data, values->len, power);
}

static const char *
get_processor (const PetriGroup *group)
{
  return ((PetriRow *) group->rows->pdata[0])->host_cpu;
}

/* Another machine changes every time, so what must hold is the ratio to the baseline. */
static void
plan_ratio (Judge *self, const PetriGroup *old, const PetriGroup *now)
{
  const PetriGroup *baseline = find_counterpart (self->by_id, old->baseline);
  Comparison ratio = { old, "wall time ratio", .must_agree = TRUE };

  if (old->baseline == old || baseline == NULL || old->baseline->counts[PETRI_STATUS_OK] == 0)
    return;
  multiply (&ratio.was, old, PETRI_FIGURE_WALL, 1);
  multiply (&ratio.was, old->baseline, PETRI_FIGURE_WALL, -1);
  multiply (&ratio.is, now, PETRI_FIGURE_WALL, 1);
  multiply (&ratio.is, baseline, PETRI_FIGURE_WALL, -1);
  if (g_strcmp0 (get_processor (now), get_processor (baseline)) != 0)
    ratio.is.logarithm = NAN;
  g_array_append_val (self->comparisons, ratio);
}

/* A ratio cannot show a change that slows the baseline as much as the rest. Collectors adapt to the
 * machine, so their number of pauses is held against them only if the VM has changed. */
static void
plan_collections (Judge *self, const PetriGroup *old, const PetriGroup *now)
{
  Comparison collections = { old, "collections" };

  multiply (&collections.was, old, PETRI_FIGURE_COLLECTIONS, 1);
  multiply (&collections.is, now, PETRI_FIGURE_COLLECTIONS, 1);
  if (!self->is_same_vm && isfinite (collections.was.logarithm + collections.is.logarithm))
    g_array_append_val (self->comparisons, collections);
}

static void
compare_group (Judge *self, const PetriGroup *old, const PetriGroup *now)
{
  if (now == NULL)
    add_finding (self, old, "runs", describe_statuses (old), g_strdup ("not in the lock"),
                 "differs");
  else if (((PetriRow *) now->rows->pdata[0])->figures[PETRI_FIGURE_DETERMINISTIC] > 0)
    compare_runs (self, old, now);
  else
    {
      compare_statuses (self, old, now);
      self->other_groups += old->counts[PETRI_STATUS_OK] == 0;
      if (old->counts[PETRI_STATUS_OK] == 0)
        return;
      self->timed_groups++;
      plan_ratio (self, old, now);
      plan_collections (self, old, now);
    }
}

static void
judge_comparisons (Judge *self, double margin)
{
  for (guint i = 0; i < self->comparisons->len; i++)
    {
      const Comparison *one = &g_array_index (self->comparisons, Comparison, i);
      PetriProduct change = { one->is.logarithm - one->was.logarithm,
                              one->is.variance + one->was.variance,
                              one->is.doubt + one->was.doubt };
      PetriAgreement agreement = petri_equivalence_judge (&change, margin, self->comparisons->len);

      if (one->must_agree || agreement == PETRI_DIFFERS)
        add_finding (self, one->group, one->subject, format_product (&one->was),
                     format_product (&one->is), judgements[agreement]);
    }
}

static PetriAgreement
conclude (const Judge *self, double margin)
{
  const guint *tally = self->tally;

  if (tally[PETRI_DIFFERS] > 0)
    printf ("different: %u of the findings above disagree with the published results\n",
            tally[PETRI_DIFFERS]);
  else if (tally[PETRI_UNDECIDED] > 0)
    printf ("inconclusive: the runs are too few or too noisy to tell whether %u of %u ratios are "
            "within %g%% of the published ones\n",
            tally[PETRI_UNDECIDED], tally[PETRI_UNDECIDED] + tally[PETRI_AGREES], margin * 100);
  else if (tally[PETRI_AGREES] > 0)
    printf ("consistent: every combination has a published outcome, and %u ratios are within %g%% "
            "of the published ones\n",
            tally[PETRI_AGREES], margin * 100);
  else if (self->timed_groups > 0 || self->exact_runs == 0)
    printf ("inconclusive: every combination has a published outcome, but there is no ratio to a "
            "baseline by which to judge timed runs\n");
  else
    {
      printf ("%s: %u runs have the published status, counts and output\n",
              self->other_groups > 0 ? "consistent" : "identical", self->exact_runs);
      return PETRI_AGREES;
    }
  return tally[PETRI_DIFFERS] > 0                                 ? PETRI_DIFFERS
         : tally[PETRI_UNDECIDED] == 0 && tally[PETRI_AGREES] > 0 ? PETRI_AGREES
                                                                  : PETRI_UNDECIDED;
}

PetriAgreement
petri_verdict_print (const PetriSummary *published, const PetriSummary *repeated,
                     gboolean is_same_vm, double margin)
{
  static const char *const titles[] = { "combination", "figure", "published", "now", "judgement" };
  g_autoptr (PetriTable) findings = petri_table_new ();
  g_autoptr (GHashTable) by_id = index_by_id (repeated);
  g_autoptr (GArray) comparisons = g_array_new (FALSE, FALSE, sizeof (Comparison));
  Judge judge = { published, is_same_vm, findings, by_id, comparisons };

  for (gsize i = 0; i < G_N_ELEMENTS (titles); i++)
    petri_table_add_column (findings, titles[i], FALSE);
  for (guint i = 0; i < published->groups->len; i++)
    compare_group (&judge, published->groups->pdata[i],
                   find_counterpart (by_id, published->groups->pdata[i]));
  judge_comparisons (&judge, margin);
  if (judge.finding_count > 0)
    petri_table_print (findings, FALSE);
  return conclude (&judge, margin);
}
