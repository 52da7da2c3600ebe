/* Columns and settings in words, for figures and for tables in print. */
#pragma once

#include <glib.h>

typedef struct
{
  const char *name; /* such as "Longest pause" */
  const char *unit; /* or NULL */
  double factor;    /* from the column's unit to that one */
} PetriWords;

PetriWords petri_figure_get_words (int figure);

/* Such as "Longest pause (ms)". */
char *petri_figure_describe (int figure);

/* Such as "Survivor ratio" for heap.survivor-ratio. */
char *petri_setting_describe (const char *name);

/* How many decimals give @value two significant digits, or else @least. */
int petri_count_decimals (double value, int least);
