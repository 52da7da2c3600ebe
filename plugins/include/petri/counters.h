/* The table of the service "counters": the figures that jps and jstat read from
 * /tmp/hsperfdata_USER/PID. */
#pragma once

#include <glib.h>

/* These two have the numbers of the file's format. */
typedef enum
{
  PETRI_PERF_NONE = 1,
  PETRI_PERF_BYTES,
  PETRI_PERF_TICKS, /* nanoseconds */
  PETRI_PERF_EVENTS,
  PETRI_PERF_STRING,
  PETRI_PERF_HERTZ,
} PetriPerfUnits;

typedef enum
{
  PETRI_PERF_CONSTANT = 1,
  PETRI_PERF_MONOTONIC,
  PETRI_PERF_VARIABLE,
} PetriPerfVariability;

typedef struct
{
  const char *name;
  PetriPerfUnits units;
  PetriPerfVariability variability;
} PetriPerfCounter;

typedef struct
{
  /* Before the first collection: starts counting, in private memory. */
  void (*start) (void);

  /* Shows the counters to other processes, until the VM ends. Where that would not be safe, they
   * stay private. */
  void (*share) (void);

  /* Adds a counter, and returns where its value is: a gint64 if @length is 0, and otherwise so many
   * bytes. NULL when the file is full. */
  gpointer (*add) (PetriPerfCounter counter, gsize length);
  void (*add_text) (const char *name, const char *text);

  /* Before share (): a counter that is kept up to date by calling @read, on a thread that is not
   * attached. */
  void (*add_sampled) (PetriPerfCounter counter, gint64 (*read) (void));

  /* Brings the counters up to date now. */
  void (*sample) (void);

  /* Maps the counters of another VM, to be released with munmap (). */
  gpointer (*map_other) (int process, gboolean is_writable, gsize *size, GError **error);
} PetriCounters;
