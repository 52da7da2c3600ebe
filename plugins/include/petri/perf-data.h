/* The counters that jps and jstat read from /tmp/hsperfdata_USER/PID. The class library links the
 * helper "perf-data": opening one more shared object would cost start-up as much as all its work.
 */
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

/* Before the first collection: starts counting, in private memory. */
void petri_perf_start (void);

/* Shows the counters to other processes, until the VM ends. Where that would not be safe, they stay
 * private. */
void petri_perf_share (void);

/* Adds a counter, and returns where its value is: a gint64 if @length is 0, and otherwise so many
 * bytes. NULL when the file is full, or counting has not started. */
gpointer petri_perf_add (PetriPerfCounter counter, gsize length);
void petri_perf_add_text (const char *name, const char *text);

/* Before sharing: a counter whose value each sample takes from @read. */
void petri_perf_add_sampled (PetriPerfCounter counter, gint64 (*read) (void));

/* Brings the counters up to date, if they are shared, and returns whether they are. It may wait for
 * the disk, so it is for a thread that no pause waits for. */
gboolean petri_perf_sample (void);

/* Maps the counters of the process @id, to be released with munmap (). */
gpointer petri_perf_map_other (int id, gboolean is_writable, gsize *size, GError **error);
