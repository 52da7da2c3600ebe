/* The distilled cost of Cai and others, "Distilling the Real Cost of Production Garbage
 * Collectors".
 *
 * A run's time less its pauses still includes barriers and concurrent work, so it is no less than
 * the program would take if memory management were free. The least such time over all collectors
 * and heaps is the distilled time, and total time over that is a lower bound on the overhead. This
 * holds only among runs that differ in nothing else: a faster compiler is not a cheaper collector.
 */
#pragma once

#include "summary.h"

/* A PetriMeasure, of PETRI_FIGURE_WALL or PETRI_FIGURE_CPU. */
double petri_measure_outside_pauses (const PetriRow *row, int figure);

/* The distilled time that each group is held against, in their order; NAN where there is none. */
double *petri_distil (const PetriSummary *summary, int figure);
