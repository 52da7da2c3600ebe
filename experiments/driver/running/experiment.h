/* An experiment: a config, and the combinations that its [vary] section spans. */
#pragma once

#include "syntax.h"

/* One line of [vary]. */
typedef struct
{
  char *name;
  const PetriConfigEntry *entry;
  guint count;
  char **texts;              /* as typed */
  char **labels;             /* as tables show them */
  GHashTable *section_names; /* if workloads or setups vary: their labels, by small letters */
} PetriAxis;

typedef struct
{
  char *file;
  PetriConfig *config;
  PetriConfig *bundled; /* the workloads that come with Petri */
  GPtrArray *axes;
  guint cell_count; /* combinations; the last axis changes fastest */
  guint runs;       /* of each */
  guint run_limit;  /* as many, or the most that experiment.precision may ask for */
  double precision; /* the widest interval wanted, as a share of the mean to either side; or 0 */
  /* For each cell, the name under which its minimum heap is measured; NULL if it needs none. */
  GPtrArray *min_heap_names;

  /* The entries of config by section, so that a cell costs no more than its own sections do. */
  GPtrArray *plain;     /* outside [vary], setups and workloads, in order of precedence */
  GHashTable *sections; /* by "setup.name" or "workload.name", in small letters */
  char **workload_names;
} PetriExperiment;

#define PETRI_ZGC_OPTION "-XX:+UseZGC"

/* A collector that HotSpot has, and for which Petri has no plugin. */
typedef struct
{
  const char *name;
  const char *option;
} PetriPeerCollector;

/* One combination, with its workload and setup applied. */
typedef struct
{
  PetriConfig *config; /* checked */
  char *workload;
  guint first_varied; /* the sequence from which entries come from the setup and from [vary] */
  gboolean needs_min_heap;
  gboolean is_dacapo;
  gint64 own_min_heap;                      /* 0 unless it has been measured */
  const PetriPeerCollector *peer_collector; /* in place of the config's heap.collector, or NULL */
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

/* The entries of [KIND NAME], a setup or a workload, in order of precedence; NULL if it has none.
 */
const GPtrArray *petri_experiment_get_section (const PetriExperiment *self, const char *kind,
                                               const char *name);

/* Whether @text, a value or name=value, names one of the labels of an axis. */
gboolean petri_experiment_has_baseline (const PetriExperiment *self, const char *text);

typedef enum
{
  PETRI_MIN_HEAP_SHARED, /* of a program, on Petri's serial collector */
  PETRI_MIN_HEAP_OWN,    /* of a combination, on its own collector and VM */
} PetriMinHeapKind;

/* The setting in which a minimum heap of @cell is kept, or NULL if it needs none measured. */
char *petri_experiment_name_min_heap (const PetriExperiment *self, guint cell,
                                      PetriMinHeapKind kind);

/* Whether sizes such as 2x multiply each combination's own minimum. */
gboolean petri_experiment_multiplies_own_min_heap (const PetriExperiment *self);

/* Sizes such as 2x are only right once the minimum heap is known. */
PetriCell *petri_cell_new (const PetriExperiment *experiment, guint index, GError **error);

/* A trial in the search for a minimum heap: in one of @bytes, or for 0 of the default size. */
PetriCell *petri_cell_new_probe (const PetriExperiment *experiment, guint index,
                                 PetriMinHeapKind kind, gint64 bytes, GError **error);

void petri_cell_free (PetriCell *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriCell, petri_cell_free)

/* A key of the cell's [workload NAME]. */
const PetriSettingValue *petri_cell_get (const PetriCell *self, const char *key);

/* The other VM that the cell runs on, or NULL for this Petri. */
char *petri_cell_find_java (const PetriCell *self);

/* Whether the measured window ends with the last iteration, and whether it depends on any. */
gboolean petri_cell_closes_with_iteration (const PetriCell *self);
gboolean petri_cell_watches_iterations (const PetriCell *self);

/* Refuses a combination that could not run, or could not be measured. @file is for messages. */
gboolean petri_cell_check (const PetriCell *self, const char *file, GError **error);
