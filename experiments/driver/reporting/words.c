/* Names in words. */
#include "words.h"

#include "running/results.h"

#include <math.h>

#define MEGABYTE (1024.0 * 1024)

static const char *const names[PETRI_FIGURE_COUNT] = {
  [PETRI_FIGURE_WALL] = "Wall time",
  [PETRI_FIGURE_CPU] = "Processor time",
  [PETRI_FIGURE_COLLECTIONS] = "Pauses",
  [PETRI_FIGURE_PAUSE_SUM] = "Time in pauses",
  [PETRI_FIGURE_PAUSE_MAX] = "Longest pause",
  [PETRI_FIGURE_ALLOCATED] = "Allocated",
  [PETRI_FIGURE_COPIED] = "Copied",
  [PETRI_FIGURE_PROMOTED] = "Promoted",
  [PETRI_FIGURE_FULL_COLLECTIONS] = "Full collections",
  [PETRI_FIGURE_FAILED_COLLECTIONS] = "Failed collections",
  [PETRI_FIGURE_CLASSES] = "Classes defined",
  [PETRI_FIGURE_METADATA] = "Class metadata",
  [PETRI_FIGURE_HEAP] = "Heap size",
  [PETRI_FIGURE_RESIDENT] = "Peak memory",
  [PETRI_FIGURE_VIRTUAL_PAUSE_SUM] = "Virtual time in pauses",
  [PETRI_FIGURE_PAUSE_P50] = "Median pause",
  [PETRI_FIGURE_PAUSE_P90] = "90% pause",
  [PETRI_FIGURE_PAUSE_P99] = "99% pause",
  [PETRI_FIGURE_PAUSE_P999] = "99.9% pause",
  [PETRI_FIGURE_PAUSE_CPU] = "Processor time in pauses",
  [PETRI_FIGURE_ITERATION] = "Last iteration",
  [PETRI_FIGURE_MUTATOR] = "Time outside pauses",
  [PETRI_FIGURE_STALL] = "Time stalled",
  [PETRI_FIGURE_LATENCY] = "Median latency",
  "90% latency",
  "99% latency",
  "99.9% latency",
  "99.99% latency",
  "Longest latency",
  [PETRI_FIGURE_METERED] = "Median metered latency",
  "90% metered latency",
  "99% metered latency",
  "99.9% metered latency",
  "99.99% metered latency",
  "Longest metered latency",
  [PETRI_FIGURE_SIDE_TABLES] = "Side tables",
  [PETRI_FIGURE_MIN_HEAP] = "Minimum heap",
};

PetriWords
petri_figure_get_words (int figure)
{
  const char *column = petri_figure_get_name (figure);

  /* A column of the user's own keeps its name, and so its unit. */
  if (figure >= PETRI_FIGURE_COUNT || names[figure] == NULL)
    return (PetriWords){ column, NULL, 1 };
  if (g_str_has_suffix (column, "_bytes"))
    return (PetriWords){ names[figure], "MB", 1 / MEGABYTE };
  return (PetriWords){ names[figure], g_str_has_suffix (column, "_ms") ? "ms" : NULL, 1 };
}

char *
petri_figure_describe (int figure)
{
  PetriWords words = petri_figure_get_words (figure);
  return words.unit != NULL ? g_strdup_printf ("%s (%s)", words.name, words.unit)
                            : g_strdup (words.name);
}

char *
petri_setting_describe (const char *name)
{
  /* Without their section these say too little. */
  static const char *const vague_keys[] = { "size", "max-size", "initial-size", "policy", NULL };
  const char *key = strrchr (name, '.') != NULL ? strrchr (name, '.') + 1 : name;
  char *words = g_strdup (g_strv_contains (vague_keys, key) ? name : key);

  words[0] = g_ascii_toupper (words[0]);
  return g_strdelimit (words, ".-", ' ');
}

int
petri_count_decimals (double value, int least)
{
  int needed = isnormal (value) ? 1 - (int) floor (log10 (fabs (value))) : 0;
  return CLAMP (needed, least, 9);
}
