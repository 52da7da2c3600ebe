/* The part that each line of [vary] plays in a report. A workload gets a panel; the heap size, or
 * else the last numeric setting, is swept along x; and the others name the series. Where those
 * would crowd a panel, one of them, such as the VM, splits it. */
#pragma once

#include "plot.h"
#include "summary.h"

typedef enum
{
  PETRI_ROLE_WORKLOAD = 1 << 0,
  PETRI_ROLE_SPLIT = 1 << 1,
  PETRI_ROLE_SERIES = 1 << 2,
  PETRI_ROLE_SWEEP = 1 << 3,
} PetriRole;

typedef struct
{
  const PetriSummary *summary;
  PetriRole *roles;  /* for each axis; none if it has one value */
  GPtrArray *groups; /* those that can run, workload by workload */
  guint split_count; /* the values of the axis that splits panels; 1 if none does */

  int sweep_axis; /* or -1 */
  gboolean sweeps_heap;
  gboolean mixes_units; /* of multiples and sizes */
  GPtrArray *steps;     /* the first group at each value of the sweep, from the least */
} PetriLayout;

PetriLayout *petri_layout_new (const PetriSummary *summary);
void petri_layout_free (PetriLayout *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriLayout, petri_layout_free)

/* Names a combination by its labels on the axes that have one of the @roles. */
char *petri_layout_name (const PetriLayout *self, char **labels, PetriRole roles);

/* Where a group stands in the sweep. */
double petri_layout_locate (const PetriLayout *self, const PetriGroup *group);

/* The label of a step of the sweep, and whether a combination is at it. Without a sweep, all are.
 */
const char *petri_layout_get_step (const PetriLayout *self, guint step);
gboolean petri_layout_is_at (const PetriLayout *self, char **labels, guint step);

/* Where there is room for one step only, it is this one: of two, the lesser. */
guint petri_layout_get_middle_step (const PetriLayout *self);

/* Makes the sweep @plot's x axis. */
void petri_layout_label_sweep (const PetriLayout *self, PetriPlot *plot);

/* Gives each series the same look in every plot. */
void petri_layout_name_series (const PetriLayout *self, PetriPlot *plot, PetriRole roles);

/* Adds a note on the runs of @group that were not ok, if there are any. */
void petri_layout_note_failures (const PetriLayout *self, PetriPlot *plot, const PetriGroup *group);
