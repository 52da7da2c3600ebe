/* The pauses of all of a combination's runs as one sample. A high percentile of that has more
 * pauses behind it than any run's own. */
#pragma once

#include "summary.h"

#define PETRI_PAUSE_LEVELS 5

/* The percentiles that tables give, each with the column that has it for a single run. */
typedef struct
{
  double percent;
  PetriFigure figure;
} PetriPauseLevel;

extern const PetriPauseLevel petri_pause_levels[PETRI_PAUSE_LEVELS];

/* The pauses of a run that its figures count; NULL if its log is gone or it is deterministic. */
GArray *petri_summary_read_pauses (const PetriSummary *self, const PetriRow *row);

/* For each group, its pauses in milliseconds as a sorted array of doubles. That is empty unless the
 * log of every run that is ok could be read. */
GPtrArray *petri_summary_pool_pauses (const PetriSummary *self);

double petri_pooled_percentile (const GArray *pauses, double percent);
