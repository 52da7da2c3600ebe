/* Finds the least heap in which a workload runs, by doubling and then bisecting. */
#include "min-heap.h"

#include "files.h"
#include "measure.h"

#include <stdio.h>

#define MEGABYTE (G_GINT64_CONSTANT (1) << 20)
#define FIRST_GUESS (16 * MEGABYTE)
#define LARGEST_HEAP (30720 * MEGABYTE)
#define PRECISION 50 /* the search stops within one part in this many, or one megabyte */

/* Just under its minimum a program may crawl rather than fail. */
#define PATIENCE_FACTOR 10
#define PATIENCE_MS 10000

typedef struct
{
  const PetriExperiment *experiment;
  guint cell;
  PetriMinHeapKind kind;
  const char *folder;
  double patience_ms;
} Search;

/* Returns the trial's status, or -1 after an error. */
static int
try_heap (Search *self, gint64 bytes, GError **error)
{
  g_autoptr (PetriCell) probe =
      petri_cell_new_probe (self->experiment, self->cell, self->kind, bytes, error);
  g_autofree char *folder =
      probe != NULL ? petri_folder_renew (self->folder, PETRI_MIN_HEAP_FOLDER, error) : NULL;
  g_autofree char *patience = g_strdup_printf ("%.0fms", self->patience_ms);
  if (folder == NULL)
    return -1;

  if (bytes != 0
      && self->patience_ms * 1e6
             < (double) petri_config_get (probe->config, "experiment.timeout")->number)
    petri_config_set (probe->config, "experiment.timeout", patience, "", NULL);
  g_autoptr (PetriRow) row = petri_measure (probe, folder, error);
  if (row == NULL)
    return -1;

  if (bytes == 0)
    self->patience_ms = PATIENCE_FACTOR * row->figures[PETRI_FIGURE_PROCESS] + PATIENCE_MS;
  else
    fprintf (stderr, "  %" G_GINT64_FORMAT "m: %s\n", bytes / MEGABYTE,
             petri_status_names[row->status]);
  if (bytes != 0 || row->status == PETRI_STATUS_OK)
    petri_folder_remove (folder);
  return (int) row->status;
}

static char *
name_subject (const PetriExperiment *experiment, guint cell, PetriMinHeapKind kind)
{
  g_auto (GStrv) labels = petri_experiment_get_labels (experiment, cell);
  GString *name =
      g_string_new (kind == PETRI_MIN_HEAP_SHARED ? experiment->min_heap_names->pdata[cell] : NULL);

  for (guint i = 0; kind == PETRI_MIN_HEAP_OWN && labels[i] != NULL; i++)
    if (!petri_name_is_heap_size (((PetriAxis *) experiment->axes->pdata[i])->name))
      g_string_append_printf (name, "%s%s", name->len > 0 ? " " : "", labels[i]);
  return g_string_free (name->len > 0 ? name : g_string_append (name, "the program"), FALSE);
}

gint64
petri_min_heap_measure (const PetriExperiment *experiment, guint cell, PetriMinHeapKind kind,
                        const char *folder, GError **error)
{
  g_autofree char *name = name_subject (experiment, cell, kind);
  Search search = { experiment, cell, kind, folder };
  gint64 too_small = 0;
  gint64 enough = 0;

  fprintf (stderr, "Finding the minimum heap of %s\n", name);
  int status = try_heap (&search, 0, error);
  if (kind == PETRI_MIN_HEAP_OWN && status > PETRI_STATUS_OK
      && (status == PETRI_STATUS_UNSUPPORTED
          || !petri_experiment_multiplies_own_min_heap (experiment)))
    return 0;
  if (status > PETRI_STATUS_OK)
    petri_fail (error,
                "%s has no minimum heap: with the default heap its status is %s; see %s/min-heap/",
                name, petri_status_names[status], folder);
  if (status != PETRI_STATUS_OK)
    return -1;

  while (enough == 0 || enough - too_small > MAX (MEGABYTE, enough / PRECISION))
    {
      gint64 size = enough != 0 ? (too_small + enough) / 2 / MEGABYTE * MEGABYTE
                                : CLAMP (2 * too_small, FIRST_GUESS, LARGEST_HEAP);
      if (too_small == LARGEST_HEAP)
        {
          petri_fail (error, "%s fails in every heap of fixed size", name);
          return -1;
        }
      status = try_heap (&search, size, error);
      if (status < 0)
        return -1;
      *(status == PETRI_STATUS_OK ? &enough : &too_small) = size;
    }
  return enough;
}
