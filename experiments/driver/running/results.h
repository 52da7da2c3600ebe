/* The rows of runs.csv. */
#pragma once

#include <glib.h>

#define PETRI_RESULTS_FILE "runs.csv"
#define PETRI_MMU_WINDOWS 7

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
  PETRI_FIGURE_COUNT = PETRI_FIGURE_MMU + PETRI_MMU_WINDOWS,
} PetriFigure;

extern const char *const petri_status_names[PETRI_STATUS_COUNT];
extern const char *const petri_figure_names[PETRI_FIGURE_COUNT + 1];
extern const double petri_mmu_windows_ms[PETRI_MMU_WINDOWS];

typedef struct
{
  char **labels; /* one for each varied name */
  guint run;     /* from 1 */
  PetriStatus status;
  double figures[PETRI_FIGURE_COUNT]; /* NAN where the VM gives none */
  char *id;                           /* its folder under runs/ */
  char *output_hash;                  /* of its standard output */
} PetriRow;

typedef struct
{
  char **varied_names;
  GPtrArray *rows;
} PetriResults;

PetriRow *petri_row_new (void);
void petri_row_free (PetriRow *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriRow, petri_row_free)

/* Takes @varied_names over. */
PetriResults *petri_results_new (char **varied_names);
void petri_results_free (PetriResults *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriResults, petri_results_free)

/* @path is for messages. */
PetriResults *petri_results_parse (const char *text, gsize length, const char *path,
                                   GError **error);
PetriResults *petri_results_read (const char *folder, const char *name, GError **error);

void petri_results_sort (PetriResults *self);
void petri_results_append_header (const PetriResults *self, GString *text);
void petri_row_append (const PetriRow *self, GString *text);

/* The index of @name among @count names, or -1. */
int petri_find_name (const char *const *names, guint count, const char *name);
