/* Reads the GC log of a run: Petri's gc.jsonl, or HotSpot's text in its older or newer form. */
#pragma once

#include "results.h"

#include <petri/gc-events.h>

/* A figure that the log does not give is NAN. */
typedef struct
{
  double start_ms; /* since the VM started */
  double duration_ms;
  double before[PETRI_MAX_SPACES]; /* bytes used in each space */
  double after[PETRI_MAX_SPACES];
  double copied_bytes;
  double promoted_bytes;
  double printed[2]; /* how much had been written to standard output and standard error */
  gsize offset;      /* of its end in the log */
  PetriPauseKind kind;
  gboolean has_failed; /* promotion, evacuation or the concurrent cycle did */
} PetriLoggedPause;

typedef struct
{
  GArray *pauses;
  GPtrArray *space_names;
  gboolean is_from_petri;
  double allocated_bytes;
  double classes_defined;
  double metadata_bytes;
} PetriGcLog;

#define PETRI_GC_LOG_FILE "gc.jsonl"
#define PETRI_HOTSPOT_GC_LOG_FILE "gc.log"

/* Skips the lines that it does not understand, as a killed run leaves half a line. */
PetriGcLog *petri_gc_log_parse (const char *text, gsize length);

/* The log in a run's folder, or NULL. */
PetriGcLog *petri_gc_log_read (const char *folder);

/* Drops the pauses that the figures of @row leave out: those of the warm-up, and any after the end.
 */
void petri_gc_log_keep_measured (PetriGcLog *self, const PetriRow *row);

void petri_gc_log_free (PetriGcLog *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriGcLog, petri_gc_log_free)

double petri_sum_spaces (const double bytes[PETRI_MAX_SPACES]);
