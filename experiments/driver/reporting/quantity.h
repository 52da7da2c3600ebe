/* A column of runs.csv, perhaps divided by a yardstick, for each combination and as a geometric
 * mean over the workloads. */
#pragma once

#include "summary.h"

typedef enum
{
  PETRI_OVER_NOTHING,
  PETRI_OVER_BASELINE,
  PETRI_OVER_BEST,      /* the least mean of any combination with the same workload */
  PETRI_OVER_DISTILLED, /* of wall or processor time, which gives the lower-bound overhead */
  PETRI_OVER_WALL_TIME, /* of the same run, and for time outside pauses only */
} PetriYardstick;

typedef struct
{
  const PetriSummary *summary;
  int figure;
  PetriYardstick yardstick;
  double *divisors;       /* by group. They count as exact, unlike a baseline. */
  gboolean *has_workload; /* by workload: whether any of its combinations has the figure */
  guint workload_count;   /* of those */
} PetriQuantity;

PetriQuantity *petri_quantity_new (const PetriSummary *summary, int figure,
                                   PetriYardstick yardstick);
void petri_quantity_free (PetriQuantity *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriQuantity, petri_quantity_free)

/* An empty array that owns the quantities added to it. */
GPtrArray *petri_quantities_new (void);

PetriEstimate petri_quantity_estimate (const PetriQuantity *self, const PetriGroup *group);

/* The geometric mean over every workload that has the figure at all. If the contender lacks one of
 * them it has none, since a mean of the easier workloads would flatter it. */
PetriEstimate petri_quantity_average (const PetriQuantity *self, const PetriContender *contender);

/* The geometric mean of @one over @other, with an interval that holds for so many @comparisons at
 * once. */
PetriEstimate petri_quantity_compare (const PetriQuantity *self, const PetriContender *one,
                                      const PetriContender *other, guint comparisons);
