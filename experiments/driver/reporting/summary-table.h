/* The tables of a report. */
#pragma once

#include "layout.h"

typedef enum
{
  PETRI_TABLE_MEANS,
  PETRI_TABLE_GEOMETRIC_MEANS,
  PETRI_TABLE_RATIOS,
  PETRI_TABLE_BOUNDS,
  PETRI_TABLE_PAUSES,
  PETRI_TABLE_MIN_HEAPS,
  PETRI_TABLE_COUNT,
} PetriTableKind;

extern const char *const petri_table_names[PETRI_TABLE_COUNT + 1];
extern const char *const petri_table_titles[PETRI_TABLE_COUNT];

/* It is empty if the results have nothing for it. @pauses are from petri_summary_pool_pauses ().
 * Columns have the names and units of runs.csv, unless they are wanted @in_words. */
PetriTable *petri_summary_tabulate (const PetriLayout *layout, const GPtrArray *pauses,
                                    PetriTableKind kind, gboolean in_words);

/* What goes under the table. */
char *petri_summary_explain (const PetriSummary *self, PetriTableKind kind);

/* An array with an object for each combination; for the geometric means, for each contender. */
void petri_summary_print_json (const PetriSummary *self, const GPtrArray *pauses,
                               PetriTableKind kind);
