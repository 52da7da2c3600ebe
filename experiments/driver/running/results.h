/* The rows of runs.csv. */
#pragma once

#include <glib.h>

#define PETRI_RESULTS_FILE "runs.csv"
#define PETRI_MMU_WINDOWS 7
#define PETRI_LATENCY_LEVELS 6

typedef enum
{
  PETRI_STATUS_OK,
  PETRI_STATUS_OOM,
  PETRI_STATUS_WRONG_OUTPUT,
  PETRI_STATUS_TIMEOUT,
  PETRI_STATUS_FAILED,
  PETRI_STATUS_CRASHED,
  PETRI_STATUS_UNSUPPORTED,
  PETRI_STATUS_COUNT,
} PetriStatus;

/* A figure is a column of numbers. These are in every runs.csv; an extra one, such as a workload's
 * metric, has a number above them that petri_figure_from_name () gives. */
typedef enum
{
  PETRI_FIGURE_WALL,
  PETRI_FIGURE_CPU,
  PETRI_FIGURE_COLLECTIONS,
  PETRI_FIGURE_PAUSE_SUM,
  PETRI_FIGURE_PAUSE_MAX,
  PETRI_FIGURE_ALLOCATED,
  PETRI_FIGURE_COPIED,
  PETRI_FIGURE_PROMOTED,
  PETRI_FIGURE_FULL_COLLECTIONS,
  PETRI_FIGURE_FAILED_COLLECTIONS,
  PETRI_FIGURE_CLASSES,
  PETRI_FIGURE_METADATA,
  PETRI_FIGURE_HEAP,
  PETRI_FIGURE_RESIDENT,
  PETRI_FIGURE_DETERMINISTIC,
  PETRI_FIGURE_VIRTUAL_PAUSE_SUM,
  PETRI_FIGURE_PAUSE_P50,
  PETRI_FIGURE_PAUSE_P90,
  PETRI_FIGURE_PAUSE_P99,
  PETRI_FIGURE_MMU, /* one for each of petri_mmu_windows_ms */
  PETRI_FIGURE_PAUSE_P999 = PETRI_FIGURE_MMU + PETRI_MMU_WINDOWS,
  PETRI_FIGURE_PAUSE_CPU,
  PETRI_FIGURE_ITERATION,
  PETRI_FIGURE_MUTATOR,
  PETRI_FIGURE_STALL,
  PETRI_FIGURE_LATENCY, /* one for each of petri_latency_percents */
  PETRI_FIGURE_METERED = PETRI_FIGURE_LATENCY + PETRI_LATENCY_LEVELS, /* likewise */
  PETRI_FIGURE_SIDE_TABLES = PETRI_FIGURE_METERED + PETRI_LATENCY_LEVELS,
  PETRI_FIGURE_MIN_HEAP,
  PETRI_FIGURE_WARM_UP_COLLECTIONS,
  PETRI_FIGURE_OTHER_LOAD,
  PETRI_FIGURE_PROCESS,
  PETRI_FIGURE_COUNT,
} PetriFigure;

extern const char *const petri_status_names[PETRI_STATUS_COUNT];
extern const char *const petri_figure_names[PETRI_FIGURE_COUNT + 1];
extern const double petri_mmu_windows_ms[PETRI_MMU_WINDOWS];
extern const double petri_latency_percents[PETRI_LATENCY_LEVELS]; /* the last is 100 */

/* Every name has a number, which is the same for all results that this process reads. */
int petri_figure_from_name (const char *name);
const char *petri_figure_get_name (int figure);

typedef struct
{
  int figure;
  double value;
} PetriExtra;

typedef struct
{
  char **labels; /* one for each varied name */
  guint run;     /* from 1 */
  PetriStatus status;
  double figures[PETRI_FIGURE_COUNT]; /* NAN where the VM gives none */
  GArray *extras;                     /* of PetriExtra; see petri_row_get () */
  char *host_cpu;                     /* the processor that did the run, or NULL if unknown */
  char *id;                           /* its folder under runs/ */
  char *output_hash;                  /* of its standard output */
} PetriRow;

typedef struct
{
  char **varied_names;
  GPtrArray *rows;
  GArray *extra_figures; /* ints: the extra figures that any row has, in order of first sight */
} PetriResults;

PetriRow *petri_row_new (void);
void petri_row_free (PetriRow *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriRow, petri_row_free)

/* These take any figure, extra or not. One that the row lacks is NAN. */
double petri_row_get (const PetriRow *self, int figure);
void petri_row_set (PetriRow *self, int figure, double value);

/* Whether it is a timed run during which other programs kept the machine busy. */
gboolean petri_row_was_crowded (const PetriRow *self);

/* Takes @varied_names over. */
PetriResults *petri_results_new (char **varied_names);
void petri_results_free (PetriResults *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriResults, petri_results_free)

/* Takes @row over. */
void petri_results_add (PetriResults *self, PetriRow *row);

/* @path is for messages. */
PetriResults *petri_results_parse (const char *text, gsize length, const char *path,
                                   GError **error);

/* Times from unlike processors must never meet in one figure. If there are such, host_cpu becomes
 * the first varied name; or if every run is deterministic, the times are left out. */
PetriResults *petri_results_read (const char *folder, const char *name, GError **error);

gboolean petri_results_have_unlike_processors (const PetriResults *self);

void petri_results_sort (PetriResults *self);

/* The text of the file, or of one of its lines. */
char *petri_results_format (const PetriResults *self);
char *petri_results_format_row (const PetriResults *self, const PetriRow *row);

/* The index of @name among @count names, or -1. */
int petri_find_name (const char *const *names, guint count, const char *name);
