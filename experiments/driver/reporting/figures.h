/* The figures of a report. */
#pragma once

#include "plot.h"
#include "summary.h"

/* The PetriPlots for which the results have data. */
GPtrArray *petri_figures_plan (const PetriSummary *summary);
