/* The figures of a report. Each of these adds to @plots those for which the results have data. */
#pragma once

#include "layout.h"

/* One value for each combination: against the sweep, or as bars. */
void petri_plot_times (const PetriLayout *layout, GPtrArray *plots);
void petri_plot_counts (const PetriLayout *layout, GPtrArray *plots);
void petri_plot_further_figures (const PetriLayout *layout, GPtrArray *plots);

/* A curve for each combination: percentiles of pauses and of latency, and utilisation. @pauses are
 * from petri_summary_pool_pauses (). */
void petri_plot_curves (const PetriLayout *layout, const GPtrArray *pauses, GPtrArray *plots);

/* A panel for one run of each combination: requests against pauses, and the heap's occupancy. */
void petri_plot_time_lines (const PetriLayout *layout, GPtrArray *plots);
