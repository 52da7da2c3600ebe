/* Runs and times one program.
 *
 * A process of its own, the supervisor, does so. Stopping petri with Ctrl-Z therefore stops no
 * clock, and even after kill -9 somebody is left to end the program and all its descendants. */
#pragma once

#include "perf-events.h"

typedef struct
{
  char **command;
  const char *folder; /* for its output */
  const char *working_folder;
  gint64 timeout;     /* nanoseconds */
  char **perf_events; /* may be NULL */

  /* The window is the part of the run that is measured. It opens after .warm_up iterations, and
   * then at the next line that matches .begin_pattern if there is one. */
  guint warm_up;
  const char *iteration_pattern;
  const char *begin_pattern;
  gboolean closes_with_iteration; /* at the end of the last iteration, not of the process */
} PetriProcessPlan;

/* A moment in a process's life. */
typedef struct
{
  double wall_ms; /* on the system's monotonic clock */
  double cpu_ms;
  double perf_counts[PETRI_MAX_PERF_EVENTS];
  gsize log_length; /* of HotSpot's GC log */

  /* The printed line that made it: 0 for standard output or 1 for standard error, and its end. */
  guint stream;
  gsize line_end; /* 0 for the start or the end of the process */
} PetriMoment;

typedef struct
{
  int wait_status;
  gboolean has_timed_out;
  gboolean was_disturbed; /* the program was stopped for a while, or the machine slept */
  gboolean has_window;    /* the lines that the plan looks for came */
  double resident_bytes;
  double process_ms;
  double other_load; /* the share of the processors' time that other programs had, or NAN */
  PetriMoment open;
  PetriMoment close;
} PetriProcessOutcome;

/* Runs a process to its end. It and its descendants do not outlive the call. */
gboolean petri_supervise (const PetriProcessPlan *plan, PetriProcessOutcome *outcome,
                          GError **error);
