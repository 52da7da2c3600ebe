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
  PETRI_AREA_FREE,
  PETRI_AREA_WHOLE, /* holds objects of any age */
  PETRI_AREA_EDEN,
  PETRI_AREA_SURVIVOR,
  PETRI_AREA_OLD,
  PETRI_AREA_HUMONGOUS, /* holds one large object, or a part of one */
} PetriAreaRole;

/* One stretch of addresses on the map of the heap: a space, or a region or block. */
typedef struct
{
  const char *name; /* its space's, or "humongous" or "free" */
  const char *note; /* the part that it plays now: "from"; may be NULL */
  PetriAreaRole role;
  gpointer start;
  guint64 capacity; /* bytes */
  guint64 used;
  gboolean has_holes; /* otherwise the used bytes are the first ones */
  gboolean is_region; /* one of many of its size, which are drawn as a grid */
  guint line_size;    /* the unit in which its memory is reclaimed; 0 for none */
} PetriArea;

typedef void (*PetriAreaFunc) (const PetriArea *area, gpointer data);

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
  guint number;      /* as in GC(3); see PETRI_REPORT_CYCLE_BEGIN */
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
  PETRI_REPORT_AGES,             /* .ages, after a young collection; a second corrects the first */

  /* Around a concurrent cycle, whose phases and PETRI_PAUSE_CYCLE pauses then share one number.
   * Send them whether reports are wanted or not. With a .name, the log gives each a line. */
  PETRI_REPORT_CYCLE_BEGIN,
  PETRI_REPORT_CYCLE_END,
} PetriReportKind;

typedef struct
{
  guint64 bytes[PETRI_MAX_AGE + 1]; /* surviving at each age */
  guint64 desired_survivor_bytes;
  guint threshold; /* that the next young collection will use */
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

/* Which of HotSpot's collectors the lines of a text log are shaped like. */
typedef enum
{
  PETRI_DIALECT_PLAIN, /* none: the collector's own names for its spaces and pauses */
  PETRI_DIALECT_SERIAL,
  PETRI_DIALECT_PARALLEL,
  PETRI_DIALECT_CMS,
  PETRI_DIALECT_G1,
} PetriDialect;

/* HotSpot's words for a pause, a cause or a phase of the collector. */
typedef struct
{
  const char *name;    /* as the collector gives it; NULL ends a list */
  const char *classic; /* in HotSpot 8's log; "" leaves a concurrent phase out */
  const char *unified; /* of a phase within a pause, which -Xlog then prints at the level info */
  gboolean is_remark;  /* the pause ends marking, and HotSpot 8 gave it a shape of its own */
} PetriLogTerm;

/* For a collector whose log should read like its namesake's, since tools expect that. */
typedef struct
{
  PetriDialect dialect;
  const PetriLogTerm *terms; /* may be NULL */

  /* The generations, in a pause's lines and in a summary of the heap. Not for the plain dialect. */
  const char *young;
  const char *old;
  const char *young_in_summary; /* NULL to sum the whole heap under the next name */
  const char *old_in_summary;
  gboolean numbers_workers; /* a failed promotion names the worker that met it */
} PetriLogStyle;

typedef enum
{
  PETRI_COUNTER_SUM,   /* only grows; an experiment reports its growth after the warm-up */
  PETRI_COUNTER_LEVEL, /* a size, say; an experiment reports its last value */
} PetriCounterKind;

/* A number that a plugin keeps, for gc.jsonl and for a column of an experiment's results. */
typedef struct PetriCounter PetriCounter;
struct PetriCounter
{
  guint64 value;
  const char *name;
  PetriCounterKind kind;
  PetriCounter *next; /* the host's */
};

/* Any thread may call this. */
static inline void
petri_counter_add (PetriCounter *self, guint64 amount)
{
  __atomic_add_fetch (&self->value, amount, __ATOMIC_RELAXED);
}
