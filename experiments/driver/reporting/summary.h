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
};

typedef struct
{
  char *folder;
  PetriConfig *lock; /* unchecked, as that would open its plugins; empty if there is none */
  PetriResults *results;
  guint axis_count;
  GPtrArray *groups;
  GHashTable *groups_by_key;
  char *baseline; /* "name = value", or NULL */
  GArray *further_figures;
} PetriSummary;

PetriSummary *petri_summary_read (const char *folder, GError **error);
void petri_summary_free (PetriSummary *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriSummary, petri_summary_free)

const PetriGroup *petri_summary_find (const PetriSummary *self, char **labels);
int petri_summary_find_axis (const PetriSummary *self, const char *name);

/* The number of different values on an axis. */
guint petri_summary_count_values (const PetriSummary *self, guint axis);

/* Appends the PetriFigures that experiment.figures names. */
gboolean petri_figures_parse (const PetriConfig *config, GArray *figures, GError **error);

/* A number that is worked out from a run. */
typedef double (*PetriMeasure) (const PetriRow *row, int argument);
double petri_measure_figure (const PetriRow *row, int figure);

/* These use the runs that are ok. */
PetriEstimate petri_group_estimate (const PetriGroup *self, PetriMeasure measure, int argument);
PetriEstimate petri_group_compare (const PetriGroup *self, PetriFigure figure);

/* Such as "2 oom, 1 timeout"; empty if every run is ok. */
char *petri_group_describe_failures (const PetriGroup *self);

PetriTable *petri_summary_tabulate (const PetriSummary *self);
char *petri_summary_explain (const PetriSummary *self);
void petri_summary_print_json (const PetriSummary *self);
