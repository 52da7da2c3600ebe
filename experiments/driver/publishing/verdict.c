/* Compares a repeated experiment with the published one. */
#include "verdict.h"

#include <math.h>
#include <stdio.h>

static const PetriFigure counts[] = { PETRI_FIGURE_COLLECTIONS, PETRI_FIGURE_ALLOCATED,
                                      PETRI_FIGURE_COPIED, PETRI_FIGURE_PROMOTED };

typedef struct
{
  PetriTable *findings;
  GHashTable *by_id; /* the repeated groups */
  guint finding_count;
  guint disagreements;
  guint exact_runs;
  guint inexact_groups;
  guint ratios;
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
  self->disagreements += g_str_equal (judgement, "differs");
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

/* Returns whether the runs agree. Where a timeout cut a run is not repeatable. */
static gboolean
compare_run (Judge *self, const PetriGroup *group, const PetriRow *old, const PetriRow *now,
             const char *judgement)
{
  guint before = self->finding_count;

  if (old->status != now->status)
    add_finding (self, group, "status", g_strdup (petri_status_names[old->status]),
                 g_strdup (petri_status_names[now->status]), judgement);
  if (old->status != now->status || old->status == PETRI_STATUS_TIMEOUT
      || old->status == PETRI_STATUS_CRASHED)
    return old->status == now->status;

  for (gsize i = 0; i < G_N_ELEMENTS (counts); i++)
    if (!are_equal (old->figures[counts[i]], now->figures[counts[i]]))
      add_finding (self, group, petri_figure_names[counts[i]],
                   format_count (old->figures[counts[i]]), format_count (now->figures[counts[i]]),
                   judgement);
  if (old->output_hash != NULL && g_strcmp0 (old->output_hash, now->output_hash) != 0)
    add_finding (self, group, "stdout_sha256", g_strndup (old->output_hash, 12),
                 g_strndup (now->output_hash, 12), judgement);
  return self->finding_count == before;
}

static void
compare_runs (Judge *self, const PetriGroup *old, const PetriGroup *now, const char *judgement)
{
  for (guint i = 0; i < old->rows->len; i++)
    {
      const PetriRow *row = old->rows->pdata[i];
      if (!compare_run (self, old, row, now->rows->pdata[CLAMP (row->run, 1, now->rows->len) - 1],
                        judgement))
        return;
    }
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
format_ratio (PetriEstimate ratio)
{
  return isfinite (ratio.low)
             ? g_strdup_printf ("%.2f (%.2f to %.2f)", ratio.value, ratio.low, ratio.high)
             : g_strdup_printf ("%.2f", ratio.value);
}

static void
compare_ratios (Judge *self, const PetriGroup *old, const PetriGroup *now)
{
  PetriEstimate was = petri_group_compare (old, PETRI_FIGURE_WALL);
  PetriGroup repeated = { .rows = now->rows,
                          .baseline = find_counterpart (self->by_id, old->baseline) };
  PetriEstimate is = petri_group_compare (&repeated, PETRI_FIGURE_WALL);
  if (old->baseline == old || !isfinite (was.value) || !isfinite (is.value))
    return;

  gboolean has_intervals = isfinite (was.low) && isfinite (is.low);
  self->ratios += has_intervals;
  add_finding (self, old, "wall time ratio", format_ratio (was), format_ratio (is),
               !has_intervals                             ? "too few runs to judge"
               : was.low <= is.high && is.low <= was.high ? "agrees"
                                                          : "differs");
}

static void
compare_group (Judge *self, const PetriGroup *old, const PetriGroup *now, gboolean is_same_vm)
{
  if (now == NULL)
    {
      add_finding (self, old, "runs", describe_statuses (old), g_strdup ("not in the lock"),
                   "differs");
      return;
    }
  gboolean is_deterministic =
      ((PetriRow *) now->rows->pdata[0])->figures[PETRI_FIGURE_DETERMINISTIC] > 0;
  if (is_deterministic)
    compare_runs (self, old, now, is_same_vm ? "differs" : "moved");
  if (is_deterministic && is_same_vm)
    {
      self->exact_runs += old->rows->len;
      return;
    }
  self->inexact_groups++;
  compare_statuses (self, old, now);
  compare_ratios (self, old, now);
}

gboolean
petri_verdict_print (const PetriSummary *published, const PetriSummary *repeated,
                     gboolean is_same_vm)
{
  static const char *const titles[] = { "combination", "figure", "published", "now", "judgement" };
  g_autoptr (PetriTable) findings = petri_table_new ();
  g_autoptr (GHashTable) by_id = index_by_id (repeated);
  Judge judge = { findings, by_id };

  for (gsize i = 0; i < G_N_ELEMENTS (titles); i++)
    petri_table_add_column (findings, titles[i], FALSE);
  for (guint i = 0; i < published->groups->len; i++)
    {
      const PetriGroup *group = published->groups->pdata[i];
      compare_group (&judge, group, find_counterpart (by_id, group), is_same_vm);
    }
  if (judge.finding_count > 0)
    petri_table_print (findings, FALSE);

  if (judge.disagreements > 0)
    printf ("different: %u of the findings above disagree with the published results\n",
            judge.disagreements);
  else if (judge.inexact_groups == 0)
    printf ("identical: %u runs have the published status, counts and output\n", judge.exact_runs);
  else
    printf ("consistent: %u combinations have the published outcomes, and %u ratios agree within "
            "their intervals\n",
            published->groups->len, judge.ratios);
  return judge.disagreements == 0;
}
