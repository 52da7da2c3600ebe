/* What the log formats are told. A pause is gathered while it lasts and written once it is over,
 * so that logging does not lengthen it. */
#pragma once

#include "output.h"
#include <petri/class-events.h>
#include <petri/class.h>
#include <petri/events.h>
#include <petri/metadata.h>

#define PETRI_KILOBYTES(bytes) ((unsigned long) ((bytes) >> 10))
#define PETRI_MEGABYTES(bytes) ((unsigned long) ((bytes) >> 20))
#define PETRI_SECONDS(nanoseconds) ((double) (nanoseconds) / 1e9)
#define PETRI_MILLISECONDS(nanoseconds) ((double) (nanoseconds) / 1e6)

/* Sets of PetriSpaceRoles. */
#define PETRI_EDEN (1u << PETRI_SPACE_EDEN)
#define PETRI_SURVIVOR (1u << PETRI_SPACE_SURVIVOR)
#define PETRI_YOUNG (PETRI_EDEN | PETRI_SURVIVOR)
#define PETRI_OLD (1u << PETRI_SPACE_OLD | 1u << PETRI_SPACE_WHOLE)
#define PETRI_WHOLE_HEAP (PETRI_YOUNG | PETRI_OLD)

/* Of the whole process, in nanoseconds. */
typedef struct
{
  gint64 user;
  gint64 system;
} PetriCpuTime;

typedef struct
{
  gint64 time;
  PetriReport report; /* without its ages */
} PetriTimedReport;

/* By PetriAreaRole. */
typedef struct
{
  guint counts[PETRI_AREA_HUMONGOUS + 1];
} PetriRegionCounts;

typedef struct
{
  PetriPause pause;
  gint64 stopped_time; /* the last thread had stopped */
  PetriCpuTime cpu;
  PetriMetadataUsage classes_before;
  PetriMetadataUsage classes_after;
  PetriRegionCounts regions_before; /* these two only for a format that wants them */
  PetriRegionCounts regions_after;
  GArray *reports; /* PetriTimedReports of phases and decisions */
  gboolean has_ages;
  PetriAgeTable ages;
} PetriPauseRecord;

/* One format. Its functions are called one at a time. */
typedef struct
{
  void (*write_pause) (const PetriPauseRecord *record);

  /* A report from outside a pause. @cpu is what a concurrent phase that has ended took. */
  void (*write_report) (const PetriTimedReport *timed, guint number, PetriCpuTime cpu);

  void (*write_exit) (const PetriEvent *event, const PetriHeapUsage *usage);

  gboolean wants_cpu_time;
  gboolean wants_region_counts;

  /* The beginning or the end of a cycle that has a name. May be NULL. */
  void (*write_cycle) (const PetriTimedReport *timed, guint number);
} PetriLogFormat;

/* Each opens what the settings ask of it. It adds itself to @formats if that is anything. */
gboolean petri_unified_log_start (const PetriObserverHost *host, GPtrArray *formats,
                                  GError **error);
gboolean petri_classic_log_start (const PetriObserverHost *host, GPtrArray *formats,
                                  GError **error);
gboolean petri_json_log_start (const PetriObserverHost *host, GPtrArray *formats, GError **error);

/* After petri_xlog_change (). */
void petri_unified_log_update (const PetriObserverHost *host, GPtrArray *formats);

/* Guards the formats. */
extern GMutex petri_log_lock;

/* The collector's, or else the plain one. */
const PetriLogStyle *petri_log_get_style (void);

/* The style's entry for @name; all zero if it has none. */
PetriLogTerm petri_log_find_term (const char *name);

/* The total of the spaces that have one of @roles. */
PetriSpaceUsage petri_usage_sum (const PetriHeapUsage *usage, guint roles);

/* The lines of a summary of the heap, and of an age table. Free with g_strfreev (). */
char **petri_describe_heap (const PetriHeapUsage *usage, PetriMetadataUsage classes);
char **petri_describe_ages (const PetriAgeTable *ages);
