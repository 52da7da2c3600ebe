/* The runs of a results folder, grouped by combination. It takes only text from the folder. */
#pragma once

#include "running/results.h"
#include "statistics.h"
#include "table.h"

#include <petri/config.h>

typedef struct PetriGroup PetriGroup;
struct PetriGroup
{
  char **labels;
  GPtrArray *rows;
  guint counts[PETRI_STATUS_COUNT];
  const PetriGroup *baseline; /* the one that it is compared with, perhaps itself; or NULL */
  guint index;                /* in the summary */
  guint workload;             /* numbered from 0 */
};

/* The groups that differ only in their workload, such as one collector at one heap size. */
typedef struct
{
  char **labels; /* as a group's, with PETRI_MEAN_LABEL for the workload */
  GPtrArray *groups;
} PetriContender;

#define PETRI_MEAN_LABEL "geometric mean"

/* latency_p999_ms, which stands for latency where there is room for one figure. */
#define PETRI_FIGURE_TAIL_LATENCY (PETRI_FIGURE_LATENCY + 3)

typedef struct
{
  char *folder;
  PetriConfig *lock; /* unchecked, as that would open its plugins; empty if there is none */
  PetriResults *results;
  guint axis_count;
  GPtrArray *groups;
  GHashTable *groups_by_key;
  int workload_axis; /* or -1 */
  guint workload_count;
  GPtrArray *contenders;
  char *baseline; /* "name = value", or several of those; or NULL */
  GArray *further_figures;
} PetriSummary;

PetriSummary *petri_summary_read (const char *folder, GError **error);
void petri_summary_free (PetriSummary *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriSummary, petri_summary_free)

const PetriGroup *petri_summary_find (const PetriSummary *self, char **labels);
int petri_summary_find_axis (const PetriSummary *self, const char *name);

/* The number of different values on an axis. */
guint petri_summary_count_values (const PetriSummary *self, guint axis);

/* Whether any run has the figure, and has it above 0. */
gboolean petri_summary_has_figure (const PetriSummary *self, int figure);
gboolean petri_summary_has_positive (const PetriSummary *self, int figure);

/* experiment.baseline names one value in [vary], or several with commas between. */
char **petri_baseline_split (const char *text);

/* Appends the PetriFigures that experiment.figures names. */
gboolean petri_figures_parse (const PetriConfig *config, GArray *figures, GError **error);

/* A number that is worked out from a run. */
typedef double (*PetriMeasure) (const PetriRow *row, int argument);
double petri_measure_figure (const PetriRow *row, int figure);

/* These use the runs that are ok. */
GArray *petri_group_collect (const PetriGroup *self, PetriMeasure measure, int argument);
PetriEstimate petri_group_estimate (const PetriGroup *self, PetriMeasure measure, int argument);
PetriEstimate petri_group_compare (const PetriGroup *self, int figure);

/* Such as "2 oom, 1 timeout"; empty if every run is ok. */
char *petri_group_describe_failures (const PetriGroup *self);

/* Whether the combination cannot run at all, as when HotSpot is asked for immix. */
gboolean petri_group_is_unsupported (const PetriGroup *self);
gboolean petri_contender_is_unsupported (const PetriContender *self);

/* The folder of one of the runs, or NULL if the row names none. */
char *petri_summary_find_run (const PetriSummary *self, const PetriRow *row);
