/* An experiment: a config, and the combinations that its [vary] section spans. */
#pragma once

#include <petri/config.h>

#define PETRI_MAX_RUNS 100000

/* One line of [vary]. */
typedef struct
{
  char *name;
  const PetriConfigEntry *entry;
  guint count;
  char **texts;  /* as typed */
  char **labels; /* as tables show them */
} PetriAxis;

typedef struct
{
  char *file;
  PetriConfig *config;
  PetriConfig *bundled; /* the workloads that come with Petri */
  GPtrArray *axes;
  guint cell_count; /* combinations; the last axis changes fastest */
  guint runs;       /* of each */
  /* For each cell, the name under which its minimum heap is measured; NULL if it needs none. */
  GPtrArray *min_heap_names;
} PetriExperiment;

/* One combination, with its workload and setup applied. */
typedef struct
{
  PetriConfig *config; /* checked */
  char *workload;
  guint first_varied; /* the sequence from which entries come from the setup and from [vary] */
  gboolean needs_min_heap;
} PetriCell;

/* Declares the settings that only experiments have. */
void petri_experiment_declare_settings (void);

/* Takes @config over, and checks every combination. */
PetriExperiment *petri_experiment_new (PetriConfig *config, const char *file, GError **error);
void petri_experiment_free (PetriExperiment *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriExperiment, petri_experiment_free)

/* The index of the value that @cell has on the axis numbered @axis. */
guint petri_experiment_get_choice (const PetriExperiment *self, guint cell, guint axis);
char **petri_experiment_get_labels (const PetriExperiment *self, guint cell);

/* The setting in which the minimum heap of @cell is kept, or NULL if it needs none measured. */
char *petri_experiment_name_min_heap (const PetriExperiment *self, guint cell);

/* Sizes such as 2x are only right once the minimum heap is known. */
PetriCell *petri_cell_new (const PetriExperiment *experiment, guint index, GError **error);

/* The program of a cell by itself, on Petri's serial collector, in a heap of @bytes if not 0. */
PetriCell *petri_cell_new_probe (const PetriExperiment *experiment, guint index, gint64 bytes,
                                 GError **error);

void petri_cell_free (PetriCell *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriCell, petri_cell_free)

/* A key of the cell's [workload NAME]. */
const PetriSettingValue *petri_cell_get (const PetriCell *self, const char *key);

/* The other VM that the cell runs on, or NULL for this Petri. */
char *petri_cell_find_java (const PetriCell *self);

/* What follows "SECTION." in @name, or NULL. */
const char *petri_name_after (const char *name, const char *section);

/* The setting that an entry is about: @name without "vary." or "setup.NAME.". */
const char *petri_name_get_subject (const char *name);

/* The values in a line of [vary], still quoted, with ranges such as 1..5 written out. */
char **petri_axis_split (const char *text);

/* Whether @text is like "1024m" or "60s", which tables show as typed, not as 1g or 1min. */
gboolean petri_is_plain_quantity (const char *text);

/* Reads a multiple such as "1.5x"; 0 for any other text. */
double petri_parse_multiple (const char *text);

/* The entries of @config in the order in which they were given. */
GPtrArray *petri_config_sort_entries (const PetriConfig *config);
