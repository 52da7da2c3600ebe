/* Child processes: the measured ones, and tools such as gnuplot. */
#pragma once

#include <glib.h>

#define PETRI_STDOUT_FILE "stdout.txt"
#define PETRI_STDERR_FILE "stderr.txt"

typedef struct
{
  char **command;
  const char *folder; /* for its output */
  const char *working_folder;
  gint64 timeout; /* nanoseconds */
  guint warm_up;  /* iterations */
  const char *iteration_pattern;
} PetriProcessPlan;

/* A moment in a process's life. */
typedef struct
{
  double wall_ms;
  double cpu_ms;
} PetriMoment;

typedef struct
{
  int wait_status;
  gboolean has_timed_out;
  double resident_bytes;
  PetriMoment end;

  /* Where the warm-up ended: when, after which byte of which stream, and of HotSpot's GC log. */
  guint iterations;
  PetriMoment warm;
  guint warm_stream;
  gsize warm_offset;
  gsize warm_log_offset;
} PetriProcessOutcome;

/* From now on SIGINT, SIGTERM and SIGHUP make the functions below fail with G_FILE_ERROR_INTR, and
 * do not end petri. */
void petri_process_catch_signals (void);

/* Runs a process to its end. It and its children do not outlive the call. */
gboolean petri_process_measure (const PetriProcessPlan *plan, PetriProcessOutcome *outcome,
                                GError **error);

gboolean petri_process_sleep (guint milliseconds, GError **error);

/* Runs a tool from the PATH, and returns all that it printed. It must exit with 0. */
char *petri_process_ask (const char *const *command, const char *working_folder, GError **error);
