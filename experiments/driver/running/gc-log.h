/* The GC log of a run: Petri's gc.jsonl, or HotSpot's text in its older or newer form. */
#pragma once

#include "results.h"

#include <petri/gc-events.h>

/* A figure that the log does not give is NAN. */
typedef struct
{
  double start_ms; /* since the VM started */
  double duration_ms;
  double cpu_ms;
  double before[PETRI_MAX_SPACES]; /* bytes used in each space */
  double after[PETRI_MAX_SPACES];
  double copied_bytes;
  double promoted_bytes;
  double printed[2]; /* how much had been written to standard output and standard error */
  gsize offset;      /* of its end in the log */
  PetriPauseKind kind;
  gboolean has_failed; /* promotion, evacuation or the concurrent cycle did */
} PetriLoggedPause;

/* A phase, or a stall of one thread on HotSpot: time that adds to a column. */
typedef struct
{
  double end_ms;
  double duration_ms;
  int figure;
} PetriLoggedSpan;

/* Time outside pauses that the program could not use: a stall of some thread, or a stop of all. */
typedef struct
{
  double start_ms;
  double end_ms;
  gboolean is_stop;
} PetriLoggedHold;

/* Petri's totals when it printed a line that gc-log.mark matches, or when it exited. */
typedef struct
{
  double time_ms;
  double printed[2]; /* where that line ends, in the one stream that it is in */
  double collections;
  PetriRow *sums; /* by column */
  PetriRow *levels;
} PetriLoggedTotals;

typedef struct
{
  GArray *pauses;
  GPtrArray *space_names;
  GArray *spans;
  GArray *holds;
  GArray *marks;          /* of PetriLoggedTotals */
  PetriLoggedTotals exit; /* its rows are NULL if the log has no end */
  gboolean is_from_petri;
  gboolean is_understood; /* nothing suggests that .pauses lacks one */
  gboolean tells_stalls;
  double origin_ms; /* what System.nanoTime () read when the log's clock read 0 */
  double classes_defined;
  double metadata_bytes;
} PetriGcLog;

#define PETRI_GC_LOG_FILE "gc.jsonl"
#define PETRI_HOTSPOT_GC_LOG_FILE "gc.log"

/* HotSpot's log has this name while it runs, and keeps it if the program's options take the other.
 */
#define PETRI_SPARE_GC_LOG_FILE "petri-gc.log"

#define PETRI_PHASE_PREFIX "phase_"
#define PETRI_COUNTER_PREFIX "counter_"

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
