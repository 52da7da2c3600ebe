/* What a collector tells observers about its spaces and its work. */
#pragma once

#include <petri/object.h>

#define PETRI_MAX_SPACES 8

typedef enum
{
  PETRI_SPACE_WHOLE, /* of a collector without generations */
  PETRI_SPACE_EDEN,
  PETRI_SPACE_SURVIVOR,
  PETRI_SPACE_OLD,
} PetriSpaceRole;

typedef struct
{
  const char *name;      /* short, for logs and graphs: "eden" */
  const char *pool_name; /* of its memory-pool bean: "Eden Space" */
  PetriSpaceRole role;
  guint64 used; /* bytes */
  guint64 committed;
  guint64 maximum;
} PetriSpaceUsage;

typedef struct
{
  guint space_count;
  PetriSpaceUsage spaces[PETRI_MAX_SPACES];
  guint64 region_size; /* 0 without regions */
} PetriHeapUsage;

typedef enum
{
  PETRI_PAUSE_YOUNG, /* collects the young generation, and perhaps part of the old */
  PETRI_PAUSE_FULL,  /* collects everything */
  PETRI_PAUSE_CYCLE, /* a step of a concurrent cycle */
} PetriPauseKind;

/* One stop of the world. The collector may change any field until it resumes the world. */
typedef struct
{
  PetriPauseKind kind;
  const char *name;       /* follows "Pause " in the log: "Young", "Young (Mixed)", "Remark" */
  const char *cause;      /* "Allocation Failure", "System.gc()"; may be NULL */
  const char *failure;    /* "promotion failed", "concurrent mode failure"; NULL for none */
  guint64 copied_bytes;   /* moved, promoted ones included */
  guint64 promoted_bytes; /* moved from young to old */

  /* The host fills these. Times are nanoseconds since the VM started. */
  guint number;
  gint64 start_time; /* the request to stop */
  gint64 end_time;   /* threads may run again */
  PetriHeapUsage before;
  PetriHeapUsage after;
} PetriPause;

typedef enum
{
  PETRI_REPORT_PHASE,            /* .name, within a pause, has just ended after .duration */
  PETRI_REPORT_CONCURRENT_BEGIN, /* .name: "Concurrent Mark" */
  PETRI_REPORT_CONCURRENT_END,   /* .name, .duration */
  PETRI_REPORT_DECISION,         /* .name was decided ("promote", "full collection") for .reason */
  PETRI_REPORT_AGES,             /* .ages, after a young collection */
} PetriReportKind;

typedef struct
{
  guint64 bytes[PETRI_MAX_AGE + 1]; /* surviving at each age */
  guint64 desired_survivor_bytes;
  guint threshold;
  guint max_threshold;
} PetriAgeTable;

typedef struct
{
  PetriReportKind kind;
  const char *name;
  const char *reason; /* a clause with the figures behind the decision */
  gint64 duration;    /* nanoseconds */
  guint64 bytes;      /* how many the decision concerns, or 0 */
  const PetriAgeTable *ages;
} PetriReport;
